#include "policy/names.h"

#include "core/numeric.h"
#include "core/text/text.h"
#include "job/details.h"
#include "job/needs.h"

#include <math.h>

/* Bounded slowdown does not count a run as shorter than this. */
#define SHORTEST_RUN 10.0
/* Monday is 1, and 1 January 1970 was a Thursday. */
#define FIRST_WEEKDAY 4

typedef enum variable {
    DURATION,
    MAX_BID,
    TASKS,
    EXCLUSIVE,
    NOW,
    HOUR,
    WEEKDAY,
    USER_JOBS,
    PRICE,
    WAIT,
    RUN_TIME,
    FLOW_TIME,
    SLOWDOWN,
    LATENESS,
    PAYMENT
} variable_t;

static const struct {
    const char *name;
    bool is_time;
} variables[] = {
    [DURATION] = {"duration", true},
    [MAX_BID] = {"max_bid", false},
    [TASKS] = {"tasks", false},
    [EXCLUSIVE] = {"exclusive", false},
    [NOW] = {"now", true},
    [HOUR] = {"hour", false},
    [WEEKDAY] = {"weekday", false},
    [USER_JOBS] = {"user_jobs", false},
    [PRICE] = {"price", false},
    [WAIT] = {"wait", true},
    [RUN_TIME] = {"run_time", true},
    [FLOW_TIME] = {"flow_time", true},
    [SLOWDOWN] = {"slowdown", false},
    [LATENESS] = {"lateness", true},
    [PAYMENT] = {"payment", false},
};

/* Slurm's words. */
static const char *const synonyms[QB_JOB_TEXTS] = {
    [QBID_JOB_PROJECT] = "account", [QBID_JOB_QUEUE] = "partition"};

static bool is_time_field(qbid_job_number_t field)
{
    return field == QBID_JOB_WALL_TIME || field == QBID_JOB_CPU_TIME ||
           field == QBID_JOB_BID_VALIDITY || field == QBID_JOB_DEADLINE ||
           field == QBID_JOB_EARLIEST_START;
}

bool qb_policy_name_find(const char *text, size_t length,
                         qb_policy_name_t *name)
{
    /* Variables first: some add a default to the job's field of that name. */
    for (uint32_t i = 0; i < QB_COUNT(variables); i++)
        if (qb_is_word(text, length, variables[i].name)) {
            *name =
                (qb_policy_name_t){QB_NAME_VARIABLE, i, variables[i].is_time,
                                   i >= PRICE, i == EXCLUSIVE};
            return true;
        }
    for (qbid_job_number_t field = 0; field < QB_JOB_NUMBERS; field++)
        if (qb_is_word(text, length, qb_job_number_name(field))) {
            *name = (qb_policy_name_t){QB_NAME_JOB_NUMBER, field,
                                       is_time_field(field), false};
            return true;
        }
    for (qbid_job_text_t field = 0; field < QB_JOB_TEXTS; field++)
        if (qb_is_word(text, length, qb_job_text_name(field)) ||
            (synonyms[field] && qb_is_word(text, length, synonyms[field]))) {
            *name = (qb_policy_name_t){QB_NAME_TEXT, field, false, false};
            return true;
        }
    return false;
}

const char *qb_policy_variable_name(uint32_t index)
{
    return variables[index].name;
}

double qb_policy_job_number(const qbid_job_t *job, qbid_job_number_t field,
                            qb_policy_defaults_t defaults)
{
    double value = qb_job_total(job, field);
    if (!isnan(value))
        return value;
    if (field == QBID_JOB_WALL_TIME || field == QBID_JOB_CPU_TIME)
        return defaults || job->unlimited >> field & 1 ? INFINITY : NAN;
    if (defaults != QB_POLICY_SMALLEST_JOB)
        return NAN;
    if (field == QBID_JOB_CPUS || field == QBID_JOB_NODES)
        return 1;
    return field == QBID_JOB_GPUS ? 0 : NAN;
}

static double fact(const qbid_facts_t *facts, uint32_t bit, double value)
{
    return facts->present & bit ? value : NAN;
}

static double local_days(const qbid_facts_t *facts)
{
    return floor((facts->now + facts->utc_offset) / QB_SECONDS_PER_DAY);
}

static double hour_of_day(const qbid_facts_t *facts)
{
    double seconds =
        facts->now + facts->utc_offset - local_days(facts) * QB_SECONDS_PER_DAY;
    return floor(seconds / QB_SECONDS_PER_HOUR);
}

static double weekday(const qbid_facts_t *facts)
{
    double since_monday = local_days(facts) + FIRST_WEEKDAY - 1;
    return since_monday - 7 * floor(since_monday / 7) + 1;
}

static double flow_time(const qbid_facts_t *facts)
{
    return fact(facts, QBID_FACT_WAIT, facts->wait) +
           fact(facts, QBID_FACT_RUN_TIME, facts->run_time);
}

/* Unlike qb_max(), this keeps an unknown value unknown. */
static double at_least(double value, double least)
{
    return value < least ? least : value;
}

static double lateness(const qbid_job_t *job, const qbid_facts_t *facts)
{
    if (!qb_job_has(job, QBID_JOB_DEADLINE))
        return 0;
    return at_least(fact(facts, QBID_FACT_NOW, facts->now) -
                        job->numbers[QBID_JOB_DEADLINE],
                    0);
}

double qb_policy_variable_value(uint32_t index, const qbid_job_t *job,
                                const qbid_facts_t *facts,
                                qb_policy_defaults_t defaults)
{
    switch ((variable_t)index) {
    case DURATION:
        return qb_job_number(
            job, QBID_JOB_DURATION,
            qb_policy_job_number(job, QBID_JOB_WALL_TIME, defaults));
    case MAX_BID:
        return qb_job_number(
            job, QBID_JOB_MAX_BID,
            qb_policy_job_number(job, QBID_JOB_VALUATION, defaults));
    case TASKS:
        return qb_job_number(job, QBID_JOB_TASKS, 1);
    case EXCLUSIVE:
        return qb_job_any_number(job, QBID_JOB_EXCLUSIVE) == 1;
    case NOW:
        return fact(facts, QBID_FACT_NOW, facts->now);
    case HOUR:
        return fact(facts, QBID_FACT_NOW, hour_of_day(facts));
    case WEEKDAY:
        return fact(facts, QBID_FACT_NOW, weekday(facts));
    case USER_JOBS:
        return fact(facts, QBID_FACT_USER_JOBS, facts->user_jobs);
    case PRICE:
        return facts->present & QBID_FACT_PRICE
                   ? facts->price
                   : qb_policy_job_number(job, QBID_JOB_VALUATION, defaults);
    case WAIT:
        return fact(facts, QBID_FACT_WAIT, facts->wait);
    case RUN_TIME:
        return fact(facts, QBID_FACT_RUN_TIME, facts->run_time);
    case FLOW_TIME:
        return flow_time(facts);
    case SLOWDOWN:
        return at_least(
            flow_time(facts) / qb_max(facts->run_time, SHORTEST_RUN), 1);
    case LATENESS:
        return lateness(job, facts);
    case PAYMENT:
        break;
    }
    return facts->payment;
}
