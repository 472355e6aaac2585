#include "trace/formats/sacct_json_walk.h"

static qbid_status_t unexpected(qbid_trace_t *trace, char found)
{
    trace->line = trace->source.lines + 1;
    return qb_refuse(trace, "the JSON is malformed: unexpected '%c'",
                     found > ' ' && found <= '~' ? found : '?');
}

/* Appends `"key":` to the excerpt, and stops before the value. */
static qbid_status_t take_key(qbid_trace_t *trace, qb_excerpt_t *excerpt,
                              char next, qb_span_t *key)
{
    size_t before = excerpt->length;
    if (next != '"')
        return unexpected(trace, next);
    QB_TRY(qb_json_pass(trace, excerpt));
    *key =
        (qb_span_t){excerpt->text + before + 1, excerpt->length - before - 2};
    QB_TRY(qb_json_peek(trace, &next));
    if (next != ':')
        return unexpected(trace, next);
    qb_json_step(trace);
    QB_TRY(qb_json_peek(trace, &next));
    return qb_excerpt_add(trace, excerpt, qb_span_of(":"));
}

static bool is_wanted(qb_span_t key)
{
    static const char *const wanted[] = {
        "account", "array",    "association", "constraints", "exclusive",
        "group",   "job_id",   "name",        "nodes",       "partition",
        "qos",     "required", "reservation", "state",       "submit_line",
        "time",    "tres",     "user"};
    return qb_span_is_any(key, wanted, QB_COUNT(wanted));
}

/* Passes the value that comes next, which stands under a key. */
typedef qbid_status_t (*qb_json_visit_fn)(qbid_trace_t *trace,
                                          qb_sacct_json_walk_t *walk,
                                          qb_span_t key);

/*
 * Visits each member of an object, or each item of an array with no key, and
 * passes any other value. Nothing stays in the excerpt.
 */
static qbid_status_t visit_each(qbid_trace_t *trace, qb_sacct_json_walk_t *walk,
                                qb_json_visit_fn visit)
{
    char next = 0;
    QB_TRY(qb_json_peek(trace, &next));
    if (next != '{' && next != '[')
        return qb_json_pass(trace, NULL);
    const char closing = next == '{' ? '}' : ']';
    const size_t length = walk->excerpt.length;
    for (qb_json_step(trace);; walk->excerpt.length = length) {
        QB_TRY(qb_json_peek(trace, &next));
        if (next == closing)
            break;
        qb_span_t key = qb_span_of("");
        if (closing == '}' || next == '}')
            QB_TRY(take_key(trace, &walk->excerpt, next, &key));
        QB_TRY(visit(trace, walk, key));
    }
    qb_json_step(trace);
    return QBID_OK;
}

static qbid_status_t take_value(qbid_trace_t *trace, qb_excerpt_t *excerpt,
                                qb_span_t *value)
{
    size_t before = excerpt->length;
    QB_TRY(qb_json_pass(trace, excerpt));
    *value = (qb_span_t){excerpt->text + before, excerpt->length - before};
    return QBID_OK;
}

/* Such as {"type": "mem", "count": 3293184}. */
static qbid_status_t visit_resource(qbid_trace_t *trace,
                                    qb_sacct_json_walk_t *walk, qb_span_t key)
{
    (void)key;
    qb_span_t item;
    QB_TRY(take_value(trace, &walk->excerpt, &item));
    const char *count = qb_span_search(item, qb_span_of("\"count\""));
    if (count && qb_span_search(item, qb_span_of("\"mem\""))) {
        qb_span_t rest = qb_span_between(count, qb_span_end(item));
        qb_span_take(&rest, ':');
        rest = qb_span_trim(rest);
        double bytes = 0;
        if (qb_span_take_whole(&rest, &bytes) &&
            !qb_is_digit(qb_span_first(rest)))
            walk->used_memory = fmax(walk->used_memory, bytes);
    }
    return QBID_OK;
}

/* A step's usage is under tres.requested, whatever that word suggests. */
static qbid_status_t visit_usage(qbid_trace_t *trace,
                                 qb_sacct_json_walk_t *walk, qb_span_t key)
{
    return qb_span_is(key, "total") || qb_span_is(key, "max")
               ? visit_each(trace, walk, visit_resource)
               : qb_json_pass(trace, NULL);
}

static qbid_status_t visit_tres(qbid_trace_t *trace, qb_sacct_json_walk_t *walk,
                                qb_span_t key)
{
    return qb_span_is(key, "requested") ? visit_each(trace, walk, visit_usage)
                                        : qb_json_pass(trace, NULL);
}

