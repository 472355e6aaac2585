/*
 * A market experiment with a strategy of the host's own. One of ten consumers
 * overbids whenever the machines are all taken, and the rest bid truthfully.
 *
 *     cc experiment.c $(pkg-config --cflags --libs qbid)
 */
#include <qbid/qbid.h>

#include <stdio.h>
#include <stdlib.h>

static qbid_error_t error;

static void check(qbid_status_t status)
{
    if (status != QBID_OK && status != QBID_DONE) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static double hurry(void *data, const qbid_job_t *job,
                    const qbid_decision_t *terms, const qbid_context_t *context)
{
    (void)data, (void)job;
    return terms->valuation * (context->jobs >= context->machines ? 1.3 : 1);
}

int main(void)
{
    qbid_strategy_callbacks_t own = {.size = sizeof own, .price = hurry};
    qbid_strategy_t *strategies[] = {NULL, NULL};
    qbid_experiment_setup_t setup = {.size = sizeof setup,
                                     .mechanism = "dlgm",
                                     .consumers = "own=1,truth=9",
                                     .strategies = strategies};
    qbid_experiment_group_t group = {.size = sizeof group};
    qbid_experiment_score_t score = {.size = sizeof score};
    qbid_experiment_t *experiment = NULL;
    qbid_options_t *options = NULL;

    check(qbid_strategy_new_custom(&own, NULL, NULL, &strategies[0], &error));
    check(qbid_options_new(&options, &error));
    check(qbid_options_set(options, "workload", "wave", &error));
    check(qbid_options_set(options, "machines", "8", &error));
    check(qbid_options_set(options, "max-bid", "2", &error));
    check(qbid_experiment_new(&setup, options, &experiment, &error));
    check(qbid_experiment_step(experiment, SIZE_MAX, &error));
    for (size_t i = 0; i < 2; i++) {
        check(qbid_experiment_group(experiment, i, &group, &error));
        check(qbid_experiment_score(experiment, i, &score, &error));
        printf("%s: %.2f per job\n", group.label, score.cost);
    }
    qbid_experiment_free(experiment);
    qbid_options_free(options);
    qbid_strategy_free(strategies[0]);
    return EXIT_SUCCESS;
}
