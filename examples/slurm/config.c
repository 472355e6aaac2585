#include "slurm/config.h"

#include "qbid/common/time_zone.h"
#include "qbid/common/units.h"
#include "slurm/failure.h"

#include <qbid/profiler.h>
#include <qbid/strategy.h>
#include <qbid/text.h>

#include <math.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>

#define DEFAULT_INTERVAL 30
#define DEFAULT_SYNC_INTERVAL (2 * MINUTE)
#define DEFAULT_MAX_CALLS 200
#define LEAST_MAX_CALLS 30
#define MOST_MAX_CALLS 10000
/* One lifts the job, one puts it back, and the rest is for reads and comments.
 */
#define CALLS_PER_LIFT 5
#define DEFAULT_DAYS_OF_SAVINGS 7
#define LARGEST_FILE (1 << 20)
#define LARGEST_AMOUNT 1e12
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef bool (*parse_fn)(const char *text, void *field, qbid_error_t *err);

static bool parse_text(const char *text, void *field, qbid_error_t *err)
{
    if (!*text)
        return fail(err, "the value is missing");
    g_free(*(char **)field);
    *(char **)field = g_strdup(text);
    return true;
}

static bool parse_path(const char *text, void *field, qbid_error_t *err)
{
    if (!g_path_is_absolute(text))
        return fail(err, "'%s' is not an absolute path", text);
    return parse_text(text, field, err);
}

const char *const mode_names[] = {"observe", "backfill", "prioritize", NULL};

static bool parse_mode(const char *text, void *field, qbid_error_t *err)
{
    for (int mode = 0; mode_names[mode]; mode++) {
        if (g_ascii_strcasecmp(text, mode_names[mode]) == 0) {
            *(steering_mode_t *)field = (steering_mode_t)mode;
            return true;
        }
    }
    return fail(err, "'%s' is not 'observe', 'backfill' or 'prioritize'", text);
}

static bool parse_switch(const char *text, void *field, qbid_error_t *err)
{
    static const char *const words[] = {"no", "yes",   "off",
                                        "on", "false", "true"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            *(bool *)field = i % 2;
            return true;
        }
    }
    return fail(err, "'%s' is neither 'yes' nor 'no'", text);
}

static bool parse_calls(const char *text, void *field, qbid_error_t *err)
{
    guint64 calls = 0;
    if (!g_ascii_string_to_unsigned(text, 10, LEAST_MAX_CALLS, MOST_MAX_CALLS,
                                    &calls, NULL))
        return fail(err, "'%s' is not a whole number from %d to %d", text,
                    LEAST_MAX_CALLS, MOST_MAX_CALLS);
    *(unsigned *)field = (unsigned)calls;
    return true;
}

static bool parse_money(const char *text, void *field, qbid_error_t *err)
{
    char *end = NULL;
    double money = g_ascii_strtod(text, &end);
    if (end == text || *end || !(money >= 0 && money <= LARGEST_AMOUNT))
        return fail(err, "'%s' is not an amount such as 20 or 0.5", text);
    *(double *)field = money;
    return true;
}

/* The unit is required, since a bare number means minutes to Slurm. */
static bool parse_duration(const char *text, void *field, qbid_error_t *err)
{
    double seconds = 0;
    if (!text[strspn(text, "0123456789.")] ||
        qbid_parse_duration(text, QBID_NOTATION_PLAIN, &seconds, NULL) !=
            QBID_OK ||
        seconds < 1 || seconds > 365 * DAY)
        return fail(err,
                    "'%s' is not a time between 1s and 365d, such as 90s, "
                    "15m, 12h or 2d",
                    text);
    *(double *)field = seconds;
    return true;
}

