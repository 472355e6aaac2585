#include "trace/table/columns.h"

#include <stdlib.h>

#define MAX_COLUMNS_TEXT 4096

qb_span_t qb_columns_take(qb_span_t *rest)
{
    return qb_span_trim(
        qb_span_take(rest, qb_span_find(*rest, '|') ? '|' : ','));
}

/* "ours=theirs", or the other way round if only that makes sense. */
static qb_meaning_t read_pair(qb_span_t pair, qb_span_t *heading)
{
    qb_span_t left = qb_span_take(&pair, '=');
    qb_meaning_t meaning = qb_heading_meaning(left);
    if (qb_span_is(left, "-")) {
        *heading = pair;
        return meaning;
    }
    *heading = meaning.field == QB_FIELD_NONE ? left : pair;
    return meaning.field == QB_FIELD_NONE ? qb_heading_meaning(pair) : meaning;
}

qb_meaning_t qb_column_meaning(qb_span_t heading, const char *columns)
{
    if (!columns || qb_columns_are_listed(columns))
        return qb_heading_meaning(heading);
    for (qb_span_t rest = qb_span_of(columns); rest.length;) {
        qb_span_t theirs;
        qb_meaning_t meaning = read_pair(qb_columns_take(&rest), &theirs);
        meaning.rank = 0;
        if (qb_same_heading(heading, theirs))
            return meaning;
    }
    return qb_heading_meaning(heading);
}

qb_span_t qb_columns_absent(const char *columns, const qb_span_t *headings,
                            size_t count)
{
    bool paired = columns && !qb_columns_are_listed(columns);
    for (qb_span_t rest = qb_span_of(paired ? columns : ""); rest.length;) {
        qb_span_t theirs;
        read_pair(qb_columns_take(&rest), &theirs);
        size_t i = 0;
        while (i < count && !qb_same_heading(headings[i], theirs))
            i++;
        if (i == count)
            return theirs;
    }
    return qb_span_of("");
}

bool qb_columns_are_listed(const char *columns)
{
    return columns && !strchr(columns, '=');
}

size_t qb_columns_count(const char *columns)
{
    size_t count = 0;
    for (qb_span_t rest = qb_span_of(columns); rest.length; count++)
        qb_columns_take(&rest);
    return count;
}

static qbid_status_t check_columns(const char *columns, qbid_error_t *err)
{
    qb_span_t rest = qb_span_of(columns);
    if (rest.length > MAX_COLUMNS_TEXT)
        return qb_fail(err, QBID_ERR_INVALID, "columns: longer than %d bytes",
                       MAX_COLUMNS_TEXT);
    if (qb_columns_are_listed(columns))
        return qb_columns_count(columns) > 1
                   ? QBID_OK
                   : qb_fail(err, QBID_ERR_INVALID,
                             "columns: '%.*s' is neither a list such as "
                             "job,submit,runtime nor a pair such as "
                             "submit=Queued",
                             QB_SHOW(rest));
    while (rest.length) {
        qb_span_t pair = qb_columns_take(&rest);
        qb_span_t heading;
        qb_field_t field = read_pair(pair, &heading).field;
        if ((field == QB_FIELD_NONE && !qb_span_starts(pair, "-=")) ||
            qb_same_heading(heading, qb_span_of("")))
            return qb_fail(err, QBID_ERR_INVALID,
                           "columns: '%.*s' is not FIELD=HEADING with a field "
                           "such as job, user, queue, name, submit, start, "
                           "end, cpus, requested, runtime, cpu_time or status",
                           QB_SHOW(pair));
    }
    return QBID_OK;
}

qbid_status_t qb_columns_replace(char **kept, const char *columns,
                                 qbid_error_t *err)
{
    QB_TRY(check_columns(columns, err));
    char *copy = qb_copy_text(columns, strlen(columns));
    if (!copy)
        return qb_fail_memory(err);
    free(*kept);
    *kept = copy;
    return QBID_OK;
}
