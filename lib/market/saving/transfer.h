/* One list of a structure's fields, which both saves and loads them. */
#ifndef QB_MARKET_TRANSFER_H
#define QB_MARKET_TRANSFER_H

#include "core/numeric.h"
#include "core/state/codec.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Has one of the two. A writer changes nothing that it is shown. */
typedef struct qb_transfer {
    qb_writer_t *writer;
    qb_reader_t *reader;
} qb_transfer_t;

/*
 * A limit may be infinite, so the number goes as its bits. One that has drifted
 * out of its range is saved as the nearest within it, so that the file loads.
 */
static inline void qb_transfer_within(qb_transfer_t io, double *value,
                                      double low, double high)
{
    uint64_t bits = 0;

    if (!io.reader) {
        double within = qb_clamp(*value, low, high);
        memcpy(&bits, &within, sizeof bits);
        qb_put_u64(io.writer, bits);
        return;
    }
    bits = qb_get_u64(io.reader);
    memcpy(value, &bits, sizeof bits);
    if (!qb_require(io.reader, *value >= low && *value <= high,
                    "a number is out of range"))
        *value = low;
}

/* Sums and products of what a host passes in stay far below this. */
#define QB_TRANSFER_MOST 1e150

static inline void qb_transfer_number(qb_transfer_t io, double *value)
{
    qb_transfer_within(io, value, -QB_TRANSFER_MOST, QB_TRANSFER_MOST);
}

static inline void qb_transfer_amount(qb_transfer_t io, double *value)
{
    qb_transfer_within(io, value, 0, QB_TRANSFER_MOST);
}

static inline void qb_transfer_positive(qb_transfer_t io, double *value)
{
    qb_transfer_within(io, value, 0x1p-1074, QB_TRANSFER_MOST);
}

static inline void qb_transfer_u64(qb_transfer_t io, uint64_t *value)
{
    if (!io.reader)
        qb_put_u64(io.writer, *value);
    else
        *value = qb_get_u64(io.reader);
}

/* A value above `most` fails the reader, and is read as 0. */
static inline void qb_transfer_u32(qb_transfer_t io, uint32_t *value,
                                   uint32_t most)
{
    if (!io.reader) {
        qb_put_u32(io.writer, *value);
        return;
    }
    *value = qb_get_u32(io.reader);
    if (!qb_require(io.reader, *value <= most, "a number is out of range"))
        *value = 0;
}

static inline void qb_transfer_flag(qb_transfer_t io, bool *value)
{
    if (!io.reader)
        qb_put_u8(io.writer, *value);
    else
        *value = qb_get_u8(io.reader) != 0;
}

#endif
