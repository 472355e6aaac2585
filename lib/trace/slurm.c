#include "trace/slurm.h"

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
    {"pass", "", QBID_COMPLETED},
};

bool qb_read_state(qb_span_t text, qb_entry_t *entry)
{
    size_t i = 0;
    while (i < QB_COUNT(states) && !qb_span_starts(text, states[i].prefix) &&
           !qb_span_is(text, states[i].code))
        i++;
    if (i == QB_COUNT(states))
        return false;
    qb_span_t code = qb_span_of(states[i].code);
    entry->ending = states[i].ending;
    entry->out_of_memory |= qb_span_is(code, "OOM");
    entry->resized = qb_span_is(code, "RS");
    /* "Killed" does not say by whom. */
    if (qb_span_is(code, "aborted") && entry->wall_limit > 0 &&
        entry->run_time >= entry->wall_limit)
        entry->ending = QBID_TIMED_OUT;
    return true;
}

qb_span_t qb_name_state(qb_span_t number)
{
    static const char *const codes[] = {"PD", "R",  "S",  "CD", "CA", "F",
                                        "TO", "NF", "PR", "BF", "DL", "OOM"};
    enum {
        BASE = 0xff,
        REQUEUED = 0x400,
        RESIZING = 0x2000
    };
    uint64_t state = 0;
    if (!qb_parse_unsigned(number.text, number.length, &state) ||
        (state & BASE) >= QB_COUNT(codes))
        return number;
    return qb_span_of(state & RESIZING   ? "RS"
                      : state & REQUEUED ? "RQ"
                                         : codes[state & BASE]);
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

bool qb_asks_for_whole_nodes(qb_span_t command)
{
    /* What follows --wrap is the job's own, where srun means something else. */
    while (command.length) {
        qb_span_t word = qb_span_take(&command, ' ');
        if (qb_span_is(word, "--exclusive") || qb_span_starts(word, "--wrap"))
            return qb_span_is(word, "--exclusive");
    }
    return false;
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
        qb_amounts_complete(&entry->asked, entry->given);
        entry->given = (qb_amounts_t)QB_NO_AMOUNTS;
        entry->start = entry->run_time = NAN;
    }
}
