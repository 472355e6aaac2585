#include "profile/neural/history.h"

#include "core/collections/hash.h"
#include "core/numeric.h"
#include "core/text/text.h"
#include "job/job.h"

#include <math.h>
#include <string.h>

#define OPEN_HORIZON (60 * QB_SECONDS_PER_DAY)
#define LONGEST_HORIZON (10 * 365 * QB_SECONDS_PER_DAY)
#define OPEN_MEMORY_HORIZON 0x1p28 /* 256 TiB. */
#define BURST_SECONDS 60
#define RECENT_JOBS 48
#define ENOUGH_REPEATS 96
#define MOST_REPEATS 216
#define AVERAGE_RATE 0.1F
#define AT_LIMIT 0.98

double qb_neural_horizon(qb_profile_target_t target, double request)
{
    if (request > 0)
        return qb_clamp(request, 1, LONGEST_HORIZON);
    return target == QB_PROFILE_MEMORY ? OPEN_MEMORY_HORIZON : OPEN_HORIZON;
}

float qb_rough_log1p(double x)
{
    float value = (float)(1 + qb_clamp(x, 0, QB_MAX_MAGNITUDE));
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    float exponent = (float)((int32_t)(bits >> 23) - 127);
    float rest = (float)(bits & 0x7fffff) * 0x1p-23F;
    return exponent * (float)QB_LN2 +
           rest * (0.986F + rest * (-0.4027F + rest * 0.1098F));
}

static int16_t to_attr(double value)
{
    double units = qb_clamp(value / QB_ATTR_UNIT, -INT16_MAX, INT16_MAX);
    return (int16_t)(units < 0 ? units - 0.5 : units + 0.5);
}

static int16_t low_bits(uint64_t bits)
{
    return (int16_t)((int32_t)(bits & UINT16_MAX) + INT16_MIN);
}

static bool is_letter(char c)
{
    return (qb_lower(c) >= 'a' && qb_lower(c) <= 'z') ||
           (unsigned char)c > INT8_MAX;
}

/* One step of FNV-1a. */
static uint64_t hash_byte(uint64_t hash, char byte)
{
    return (hash ^ (unsigned char)byte) * 0x100000001b3U;
}

/* "run_007.sh" and "run_8.sh" share a stem, and a first word with "run-b". */
static void describe_name(const qbid_job_t *job, qb_neural_attrs_t *attrs)
{
    uint64_t program = qb_hash_text(qb_job_text(job, QBID_JOB_EXECUTABLE));
    const char *name = qb_job_text(job, QBID_JOB_NAME);
    uint64_t whole = program;
    uint64_t stem = program;
    uint64_t word = program;
    uint64_t counter = 0;
    bool in_first_word = true;
    bool in_number = false;
    for (const char *c = name; *c; c++) {
        whole = hash_byte(whole, *c);
        in_first_word = in_first_word && is_letter(*c);
        if (in_first_word)
            word = hash_byte(word, *c);
        if (qb_is_digit(*c))
            counter = (in_number ? 10 * counter : 0) + (uint64_t)(*c - '0');
        else
            stem = hash_byte(stem, *c);
        in_number = qb_is_digit(*c);
    }
    attrs->of[QB_ATTR_NAME] = low_bits(qb_hash_mix(whole));
    attrs->of[QB_ATTR_STEM] = low_bits(qb_hash_mix(stem));
    attrs->of[QB_ATTR_FIRST_WORD] = low_bits(qb_hash_mix(word));
    attrs->of[QB_ATTR_COUNTER] = low_bits(counter);
}

