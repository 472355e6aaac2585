/* A job's lists: of texts, of file systems and of staged files. */
#include "job/details.h"

#include "core/collections/array.h"
#include "core/record.h"

#include <stdlib.h>
#include <string.h>

const char *const qb_file_system_types[] = {"normal", "temporary", "spool",
                                            "swap", NULL};
const char *const qb_creation_flags[] = {"overwrite", "append", "dontOverwrite",
                                         NULL};

static const char *const list_names[QB_LISTS] = {
    "argument", "environment variable", "candidate host", "annotation",
    "project"};

static qbid_status_t check_variable(const char *text, qbid_error_t *err)
{
    size_t length = strcspn(text, "=");
    if (!length || !text[length])
        return qb_fail(err, QBID_ERR_INVALID,
                       "environment variable '%.80s' is not NAME=value", text);
    char *name = qb_copy_text(text, length);
    if (!name)
        return qb_fail_memory(err);
    qbid_status_t status = qb_check_label(name, "environment variable", err);
    free(name);
    return status;
}

static qbid_status_t check_item(qbid_list_t list, const char *text,
                                const char *file_system, qbid_error_t *err)
{
    if ((unsigned)list >= QB_LISTS)
        return qb_fail(err, QBID_ERR_INVALID, "a job has no list %d", list);
    QB_TRY(qb_check_text_length(strlen(text), list_names[list], err));
    if (list == QBID_LIST_ENVIRONMENT)
        QB_TRY(check_variable(text, err));
    if (list == QBID_LIST_ARGUMENTS || list == QBID_LIST_ENVIRONMENT)
        return qb_check_label(file_system, "file system", err);
    if (!*text || *qb_or_empty(file_system))
        return qb_fail(err, QBID_ERR_INVALID,
                       "%s: needs a text and takes no file system",
                       list_names[list]);
    return QBID_OK;
}

qbid_status_t qbid_job_add_item(qbid_job_t *job, qbid_list_t list,
                                const char *text, const char *file_system,
                                qbid_error_t *err)
{
    if (!job || !text)
        return qb_fail_null(err);
    QB_TRY(check_item(list, text, file_system, err));
    QB_TRY(qb_details_make(job, err));
    qb_job_list_t *items = &job->details->lists[list];
    if (items->count == QBID_MAX_ITEMS)
        return qb_fail(err, QBID_ERR_LIMIT, "more than %d %ss", QBID_MAX_ITEMS,
                       list_names[list]);

    qb_job_item_t item = {0};
    QB_TRY(qb_text_replace(&item.file_system, file_system, "file system", err));
    item.text = qb_copy_text(text, strlen(text));
    if (!item.text ||
        !qb_reserve(items->items, items->capacity, items->count + 1)) {
        free(item.text);
        free(item.file_system);
        return qb_fail_memory(err);
    }
    items->items[items->count++] = item;
    return QBID_OK;
}

static qb_job_list_t *find_list(const qbid_job_t *job, qbid_list_t list)
{
    return job && job->details && (unsigned)list < QB_LISTS
               ? &job->details->lists[list]
               : NULL;
}

const char *qbid_job_item(const qbid_job_t *job, qbid_list_t list, size_t index)
{
    const qb_job_list_t *items = find_list(job, list);
    return items && index < items->count ? items->items[index].text : NULL;
}

const char *qbid_job_item_file_system(const qbid_job_t *job, qbid_list_t list,
                                      size_t index)
{
    const qb_job_list_t *items = find_list(job, list);
    return items && index < items->count
               ? qb_or_empty(items->items[index].file_system)
               : "";
}

void qbid_job_clear_list(qbid_job_t *job, qbid_list_t list)
{
    qb_job_list_t *items = find_list(job, list);
    if (items)
        qb_list_clear(items);
}

static qbid_status_t make_room(qbid_job_t *job, qb_job_part_kind_t kind,
                               qbid_error_t *err)
{
    QB_TRY(qb_details_make(job, err));
    qb_job_parts_t *parts = &job->details->parts[kind];
    if (parts->count == QBID_MAX_ITEMS)
        return qb_fail(err, QBID_ERR_LIMIT, "more than %d %s", QBID_MAX_ITEMS,
                       kind == QB_STAGINGS ? "staged files" : "file systems");
    if (!qb_reserve(parts->items, parts->capacity, parts->count + 1))
        return qb_fail_memory(err);
    return QBID_OK;
}

qbid_status_t qb_job_add_part(qbid_job_t *job, qb_job_part_kind_t kind,
                              qb_job_part_t *part, qbid_error_t *err)
{
    qbid_status_t status = make_room(job, kind, err);
    if (status != QBID_OK) {
        qb_part_release(part);
        return status;
    }
    qb_job_parts_t *parts = &job->details->parts[kind];
    parts->items[parts->count++] = *part;
    return QBID_OK;
}

/* Replaces a text that is set with the word of `words` that it spells. */
static qbid_status_t choose_word(const char **text, const char *const *words,
                                 const char *what, qbid_error_t *err)
{
    if (!*qb_or_empty(*text))
        return QBID_OK;
    const char *word = qb_find_word(words, *text);
    if (!word)
        return qb_fail(err, QBID_ERR_INVALID, "unknown %s '%.80s'", what,
                       *text);
    *text = word;
    return QBID_OK;
}

