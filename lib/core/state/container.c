#include "core/state/container.h"

#include "core/error.h"
#include "core/record.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define MAGIC "QBIDSTAT"
#define MAGIC_SIZE 8
#define FORMAT_VERSION 2
#define CHECKSUM_SIZE 4

const char *qbid_state_kind_name(qbid_state_kind_t kind)
{
    static const char *const names[] = {
        [QBID_STATE_PROFILER] = "profiler",
        [QBID_STATE_QTABLE] = "qtable",
        [QBID_STATE_STRATEGY] = "strategy",
        [QBID_STATE_PLANNER] = "planner",
        [QBID_STATE_VALUATION] = "valuation",
        [QBID_STATE_BUNDLE] = "bundle",
        [QBID_STATE_MARKET] = "market",
        [QBID_STATE_STEERING] = "steering",
        [QBID_STATE_TRACKER] = "tracker",
        [QBID_STATE_WAITS] = "waits",
        [QBID_STATE_ALLOWANCES] = "allowances",
        [QBID_STATE_ADVISOR] = "advisor",
    };
    return (unsigned)kind < QB_COUNT(names) ? names[kind] : NULL;
}

static uint32_t checksum(const void *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}

qbid_status_t qb_state_check_header(const void *header, uint64_t size,
                                    qbid_error_t *err)
{
    if (!size)
        return qb_fail(err, QBID_ERR_FORMAT, "the state is empty");
    if (memcmp(header, MAGIC, size < MAGIC_SIZE ? size : MAGIC_SIZE) != 0)
        return qb_fail(err, QBID_ERR_FORMAT, "not a libqbid state file");
    if (size < QB_STATE_HEADER_SIZE + CHECKSUM_SIZE)
        return qb_fail(err, QBID_ERR_FORMAT,
                       "truncated state: only %" PRIu64 " bytes", size);
    uint64_t stated;
    memcpy(&stated, (const char *)header + QB_STATE_HEADER_SIZE - sizeof stated,
           sizeof stated);
    stated = le64toh(stated);
    if (stated != size)
        return qb_fail(
            err, QBID_ERR_FORMAT,
            "%s state: %" PRIu64 " bytes, but its header says %" PRIu64,
            size < stated ? "truncated or damaged" : "damaged", size, stated);
    if (size > QB_STATE_MAX_SIZE)
        return qb_fail(err, QBID_ERR_LIMIT, "the state is larger than 4 GiB");
    return QBID_OK;
}

static qbid_state_info_t read_header(const unsigned char *bytes)
{
    qb_reader_t header = {bytes + MAGIC_SIZE, bytes + QB_STATE_HEADER_SIZE};
    qbid_state_info_t info = {.size = sizeof info};
    info.version = qb_get_u32(&header);
    info.kind = (int32_t)qb_get_u32(&header);
    return info;
}

qbid_status_t qbid_state_inspect(const void *bytes, size_t size,
                                 qbid_state_info_t *info, qbid_error_t *err)
{
    if (!bytes && size)
        return qb_fail_null(err);
    QB_TRY(qb_record_check(info, QB_STATE_INFO_SIZE_1_0, "state info", err));
    QB_TRY(qb_state_check_header(bytes, size, err));

    /* The checksum comes first, so that damage never passes for a version. */
    const unsigned char *start = bytes, *end = start + size;
    qb_reader_t trailer = {end - CHECKSUM_SIZE, end, NULL};
    if (qb_get_u32(&trailer) != checksum(bytes, size - CHECKSUM_SIZE))
        return qb_fail(err, QBID_ERR_FORMAT,
                       "damaged state: its checksum does not match");

    qbid_state_info_t found = read_header(bytes);
    if (found.version > FORMAT_VERSION)
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       QB_LATER_RELEASE "it has format %" PRIu32
                                        ", and this one reads up to %d",
                       found.version, FORMAT_VERSION);
    if (!found.version || found.kind <= 0)
        return qb_fail(err, QBID_ERR_FORMAT,
                       "damaged state: it has no version or kind");
    if (!qbid_state_kind_name((qbid_state_kind_t)found.kind))
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       QB_LATER_RELEASE "it is of a new kind");
    qb_record_write(info, &found, sizeof found);
    return QBID_OK;
}

