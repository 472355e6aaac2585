#include "jsdl/jsdl.h"

#include "common/answer.h"
#include "common/arguments.h"
#include "common/values.h"
#include "jsdl/load.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define KEY_WIDTH 28
#define LISTED_IN_TABLE 20
#define LISTED_IN_JSON 10000

static const column_t job_columns[] = {
    {"number", "#", STYLE_NUMBER},
    {"kind", "Kind", STYLE_TEXT},
    {"job_name", "Name", STYLE_TEXT},
    {"cpus", "CPUs", STYLE_NUMBER},
    {"wall_time", "Wall time", STYLE_DURATION},
    {"command", "Command", STYLE_TEXT},
    {0},
};

static json_t *command_of(const json_t *entry)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    GString *line =
        g_string_new(json_string_value(json_object_get(entry, "executable")));
    for (size_t i = 0; i < json_array_size(arguments); i++)
        g_string_append_printf(line, " %s",
                               json_string_value(json_array_get(arguments, i)));
    json_t *command = json_text(line->len ? line->str : NULL);
    g_string_free(line, TRUE);
    return command;
}

static json_t *summarise(qbid_jsdl_t *document, size_t index)
{
    static const char *const keys[] = {"kind",       "id",        "job_name",
                                       "executable", "arguments", "cpus",
                                       "memory",     "wall_time"};
    json_t *entry = jsdl_describe(document, index);
    json_t *summary = json_object();
    set_figure(summary, "number", (double)index + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(summary, keys[i], json_object_get(entry, keys[i]));
    if (qbid_jsdl_kind(document, index) == QBID_JSDL_OFFER)
        json_object_set(summary, "job_name", json_object_get(entry, "name"));
    json_object_set_new(summary, "command", command_of(entry));
    json_decref(entry);
    return summary;
}

static void print_line(const char *key, const json_t *value)
{
    char *dumped =
        json_is_string(value)
            ? NULL
            : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DBL_DIG));
    char *text = printable(dumped ? dumped : json_string_value(value));
    printf("%-*s  %s\n", KEY_WIDTH, key, text);
    g_free(text);
    free(dumped);
}

static void print_without_nulls(const char *key, json_t *item)
{
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe(item, next, name, value)
    {
        if (json_is_null(value))
            json_object_del(item, name);
    }
    print_line(key, item);
}

static void print_entry(json_t *entry)
{
    const char *key;
    json_t *value;
    json_object_foreach(entry, key, value)
    {
        if (json_is_null(value) || g_str_has_prefix(key, "n_"))
            continue;
        if (!json_is_array(value))
            print_line(key, value);
        for (size_t i = 0; i < json_array_size(value); i++)
            print_without_nulls(i ? "" : key, json_array_get(value, i));
    }
}

static void print_jobs(const json_t *jobs, size_t count)
{
    printf("\n--job N shows one of these in full.\n\n");
    print_table(job_columns, jobs);
    if (json_array_size(jobs) < count)
        printf("... and %zu more; --limit lists them.\n",
               count - json_array_size(jobs));
}

/*
 * The first definition, unswept. NULL for an offer, or where placeholders stand
 * in for numbers, so that the first entry is shown instead.
 */
static json_t *describe_as_written(GBytes *bytes, const char *path,
                                   const qbid_options_t *unswept)
{
    qbid_error_t err;
    qbid_job_t *job = NULL;
    check_input(qbid_job_new(&job, &err), &err);
    qbid_jsdl_t *document = jsdl_parse(bytes, path, unswept);
    json_t *entry = qbid_jsdl_job(document, 0, job, NULL) == QBID_OK
                        ? jsdl_describe(document, 0)
                        : NULL;
    qbid_jsdl_free(document);
    qbid_job_free(job);
    return entry;
}

