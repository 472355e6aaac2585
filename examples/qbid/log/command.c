/* qbid log: a log as it was understood. */
#include "commands.h"
#include "common/arguments.h"
#include "common/values.h"
#include "log/export.h"

enum {
    CSV,
    SWF,
    JSON
};

typedef struct log_request {
    log_source_t source;
    char *format, *seed;
    gboolean json, all_columns, pseudonyms;
} log_request_t;

static void parse_request(log_request_t *request, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &request->format,
         "What to write (default: csv)", "csv|swf|json"},
        {"all-columns", 0, 0, G_OPTION_ARG_NONE, &request->all_columns,
         "Add groups, nodes, memory and the rest to the CSV", NULL},
        {"pseudonyms", 0, 0, G_OPTION_ARG_NONE, &request->pseudonyms,
         "Replace all names and identifiers by numbers", NULL},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &request->seed,
         "For --generate (default: 1)", "N"},
        JSON_OPTION(&request->json),
        {0},
    };
    const syntax_t syntax = {
        .operands = "LOG...",
        .summary =
            "Print a workload log as it was understood, in submit order.\n\n"
            "A LOG is SWF, Slurm's sacct or jobcomp/filetxt, PBS or Grid "
            "Engine accounting,\nor CSV, compressed or not; a folder of those; "
            "or "
            "- for standard input.\nTimes are Unix seconds, and unknown values "
            "are empty.",
        .details =
            "Examples:\n"
            "  SLURM_TIME_FORMAT=%s sacct -aXDP -S now-90days -o \\\n"
            "    JobIDRaw,User,Account,Partition,QOS,Submit,Eligible,Start,End,"
            "ElapsedRaw,TimelimitRaw,AllocCPUS,ReqTRES,AllocTRES,NodeList,"
            "State,JobName "
            "\\\n    | qbid log -\n"
            "  qbid log /var/spool/pbs/server_priv/accounting "
            "--format swf --pseudonyms\n"
            "  qbid log --generate 20000 > synthetic.csv",
        .entries = entries,
        .group = log_option_group(&request->source),
        .most = G_MAXINT,
    };
    parse_arguments(&syntax, argc, argv);
}

int log_command(int argc, char **argv)
{
    log_request_t request = {0};
    parse_request(&request, argc, argv);
    static const char *const formats[] = {"csv", "swf", "json", NULL};
    int format = choice_value("--format", request.format,
                              request.json ? JSON : CSV, formats);
    if (request.json && format != JSON)
        die_usage("--json and --format %s exclude each other", request.format);
    uint64_t seed = count_value("--seed", request.seed, 1, 0, UINT64_MAX);
    if (!request.source.generate)
        remark_if_given(request.seed, "--seed", "it is for --generate");
    if (request.all_columns && format != CSV)
        remark("ignored --all-columns: it is for CSV");

    log_t *log = NULL;
    qbid_error_t err;
    check_usage(log_load(&request.source, argv + 1, seed, &log, &err), &err);
    if (format == JSON)
        log_write_json(log, request.pseudonyms);
    else if (format == SWF)
        log_write_swf(log, request.pseudonyms);
    else
        log_write_csv(log, request.pseudonyms, request.all_columns);

    log_free(log);
    log_source_clear(&request.source);
    g_free(request.format);
    g_free(request.seed);
    return EXIT_SUCCESS;
}