static const struct {
    const char *section, *key;
    parse_fn parse;
    size_t offset;
} settings[] = {
    {"adapter", "mode", parse_mode, offsetof(config_t, mode)},
    {"adapter", "interval", parse_duration, offsetof(config_t, interval)},
    {"adapter", "max-delay", parse_duration, offsetof(config_t, max_delay)},
    {"adapter", "max-calls", parse_calls, offsetof(config_t, max_calls)},
    {"adapter", "comments", parse_switch, offsetof(config_t, writes_comments)},
    {"adapter", "state", parse_path, offsetof(config_t, state)},
    {"adapter", "policy", parse_path, offsetof(config_t, policy_path)},
    {"adapter", "path", parse_path, offsetof(config_t, command_path)},
    {"adapter", "head-start", parse_duration, offsetof(config_t, head_start)},
    {"adapter", "sync-interval", parse_duration,
     offsetof(config_t, sync_interval)},
    {"profiler", "model", parse_text, offsetof(config_t, model)},
    {"bidding", "allowance", parse_money, offsetof(config_t, allowance)},
    {"bidding", "savings", parse_money, offsetof(config_t, savings)},
    {"bidding", "full-bid", parse_money, offsetof(config_t, full_bid)},
    {"bidding", "strategy", parse_text, offsetof(config_t, strategy)},
};

static bool set(config_t *config, const char *section, const char *key,
                const char *value, qbid_error_t *err)
{
    bool is_for_profiler = strcmp(section, "profiler") == 0;
    if (is_for_profiler) {
        char *before = config->model_summary;
        config->model_summary = g_strdup_printf("%s %s=%s", before, key, value);
        g_free(before);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (strcmp(section, settings[i].section) == 0 &&
            strcmp(key, settings[i].key) == 0)
            return settings[i].parse(value, (char *)config + settings[i].offset,
                                     err);
    if (is_for_profiler)
        return qbid_options_set(config->model_options, key, value, err) ==
               QBID_OK;
    return fail(err, "there is no such setting");
}

/* As in slurm.conf, a value may be quoted, and a comment may follow it. */
static const char *bare_value(char *value)
{
    char *closing = value[0] == '"' ? strchr(value + 1, '"') : NULL;
    if (closing) {
        *closing = '\0';
        return value + 1;
    }
    value[strcspn(value, "#")] = '\0';
    return g_strstrip(value);
}

static bool read_setting(config_t *config, GKeyFile *file, const char *section,
                         const char *key, qbid_error_t *err)
{
    char *plain_section = g_ascii_strdown(section, -1);
    char *plain_key = g_strdelimit(g_ascii_strdown(key, -1), "_", '-');
    char *value = g_key_file_get_value(file, section, key, NULL);
    bool ok = set(config, plain_section, plain_key, bare_value(value), err) ||
              fail(err, "[%s] %s: %s", section, key, err->message);
    g_free(value);
    g_free(plain_key);
    g_free(plain_section);
    return ok;
}

static bool read_sections(config_t *config, GKeyFile *file, qbid_error_t *err)
{
    bool ok = true;
    char **sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; ok && *section; section++) {
        char **keys = g_key_file_get_keys(file, *section, NULL, NULL);
        for (char **key = keys; ok && *key; key++)
            ok = read_setting(config, file, *section, *key, err);
        g_strfreev(keys);
    }
    /* An editor may have emptied the file for a moment. */
    if (!*sections)
        ok = fail(err, "the section [adapter] is missing");
    g_strfreev(sections);
    return ok;
}

static bool parse(config_t *config, const char *text, qbid_error_t *err)
{
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    GKeyFile *file = g_key_file_new();
    GError *error = NULL;
    bool ok = g_key_file_load_from_data(file, text, strlen(text),
                                        G_KEY_FILE_NONE, &error)
                  ? read_sections(config, file, err)
                  : fail(err, "%s", error->message);
    g_clear_error(&error);
    g_key_file_unref(file);
    return ok || fail_at(err, config->path);
}

static bool read_file(config_t *config, qbid_error_t *err)
{
    struct stat file;
    if (stat(config->path, &file) != 0)
        return fail_system(err, config->path, "read");
    if (!S_ISREG(file.st_mode) || file.st_size > LARGEST_FILE)
        return fail(err, "%s: not a file of at most 1 MiB", config->path);

    char *text = NULL;
    GError *error = NULL;
    bool ok = g_file_get_contents(config->path, &text, NULL, &error)
                  ? parse(config, g_strdelimit(text, "\r", '\n'), err)
                  : fail(err, "%s", error->message);
    g_clear_error(&error);
    g_free(text);
    return ok;
}

