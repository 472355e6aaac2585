#include "slurm/client/run.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGEST_OUTPUT (1 << 30)
#define READ_SIZE 65536

enum {
    OUTPUT,
    COMPLAINTS,
    STREAMS
};

/* Through these a user filters or formats the output, or picks a cluster. */
static bool alters_output(const char *variable)
{
    static const char *const prefixes[] = {
        "SQUEUE_",        "SACCT_",           "SACCTMGR_",
        "SCONTROL_",      "SPRIO_",           "SSHARE_",
        "SLURM_CLUSTERS", "SLURM_BITSTR_LEN", "SLURM_TIME_FORMAT",
        "SLURM_JSON",     "SLURM_YAML",       "TZ="};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(variable, prefixes[i]))
            return true;
    return false;
}

/* The strings are borrowed. UTC has no hour that occurs twice. */
static GPtrArray *plain_environment(const char *variable)
{
    GPtrArray *environment = g_ptr_array_new();
    for (char **inherited = environ; *inherited; inherited++)
        if (!alters_output(*inherited))
            g_ptr_array_add(environment, *inherited);
    const char *ours[] = {"SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0",
                          "TZ=UTC0", variable, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
        g_ptr_array_add(environment, (char *)ours[i]);
    return environment;
}

/*
 * Returns an errno value. g_spawn would copy the page tables of a large service
 * for each call. In a group of its own, the command outlives a Ctrl-C.
 */
static int spawn(const char *const *command, const char *variable,
                 int pipes[STREAMS][2], pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null",
                                     O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, pipes[OUTPUT][1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, pipes[COMPLAINTS][1],
                                     STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    GPtrArray *environment = plain_environment(variable);
    int error = posix_spawnp(child, command[0], &files, &attributes,
                             (char **)command, (char **)environment->pdata);
    g_ptr_array_unref(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* Returns NULL once both streams have ended, or else why it gave up. */
static const char *collect(const client_t *client, int pipes[STREAMS][2],
                           GString *texts[STREAMS], gint64 start)
{
    struct pollfd streams[STREAMS] = {{pipes[OUTPUT][0], POLLIN, 0},
                                      {pipes[COMPLAINTS][0], POLLIN, 0}};
    while (streams[OUTPUT].fd >= 0 || streams[COMPLAINTS].fd >= 0) {
        double left = client->timeout - seconds_since(start);
        if (client->timeout > 0 && left <= 0)
            return "did not answer in time";
        if (poll(streams, STREAMS,
                 client->timeout > 0 ? (int)(left * 1000) + 1 : -1) <= 0)
            continue;
        for (int i = 0; i < STREAMS; i++) {
            if (!streams[i].revents)
                continue;
            char block[READ_SIZE];
            ssize_t size = read(streams[i].fd, block, sizeof block);
            if (size > 0)
                g_string_append_len(texts[i], block, size);
            else if (size == 0 || errno != EINTR)
                streams[i].fd = -1;
            if (texts[i]->len > LARGEST_OUTPUT)
                return "printed more than 1 GiB";
        }
    }
    return NULL;
}

static bool finish(const client_t *client, const char *name, pid_t child,
                   int pipes[STREAMS][2], GString *texts[STREAMS], gint64 start,
                   qbid_error_t *err)
{
    const char *trouble = collect(client, pipes, texts, start);
    if (trouble)
        kill(-child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    if (trouble)
        return fail(err, "%s %s", name, trouble);
    if (status == 0)
        return true;
    char *complaint = texts[texts[COMPLAINTS]->len ? COMPLAINTS : OUTPUT]->str;
    return fail(err, "%s failed: %s", name,
                g_strstrip(g_strdelimit(complaint, "\n", ' ')));
}

char *client_run(client_t *client, const char *const *command,
                 const char *variable, qbid_error_t *err)
{
    gint64 start = g_get_monotonic_time();
    int pipes[STREAMS][2] = {{-1, -1}, {-1, -1}};
    pid_t child = 0;
    int error = pipe2(pipes[OUTPUT], O_CLOEXEC) == 0 &&
                        pipe2(pipes[COMPLAINTS], O_CLOEXEC) == 0
                    ? spawn(command, variable, pipes, &child)
                    : errno;
    GString *texts[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        texts[i] = g_string_new(NULL);
        if (pipes[i][1] >= 0)
            close(pipes[i][1]);
    }
    bool ok = error
                  ? fail(err,
                         "cannot run %s: %s; if it is not on the PATH, set "
                         "'path' in qbid.conf",
                         command[0], g_strerror(error))
                  : finish(client, command[0], child, pipes, texts, start, err);
    for (int i = 0; i < STREAMS; i++)
        if (pipes[i][0] >= 0)
            close(pipes[i][0]);
    client->calls++;
    client->latest = seconds_since(start);
    client->waited += client->latest;
    g_string_free(texts[COMPLAINTS], TRUE);
    return g_string_free(texts[OUTPUT], !ok);
}

char *client_time_option(const char *name, double time)
{
    GDateTime *date = g_date_time_new_from_unix_utc((gint64)MAX(time, 1));
    char *text = g_date_time_format(date, "%Y-%m-%dT%H:%M:%S");
    char *option = g_strconcat(name, text, NULL);
    g_free(text);
    g_date_time_unref(date);
    return option;
}
