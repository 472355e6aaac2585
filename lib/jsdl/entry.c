/* Reading a document's entries as jobs, resources and bids. */
#include "jsdl/document.h"

#include "core/record.h"
#include "core/text/text.h"
#include "job/details.h"
#include "job/resource.h"
#include "jsdl/parse.h"
#include "jsdl/read/read.h"
#include "jsdl/trade.h"

#include <math.h>
#include <stdlib.h>

typedef struct entry {
    qbid_job_t *job;
    qbid_resource_t *resource;
    qbid_bid_t bid;
} entry_t;

static void release(entry_t *entry)
{
    qbid_job_free(entry->job);
    qbid_resource_free(entry->resource);
}

/* The jobs of a sweep become "id.1", "id.2" and so on. */
static qbid_status_t number_id(qbid_job_t *job, size_t step, qbid_error_t *err)
{
    char suffix[QB_NUMBER_SIZE];
    size_t length = qb_format(suffix, sizeof suffix, ".%zu", step + 1);
    qb_writer_t id = {0};
    qb_xml_append(&id, qb_job_text(job, QBID_JOB_ID));
    qb_put_bytes(&id, suffix, length + 1);
    qbid_status_t status =
        id.failed ? qb_fail_memory(err)
                  : qbid_job_set_text(job, QBID_JOB_ID, (char *)id.bytes, err);
    free(id.bytes);
    return status;
}

static qbid_status_t read_job(qb_jsdl_source_t *source,
                              qb_jsdl_definition_t *definition, size_t step,
                              qbid_job_t *job, qbid_error_t *err)
{
    if (!definition->sweep)
        return qb_jsdl_read(source, definition->node, job, err);
    qbid_status_t status =
        qb_jsdl_sweep_apply(definition->sweep, source, step, err);
    if (status == QBID_OK)
        status = qb_jsdl_read(source, definition->node, job, err);
    qb_jsdl_sweep_restore(definition->sweep);
    if (status != QBID_OK || !*qb_job_text(job, QBID_JOB_ID))
        return status;
    return qb_jsdl_locate(source, definition->node, number_id(job, step, err),
                          err);
}

static const char *find_mismatch(const qb_jsdl_definition_t *definition,
                                 const entry_t *entry, qbid_jsdl_kind_t wanted)
{
    const qbid_job_t *job = entry->job;
    if (wanted == QBID_JSDL_BID && definition->kind != QBID_JSDL_BID)
        return "this holds no bid";
    if (wanted == QBID_JSDL_JOB && definition->kind == QBID_JSDL_OFFER)
        return "this is a provider's offer, not a job";
    if (wanted == QBID_JSDL_OFFER && definition->kind != QBID_JSDL_OFFER &&
        (definition->kind == QBID_JSDL_BID ||
         *qb_job_text(job, QBID_JOB_EXECUTABLE) ||
         *qb_job_any_text(job, QBID_JOB_APPLICATION) ||
         qb_job_has(job, QBID_JOB_VALUATION)))
        return "this is a job, not a provider's offer";
    return NULL;
}

static qbid_status_t fill(qb_jsdl_source_t *source,
                          qb_jsdl_definition_t *definition, size_t step,
                          qbid_jsdl_kind_t wanted, entry_t *entry,
                          qbid_error_t *err)
{
    QB_TRY(qbid_job_new(&entry->job, err));
    QB_TRY(read_job(source, definition, step, entry->job, err));
    const char *mismatch = find_mismatch(definition, entry, wanted);
    if (mismatch)
        return qb_fail_at(err, QBID_ERR_REFUSED,
                          qb_jsdl_place(source, definition->node), "%s",
                          mismatch);
    entry->bid = qb_jsdl_take_bid(entry->job);
    if (definition->kind == QBID_JSDL_BID && isnan(entry->bid.price))
        return qb_jsdl_fail(err, source, definition->node,
                            "the Bid has no Price");
    if (wanted != QBID_JSDL_OFFER)
        return QBID_OK;

    QB_TRY(qbid_resource_new(&entry->resource, err));
    qbid_status_t status =
        qb_jsdl_make_resource(entry->resource, entry->job, err);
    entry->job = NULL;
    return qb_jsdl_locate(source, definition->node, status, err);
}

