/* Writing a document, and the elements that have children. */
#include "jsdl/write.h"

#include "jsdl/markup.h"
#include "jsdl/parse.h"

#include <math.h>
#include <qbid/jsdl.h>
#include <stdlib.h>
#include <string.h>

#define FOREIGN_PROGRAM_PREFIX "app"

static void write_rows(qb_writing_t *writing, const qb_element_t *table);

void qb_write_new_line(qb_writing_t *writing)
{
    qb_put_markup(&writing->out, "\n");
    for (size_t i = 0; i < writing->depth; i++)
        qb_put_markup(&writing->out, "  ");
}

qb_tag_t qb_tag_begin(qb_writing_t *writing, qb_space_t space, const char *name)
{
    if (space == QB_SPACE_POSIX && writing->as_hpc)
        space = QB_SPACE_HPC;
    qb_tag_t tag = {
        .prefix = space == QB_SPACE_FOREIGN ? FOREIGN_PROGRAM_PREFIX
                                            : qb_space_prefix(space),
        .name = name,
        .start = writing->out.size,
        .spaces_used = writing->spaces_used,
    };
    writing->spaces_used |= 1U << space;
    qb_write_new_line(writing);
    qb_put_markup(&writing->out, "<");
    qb_put_name(&writing->out, tag.prefix, name);
    return tag;
}

static void write_end_tag(qb_writing_t *writing, const qb_tag_t *tag)
{
    qb_put_markup(&writing->out, "</");
    qb_put_name(&writing->out, tag->prefix, tag->name);
    qb_put_markup(&writing->out, ">");
}

void qb_tag_end_text(qb_writing_t *writing, const qb_tag_t *tag,
                     const char *text)
{
    qb_put_markup(&writing->out, *text ? ">" : "/>");
    if (!*text)
        return;
    if (!writing->unfit && !qb_is_xml_text(text))
        writing->unfit = tag->name;
    writing->needs_spaces |=
        qb_is_space(*text) || qb_is_space(text[strlen(text) - 1]);
    qb_put_escaped(&writing->out, text);
    write_end_tag(writing, tag);
}

void qb_tag_open(qb_writing_t *writing, qb_tag_t *tag)
{
    qb_put_markup(&writing->out, ">");
    tag->inside = writing->out.size;
    writing->depth++;
}

static bool is_empty(const qb_writing_t *writing, const qb_tag_t *tag)
{
    return writing->out.size == tag->inside;
}

static void take_back(qb_writing_t *writing, const qb_tag_t *tag)
{
    writing->out.size = tag->start;
    writing->spaces_used = tag->spaces_used;
}

void qb_tag_close(qb_writing_t *writing, const qb_tag_t *tag, bool may_go)
{
    writing->depth--;
    if (is_empty(writing, tag) && may_go) {
        take_back(writing, tag);
        return;
    }
    if (!is_empty(writing, tag))
        qb_write_new_line(writing);
    write_end_tag(writing, tag);
}

static const qb_extras_t *extras_of(const qb_writing_t *writing)
{
    return writing->part ? &writing->part->extras : &writing->details->extras;
}

static void write_foreign_attributes(qb_writing_t *writing, int place)
{
    const qb_extras_t *extras = extras_of(writing);
    size_t written = 0;
    for (size_t i = 0; i < extras->count; i++) {
        const qb_extra_t *extra = &extras->items[i];
        if (extra->place != place || !extra->name)
            continue;
        char prefix[QB_NUMBER_SIZE];
        qb_format(prefix, sizeof prefix, "a%zu", ++written);
        qb_put_attribute(&writing->out, "xmlns", prefix, extra->space);
        qb_put_attribute(&writing->out, prefix, extra->name, extra->text);
    }
}

static void write_foreign_elements(qb_writing_t *writing, int place)
{
    const qb_extras_t *extras = extras_of(writing);
    for (size_t i = 0; i < extras->count; i++)
        if (extras->items[i].place == place && !extras->items[i].name) {
            qb_write_new_line(writing);
            qb_put_markup(&writing->out, extras->items[i].text);
        }
}

static void write_label(qb_writing_t *writing, const char *name,
                        const char *label)
{
    if (qb_is_label(qb_or_empty(label)))
        qb_put_attribute(&writing->out, NULL, name, label);
}

/* Foreign elements follow the element where its schema has no room for them. */
static void write_contents(qb_writing_t *writing, qb_tag_t *tag,
                           const qb_element_t *row)
{
    int place = row->kind == QB_PART ? QB_IN_PART : row->field;
    write_foreign_attributes(writing, place);
    qb_tag_open(writing, tag);
    write_rows(writing, row->children);

    bool has_room = row != &qb_jsdl_posix && row != &qb_jsdl_hpc &&
                    (row->kind != QB_NAMING_GROUP || !is_empty(writing, tag));
    if (has_room)
        write_foreign_elements(writing, place);
    qb_tag_close(writing, tag,
                 place != QB_IN_PART && place != QB_IN_DESCRIPTION);
    if (!has_room)
        write_foreign_elements(writing, place);
}

static void write_parts(qb_writing_t *writing, const qb_element_t *row)
{
    const qb_parts_t *parts = &writing->details->parts[row->field];
    for (size_t i = 0; i < parts->count; i++) {
        writing->part = &parts->items[i];
        qb_tag_t tag = qb_tag_begin(writing, row->space, row->name);
        write_label(writing, "name", writing->part->texts[QB_PART_NAME]);
        write_contents(writing, &tag, row);
    }
    writing->part = NULL;
}

