#include "core/state/codec.h"

#include "core/collections/array.h"
#include "core/error.h"
#include "core/numeric.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#define TAG_SIZE 4

/* Leaves room to count on, and for the index that a planner adds in a tie. */
#define MOST_SERIAL ((uint64_t)1 << 56)

void qb_put_bytes(qb_writer_t *writer, const void *bytes, size_t size)
{
    if (writer->failed || !size)
        return;
    if (!qb_reserve(writer->bytes, writer->capacity, writer->size + size)) {
        writer->failed = true;
        return;
    }
    memcpy(writer->bytes + writer->size, bytes, size);
    writer->size += size;
}

void qb_put_u8(qb_writer_t *writer, uint8_t value)
{
    qb_put_bytes(writer, &value, sizeof value);
}

void qb_put_u16(qb_writer_t *writer, uint16_t value)
{
    value = htole16(value);
    qb_put_bytes(writer, &value, sizeof value);
}

void qb_put_u32(qb_writer_t *writer, uint32_t value)
{
    value = htole32(value);
    qb_put_bytes(writer, &value, sizeof value);
}

void qb_put_u64(qb_writer_t *writer, uint64_t value)
{
    value = htole64(value);
    qb_put_bytes(writer, &value, sizeof value);
}

void qb_put_f32(qb_writer_t *writer, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    qb_put_u32(writer, bits);
}

void qb_put_f64(qb_writer_t *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    qb_put_u64(writer, bits);
}

void qb_put_f32s(qb_writer_t *writer, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        qb_put_f32(writer, values[i]);
}

void qb_put_f64s(qb_writer_t *writer, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        qb_put_f64(writer, values[i]);
}

void qb_put_text(qb_writer_t *writer, const char *text)
{
    size_t size = strlen(text) + 1;
    qb_put_u32(writer, (uint32_t)size);
    qb_put_bytes(writer, text, size);
}

void qb_put_random(qb_writer_t *writer, const qbid_random_t *random)
{
    for (int i = 0; i < 4; i++)
        qb_put_u64(writer, random->state[i]);
}

size_t qb_begin_section(qb_writer_t *writer, const char tag[4],
                        uint32_t version)
{
    qb_put_bytes(writer, tag, TAG_SIZE);
    qb_put_u32(writer, version);
    qb_put_u32(writer, 0);
    return writer->size;
}

void qb_end_section(qb_writer_t *writer, size_t mark)
{
    uint32_t length = htole32((uint32_t)(writer->size - mark));
    if (!writer->failed)
        memcpy(writer->bytes + mark - sizeof length, &length, sizeof length);
}

static size_t remaining(const qb_reader_t *reader)
{
    return (size_t)(reader->end - reader->next);
}

bool qb_require_known(qb_reader_t *reader, bool holds, const char *problem)
{
    if (!holds && !reader->problem)
        reader->from_later_release = true;
    return qb_require(reader, holds, problem);
}

qbid_status_t qb_require_ok(qb_reader_t *reader, qbid_status_t status,
                            const char *problem, qbid_error_t *err)
{
    if (status == QBID_ERR_NOMEM)
        return qb_fail_memory(err);
    qb_require(reader, status == QBID_OK, problem);
    return QBID_OK;
}

const unsigned char *qb_borrow(qb_reader_t *reader, size_t size)
{
    if (!qb_require(reader, size <= remaining(reader), "a section ends early"))
        return NULL;
    reader->next += size;
    return reader->next - size;
}

void qb_get_bytes(qb_reader_t *reader, void *bytes, size_t size)
{
    const unsigned char *source = qb_borrow(reader, size);
    if (size && source)
        memcpy(bytes, source, size);
    else if (size)
        memset(bytes, 0, size);
}

uint8_t qb_get_u8(qb_reader_t *reader)
{
    uint8_t value;
    qb_get_bytes(reader, &value, sizeof value);
    return value;
}

uint16_t qb_get_u16(qb_reader_t *reader)
{
    uint16_t value;
    qb_get_bytes(reader, &value, sizeof value);
    return le16toh(value);
}

