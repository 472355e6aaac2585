#include "trace/entry.h"

void qb_entry_clear(qb_entry_t *entry)
{
    memset(entry, 0, offsetof(qb_entry_t, requests));
    entry->asked = entry->given = (qb_amounts_t)QB_NO_AMOUNTS;
    entry->wall_limit = entry->cpu_limit = entry->tasks = NAN;
    entry->submit = entry->eligible = entry->start = entry->end = NAN;
    entry->run_time = entry->cpu_time = entry->used_memory = NAN;
    entry->ending = QBID_ENDED;
}

/* Logs write 0 where nothing was asked for. */
static double positive_or(double value, double fallback)
{
    return value > 0 || value < 0 ? value : qb_known_or(fallback, value);
}

void qb_amounts_complete(qb_amounts_t *amounts, qb_amounts_t other)
{
    amounts->cpus = positive_or(amounts->cpus, other.cpus);
    amounts->nodes = positive_or(amounts->nodes, other.nodes);
    amounts->gpus = positive_or(amounts->gpus, other.gpus);
    amounts->memory = positive_or(amounts->memory, other.memory);
}

static bool is_in_resource_name(char c)
{
    return c > ' ' && c <= '~' && c != ',' && c != '=';
}

void qb_entry_add_request(qb_entry_t *entry, const char *kind, qb_span_t name,
                          double amount)
{
    qb_span_t rest = name;
    qb_span_take_while(&rest, is_in_resource_name);
    if (!(amount > 0 && amount < QB_MAX_LOGGED_COUNT) || !name.length ||
        rest.length || strlen(kind) + name.length > QBID_MAX_RESOURCE_NAME)
        return;
    for (size_t i = 0; i < entry->request_count; i++) {
        qb_entry_request_t *request = &entry->requests[i];
        if (strcmp(request->kind, kind) == 0 &&
            qb_span_equal(request->name, name)) {
            request->amount += amount;
            return;
        }
    }
    if (entry->request_count < QBID_MAX_REQUESTS)
        entry->requests[entry->request_count++] =
            (qb_entry_request_t){kind, name, amount};
}

static void set_number(qbid_job_t *job, qbid_job_number_t field, double value,
                       double unlimited_from)
{
    if (value >= unlimited_from)
        (void)qbid_job_set_unlimited(job, field, NULL);
    else if (value > 0)
        (void)qbid_job_set_number(job, field, value, NULL);
}

qbid_status_t qb_entry_to_job(const qb_entry_t *entry, qbid_job_t *job,
                              qbid_error_t *err)
{
    qbid_job_reset(job);
    qb_amounts_t amounts = entry->asked;
    qb_amounts_complete(&amounts, entry->given);
    set_number(job, QBID_JOB_WALL_TIME, entry->wall_limit,
               QB_MAX_LOGGED_DURATION);
    set_number(job, QBID_JOB_CPU_TIME, entry->cpu_limit, QB_MAX_MAGNITUDE);
    set_number(job, QBID_JOB_CPUS, amounts.cpus, INFINITY);
    set_number(job, QBID_JOB_NODES, amounts.nodes, INFINITY);
    set_number(job, QBID_JOB_GPUS, amounts.gpus, INFINITY);
    set_number(job, QBID_JOB_MEMORY, amounts.memory, INFINITY);
    set_number(job, QBID_JOB_TASKS, entry->tasks, INFINITY);
    if (entry->exclusive)
        QB_TRY(qbid_job_set_number(job, QBID_JOB_EXCLUSIVE, 1, err));
    for (size_t i = 0; i < QB_JOB_TEXTS; i++)
        if (entry->texts[i].length)
            QB_TRY(qb_job_set_bytes(job, (qbid_job_text_t)i,
                                    entry->texts[i].text,
                                    entry->texts[i].length, err));
    for (size_t i = 0; i < entry->request_count; i++) {
        const qb_entry_request_t *request = &entry->requests[i];
        char name[QBID_MAX_RESOURCE_NAME + 1];
        *(char *)mempcpy(stpcpy(name, request->kind), request->name.text,
                         request->name.length) = '\0';
        QB_TRY(qbid_job_set_request(job, name, request->amount, QBID_PER_JOB,
                                    err));
    }
    return QBID_OK;
}

static double note_amount(uint32_t *present, uint32_t bit, double value)
{
    return qb_outcome_note(present, bit, value > 0 ? value : NAN);
}

qbid_outcome_t qb_entry_to_outcome(const qb_entry_t *entry)
{
    qbid_outcome_t outcome = {
        .size = sizeof outcome,
        .present = entry->out_of_memory ? QBID_OUTCOME_OUT_OF_MEMORY : 0,
        .ending = (int32_t)entry->ending,
    };
    uint32_t *bits = &outcome.present;
    outcome.submit = qb_outcome_note(bits, QBID_OUTCOME_SUBMIT, entry->submit);
    outcome.eligible =
        qb_outcome_note(bits, QBID_OUTCOME_ELIGIBLE, entry->eligible);
    outcome.start = qb_outcome_note(bits, QBID_OUTCOME_START, entry->start);
    outcome.end = qb_outcome_note(bits, QBID_OUTCOME_END, entry->end);
    outcome.run_time =
        qb_outcome_note(bits, QBID_OUTCOME_RUN_TIME, entry->run_time);
    outcome.cpu_time =
        qb_outcome_note(bits, QBID_OUTCOME_CPU_TIME, entry->cpu_time);
    outcome.cpus = note_amount(bits, QBID_OUTCOME_CPUS, entry->given.cpus);
    outcome.nodes = note_amount(bits, QBID_OUTCOME_NODES, entry->given.nodes);
    outcome.gpus = note_amount(bits, QBID_OUTCOME_GPUS, entry->given.gpus);
    outcome.given_memory =
        note_amount(bits, QBID_OUTCOME_GIVEN_MEMORY, entry->given.memory);
    outcome.memory = note_amount(bits, QBID_OUTCOME_MEMORY, entry->used_memory);
    return outcome;
}
