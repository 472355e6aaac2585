/* A log in the Standard Workload Format, and numbers in place of names. */
#include "common/errors.h"
#include "log/build.h"
#include "log/export.h"

#include <math.h>
#include <stdio.h>

#define KIB 1024.0

enum {
    SWF_FAILED = 0,
    SWF_COMPLETED = 1,
    SWF_CANCELLED = 5,
    SWF_UNKNOWN = -1
};

/* One kind of name: where a job keeps its number, and the list that it is in.
 */
typedef struct names {
    size_t offset;
    GPtrArray *list;
} names_t;

#define TEXTS(log, member) \
    ((names_t){offsetof(log_job_t, member), (log)->texts})
#define USERS(log) ((names_t){offsetof(log_job_t, user), (log)->users})

static uint32_t *name_in(log_job_t *job, names_t names)
{
    return &G_STRUCT_MEMBER(uint32_t, job, names.offset);
}

static bool are_numbers(log_t *log, names_t names)
{
    for (size_t i = 0; i < log->count; i++) {
        const char *name = names.list->pdata[*name_in(&log->jobs[i], names)];
        if (*name &&
            !g_ascii_string_to_unsigned(name, 10, 0, G_MAXUINT32, NULL, NULL))
            return false;
    }
    return true;
}

/* With a `key`, prints what each number stands for as a header line. */
static void renumber(log_t *log, names_t names, const char *key)
{
    uint32_t *replacements = g_new0(uint32_t, names.list->len);
    size_t count = 0;
    for (size_t i = 0; i < log->count; i++) {
        uint32_t *index = name_in(&log->jobs[i], names);
        const char *name = names.list->pdata[*index];
        if (!*name)
            continue;
        if (!replacements[*index]) {
            char *number = g_strdup_printf("%zu", ++count);
            replacements[*index] = log_add_text(log, names.list, number);
            g_free(number);
            char *safe = printable(name);
            if (key)
                printf("; %s: %zu %s\n", key, count, safe);
            g_free(safe);
        }
        *index = replacements[*index];
    }
    g_free(replacements);
    /* The names that were replaced no longer count as users. */
    for (size_t i = 0; names.list == log->users && i + count < names.list->len;
         i++)
        names.list->pdata[i] = "";
}

void log_use_pseudonyms(log_t *log)
{
    const names_t kinds[] = {USERS(log),          TEXTS(log, group),
                             TEXTS(log, project), TEXTS(log, queue),
                             TEXTS(log, name),    TEXTS(log, executable),
                             TEXTS(log, qos)};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        renumber(log, kinds[i], NULL);
    log_number_jobs(log);
    g_free(log->title);
    log->title = g_strdup("a log with pseudonyms");
    for (guint i = 0; i < log->skips->len; i++)
        g_clear_pointer(&g_array_index(log->skips, log_skips_t, i).first,
                        g_free);
}

static void write_header(log_t *log, double origin)
{
    printf("; Version: 2.2\n; Conversion: qbid %s\n", qbid_version());
    if (log->synthetic)
        puts("; Note: this log is synthetic");
    printf("; MaxJobs: %zu\n; MaxRecords: %zu\n", log->count, log->count);
    if (!log->relative_times)
        printf("; UnixStartTime: %.0f\n; TimeZoneString: %s\n", origin,
               g_time_zone_get_identifier(log->zone));
    if (log->nodes > 0)
        printf("; MaxNodes: %.0f\n", log->nodes);
    if (log->cpus > 0)
        printf("; MaxProcs: %.0f\n", log->cpus);

    const struct {
        names_t names;
        const char *key;
    } kinds[] = {
        {TEXTS(log, queue), "Queue"},
        {USERS(log), "Note: User"},
        {TEXTS(log, group), "Note: Group"},
        {TEXTS(log, name), NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (!are_numbers(log, kinds[i].names))
            renumber(log, kinds[i].names, kinds[i].key);
}

static int status_of(qbid_ending_t ending)
{
    switch (ending) {
    case QBID_COMPLETED:
        return SWF_COMPLETED;
    case QBID_CANCELLED:
    case QBID_EXPIRED:
        return SWF_CANCELLED;
    case QBID_UNFINISHED:
    case QBID_ENDED:
        return SWF_UNKNOWN;
    default:
        return SWF_FAILED;
    }
}

static void write_job(const log_t *log, const log_job_t *job, double origin)
{
    double cpus = log_job_cpus(job);
    double given = job->given_cpus;
    if (isnan(given) && !isnan(job->run_time))
        given = job->requested_cpus;
    bool withdrawn = isnan(job->start) && job->ending == QBID_CANCELLED;
    const double numbers[] = {
        job->submit - origin,
        (withdrawn ? job->end : job->start) - job->submit,
        job->run_time,
        given,
        job->cpu_time / given,
        round(job->used_memory / KIB / given),
        job->requested_cpus,
        job->requested,
        round(job->memory / KIB / cpus),
        status_of(job->ending),
    };
    const char *const names[] = {
        log_user(log, job->user),
        log_text(log, job->group),
        log_text(log, job->name ? job->name : job->executable),
        log_text(log, job->queue),
    };
    fputs(job->id, stdout);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        printf(" %.15g", isfinite(numbers[i]) ? round(numbers[i] * 1e6) / 1e6
                                              : SWF_UNKNOWN);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        printf(" %s", *names[i] ? names[i] : "-1");
    puts(" -1 -1 -1");
}

void log_write_swf(log_t *log)
{
    double origin = log->relative_times ? 0 : floor(log->jobs[0].submit);
    write_header(log, origin);
    log_number_jobs(log);
    for (size_t i = 0; i < log->count; i++)
        write_job(log, &log->jobs[i], origin);
}