static qb_tag_t write_program_as(qb_writing_t *writing, const qb_element_t *row)
{
    const qbid_job_t *job = writing->job;
    qb_tag_t tag = qb_tag_begin(writing, row->space, row->name);
    if (row->space == QB_SPACE_FOREIGN)
        qb_put_attribute(&writing->out, "xmlns", tag.prefix,
                         qb_job_any_text(job, QB_JOB_PROGRAM_NAMESPACE));
    write_label(writing, "name", qb_job_any_text(job, QB_JOB_PROGRAM_LABEL));
    writing->as_hpc = row == &qb_jsdl_hpc;
    writing->needs_posix = false;
    write_contents(writing, &tag, row);
    writing->as_hpc = false;
    return tag;
}

static bool is_parallel(const qbid_job_t *job)
{
    return !isnan(qb_job_any_number(job, QBID_JOB_PROCESSES)) ||
           !isnan(qb_job_any_number(job, QBID_JOB_PROCESSES_PER_NODE)) ||
           !isnan(qb_job_any_number(job, QBID_JOB_THREADS)) ||
           *qb_job_any_text(job, QBID_JOB_PARALLELISM);
}

/* In the element that it was read from, if that can still hold all of it. */
static void write_program(qb_writing_t *writing)
{
    const qbid_job_t *job = writing->job;
    const char *name = qb_job_any_text(job, QB_JOB_PROGRAM_ELEMENT);
    bool is_foreign = *qb_job_any_text(job, QB_JOB_PROGRAM_NAMESPACE);
    qb_element_t foreign = {name, QB_SPACE_FOREIGN, QB_PROGRAM, QB_IN_PROGRAM,
                            qb_jsdl_posix.children};
    const qb_element_t *row = &qb_jsdl_posix;
    if (is_parallel(job) ||
        (!is_foreign && qb_is_word(name, strlen(name), qb_jsdl_spmd.name)))
        row = &qb_jsdl_spmd;
    else if (is_foreign)
        row = &foreign;
    else if (*name)
        row = &qb_jsdl_hpc;

    qb_tag_t tag = write_program_as(writing, row);
    if (row == &qb_jsdl_hpc && writing->needs_posix) {
        take_back(writing, &tag);
        write_program_as(writing, &qb_jsdl_posix);
    }
}

static void write_rows(qb_writing_t *writing, const qb_element_t *table)
{
    for (const qb_element_t *row = table; row->name; row++) {
        if (row->space == QB_SPACE_NONE)
            continue;
        if (row->kind == QB_PART) {
            write_parts(writing, row);
        } else if (row->kind == QB_PROGRAM) {
            write_program(writing);
        } else if (row->children) {
            qb_tag_t tag = qb_tag_begin(writing, row->space, row->name);
            write_contents(writing, &tag, row);
        } else {
            qb_write_value(writing, row);
        }
    }
}

/* The root's attributes come from what an earlier pass found. */
static void write_document(qb_writing_t *writing)
{
    writing->out.size = 0;
    qb_put_markup(&writing->out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    qb_tag_t tag =
        qb_tag_begin(writing, QB_SPACE_CORE, qb_jsdl_definition.name);
    write_label(writing, "id", qb_job_text(writing->job, QBID_JOB_ID));
    if (writing->needs_spaces)
        qb_put_attribute(&writing->out, "xml", "space", "preserve");
    for (qb_space_t space = QB_SPACE_CORE; space <= QB_SPACE_INSTANCE; space++)
        if (writing->spaces_used >> space & 1) {
            qb_put_markup(&writing->out, "\n   ");
            qb_put_attribute(&writing->out, "xmlns", qb_space_prefix(space),
                             qb_space_uri(space));
        }
    write_contents(writing, &tag, &qb_jsdl_definition);
    qb_put_bytes(&writing->out, "\n", sizeof "\n");
}

static qbid_status_t check_result(const qb_writing_t *writing,
                                  qbid_error_t *err)
{
    if (writing->out.failed)
        return qb_fail_memory(err);
    if (writing->unfit)
        return qb_fail(err, QBID_ERR_INVALID,
                       "the text for %s has a control character or is not "
                       "UTF-8, so XML cannot hold it",
                       writing->unfit);
    if (writing->out.size > QBID_JSDL_MAX_SIZE)
        return qb_fail(err, QBID_ERR_LIMIT,
                       "the document would be larger than %d bytes",
                       QBID_JSDL_MAX_SIZE);
    return QBID_OK;
}

qbid_status_t qbid_job_to_jsdl(const qbid_job_t *job, char **text,
                               qbid_error_t *err)
{
    static const qb_details_t no_details;
    if (!job || !text)
        return qb_fail_null(err);
    qb_writing_t writing = {
        .job = job, .details = job->details ? job->details : &no_details};
    qb_xml_handlers_t hosts = qb_xml_enter();
    for (int pass = 0; pass < 2; pass++)
        write_document(&writing);
    qb_xml_leave(&hosts);

    qbid_status_t status = check_result(&writing, err);
    if (status == QBID_OK)
        *text = (char *)writing.out.bytes;
    else
        free(writing.out.bytes);
    return status;
}
