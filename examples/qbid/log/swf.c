/* A log in the Standard Workload Format, which has numbers for names. */
#include "common/errors.h"
#include "common/units.h"
#include "log/export.h"
#include "log/numbering.h"

#include <math.h>
#include <stdio.h>

enum {
    SWF_FAILED = 0,
    SWF_COMPLETED = 1,
    SWF_CANCELLED = 5,
    SWF_UNKNOWN = -1
};

/* In the order of their fields. A header line says what a number stands for. */
static const struct {
    qbid_column_t column;
    const char *key;
} names[] = {
    {QBID_COLUMN_USER, "Note: User"},
    {QBID_COLUMN_GROUP, "Note: Group"},
    {QBID_COLUMN_NAME, NULL},
    {QBID_COLUMN_QUEUE, "Queue"},
};

#define NAMES G_N_ELEMENTS(names)

static const char *name_of(const log_t *log, size_t job, size_t kind)
{
    return names[kind].column == QBID_COLUMN_NAME
               ? log_job_name(log->workload, job)
               : qbid_workload_text(log->workload, job, names[kind].column);
}

static bool are_numbers(const log_t *log, size_t kind)
{
    for (size_t job = 0; job < log->info.jobs; job++) {
        const char *name = name_of(log, job, kind);
        if (*name &&
            !g_ascii_string_to_unsigned(name, 10, 0, G_MAXUINT32, NULL, NULL))
            return false;
    }
    return true;
}

static void write_legend(const log_t *log, size_t kind, GHashTable *numbering)
{
    for (size_t job = 0; job < log->info.jobs; job++) {
        const char *name = name_of(log, job, kind);
        if (!*name || g_hash_table_contains(numbering, name))
            continue;
        char *safe = printable(name);
        printf("; %s: %s %s\n", names[kind].key,
               numbering_apply(numbering, name), safe);
        g_free(safe);
    }
}

static void write_header(const log_t *log, double origin)
{
    printf("; Version: 2.2\n; Conversion: qbid %s\n", qbid_version());
    if (log->synthetic)
        puts("; Note: this log is synthetic");
    printf("; MaxJobs: %zu\n; MaxRecords: %zu\n", (size_t)log->info.jobs,
           (size_t)log->info.jobs);
    if (!log->relative_times)
        printf("; UnixStartTime: %.0f\n; TimeZoneString: %s\n", origin,
               log->time_zone->name);
    if (log->info.nodes > 0)
        printf("; MaxNodes: %.0f\n", log->info.nodes);
    if (log->info.cpus > 0)
        printf("; MaxProcs: %.0f\n", log->info.cpus);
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

static void write_numbers(const qbid_workload_t *workload, size_t job,
                          double origin)
{
#define NUMBER(name) qbid_workload_number(workload, job, QBID_COLUMN_##name)
    double cpus = isnan(NUMBER(CPUS)) ? 1 : NUMBER(CPUS);
    double given = NUMBER(GIVEN_CPUS);
    if (isnan(given) && !isnan(NUMBER(RUN_TIME)))
        given = NUMBER(REQUESTED_CPUS);
    bool withdrawn = isnan(NUMBER(START)) && NUMBER(ENDING) == QBID_CANCELLED;
    const double numbers[] = {
        NUMBER(SUBMIT) - origin,
        (withdrawn ? NUMBER(END) : NUMBER(START)) - NUMBER(SUBMIT),
        NUMBER(RUN_TIME),
        given,
        NUMBER(CPU_TIME) / given,
        round(NUMBER(USED_MEMORY) / KIB / given),
        NUMBER(REQUESTED_CPUS),
        NUMBER(REQUESTED),
        round(NUMBER(MEMORY) / KIB / cpus),
        status_of((qbid_ending_t)NUMBER(ENDING)),
    };
#undef NUMBER
    printf("%zu", job + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        printf(" %.15g", isfinite(numbers[i]) ? round(numbers[i] * 1e6) / 1e6
                                              : SWF_UNKNOWN);
}

void log_write_swf(const log_t *log, bool pseudonyms)
{
    double first = qbid_workload_number(log->workload, 0, QBID_COLUMN_SUBMIT);
    double origin = log->relative_times ? 0 : floor(first);
    write_header(log, origin);
    GHashTable *numberings[NAMES] = {0};
    for (size_t i = 0; i < NAMES; i++) {
        size_t kind = (i + NAMES - 1) % NAMES; /* The queues come first. */
        if (pseudonyms || !are_numbers(log, kind))
            numberings[kind] = numbering_new();
        if (numberings[kind] && !pseudonyms && names[kind].key)
            write_legend(log, kind, numberings[kind]);
    }
    for (size_t job = 0; job < log->info.jobs; job++) {
        write_numbers(log->workload, job, origin);
        for (size_t kind = 0; kind < NAMES; kind++) {
            const char *name =
                numbering_apply(numberings[kind], name_of(log, job, kind));
            printf(" %s", *name ? name : "-1");
        }
        puts(" -1 -1 -1");
    }
    for (size_t kind = 0; kind < NAMES; kind++)
        g_clear_pointer(&numberings[kind], g_hash_table_unref);
}