/* Such as "8 processors, 4.0 GiB of memory and up to 2 hours". Use g_free. */
static char *describe_size(const json_t *entry, const char *time_key)
{
    double cpus = get_figure(entry, "cpus"), gpus = get_figure(entry, "gpus");
    double memory = get_figure(entry, "memory"),
           time = get_figure(entry, time_key);
    char *parts[4];
    size_t count = 0;
    if (cpus > 0)
        parts[count++] = g_strdup(count_words(cpus, "processor"));
    if (gpus > 0)
        parts[count++] = g_strdup(count_words(gpus, "GPU"));
    if (memory > 0)
        parts[count++] = g_strconcat(bytes_words(memory), " of memory", NULL);
    if (time > 0)
        parts[count++] = g_strconcat("up to ", duration_words(time), NULL);
    GString *text = g_string_new(count ? "" : "no stated size");
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(text, "%s%s",
                               !i              ? ""
                               : i + 1 < count ? ", "
                                               : " and ",
                               parts[i]);
        g_free(parts[i]);
    }
    return g_string_free(text, FALSE);
}

static void add_answer(json_t *result, size_t count, size_t chosen)
{
    bool is_offer = g_str_equal(get_text(result, "kind"), "offer");
    char *size =
        describe_size(result, is_offer ? "max_wall_time" : "wall_time");
    if (count > 1)
        answer_add(result, "The document holds %s jobs. %s",
                   number_words((double)count, 0),
                   chosen ? "This one is" : "Its first definition is");
    else
        answer_add(result, "This is");
    answer_add(result, "%s with %s.", is_offer ? "a provider's offer" : "a job",
               size);
    if (!isnan(get_figure(result, "bid")))
        answer_add(result, "Its final bid is %g an hour.",
                   get_figure(result, "bid"));
    g_free(size);
}

static json_t *list_notes(const qbid_jsdl_t *document)
{
    json_t *notes = json_array();
    for (size_t i = 0; qbid_jsdl_note(document, i); i++)
        json_array_append_new(notes, json_text(qbid_jsdl_note(document, i)));
    return notes;
}

int jsdl_show_command(int argc, char **argv)
{
    gboolean json = FALSE, no_sweeps = FALSE;
    char *job = NULL, *limit = NULL;
    const GOptionEntry entries[] = {
        {"job", 0, 0, G_OPTION_ARG_STRING, &job,
         "Show this job of several, counting from 1", "N"},
        {"limit", 0, 0, G_OPTION_ARG_STRING, &limit,
         "List so many jobs (20, or 10000 with --json)", "N"},
        {"no-sweeps", 0, 0, G_OPTION_ARG_NONE, &no_sweeps,
         "Leave parameter sweeps unexpanded and unchecked", NULL},
        JSON_OPTION(&json),
        {0},
    };
    parse_arguments(
        &(syntax_t){"FILE",
                    "Print the first definition of a JSDL document as it is "
                    "written, and list its\njobs if there are several. Sizes "
                    "are bytes, and times are seconds.",
                    "Example:\n  qbid jsdl show sweep.jsdl --job 17 --json\n",
                    entries, NULL, 1, 1},
        argc, argv);

    qbid_options_t *unswept =
        options_from_settings((char *[]){"sweeps=false", NULL});
    GBytes *bytes = jsdl_read(argv[1]);
    json_t *result = job ? NULL : describe_as_written(bytes, argv[1], unswept);
    qbid_jsdl_t *expanded =
        jsdl_parse(bytes, argv[1], no_sweeps ? unswept : NULL);
    g_bytes_unref(bytes);
    qbid_options_free(unswept);
    size_t count = qbid_jsdl_count(expanded);
    size_t chosen = count_value("--job", job, 0, 1, count);
    size_t listed =
        count_value("--limit", limit, json ? LISTED_IN_JSON : LISTED_IN_TABLE,
                    1, QBID_JSDL_MAX_JOBS);
    json_t *jobs = json_array();
    for (size_t i = 0; !chosen && i < MIN(listed, count); i++)
        json_array_append_new(jobs, summarise(expanded, i));
    if (!result)
        result = jsdl_describe(expanded, chosen ? chosen - 1 : 0);

    add_answer(result, count, chosen);
    if (json) {
        set_figure(result, "n_jobs", (double)count);
        json_object_set(result, "jobs", jobs);
        json_object_set_new(result, "notes", list_notes(expanded));
        print_json(result);
    } else {
        print_answer(result);
        json_object_del(result, "answer");
        print_entry(result);
        if (count > 1 && !chosen)
            print_jobs(jobs, count);
    }
    json_decref(result);
    json_decref(jobs);
    jsdl_close(expanded);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