uint32_t qb_get_u32(qb_reader_t *reader)
{
    uint32_t value;
    qb_get_bytes(reader, &value, sizeof value);
    return le32toh(value);
}

uint64_t qb_get_u64(qb_reader_t *reader)
{
    uint64_t value;
    qb_get_bytes(reader, &value, sizeof value);
    return le64toh(value);
}

float qb_get_f32(qb_reader_t *reader)
{
    uint32_t bits = qb_get_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return qb_require(reader, isfinite(value), "a number is not finite") ? value
                                                                         : 0;
}

double qb_get_f64(qb_reader_t *reader)
{
    uint64_t bits = qb_get_u64(reader);
    double value;
    memcpy(&value, &bits, sizeof value);
    return qb_require(reader, isfinite(value), "a number is not finite") ? value
                                                                         : 0;
}

void qb_get_f32s(qb_reader_t *reader, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = qb_get_f32(reader);
}

void qb_get_f64s(qb_reader_t *reader, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = qb_get_f64(reader);
}

double qb_get_within(qb_reader_t *reader, double low, double high)
{
    double value = qb_get_f64(reader);
    qb_require(reader, value >= low && value <= high,
               "a number is out of range");
    return qb_clamp(value, low, high);
}

double qb_get_time(qb_reader_t *reader)
{
    return qb_get_within(reader, -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
}

double qb_get_amount(qb_reader_t *reader)
{
    return qb_get_within(reader, 0, QB_MAX_MAGNITUDE);
}

uint64_t qb_get_serial(qb_reader_t *reader)
{
    uint64_t serial = qb_get_u64(reader);
    bool has_room = serial < MOST_SERIAL;
    return qb_require(reader, has_room, "a serial is too large") ? serial : 0;
}

void qb_get_random(qb_reader_t *reader, qbid_random_t *random)
{
    uint64_t any_bits = 0;
    for (int i = 0; i < 4; i++)
        any_bits |= random->state[i] = qb_get_u64(reader);
    qb_require(reader, any_bits != 0, "a random generator is all zeros");
}

const char *qb_get_text(qb_reader_t *reader)
{
    size_t size = qb_get_u32(reader);
    const char *text = (const char *)qb_borrow(reader, size);
    bool whole = text && size && strnlen(text, size) == size - 1;
    return qb_require(reader, whole, "a text is not terminated") ? text : "";
}

size_t qb_get_count(qb_reader_t *reader, size_t item_size, size_t most)
{
    size_t count = qb_get_u32(reader);
    bool fits =
        count <= most && (uint64_t)count * item_size <= remaining(reader);
    return qb_require(reader, fits, "a count is too large") ? count : 0;
}

bool qb_has_section(const qb_reader_t *reader, const char tag[4])
{
    return remaining(reader) >= TAG_SIZE &&
           memcmp(reader->next, tag, TAG_SIZE) == 0;
}

/* Reads up to a section's contents, and gives their length. */
static size_t get_section_header(qb_reader_t *reader)
{
    qb_borrow(reader, TAG_SIZE);
    reader->version = reader->format > 1 ? qb_get_u32(reader) : 1;
    qb_require(reader, reader->version > 0, "a section has no version");
    return qb_get_count(reader, 1, SIZE_MAX);
}

const unsigned char *qb_enter_section(qb_reader_t *reader, const char tag[4],
                                      uint32_t newest)
{
    const unsigned char *outer_end = reader->end;
    qb_require(reader, qb_has_section(reader, tag), "a section is missing");
    size_t length = get_section_header(reader);
    qb_require_known(reader, reader->version <= newest,
                     "a section has a newer version");
    reader->end = reader->next + length;
    return outer_end;
}

void qb_leave_section(qb_reader_t *reader, const unsigned char *outer_end)
{
    qb_require(reader, reader->next == reader->end, "a section is too long");
    reader->end = outer_end;
}

void qb_require_end(qb_reader_t *reader)
{
    if (!remaining(reader))
        return;
    qb_reader_t rest = *reader;
    get_section_header(&rest);
    qb_require(reader, reader->format > 1 && !rest.problem,
               "bytes follow its end");
    qb_require_known(reader, false, "it has a new section");
}
