/* The result of a replay in sentences: first its trust, then its answer. */
#include "common/answer.h"
#include "replay/replay.h"

#include <math.h>

/* A mean wait that changes by a smaller share, or fewer seconds, has stayed. */
#define NO_CHANGE 0.005
#define LEAST_CHANGE 1.0

static void G_GNUC_PRINTF(2, 3)
    add_sentence(json_t *sentences, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = g_strdup_vprintf(pattern, arguments);
    va_end(arguments);
    json_array_append_new(sentences, json_text(text));
    g_free(text);
}

static const char *wait_words(const json_t *object, const char *key)
{
    return duration_words(get_figure(object, key));
}

/* Use g_free. */
static char *partition_clause(const json_t *trust)
{
    const json_t *rows = json_object_get(trust, "by_partition");
    size_t close = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        close +=
            json_is_true(json_object_get(json_array_get(rows, i), "close"));
    if (json_array_size(rows) < 2)
        return g_strdup("");
    return g_strdup_printf(
        ", and it is within a factor of 2 in %zu of %zu partitions", close,
        json_array_size(rows));
}

static void answer_trust(json_t *result)
{
    const json_t *trust = json_object_get(result, "trust");
    const char *verdict = get_text(trust, "verdict");
    if (g_str_equal(verdict, "unknown")) {
        answer_add(result, "The log has no waits against which to check the "
                           "model of its scheduler, "
                           "so this comparison describes a model and perhaps "
                           "not your cluster.");
        return;
    }
    const char *opening = "The model of your scheduler is close to the log";
    if (g_str_equal(verdict, "far"))
        opening = json_is_true(json_object_get(trust, "close"))
                      ? "The model of your scheduler is more than a factor of "
                        "2 off on the later half of "
                        "the log, so this comparison describes a model and not "
                        "your cluster. It is nearer on the whole log"
                      : "The model of your scheduler is more than a factor of "
                        "2 off the log, so this "
                        "comparison describes a model and not your cluster";
    char *partitions = partition_clause(trust);
    answer_add(result,
               "%s: its mean wait is %s against a logged %s, its 90th "
               "percentile is %s against %s%s.",
               opening, wait_words(trust, "model_wait"),
               wait_words(trust, "logged_wait"),
               wait_words(trust, "model_90th"),
               wait_words(trust, "logged_90th"), partitions);
    g_free(partitions);
}

/* What is tried, as in "With the default planner and 1.2 times the load". */
static char *name_the_change(const study_t *study)
{
    const replay_request_t *request = study->request;
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    if (g_str_equal(study->after->name, "slurm"))
        g_ptr_array_add(parts, g_strdup("the Slurm service"));
    else if (!g_str_equal(study->after->name, "site"))
        g_ptr_array_add(parts,
                        g_strdup_printf("the %s planner%s", study->after->name,
                                        study->before == study->model
                                            ? ""
                                            : " in place of easy"));
    if (request->what_if)
        g_ptr_array_add(parts, g_strdup("the changed cluster"));
    if (request->load)
        g_ptr_array_add(parts,
                        g_strdup_printf("%s times the load", request->load));
    if (request->right_size)
        g_ptr_array_add(parts, g_strdup("right-sized requests"));
    if (request->policy && study->before == study->model)
        g_ptr_array_add(parts, g_strdup("the policy"));
    if (request->power_cap && study->before == study->model)
        g_ptr_array_add(parts, g_strdup("the power cap"));
    g_ptr_array_add(parts, NULL);
    char *text = g_strjoinv(" and ", (char **)parts->pdata);
    g_ptr_array_unref(parts);
    return text;
}

static void append_who_pays(GString *text, const json_t *comparison)
{
    const json_t *rows = json_object_get(comparison, "by_cpus");
    const json_t *worst = NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (g_str_equal(get_text(row, "verdict"), "loses") &&
            (!worst || get_figure(row, "change_percent") >
                           get_figure(worst, "change_percent")))
            worst = row;
    }
    if (json_array_size(rows) < 2)
        return;
    if (!worst) {
        g_string_append(text, "; no width of job would wait noticeably longer");
        return;
    }
    const char *width = get_text(worst, "name");
    g_string_append_printf(text, "; jobs of %s processor%s would wait ", width,
                           g_str_equal(width, "1") ? "" : "s");
    if (get_figure(worst, "change_percent") < 1000)
        g_string_append_printf(
            text, "%s longer",
            percent_words(get_figure(worst, "change_percent") / 100));
    else
        g_string_append_printf(text, "%s in place of %s",
                               wait_words(worst, "wait_after"),
                               wait_words(worst, "wait_before"));
}

static void answer_change(const study_t *study, json_t *result)
{
    const json_t *comparison = json_object_get(result, "comparison");
    double before = get_figure(comparison, "wait_before");
    double after = get_figure(comparison, "wait_after");
    char *change = name_the_change(study);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "With %s, the mean wait would ", change);
    if (fabs(after - before) < fmax(NO_CHANGE * before, LEAST_CHANGE))
        g_string_append_printf(text, "stay at %s", duration_words(before));
    else if (after > 10 * before)
        g_string_append_printf(text, "rise %s",
                               duration_change_words(before, after));
    else
        g_string_append_printf(text, "%s by %s, %s",
                               after < before ? "fall" : "rise",
                               percent_words(fabs(after / before - 1)),
                               duration_change_words(before, after));
    append_who_pays(text, comparison);
    double lost = (double)study->info.jobs - first_run(study->after).started;
    if (lost > 0)
        g_string_append_printf(text, "; %s would not run at all",
                               count_words(lost, "job"));
    answer_add(result, "%s.", text->str);
    g_string_free(text, TRUE);
    g_free(change);
}

