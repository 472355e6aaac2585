#include "profile/advice/description.h"

#include "core/collections/hash.h"
#include "core/error.h"
#include "core/text/format.h"
#include "core/text/text.h"

#include <inttypes.h>
#include <string.h>

static const qbid_job_text_t texts[QB_ADVICE_TEXTS] = {
    QBID_JOB_USER, QBID_JOB_PROJECT, QBID_JOB_QUEUE, QBID_JOB_EXECUTABLE,
    QBID_JOB_NAME};

static const qbid_job_number_t numbers[QB_ADVICE_NUMBERS] = {
    QBID_JOB_CPUS, QBID_JOB_NODES, QBID_JOB_GPUS, QBID_JOB_WALL_TIME,
    QBID_JOB_MEMORY};

/* The end of a long text gives way to its hash, so two such texts still differ.
 */
static void copy_text(char *copy, const char *text)
{
    size_t length = strlen(text);
    if (length < QB_ADVICE_TEXT_SIZE) {
        memcpy(copy, text, length + 1);
        return;
    }
    length = QB_ADVICE_TEXT_SIZE - sizeof "~0123abcd";
    while (length && qb_continues_character(text[length]))
        length--;
    qb_format(copy, QB_ADVICE_TEXT_SIZE, "%.*s~%08" PRIx32, (int)length, text,
              (uint32_t)qb_hash_text(text));
}

/* A name's digits do not count. */
static uint64_t hash_text(const qb_advice_description_t *description,
                          size_t index)
{
    char stem[QB_ADVICE_TEXT_SIZE];
    size_t length = 0;
    for (const char *c = description->texts[index]; *c; c++)
        if (texts[index] != QBID_JOB_NAME || !qb_is_digit(*c))
            stem[length++] = *c;
    return qb_hash_bytes(stem, length);
}

uint64_t qb_advice_describe(const qbid_job_t *job,
                            qb_advice_description_t *description)
{
    uint64_t key = 0;
    for (size_t i = 0; i < QB_ADVICE_TEXTS; i++) {
        copy_text(description->texts[i], qb_job_text(job, texts[i]));
        key = qb_hash_add(key, hash_text(description, i));
    }
    for (size_t i = 0; i < QB_ADVICE_NUMBERS; i++) {
        description->numbers[i] = qb_job_number(job, numbers[i], 0);
        key = qb_hash_number(key, description->numbers[i]);
    }
    return key | 1;
}

uint64_t qb_advice_family(const qb_advice_description_t *description)
{
    uint64_t key = 0;
    for (size_t i = 0; i < QB_ADVICE_TEXTS; i++)
        if (texts[i] != QBID_JOB_PROJECT && texts[i] != QBID_JOB_QUEUE)
            key = qb_hash_add(key, hash_text(description, i));
    return key | 1;
}

qbid_job_t qb_advice_view(const qbid_job_t *job,
                          qb_advice_description_t *description)
{
    qbid_job_t view = *job;
    for (size_t i = 0; i < QB_ADVICE_TEXTS; i++)
        view.texts[texts[i]] = (qb_job_text_t){description->texts[i],
                                               strlen(description->texts[i])};
    return view;
}

qbid_status_t qb_advice_fill(const qb_advice_description_t *description,
                             qbid_job_t *job, qbid_error_t *err)
{
    qbid_job_reset(job);
    for (size_t i = 0; i < QB_ADVICE_TEXTS; i++)
        QB_TRY(qbid_job_set_text(job, texts[i], description->texts[i], err));
    for (size_t i = 0; i < QB_ADVICE_NUMBERS; i++)
        if (description->numbers[i] > 0)
            QB_TRY(qbid_job_set_number(job, numbers[i], description->numbers[i],
                                       err));
    return QBID_OK;
}

void qb_advice_put_description(qb_writer_t *writer,
                               const qb_advice_description_t *description)
{
    for (size_t i = 0; i < QB_ADVICE_TEXTS; i++)
        qb_put_text(writer, description->texts[i]);
    qb_put_f64s(writer, description->numbers, QB_ADVICE_NUMBERS);
}

void qb_advice_get_description(qb_reader_t *reader,
                               qb_advice_description_t *description)
{
    for (size_t i = 0; i < QB_ADVICE_TEXTS; i++)
        copy_text(description->texts[i], qb_get_text(reader));
    for (size_t i = 0; i < QB_ADVICE_NUMBERS; i++)
        description->numbers[i] = qb_get_amount(reader);
}
