#include "trace/table/cell.h"

/* A spreadsheet's number for 1 January 1970. */
#define SERIAL_EPOCH 25569

static bool is_placeholder(qb_span_t text)
{
    static const char *const words[] = {
        "unknown", "none", "null", "na",  "n/a",    "nat", "invalid",
        "-",       "-1",   "-1.0", "\\N", "(null)", "#n/a"};
    return qb_span_is_any(text, words, QB_COUNT(words)) ||
           qb_span_starts(text, "partition");
}

static inline bool has_value(qb_span_t text)
{
    return text.length && (qb_is_digit(text.text[0]) || !is_placeholder(text));
}

qb_span_t qb_cell_text(qb_cells_t cells, qb_field_t field)
{
    qb_span_t text = cells.row->cells[field];
    return has_value(text) ? text : qb_span_of("");
}

bool qb_cell_is_true(qb_cells_t cells, qb_field_t field)
{
    static const char *const words[] = {"1", "1.0",  "y",    "yes",
                                        "t", "true", "node", "exclusive"};
    qb_span_t text = cells.row->cells[field];
    return qb_span_is_any(text, words, QB_COUNT(words));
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

/* sacct ends a value that does not fit its column with a '+'. */
static bool is_cut(qb_span_t text)
{
    return qb_span_last(text) == '+';
}

/* Zeros stand in for what "14-00:00:+" lacks. */
static bool parse_cut_clock(qb_span_t text, qb_duration_t *out)
{
    static const char zeros[] = "00:00:00";
    static const double precisions[sizeof zeros] = {
        86400, 36000, 3600, 3600, 600, 60, 60, 10, 1};
    char whole[QB_NUMBER_SIZE + sizeof zeros];
    const char *dash = qb_span_find(text, '-');
    size_t kept = text.length - 1;
    size_t shown = dash ? kept - (size_t)(dash + 1 - text.text) : kept;
    if (kept > QB_NUMBER_SIZE || shown >= sizeof zeros)
        return false;
    memcpy(mempcpy(whole, text.text, kept), zeros + shown,
           sizeof zeros - shown);
    out->precision = precisions[shown];
    return qb_parse_clock(qb_span_of(whole), &out->value);
}

/* Half of the last digit's worth. */
static double precision_of(qb_span_t text)
{
    double precision = 0.5;
    size_t length = text.length;
    for (; length && qb_is_digit(text.text[length - 1]); length--)
        precision /= 10;
    bool has_fraction = length && (text.text[length - 1] == '.' ||
                                   text.text[length - 1] == ',');
    return has_fraction ? precision : 0.5;
}

static bool has_two_parts(qb_span_t clock)
{
    qb_span_take_while(&clock, qb_is_digit);
    return clock.length == strlen(":00") && clock.text[0] == ':';
}

static bool means_unlimited(qb_span_t text)
{
    return qb_span_starts(text, "unlim") || qb_span_starts(text, "inf");
}

qbid_status_t qb_cell_duration(qb_cells_t cells, qb_field_t field,
                               qb_duration_t *out)
{
    *out = (qb_duration_t){NAN, 1, QB_DURATION_WITH_UNIT};
    qb_span_t text = cells.row->cells[field];
    if (!has_value(text))
        return QBID_OK;
    bool has_colon = qb_span_find(text, ':');
    if (has_colon && qb_parse_clock(text, &out->value)) {
        if (has_two_parts(text))
            out->form = QB_DURATION_TWO_PARTS;
        return QBID_OK;
    }
    /* A spreadsheet has taken it for a time of day. */
    if (has_colon && qb_parse_time_of_day(text, &out->value))
        return QBID_OK;
    QB_TRY(try_number(cells, field, false, &out->value));
    if (!isnan(out->value)) {
        const qb_meaning_t *meaning = &cells.dialect->columns[field].meaning;
        double unit = meaning->has_unit ? meaning->unit : 1;
        *out = (qb_duration_t){out->value * unit, precision_of(text) * unit,
                               meaning->has_unit ? QB_DURATION_WITH_UNIT
                                                 : QB_DURATION_NUMBER};
        return QBID_OK;
    }
    bool is_limit = field == QB_FIELD_WALL_LIMIT || field == QB_FIELD_CPU_LIMIT;
    char buffer[QB_NUMBER_SIZE];
    if (is_limit && means_unlimited(text))
        out->value = INFINITY;
    else if (is_cut(text) ? !parse_cut_clock(text, out)
                          : !qb_parse_duration(qb_plain_quantity(text, buffer),
                                               &out->value))
        return reject(cells, field, "is not a duration");
    return QBID_OK;
}

qbid_status_t qb_cell_count(qb_cells_t cells, qb_field_t field, double *out)
{
    qb_span_t text = cells.row->cells[field];
    if (!has_value(text) || is_cut(text))
        return QBID_OK;
    double number = NAN;
    QB_TRY(try_number(cells, field, true, &number));
    /* sacct writes 1536 as 1.50K. */
    char buffer[QB_NUMBER_SIZE];
    if (isnan(number) &&
        qb_parse_size(qb_plain_quantity(text, buffer), 1, &number))
        number = round(number);
    /* Under "nodes" there may be their names, or a range such as 2-4. */
    if (isnan(number) && field != QB_FIELD_NODES &&
        field != QB_FIELD_GIVEN_NODES)
        return reject(cells, field, "is not a number");
    *out = number;
    return QBID_OK;
}

/*
 * Slurm's database marks MiB for each processor with the top bit of 64, or once
 * of 32. Gives NAN where a program has rounded such a number, or it is "unset".
 */
static double unmark_memory(qb_span_t text, double amount)
{
    const double most_mib = 0x1p30;
    bool negative = qb_span_accept(&text, '-');
    uint64_t bits = 0;
    if (amount > 0 && amount < 0x1p32)
        amount -= 0x1p31;
    else if (qb_parse_unsigned(text.text, text.length, &bits))
        amount = (double)((negative ? 0 - bits : bits) - ((uint64_t)1 << 63));
    return amount >= 0 && amount < most_mib ? amount : NAN;
}

qbid_status_t qb_cell_memory(qb_cells_t cells, qb_field_t field,
                             const qb_entry_t *entry, double *out)
{
    qb_span_t text = cells.row->cells[field];
    char suffix = qb_span_last(text);
    if (!has_value(text) || suffix == '?' || is_cut(text))
        return QBID_OK;
    double cpus = qb_known_or(entry->asked.cpus, entry->given.cpus);
    double nodes = fmax(entry->asked.nodes, entry->given.nodes);
    double unit = cells.dialect->columns[field].meaning.unit;
    double amount = NAN;
    QB_TRY(try_number(cells, field, true, &amount));
    char buffer[QB_NUMBER_SIZE];
    if (isnan(amount)) {
        text.length -= suffix == 'c' || suffix == 'n';
        if (!qb_parse_size(qb_plain_quantity(text, buffer), unit, &amount))
            return reject(cells, field, "is not an amount of memory");
        /* Some releases of sacct print that mark as a part of the number. */
        if (suffix == 'n' && amount >= 0x1p31 * QB_MIB &&
            amount < 0x1p32 * QB_MIB)
            amount = unmark_memory(text, amount / QB_MIB) * QB_MIB * cpus;
        else
            amount *= suffix == 'c' ? cpus : suffix == 'n' ? nodes : 1;
    } else if (unit == QB_MIB && fabs(amount) >= 0x1p31 &&
               !cells.dialect->columns[field].meaning.has_unit) {
        amount = unmark_memory(text, amount) * unit * cpus;
    } else {
        amount *=
            cells.dialect->from_database ? unit * qb_known_or(nodes, 1) : unit;
    }
    if (amount > 0 || amount < 0)
        *out = amount;
    return QBID_OK;
}
