#include "advise/result.h"

#include "common/answer.h"
#include "common/errors.h"
#include "common/units.h"

#include <math.h>
#include <string.h>

/* Amounts are shown in core-hours and GiB-hours. */
static const struct {
    const char *key, *unit;
    double seconds;
} resources[] = {{"time", "core-hours", HOUR},
                 {"memory", "GiB-hours", GIB *HOUR}};

/* These add up over kinds. */
static const char *const sums[] = {
    "jobs",         "advised_jobs", "too_little",   "requested_hours",
    "wasted_hours", "freed_hours",  "to_gain_hours"};

static double or_unknown(double value)
{
    return value > 0 ? value : NAN;
}

void advise_set_spelling(json_t *object, const char *key, double amount,
                         bool is_time)
{
    char text[64];
    double seconds = ceil(amount), days = floor(seconds / DAY);
    int length =
        days > 0 ? g_snprintf(text, sizeof text / 2, "%.0f-", days) : 0;
    if (is_time)
        g_snprintf(text + MIN(length, (int)sizeof text / 2), sizeof text / 2,
                   "%02.0f:%02.0f:%02.0f", fmod(floor(seconds / HOUR), 24),
                   fmod(floor(seconds / MINUTE), 60), fmod(seconds, 60));
    else if (fmod(amount, GIB) == 0)
        g_snprintf(text, sizeof text, "%.0fG", amount / GIB);
    else
        g_snprintf(text, sizeof text, "%.0fM", ceil(amount / MIB));
    set_text(object, key, amount > 0 ? text : NULL);
}

static json_t *describe_request(const qbid_request_advice_t *advice,
                                size_t resource)
{
    const qbid_usage_t *usage = &advice->usage;
    double unit = resources[resource].seconds;
    bool gains = advice->verdict == QBID_ADVICE_LOWER && advice->requested > 0;
    json_t *part = json_object();
    set_text(part, "verdict",
             qbid_verdict_name((qbid_verdict_t)advice->verdict));
    set_figure(part, "requested", or_unknown(advice->requested));
    set_figure(part, "advised", or_unknown(advice->advised));
    advise_set_spelling(part, "ask_for", advice->advised, resource == 0);
    set_figure(part, "peak", or_unknown(advice->peak));
    set_figure(part, "jobs", (double)usage->jobs);
    set_figure(part, "advised_jobs", (double)usage->advised);
    set_figure(part, "too_little", (double)usage->too_little);
    set_figure(part, "requested_hours", usage->requested / unit);
    set_figure(part, "wasted_hours", (usage->requested - usage->used) / unit);
    set_figure(part, "freed_hours", usage->freed / unit);
    set_figure(part, "to_gain_hours",
               gains ? usage->requested *
                           (1 - advice->advised / advice->requested) / unit
                     : 0);
    return part;
}

static json_t *describe_kind(const qbid_job_t *job, const qbid_advice_t *advice)
{
    static const struct {
        const char *key;
        qbid_job_text_t field;
    } texts[] = {{"user", QBID_JOB_USER},
                 {"account", QBID_JOB_PROJECT},
                 {"queue", QBID_JOB_QUEUE},
                 {"name", QBID_JOB_NAME},
                 {"executable", QBID_JOB_EXECUTABLE}};
    json_t *kind = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *text = qbid_job_text(job, texts[i].field);
        set_text(kind, texts[i].key, *text ? text : NULL);
    }
    set_figure(kind, "cpus", qbid_job_number(job, QBID_JOB_CPUS, NAN));
    set_figure(kind, "nodes", qbid_job_number(job, QBID_JOB_NODES, NAN));
    set_figure(kind, "gpus", qbid_job_number(job, QBID_JOB_GPUS, NAN));
    json_object_set_new(kind, "time", describe_request(&advice->time, 0));
    json_object_set_new(kind, "memory", describe_request(&advice->memory, 1));
    return kind;
}

static GPtrArray *list_kinds(const qbid_advisor_t *advisor, double now,
                             const char *user)
{
    GPtrArray *kinds = g_ptr_array_new();
    qbid_job_t *job = NULL;
    qbid_advice_t advice = {.size = sizeof advice};
    qbid_error_t err;
    qbid_status_t status = qbid_job_new(&job, &err);
    uint64_t cursor = 0;
    while (status == QBID_OK && (status = qbid_advisor_next_kind(
                                     advisor, &cursor, job, &err)) == QBID_OK) {
        if (user && strcmp(user, qbid_job_text(job, QBID_JOB_USER)) != 0)
            continue;
        status = qbid_advisor_advise(advisor, job, now, &advice, &err);
        if (advice.time.usage.jobs)
            g_ptr_array_add(kinds, describe_kind(job, &advice));
    }
    if (status != QBID_DONE)
        die_input("%s", err.message);
    qbid_job_free(job);
    return kinds;
}

static void add_to(json_t *total, const json_t *kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        const json_t *part = json_object_get(kind, resources[i].key);
        if (!json_object_get(total, resources[i].key))
            json_object_set_new(total, resources[i].key, json_object());
        json_t *sum = json_object_get(total, resources[i].key);
        for (size_t key = 0; key < G_N_ELEMENTS(sums); key++)
            set_figure(sum, sums[key],
                       fmax(get_figure(sum, sums[key]), 0) +
                           get_figure(part, sums[key]));
        set_figure(sum, "wasted_share",
                   get_figure(sum, "wasted_hours") /
                       get_figure(sum, "requested_hours"));
        set_figure(sum, "freed_share",
                   get_figure(sum, "freed_hours") /
                       get_figure(sum, "requested_hours"));
    }
}

