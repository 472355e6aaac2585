/* Slurm's priority and backfill settings, as options of the site planner. */
#include "slurm/conf/sections.h"

#include <math.h>
#include <string.h>

#define SECONDS_PER_MINUTE 60.0

/* Stands for a time that never passes. */
#define FOREVER 1e9

static const conf_keys_t keys = {
    .read = "NodeName PartitionName AccountName UserName QOSName "
            "ReservationName OutageName PoolName "
            "PriorityType PriorityWeightAge PriorityWeightFairshare "
            "PriorityWeightJobSize "
            "PriorityWeightPartition PriorityWeightQOS PriorityMaxAge "
            "PriorityDecayHalfLife "
            "PriorityCalcPeriod PriorityFavorSmall PriorityFlags SchedulerType "
            "SchedulerParameters "
            "SelectType SelectTypeParameters AccountingStorageEnforce Licenses",
    .unmodelled =
        "PreemptType PreemptMode PriorityWeightAssoc PriorityWeightTRES "
        "PriorityUsageResetPeriod PrioritySiteFactorPlugin TopologyPlugin "
        "SuspendProgram "
        "OverTimeLimit CompleteWait FederationParameters BurstBufferType",
};

static const struct {
    const char *key, *option;
} weights[] = {
    {"PriorityWeightAge", "weight-age"},
    {"PriorityWeightFairshare", "weight-fair-share"},
    {"PriorityWeightJobSize", "weight-size"},
    {"PriorityWeightPartition", "weight-partition"},
    {"PriorityWeightQOS", "weight-qos"},
};

static const struct {
    const char *name, *option;
    double unit;
} parameters[] = {
    {"bf_interval", "bf-interval", 1},
    {"bf_window", "bf-window", SECONDS_PER_MINUTE},
    {"bf_resolution", "bf-resolution", 1},
    {"bf_max_job_test", "bf-max-job-test", 1},
    {"max_job_bf", "bf-max-job-test", 1},
    {"bf_max_job_user", "bf-max-job-user", 1},
    {"bf_max_job_part", "bf-max-job-part", 1},
    {"bf_max_job_start", "bf-max-job-start", 1},
    {"default_queue_depth", "queue-depth", 1},
    {"sched_interval", "sched-interval", 1},
};

/* The others only tune the controller's own speed. */
static const char unmodelled_parameters[] =
    "assoc_limit_stop bf_busy_nodes bf_job_part_count_reserve "
    "bf_max_job_array_resv "
    "bf_max_job_assoc bf_max_job_user_part bf_min_age_reserve "
    "bf_min_prio_reserve "
    "bf_window_linear defer defer_batch pack_serial_at_end partition_job_depth "
    "sched_max_job_start time_min_as_soft_limit";

/* The planner checks the value now, while its line is known. */
static void set_option(conf_reader_t *reader, const conf_field_t *field,
                       const char *option, double value)
{
    qbid_options_t *options = reader->file->scheduler;
    qbid_planner_t *trial = NULL;
    qbid_error_t err;
    qbid_status_t status =
        qbid_options_set_number(options, option, value, &err);
    if (status == QBID_OK && field)
        status = qbid_planner_new("site", options, &trial, &err);
    qbid_planner_free(trial);
    conf_check(reader,
               field ? field : &(conf_field_t){option, "", "Slurm's defaults"},
               status, &err);
}

/* A time of 0 switches decay off. */
static void set_time(conf_reader_t *reader, const char *key, const char *option)
{
    const conf_field_t *field = conf_find(reader->settings, key);
    double seconds = conf_duration(reader, field, 0);
    if (field)
        set_option(reader, field, option,
                   seconds > 0 ? fmin(seconds, FOREVER) : FOREVER);
}

static void name_priority_flags(conf_reader_t *reader)
{
    char **flags =
        g_strsplit(conf_text(reader->settings, "PriorityFlags"), ",", 0);
    for (char **flag = flags; *flag; flag++)
        if (**flag &&
            !conf_has_word("FAIR_TREE CALCULATE_RUNNING INCR_ONLY", *flag))
            conf_unmodelled(reader, "PriorityFlags=%.80s", *flag);
    g_strfreev(flags);
}

/* With no weight, all priorities are equal, and jobs go in order of arrival. */
static void read_priority(conf_reader_t *reader)
{
    const conf_line_t *settings = reader->settings;
    const conf_field_t *type = conf_find(settings, "PriorityType");
    bool basic = type && conf_has_word("priority/basic", type->value);
    if (type && !basic && !conf_has_word("priority/multifactor", type->value))
        conf_fail(
            reader, type,
            "PriorityType must be priority/basic or priority/multifactor");
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++) {
        const conf_field_t *field =
            basic ? NULL : conf_find(settings, weights[i].key);
        set_option(reader, field, weights[i].option,
                   conf_count(reader, field, 0));
    }
    if (basic)
        return;
    set_time(reader, "PriorityMaxAge", "max-age");
    set_time(reader, "PriorityDecayHalfLife", "half-life");
    set_time(reader, "PriorityCalcPeriod", "priority-period");
    const conf_field_t *small = conf_find(settings, "PriorityFavorSmall");
    set_option(reader, small, "favor-small", conf_yes(reader, small));
    name_priority_flags(reader);
}

static void read_parameter(conf_reader_t *reader, const conf_field_t *field,
                           char *word)
{
    char *value = strchr(word, '=');
    if (value)
        *value++ = '\0';
    if (conf_has_word(unmodelled_parameters, word))
        conf_unmodelled(reader, "%s", word);
    for (size_t i = 0; i < G_N_ELEMENTS(parameters); i++) {
        if (g_ascii_strcasecmp(parameters[i].name, word) != 0)
            continue;
        conf_field_t part = conf_part(reader, field, value ? value : "");
        part.key = parameters[i].name;
        double number = conf_number(reader, &part, 0);
        /* Slurm takes 0 for these, which the planner's least value stands for.
         */
        if (conf_has_word("default_queue_depth sched_interval", part.key))
            number = fmax(number, 1);
        if (isfinite(number))
            set_option(reader, &part, parameters[i].option,
                       number * parameters[i].unit);
        else if (strcmp(part.key, "bf_interval") == 0)
            set_option(reader, &part, "backfill", false);
        else
            conf_unmodelled(reader, "%s=-1", part.key);
    }
}

void conf_read_scheduler(conf_reader_t *reader)
{
    conf_review_keys(reader, reader->settings, &keys);
    read_priority(reader);
    const conf_field_t *type = conf_find(reader->settings, "SchedulerType");
    if (type && conf_has_word("sched/builtin", type->value))
        set_option(reader, type, "backfill", false);
    else if (type && !conf_has_word("sched/backfill", type->value))
        conf_fail(reader, type,
                  "SchedulerType must be sched/backfill or sched/builtin");
    const conf_field_t *field =
        conf_find(reader->settings, "SchedulerParameters");
    char **words = g_strsplit(field ? field->value : "", ",", 0);
    for (char **word = words; field && *word && reader->status == QBID_OK;
         word++)
        read_parameter(reader, field, g_strstrip(*word));
    g_strfreev(words);
}
