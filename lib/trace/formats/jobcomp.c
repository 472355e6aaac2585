/* Slurm's jobcomp/filetxt: Key=value pairs in a fixed order, never quoted. */
#include "trace/formats/formats.h"
#include "trace/table/table.h"

/* The keys after the name. Free text in WorkDir divides them in two. */
static const struct {
    qb_span_t key;
    qb_field_t field;
} keys[] = {
    {QB_LITERAL("JobState="), QB_FIELD_STATE},
    {QB_LITERAL("Partition="), QB_FIELD_QUEUE},
    {QB_LITERAL("TimeLimit="), QB_FIELD_WALL_LIMIT},
    {QB_LITERAL("StartTime="), QB_FIELD_START},
    {QB_LITERAL("EndTime="), QB_FIELD_END},
    {QB_LITERAL("NodeList="), QB_FIELD_NODE_LIST},
    {QB_LITERAL("NodeCnt="), QB_FIELD_GIVEN_NODES},
    {QB_LITERAL("ProcCnt="), QB_FIELD_GIVEN_CPUS},
    {QB_LITERAL("Tres="), QB_FIELD_GIVEN_TRES},
    {QB_LITERAL("ReservationName="), QB_FIELD_RESERVATION},
    {QB_LITERAL("Account="), QB_FIELD_PROJECT},
    {QB_LITERAL("QOS="), QB_FIELD_QOS},
    {QB_LITERAL("SubmitTime="), QB_FIELD_SUBMIT},
    {QB_LITERAL("EligibleTime="), QB_FIELD_ELIGIBLE},
};

#define KEYS_BEFORE_FOLDER 8

static bool starts_record(qb_span_t line)
{
    return qb_span_starts(qb_span_take(&line, ' '), "JobId=") &&
           qb_span_starts(line, "UserId=");
}

static qb_match_t match(const qbid_trace_t *trace, qb_span_t line,
                        qb_span_t following)
{
    (void)trace;
    (void)following;
    return starts_record(line) ? QB_MATCH : QB_NO_MATCH;
}

static qbid_status_t start(qbid_trace_t *trace, qb_cursor_t matched)
{
    (void)matched;
    qb_dialect_t *dialect = &((qb_log_table_t *)trace->state)->dialect;
    qb_dialect_init(dialect, trace);
    dialect->from_slurm = true;
    dialect->columns[QB_FIELD_USER].present = true;
    for (size_t i = 0; i < QB_COUNT(keys); i++) {
        qb_span_t heading = {keys[i].key.text, keys[i].key.length - 1};
        bool is_limit = keys[i].field == QB_FIELD_WALL_LIMIT;
        qb_meaning_t meaning = {.field = keys[i].field,
                                .unit = is_limit ? QB_SECONDS_PER_MINUTE : 1,
                                .has_unit = true};
        qb_dialect_add(dialect, i, heading, meaning);
    }
    return QBID_OK;
}

static bool take_key(qb_span_t *rest, qb_span_t key)
{
    if (rest->length < key.length || rest->text[0] != key.text[0] ||
        memcmp(rest->text, key.text, key.length) != 0)
        return false;
    *rest = qb_span_after(*rest, key.length);
    return true;
}

/* From "name(number)"; the number where Slurm could not find the name. */
static qb_span_t take_owner(qb_span_t *rest)
{
    qb_span_t number = qb_span_take(rest, ')');
    qb_span_t name = qb_span_take(&number, '(');
    qb_span_accept(rest, ' ');
    bool unknown = name.length == 0 || qb_span_is(name, "Unknown");
    return unknown ? number : name;
}

static bool take_head(qb_span_t *rest, qb_row_t *row)
{
    if (!take_key(rest, qb_span_of("JobId=")))
        return false;
    row->cells[QB_FIELD_RAW_ID] = qb_span_take(rest, ' ');
    if (!take_key(rest, qb_span_of("UserId=")))
        return false;
    row->cells[QB_FIELD_USER] = take_owner(rest);
    if (take_key(rest, qb_span_of("GroupId=")))
        row->cells[QB_FIELD_GROUP] = take_owner(rest);
    return take_key(rest, qb_span_of("Name="));
}

static bool take_middle(qb_span_t *rest, qb_span_t *values)
{
    for (size_t i = 0; i < KEYS_BEFORE_FOLDER; i++) {
        if (!take_key(rest, keys[i].key))
            return false;
        values[i] = qb_span_take(rest, ' ');
    }
    return true;
}

