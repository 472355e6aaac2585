/* qbid slurm steer: the service's life, around its cycles. */
#include "common/units.h"
#include "common/values.h"
#include "slurm/adapter.h"
#include "slurm/health.h"
#include "slurm/state/publish.h"
#include "slurm/state/store.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* Reading takes at most a fifth of the controller's time, and saving a
 * fiftieth. */
#define PAUSE_PER_READING 4
#define PAUSE_PER_SAVING 50
#define LONGEST_PAUSE (10 * MINUTE)
#define PAUSE_AFTER_FAILURES 4 /* Intervals, at the most. */

#define TICK 0.25 /* How often it looks whether `warm` wants the state. */
#define LOCK_PATIENCE 2.0
#define PUT_BACK_ATTEMPTS 3

/* The hook's excerpts are renewed this often for users with news, and for all.
 */
#define NEWS_PERIOD 10.0
#define PUBLISHING_PERIOD HOUR

typedef struct runner {
    service_t service;
    double interval; /* From the command line, or 0. */
    sigset_t signals;
    qbid_state_lock_t *state_lock;
    char *config_stamp;
    qbid_error_t config_problem; /* Its code is 0 while the file is good. */
    char *last_problem;
    double save_after, publish_after, publish_all_after;
    unsigned failures; /* In a row. */
} runner_t;

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static char *stamp_of(const config_t *config)
{
    GString *stamp = g_string_new(NULL);
    const char *paths[] = {config->path, config->policy_path};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct stat file;
        if (paths[i] && stat(paths[i], &file) == 0)
            g_string_append_printf(
                stamp, "%ju %jd.%ld ", (uintmax_t)file.st_ino,
                (intmax_t)file.st_ctime, file.st_ctim.tv_nsec);
    }
    return g_string_free(stamp, FALSE);
}

static void adopt_config(runner_t *runner, config_t *config)
{
    if (runner->interval > 0)
        config->interval = runner->interval;
    adapter_use_path(config);
    config_free(runner->service.config);
    runner->service.config = config;
    g_free(runner->config_stamp);
    runner->config_stamp = stamp_of(config);
    runner->config_problem.code = 0;
}

/* After a mistake the last good settings stay in force. */
static void reload_config(runner_t *runner)
{
    service_t *service = &runner->service;
    char *stamp = stamp_of(service->config);
    bool is_same = strcmp(stamp, runner->config_stamp) == 0;
    g_free(stamp);
    if (is_same && !runner->config_problem.code)
        return;
    qbid_error_t *err = &runner->config_problem;
    config_t *config = config_load(service->config->path, err);
    if (config && strcmp(config->state, service->config->state) != 0) {
        fail(err, "%s names another state; restart the service", config->path);
    } else if (config &&
               (!service->state || state_configure(service->state, config,
                                                   (double)time(NULL), err))) {
        adopt_config(runner, config);
        remark("read %s again; the mode is %s", config->path,
               mode_names[config->mode]);
        return;
    }
    config_free(config);
}

static bool open_state(runner_t *runner, qbid_error_t *err)
{
    service_t *service = &runner->service;
    if (service->state)
        return true;
    if (!service->is_dry_run && !runner->state_lock) {
        runner->state_lock =
            store_lock(service->config, "", LOCK_PATIENCE, err);
        if (!runner->state_lock)
            return err->code == QBID_ERR_BUSY &&
                   fail(err, "another process holds %s; " HELD_BY_RELEASE_1_0,
                        service->config->state);
    }
    service->state = store_read(service->config, err);
    service->findings.has_news = true;
    runner->save_after = runner->publish_all_after = 0;
    return service->state != NULL;
}

/*
 * What a crash loses is seen again in squeue or sacct. The lifts come first, as
 * they may have taken over what the state held for release 1.0.
 */
