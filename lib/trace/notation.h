/* Numbers as spreadsheets and people write them. */
#ifndef QB_TRACE_NOTATION_H
#define QB_TRACE_NOTATION_H

#include "core/text/units.h"

/* Unix time in any unit from seconds to nanoseconds, as seconds. */
double qb_unix_seconds(double stamp);

typedef enum qb_decimal_mark {
    QB_MARK_UNKNOWN,
    QB_MARK_POINT,
    QB_MARK_COMMA
} qb_decimal_mark_t;

/* How one table writes numbers, as far as its cells have shown. */
typedef struct qb_notation {
    qb_decimal_mark_t mark;
    qb_decimal_mark_t usual; /* For its delimiter, if there is one. */
    bool ungrouped;          /* It has had a long number with no grouping. */
} qb_notation_t;

typedef enum qb_parsed {
    QB_PARSED,
    QB_MALFORMED,
    QB_AMBIGUOUS
} qb_parsed_t;

/*
 * A number that may have a decimal comma or grouped thousands, and what it
 * shows of the notation. "1,024" needs no such help where it must be `whole`.
 */
qb_parsed_t qb_parse_local_number(qb_span_t text, bool whole,
                                  qb_notation_t *notation, double *out);

/* The same for one that a person typed, such as "-3", "$1,200" or "1/3". */
qb_parsed_t qb_parse_typed_number(qb_span_t text, qb_notation_t *notation,
                                  double *out);

/* Also trims the blanks of Unicode, such as the no-break space. */
qb_span_t qb_trim_blanks(qb_span_t text);

/* Respells "3,5 G" or "1,5 h" with a point, and with an ordinary space. */
qb_span_t qb_plain_quantity(qb_span_t text, char buffer[QB_NUMBER_SIZE]);

#endif
