#include "trace/table/row.h"

#include "core/hash.h"
#include "trace/slurm.h"
#include "trace/table/cell.h"

static qb_span_t id_of(const qb_row_t *row)
{
    return row->cells[row->cells[QB_FIELD_RAW_ID].length ? QB_FIELD_RAW_ID
                                                         : QB_FIELD_ID];
}

/* sacct leaves these empty on the line of a step. */
static bool is_ownerless(const qb_dialect_t *dialect, const qb_row_t *row)
{
    static const qb_field_t fields[] = {QB_FIELD_USER, QB_FIELD_QUEUE,
                                        QB_FIELD_WALL_LIMIT};
    bool shown = false;
    for (size_t i = 0; i < QB_COUNT(fields); i++) {
        if (row->cells[fields[i]].length)
            return false;
        shown |= dialect->columns[fields[i]].present;
    }
    return shown;
}

static bool is_step(qb_dialect_t *dialect, const qb_row_t *row)
{
    qb_span_t id = id_of(row);
    qb_span_t suffix = id;
    qb_span_take(&suffix, '.');
    if (!dialect->from_slurm)
        return qb_span_is(suffix, "batch") || qb_span_is(suffix, "extern");
    /* A fixed width may cut the suffix off, and a spreadsheet makes 2.0 a 2. */
    uint64_t hash = qb_hash_bytes(id.text, id.length);
    if (is_ownerless(dialect, row) &&
        (qb_span_last(id) == '+' || hash == dialect->last_job))
        return true;
    if (suffix.length)
        return true;
    dialect->last_job = hash;
    return false;
}

/* Programs that take identifiers for numbers write 1234.0 or 1,234. */
static qb_span_t restore_id(qb_dialect_t *dialect, qb_span_t id)
{
    qb_span_t rest = id;
    qb_span_t digits = qb_span_take_while(&rest, qb_is_digit);
    if (rest.length == 0 || qb_span_is(rest, ".0"))
        return digits;
    qb_notation_t notation = dialect->notation;
    bool grouped = !qb_is_letter(rest.text[0]) &&
                   (rest.text[0] != '.' || notation.mark == QB_MARK_COMMA);
    double number = 0;
    if (grouped && digits.length &&
        qb_parse_local_number(id, true, &notation, &number) == QB_PARSED &&
        number == floor(number))
        return qb_span_of(qb_format_number(dialect->id, number));
    return id;
}

static void read_texts(qb_dialect_t *dialect, const qb_row_t *row,
                       qb_entry_t *entry)
{
    entry->texts[QBID_JOB_USER] = row->cells[QB_FIELD_USER];
    entry->texts[QBID_JOB_GROUP] = row->cells[QB_FIELD_GROUP];
    entry->texts[QBID_JOB_PROJECT] = row->cells[QB_FIELD_PROJECT];
    entry->texts[QBID_JOB_QUEUE] = row->cells[QB_FIELD_QUEUE];
    entry->texts[QBID_JOB_QOS] = row->cells[QB_FIELD_QOS];
    entry->texts[QBID_JOB_NAME] = row->cells[QB_FIELD_NAME];
    entry->texts[QBID_JOB_EXECUTABLE] = row->cells[QB_FIELD_EXECUTABLE];

    /* "12_[1-4]" is several jobs, which no raw identifier stands for. */
    qb_span_t shown = row->cells[QB_FIELD_ID];
    const char *range = qb_span_search(shown, qb_span_of("_["));
    if (range)
        entry->tasks =
            qb_count_tasks(qb_span_between(range + 2, qb_span_end(shown)));
    entry->texts[QBID_JOB_ID] = range ? shown : restore_id(dialect, id_of(row));
}

