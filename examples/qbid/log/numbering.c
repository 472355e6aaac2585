#include "log/numbering.h"

GHashTable *numbering_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

const char *numbering_apply(GHashTable *numbering, const char *name)
{
    if (!numbering || !*name)
        return name;
    char *number = g_hash_table_lookup(numbering, name);
    if (!number) {
        number = g_strdup_printf("%u", g_hash_table_size(numbering) + 1);
        g_hash_table_insert(numbering, (char *)name, number);
    }
    return number;
}

const char *log_job_name(const qbid_workload_t *workload, size_t job)
{
    const char *name = qbid_workload_text(workload, job, QBID_COLUMN_NAME);
    return *name ? name
                 : qbid_workload_text(workload, job, QBID_COLUMN_EXECUTABLE);
}
