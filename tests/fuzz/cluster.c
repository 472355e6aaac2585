/* Reads any text as a cluster file, and gives what it reads to a planner. */
#include "fuzz/target.h"
#include "slurm/conf/cluster_file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cluster_file_t *file = NULL;
    qbid_error_t err = {0};
    if (cluster_file_parse("input", (const char *)data, size, &file, &err) !=
        QBID_OK) {
        if (!g_str_has_prefix(err.message, "input:"))
            abort();
        return 0;
    }
    qbid_planner_t *planner = NULL;
    if (qbid_planner_new("site", file->scheduler, &planner, &err) != QBID_OK ||
        qbid_planner_set_cluster(planner, file->cluster, &err) ==
            QBID_ERR_INVALID)
        abort();
    qbid_planner_free(planner);
    cluster_file_free(file);
    return 0;
}
