#include "slurm/client/factors.h"

#include "slurm/client/jobs.h"

#include <string.h>

/* Keeps only what was asked for, as a long queue has many more. */
static GHashTable *parse_factors(char *output, const GString *ids)
{
    GHashTable *factors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    char **wanted = g_strsplit(ids->str, ",", -1);
    for (char **id = wanted; *id; id++)
        g_hash_table_insert(factors, g_strdup(*id), NULL);
    g_strfreev(wanted);
    for (char *line; (line = strsep(&output, "\n"));) {
        const char *id = strsep(&line, " ");
        if (line && g_hash_table_contains(factors, id))
            g_hash_table_insert(factors, g_strdup(id), g_strdup(line));
    }
    return factors;
}

/* The sprio of Slurm 24.11.5 refuses a list of jobs, so for several it lists
 * all. */
GHashTable *factors_read(client_t *client, const GString *ids,
                         qbid_error_t *err)
{
    char *filter =
        strchr(ids->str, ',') ? NULL : g_strconcat("--jobs=", ids->str, NULL);
    char *output = ids->len
                       ? client_run(client,
                                    COMMAND("sprio", "--noheader", "--local",
                                            "--format=%i %S", filter),
                                    NULL, err)
                       : g_strdup("");
    g_free(filter);
    /* Some releases fail if none of the jobs is eligible. */
    if (!output && !strstr(err->message, "Unable to find jobs"))
        return NULL;
    GHashTable *factors = parse_factors(output, ids);
    g_free(output);
    return factors;
}

void factors_ask_for(GString *ids, uint64_t id)
{
    if (id)
        g_string_append_printf(ids, "%s%s", ids->len ? "," : "",
                               key_name(id).text);
}

double factor_of(GHashTable *factors, uint64_t id)
{
    return value_number(
        value_or_empty(g_hash_table_lookup(factors, key_name(id).text)));
}

bool factor_set(client_t *client, uint64_t key, double factor,
                qbid_error_t *err)
{
    char *job = g_strconcat("JobId=", key_name(key).text, NULL);
    char *setting = g_strdup_printf("SiteFactor=%.0f", factor);
    char *output = client_run(
        client, COMMAND("scontrol", "update", job, setting), NULL, err);
    g_free(setting);
    g_free(job);
    g_free(output);
    return output != NULL;
}

bool job_is_gone(const qbid_error_t *err)
{
    return strstr(err->message, "already finished") ||
           strstr(err->message, "Invalid job id");
}

bool job_still_waits(client_t *client, uint64_t key)
{
    qbid_error_t err;
    slurm_jobs_t jobs;
    char *filter = g_strconcat("--jobs=", key_name(key).text, NULL);
    const slurm_job_t *job =
        jobs_read(client, filter, &jobs, &err) ? jobs_find(&jobs, key) : NULL;
    bool waits = job && job->phase == JOB_WAITING;
    jobs_release(&jobs);
    g_free(filter);
    return waits;
}
