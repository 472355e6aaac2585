#include "jsdl/jsdl.h"

#include "common/arguments.h"
#include "common/job_options.h"
#include "common/output_file.h"
#include "common/values.h"
#include "jsdl/load.h"

#include <math.h>
#include <string.h>

#define NOT_FOR_OFFERS                                                        \
    "an offer takes only --name, --cpus, --nodes, --gpus, --memory, --disk, " \
    "--walltime, --os, --arch, one --host, --strategy, --validity and its "   \
    "prices"

typedef struct request {
    job_options_t job;
    char *output, *from, *description, *os, *arch, *bid;
    char **hosts, **variables, **ranges, **stage_in, **stage_out;
    char **dependencies[QBID_AFTER_FAILURE + 1];
    gboolean provider;
    char *cost, *reserve, *price, *charging;
} request_t;

static void set_job_text(qbid_job_t *job, qbid_job_text_t field,
                         const char *text)
{
    qbid_error_t err;
    if (text)
        check_usage(qbid_job_set_text(job, field, text, &err), &err);
}

/* Replaces a list, if any text is given for it. */
static void set_list(qbid_job_t *job, qbid_list_t list, char *const *texts)
{
    qbid_error_t err;
    if (texts)
        qbid_job_clear_list(job, list);
    for (; texts && *texts; texts++)
        check_usage(qbid_job_add_item(job, list, *texts, NULL, &err), &err);
}

static char **split_setting(const char *option, const char *text,
                            const char *form)
{
    char **parts = g_strsplit(text, "=", 2);
    if (g_strv_length(parts) != 2 || !*parts[0] || !*parts[1])
        die_usage("%s: '%s' is not %s", option, text, form);
    return parts;
}

static double bound_value(const char *text)
{
    return number_value("--range", text, 0, 0, INFINITY);
}

/* One of 4, =4, >=2, >2, <=8, <8, and [2,8) with any brackets. */
static qbid_interval_t parse_interval(char *text)
{
    char *comma = strchr(text, ',');
    if (comma && strchr("[(", *text) && strchr("])", text[strlen(text) - 1])) {
        char *last = text + strlen(text) - 1;
        uint64_t flags = (*text == '(' ? QBID_INTERVAL_OPEN_LOW : 0) |
                         (*last == ')' ? QBID_INTERVAL_OPEN_HIGH : 0);
        *comma = *last = '\0';
        return (qbid_interval_t){bound_value(text + 1), bound_value(comma + 1),
                                 flags};
    }
    const char *digits = text + (*text == '<' || *text == '>');
    bool is_open = *digits != '=';
    double bound = bound_value(digits + !is_open);
    if (*text == '<')
        return (qbid_interval_t){-INFINITY, bound,
                                 is_open ? QBID_INTERVAL_OPEN_HIGH : 0};
    if (*text == '>')
        return (qbid_interval_t){bound, INFINITY,
                                 is_open ? QBID_INTERVAL_OPEN_LOW : 0};
    return (qbid_interval_t){bound, bound, 0};
}

static void set_range(qbid_job_t *job, const char *setting)
{
    char **parts = split_setting("--range", setting, "KEY=RANGE");
    qbid_range_t range = choice_value("--range", parts[0], 0, jsdl_range_keys);
    char **texts = g_strsplit(parts[1], "|", -1);
    size_t count = g_strv_length(texts);
    qbid_interval_t *intervals = g_new(qbid_interval_t, count);
    for (size_t i = 0; i < count; i++)
        intervals[i] = parse_interval(texts[i]);
    qbid_error_t err;
    check_usage(qbid_job_set_range(job, range, intervals, count, &err), &err);
    g_free(intervals);
    g_strfreev(texts);
    g_strfreev(parts);
}