static bool save_state(runner_t *runner, bool is_last, qbid_error_t *err)
{
    service_t *service = &runner->service;
    double start = seconds_on(CLOCK_MONOTONIC);
    if (service->is_dry_run || !service->state ||
        (!is_last &&
         (!service->findings.has_news || start < runner->save_after)))
        return true;
    if (!lifts_write(&service->lifts, err) ||
        !store_write(service->config, service->state, err))
        return false;
    service->findings.has_news = false;
    double end = seconds_on(CLOCK_MONOTONIC);
    runner->save_after =
        end + fmin(PAUSE_PER_SAVING * (end - start), 2 * MINUTE);
    return true;
}

static bool publish(runner_t *runner, qbid_error_t *err)
{
    service_t *service = &runner->service;
    double now = seconds_on(CLOCK_MONOTONIC);
    bool all = now >= runner->publish_all_after;
    if (service->is_dry_run || (!all && now < runner->publish_after))
        return true;
    runner->publish_after = now + NEWS_PERIOD;
    if (all)
        runner->publish_all_after = now + PUBLISHING_PERIOD;
    return publish_excerpts(service->config, service->state, all, err);
}

static void report(runner_t *runner, const char *problem)
{
    const service_t *service = &runner->service;
    GPtrArray *lifted = service->findings.lifted;
    bool acts = !service->is_dry_run && service->config->mode != MODE_OBSERVE;
    for (guint i = 0; lifted && i < lifted->len; i++) {
        char *line = printable(lifted->pdata[i]);
        printf("%s %s\n", acts ? "Lifting" : "Would lift", line);
        g_free(line);
    }
    fflush(stdout);
    if (lifted)
        g_ptr_array_set_size(lifted, 0);
    if (!problem && service->config->mode != MODE_OBSERVE)
        problem = service->findings.obstacle;
    if (g_strcmp0(problem, runner->last_problem) != 0)
        remark("%s", problem ? problem : "working again");
    g_free(runner->last_problem);
    runner->last_problem = g_strdup(problem);
}

static double next_pause(const runner_t *runner)
{
    const service_t *service = &runner->service;
    double intervals =
        lifts_standing(&service->lifts)
            ? 1
            : fmin(fmax(runner->failures, 1), PAUSE_AFTER_FAILURES);
    double spent = fmax(service->findings.reading, service->controller.latest);
    return fmax(intervals * service->config->interval,
                fmin(floor(PAUSE_PER_READING * spent), LONGEST_PAUSE));
}

/* Returns the seconds to wait. */
static double run_cycle(runner_t *runner)
{
    service_t *service = &runner->service;
    double cpu_time = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    reload_config(runner);
    qbid_error_t err, later;
    bool ok = open_state(runner, &err);
    if (ok) {
        ok = cycle_run(service, &err);
        ok = save_state(runner, false, ok ? &err : &later) && ok &&
             publish(runner, &err);
    } else if (!service->is_dry_run) {
        cycle_put_back(service, &later);
    }
    runner->failures = ok ? 0 : runner->failures + 1;
    health_t health = {.problem = !ok ? err.message
                                  : runner->config_problem.code
                                      ? runner->config_problem.message
                                      : NULL,
                       .pause = next_pause(runner),
                       .cpu_time =
                           seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_time};
    report(runner, health.problem);
    if (!service->is_dry_run)
        health_write(service, &health);
    return health.pause;
}

static bool is_told_to_stop(runner_t *runner, double seconds)
{
    struct timespec timeout = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    int received = sigtimedwait(&runner->signals, NULL, &timeout);
    return received > 0 && received != SIGHUP;
}

static void lend_state(runner_t *runner)
{
    qbid_error_t err;
    if (!save_state(runner, true, &err))
        return;
    g_clear_pointer(&runner->service.state, state_free);
    g_clear_pointer(&runner->state_lock, qbid_state_unlock);
}

