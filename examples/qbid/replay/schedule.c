/* The file of --schedule. */
#include "common/csv_writer.h"
#include "replay/replay.h"

#include <math.h>

static void list_nodes(const study_t *study, size_t job, GString *names)
{
    const qbid_cluster_t *cluster =
        qbid_site_config(site_of(study, study->after))->cluster;
    size_t count = 0;
    const uint32_t *nodes =
        qbid_replay_nodes(study->after->first_run, job, &count);
    g_string_truncate(names, 0);
    for (size_t i = 0; i < count; i++) {
        g_string_append(names, i ? " " : "");
        g_string_append(names, qbid_cluster_node_name(cluster, nodes[i]));
    }
}

void write_schedule(const study_t *study, const char *path)
{
    const qbid_workload_t *workload = study->log->workload;
    csv_writer_t csv = csv_open(path, SCHEDULE_HEADER);
    GString *nodes = g_string_new(NULL);
    for (size_t job = 0; job < study->info.jobs; job++) {
        if (isnan(scheduled(study->after, QBID_REPLAY_START, job)))
            continue;
        size_t record =
            (size_t)scheduled(study->after, QBID_REPLAY_RECORD, job);
        csv_text(&csv, qbid_workload_text(workload, record, QBID_COLUMN_ID));
        csv_text(&csv, qbid_workload_text(workload, record, QBID_COLUMN_USER));
        for (qbid_replay_column_t column = QBID_REPLAY_SUBMIT;
             column <= QBID_REPLAY_CPUS; column++)
            csv_number(&csv, scheduled(study->after, column, job));
        list_nodes(study, job, nodes);
        csv_text(&csv, nodes->str);
        csv_end_row(&csv);
    }
    g_string_free(nodes, TRUE);
    csv_close(&csv);
}
