/*
 * The cluster file: a slurm.conf, with further lines for what slurm.conf cannot
 * say. docs/cluster-file.md has the format.
 */
#ifndef SLURM_CONF_CLUSTER_FILE_H
#define SLURM_CONF_CLUSTER_FILE_H

#include <qbid/site.h>

#include <glib.h>

/* Its name in the folder that `qbid slurm export` writes. */
#define CLUSTER_FILE_NAME "cluster.conf"

/* How a file that was inferred from a log begins. */
#define CLUSTER_FILE_HEADING "# Inferred from a log by qbid replay."

typedef struct cluster_file {
    qbid_cluster_t *cluster;
    qbid_options_t *scheduler; /* For the "site" planner. */
    GArray *outages;           /* Of qbid_outage_t. */
    qbid_site_config_t config; /* Those three, for qbid_site_new(). */
    GPtrArray *unmodelled; /* Texts: the settings that matter and are lost. */
    GStringChunk *texts;
} cluster_file_t;

/* Reads a file, or the CLUSTER_FILE_NAME in a folder. */
qbid_status_t cluster_file_read(const char *path, cluster_file_t **out,
                                qbid_error_t *err);

/* The same from memory, where it may include no file. */
qbid_status_t cluster_file_parse(const char *name, const char *text,
                                 size_t size, cluster_file_t **out,
                                 qbid_error_t *err);

void cluster_file_free(cluster_file_t *file);

/* What was inferred of a site, as the text of a cluster file. Use g_free. */
char *cluster_file_format(const qbid_site_t *site);

#endif