static void describe_request(const qb_profile_query_t *query,
                             qb_neural_attrs_t *job)
{
    uint64_t place =
        qb_hash_number(qb_hash_text(qb_job_text(query->job, QBID_JOB_QUEUE)),
                       qb_job_number(query->job, QBID_JOB_MEMORY, 0));
    uint64_t size = qb_hash_number(
        qb_hash_number(place, qb_job_number(query->job, QBID_JOB_GPUS, 0)),
        query->cpus);
    job->of[QB_ATTR_PLACE] = low_bits(place);
    job->of[QB_ATTR_SIGNATURE] = low_bits(
        qb_hash_number(size, qb_job_number(query->job, QBID_JOB_WALL_TIME, 0)));
    job->of[QB_ATTR_REQUEST] =
        to_attr(qb_log(qb_neural_horizon(query->target, query->request)));
    job->of[QB_ATTR_CPUS] = to_attr(qb_rough_log1p(query->cpus - 1));
}

static bool leaves_place_open(const qbid_job_t *job)
{
    const char *queue = qb_job_text(job, QBID_JOB_QUEUE);
    return !*queue || strchr(queue, ',') || !qb_job_has(job, QBID_JOB_MEMORY);
}

/*
 * A scheduler fills in the queue and memory that a job leaves open, and its log
 * has the result. Such a job is taken to go where the last one like it went.
 */
static void assume_place(const qb_neural_history_t *history,
                         qb_neural_attrs_t *job)
{
    uint32_t count = qb_history_count(history);
    uint16_t same = 0;
    for (size_t slot = 0; slot < QB_HISTORY; slot++)
        same += history->attrs[QB_ATTR_SIGNATURE][slot] ==
                job->of[QB_ATTR_SIGNATURE];
    for (size_t i = 0; !same && i < count; i++) {
        size_t slot = history->order[i];
        same =
            history->attrs[QB_ATTR_STEM][slot] == job->of[QB_ATTR_STEM] &&
            history->attrs[QB_ATTR_REQUEST][slot] == job->of[QB_ATTR_REQUEST] &&
            history->attrs[QB_ATTR_CPUS][slot] == job->of[QB_ATTR_CPUS];
        if (same) {
            job->of[QB_ATTR_PLACE] = history->attrs[QB_ATTR_PLACE][slot];
            job->of[QB_ATTR_SIGNATURE] =
                history->attrs[QB_ATTR_SIGNATURE][slot];
        }
    }
}

static void describe_submits(const qb_neural_history_t *history,
                             const qb_profile_query_t *query,
                             qb_neural_attrs_t *job)
{
    uint64_t recent = 0;
    for (size_t i = 0; i < QB_COUNT(history->signatures); i++)
        recent = recent << 16 | (uint16_t)history->signatures[i];
    job->of[QB_ATTR_AFTER_ONE] = history->signatures[0];
    job->of[QB_ATTR_AFTER_THREE] = low_bits(qb_hash_mix(recent));
    job->of[QB_ATTR_SEQUENCE] = low_bits(history->submitted);

    const qb_neural_attrs_t *previous =
        history->submitted ? &history->previous : job;
    job->previous_request = previous->of[QB_ATTR_REQUEST];
    job->previous_cpus = previous->of[QB_ATTR_CPUS];

    double gap = query->now - history->last_submit;
    bool in_burst = history->submitted > 0 && gap < BURST_SECONDS;
    int16_t burst = history->previous.of[QB_ATTR_BURST];
    job->of[QB_ATTR_BURST] =
        (int16_t)(in_burst ? burst + (burst < INT16_MAX) : 0);
    job->of[QB_ATTR_GAP] =
        to_attr(history->submitted > 0 ? qb_rough_log1p(gap) : QB_LOG_FOREVER);
}

