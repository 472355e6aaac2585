#include "trace/table/row.h"

#include "core/collections/hash.h"
#include "trace/slurm.h"
#include "trace/table/durations.h"
#include "trace/tres.h"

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

static bool names_step(qb_span_t name)
{
    return qb_span_is(name, "batch") || qb_span_is(name, "extern") ||
           qb_span_is(name, "interactive");
}

typedef enum qb_row_kind {
    QB_ROW_JOB,
    QB_ROW_STEP, /* Of the job above it. */
    QB_ROW_STRAY_STEP
} qb_row_kind_t;

static qb_row_kind_t kind_of(qb_dialect_t *dialect, const qb_row_t *row)
{
    const qb_span_t id = qb_row_id(row);
    qb_span_t suffix = id;
    qb_span_t job = qb_span_take(&suffix, '.');
    uint64_t hash = qb_hash_bytes(job.text, job.length);
    bool follows_job = hash == dialect->last_job;
    bool ownerless = dialect->from_slurm && is_ownerless(dialect, row);
    if (dialect->ids_are_floats && qb_span_is(suffix, "0") && !ownerless)
        suffix.length = 0;

    /* A fixed width may cut the suffix off, and a spreadsheet makes 2.0 a 2. */
    if (dialect->from_slurm && qb_span_last(job) == '+' &&
        (ownerless || (follows_job && names_step(row->cells[QB_FIELD_NAME]))))
        return QB_ROW_STEP;
    if (follows_job && (ownerless || qb_is_digit(qb_span_first(suffix))))
        return QB_ROW_STEP;
    if (suffix.length && (dialect->from_slurm || names_step(suffix)))
        return follows_job ? QB_ROW_STEP : QB_ROW_STRAY_STEP;
    dialect->last_job = suffix.length ? 0 : hash;
    return QB_ROW_JOB;
}

/* Programs that take identifiers for numbers write 1234.0 or 1,234. */
static qb_span_t restore_id(qb_dialect_t *dialect, qb_field_t field,
                            qb_span_t id)
{
    if (!qb_is_digit(qb_span_first(id)))
        return id;
    qb_span_t rest = id;
    qb_span_t digits = qb_span_take_while(&rest, qb_is_digit);
    if (rest.length == 0 || qb_span_is(rest, ".0"))
        return digits;
    qb_notation_t notation = dialect->notation;
    bool grouped = !qb_is_letter(rest.text[0]) &&
                   (rest.text[0] != '.' || notation.mark == QB_MARK_COMMA);
    double number = 0;
    if (grouped &&
        qb_parse_local_number(id, true, &notation, &number) == QB_PARSED &&
        number == floor(number))
        return qb_span_of(qb_format_number(dialect->labels[field], number));
    return id;
}

static void read_texts(qb_cells_t cells, qb_entry_t *entry)
{
    const qb_row_t *row = cells.row;
    qb_dialect_t *dialect = cells.dialect;
    entry->texts[QBID_JOB_GROUP] =
        restore_id(dialect, QB_FIELD_GROUP, row->cells[QB_FIELD_GROUP]);
    entry->texts[QBID_JOB_PROJECT] =
        restore_id(dialect, QB_FIELD_PROJECT, row->cells[QB_FIELD_PROJECT]);
    entry->texts[QBID_JOB_USER] =
        dialect->columns[QB_FIELD_USER].present
            ? restore_id(dialect, QB_FIELD_USER, row->cells[QB_FIELD_USER])
            : entry->texts[QBID_JOB_PROJECT];
    entry->texts[QBID_JOB_QUEUE] = row->cells[QB_FIELD_QUEUE];
    entry->texts[QBID_JOB_QOS] = row->cells[QB_FIELD_QOS];
    entry->texts[QBID_JOB_NAME] = row->cells[QB_FIELD_NAME];
    entry->texts[QBID_JOB_EXECUTABLE] = row->cells[QB_FIELD_EXECUTABLE];
    entry->texts[QBID_JOB_FEATURES] = qb_cell_text(cells, QB_FIELD_FEATURES);
    entry->texts[QBID_JOB_RESERVATION] =
        qb_cell_text(cells, QB_FIELD_RESERVATION);
    entry->node_list = qb_cell_text(cells, QB_FIELD_NODE_LIST);
    if (!entry->node_list.length &&
        qb_is_letter(qb_span_first(row->cells[QB_FIELD_NODES])))
        entry->node_list = qb_cell_text(cells, QB_FIELD_NODES);
    entry->exclusive =
        qb_cell_is_true(cells, QB_FIELD_EXCLUSIVE) ||
        qb_asks_for_whole_nodes(row->cells[QB_FIELD_SUBMIT_LINE]);

    /* "12_[1-4]" is several jobs, which no raw identifier stands for. */
    qb_span_t shown = row->cells[QB_FIELD_ID];
    const char *range = qb_span_find(shown, '[');
    if (range && (range == shown.text || range[-1] != '_'))
        range = NULL;
    if (range)
        entry->tasks =
            qb_count_tasks(qb_span_between(range + 1, qb_span_end(shown)));
    entry->texts[QBID_JOB_ID] =
        range ? shown : restore_id(cells.dialect, QB_FIELD_ID, qb_row_id(row));
}