/* Returns whether to go on. No cycle runs while `warm` has the state. */
static bool rest(runner_t *runner, double seconds)
{
    const service_t *service = &runner->service;
    double end = seconds_on(CLOCK_MONOTONIC) + seconds;
    for (;;) {
        bool is_wanted = !service->is_dry_run &&
                         store_is_locked(service->config, WANTED_SUFFIX);
        if (is_wanted && runner->state_lock)
            lend_state(runner);
        double left = is_wanted ? TICK : end - seconds_on(CLOCK_MONOTONIC);
        if (is_told_to_stop(runner, fmin(fmax(left, 0), TICK)))
            return false;
        if (left <= 0)
            return true;
    }
}

static bool stop(runner_t *runner)
{
    service_t *service = &runner->service;
    qbid_error_t err;
    bool is_clean = false;
    for (int attempt = 0; !is_clean && attempt < PUT_BACK_ATTEMPTS; attempt++)
        is_clean = cycle_put_back(service, &err);
    if (!is_clean)
        remark(
            "could not put every factor back, which the next start will do: %s",
            err.message);
    if (save_state(runner, true, &err))
        return is_clean;
    remark("%s", err.message);
    return false;
}

static bool serve(runner_t *runner, bool once)
{
    service_t *service = &runner->service;
    qbid_error_t err;
    qbid_state_lock_t *lock = NULL;
    if (!service->is_dry_run) {
        adapter_become_owner(service->config);
        lock = store_lock(service->config, SERVICE_SUFFIX, LOCK_PATIENCE, &err);
        if (!lock && err.code == QBID_ERR_BUSY)
            die_input("another instance is already steering with %s",
                      service->config->state);
        if (!lock)
            die_input("%s", err.message);
    }
    if (!lifts_read(&service->lifts, service->config, &err))
        die_input("%s", err.message);

    /* They are taken between cycles, so that none ends it with a job lifted. */
    sigemptyset(&runner->signals);
    const int stops[] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        sigaddset(&runner->signals, stops[i]);
    sigprocmask(SIG_BLOCK, &runner->signals, NULL);
    signal(SIGPIPE, SIG_IGN);

    double pause = run_cycle(runner);
    while (!once && rest(runner, pause))
        pause = run_cycle(runner);
    bool ok =
        (service->is_dry_run || stop(runner)) && !(once && runner->failures);
    qbid_state_unlock(runner->state_lock);
    qbid_state_unlock(lock);
    return ok;
}

int slurm_steer_command(int argc, char **argv)
{
    char *config_path = NULL, *interval = NULL;
    gboolean once = FALSE, is_dry_run = FALSE;
    const GOptionEntry entries[] = {
        CONFIG_OPTION(&config_path),
        {"interval", 0, 0, G_OPTION_ARG_STRING, &interval,
         "The time between cycles (as in qbid.conf, or 30s)", "TIME"},
        {"once", 0, 0, G_OPTION_ARG_NONE, &once,
         "Run one cycle, and put every factor back", NULL},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run,
         "Say what would be lifted, and change nothing", NULL},
        {0}};
    const syntax_t syntax = {
        .operands = "",
        .summary = "Learn from the jobs that end, and lift those that should "
                   "fit into a gap so\n"
                   "that Slurm starts them. No time limit changes.",
        .details = "It runs in the foreground, on the controller's machine, as "
                   "root or SlurmUser.\n"
                   "SIGTERM and Ctrl-C stop it, and put every factor back.",
        .entries = entries};
    parse_arguments(&syntax, argc, argv);
    runner_t runner = {.service.is_dry_run = is_dry_run,
                       .interval = duration_value("--interval", interval, 0)};
    if (interval && (runner.interval < 0.1 || runner.interval > DAY))
        die_usage("--interval: '%s' is not between 0.1s and 1d", interval);
    adopt_config(&runner, adapter_config(config_path));

    bool ok = serve(&runner, once);
    service_release(&runner.service);
    g_free(runner.config_stamp);
    g_free(runner.last_problem);
    free_arguments(entries);
    return ok ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}
