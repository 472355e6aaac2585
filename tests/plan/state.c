#include "plan/helpers.h"
#include "support/checksum.h"

#include <stdlib.h>
#include <string.h>

/* Something of everything that is saved. */
static qbid_planner_t *busy_planner(void)
{
    qbid_planner_t *planner = make_planner(
        "satisfaction", "population=2 memory=1 dependency-wait=50", 4);
    const double watts[] = {10, 0};
    assert_ok(qbid_planner_set_power_cap(planner, 100, &error));
    assert_ok(qbid_planner_set_store(planner, 9000, 8000, 0, &error));
    assert_ok(qbid_planner_set_recharge(planner, watts, 2, 100, 0, &error));
    assert_ok(qbid_planner_add_maintenance(planner, 900, 999, 2, &error));
    set_rules(planner, "score = -flow_time");
    submit(planner, 0, 1, 2, 100, .power = 10, .id = "a", .user = "ann");
    submit(planner, 0, 2, 1, 100, .id = "b");
    assert_starts(planner, 0, "2 1");
    finish(planner, 5, 2);
    submit(planner, 5, 3, 4, 200, .deadline = 500, .user = "ann");
    submit(planner, 5, 4, 1, 100, .after = {"a", "unknown"});

    qbid_job_t *job = make_job(&(wanted_t){.request = 300, .user = "ann"});
    qbid_forecast_t *forecast = NULL;
    assert_ok(qbid_forecast_new(&forecast, &error));
    assert_ok(qbid_forecast_set_quantiles(
        forecast, (const double[]){0.5}, (const double[]){20}, 1, 300, &error));
    assert_ok(qbid_planner_submit(planner, 5, job, forecast, 5, &error));
    qbid_outcome_t outcome = outcome_of(0, 0, 5);
    assert_ok(qbid_planner_report(planner, job, &outcome, 1, &error));
    qbid_forecast_free(forecast);
    qbid_job_free(job);
    return planner;
}

static qbid_planner_t *busy_cluster(void)
{
    qbid_cluster_t *cluster = make_cluster("a,b", 4, 8);
    const qbid_share_t share = {sizeof share, .account = "x", .shares = 2};
    const qbid_reservation_t window = {sizeof window, .name = "r", .start = 400,
                                       .end = 900};
    assert_ok(qbid_cluster_set_node_resource(cluster, "b", "gpu:g", 2, &error));
    assert_ok(qbid_cluster_set_share(cluster, &share, &error));
    assert_ok(qbid_cluster_add_reservation(cluster, &window, "a", &error));
    add_partition(cluster, NULL, .name = "p");
    qbid_planner_t *planner =
        plan_on("site", "weight-age=1 weight-fair-share=9", cluster);
    set_limit(planner, .user = "*", .resource = "cpu", .amount = 8);
    submit(planner, 0, 1, 6, 100, .user = "ann", .account = "x", .id = "a");
    submit(planner, 0, 2, 1, 100, .user = "bob", .gpus = 1, .tasks = 3,
           .throttle = 2);
    assert_ok(qbid_planner_start(planner, 4, 0, &error));
    submit(planner, 5, 6, 1, 100, .after = {"a"}, .reservation = "r");
    ck_assert_str_ne(proposed(planner, 5), "");
    return planner;
}

static unsigned char *save(const qbid_planner_t *planner, size_t *size)
{
    void *bytes = NULL;
    assert_ok(qbid_planner_save(planner, &bytes, size, &error));
    return bytes;
}

START_TEST(a_loaded_planner_saves_the_same_bytes)
{
    qbid_planner_t *planner = busy_planner();
    size_t size = 0;
    unsigned char *bytes = save(planner, &size);
    qbid_planner_t *loaded = NULL;
    assert_ok(qbid_planner_load(bytes, size, &loaded, &error));
    qbid_planner_info_t info = info_of(loaded);
    ck_assert(info.held == 1 && info.waiting == 2 && info.running == 1);

    size_t size_again = 0;
    unsigned char *again = save(loaded, &size_again);
    ck_assert_uint_eq(size_again, size);
    ck_assert_mem_eq(again, bytes, size);
    assert_fails(qbid_planner_load(bytes, size - 1, &loaded, &error),
                 QBID_ERR_FORMAT, "");
    qbid_free(again);
    qbid_free(bytes);
    qbid_planner_free(loaded);
    qbid_planner_free(planner);
}
END_TEST

static void run_to_the_end(qbid_planner_t *planner)
{
    for (int step = 1; step <= 5; step++) {
        qbid_plan_t plan = {.size = sizeof plan};
        qbid_planner_plan(planner, 300 * step, &plan, NULL);
        for (uint32_t i = 0; i < plan.count; i++)
            qbid_planner_start(planner, plan.keys[i], 300 * step, NULL);
        qbid_queued_t jobs[8];
        size_t count = 0;
        qbid_planner_list(planner, 300 * step, jobs, sizeof *jobs, 8, &count,
                          NULL);
        qbid_planner_cancel(planner, (uint64_t)step, 300 * step, NULL);
    }
}

START_TEST(damage_behind_a_good_checksum_is_refused_or_harmless)
{
    qbid_planner_t *planner = _i ? busy_cluster() : busy_planner();
    size_t size = 0;
    unsigned char *bytes = save(planner, &size);
    size_t loads = 0;
    size_t refusals = 0;
    for (size_t bit = 0; bit < 8 * (size - CHECKSUM_SIZE); bit += 5) {
        bytes[bit / 8] ^= 1U << bit % 8;
        reseal(bytes, size);
        qbid_planner_t *loaded = NULL;
        if (qbid_planner_load(bytes, size, &loaded, NULL) == QBID_OK) {
            run_to_the_end(loaded);
            loads++;
        } else {
            refusals++;
        }
        qbid_planner_free(loaded);
        bytes[bit / 8] ^= 1U << bit % 8;
    }
    ck_assert_uint_gt(loads, 100);
    ck_assert_uint_gt(refusals, 100);
    qbid_free(bytes);
    qbid_planner_free(planner);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_loaded_planner_saves_the_same_bytes);
    tcase_add_loop_test(
        tests, damage_behind_a_good_checksum_is_refused_or_harmless, 0, 2);
}