/* Only the first source that has GPUs gives their types. */
static void read_gpus(const qb_row_t *row, qb_entry_t *entry)
{
    qb_amounts_t *asked = &entry->asked, *given = &entry->given;
    double nodes = fmax(fmax(asked->nodes, given->nodes), 1);
    if (!(asked->gpus > 0))
        asked->gpus = qb_known_or(
            qb_read_gres(row->cells[QB_FIELD_GRES], nodes, entry), asked->gpus);
    if (!(given->gpus > 0))
        given->gpus = qb_read_gres(row->cells[QB_FIELD_GIVEN_GRES], 1,
                                   asked->gpus > 0 ? NULL : entry);
}

/* A list has the exact number where a column of its own has "1.02K". */
static inline qbid_status_t read_count(qb_cells_t cells, qb_field_t field,
                                       double *count)
{
    if (!cells.row->cells[field].length)
        return QBID_OK;
    double listed = *count;
    QB_TRY(qb_cell_count(cells, field, count));
    if (listed > 0 && (isnan(*count) || *count == 0 ||
                       (qb_is_letter(qb_span_last(cells.row->cells[field])) &&
                        fabs(*count - listed) < listed / 50)))
        *count = listed;
    return QBID_OK;
}

static qbid_status_t read_amounts(qb_cells_t cells, qb_entry_t *entry)
{
    const qb_row_t *row = cells.row;
    qb_amounts_t *asked = &entry->asked, *given = &entry->given;
    *asked = qb_read_tres(row->cells[QB_FIELD_TRES], entry);
    bool has_names = asked->gpus > 0 || entry->request_count;
    *given =
        qb_read_tres(row->cells[QB_FIELD_GIVEN_TRES], has_names ? NULL : entry);
    QB_TRY(read_count(cells, QB_FIELD_CPUS, &asked->cpus));
    QB_TRY(read_count(cells, QB_FIELD_GIVEN_CPUS, &given->cpus));
    /* The list has only the fewest nodes that would do. */
    QB_TRY(read_count(cells, QB_FIELD_GIVEN_NODES, &asked->nodes));
    QB_TRY(read_count(cells, QB_FIELD_NODES, &asked->nodes));
    QB_TRY(read_count(cells, QB_FIELD_GIVEN_NODES, &given->nodes));
    if (!(asked->gpus > 0 || given->gpus > 0) &&
        (row->cells[QB_FIELD_GRES].length ||
         row->cells[QB_FIELD_GIVEN_GRES].length))
        read_gpus(row, entry);
    QB_TRY(read_count(cells, QB_FIELD_GPUS, &asked->gpus));
    QB_TRY(read_count(cells, QB_FIELD_GIVEN_GPUS, &given->gpus));
    if (!entry->request_count && row->cells[QB_FIELD_GPU_TYPE].length)
        qb_entry_add_request(entry,
                             "gpu:", qb_cell_text(cells, QB_FIELD_GPU_TYPE),
                             qb_known_or(asked->gpus, given->gpus));
    QB_TRY(qb_cell_count(cells, QB_FIELD_TASKS, &entry->tasks));
    QB_TRY(qb_cell_memory(cells, QB_FIELD_MEMORY, entry, &asked->memory));
    return qb_cell_memory(cells, QB_FIELD_GIVEN_MEMORY, entry, &given->memory);
}