void qb_history_describe(const qb_neural_history_t *history,
                         const qb_profile_query_t *query,
                         qb_neural_attrs_t *job)
{
    describe_name(query->job, job);
    describe_request(query, job);
    if (query->target == QB_PROFILE_RUN_TIME && leaves_place_open(query->job))
        assume_place(history, job);
    describe_submits(history, query, job);

    uint32_t newest = qb_history_newest(history);
    job->of[QB_ATTR_THINK] = to_attr(
        history->finished ? qb_rough_log1p(query->now - history->ends[newest])
                          : QB_LOG_FOREVER);
    job->of[QB_ATTR_PREVIOUS_RUN] = history->attrs[QB_ATTR_RUN][newest];
    job->of[QB_ATTR_LOAD] = to_attr(qb_rough_log1p((double)query->in_flight));

    double days = query->local / QB_SECONDS_PER_DAY;
    job->of[QB_ATTR_DAY_TIME] =
        low_bits((uint64_t)((days - floor(days)) * 0x1p16));
}

uint32_t qb_history_burst_ends(const qb_neural_history_t *history,
                               const qb_neural_attrs_t *job)
{
    uint16_t first =
        (uint16_t)(job->of[QB_ATTR_SEQUENCE] - job->of[QB_ATTR_BURST]);
    uint16_t submits = (uint16_t)(low_bits(history->submitted) - first);
    if (!submits)
        return 0;
    uint16_t count = (uint16_t)qb_history_count(history), ends = 0;
    for (uint16_t slot = 0; slot < QB_HISTORY; slot++)
        ends += (slot < count) &
                ((uint16_t)(history->attrs[QB_ATTR_SEQUENCE][slot] - first) <
                 submits);
    return ends;
}

void qb_history_submit(qb_neural_history_t *history,
                       const qb_neural_attrs_t *job, double now)
{
    history->submitted++;
    history->last_submit = now;
    history->previous = *job;
    history->signatures[2] = history->signatures[1];
    history->signatures[1] = history->signatures[0];
    history->signatures[0] = job->of[QB_ATTR_SIGNATURE];
}

static uint32_t task_key(qbid_ticket_t ticket, uint32_t task)
{
    return (uint32_t)qb_hash_add(ticket, task);
}

void qb_history_start(qb_neural_history_t *history,
                      const qb_neural_attrs_t *job, qbid_ticket_t ticket,
                      uint32_t task, double now)
{
    if (history->running_count < QB_RUNNING)
        history->running[history->running_count++] = (qb_neural_running_t){
            .start = now,
            .key = task_key(ticket, task),
            .signature = job->of[QB_ATTR_SIGNATURE],
        };
}

void qb_history_stop(qb_neural_history_t *history, qbid_ticket_t ticket,
                     uint32_t task)
{
    uint32_t key = task_key(ticket, task);
    for (uint32_t i = 0; i < history->running_count; i++) {
        if (history->running[i].key == key) {
            history->running_count--;
            memmove(&history->running[i], &history->running[i + 1],
                    (history->running_count - i) * sizeof *history->running);
            return;
        }
    }
}

static double estimate_of(const qb_profile_result_t *result)
{
    return result->estimate > 0 ? result->estimate : result->actual;
}

static void update_averages(qb_neural_history_t *history, uint32_t slot,
                            const qb_profile_result_t *result)
{
    float run = qb_attr_value(history->attrs[QB_ATTR_RUN][slot]);
    const float latest[QB_AVERAGES] = {
        [QB_AVERAGE_ACCURACY] =
            (float)qb_profile_accuracy(estimate_of(result), result->actual),
        [QB_AVERAGE_ERROR] = qb_attr_value(history->attrs[QB_ATTR_ERROR][slot]),
        [QB_AVERAGE_RUN] = run,
        [QB_AVERAGE_SLACK] =
            qb_attr_value(history->attrs[QB_ATTR_REQUEST][slot]) - run,
        [QB_AVERAGE_LIMIT] =
            (float)(result->actual >=
                    AT_LIMIT *
                        qb_neural_horizon(result->target, result->request)),
        [QB_AVERAGE_FAILURE] = (float)(result->ending == QBID_FAILED),
    };
    float rate =
        (float)qb_max(AVERAGE_RATE, 1 / ((double)history->finished + 1));
    /* The tiny term keeps a fading mean out of the slow subnormal range. */
    for (size_t i = 0; i < QB_AVERAGES; i++)
        history->averages[i] +=
            rate * (latest[i] - history->averages[i] + 1e-20F);
}