static bool check_profiler(const config_t *config, qbid_error_t *err)
{
    qbid_profiler_t *trial = NULL;
    if (qbid_profiler_new(config->model, config->model_options, &trial, err) !=
        QBID_OK)
        return fail(err, "%s: [profiler]: %s", config->path, err->message);
    qbid_profiler_free(trial);
    return true;
}

static bool check_bidding(config_t *config, qbid_error_t *err)
{
    if (config->savings == 0)
        config->savings = DEFAULT_DAYS_OF_SAVINGS * config->allowance;
    if (config->full_bid == 0)
        return fail(err, "%s: [bidding] full-bid: must be above 0",
                    config->path);
    qbid_strategy_t *trial = NULL;
    if (qbid_strategy_new(config->strategy, NULL, &trial, err) != QBID_OK)
        return fail(err, "%s: [bidding]: %s", config->path, err->message);
    qbid_strategy_free(trial);
    return true;
}

static bool load_policy(config_t *config, qbid_error_t *err)
{
    if (!config->policy_path)
        return true;
    if (qbid_policy_compile_file(config->policy_path, &config->policy, err) !=
            QBID_OK ||
        qbid_planner_new(NULL, NULL, &config->unscored, err) != QBID_OK ||
        qbid_planner_new(NULL, NULL, &config->scored, err) != QBID_OK)
        return false;
    qbid_planner_set_time_zone(config->scored, time_zone_offset,
                               time_zone_local());
    return qbid_planner_set_policy(config->scored, config->policy, err) ==
           QBID_OK;
}

/* What the file leaves out is as in `qbid replay --planner slurm`. */
static bool make_steering_options(config_t *config, qbid_error_t *err)
{
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"head-start", config->head_start},
        {"max-delay", config->max_delay},
        {"max-lifts", floor((double)config->max_calls / CALLS_PER_LIFT)}};
    bool ok = qbid_options_new(&config->steering, err) == QBID_OK &&
              qbid_options_set(config->steering, "mode",
                               mode_names[config->mode], err) == QBID_OK;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(numbers); i++)
        ok = numbers[i].value == 0 ||
             qbid_options_set_number(config->steering, numbers[i].name,
                                     numbers[i].value, err) == QBID_OK;
    return ok;
}

config_t *config_load(const char *path, qbid_error_t *err)
{
    static unsigned loaded;
    config_t *config = g_new(config_t, 1);
    *config = (config_t){.path = g_strdup(path),
                         .serial = ++loaded,
                         .state = g_strdup(DEFAULT_STATE),
                         .mode = MODE_BACKFILL,
                         .interval = DEFAULT_INTERVAL,
                         .max_calls = DEFAULT_MAX_CALLS,
                         .writes_comments = true,
                         .sync_interval = DEFAULT_SYNC_INTERVAL,
                         .model_summary = g_strdup("[profiler]"),
                         .full_bid = 1,
                         .strategy = g_strdup("adaptive")};
    if (qbid_options_new(&config->model_options, err) == QBID_OK &&
        (!path || read_file(config, err)) && check_profiler(config, err) &&
        check_bidding(config, err) && load_policy(config, err) &&
        make_steering_options(config, err))
        return config;
    config_free(config);
    return NULL;
}

void config_free(config_t *config)
{
    if (!config)
        return;
    qbid_options_free(config->steering);
    qbid_planner_free(config->scored);
    qbid_planner_free(config->unscored);
    qbid_policy_free(config->policy);
    qbid_options_free(config->model_options);
    g_free(config->strategy);
    g_free(config->model_summary);
    g_free(config->model);
    g_free(config->command_path);
    g_free(config->policy_path);
    g_free(config->state);
    g_free(config->path);
    g_free(config);
}

char *config_default_path(void)
{
    const char *slurm_conf = g_getenv("SLURM_CONF");
    char *folder =
        slurm_conf ? g_path_get_dirname(slurm_conf) : g_strdup("/etc/slurm");
    char *file = g_build_filename(folder, CONFIG_NAME, NULL);
    g_free(folder);
    return file;
}
