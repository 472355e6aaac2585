#include "trace/slurm.h"

#include "trace/notation.h"

/* Beginnings of words, since fixed widths cut them and "by UID" may follow. */
static const struct {
    const char *prefix, *code;
    qbid_ending_t ending;
} states[] = {
    {"completed", "CD", QBID_COMPLETED},
    {"failed", "F", QBID_FAILED},
    {"cancel", "CA", QBID_CANCELLED},
    {"timeout", "TO", QBID_TIMED_OUT},
    {"running", "R", QBID_UNFINISHED},
    {"pending", "PD", QBID_UNFINISHED},
    {"out_of_m", "OOM", QBID_FAILED},
    {"node_fail", "NF", QBID_INTERRUPTED},
    {"boot_fail", "BF", QBID_INTERRUPTED},
    {"preempted", "PR", QBID_INTERRUPTED},
    {"requeue", "RQ", QBID_INTERRUPTED},
    {"resizing", "RS", QBID_INTERRUPTED},
    {"special_e", "SE", QBID_INTERRUPTED},
    {"revoked", "RV", QBID_CANCELLED},
    {"deadline", "DL", QBID_CANCELLED},
    {"suspended", "S", QBID_UNFINISHED},
    {"completin", "CG", QBID_UNFINISHED},
    {"configuri", "CF", QBID_UNFINISHED},
    {"interrupted", "", QBID_INTERRUPTED},
    {"expired", "", QBID_EXPIRED},
    {"unfinished", "", QBID_UNFINISHED},
    {"ended", "", QBID_ENDED},
    {"success", "done", QBID_COMPLETED},
    {"timed", "", QBID_TIMED_OUT},
    {"error", "", QBID_FAILED},
    {"killed", "aborted", QBID_CANCELLED},
    {"queued", "", QBID_UNFINISHED},
};

bool qb_parse_state(qb_span_t text, qbid_ending_t *ending)
{
    for (size_t i = 0; i < QB_COUNT(states); i++)
        if (qb_span_starts(text, states[i].prefix) ||
            qb_span_is(text, states[i].code)) {
            *ending = states[i].ending;
            return true;
        }
    return false;
}

bool qb_begins_state(qb_span_t text)
{
    for (size_t i = 0; i < QB_COUNT(states) && text.length; i++) {
        size_t same = 0;
        while (same < text.length && states[i].prefix[same] &&
               qb_lower(text.text[same]) == states[i].prefix[same])
            same++;
        if (same == text.length)
            return true;
    }
    return false;
}

double qb_count_tasks(qb_span_t ranges)
{
    double count = 0;
    do {
        double first = 0;
        double step = 1;
        if (!qb_span_take_whole(&ranges, &first))
            return NAN;
        double last = first;
        if (qb_span_accept(&ranges, '-') && !qb_span_take_whole(&ranges, &last))
            return NAN;
        if (qb_span_accept(&ranges, ':'))
            qb_span_take_whole(&ranges, &step);
        if (last < first || step == 0)
            return NAN;
        count += floor((last - first) / step) + 1;
    } while (qb_span_accept(&ranges, ','));
    char after = qb_span_first(ranges);
    return after == '\0' || after == '%' || after == ']' ? count : NAN;
}

void qb_read_resources(qb_span_t list, qb_entry_t *entry)
{
    /* Cut to a fixed width, so its last number may be cut too. */
    if (qb_span_last(list) == '+')
        return;
    while (list.length) {
        qb_span_t value = qb_span_take(&list, ',');
        qb_span_t name = qb_span_take(&value, '=');
        double *amount = qb_span_is(name, "cpu")        ? &entry->cpus
                         : qb_span_is(name, "mem")      ? &entry->memory
                         : qb_span_is(name, "node")     ? &entry->nodes
                         : qb_span_is(name, "gres/gpu") ? &entry->gpus
                                                        : NULL;
        if (amount && isnan(*amount))
            qb_parse_size(value, amount == &entry->memory ? QB_MIB : 1, amount);
    }
}

void qb_drop_placeholders(qb_entry_t *entry, qb_span_t state)
{
    /* sacct -X leaves out the steps, and with them all CPU time. */
    if (entry->cpu_time == 0)
        entry->cpu_time = NAN;
    bool waits = entry->ending == QBID_UNFINISHED &&
                 qb_lower(qb_span_first(state)) == 'p';
    bool withdrawn =
        entry->ending == QBID_CANCELLED && entry->start == entry->end;
    bool startless = entry->ending != QBID_COMPLETED && isnan(entry->start) &&
                     entry->run_time == 0;
    if (waits || withdrawn || startless) {
        entry->cpus = qb_known_or(entry->cpus, entry->given_cpus);
        entry->start = entry->run_time = entry->given_cpus = NAN;
    }
}
