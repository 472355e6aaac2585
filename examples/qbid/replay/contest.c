#include "replay/contest.h"

#include "common/errors.h"
#include "common/progress.h"

#include <stdatomic.h>

typedef struct arena {
    const contest_t *contest;
    atomic_size_t jobs_done;
} arena_t;

typedef struct heat {
    contender_t *contender;
    size_t run;
    qbid_status_t status;
    qbid_error_t err;
} heat_t;

static void show_progress(size_t jobs, void *data)
{
    arena_t *arena = data;
    const contest_t *contest = arena->contest;
    size_t total =
        (contest->count - 1) * contest->seeds * contest->workload->count;
    size_t done = atomic_fetch_add(&arena->jobs_done, jobs) + jobs;
    progress_show("Replaying", (double)done, (double)total);
}

static void run_heat(void *task, void *data)
{
    heat_t *heat = task;
    const contest_t *contest = ((arena_t *)data)->contest;
    contender_t *contender = heat->contender;
    uint64_t seed = contest->first_seed + heat->run;
    audience_t audience = audience_draw(contest->workload, seed);
    const scenario_t scenario = {
        .workload = contest->workload,
        .planner = contender->name,
        .model = contender->model,
        .options = contender->options,
        .policy = contest->policy,
        .power_cap = contest->power_cap,
        .audience = contest->simulated_users ? &audience : NULL,
        .seed = seed,
        .shaken = heat->run > 0,
        .progress = show_progress,
        .progress_data = data,
    };
    schedule_t schedule;
    if (strcmp(contender->name, AS_LOGGED) == 0)
        schedule = schedule_from_log(contest->workload);
    else
        heat->status = simulate(&scenario, &schedule, &heat->err);
    contender->tallies[heat->run] =
        tally_schedule(contest->workload, &schedule, scenario.audience);
    if (heat->run == 0)
        contender->unshaken = schedule;
    else
        schedule_clear(&schedule);
    audience_clear(&audience);
}

void contest_run(contest_t *contest)
{
    arena_t arena = {contest, 0};
    size_t count = contest->count * contest->seeds;
    heat_t *heats = g_new0(heat_t, count);
    GThreadPool *pool = g_thread_pool_new(
        run_heat, &arena, (int)g_get_num_processors(), FALSE, NULL);
    /* The slowest planners come last in the list, so they start first. */
    for (size_t i = 0; i < count; i++) {
        contender_t *contender =
            &contest->contenders[contest->count - 1 - i / contest->seeds];
        heats[i].contender = contender;
        heats[i].run = i % contest->seeds;
        if (heats[i].run == 0)
            contender->tallies = g_new0(tally_t, contest->seeds);
        g_thread_pool_push(pool, &heats[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    progress_clear();
    for (size_t i = 0; i < count; i++)
        check_input(heats[i].status, &heats[i].err);
    g_free(heats);
}

void contest_clear(contest_t *contest)
{
    for (size_t i = 0; i < contest->count; i++) {
        contender_t *contender = &contest->contenders[i];
        for (size_t run = 0; contender->tallies && run < contest->seeds; run++)
            tally_clear(&contender->tallies[run]);
        g_free(contender->tallies);
        schedule_clear(&contender->unshaken);
        qbid_options_free(contender->options);
    }
    g_free(contest->contenders);
}
