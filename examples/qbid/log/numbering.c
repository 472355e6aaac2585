#include "log/numbering.h"

#include "common/errors.h"

#include <qbid/text.h>

GHashTable *numbering_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

const char *numbering_apply(GHashTable *numbering, const char *name)
{
    if (!numbering || !*name)
        return name;
    char *number = g_hash_table_lookup(numbering, name);
    if (!number) {
        number = g_strdup_printf("%u", g_hash_table_size(numbering) + 1);
        g_hash_table_insert(numbering, g_strdup(name), number);
    }
    return number;
}

char *numbering_apply_to_hosts(GHashTable *numbering, const char *list)
{
    char **names = NULL, *result = NULL;
    size_t count = 0;
    qbid_error_t err;
    if (qbid_hosts_expand(list, &names, &count, &err) == QBID_ERR_NOMEM)
        die_input("%s", err.message);
    char **numbered = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        numbered[i] =
            g_strconcat("n", numbering_apply(numbering, names[i]), NULL);
    check_input(qbid_hosts_compress((const char *const *)numbered, count,
                                    &result, &err),
                &err);
    g_strfreev(numbered);
    qbid_free(names);
    return result;
}

const char *log_job_name(const qbid_workload_t *workload, size_t job)
{
    const char *name = qbid_workload_text(workload, job, QBID_COLUMN_NAME);
    return *name ? name
                 : qbid_workload_text(workload, job, QBID_COLUMN_EXECUTABLE);
}
