/* qbid slurm export: the cluster and its history, for `qbid replay`. */
#include "common/answer.h"
#include "common/output_file.h"
#include "common/units.h"
#include "common/values.h"
#include "slurm/adapter.h"
#include "slurm/client/accounting.h"
#include "slurm/client/cluster_text.h"
#include "slurm/conf/cluster_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define HEADING "# Exported by qbid slurm export."
#define HISTORY_NAME "jobs.sacct"

static const char *const job_fields[] = {
    "JobIDRaw",  "Submit",    "User",        "Account",
    "Partition", "QOS",       "Reservation", "Eligible",
    "Start",     "End",       "ElapsedRaw",  "TimelimitRaw",
    "ReqCPUS",   "AllocCPUS", "NNodes",      "ReqTRES",
    "AllocTRES", "NodeList",  "Constraints", "State",
    "JobName",   NULL};

static void disguise(const char **row, const char *const *fields,
                     void *pseudonyms)
{
    static const struct {
        const char *field;
        name_kind_t kind;
    } names[] = {{"User", NAME_USER},
                 {"Account", NAME_ACCOUNT},
                 {"Partition", NAME_PARTITION},
                 {"QOS", NAME_QOS},
                 {"Reservation", NAME_RESERVATION},
                 {"JobName", NAME_JOB}};
    for (; *fields; fields++, row++) {
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            if (strcmp(*fields, names[i].field) == 0)
                *row = pseudonym(pseudonyms, names[i].kind, *row);
        /* It goes on with the uid of whoever cancelled the job. */
        if (strcmp(*fields, "State") == 0 &&
            g_str_has_prefix(*row, "CANCELLED"))
            *row = "CANCELLED";
    }
}

static void write_output(const char *folder, const char *name,
                         const output_kind_t *kind, const GString *text)
{
    char *path = g_build_filename(folder, name, NULL);
    FILE *file = output_open(path, kind);
    fwrite(text->str, 1, text->len, file);
    output_close(file, path);
    g_free(path);
}

static size_t export_history(client_t *client, const char *folder, double from,
                             pseudonyms_t *pseudonyms)
{
    qbid_error_t err;
    size_t jobs = 0;
    accounting_query_t query = {from, (double)time(NULL) + 1, job_fields,
                                pseudonyms ? disguise : NULL, pseudonyms};
    GString *text = accounting_read(client, &query, &jobs, &err);
    if (!text)
        die_input("%s", err.message);
    if (jobs)
        write_output(folder, HISTORY_NAME,
                     &(output_kind_t){"an exported history",
                                      "^JobIDRaw\\|Submit\\|User\\|"},
                     text);
    g_string_free(text, TRUE);
    return jobs;
}

static void export_cluster(client_t *client, const char *folder, site_t *site,
                           double from, pseudonyms_t *pseudonyms)
{
    qbid_error_t err;
    if (!site_read_machine(client, site, &err) ||
        (site_has_accounting(site) && !site_read_accounts(client, site, &err)))
        die_input("%s", err.message);
    if (site_has_accounting(site) && !site_read_past(client, site, from, &err))
        remark("past outages and reservations are left out: %s", err.message);
    GString *text = cluster_text(site, pseudonyms);
    g_string_prepend(text, HEADING "\n");
    write_output(folder, CLUSTER_FILE_NAME,
                 &(output_kind_t){"an exported cluster", "^" HEADING}, text);
    g_string_free(text, TRUE);
}

static void print_result(const char *folder, const site_t *site, size_t jobs,
                         bool as_json)
{
    json_t *result = json_object();
    set_text(result, "folder", folder);
    set_figure(result, "nodes", (double)records_count(&site->nodes));
    set_figure(result, "jobs", (double)jobs);
    answer_add(result, "Wrote %s and %s to %s.",
               count_words((double)records_count(&site->nodes), "node"),
               count_words((double)jobs, "job"), folder);
    if (jobs)
        answer_add(result,
                   "'qbid replay %s --planner slurm' shows what the service "
                   "would gain.",
                   folder);
    else
        answer_add(result,
                   "%s, so a replay needs another log, with --cluster %s.",
                   site_has_accounting(site)
                       ? "sacct knows no job that ended in that time"
                       : "Without slurmdbd there is no history",
                   folder);
    if (as_json)
        print_json(result);
    else
        print_answer(result);
    json_decref(result);
}

int slurm_export_command(int argc, char **argv)
{
    char *days_text = NULL;
    gboolean as_json = FALSE, disguises = FALSE;
    const GOptionEntry entries[] = {
        {"days", 0, 0, G_OPTION_ARG_STRING, &days_text,
         "How far back to ask sacct (90)", "N"},
        {"pseudonyms", 0, 0, G_OPTION_ARG_NONE, &disguises,
         "Rename users, accounts, partitions, QOS, reservations and jobs",
         NULL},
        JSON_OPTION(&as_json),
        {0}};
    const syntax_t syntax = {.operands = "[FOLDER]",
                             .summary =
                                 "Write the cluster with its accounts, shares "
                                 "and limits to FOLDER/" CLUSTER_FILE_NAME
                                 ",\nand its jobs to FOLDER/" HISTORY_NAME
                                 ". The folder is slurm-export by default.",
                             .details = "Example:\n  qbid slurm export site && "
                                        "qbid replay site --planner slurm",
                             .entries = entries,
                             .most = 1};
    const char *folder =
        parse_arguments(&syntax, argc, argv) ? argv[1] : "slurm-export";
    uint64_t days =
        count_value("--days", days_text, DEFAULT_DAYS, 1, MOST_DAYS);
    double from = (double)time(NULL) - (double)days * DAY;
    config_free(adapter_config_if_any());

    qbid_error_t err;
    client_t client = {0};
    site_t site = {0};
    if (!site_read_settings(&client, &site, &err))
        die_input("%s", err.message);
    if (getuid() != 0 && !value_has(site_setting(&site, "PrivateData"), "none"))
        remark("PrivateData hides some of the cluster, unless you are one of "
               "Slurm's operators");
    /* It tells what each user runs. */
    if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
        die_input("%s: cannot create: %s", folder, g_strerror(errno));
    pseudonyms_t *pseudonyms = disguises ? pseudonyms_new() : NULL;
    /* The jobs come first, so that the numbers do not follow the alphabet. */
    size_t jobs = site_has_accounting(&site)
                      ? export_history(&client, folder, from, pseudonyms)
                      : 0;
    export_cluster(&client, folder, &site, from, pseudonyms);
    print_result(folder, &site, jobs, as_json);
    pseudonyms_free(pseudonyms);
    site_release(&site);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