static void seal(qb_writer_t *writer)
{
    if (writer->failed)
        return;
    uint64_t size = htole64(writer->size + CHECKSUM_SIZE);
    memcpy(writer->bytes + QB_STATE_HEADER_SIZE - sizeof size, &size,
           sizeof size);
    qb_put_u32(writer, checksum(writer->bytes, writer->size));
}

qbid_status_t qb_state_save(const qb_state_type_t *type, const void *handle,
                            void **bytes, size_t *size, qbid_error_t *err)
{
    if (!handle || !bytes || !size)
        return qb_fail_null(err);
    qb_writer_t writer = {0};
    qb_put_bytes(&writer, MAGIC, MAGIC_SIZE);
    qb_put_u32(&writer, FORMAT_VERSION);
    qb_put_u32(&writer, type->kind);
    qb_put_u64(&writer, 0);
    type->write(handle, &writer);
    seal(&writer);

    if (writer.failed || writer.size > QB_STATE_MAX_SIZE) {
        free(writer.bytes);
        return writer.failed ? qb_fail_memory(err)
                             : qb_fail(err, QBID_ERR_LIMIT,
                                       "the state is larger than 4 GiB");
    }
    *bytes = writer.bytes;
    *size = writer.size;
    return QBID_OK;
}

/* For bytes that qbid_state_inspect() has passed. */
static qbid_status_t load_checked(const qb_state_type_t *type,
                                  const void *bytes, size_t size, void *out,
                                  qbid_error_t *err)
{
    if (!out)
        return qb_fail_null(err);
    qbid_state_info_t info = read_header(bytes);
    if (info.kind != (int32_t)type->kind)
        return qb_fail(err, QBID_ERR_FORMAT, "the state holds a %s, not a %s",
                       qbid_state_kind_name((qbid_state_kind_t)info.kind),
                       qbid_state_kind_name(type->kind));

    const unsigned char *start = bytes;
    qb_reader_t reader = {start + QB_STATE_HEADER_SIZE,
                          start + size - CHECKSUM_SIZE, .format = info.version};
    void *handle = NULL;
    qbid_status_t status = type->read(&reader, &handle, err);
    if (status == QBID_OK)
        qb_require_end(&reader);
    if (reader.from_later_release)
        status = qb_fail(err, QBID_ERR_UNSUPPORTED, QB_LATER_RELEASE "%s",
                         reader.problem);
    else if (reader.problem)
        status =
            qb_fail(err, QBID_ERR_FORMAT, "damaged state: %s", reader.problem);
    if (status != QBID_OK) {
        type->release(handle);
        return status;
    }
    memcpy(out, &handle, sizeof handle);
    return QBID_OK;
}

qbid_status_t qb_state_load(const qb_state_type_t *type, const void *bytes,
                            size_t size, void *out, qbid_error_t *err)
{
    qbid_state_info_t info = {.size = sizeof info};
    QB_TRY(qbid_state_inspect(bytes, size, &info, err));
    return load_checked(type, bytes, size, out, err);
}

qbid_status_t qb_state_save_file(const qb_state_type_t *type,
                                 const void *handle, const char *path,
                                 qbid_error_t *err)
{
    void *bytes = NULL;
    size_t size = 0;
    QB_TRY(qb_state_save(type, handle, &bytes, &size, err));
    qbid_status_t status = qbid_state_write(path, bytes, size, err);
    free(bytes);
    return status;
}

qbid_status_t qb_state_load_file(const qb_state_type_t *type, const char *path,
                                 void *out, qbid_error_t *err)
{
    void *bytes = NULL;
    size_t size = 0;
    QB_TRY(qbid_state_read(path, &bytes, &size, err));
    qbid_status_t status = load_checked(type, bytes, size, out, err);
    free(bytes);
    if (status != QBID_OK)
        qb_error_locate(err, (qb_place_t){path, 0, 0});
    return status;
}

qbid_status_t qb_state_clone(const qb_state_type_t *type, const void *handle,
                             void *out, qbid_error_t *err)
{
    void *bytes = NULL;
    size_t size = 0;
    QB_TRY(qb_state_save(type, handle, &bytes, &size, err));
    qbid_status_t status = load_checked(type, bytes, size, out, err);
    free(bytes);
    return status;
}
