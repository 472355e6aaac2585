#include "slurm/adapter.h"

#include "slurm/state/store.h"

#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

config_t *adapter_config(const char *path)
{
    char *chosen = path ? g_strdup(path) : config_default_path();
    if (!path && !g_file_test(chosen, G_FILE_TEST_EXISTS))
        die_input("%s is missing; 'qbid slurm setup' writes it", chosen);
    qbid_error_t err;
    config_t *config = config_load(chosen, &err);
    g_free(chosen);
    if (!config)
        die_input("%s", err.message);

    adapter_use_path(config);
    return config;
}

config_t *adapter_config_if_any(void)
{
    qbid_error_t err;
    char *path = config_default_path();
    config_t *config = config_load(path, &err);
    g_free(path);
    if (config)
        adapter_use_path(config);
    return config;
}

void adapter_use_path(const config_t *config)
{
    const char *path = g_getenv("PATH");
    if (!config->command_path ||
        (path && g_str_has_prefix(path, config->command_path)))
        return;
    char *folders = g_strjoin(":", config->command_path, path, NULL);
    g_setenv("PATH", folders, TRUE);
    g_free(folders);
}

void adapter_become_owner(const config_t *config)
{
    char *path = g_path_get_dirname(config->state);
    struct stat folder;
    if (stat(path, &folder) != 0)
        die_input("%s: %s; 'qbid slurm setup' creates this folder", path,
                  g_strerror(errno));
    if (geteuid() == 0 && folder.st_uid != 0 &&
        (setgroups(0, NULL) != 0 || setgid(folder.st_gid) != 0 ||
         setuid(folder.st_uid) != 0))
        die_input("cannot become the owner of %s: %s", path, g_strerror(errno));
    if (access(path, W_OK) != 0)
        die_input("%s: cannot write: %s", path, g_strerror(errno));
    g_free(path);
}

state_t *adapter_state(const config_t *config)
{
    qbid_error_t err;
    state_t *state = store_read(config, &err);
    if (!state)
        die_input("%s", err.message);
    return state;
}
