/*
 * Takes any text as the output of each of Slurm's clients. It also takes it as
 * a job's name and comments, which must come back whole and forge nothing.
 */
#include "fuzz/target.h"
#include "slurm/client/cluster_text.h"
#include "slurm/client/jobs.h"
#include "slurm/hook/tag.h"
#include "slurm/service/partitions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN_FIELDS 36
#define LONGEST_NAME 1024

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void use_job(const slurm_job_t *job, const partitions_t *partitions)
{
    qbid_error_t err;
    qbid_job_t *described = NULL;
    if (qbid_job_new(&described, NULL) == QBID_OK)
        job_describe(job, described, &err);
    qbid_job_free(described);
    uint32_t tasks[8];
    job_waiting_tasks(job, tasks, G_N_ELEMENTS(tasks));
    job_outcome(job);
    job_is_eligible(job, 1e9);
    job_may_preempt(partitions, job);
    job_size(partitions, job);
    /* It becomes an argument of scontrol's. */
    job_name_t name = job_name(job);
    require(!name.text[strspn(name.text, "0123456789_+[-]")]);
}

static void read_as_output(const char *text)
{
    qbid_error_t err;
    site_t site = {0};
    site_parse_settings(&site, text);
    records_split(&site.nodes, g_strdup(text), "NodeName");
    records_split(&site.partitions, g_strdup(text), "PartitionName");
    records_split(&site.reservations, g_strdup(text), "ReservationName");
    records_split(&site.licenses, g_strdup(text), "LicenseName");
    table_split(&site.qos, g_strdup(text), "|",
                g_strv_length((char **)qos_fields), &err);
    site_obstacle(&site);
    pseudonyms_t *pseudonyms = pseudonyms_new();
    g_string_free(cluster_text(&site, pseudonyms), TRUE);
    pseudonym(pseudonyms, NAME_JOB, text);
    pseudonyms_free(pseudonyms);

    partitions_t partitions = partitions_of(&site);
    slurm_jobs_t jobs;
    bool is_whole = jobs_parse(g_strdup(text), "|", &jobs, &err);
    for (size_t i = 0; is_whole && i < jobs.count; i++)
        use_job(&jobs.all[i], &partitions);
    jobs_release(&jobs);
    partitions_release(&partitions);
    site_release(&site);
}

static void read_as_users_text(const char *text)
{
    static const char delimiter[] = "|\1\2unforeseen\3";
    if (strstr(text, delimiter))
        return;
    GString *row = g_string_new(NULL);
    for (int field = 0; field < PLAIN_FIELDS + 3; field++)
        g_string_append_printf(row, "%s%s", field < PLAIN_FIELDS ? "7" : text,
                               delimiter);
    g_string_append_c(row, '\n');
    qbid_error_t err;
    slurm_jobs_t jobs;
    require(jobs_parse(g_string_free(row, FALSE), delimiter, &jobs, &err) &&
            jobs.count == 1);
    require(jobs.all->id == 7 &&
            strncmp(jobs.all->name, text, LONGEST_NAME) == 0);
    require(strcmp(jobs.all->admin_comment, value_or_empty(text)) == 0);
    jobs_release(&jobs);
}

static void read_as_comment(const char *text)
{
    tag_valuation(text);
    tag_ticket(text);
    tag_t tag = tag_read(text);
    tag.estimate = 840;
    char *once = tag_write(text, &tag), *twice = tag_write(once, &tag);
    require(tag_read(once).estimate == 840 && strcmp(once, twice) == 0);
    free(twice);
    free(once);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = g_strndup(size ? (const char *)data : "", size);
    read_as_output(text);
    read_as_users_text(text);
    read_as_comment(text);
    g_free(text);
    return 0;
}
