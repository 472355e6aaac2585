#include "jsdl/read/dialect.h"

#include "jsdl/read/range.h"

#include <math.h>
#include <string.h>

#define GRIDSAM_MPI "urn:gridsam:mpi"

static qb_job_range_t *wall_time_in(qb_jsdl_reading_t *reading,
                                    const xmlNode *node)
{
    if (reading->place != QB_IN_RESOURCES)
        return NULL;
    if (qb_xml_is(node, "WallclockTime"))
        return &reading->genesis_wall;
    if (qb_xml_is(node, "TotalWallTime"))
        return &reading->arc_total_wall;
    return qb_xml_is(node, "IndividualWallTime") ? &reading->arc_node_wall
                                                 : NULL;
}

static qbid_status_t read_processors(qb_jsdl_reading_t *reading,
                                     const xmlNode *node)
{
    double count = NAN;
    QB_TRY(qb_jsdl_number(reading->source, node, &count, reading->err));
    if (isnan(count))
        return QBID_OK;
    return qb_jsdl_locate(reading->source, node,
                          qb_job_put_number(reading->job, QB_JOB_STATED_CPUS,
                                            count, reading->err),
                          reading->err);
}

qbid_status_t qb_jsdl_read_other(qb_jsdl_reading_t *reading, xmlNode *node)
{
    qb_job_range_t *wall_time = wall_time_in(reading, node);
    if (wall_time) {
        reading->copying = true;
        QB_TRY(qb_jsdl_read_range(reading, node, wall_time));
        reading->copying = false;
        return qb_jsdl_keep(reading, node, QBID_JOB_WALL_TIME);
    }
    if (!reading->part && qb_xml_is(node, "ProcessorCount") && node->ns &&
        !strcmp((const char *)node->ns->href, GRIDSAM_MPI)) {
        QB_TRY(read_processors(reading, node));
        return qb_jsdl_keep(reading, node, QBID_JOB_CPUS);
    }
    return qb_jsdl_keep_unknown(reading, node);
}

/* The wall time that a dialect gives in place of the ranges' own, or NAN. */
static double stated_wall_time(const qb_jsdl_reading_t *reading)
{
    const qbid_job_t *job = reading->job;
    if (reading->arc_total_wall.count)
        return qb_range_most_named(&reading->arc_total_wall, false);
    if (job->details->ranges[QBID_RANGE_WALL_TIME].count)
        return NAN;
    if (reading->arc_node_wall.count)
        return qb_range_most_named(&reading->arc_node_wall, false);
    if (!reading->is_grisu)
        return NAN;
    return qb_job_number(job, QBID_JOB_CPU_TIME, NAN) /
           qb_job_number(job, QBID_JOB_CPUS, 1);
}

qbid_status_t qb_jsdl_read_finish(qb_jsdl_reading_t *reading)
{
    qbid_job_t *job = reading->job;
    qb_job_range_t *wall_time = &job->details->ranges[QBID_RANGE_WALL_TIME];
    if (!wall_time->count) {
        *wall_time = reading->genesis_wall;
        reading->genesis_wall = (qb_job_range_t){0};
    }
    qb_job_derive(job);

    double stated = stated_wall_time(reading);
    if (stated > 0 && stated <= QB_MAX_MAGNITUDE &&
        isnan(qb_job_any_number(job, QB_JOB_STATED_WALL_TIME))) {
        QB_TRY(qb_job_put_number(job, QB_JOB_STATED_WALL_TIME, stated,
                                 reading->err));
        qb_job_derive(job);
    }
    return QBID_OK;
}