static qbid_status_t visit_step_member(qbid_trace_t *trace,
                                       qb_sacct_json_walk_t *walk,
                                       qb_span_t key)
{
    if (qb_span_is(key, "tres"))
        return visit_each(trace, walk, visit_tres);
    if (!qb_span_is(key, "state"))
        return qb_json_pass(trace, NULL);
    qb_span_t state;
    QB_TRY(take_value(trace, &walk->excerpt, &state));
    walk->step_out_of_memory |=
        qb_span_search(state, qb_span_of("OUT_OF_MEMORY")) != NULL;
    return QBID_OK;
}

static qbid_status_t visit_step(qbid_trace_t *trace, qb_sacct_json_walk_t *walk,
                                qb_span_t key)
{
    (void)key;
    return visit_each(trace, walk, visit_step_member);
}

/* Copies the members that matter of the object that comes next. */
static qbid_status_t excerpt_job(qbid_trace_t *trace,
                                 qb_sacct_json_walk_t *walk)
{
    qb_excerpt_t *excerpt = &walk->excerpt;
    walk->used_memory = 0;
    walk->step_out_of_memory = false;
    excerpt->length = 0;
    qb_json_step(trace);
    for (;;) {
        char next = 0;
        QB_TRY(qb_json_peek(trace, &next));
        if (next == '}')
            break;
        size_t before = excerpt->length;
        qb_span_t key;
        QB_TRY(qb_excerpt_add(trace, excerpt, qb_span_of(before ? "," : "{")));
        QB_TRY(take_key(trace, &walk->excerpt, next, &key));
        bool wanted = is_wanted(key);
        if (!wanted)
            excerpt->length = before;
        QB_TRY(qb_span_is(key, "steps")
                   ? visit_each(trace, walk, visit_step)
                   : qb_json_pass(trace, wanted ? excerpt : NULL));
    }
    qb_json_step(trace);
    return qb_excerpt_add(trace, excerpt,
                          qb_span_of(excerpt->length ? "}" : "{}"));
}

static qbid_status_t pass_member(qbid_trace_t *trace,
                                 qb_sacct_json_walk_t *walk, char next)
{
    walk->excerpt.length = 0;
    qb_span_t key;
    QB_TRY(take_key(trace, &walk->excerpt, next, &key));
    QB_TRY(qb_json_peek(trace, &next));
    if (!qb_span_is(key, "jobs") || next != '[')
        return qb_json_pass(trace, NULL);
    qb_json_step(trace);
    walk->place = QB_JSON_IN_JOBS;
    walk->found_jobs = true;
    return QBID_OK;
}

/* Several documents may follow each other. */
static qbid_status_t find_job(qbid_trace_t *trace, qb_sacct_json_walk_t *walk)
{
    static const char closing[] = {[QB_JSON_OUTSIDE] = 0,
                                   [QB_JSON_IN_DOCUMENT] = '}',
                                   [QB_JSON_IN_JOBS] = ']'};
    for (;;) {
        char next = 0;
        QB_TRY(qb_json_peek(trace, &next));
        trace->line = trace->source.lines + 1;
        if (walk->place != QB_JSON_OUTSIDE && next == closing[walk->place]) {
            if (!walk->found_jobs)
                return qb_refuse(
                    trace, "this JSON has no \"jobs\" array, so it is not from "
                           "sacct --json");
            qb_json_step(trace);
            walk->place = walk->place == QB_JSON_IN_JOBS ? QB_JSON_IN_DOCUMENT
                                                         : QB_JSON_OUTSIDE;
        } else if (walk->place == QB_JSON_IN_DOCUMENT) {
            QB_TRY(pass_member(trace, walk, next));
        } else if (next != '{') {
            return unexpected(trace, next);
        } else if (walk->place == QB_JSON_IN_JOBS) {
            return excerpt_job(trace, walk);
        } else {
            qb_json_step(trace);
            walk->place = QB_JSON_IN_DOCUMENT;
        }
    }
}

qbid_status_t qb_sacct_json_walk(qbid_trace_t *trace,
                                 qb_sacct_json_walk_t *walk)
{
    qbid_status_t status = find_job(trace, walk);
    trace->source.is_no_log = !walk->found_jobs;
    if (status == QBID_DONE && walk->place != QB_JSON_OUTSIDE)
        return qb_truncated(trace);
    return status;
}