static qbid_status_t add_copy(qbid_job_t *job, qb_job_part_kind_t kind,
                              const char *const texts[QB_PART_TEXTS],
                              const qbid_interval_t *space, size_t space_count,
                              qbid_error_t *err)
{
    QB_TRY(qb_check_label(texts[QB_PART_NAME], "name", err));
    QB_TRY(qb_check_label(texts[QB_PART_FILE_SYSTEM], "file system", err));
    qb_job_part_t part = {0};
    qbid_status_t status =
        qb_range_set(&part.space, space, space_count, "space", err);
    for (size_t i = 0; i < QB_PART_TEXTS && status == QBID_OK; i++)
        status = qb_text_replace(&part.texts[i], texts[i], "a text", err);
    if (status == QBID_OK)
        return qb_job_add_part(job, kind, &part, err);
    qb_part_release(&part);
    return status;
}

qbid_status_t qbid_job_add_file_system(qbid_job_t *job,
                                       const qbid_file_system_t *file_system,
                                       qbid_error_t *err)
{
    if (!job)
        return qb_fail_null(err);
    qbid_file_system_t ours;
    QB_TRY(qb_record_read(&ours, sizeof ours, file_system,
                          QB_FILE_SYSTEM_SIZE_1_0, "file system", err));
    if (!*qb_or_empty(ours.name))
        return qb_fail(err, QBID_ERR_INVALID, "a file system needs a name");
    QB_TRY(
        choose_word(&ours.type, qb_file_system_types, "file system type", err));
    const char *const texts[QB_PART_TEXTS] = {
        [QB_PART_NAME] = ours.name,
        [QB_PART_TYPE] = ours.type,
        [QB_PART_PATH] = ours.mount_point,
        [QB_PART_DESCRIPTION] = ours.description,
    };
    return add_copy(job, QB_FILE_SYSTEMS, texts, ours.space, ours.space_count,
                    err);
}

qbid_status_t qbid_job_add_staging(qbid_job_t *job,
                                   const qbid_staging_t *staging,
                                   qbid_error_t *err)
{
    static const char *const removals[] = {"false", NULL, "true"};
    if (!job)
        return qb_fail_null(err);
    qbid_staging_t ours;
    QB_TRY(qb_record_read(&ours, sizeof ours, staging, QB_STAGING_SIZE_1_0,
                          "staging", err));
    if (ours.remove < -1 || ours.remove > 1)
        return qb_fail(err, QBID_ERR_INVALID,
                       "staging: remove is %d, not -1, 0 or 1", ours.remove);
    QB_TRY(
        choose_word(&ours.creation, qb_creation_flags, "creation flag", err));
    const char *const texts[QB_PART_TEXTS] = {
        [QB_PART_NAME] = ours.name,
        [QB_PART_PATH] = ours.file,
        [QB_PART_FILE_SYSTEM] = ours.file_system,
        [QB_PART_CREATION] = ours.creation,
        [QB_PART_REMOVE] = removals[ours.remove + 1],
        [QB_PART_SOURCE] = ours.source,
        [QB_PART_TARGET] = ours.target,
    };
    return add_copy(job, QB_STAGINGS, texts, NULL, 0, err);
}

static const qb_job_part_t *find_part(const qbid_job_t *job,
                                      qb_job_part_kind_t kind, size_t index)
{
    return job->details && index < job->details->parts[kind].count
               ? &job->details->parts[kind].items[index]
               : NULL;
}

qbid_status_t qbid_job_file_system(const qbid_job_t *job, size_t index,
                                   qbid_file_system_t *out, qbid_error_t *err)
{
    if (!job)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(out, QB_FILE_SYSTEM_SIZE_1_0, "file system", err));
    const qb_job_part_t *part = find_part(job, QB_FILE_SYSTEMS, index);
    if (!part)
        return QBID_DONE;
    qbid_file_system_t ours = {
        .space_count = (uint32_t)part->space.count,
        .space = part->space.intervals,
        .name = qb_or_empty(part->texts[QB_PART_NAME]),
        .type = qb_or_empty(part->texts[QB_PART_TYPE]),
        .mount_point = qb_or_empty(part->texts[QB_PART_PATH]),
        .description = qb_or_empty(part->texts[QB_PART_DESCRIPTION]),
    };
    qb_record_write(out, &ours, sizeof ours);
    return QBID_OK;
}

qbid_status_t qbid_job_staging(const qbid_job_t *job, size_t index,
                               qbid_staging_t *out, qbid_error_t *err)
{
    if (!job)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(out, QB_STAGING_SIZE_1_0, "staging", err));
    const qb_job_part_t *part = find_part(job, QB_STAGINGS, index);
    if (!part)
        return QBID_DONE;
    const char *removal = qb_or_empty(part->texts[QB_PART_REMOVE]);
    const char *creation = part->texts[QB_PART_CREATION];
    qbid_staging_t ours = {
        .remove = !strcmp(removal, "true") - !strcmp(removal, "false"),
        .file = qb_or_empty(part->texts[QB_PART_PATH]),
        .file_system = qb_or_empty(part->texts[QB_PART_FILE_SYSTEM]),
        .source = qb_or_empty(part->texts[QB_PART_SOURCE]),
        .target = qb_or_empty(part->texts[QB_PART_TARGET]),
        .creation = creation ? creation : qb_creation_flags[0],
        .name = qb_or_empty(part->texts[QB_PART_NAME]),
    };
    qb_record_write(out, &ours, sizeof ours);
    return QBID_OK;
}
