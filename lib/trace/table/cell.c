#include "trace/table/cell.h"

/* A spreadsheet's number for 1 January 1970. */
#define SERIAL_EPOCH 25569

static bool has_value(qb_span_t text)
{
    static const char *const words[] = {"unknown", "none", "null",    "na",
                                        "n/a",     "nat",  "invalid", "-",
                                        "-1",      "-1.0", "\\N"};
    if (text.length == 0 || qb_is_digit(text.text[0]))
        return text.length != 0;
    for (size_t i = 0; i < QB_COUNT(words); i++)
        if (qb_span_is(text, words[i]))
            return false;
    return !qb_span_starts(text, "partition_");
}

static const char *heading_of(qb_cells_t cells, qb_field_t field)
{
    return cells.dialect->columns[field].heading;
}

static qbid_status_t reject(qb_cells_t cells, qb_field_t field,
                            const char *problem)
{
    qb_span_t text = cells.row->cells[field];
    if (cells.trace->unterminated && cells.row->last == field)
        return qb_truncated(cells.trace);
    return qb_damaged(cells.trace, "%s '%.*s' %s", heading_of(cells, field),
                      QB_SHOW(text), problem);
}

/* A guess would be wrong for every row, so the whole log is refused. */
static qbid_status_t ask(qb_cells_t cells, qb_field_t field,
                         const char *question)
{
    return qb_refuse(cells.trace, "%s '%.*s' is ambiguous: %s",
                     heading_of(cells, field), QB_SHOW(cells.row->cells[field]),
                     question);
}

/* Gives NAN if it is no number, and fails if it could be either of two. */
static qbid_status_t try_number(qb_cells_t cells, qb_field_t field, bool whole,
                                double *number)
{
    *number = NAN;
    if (qb_parse_local_number(cells.row->cells[field], whole,
                              &cells.dialect->notation, number) == QB_AMBIGUOUS)
        return ask(cells, field,
                   "does the mark group thousands or start a fraction? Give "
                   "--decimal-mark point or comma");
    return QBID_OK;
}

/* Such as 1.79870E+09, which is all that a narrow column keeps. */
static bool is_rounded(qb_span_t text)
{
    const char *exponent = qb_span_search(text, qb_span_of("E+"));
    return exponent && (size_t)(exponent - text.text) <= strlen("1.79870");
}

static qbid_status_t read_date(qb_cells_t cells, qb_field_t field,
                               double not_before, double *out)
{
    qb_date_t date;
    qb_parsed_t parsed = qb_parse_date(cells.row->cells[field],
                                       &cells.dialect->date_order, &date);
    if (parsed == QB_AMBIGUOUS)
        return ask(cells, field,
                   "is the day or the month first? Give --date-order dmy or "
                   "mdy");
    if (parsed == QB_MALFORMED)
        return reject(cells, field,
                      cells.dialect->from_slurm
                          ? "is not a full date and time; do not set "
                            "SLURM_TIME_FORMAT to relative, but to %s"
                          : "is neither a date with a time of day nor Unix "
                            "seconds");
    *out = qb_unix_time(&cells.trace->clock, date, not_before);
    return QBID_OK;
}

qbid_status_t qb_cell_time(qb_cells_t cells, qb_field_t field,
                           double not_before, double *out)
{
    qb_span_t text = cells.row->cells[field];
    if (!has_value(text))
        return QBID_OK;
    double number = NAN;
    if (!qb_span_find(text, ':'))
        QB_TRY(try_number(cells, field, false, &number));
    if (isnan(number))
        return read_date(cells, field, not_before, out);
    if (is_rounded(text))
        return reject(cells, field,
                      "was rounded by a spreadsheet; show all of its digits");

    double unit = cells.dialect->columns[field].meaning.unit;
    if (cells.dialect->serial_dates && qb_may_be_serial_date(number)) {
        double local = round((number - SERIAL_EPOCH) * QB_SECONDS_PER_DAY);
        *out = qb_unix_time(&cells.trace->clock, (qb_date_t){local, false},
                            not_before);
    } else {
        *out = qb_unix_seconds(number * unit);
    }
    return QBID_OK;
}

