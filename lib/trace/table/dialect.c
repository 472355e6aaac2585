#include "trace/table/dialect.h"

void qb_dialect_init(qb_dialect_t *dialect, const qbid_trace_t *trace)
{
    *dialect = (qb_dialect_t){
        .notation = {.mark = (qb_decimal_mark_t)trace->settings.decimal_mark,
                     .usual = QB_MARK_POINT},
        .date_order = (qb_date_order_t)trace->settings.date_order,
    };
}

void qb_dialect_add(qb_dialect_t *dialect, size_t index, qb_span_t heading,
                    qb_meaning_t meaning)
{
    if (meaning.field == QB_FIELD_NONE)
        return;
    qb_column_t *column = &dialect->columns[meaning.field];
    if (column->present && column->meaning.rank <= meaning.rank)
        return;
    *column =
        (qb_column_t){.present = true, .index = index, .meaning = meaning};
    qb_format(column->heading, sizeof column->heading, "%.*s",
              QB_SHOW(heading));
}

/* Seconds from a log's start do not come with five decimals. */
static bool is_serial_date(qb_span_t text, double number)
{
    return qb_may_be_serial_date(number) &&
           text.length >= strlen("43486.78883");
}

bool qb_dialect_study(qb_dialect_t *dialect, const qb_row_t *row)
{
    bool ambiguous = false;
    for (int field = QB_FIELD_SUBMIT; field <= QB_FIELD_CPU_LIMIT; field++) {
        qb_span_t text = row->cells[field];
        double number = NAN;
        qb_date_t date;
        qb_parsed_t parsed =
            qb_parse_local_number(text, false, &dialect->notation, &number);
        if (parsed == QB_MALFORMED && field <= QB_FIELD_END)
            parsed = qb_parse_date(text, &dialect->date_order, &date);
        ambiguous |= parsed == QB_AMBIGUOUS;
        if (field == QB_FIELD_SUBMIT && !dialect->saw_other_times) {
            dialect->saw_other_times =
                !isnan(number) && !qb_may_be_serial_date(number);
            dialect->serial_dates =
                !dialect->saw_other_times &&
                (dialect->serial_dates || is_serial_date(text, number));
        }
    }
    return ambiguous;
}