/* The sum over its processes, or else what comes nearest. */
static qbid_status_t read_used_memory(qb_cells_t cells, qb_entry_t *entry)
{
    double largest = NAN, mean = NAN, processes = NAN;
    const qb_span_t *texts = cells.row->cells;
    if (!(texts[QB_FIELD_USED_MEMORY].length |
          texts[QB_FIELD_USED_TRES].length |
          texts[QB_FIELD_LARGEST_PROCESS].length |
          texts[QB_FIELD_MEAN_PROCESS].length))
        return QBID_OK;
    QB_TRY(qb_cell_memory(cells, QB_FIELD_USED_MEMORY, entry,
                          &entry->used_memory));
    if (isnan(entry->used_memory))
        entry->used_memory =
            qb_read_used_memory(cells.row->cells[QB_FIELD_USED_TRES]);
    if (!isnan(entry->used_memory))
        return QBID_OK;
    QB_TRY(qb_cell_memory(cells, QB_FIELD_LARGEST_PROCESS, entry, &largest));
    QB_TRY(qb_cell_memory(cells, QB_FIELD_MEAN_PROCESS, entry, &mean));
    if (isnan(largest) && isnan(mean))
        return QBID_OK;
    QB_TRY(qb_cell_count(cells, QB_FIELD_PROCESSES, &processes));
    entry->used_memory =
        fmax(largest, qb_known_or(mean, largest) * qb_known_or(processes, 1));
    return QBID_OK;
}

static qbid_status_t read_ending(qb_cells_t cells, qb_entry_t *entry)
{
    const qb_row_t *row = cells.row;
    qb_span_t state = row->cells[QB_FIELD_STATE];
    if (cells.dialect->from_database)
        state = qb_name_state(state);
    entry->out_of_memory = qb_cell_is_true(cells, QB_FIELD_OUT_OF_MEMORY);
    bool known = qb_read_state(state, entry);
    if (!known && cells.trace->unterminated && row->last == QB_FIELD_STATE &&
        qb_begins_state(state))
        return qb_truncated(cells.trace);

    /* sacct gives the time so far of a job that runs. */
    bool timed = !isnan(entry->run_time) &&
                 !(cells.dialect->from_slurm &&
                   cells.dialect->columns[QB_FIELD_END].present);
    qb_span_t code = row->cells[QB_FIELD_EXIT_CODE];
    if (!known && isnan(entry->end) && !timed)
        entry->ending = QBID_UNFINISHED;
    else if (!known && qb_is_digit(qb_span_last(code)))
        entry->ending = qb_span_is(code, "0") || qb_span_is(code, "0:0") ||
                                qb_span_is(code, "0.0")
                            ? QBID_COMPLETED
                            : QBID_FAILED;
    if (cells.dialect->from_slurm)
        qb_drop_placeholders(entry, state);
    return QBID_OK;
}

/* A step counts only for the memory of its job, whatever else is wrong. */
static void read_step(qb_cells_t cells, qb_entry_t *entry)
{
    bool previewing = cells.trace->previewing;
    cells.trace->previewing = true;
    qb_read_state(cells.row->cells[QB_FIELD_STATE], entry);
    if (read_used_memory(cells, entry) == QBID_OK)
        qb_count_step(cells.trace, entry);
    cells.trace->previewing = previewing;
}

qbid_status_t qb_row_read(qbid_trace_t *trace, qb_dialect_t *dialect,
                          const qb_row_t *row, qb_entry_t *entry)
{
    qb_cells_t cells = {trace, dialect, row};
    qb_row_kind_t kind = kind_of(dialect, row);
    if (kind == QB_ROW_STEP)
        read_step(cells, entry);
    if (kind != QB_ROW_JOB)
        return qb_skip(trace, QBID_SKIP_STEP, "%.*s is a step of a job",
                       QB_SHOW(qb_row_id(row)));
    read_texts(cells, entry);
    QB_TRY(read_amounts(cells, entry));
    QB_TRY(read_used_memory(cells, entry));
    QB_TRY(qb_read_times(cells, entry));
    return read_ending(cells, entry);
}