/* A spreadsheet may have left a decimal comma in "3,5G" or "1,5h". */
static qb_span_t with_point(qb_span_t text, char buffer[QB_NUMBER_SIZE])
{
    const char *comma = qb_span_find(text, ',');
    if (!comma || text.length > QB_NUMBER_SIZE)
        return text;
    memcpy(buffer, text.text, text.length);
    buffer[comma - text.text] = '.';
    return (qb_span_t){buffer, text.length};
}

qbid_status_t qb_cell_duration(qb_cells_t cells, qb_field_t field, double *out)
{
    qb_span_t text = cells.row->cells[field];
    if (!has_value(text) || qb_parse_clock(text, out))
        return QBID_OK;
    bool is_limit = field == QB_FIELD_WALL_LIMIT || field == QB_FIELD_CPU_LIMIT;
    if (is_limit &&
        (qb_span_is(text, "unlimited") || qb_span_starts(text, "inf"))) {
        *out = INFINITY;
        return QBID_OK;
    }
    double number = NAN;
    QB_TRY(try_number(cells, field, false, &number));
    char buffer[QB_NUMBER_SIZE];
    if (isnan(number))
        return qb_is_letter(qb_span_last(text)) &&
                       qb_parse_duration(with_point(text, buffer), out)
                   ? QBID_OK
                   : reject(cells, field, "is not a duration");
    double unit = cells.dialect->columns[field].meaning.unit;
    const char *heading = heading_of(cells, field);
    if (unit == 0 && number != 0)
        return qb_refuse(cells.trace,
                         "%s '%.*s' is ambiguous: is it in minutes or seconds? "
                         "Give --columns 'requested_minutes=%s' or "
                         "'requested_seconds=%s'",
                         heading, QB_SHOW(text), heading, heading);
    *out = number * unit;
    return QBID_OK;
}

qbid_status_t qb_cell_count(qb_cells_t cells, qb_field_t field, double *out)
{
    qb_span_t text = cells.row->cells[field];
    if (!has_value(text))
        return QBID_OK;
    double number = NAN;
    QB_TRY(try_number(cells, field, true, &number));
    /* sacct writes 1536 as 1.50K. */
    char buffer[QB_NUMBER_SIZE];
    if (isnan(number) && qb_parse_size(with_point(text, buffer), 1, &number))
        number = round(number);
    /* Under "nodes" there may be their names, or a range such as 2-4. */
    if (isnan(number) && field != QB_FIELD_NODES)
        return reject(cells, field, "is not a number");
    *out = number;
    return QBID_OK;
}

qbid_status_t qb_cell_memory(qb_cells_t cells, qb_field_t field,
                             const qb_entry_t *entry, double *out)
{
    qb_span_t text = cells.row->cells[field];
    char suffix = qb_span_last(text);
    if (!has_value(text) || suffix == '?' || suffix == '+')
        return QBID_OK;
    double unit = cells.dialect->columns[field].meaning.unit;
    double amount = NAN;
    QB_TRY(try_number(cells, field, true, &amount));
    if (!isnan(amount)) {
        *out = unit ? amount * unit : NAN;
        return QBID_OK;
    }
    double times = suffix == 'c'   ? qb_known_or(entry->cpus, entry->given_cpus)
                   : suffix == 'n' ? entry->nodes
                                   : 1;
    text.length -= suffix == 'c' || suffix == 'n';
    char buffer[QB_NUMBER_SIZE];
    if (!qb_parse_size(with_point(text, buffer), unit, &amount))
        return reject(cells, field, "is not an amount of memory");
    *out = amount * times;
    return QBID_OK;
}