static void add_stagings(qbid_job_t *job, char *const *settings, bool is_input)
{
    for (; settings && *settings; settings++) {
        char **parts = split_setting(is_input ? "--stage-in" : "--stage-out",
                                     *settings, "FILE=URI");
        qbid_staging_t staging = {.size = sizeof staging, .file = parts[0]};
        *(is_input ? &staging.source : &staging.target) = parts[1];
        qbid_error_t err;
        check_usage(qbid_job_add_staging(job, &staging, &err), &err);
        g_strfreev(parts);
    }
}

/* The document of --from, with its sweep unexpanded so that it is kept. */
static qbid_jsdl_t *open_original(const char *path)
{
    qbid_options_t *unswept =
        options_from_settings((char *[]){"sweeps=false", NULL});
    qbid_jsdl_t *document = jsdl_open(path, unswept);
    qbid_options_free(unswept);
    if (qbid_jsdl_count(document) > 1)
        die_input("%s holds %zu definitions, and --from takes one", path,
                  qbid_jsdl_count(document));
    return document;
}

static void apply_flags(qbid_job_t *job, const request_t *request,
                        char **command)
{
    qbid_error_t err;
    job_options_apply(&request->job, job);
    set_job_text(job, QBID_JOB_EXECUTABLE, command[0]);
    set_list(job, QBID_LIST_ARGUMENTS, command[0] ? command + 1 : NULL);
    set_job_text(job, QBID_JOB_DESCRIPTION, request->description);
    set_job_text(job, QBID_JOB_OS, request->os);
    set_job_text(job, QBID_JOB_ARCHITECTURE, request->arch);
    set_list(job, QBID_LIST_HOSTS, request->hosts);
    set_list(job, QBID_LIST_ENVIRONMENT, request->variables);
    for (qbid_condition_t after = 0; after <= QBID_AFTER_FAILURE; after++)
        for (char **id = request->dependencies[after]; id && *id; id++)
            check_usage(qbid_job_add_dependency_on(job, *id, after, &err),
                        &err);
    for (char **range = request->ranges; range && *range; range++)
        set_range(job, *range);
    add_stagings(job, request->stage_in, true);
    add_stagings(job, request->stage_out, false);
}

static char *write_job(qbid_job_t *job, const request_t *request,
                       qbid_jsdl_t *original, char **command)
{
    if (request->cost || request->reserve || request->price ||
        request->charging)
        die_usage(
            "--cost, --reserve-price, --price and --charging need --provider");
    qbid_error_t err;
    qbid_bid_t bid = QBID_BID(NAN);
    if (original)
        check_input(qbid_jsdl_job(original, 0, job, &err), &err);
    if (qbid_jsdl_kind(original, 0) == QBID_JSDL_BID)
        check_input(qbid_jsdl_bid(original, 0, &bid, &err), &err);
    apply_flags(job, request, command);

    bid.price = number_value("--bid", request->bid, bid.price, 0, INFINITY);
    double highest =
        qbid_job_number(job, QBID_JOB_MAX_BID,
                        qbid_job_number(job, QBID_JOB_VALUATION, INFINITY));
    if (bid.price > highest)
        die_usage("a bid of %g is above the job's highest bid, %g", bid.price,
                  highest);
    char *text = NULL;
    check_usage(isnan(bid.price) ? qbid_job_to_jsdl(job, &text, &err)
                                 : qbid_bid_to_jsdl(&bid, job, &text, &err),
                &err);
    return text;
}

static void set_offer_number(qbid_resource_t *resource,
                             qbid_resource_number_t field, double value)
{
    qbid_error_t err;
    if (!isnan(value))
        check_usage(qbid_resource_set_number(resource, field, value, &err),
                    &err);
}

static void set_offer_text(qbid_resource_t *resource,
                           qbid_resource_text_t field, const char *text)
{
    qbid_error_t err;
    if (text && *text)
        check_usage(qbid_resource_set_text(resource, field, text, &err), &err);
}