/* The last of each key counts, as the folder's name may imitate any. */
static bool read_tail(qb_span_t rest, qb_row_t *row)
{
    bool complete = false;
    while (rest.length) {
        qb_span_t pair = qb_span_take(&rest, ' ');
        complete |= take_key(&pair, qb_span_of("ExitCode="));
        for (size_t i = KEYS_BEFORE_FOLDER; i < QB_COUNT(keys); i++)
            if (take_key(&pair, keys[i].key)) {
                row->cells[keys[i].field] = pair;
                break;
            }
    }
    return complete;
}

/* The name lasts until all the keys that follow it do, in their order. */
static size_t find_middles(qb_span_t text, qb_row_t *row, qb_span_t *tail)
{
    size_t found = 0;
    const char *at = NULL;
    for (qb_span_t rest = text;
         found < 2 && (at = qb_span_search(rest, qb_span_of(" JobState=")));) {
        rest = qb_span_between(at + 1, qb_span_end(text));
        qb_span_t after = rest;
        qb_span_t values[KEYS_BEFORE_FOLDER];
        if (!take_middle(&after, values))
            continue;
        for (size_t i = 0; i < KEYS_BEFORE_FOLDER; i++)
            row->cells[keys[i].field] = values[i];
        row->cells[QB_FIELD_NAME] = qb_span_between(text.text, at);
        rest = *tail = after;
        found++;
    }
    return found;
}

static bool ends_record(qb_span_t line)
{
    enum {
        USUAL_TAIL = 32
    };
    const qb_span_t key = QB_LITERAL(" ExitCode=");
    size_t head = line.length > USUAL_TAIL ? line.length - USUAL_TAIL : 0;
    return qb_span_search(qb_span_after(line, head), key) ||
           qb_span_search(line, key);
}

/* Line breaks in the name or the folder spread a record over several lines. */
static qbid_status_t join_lines(qbid_trace_t *trace, qb_cursor_t *cursor,
                                qb_span_t *record)
{
    qb_log_table_t *table = trace->state;
    table->length = 0;
    qb_span_t line = *record;
    for (;;) {
        QB_TRY(qb_log_table_join(trace, line));
        if (ends_record(line) || cursor->lines == QB_MAX_RECORD_LINES)
            break;
        qb_cursor_t ahead = *cursor;
        QB_TRY(qb_log_table_peek(trace, &ahead, &line));
        if (ahead.lines == cursor->lines || starts_record(line))
            break;
        *cursor = ahead;
    }
    *record = qb_span_after(qb_log_table_text(table), strlen("\n"));
    return QBID_OK;
}

static qbid_status_t take_record(qbid_trace_t *trace, qb_span_t *record)
{
    do {
        qb_cursor_t cursor = {0};
        QB_TRY(qb_source_peek(&trace->source, &cursor, record));
        trace->line = trace->source.lines + 1;
        if (starts_record(*record) && !ends_record(*record))
            QB_TRY(join_lines(trace, &cursor, record));
        qb_source_advance(&trace->source, cursor);
        trace->unterminated = cursor.unterminated;
    } while (qb_span_is_blank(*record));
    return QBID_OK;
}

static qbid_status_t next(qbid_trace_t *trace, qb_entry_t *entry)
{
    qb_log_table_t *table = trace->state;
    qb_span_t rest;
    QB_TRY(take_record(trace, &rest));
    qb_row_t row;
    qb_row_clear(&row);
    qb_span_t tail = rest;
    size_t middles =
        take_head(&rest, &row) ? find_middles(rest, &row, &tail) : 0;
    if (middles == 0)
        return qb_too_short(trace, "it lacks some of jobcomp/filetxt's keys");
    if (middles > 1)
        return qb_skip(trace, QBID_SKIP_AMBIGUOUS,
                       "its name or its folder imitates a record");
    if (!read_tail(tail, &row) && trace->unterminated)
        return qb_truncated(trace);

    /* A run that ends with the job waiting again was requeued. */
    if (qb_span_is(row.cells[QB_FIELD_STATE], "PENDING"))
        row.cells[QB_FIELD_STATE] = qb_span_of("REQUEUED");
    return qb_row_read(trace, &table->dialect, &row, entry);
}

const qb_log_format_t qb_jobcomp_format = {
    .name = "jobcomp",
    .match = match,
    .state_size = sizeof(qb_log_table_t),
    .start = start,
    .next = next,
    .release = qb_log_table_release,
};
