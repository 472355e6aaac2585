/* What the standard does not cover: it is kept, and dialects are understood. */
#include "jsdl/read.h"

#include "jsdl/markup.h"

#include <math.h>
#include <qbid/jsdl.h>
#include <string.h>

#define GRIDSAM_MPI "urn:gridsam:mpi"

static qbid_status_t add_extra(qb_reading_t *reading, const xmlNode *node,
                               qb_extra_t extra)
{
    if (reading->source->scratch.failed)
        return qb_fail_memory(reading->err);
    /* Each takes its namespaces along, so they can outgrow the document. */
    reading->kept_bytes +=
        strlen(extra.text) + strlen(qb_or_empty(extra.space));
    if (reading->kept_bytes > QBID_JSDL_MAX_SIZE)
        return qb_fail_at(
            reading->err, QBID_ERR_LIMIT, qb_jsdl_place(reading->source, node),
            "more than %d bytes of foreign elements", QBID_JSDL_MAX_SIZE);
    extra.place = (int)reading->place;
    return qb_extras_add(reading->part ? &reading->part->extras
                                       : &reading->job->details->extras,
                         &extra, reading->err);
}

static qbid_status_t keep(qb_reading_t *reading, xmlNode *node, bool disown,
                          int states)
{
    qb_writer_t *markup = &reading->source->scratch;
    markup->size = 0;
    qb_xml_dump_alone(markup, node, disown);
    qb_put_u8(markup, '\0');
    return add_extra(
        reading, node,
        (qb_extra_t){.states = states, .text = (char *)markup->bytes});
}

qbid_status_t qb_set_aside(qb_reading_t *reading, xmlNode *node,
                           const char *flaw)
{
    qb_jsdl_note(reading->source, node,
                 "%.80s in %.80s %s, and is kept as qbid:" QB_UNKNOWN_ELEMENT,
                 qb_node_name(node), qb_node_name(node->parent), flaw);
    return keep(reading, node, true, QB_NO_FIELD);
}

static qb_range_t *wall_time_in(qb_reading_t *reading, const xmlNode *node)
{
    if (reading->place != QB_IN_RESOURCES)
        return NULL;
    if (qb_node_is(node, "WallclockTime"))
        return &reading->genesis_wall;
    if (qb_node_is(node, "TotalWallTime"))
        return &reading->arc_total_wall;
    return qb_node_is(node, "IndividualWallTime") ? &reading->arc_node_wall
                                                  : NULL;
}

static qbid_status_t read_processors(qb_reading_t *reading, const xmlNode *node)
{
    double count = NAN;
    QB_TRY(qb_jsdl_number(reading->source, node, &count, reading->err));
    if (isnan(count))
        return QBID_OK;
    return qb_jsdl_blame(reading->source, node,
                         qb_job_put_number(reading->job, QB_JOB_STATED_CPUS,
                                           count, reading->err),
                         reading->err);
}

qbid_status_t qb_read_other(qb_reading_t *reading, xmlNode *node)
{
    bool is_foreign = qb_space_of(node->ns) > QB_SPACE_OURS ||
                      qb_node_is_in(node, QB_SPACE_OURS, QB_UNKNOWN_ELEMENT);
    qb_range_t *wall_time = wall_time_in(reading, node);
    if (wall_time) {
        reading->copying = true;
        QB_TRY(qb_read_range(reading, node, wall_time));
        reading->copying = false;
        return keep(reading, node, !is_foreign, QBID_JOB_WALL_TIME);
    }
    if (!is_foreign)
        return qb_set_aside(reading, node, "is unknown");
    if (!reading->part && qb_node_is(node, "ProcessorCount") &&
        !strcmp((const char *)node->ns->href, GRIDSAM_MPI)) {
        QB_TRY(read_processors(reading, node));
        return keep(reading, node, false, QBID_JOB_CPUS);
    }
    return keep(reading, node, false, QB_NO_FIELD);
}

qbid_status_t qb_read_other_attributes(qb_reading_t *reading,
                                       const xmlNode *node, bool may_keep)
{
    static const char *const known[] = {"name",
                                        "filesystemName",
                                        "id",
                                        "actualTotalCPUCount",
                                        "actualIndividualCPUCount",
                                        NULL};
    const char *dropped = NULL;
    for (xmlAttr *each = node->properties; each; each = each->next) {
        qb_space_t space = qb_space_of(each->ns);
        const char *name = (const char *)each->name;
        if (space == QB_SPACE_INSTANCE || space == QB_SPACE_XML ||
            (qb_space_is_jsdl(space) && qb_find_word(known, name)))
            continue;
        if (!may_keep || space != QB_SPACE_FOREIGN) {
            dropped = dropped ? dropped : name;
            continue;
        }
        const char *value =
            qb_node_word((xmlNode *)each, &reading->source->scratch);
        QB_TRY(add_extra(reading, node,
                         (qb_extra_t){.states = QB_NO_FIELD,
                                      .text = (char *)value,
                                      .name = (char *)name,
                                      .space = (char *)each->ns->href}));
    }
    if (dropped)
        qb_jsdl_note(reading->source, node,
                     "unknown attributes of %.80s, such as '%.80s', are "
                     "dropped",
                     qb_node_name(node), dropped);
    return QBID_OK;
}

/* The wall time that a dialect gives in place of the ranges' own, or NAN. */
static double stated_wall_time(const qb_reading_t *reading)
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

qbid_status_t qb_read_finish(qb_reading_t *reading)
{
    qbid_job_t *job = reading->job;
    qb_range_t *wall_time = &job->details->ranges[QBID_RANGE_WALL_TIME];
    if (!wall_time->count) {
        *wall_time = reading->genesis_wall;
        reading->genesis_wall = (qb_range_t){0};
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
