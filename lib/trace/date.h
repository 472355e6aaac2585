/* Dates with a time of day, and the way from local time to Unix time. */
#ifndef QB_TRACE_DATE_H
#define QB_TRACE_DATE_H

#include "core/zone.h"
#include "trace/notation.h"

#define QB_CACHED_DAYS 32

/* Times before 1973 count from the start of their log. */
#define QB_EARLIEST_UNIX_TIME 1e8

typedef enum qb_date_order {
    QB_ORDER_UNKNOWN,
    QB_DAY_FIRST,
    QB_MONTH_FIRST
} qb_date_order_t;

typedef struct qb_date {
    double seconds; /* Since 1970: in UTC if `zoned`, else on the wall clock. */
    bool zoned;
} qb_date_t;

/* The zone's offsets a day before and a day after one local day. */
typedef struct qb_day_offsets {
    int64_t day;
    int32_t before, after;
    bool known;
} qb_day_offsets_t;

/* A zone, with the host's recent answers. All zeros is UTC. */
typedef struct qb_zone_cache {
    qb_zone_t zone;
    qb_day_offsets_t days[QB_CACHED_DAYS];
} qb_zone_cache_t;

/*
 * ISO 8601, "21.01.2019 18:55", "1/21/19 6:55:55 PM", "21 Jan 2019 18:55:55"
 * or what date(1) prints. Sets an unknown `order` if the date shows it.
 */
qb_parsed_t qb_parse_date(qb_span_t text, qb_date_order_t *order,
                          qb_date_t *out);

/* "2:30:00 PM" with no date, as seconds since midnight. */
bool qb_parse_time_of_day(qb_span_t text, double *out);

/*
 * Where the clocks went back and a local time happened twice, takes the first
 * unless that lies before `not_before`, which may be NAN.
 */
double qb_unix_time(qb_zone_cache_t *clock, qb_date_t date, double not_before);

#endif