/* The caller releases the entry, whatever the status. */
static qbid_status_t read_entry(qbid_jsdl_t *document, size_t index,
                                qbid_jsdl_kind_t wanted, entry_t *entry,
                                qbid_error_t *err)
{
    if (index >= document->count)
        return QBID_DONE;
    qb_jsdl_definition_t *definition = qb_jsdl_definition_at(document, index);
    qb_jsdl_source_t *source = &document->source;
    size_t note_count = source->note_count;
    source->quiet = definition->noted;

    qb_xml_handlers_t hosts = qb_xml_enter(&source->scratch.failed);
    qbid_status_t status =
        fill(source, definition, index - definition->first, wanted, entry, err);
    qb_xml_leave(&hosts);

    QB_TRY(qb_jsdl_end_call(source, note_count, status, err));
    definition->noted = true;
    return QBID_OK;
}

qbid_status_t qbid_jsdl_job(qbid_jsdl_t *document, size_t index,
                            qbid_job_t *job, qbid_error_t *err)
{
    if (!document || !job)
        return qb_fail_null(err);
    entry_t entry = {0};
    qbid_status_t status =
        read_entry(document, index, QBID_JSDL_JOB, &entry, err);
    if (status == QBID_OK) {
        qbid_job_t old = *job;
        *job = *entry.job;
        *entry.job = old;
    }
    release(&entry);
    return status;
}

qbid_status_t qbid_jsdl_resource(qbid_jsdl_t *document, size_t index,
                                 qbid_resource_t *resource, qbid_error_t *err)
{
    if (!document || !resource)
        return qb_fail_null(err);
    entry_t entry = {0};
    qbid_status_t status =
        read_entry(document, index, QBID_JSDL_OFFER, &entry, err);
    if (status == QBID_OK) {
        qbid_resource_t old = *resource;
        *resource = *entry.resource;
        *entry.resource = old;
    }
    release(&entry);
    return status;
}

qbid_status_t qbid_jsdl_bid(qbid_jsdl_t *document, size_t index,
                            qbid_bid_t *bid, qbid_error_t *err)
{
    if (!document)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(bid, QB_BID_SIZE_1_0, "bid", err));
    entry_t entry = {0};
    qbid_status_t status =
        read_entry(document, index, QBID_JSDL_BID, &entry, err);
    if (status == QBID_OK)
        qb_record_write(bid, &entry.bid, sizeof entry.bid);
    release(&entry);
    return status;
}

/* Releases the document. */
static qbid_status_t take_only_job(qbid_jsdl_t *document, qbid_job_t **out,
                                   qbid_error_t *err)
{
    entry_t entry = {0};
    qb_place_t whole = {document->source.name, 0, 0};
    /* Nobody could ask for the notes. */
    document->definitions[0].noted = true;
    qbid_status_t status =
        document->count == 1
            ? read_entry(document, 0, QBID_JSDL_JOB, &entry, err)
            : qb_fail_at(err, QBID_ERR_REFUSED, whole,
                         "the document holds %zu jobs, where one is expected",
                         document->count);
    if (status == QBID_OK)
        *out = entry.job;
    else
        release(&entry);
    qbid_jsdl_free(document);
    return status;
}

qbid_status_t qbid_job_from_jsdl(const void *bytes, size_t size,
                                 qbid_job_t **out, qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_jsdl_t *document = NULL;
    QB_TRY(qbid_jsdl_parse(bytes, size, NULL, NULL, &document, err));
    return take_only_job(document, out, err);
}

qbid_status_t qbid_job_from_jsdl_file(const char *path, qbid_job_t **out,
                                      qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_jsdl_t *document = NULL;
    QB_TRY(qbid_jsdl_open(path, NULL, &document, err));
    return take_only_job(document, out, err);
}
