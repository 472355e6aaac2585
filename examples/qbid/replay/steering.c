/* The planner "slurm": the site's own, with the steering service beside it. */
#include "common/arguments.h"
#include "common/values.h"
#include "replay/replay.h"
#include "slurm/config.h"

#include <string.h>

#define INTERVAL "interval="

bool steering_takes(const char *setting)
{
    qbid_option_info_t info = {.size = sizeof info};
    for (size_t i = 0; qbid_steering_option(i, &info, NULL) == QBID_OK; i++)
        if (g_str_has_prefix(setting, info.name) &&
            setting[strlen(info.name)] == '=')
            return true;
    return g_str_has_prefix(setting, INTERVAL);
}

/* The qbid.conf beside --cluster, or else this machine's. NULL if there is
 * none. */
static char *find_config(const char *cluster)
{
    char *folder = cluster ? g_path_get_dirname(cluster) : NULL;
    char *path = folder ? g_build_filename(folder, CONFIG_NAME, NULL) : NULL;
    g_free(folder);
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_free(path);
        path = config_default_path();
    }
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        g_clear_pointer(&path, g_free);
    return path;
}

static void apply(config_t *config, const char *setting)
{
    qbid_error_t err;
    char **parts = g_strsplit(setting, "=", 2);
    check_usage(qbid_options_set(config->steering, parts[0], parts[1], &err),
                &err);
    g_strfreev(parts);
}

config_t *choose_steering(const replay_request_t *request)
{
    qbid_error_t err;
    char *path = find_config(request->cluster);
    config_t *config = config_load(path, &err);
    if (!config)
        die_input("%s", err.message);
    /* A site that only observes wants to know what it would gain. */
    if (config->mode == MODE_OBSERVE)
        apply(config, "mode=backfill");
    if (path)
        remark("the service's settings are those of %s", path);
    g_free(path);
    for (char **setting = request->settings; setting && *setting; setting++) {
        if (g_str_has_prefix(*setting, INTERVAL))
            config->interval = duration_value("--set interval",
                                              *setting + strlen(INTERVAL), 0);
        else if (steering_takes(*setting))
            apply(config, *setting);
    }
    if (!(config->interval >= 1))
        die_usage("--set interval: it must be at least a second");
    qbid_steering_t *trial = NULL;
    check_usage(qbid_steering_new(config->steering, &trial, &err), &err);
    qbid_steering_free(trial);
    return config;
}

void print_steering_options(void)
{
    print_component_options(qbid_steering_option);
}
