/* Size-tagged records on their way across the ABI. */
#ifndef QB_CORE_RECORD_H
#define QB_CORE_RECORD_H

#include "core/record_sizes.h"

#include <qbid/base.h>

/*
 * Checks the host's record for NULL and for a `size` below `least`, its size
 * in the release that introduced it. Call it for an output before any change.
 */
qbid_status_t qb_record_check(const void *theirs, size_t least,
                              const char *what, qbid_error_t *err);

/*
 * Checks as above, then copies what both sides know and zeroes the rest. A
 * newer host's field is refused unless it is zero, as it would go unheeded.
 */
qbid_status_t qb_record_read(void *ours, size_t size, const void *theirs,
                             size_t least, const char *what, qbid_error_t *err);

/* Fills a checked record of the host's, which keeps its own `size`. */
void qb_record_write(void *theirs, const void *ours, size_t size);

/* Fills the record at `index` in the host's array, and sets its `size`. */
void qb_record_write_at(void *array, size_t stride, size_t index,
                        const void *ours, size_t size);

typedef enum qb_field_range {
    QB_NOT_NEGATIVE,
    QB_ANY_SIGN,
    QB_CLOCK_TIME /* A time that has come, unlike one that is expected. */
} qb_field_range_t;

/* An optional double of a record that has a `present` mask. */
typedef struct qb_record_field {
    const char *name;
    size_t offset;
    uint32_t bit;
    qb_field_range_t range;
} qb_record_field_t;

#define QB_RECORD_FIELD(type, name, bit, range) \
    {                                           \
#name, offsetof(type, name), bit, range \
    }

/*
 * Refuses a field that is out of its range or is set without its bit, and a
 * bit that belongs to no field.
 */
qbid_status_t qb_record_check_fields(const void *ours, uint32_t present,
                                     const qb_record_field_t *fields,
                                     size_t count, const char *what,
                                     qbid_error_t *err);

#endif