/* Against what a forecast knows: the request's processors and its limit. */
static int16_t efficiency(const qb_neural_attrs_t *job,
                          const qb_profile_result_t *result)
{
    /* A job that stopped early may not have reached its usual memory. */
    if (result->target == QB_PROFILE_MEMORY)
        return to_attr(qb_rough_log1p(result->run_time) - 6);
    if (result->cpu_time < 0)
        return QB_NO_EFFICIENCY;
    double busy = qb_max(result->cpu_time / qb_max(result->actual, 1), 1e-6);
    return to_attr(qb_log(busy) - qb_attr_value(job->of[QB_ATTR_CPUS]));
}

static bool are_repeats(const qb_neural_history_t *history, size_t a, size_t b)
{
    const int16_t *signatures = history->attrs[QB_ATTR_SIGNATURE];
    const int16_t *stems = history->attrs[QB_ATTR_STEM];
    return ((signatures[a] ^ signatures[b]) | (stems[a] ^ stems[b])) == 0;
}

static uint32_t count_repeats(const qb_neural_history_t *history, size_t slot)
{
    uint16_t repeats = 0;
    for (size_t other = 0; other < QB_HISTORY; other++)
        repeats += are_repeats(history, other, slot);
    return repeats;
}

/*
 * The job that has just ceased to be recent may be forgotten at once, the more
 * likely the more repeats it has. Otherwise the oldest job goes, or the oldest
 * repeat if they crowd the history. So a thousand tasks do not wipe out the
 * rest.
 */
static uint32_t position_to_forget(const qb_neural_history_t *history)
{
    uint32_t slot = history->order[RECENT_JOBS];
    uint32_t repeats = count_repeats(history, slot);
    if (qb_hash_mix(history->finished) % repeats >= ENOUGH_REPEATS)
        return RECENT_JOBS;
    uint32_t position = QB_HISTORY - 1;
    if (repeats > MOST_REPEATS)
        while (!are_repeats(history, history->order[position], slot))
            position--;
    return position;
}

static uint32_t take_slot(qb_neural_history_t *history)
{
    uint32_t position = qb_history_count(history);
    uint8_t slot = (uint8_t)position;
    if (position == QB_HISTORY) {
        position = position_to_forget(history);
        slot = history->order[position];
    }
    memmove(history->order + 1, history->order, position);
    history->order[0] = slot;
    return slot;
}

void qb_history_finish(qb_neural_history_t *history,
                       const qb_neural_attrs_t *job,
                       const qb_profile_result_t *result)
{
    uint32_t slot = take_slot(history);
    for (size_t attr = 0; attr < QB_SUBMIT_ATTRS; attr++)
        history->attrs[attr][slot] = job->of[attr];
    double run = qb_log(qb_clamp(
        result->actual, 1, qb_neural_horizon(result->target, result->request)));
    history->attrs[QB_ATTR_RUN][slot] = to_attr(run);
    history->attrs[QB_ATTR_ENDING][slot] = (int16_t)result->ending;
    history->attrs[QB_ATTR_EFFICIENCY][slot] = efficiency(job, result);
    history->attrs[QB_ATTR_ERROR][slot] =
        to_attr(run - qb_rough_log1p(estimate_of(result) - 1));
    history->ends[slot] = result->end;

    qb_neural_summary_t *summary = &history->summaries[slot];
    *summary = (qb_neural_summary_t){
        .run_time = (float)result->actual,
        .request = (float)result->request,
        .cpus = (float)result->cpus,
    };
    memcpy(summary->id, result->id, strnlen(result->id, QB_NEURAL_ID_SIZE - 1));

    update_averages(history, slot, result);
    history->finished++;
}