static const char *size_words(const char *source)
{
    const term_t sources[] = {
        {"option",
         "That size is from --cpus, which makes the machine one pool."},
        {"cluster", "The cluster is from its file."},
        {"header", "That size is from the log's header."},
        {"node lists", "The nodes were inferred from the log's host lists."},
        {"fitted", "That size was inferred: the log's runs overlap, so its "
                   "peak use is too high."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (g_str_equal(sources[i].name, source))
            return sources[i].meaning;
    return "That size was inferred from the log's peak use.";
}

static void name_unmodelled(json_t *sentences, const json_t *machine,
                            const char *where)
{
    const json_t *texts = json_object_get(machine, "not_modelled");
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(texts); i++)
        g_string_append_printf(list, "%s%s", i ? "; " : "",
                               json_string_value(json_array_get(texts, i)));
    if (list->len > 0)
        add_sentence(sentences, "Not modelled%s: %s.", where, list->str);
    g_string_free(list, TRUE);
}

static void describe_inference(const study_t *study, const json_t *site,
                               json_t *sentences)
{
    if (study->research) {
        add_sentence(sentences,
                     "As in published studies, it is one pool, and jobs take "
                     "the processors that they asked for.");
    } else if (!study->file && !study->request->cpus) {
        add_sentence(sentences, "The log shows %s on users, %s, and %s.",
                     count_words((double)json_array_size(
                                     json_object_get(site, "limits")),
                                 "limit"),
                     count_words(get_figure(site, "outages"), "outage"),
                     study->info.fair_share_weight > 0
                         ? "priority by fair share"
                         : "no clear sign of fair share, so priority is taken "
                           "to be by age");
        if (!study->request->write_cluster)
            add_sentence(sentences, "--write-cluster FILE saves this for you "
                                    "to correct and give to --cluster.");
    }
}

static json_t *describe_setting(const study_t *study, const json_t *result)
{
    const json_t *site = json_object_get(result, "site");
    json_t *sentences = json_array();
    double gpus = get_figure(site, "gpus");
    add_sentence(
        sentences, "%s: %s on %s%s%s, at a load of %s.", study->log->title,
        count_words((double)study->info.jobs, "job"),
        count_words(study->info.cpus, "processor"), gpus > 0 ? " and " : "",
        gpus > 0 ? count_words(gpus, "GPU") : "",
        percent_words(study->info.load));
    add_sentence(sentences, "%s", size_words(study->info.cpus_source));
    describe_inference(study, site, sentences);
    name_unmodelled(sentences, site, "");
    if (study->what_if)
        add_sentence(sentences, "The what-if has %s, at a load of %s.",
                     count_words(study->changed_info.cpus, "processor"),
                     percent_words(study->changed_info.load));
    if (study->changed_file)
        name_unmodelled(sentences, json_object_get(result, "what_if"),
                        " there");
    if (study->info.too_wide > 0)
        add_sentence(sentences, "The machine can never run %s of the log.",
                     count_words((double)study->info.too_wide, "job"));
    if (study->info.held_jobs > 0)
        add_sentence(sentences,
                     "Waits count from when a job became eligible, which for "
                     "%s is after the submit.",
                     count_words((double)study->info.held_jobs, "job"));
    if (study->info.assumed_request > 0)
        add_sentence(sentences,
                     "Jobs without a requested time ask for %s, the longest "
                     "run in the log.",
                     duration_words(study->info.assumed_request));
    if (study->seeds > 1)
        add_sentence(sentences,
                     "Figures are means of %zu runs, all but one with submits "
                     "delayed by up to %s.",
                     study->seeds, duration_words(study->info.shake));
    return sentences;
}

static json_t *describe_trust(const study_t *study, const json_t *trust)
{
    json_t *sentences = json_array();
    const json_t *later = json_object_get(trust, "held_out");
    if (later)
        add_sentence(
            sentences,
            "The model was fitted to the waits of the first %s. On the others, "
            "its mean wait is "
            "%s against a logged %s, and its 90th percentile is %s against %s.",
            count_words((double)study->info.fitted_jobs, "job"),
            wait_words(later, "model_wait"), wait_words(later, "logged_wait"),
            wait_words(later, "model_90th"), wait_words(later, "logged_90th"));
    const json_t *rows = json_object_get(trust, "by_partition");
    const json_t *furthest = NULL;
    double widest_gap = -1;
    for (size_t i = 0; i < json_array_size(rows) && json_array_size(rows) > 1;
         i++) {
        const json_t *row = json_array_get(rows, i);
        double gap =
            get_figure(row, "jobs") * fabs(get_figure(row, "model_wait") -
                                           get_figure(row, "logged_wait"));
        if (gap > widest_gap) {
            widest_gap = gap;
            furthest = row;
        }
    }
    if (furthest)
        add_sentence(sentences,
                     "The partition that adds most to the difference is '%s', "
                     "with %s against a logged %s.",
                     get_text(furthest, "name"),
                     wait_words(furthest, "model_wait"),
                     wait_words(furthest, "logged_wait"));
    return sentences;
}

void put_into_words(const study_t *study, json_t *result)
{
    answer_trust(result);
    if (study->before != study->logged &&
        !json_is_null(json_object_get(result, "comparison")))
        answer_change(study, result);
    json_t *trust = json_object_get(result, "trust");
    json_object_set_new(trust, "notes", describe_trust(study, trust));
    json_object_set_new(result, "setting", describe_setting(study, result));
}
