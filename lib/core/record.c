#include "core/record.h"

#include "core/error.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* No record will grow this large, so a larger size was never set. */
#define LARGEST_RECORD 4096

static size_t size_of(const void *record)
{
    uint32_t size;
    memcpy(&size, record, sizeof size);
    return size;
}

qbid_status_t qb_record_check(const void *theirs, size_t least,
                              const char *what, qbid_error_t *err)
{
    if (!theirs)
        return qb_fail(err, QBID_ERR_INVALID, "%s is NULL", what);
    size_t size = size_of(theirs);
    if (size < least || size > LARGEST_RECORD || size % sizeof(uint32_t))
        return qb_fail(err, QBID_ERR_INVALID,
                       "%s: size is %zu; set it to the record's sizeof", what,
                       size);
    return QBID_OK;
}

static bool is_zero_from(const void *record, size_t offset)
{
    const unsigned char *bytes = record;
    for (size_t size = size_of(record); offset < size; offset++)
        if (bytes[offset])
            return false;
    return true;
}

qbid_status_t qb_record_read(void *ours, size_t size, const void *theirs,
                             size_t least, const char *what, qbid_error_t *err)
{
    QB_TRY(qb_record_check(theirs, least, what, err));
    if (!is_zero_from(theirs, size))
        return qb_fail(err, QBID_ERR_UNSUPPORTED,
                       "%s: it sets a field past the %zu bytes that libqbid "
                       "%s knows, or its size is wrong",
                       what, size, qbid_version());
    size_t shared = size_of(theirs) < size ? size_of(theirs) : size;
    memcpy(ours, theirs, shared);
    memset((char *)ours + shared, 0, size - shared);
    uint32_t own_size = (uint32_t)size;
    memcpy(ours, &own_size, sizeof own_size);
    return QBID_OK;
}

void qb_record_write(void *theirs, const void *ours, size_t size)
{
    size_t their_size = size_of(theirs), tag = sizeof(uint32_t);
    size_t shared = their_size < size ? their_size : size;
    memcpy((char *)theirs + tag, (const char *)ours + tag, shared - tag);
    memset((char *)theirs + shared, 0, their_size - shared);
}

void qb_record_write_at(void *array, size_t stride, size_t index,
                        const void *ours, size_t size)
{
    char *theirs = (char *)array + index * stride;
    uint32_t their_size = (uint32_t)stride;
    memcpy(theirs, &their_size, sizeof their_size);
    qb_record_write(theirs, ours, size);
}

static qbid_status_t check_range(const qb_record_field_t *field, double value,
                                 qbid_error_t *err)
{
    if (field->range == QB_CLOCK_TIME)
        return qb_check_time(value, field->name, err);
    return field->range == QB_ANY_SIGN
               ? qb_check_finite(value, field->name, err)
               : qb_check_not_negative(value, field->name, err);
}

static qbid_status_t refuse_field(const qb_record_field_t *field, double value,
                                  const char *what, qbid_error_t *err)
{
    qbid_error_t cause;
    qbid_status_t status = check_range(field, value, &cause);
    if (status != QBID_OK)
        return qb_fail(err, status, "%s: %s", what, cause.message);
    return qb_fail(err, QBID_ERR_INVALID,
                   "%s: %s is set, but its bit is not in `present`", what,
                   field->name);
}

qbid_status_t qb_record_check_fields(const void *ours, uint32_t present,
                                     const qb_record_field_t *fields,
                                     size_t count, const char *what,
                                     qbid_error_t *err)
{
    for (const qb_record_field_t *field = fields; count--; field++) {
        double value;
        memcpy(&value, (const char *)ours + field->offset, sizeof value);
        double most =
            field->range == QB_CLOCK_TIME ? QBID_MAX_TIME : QB_MAX_MAGNITUDE;
        bool sound = present & field->bit
                         ? fabs(value) <= most &&
                               (field->range != QB_NOT_NEGATIVE || value >= 0)
                         : value == 0;
        if (!sound)
            return refuse_field(field, value, what, err);
        present &= ~field->bit;
    }
    if (present)
        return qb_fail(err, QBID_ERR_INVALID,
                       "%s: `present` has the unknown bits 0x%" PRIx32, what,
                       present);
    return QBID_OK;
}