static qbid_status_t read_times(qb_cells_t cells, qb_entry_t *entry)
{
    double wait = NAN;
    QB_TRY(qb_cell_duration(cells, QB_FIELD_RUN_TIME, &entry->run_time));
    QB_TRY(qb_cell_time(cells, QB_FIELD_SUBMIT, NAN, &entry->submit));
    QB_TRY(qb_cell_time(cells, QB_FIELD_START, entry->submit, &entry->start));
    double earliest_end = qb_known_or(entry->start, entry->submit) +
                          qb_known_or(entry->run_time, 0);
    QB_TRY(qb_cell_time(cells, QB_FIELD_END, earliest_end, &entry->end));
    QB_TRY(qb_cell_duration(cells, QB_FIELD_WAIT, &wait));

    /* Databases write 0, or 1970 in some zone, for "never". */
    if (entry->submit >= QB_EARLIEST_UNIX_TIME) {
        if (fabs(entry->start) < QB_SECONDS_PER_DAY)
            entry->start = NAN;
        if (fabs(entry->end) < QB_SECONDS_PER_DAY)
            entry->end = NAN;
    }
    if (!cells.dialect->columns[QB_FIELD_START].present)
        entry->start = entry->submit + wait;
    QB_TRY(qb_cell_duration(cells, QB_FIELD_CPU_TIME, &entry->cpu_time));
    QB_TRY(qb_cell_duration(cells, QB_FIELD_CPU_LIMIT, &entry->cpu_limit));
    return qb_cell_duration(cells, QB_FIELD_WALL_LIMIT, &entry->wall_limit);
}

static qbid_status_t read_amounts(qb_cells_t cells, qb_entry_t *entry)
{
    QB_TRY(qb_cell_count(cells, QB_FIELD_CPUS, &entry->cpus));
    QB_TRY(qb_cell_count(cells, QB_FIELD_GIVEN_CPUS, &entry->given_cpus));
    QB_TRY(qb_cell_count(cells, QB_FIELD_NODES, &entry->nodes));
    QB_TRY(qb_cell_count(cells, QB_FIELD_GPUS, &entry->gpus));
    QB_TRY(qb_cell_count(cells, QB_FIELD_TASKS, &entry->tasks));
    QB_TRY(qb_cell_memory(cells, QB_FIELD_MEMORY, entry, &entry->memory));
    QB_TRY(qb_cell_memory(cells, QB_FIELD_USED_MEMORY, entry,
                          &entry->used_memory));
    qb_read_resources(cells.row->cells[QB_FIELD_RESOURCES], entry);
    return QBID_OK;
}

static qbid_status_t read_ending(qb_cells_t cells, qb_entry_t *entry)
{
    const qb_row_t *row = cells.row;
    qb_span_t state = row->cells[QB_FIELD_STATE];
    if (qb_parse_state(state, &entry->ending))
        return QBID_OK;
    if (cells.trace->unterminated && row->last == QB_FIELD_STATE &&
        qb_begins_state(state))
        return qb_truncated(cells.trace);

    /* sacct gives the time so far of a job that runs. */
    bool timed = !isnan(entry->run_time) &&
                 !(cells.dialect->from_slurm &&
                   cells.dialect->columns[QB_FIELD_END].present);
    qb_span_t code = row->cells[QB_FIELD_EXIT_CODE];
    if (isnan(entry->end) && !timed)
        entry->ending = QBID_UNFINISHED;
    else if (qb_span_is(code, "0") || qb_span_is(code, "0:0") ||
             qb_span_is(code, "0.0"))
        entry->ending = QBID_COMPLETED;
    else if (qb_is_digit(qb_span_last(code)))
        entry->ending = QBID_FAILED;
    return QBID_OK;
}

qbid_status_t qb_row_read(qbid_trace_t *trace, qb_dialect_t *dialect,
                          const qb_row_t *row, qb_entry_t *entry)
{
    if (is_step(dialect, row))
        return qb_skip(trace, QBID_SKIP_STEP, "%.*s is a step of a job",
                       QB_SHOW(id_of(row)));
    qb_cells_t cells = {trace, dialect, row};
    read_texts(dialect, row, entry);
    QB_TRY(read_times(cells, entry));
    QB_TRY(read_amounts(cells, entry));
    QB_TRY(read_ending(cells, entry));
    if (dialect->from_slurm)
        qb_drop_placeholders(entry, row->cells[QB_FIELD_STATE]);
    return QBID_OK;
}
