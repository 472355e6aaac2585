#include "slurm/state/journal.h"

#include "slurm/state/words.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#define FRAME_MAGIC 0x51B1
#define FRAME_VERSION 1
#define LONGEST_TEXT 1024

/* A frame is this header, the numbers, and each text with a zero after it. */
typedef struct frame_header {
    uint16_t magic, version;
    uint32_t size, checksum;
} frame_header_t;

_Static_assert(sizeof(frame_header_t) == 12 &&
                   sizeof(event_numbers_t) == WORDS(23),
               "the layout that release 1.0 wrote");

/* From a file's byte order to this machine's. */
static frame_header_t reorder(frame_header_t header)
{
    return (frame_header_t){
        GUINT16_TO_LE(header.magic), GUINT16_TO_LE(header.version),
        GUINT32_TO_LE(header.size), GUINT32_TO_LE(header.checksum)};
}

typedef struct frame_body {
    event_numbers_t numbers;
    char texts[TEXT_COUNT * (LONGEST_TEXT + 1)];
} frame_body_t;

static bool describe_numbers(const event_t *event, qbid_job_t *job,
                             qbid_error_t *err)
{
    const event_request_t *request = &event->is.request;
    if (request->limit <= 0 &&
        qbid_job_set_unlimited(job, QBID_JOB_WALL_TIME, err) != QBID_OK)
        return false;
    const struct {
        qbid_job_number_t field;
        double value;
    } numbers[] = {{QBID_JOB_WALL_TIME, request->limit},
                   {QBID_JOB_CPUS, request->cpus},
                   {QBID_JOB_NODES, request->nodes},
                   {QBID_JOB_GPUS, request->gpus},
                   {QBID_JOB_MEMORY, request->memory},
                   {QBID_JOB_TASKS, event->is.tasks}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (numbers[i].value > 0 &&
            qbid_job_set_number(job, numbers[i].field, numbers[i].value, err) !=
                QBID_OK)
            return false;
    return true;
}

bool event_describe(const event_t *event, qbid_job_t *job, qbid_error_t *err)
{
    char uid[sizeof "18446744073709551615"];
    g_snprintf(uid, sizeof uid, "%" PRIu64, event->is.uid);
    const struct {
        qbid_job_text_t field;
        const char *text;
    } texts[] = {{QBID_JOB_USER, uid},
                 {QBID_JOB_ID, event->texts[TEXT_ID]},
                 {QBID_JOB_PROJECT, event->texts[TEXT_ACCOUNT]},
                 {QBID_JOB_QUEUE, event->texts[TEXT_PARTITION]},
                 {QBID_JOB_QOS, event->texts[TEXT_QOS]},
                 {QBID_JOB_NAME, event->texts[TEXT_NAME]}};

    qbid_job_reset(job);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (qbid_job_set_text(job, texts[i].field, texts[i].text, err) !=
            QBID_OK)
            return false;
    return describe_numbers(event, job, err);
}

static uint32_t checksum_of(const frame_body_t *body, uint32_t size)
{
    return (uint32_t)crc32(0, (const Bytef *)body, size);
}

static bool decode(const frame_body_t *body, size_t size, event_t *event)
{
    copy_words(&event->is, &body->numbers, sizeof event->is);
    const char *text = body->texts;
    const char *end = text + (size - sizeof body->numbers);
    for (int i = 0; i < TEXT_COUNT; i++) {
        const char *zero = memchr(text, '\0', (size_t)(end - text));
        if (!zero)
            return false;
        event->texts[i] = text;
        text = zero + 1;
    }
    return true;
}

/* After a power cut, a file may end in blocks of zeros that were never written.
 */
static bool only_zeros_follow(FILE *file)
{
    int byte = 0;
    while (byte == 0)
        byte = getc(file);
    return byte == EOF;
}

typedef enum frame_result {
    FRAME_READ,
    FRAME_NONE,
    FRAME_NEWER,
    FRAME_DAMAGED
} frame_result_t;

static frame_result_t read_frame(FILE *file, frame_body_t *body, event_t *event)
{
    frame_header_t header;
    if (fread(&header, sizeof header, 1, file) != 1)
        return FRAME_NONE;
    header = reorder(header);
    if (header.magic != FRAME_MAGIC && header.magic != 0)
        return FRAME_DAMAGED;
    if (header.version > FRAME_VERSION)
        return FRAME_NEWER;
    if (header.magic == FRAME_MAGIC && header.size > sizeof body->numbers &&
        header.size <= sizeof *body) {
        if (fread(body, header.size, 1, file) != 1)
            return FRAME_NONE;
        if (header.checksum == checksum_of(body, header.size))
            return decode(body, header.size, event) ? FRAME_READ
                                                    : FRAME_DAMAGED;
    }
    return only_zeros_follow(file) ? FRAME_NONE : FRAME_DAMAGED;
}

bool journal_read(const char *path, event_fn take, void *data,
                  qbid_error_t *err)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return errno == ENOENT || fail_system(err, path, "read");
    frame_body_t body;
    event_t event;
    frame_result_t result = read_frame(file, &body, &event);
    size_t count = 1;
    for (; result == FRAME_READ; count++) {
        take(&event, data);
        result = read_frame(file, &body, &event);
    }

    bool ok = true;
    if (ferror(file))
        ok = fail_system(err, path, "read");
    else if (result == FRAME_NEWER)
        ok = fail(err, "%s: record %zu is damaged, or from a newer release",
                  path, count);
    else if (result == FRAME_DAMAGED)
        ok = fail(err, "%s: record %zu is damaged", path, count);
    fclose(file);
    return ok;
}
