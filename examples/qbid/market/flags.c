#include "market/flags.h"

#include "common/arguments.h"
#include "report/report.h"

#define TEXT(name, field, help, value)                              \
    {                                                               \
        name, 0, 0, G_OPTION_ARG_STRING, &flags->field, help, value \
    }
#define PATH(name, field, help, value)                                \
    {                                                                 \
        name, 0, 0, G_OPTION_ARG_FILENAME, &flags->field, help, value \
    }
#define SWITCH(name, field, help)                                \
    {                                                            \
        name, 0, 0, G_OPTION_ARG_NONE, &flags->field, help, NULL \
    }

static const char summary[] =
    "Let consumers bid for machines, and compare the cost per job by "
    "mechanism\n"
    "and strategy. The jobs come from a log, --workload or --job-folder.";

static const char details[] =
    "Strategies: truth, adaptive, q, zip, zic, gd, mgd, gdx, kaplan and aa. A\n"
    "group can have options of its own, as in q:epsilon=0.2=5.\n"
    "\n"
    "Examples:\n"
    "  qbid market --workload paper1 --consumers truth=50 --seeds 20\n"
    "  qbid market --workload wave --mechanism cda --max-bid 4 --seeds 20\n"
    "  qbid market cluster.swf.gz --durations profiler --report market.html\n"
    "  qbid market --job-folder jobs --provider-folder providers --jobs -\n"
    "  qbid market --workload wave --seeds 100 --shard 3/10 > shard3.json\n"
    "  qbid market --merge shard*.json";

void flags_parse(flags_t *flags, int argc, char **argv)
{
    const GOptionEntry entries[] = {
        TEXT("workload", workload,
             "Generate jobs: paper1, paper2, paper3, wave, wide or steady",
             "NAME"),
        PATH("job-folder", job_folder, "Take the jobs from JSDL files", "DIR"),
        PATH("provider-folder", provider_folder,
             "Take the machines from JSDL files", "DIR"),
        TEXT("mechanism", mechanisms,
             "A list of dlgm, fifo, cda, share and pay-as-bid (default: all)",
             "LIST"),
        TEXT("consumers", consumers,
             "Strategies and their counts (default: truth=49,adaptive=1)",
             "LIST"),
        TEXT("sellers", sellers,
             "The same for providers (default: zip in cda, unpaid in dlgm)",
             "LIST"),
        TEXT("machines", machines,
             "Default: 50, or as many as keep a log's load at 0.9", "N"),
        TEXT("max-bid", max_bid,
             "The highest bid, as a multiple of the valuation (default: 1)",
             "FACTOR"),
        TEXT("durations", durations,
             "What jobs declare: actual (default), requested or profiler",
             "KIND"),
        TEXT("model", model, "The profiler's model (default: neural)", "NAME"),
        TEXT("min-runtime", min_run_time, "Leave out a log's shorter jobs",
             "T"),
        TEXT("max-runtime", max_run_time, "Leave out a log's longer jobs", "T"),
        SWITCH("run-as-requested", run_as_requested,
               "Let a log's jobs run for their requested time"),
        TEXT("count", count, "Generate N jobs, or take a log's first N", "N"),
        TEXT("validity", validity, "A bid expires unless it starts within T",
             "T"),
        TEXT("budget", budget, "The money that each consumer has", "MONEY"),
        PATH("policy", policy, "The consumers' pricing and scoring rules",
             "FILE"),
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->settings,
         "Set an option, such as q.epsilon=0.2, cda.reserve=2 or "
         "sellers.tick=0.01",
         "NAME=VALUE"},
        TEXT("list-options", list_options,
             "List the options of a mechanism or strategy", "NAME"),
        TEXT("seed", seed, "The first seed (default: 1)", "N"),
        TEXT("seeds", seeds, "How many seeds to run (default: 1)", "COUNT"),
        SWITCH("no-baseline", no_baseline,
               "Skip the truthful twin of each run, and so the gains"),
        TEXT("threads", threads, "Default: one for each core", "N"),
        TEXT("shard", shard, "Run one share of the seeds, and print it as JSON",
             "I/N"),
        SWITCH("merge", merge, "Give the result of the shards' files"),
        PATH("state", state,
             "Start the learners from FILE, and save them there", "FILE"),
        PATH("jobs", jobs, "Write each job as CSV, with times in hours",
             "FILE"),
        REPORT_OPTION(&flags->report),
        JSON_OPTION(&flags->json),
        {0},
    };
    const syntax_t syntax = {.operands = "[LOG...]",
                             .summary = summary,
                             .details = details,
                             .entries = entries,
                             .group = log_option_group(&flags->log_source),
                             .most = G_MAXINT};

    parse_arguments(&syntax, argc, argv);
    flags->operands = argv + 1;
    flags->entries = g_memdup2(entries, sizeof entries);
}

static bool is_given(const GOptionEntry *entry)
{
    if (entry->arg == G_OPTION_ARG_NONE)
        return *(gboolean *)entry->arg_data;
    if (entry->arg == G_OPTION_ARG_STRING_ARRAY)
        return *(char ***)entry->arg_data;
    return *(char **)entry->arg_data;
}

const char *flags_other_than(const flags_t *flags, const char *const *allowed)
{
    for (const GOptionEntry *entry = flags->entries; entry->long_name; entry++)
        if (is_given(entry) && !g_strv_contains(allowed, entry->long_name))
            return entry->long_name;
    return NULL;
}

void flags_free(flags_t *flags)
{
    free_arguments(flags->entries);
    g_free(flags->entries);
    log_source_clear(&flags->log_source);
}
