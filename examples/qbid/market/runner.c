#include "market/runner.h"

#include "common/progress.h"
#include "market/run.h"

typedef struct runner {
    const experiment_t *experiment;
    const runner_options_t *options;
    json_t **tallies;
    GMutex lock; /* For the fields below. */
    GCond turn_passed;
    size_t next_run, turn, jobs_done;
} runner_t;

static void count_jobs(void *data, size_t jobs)
{
    runner_t *runner = data;
    size_t runs = runner->options->end_run - runner->options->first_run;

    g_mutex_lock(&runner->lock);
    runner->jobs_done += jobs;
    progress_show("Simulating", (double)runner->jobs_done,
                  (double)runs * (double)runner->experiment->workload.count);
    g_mutex_unlock(&runner->lock);
}

static size_t claim_run(runner_t *runner)
{
    g_mutex_lock(&runner->lock);
    size_t index = runner->next_run++;
    g_mutex_unlock(&runner->lock);
    return index;
}

/* Runs write one at a time and in order, whichever of them ends first. */
static void write_in_turn(runner_t *runner, const run_t *run, size_t index)
{
    const runner_options_t *options = runner->options;

    g_mutex_lock(&runner->lock);
    while (runner->turn != index)
        g_cond_wait(&runner->turn_passed, &runner->lock);
    g_mutex_unlock(&runner->lock);

    if (options->jobs && !run->plan.baseline)
        jobs_csv_write(options->jobs, run);
    if (options->learned && !run->plan.baseline)
        run_store_learners(run, options->learned);

    g_mutex_lock(&runner->lock);
    runner->turn++;
    g_cond_broadcast(&runner->turn_passed);
    g_mutex_unlock(&runner->lock);
}

static void *work(void *data)
{
    runner_t *runner = data;
    const runner_options_t *options = runner->options;

    for (size_t index; (index = claim_run(runner)) < options->end_run;) {
        run_t *run = run_new(runner->experiment,
                             experiment_plan(runner->experiment, index));
        run_simulate(run, count_jobs, runner);
        runner->tallies[index - options->first_run] = run_tally(run);
        if (options->jobs || options->learned)
            write_in_turn(runner, run, index);
        run_free(run);
    }
    return NULL;
}

json_t *run_experiment(const experiment_t *experiment,
                       const runner_options_t *options)
{
    size_t runs = options->end_run - options->first_run;
    size_t thread_count = MIN(options->threads, runs);
    GThread **threads = g_new(GThread *, thread_count);
    runner_t runner = {.experiment = experiment,
                       .options = options,
                       .tallies = g_new0(json_t *, runs),
                       .next_run = options->first_run,
                       .turn = options->first_run};
    json_t *tallies = json_array();

    g_mutex_init(&runner.lock);
    g_cond_init(&runner.turn_passed);
    for (size_t i = 0; i < thread_count; i++)
        threads[i] = g_thread_new("market", work, &runner);
    for (size_t i = 0; i < thread_count; i++)
        g_thread_join(threads[i]);
    progress_clear();
    for (size_t i = 0; i < runs; i++)
        json_array_append_new(tallies, runner.tallies[i]);
    g_cond_clear(&runner.turn_passed);
    g_mutex_clear(&runner.lock);
    g_free(runner.tallies);
    g_free(threads);
    return tallies;
}
