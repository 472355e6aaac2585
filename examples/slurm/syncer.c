#include "syncer.h"

#include "failure.h"
#include "notices.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_RUN (15 * SECONDS_PER_MINUTE)
#define FIRST_RETRY 5

static gint64 after(double seconds)
{
    return g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

/* Unlike fork, this does not hold up the controller's other threads. */
static int spawn(syncer_t *syncer, char *const *arguments)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, syncer->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, syncer->output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null",
                                     O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    int error = posix_spawn(&syncer->child, arguments[0], &files, &attributes,
                            arguments, syncer->environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

/* Our folder comes last: it may be /usr/bin, with another Slurm's clients. */
static char *path_setting(const syncer_t *syncer, const config_t *config)
{
    const char *inherited = g_environ_getenv(syncer->environment, "PATH");
    const char *first = config->command_path;
    return g_strdup_printf(
        "PATH=%s%s%s:%s", first ? first : "", first ? ":" : "",
        inherited && *inherited ? inherited : "/usr/local/bin:/usr/bin:/bin",
        QBID_BINDIR);
}

static bool start(syncer_t *syncer, const config_t *config, double synced,
                  qbid_error_t *err)
{
    syncer->output = memfd_create("qbid-sync", MFD_CLOEXEC);
    if (syncer->output < 0)
        return fail_system(err, "qbid", "start");
    char *path = path_setting(syncer, config);
    char *since = g_strdup_printf("%.0f", synced);
    char *arguments[] = {"/usr/bin/env", path,       "qbid",       "slurm",
                         "sync",         "--config", config->path, "--since",
                         since,          NULL};
    int error = spawn(syncer, arguments);
    g_free(since);
    g_free(path);
    if (!error) {
        syncer->due = after(LONGEST_RUN);
        return true;
    }
    close(syncer->output);
    syncer->child = 0;
    errno = error;
    return fail_system(err, "qbid", "start");
}

/* A controller that is starting does not answer yet, so once is no trouble. */
static void schedule(syncer_t *syncer, const config_t *config,
                     const char *failure)
{
    syncer->failures = failure ? syncer->failures + 1 : 0;
    if (syncer->failures > 1)
        notice_trouble(TOPIC_SYNC, "cannot keep up with Slurm: %s", failure);
    else if (!failure && notice_over(TOPIC_SYNC))
        notice_news("keeping up with Slurm again");
    syncer->due =
        after(syncer->failures == 1 ? fmin(FIRST_RETRY, config->sync_interval)
                                    : config->sync_interval);
}

static void collect(syncer_t *syncer, const config_t *config)
{
    int status = 0;
    if (waitpid(syncer->child, &status, WNOHANG) == 0) {
        if (g_get_monotonic_time() >= syncer->due)
            kill(-syncer->child, SIGKILL);
        return;
    }
    char message[NOTICE_SIZE / 2] = "";
    if (pread(syncer->output, message, sizeof message - 1, 0) <= 0)
        g_strlcpy(message, "'qbid slurm sync' was killed", sizeof message);
    close(syncer->output);
    syncer->child = 0;
    schedule(syncer, config,
             status ? g_strstrip(g_strdelimit(message, "\n", ' ')) : NULL);
}

void syncer_poll(syncer_t *syncer, const config_t *config, double synced)
{
    qbid_error_t err;
    if (syncer->child)
        collect(syncer, config);
    else if (g_get_monotonic_time() >= syncer->due &&
             !start(syncer, config, synced, &err))
        schedule(syncer, config, err.message);
}

void syncer_hurry(syncer_t *syncer)
{
    if (!syncer->child)
        syncer->due = 0;
}