/* Moves what the job options say about a machine, and refuses the rest. */
static void take_machine(qbid_resource_t *resource, qbid_job_t *job)
{
    static const struct {
        qbid_job_number_t from;
        qbid_resource_number_t to;
    } numbers[] = {
        {QBID_JOB_CPUS, QBID_RESOURCE_CPUS},
        {QBID_JOB_NODES, QBID_RESOURCE_NODES},
        {QBID_JOB_GPUS, QBID_RESOURCE_GPUS},
        {QBID_JOB_MEMORY, QBID_RESOURCE_MEMORY},
        {QBID_JOB_DISK, QBID_RESOURCE_DISK},
        {QBID_JOB_WALL_TIME, QBID_RESOURCE_MAX_WALL_TIME},
        {QBID_JOB_BID_VALIDITY, QBID_RESOURCE_OFFER_VALIDITY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        set_offer_number(resource, numbers[i].to,
                         qbid_job_number(job, numbers[i].from, NAN));
        qbid_job_unset_number(job, numbers[i].from);
    }
    set_offer_text(resource, QBID_RESOURCE_NAME,
                   qbid_job_text(job, QBID_JOB_NAME));
    set_offer_text(resource, QBID_RESOURCE_STRATEGY,
                   qbid_job_text(job, QBID_JOB_STRATEGY));
    bool has_more = false;
    for (qbid_job_number_t field = 0; field <= QBID_JOB_MAX_RUNNING_TASKS;
         field++)
        has_more |= !isnan(qbid_job_number(job, field, NAN));
    for (qbid_job_text_t field = 0; field <= QBID_JOB_RESERVATION; field++)
        has_more |= field != QBID_JOB_NAME && field != QBID_JOB_STRATEGY &&
                    *qbid_job_text(job, field);
    if (has_more)
        die_usage("%s", NOT_FOR_OFFERS);
}

static char *write_offer(qbid_job_t *job, const request_t *request,
                         qbid_jsdl_t *original, char **command)
{
    static const char *const ways[] = {
        [QBID_CHARGE_USE] = "use", [QBID_CHARGE_SLOT] = "slot", NULL};
    if (command[0] || request->bid || request->description ||
        request->variables || request->ranges || request->stage_in ||
        request->stage_out || request->job.requests || request->job.exclusive ||
        (request->hosts && request->hosts[1]))
        die_usage("%s", NOT_FOR_OFFERS);
    for (size_t i = 0; i < G_N_ELEMENTS(request->dependencies); i++)
        if (request->dependencies[i])
            die_usage("%s", NOT_FOR_OFFERS);
    qbid_error_t err;
    qbid_resource_t *resource = NULL;
    check_input(qbid_resource_new(&resource, &err), &err);
    if (original)
        check_input(qbid_jsdl_resource(original, 0, resource, &err), &err);

    job_options_apply(&request->job, job);
    take_machine(resource, job);
    set_offer_text(resource, QBID_RESOURCE_OS, request->os);
    set_offer_text(resource, QBID_RESOURCE_ARCHITECTURE, request->arch);
    set_offer_text(resource, QBID_RESOURCE_HOST,
                   request->hosts ? request->hosts[0] : NULL);
    set_offer_number(resource, QBID_RESOURCE_COST,
                     number_value("--cost", request->cost, NAN, 0, INFINITY));
    set_offer_number(
        resource, QBID_RESOURCE_RESERVE_PRICE,
        number_value("--reserve-price", request->reserve, NAN, 0, INFINITY));
    set_offer_number(resource, QBID_RESOURCE_PRICE,
                     number_value("--price", request->price, NAN, 0, INFINITY));
    qbid_charging_t charging =
        choice_value("--charging", request->charging,
                     qbid_resource_charging(resource), ways);
    check_usage(qbid_resource_set_charging(resource, charging, &err), &err);

    char *text = NULL;
    check_usage(qbid_resource_to_jsdl(resource, &text, &err), &err);
    qbid_resource_free(resource);
    return text;
}

static void write_document(const request_t *request, char **command)
{
    qbid_error_t err;
    qbid_job_t *job = NULL;
    check_input(qbid_job_new(&job, &err), &err);
    qbid_jsdl_t *original = request->from ? open_original(request->from) : NULL;
    bool is_offer =
        request->provider || qbid_jsdl_kind(original, 0) == QBID_JSDL_OFFER;
    char *text =
        (is_offer ? write_offer : write_job)(job, request, original, command);
    jsdl_close(original);

    const char *path = request->output ? request->output : "-";
    FILE *file = output_open(
        path, &(output_kind_t){"a JSDL document", "<(\\S+:)?JobDefinition\\s"});
    fputs(text, file);
    output_close(file, path);
    qbid_free(text);
    qbid_job_free(job);
}

int jsdl_new_command(int argc, char **argv)
{
    request_t request = {0};
    const GOptionArg one = G_OPTION_ARG_FILENAME;
    const GOptionArg many = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        {"description", 0, 0, one, &request.description, "Free text about it",
         "TEXT"},
        {"os", 0, 0, one, &request.os, "The operating system, such as LINUX",
         "NAME"},
        {"arch", 0, 0, one, &request.arch, "The architecture, such as x86_64",
         "NAME"},
        {"host", 0, 0, many, &request.hosts,
         "A host that it may run on, with * and ? (repeatable)", "NAME"},
        {"env", 0, 0, many, &request.variables,
         "An environment variable (repeatable)", "NAME=VALUE"},
        {"depends-on", 0, 0, many, &request.dependencies[QBID_AFTER_DEFAULT],
         "A job that must end first (repeatable)", "ID"},
        {"after-end", 0, 0, many, &request.dependencies[QBID_AFTER_END],
         "One that must end, in any way (repeatable)", "ID"},
        {"after-success", 0, 0, many, &request.dependencies[QBID_AFTER_SUCCESS],
         "One that must succeed (repeatable)", "ID"},
        {"after-failure", 0, 0, many, &request.dependencies[QBID_AFTER_FAILURE],
         "One that must fail (repeatable)", "ID"},
        {"range", 0, 0, many, &request.ranges,
         "A range as 'jsdl show' prints it (repeatable)", "KEY=RANGE"},
        {"stage-in", 0, 0, many, &request.stage_in,
         "A file to fetch first (repeatable)", "FILE=URI"},
        {"stage-out", 0, 0, many, &request.stage_out,
         "A file to deliver afterwards (repeatable)", "FILE=URI"},
        {"bid", 0, 0, one, &request.bid,
         "Write a final bid of so much per hour", "MONEY"},
        {"provider", 0, 0, G_OPTION_ARG_NONE, &request.provider,
         "Write a provider's offer; --walltime is then its longest job", NULL},
        {"cost", 0, 0, one, &request.cost, "What an hour costs the provider",
         "MONEY"},
        {"reserve-price", 0, 0, one, &request.reserve,
         "The least that it accepts per hour", "MONEY"},
        {"price", 0, 0, one, &request.price, "What it asks per hour", "MONEY"},
        {"charging", 0, 0, one, &request.charging,
         "Charge for the time used or the slot booked", "use|slot"},
        {"from", 0, 0, one, &request.from,
         "Start from this document, which need not be valid", "FILE"},
        {"output", 'o', 0, one, &request.output,
         "Write here, not to standard output", "FILE"},
        {0},
    };
    parse_arguments(
        &(syntax_t){"[-- PROGRAM [ARGUMENT...]]",
                    "Write a valid JSDL document: a job, a final bid or a "
                    "provider's offer.",
                    "Examples:\n"
                    "  qbid jsdl new --cpus 8 --memory 4GiB --walltime 2h "
                    "--valuation 3 -- blender -b\n"
                    "  qbid jsdl new --from old.jsdl --range "
                    "'total_cpu_count=[2,8]|16'\n"
                    "  qbid jsdl new --provider --name north --cpus 64 --cost "
                    "0.8 -o north.jsdl\n",
                    entries,
                    job_option_group(&request.job, JOB_REQUEST_AND_TERMS), 0,
                    G_MAXINT},
        argc, argv);
    write_document(&request, argv + 1);
    job_options_clear(&request.job);
    free_arguments(entries);
    return EXIT_SUCCESS;
}