/* A row's share of all that is to gain, or was wasted, of time and of memory.
 */
static double share_of(const json_t *row, const json_t *total, const char *key)
{
    double share = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++)
        share +=
            fmax(get_figure(json_object_get(row, resources[i].key), key) /
                     get_figure(json_object_get(total, resources[i].key), key),
                 0);
    return share;
}

static gint compare_gains(gconstpointer left, gconstpointer right,
                          gpointer total)
{
    static const char *const keys[] = {"to_gain_hours", "wasted_hours", "jobs"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        double a = share_of(*(json_t *const *)left, total, keys[i]);
        double b = share_of(*(json_t *const *)right, total, keys[i]);
        if (a != b)
            return a > b ? -1 : 1;
    }
    return 0;
}

/* Takes the rows over, and lists them with the most to gain first. */
static void set_ranked(json_t *result, const char *key, GPtrArray *rows)
{
    g_ptr_array_sort_with_data(rows, compare_gains, result);
    json_t *list = json_array();
    for (size_t i = 0; i < rows->len; i++)
        json_array_append_new(list, rows->pdata[i]);
    json_object_set_new(result, key, list);
    g_ptr_array_unref(rows);
}

static GPtrArray *group_by(const GPtrArray *kinds, const char *key)
{
    GPtrArray *groups = g_ptr_array_new();
    json_t *by_name = json_object();
    for (size_t i = 0; i < kinds->len; i++) {
        const char *name = get_text(kinds->pdata[i], key);
        if (!*name)
            continue;
        if (!json_object_get(by_name, name)) {
            json_t *group = json_pack("{ss}", key, name);
            json_object_set(by_name, name, group);
            g_ptr_array_add(groups, group);
        }
        add_to(json_object_get(by_name, name), kinds->pdata[i]);
    }
    json_decref(by_name);
    return groups;
}

static void answer_for(json_t *result, size_t resource)
{
    const char *name = resources[resource].key;
    const json_t *total = json_object_get(result, name);
    double advised = get_figure(total, "advised_jobs");
    bool has_requests = get_figure(total, "requested_hours") > 0;
    if (has_requests)
        answer_add(result,
                   "Jobs left %s of the %s that they asked for unused, which "
                   "is %s %s.",
                   percent_words(get_figure(total, "wasted_share")), name,
                   number_words(get_figure(total, "wasted_hours"), 0),
                   resources[resource].unit);
    if (advised > 0 && get_figure(total, "freed_share") > 0)
        answer_add(result,
                   "The advice at each submit would have cut the requested %s "
                   "by %s, and "
                   "been too little for %s of %s.",
                   name, percent_words(get_figure(total, "freed_share")),
                   number_words(get_figure(total, "too_little"), 0),
                   count_words(advised, "advised job"));
    else if (advised > 0)
        answer_add(result,
                   "Where a job had no limit on %s, the advised one would have "
                   "been too little for %s of %s.",
                   name, number_words(get_figure(total, "too_little"), 0),
                   count_words(advised, "job"));
}

static void add_answer(json_t *result, const GPtrArray *kinds)
{
    double changes = 0, withheld = 0;
    for (size_t i = 0; i < kinds->len; i++) {
        const char *time =
            get_text(json_object_get(kinds->pdata[i], "time"), "verdict");
        const char *memory =
            get_text(json_object_get(kinds->pdata[i], "memory"), "verdict");
        changes += advise_is_change(time) || advise_is_change(memory);
        withheld += strcmp(time, "withheld") == 0 && strcmp(memory, time) == 0;
    }
    answer_add(result,
               "Of %s of job, %s should change a request, and %s ran too "
               "seldom to tell.",
               count_words(kinds->len, "kind"), number_words(changes, 0),
               number_words(withheld, 0));
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++)
        answer_for(result, i);
}

bool advise_is_change(const char *verdict)
{
    return strcmp(verdict, "lower") == 0 || strcmp(verdict, "raise") == 0;
}

json_t *advise_summarise(const qbid_advisor_t *advisor, const log_t *log,
                         const char *user)
{
    qbid_advisor_info_t info = {.size = sizeof info};
    qbid_error_t err;
    check_input(qbid_advisor_info(advisor, &info, &err), &err);
    if (info.forgotten_kinds)
        remark("left out the %s of job that ran longest ago; --set max-kinds=N "
               "keeps more",
               count_words((double)info.forgotten_kinds, "kind"));
    GPtrArray *kinds = list_kinds(advisor, info.last_end, user);
    if (!kinds->len)
        die_input("%s: no job%s%s has a run time above 0", log->title,
                  user ? " of the user " : "", user ? user : "");

    json_t *result = json_pack("{so}", "log", log_describe(log));
    set_text(result, "user", user);
    for (size_t i = 0; i < kinds->len; i++)
        add_to(result, kinds->pdata[i]);
    if (!user) {
        set_figure(result, "advised_jobs", (double)info.advised);
        set_figure(result, "cut_short", (double)info.cut_short);
    }
    add_answer(result, kinds);
    set_ranked(result, "users", group_by(kinds, "user"));
    set_ranked(result, "accounts", group_by(kinds, "account"));
    set_ranked(result, "kinds", kinds);
    return result;
}
