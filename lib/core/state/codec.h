/*
 * Little-endian values and tagged sections, for saved state.
 *
 * Both directions remember their first failure and then do nothing, so code
 * lists its fields without a check after each. A failed reader gives zeros.
 */
#ifndef QB_CORE_CODEC_H
#define QB_CORE_CODEC_H

#include <qbid/random.h>

typedef struct qb_writer {
    unsigned char *bytes;
    size_t size, capacity;
    bool failed; /* Out of memory. */
} qb_writer_t;

typedef struct qb_reader {
    const unsigned char *next, *end;
    const char *problem;     /* The first thing found wrong, or NULL. */
    bool from_later_release; /* The problem is not damage. */
    uint32_t format;  /* The container's. Format 1 has no section versions. */
    uint32_t version; /* Of the section that was entered last, from 1. */
} qb_reader_t;

void qb_put_u8(qb_writer_t *writer, uint8_t value);
void qb_put_u16(qb_writer_t *writer, uint16_t value);
void qb_put_u32(qb_writer_t *writer, uint32_t value);
void qb_put_u64(qb_writer_t *writer, uint64_t value);
void qb_put_f32(qb_writer_t *writer, float value);
void qb_put_f64(qb_writer_t *writer, double value);
void qb_put_f32s(qb_writer_t *writer, const float *values, size_t count);
void qb_put_f64s(qb_writer_t *writer, const double *values, size_t count);
void qb_put_bytes(qb_writer_t *writer, const void *bytes, size_t size);
void qb_put_text(qb_writer_t *writer, const char *text);
void qb_put_random(qb_writer_t *writer, const qbid_random_t *random);

/*
 * A section is a four-letter tag, a version and a length. Raise the version
 * whenever a released layout changes. Pass the result to the end.
 */
size_t qb_begin_section(qb_writer_t *writer, const char tag[4],
                        uint32_t version);
void qb_end_section(qb_writer_t *writer, size_t mark);

/*
 * Fails the reader unless `holds`. `problem` is a literal that completes
 * "damaged state: ". Returns whether the reader is still good.
 */
static inline bool qb_require(qb_reader_t *reader, bool holds,
                              const char *problem)
{
    if (!holds && !reader->problem)
        reader->problem = problem;
    return holds && !reader->problem;
}

/*
 * As qb_require(), for what only a later release writes, such as a new model.
 * `problem` completes "the state is from a later release of libqbid: ".
 */
bool qb_require_known(qb_reader_t *reader, bool holds, const char *problem);

/* For a call made while loading: any failure but a lack of memory is damage. */
qbid_status_t qb_require_ok(qb_reader_t *reader, qbid_status_t status,
                            const char *problem, qbid_error_t *err);

/* Floating-point values must be finite. */
uint8_t qb_get_u8(qb_reader_t *reader);
uint16_t qb_get_u16(qb_reader_t *reader);
uint32_t qb_get_u32(qb_reader_t *reader);
uint64_t qb_get_u64(qb_reader_t *reader);
float qb_get_f32(qb_reader_t *reader);
double qb_get_f64(qb_reader_t *reader);
void qb_get_f32s(qb_reader_t *reader, float *values, size_t count);
void qb_get_f64s(qb_reader_t *reader, double *values, size_t count);
void qb_get_bytes(qb_reader_t *reader, void *bytes, size_t size);
void qb_get_random(qb_reader_t *reader, qbid_random_t *random);

/* Fails outside [low, high], and gives a value inside it even then. */
double qb_get_within(qb_reader_t *reader, double low, double high);

/* Within QB_MAX_MAGNITUDE, as all that a host passes in is. */
double qb_get_time(qb_reader_t *reader);
double qb_get_amount(qb_reader_t *reader);

/* A count that numbers things in order, and so must stay far from wrapping. */
uint64_t qb_get_serial(qb_reader_t *reader);

/* Lends the next `size` bytes; NULL on failure. */
const unsigned char *qb_borrow(qb_reader_t *reader, size_t size);

/* Lends a text from the reader's bytes; "" on failure. */
const char *qb_get_text(qb_reader_t *reader);

/*
 * Reads a u32 count of at most `most` items, each of at least `item_size`
 * bytes, which must fit in what remains. So it is safe to allocate for them.
 */
size_t qb_get_count(qb_reader_t *reader, size_t item_size, size_t most);

/* Whether that section is next. Older files lack the sections added since. */
bool qb_has_section(const qb_reader_t *reader, const char tag[4]);

/*
 * Narrows the reader to the next section and sets its `version`, which is at
 * most `newest`. Pass the result to the leave.
 */
const unsigned char *qb_enter_section(qb_reader_t *reader, const char tag[4],
                                      uint32_t newest);

/* Fails unless the section was read to its end. */
void qb_leave_section(qb_reader_t *reader, const unsigned char *outer_end);

/* Fails if anything follows. New sections go last, so one is a later release's.
 */
void qb_require_end(qb_reader_t *reader);

#endif
