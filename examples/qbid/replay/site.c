/* The site and its what-if, from the command line, and what they leave out. */
#include "common/answer.h"
#include "common/arguments.h"
#include "common/values.h"
#include "replay/replay.h"

#define MOST_CPUS 1e9
#define MOST_LOAD 100
#define MOST_MARGIN 1000

void set_option(qbid_options_t **options, const char *name, double value)
{
    qbid_error_t err;
    if (!*options)
        check_input(qbid_options_new(options, &err), &err);
    check_input(qbid_options_set_number(*options, name, value, &err), &err);
}

/* A folder that `qbid slurm export` wrote has the cluster beside the jobs. */
void read_cluster_files(study_t *study, char *const *paths)
{
    const replay_request_t *request = study->request;
    if (request->cluster && request->cpus)
        die_usage("give --cluster or --cpus, not both");
    if (request->cluster && request->write_cluster)
        die_usage("--write-cluster writes what is inferred without --cluster");
    char *beside =
        *paths ? g_build_filename(*paths, CLUSTER_FILE_NAME, NULL) : NULL;
    const char *path = request->cluster;
    if (!path && !request->cpus && !request->write_cluster && beside &&
        g_file_test(beside, G_FILE_TEST_IS_REGULAR))
        path = beside;
    qbid_error_t err;
    if (path)
        check_input(cluster_file_read(path, &study->file, &err), &err);
    if (request->what_if)
        check_input(
            cluster_file_read(request->what_if, &study->changed_file, &err),
            &err);
    g_free(beside);
}

static void remark_on_left_out(uint64_t jobs, const char *reason)
{
    if (jobs > 0)
        remark("left out %s %s", count_words((double)jobs, "job"), reason);
}

static void remark_on_unfit(const qbid_site_t *site, const char *machine)
{
    uint64_t jobs = 0;
    const char *first = NULL;
    for (size_t i = 0; (first = qbid_site_refusal(site, i, &jobs)); i++)
        remark("left out %s that %s can never run; the first was %s",
               count_words((double)jobs, "job"), machine, first);
}

static qbid_site_info_t info_of(const qbid_site_t *site)
{
    qbid_site_info_t info = {.size = sizeof info};
    qbid_error_t err;
    check_input(qbid_site_info(site, &info, &err), &err);
    return info;
}

static void choose_what_if(study_t *study)
{
    const replay_request_t *request = study->request;
    qbid_options_t *options = NULL;
    set_option(
        &options, "load",
        number_value("--load", request->load, 1, 1.0 / MOST_LOAD, MOST_LOAD));
    set_option(
        &options, "right-size",
        number_value("--right-size", request->right_size, 0, 1, MOST_MARGIN));
    qbid_error_t err;
    check_input(qbid_site_vary(
                    study->site,
                    study->changed_file ? &study->changed_file->config : NULL,
                    options, &study->changed_site, &err),
                &err);
    qbid_options_free(options);
    study->changed_info = info_of(study->changed_site);
    remark_on_unfit(study->changed_site, "the changed cluster");
    if (study->changed_info.jobs == 0)
        die_input("the changed cluster can run none of the jobs");
}

/* Published results on the archive's logs are for one pool, and no more. */
static bool is_research(const study_t *study)
{
    bool asked = study->request->cpus != NULL;
    for (guint i = 0; i < study->candidates->len; i++) {
        const candidate_t *candidate = study->candidates->pdata[i];
        asked |= candidate->named && g_str_has_prefix(candidate->name, "easy");
    }
    return asked && !study->file && g_str_equal(study->log->info.format, "swf");
}

void choose_site(study_t *study)
{
    const replay_request_t *request = study->request;
    study->research = is_research(study);
    qbid_options_t *options = NULL;
    set_option(&options, "cpus",
               number_value("--cpus", request->cpus, 0, 1, MOST_CPUS));
    set_option(&options, "all-jobs", request->all_jobs);
    set_option(&options, "infer", !study->research);
    qbid_error_t err;
    check_input(qbid_site_new(study->log->workload,
                              study->file ? &study->file->config : NULL,
                              request->queue, options, &study->site, &err),
                &err);
    qbid_options_free(options);
    study->info = info_of(study->site);
    remark_on_left_out(study->info.other_queue, "in other queues");
    remark_on_left_out(study->info.never_ran, "without a run time");
    remark_on_left_out(study->info.no_request,
                       "without a requested time (--all-jobs keeps them)");
    remark_on_unfit(study->site, "the machine");
    if (study->info.jobs == 0)
        die_input("%s: no job is left to replay", study->log->title);
    if (study->what_if)
        choose_what_if(study);
}
