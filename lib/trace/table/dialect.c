#include "trace/table/dialect.h"

#include "trace/slurm.h"
#include "trace/table/layout.h"

void qb_dialect_init(qb_dialect_t *dialect, const qbid_trace_t *trace)
{
    *dialect = (qb_dialect_t){
        .notation = {.mark = (qb_decimal_mark_t)trace->settings.decimal_mark,
                     .usual = QB_MARK_POINT},
        .date_order = (qb_date_order_t)trace->settings.date_order,
        .units = {1, 1},
        .limit_units = {1, 1},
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

void qb_dialect_move(qb_dialect_t *dialect, qb_field_t from, qb_field_t to)
{
    dialect->columns[to] = dialect->columns[from];
    dialect->columns[from].present = false;
}

static void settle_wall_time(qb_dialect_t *dialect)
{
    const qb_column_t *columns = dialect->columns;
    bool has_limit = columns[QB_FIELD_WALL_LIMIT].present;
    bool has_run_time = columns[QB_FIELD_RUN_TIME].present;
    bool is_there = columns[QB_FIELD_WALL_TIME].present;
    dialect->run_time_may_be_limit = is_there && !has_limit && !has_run_time;
    if (is_there && !(has_limit && has_run_time))
        qb_dialect_move(dialect, QB_FIELD_WALL_TIME,
                        has_run_time ? QB_FIELD_WALL_LIMIT : QB_FIELD_RUN_TIME);
    dialect->columns[QB_FIELD_WALL_TIME].present = false;
}

static qbid_status_t note_ignored(qbid_trace_t *trace, qb_span_t heading,
                                  const char *reason)
{
    char text[128];
    qb_format(text, sizeof text, "%.*s%s", QB_SHOW(heading), reason);
    if (trace->ignored.count < QB_MAX_COLUMNS &&
        !qb_names_add(&trace->ignored, text, NULL))
        return qb_fail_memory(&trace->error);
    return QBID_OK;
}

static qbid_status_t refuse_lack(qbid_trace_t *trace,
                                 const qb_dialect_t *dialect, const char *lack)
{
    if (dialect->from_slurm)
        return qb_refuse(trace, "no column gives the %s; run: %s", lack,
                         QB_SACCT_COMMAND);
    const char *heading = dialect->columns[QB_FIELD_RUN_TIME].heading;
    if (dialect->run_time_may_be_limit &&
        dialect->columns[QB_FIELD_SUBMIT].present)
        return qb_refuse(trace,
                         "no column gives the %s, unless %s does and is not "
                         "the request; if so, give --columns 'runtime=%s'",
                         lack, heading, heading);
    char ignored[240];
    qb_names_list(&trace->ignored, 0, ignored, sizeof ignored);
    return qb_refuse(trace,
                     "no column gives the %s; if it has another heading, name "
                     "it, as in --columns submit=Queued,runtime=Took%s%s",
                     lack, *ignored ? ". These columns were ignored: " : "",
                     ignored);
}

qbid_status_t qb_dialect_name_columns(qb_dialect_t *dialect,
                                      qbid_trace_t *trace,
                                      const qb_span_t *headings, size_t count,
                                      qb_content_t *contents)
{
    memset(dialect->columns, 0, sizeof dialect->columns);
    qb_headings_t found = {0};
    bool is_read[QB_MAX_COLUMNS] = {false};
    for (size_t i = 0; i < count; i++) {
        qb_meaning_t meaning =
            qb_headings_add(&found, headings[i], trace->columns);
        qb_dialect_add(dialect, i, qb_span_trim(headings[i]), meaning);
        /* An account that the host makes the user is still the account. */
        qb_meaning_t own = meaning.field == QB_FIELD_USER
                               ? qb_heading_meaning(qb_span_trim(headings[i]))
                               : meaning;
        if (own.field == QB_FIELD_PROJECT)
            qb_dialect_add(dialect, i, qb_span_trim(headings[i]), own);
        contents[i] = meaning.content;
        is_read[i] = meaning.field != QB_FIELD_NONE;
    }
    dialect->from_slurm = found.from_slurm;
    dialect->from_database = found.from_database;
    /* sacct --noconvert gives what was used in bytes. */
    if (found.from_slurm)
        for (int field = QB_FIELD_LARGEST_PROCESS;
             field <= QB_FIELD_MEAN_PROCESS; field++)
            dialect->columns[field].meaning.unit =
                fmax(dialect->columns[field].meaning.unit, 1);
    qb_meaning_t *limit = &dialect->columns[QB_FIELD_WALL_LIMIT].meaning;
    if (found.from_database && limit->unit == 0)
        limit->unit = QB_SECONDS_PER_MINUTE;
    settle_wall_time(dialect);
    trace->accounts_are_users |= !dialect->columns[QB_FIELD_USER].present &&
                                 dialect->columns[QB_FIELD_PROJECT].present;

    /* Two of sacct's columns for one field say the same; others may not. */
    if (!found.from_slurm)
        memset(is_read, 0, sizeof is_read);
    for (int field = 0; field < QB_FIELDS; field++)
        is_read[dialect->columns[field].index] |=
            dialect->columns[field].present;
    for (size_t i = 0; i < count; i++) {
        qb_span_t heading = qb_span_trim(headings[i]);
        if (!is_read[i] && heading.length && !qb_span_is(heading, "-"))
            QB_TRY(note_ignored(trace, heading, ""));
    }
    const char *lack = qb_headings_lack(&found);
    return lack ? refuse_lack(trace, dialect, lack) : QBID_OK;
}

qbid_status_t qb_dialect_study_labels(qb_dialect_t *dialect,
                                      qbid_trace_t *trace, const qb_row_t *row)
{
    qb_span_t id = qb_row_id(row);
    dialect->ids_are_floats &= !id.length || qb_span_find(id, '.');
    for (int field = QB_FIELD_MEMORY; field <= QB_FIELD_MEAN_PROCESS; field++) {
        const qb_column_t *column = &dialect->columns[field];
        double amount = 0;
        if (column->meaning.unit == 0 &&
            qb_span_number(row->cells[field], &amount) && amount > 0)
            QB_TRY(
                note_ignored(trace, qb_span_of(column->heading), " (no unit)"));
    }
    qb_entry_t entry;
    qb_entry_clear(&entry);
    qb_span_t state = row->cells[QB_FIELD_STATE];
    if (!state.length || dialect->has_unknown_state || dialect->from_slurm ||
        qb_read_state(state, &entry))
        return QBID_OK;
    char reason[60];
    qb_format(reason, sizeof reason, " (values such as '%.*s')",
              QB_SHOW(state));
    QB_TRY(note_ignored(
        trace, qb_span_of(dialect->columns[QB_FIELD_STATE].heading), reason));
    dialect->has_unknown_state = true;
    return QBID_OK;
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
