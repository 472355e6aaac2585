/* The planner's saved state. The lineups are rebuilt from the jobs. */
#include "core/container.h"
#include "core/error.h"
#include "core/numeric.h"
#include "plan/queue.h"

/* Bounds every saved number, with room for products such as weights. */
#define LARGEST 1e60

/* A lower bound on the bytes of a saved job. */
#define LEAST_JOB_SIZE 128

static void put_unbounded(qb_writer_t *writer, double value)
{
    qb_put_u8(writer, !isinf(value));
    qb_put_f64(writer, isinf(value) ? 0 : value);
}

static double get_unbounded(qb_reader_t *reader, double low, double high)
{
    if (qb_get_u8(reader))
        return qb_get_within(reader, low, high);
    qb_get_f64(reader);
    return INFINITY;
}

static void put_limits(qb_writer_t *writer, const qbid_planner_t *planner)
{
    qb_put_f64(writer, planner->capacity);
    put_unbounded(writer, planner->power_cap);
    const qb_store_t *store = &planner->store;
    qb_put_f64(writer, store->capacity);
    qb_put_f64(writer, store->charge);
    qb_put_f64(writer, store->period);
    qb_put_u32(writer, (uint32_t)store->steps);
    qb_put_f64s(writer, store->supply, store->steps);
    const qb_maintenance_t *maintenance = &planner->maintenance;
    qb_put_u32(writer, (uint32_t)maintenance->count);
    for (size_t i = 0; i < maintenance->count; i++) {
        qb_put_f64(writer, maintenance->windows[i].start);
        qb_put_f64(writer, maintenance->windows[i].end);
        qb_put_f64(writer, maintenance->windows[i].cpus);
    }
}

static void get_store(qb_reader_t *reader, qb_store_t *store)
{
    store->capacity = qb_get_amount(reader);
    store->charge = qb_get_within(reader, 0, store->capacity);
    double period = qb_get_f64(reader);
    size_t steps =
        qb_get_count(reader, sizeof(double), QBID_MAX_RECHARGE_STEPS);
    qb_get_f64s(reader, store->supply, steps);
    if (steps > 0 && qb_require(reader,
                                qb_store_check_supply(store->supply, steps,
                                                      period, NULL) == QBID_OK,
                                "the recharge profile is out of range"))
        qb_store_set_supply(store, store->supply, steps, period);
}

static void get_limits(qb_reader_t *reader, qbid_planner_t *planner)
{
    planner->capacity = qb_get_within(reader, 0, qb_supply(QB_MAX_CPUS));
    planner->power_cap = get_unbounded(reader, 0, qb_supply(QB_MAX_WATTS));
    get_store(reader, &planner->store);
    size_t windows =
        qb_get_count(reader, sizeof(qb_window_t), QBID_MAX_WINDOWS);
    for (size_t i = 0; i < windows; i++) {
        qb_window_t window;
        window.start = qb_get_time(reader);
        window.end = qb_get_within(reader, window.start, QB_MAX_MAGNITUDE);
        window.cpus = qb_get_amount(reader);
        qb_maintenance_add(&planner->maintenance, window);
    }
}

static void put_forecast(qb_writer_t *writer, const qbid_forecast_t *forecast)
{
    qb_put_f64(writer, forecast->wall_time);
    qb_put_f64(writer, forecast->mean);
    qb_put_f64(writer, forecast->mean_inverse);
    qb_put_u32(writer, forecast->knots);
    qb_put_f32s(writer, forecast->levels, forecast->knots);
    qb_put_f32s(writer, forecast->times, forecast->knots);
}

static void get_rising(qb_reader_t *reader, float *values, size_t count)
{
    qb_get_f32s(reader, values, count);
    for (size_t i = 0; i < count; i++)
        qb_require(reader, values[i] >= (i ? values[i - 1] : 0),
                   "a forecast's quantiles fall");
}

static void get_forecast(qb_reader_t *reader, qbid_forecast_t *forecast)
{
    forecast->wall_time = qb_get_within(reader, 0, LARGEST);
    forecast->mean = qb_get_within(reader, 0, QB_LONGEST_RUN);
    forecast->mean_inverse = qb_get_within(reader, 1 / QB_LONGEST_RUN, 1);
    forecast->knots =
        (uint32_t)qb_get_count(reader, 2 * sizeof(float), QB_FORECAST_KNOTS);
    get_rising(reader, forecast->levels, forecast->knots);
    get_rising(reader, forecast->times, forecast->knots);
}

static void put_merit(qb_writer_t *writer, const qb_merit_t *merit)
{
    qb_put_f64(writer, merit->standing);
    qb_put_f64(writer, merit->weight);
    qb_put_u8(writer, merit->timed);
    if (merit->timed)
        qb_put_f32s(writer, merit->satisfaction, QB_SCORE_KNOTS);
}

static void get_merit(qb_reader_t *reader, qb_merit_t *merit)
{
    merit->standing = qb_get_f64(reader);
    merit->weight = qb_get_amount(reader);
    merit->timed = qb_get_u8(reader);
    if (merit->timed)
        qb_get_f32s(reader, merit->satisfaction, QB_SCORE_KNOTS);
}

static void put_job(qb_writer_t *writer, const qbid_planner_t *planner,
                    const qb_planned_job_t *job)
{
    qb_put_u64(writer, qb_table_key(job));
    qb_put_u64(writer, job->serial);
    qb_put_u64(writer, job->user);
    qb_put_u64(writer, job->links.name);
    qb_put_f64(writer, job->cpus);
    qb_put_f64(writer, job->power);
    put_unbounded(writer, job->request);
    put_unbounded(writer, job->deadline);
    qb_put_f64(writer, job->submit);
    qb_put_f64(writer, job->ready);
    put_merit(writer, &job->merit);
    put_forecast(writer, &job->forecast);
    qb_put_u8(writer, job->phase == QB_RUNNING);
    if (job->phase == QB_RUNNING) {
        qb_put_f64(writer, job->start);
        qb_put_f64(writer, job->expected_end);
        qb_put_u32(writer, job->extensions);
    }
    qb_put_edges(writer, &planner->dependencies, &job->links);
}

static void get_job(qb_reader_t *reader, double now, qb_planned_job_t *job)
{
    job->serial = qb_get_u64(reader);
    job->user = qb_get_u64(reader);
    job->links.name = qb_get_u64(reader);
    job->cpus = qb_get_within(reader, 1, qb_supply(QB_MAX_CPUS));
    job->power = qb_get_within(reader, 0, qb_supply(QB_MAX_WATTS));
    job->request = get_unbounded(reader, 0, QB_MAX_MAGNITUDE);
    job->deadline = get_unbounded(reader, -QB_MAX_MAGNITUDE, QB_MAX_MAGNITUDE);
    job->submit = qb_get_within(reader, -QB_MAX_MAGNITUDE, now);
    job->ready = qb_get_within(reader, job->submit, now);
    get_merit(reader, &job->merit);
    get_forecast(reader, &job->forecast);
    job->forecast.limit = isinf(job->request) ? 0 : job->request;
    job->phase = qb_get_u8(reader) ? QB_RUNNING : QB_WAITING;
    if (job->phase == QB_RUNNING) {
        job->start = qb_get_within(reader, job->submit, now);
        job->expected_end = qb_get_within(reader, job->start, LARGEST);
        job->extensions = qb_get_u32(reader);
    }
}

/* False if memory runs out. */
static bool get_jobs(qb_reader_t *reader, qbid_planner_t *planner)
{
    size_t count =
        qb_get_count(reader, LEAST_JOB_SIZE, planner->settings.max_jobs);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = qb_get_u64(reader);
        qb_planned_job_t read = {0};
        get_job(reader, planner->now, &read);
        size_t edges = qb_get_count(reader, sizeof(uint64_t),
                                    read.phase == QB_RUNNING ? 0 : UINT32_MAX);
        if (!qb_require(reader,
                        read.serial > planner->serial &&
                            !qb_table_find(&planner->jobs, key),
                        "a job is listed twice or out of order"))
            break;
        if (!qb_planner_reserve(planner, edges))
            return false;
        planner->serial = read.serial;
        qb_planned_job_t *job = qb_planner_add(planner, key, &read);
        for (size_t edge = 0; edge < edges; edge++) {
            uint64_t name = qb_get_u64(reader);
            if (qb_require(reader, name != 0, "a dependency has no name"))
                qb_graph_await(&planner->dependencies, key, &job->links, name,
                               planner->now);
        }
        if (job->links.pending)
            job->phase = QB_HELD;
        qb_planner_line_up(planner, job);
    }
    return true;
}

static void write_planner(const void *handle, qb_writer_t *writer)
{
    const qbid_planner_t *planner = handle;
    size_t mark = qb_begin_section(writer, "PLAN", 1);
    qb_put_text(writer, planner->kind->name);
    qb_put_settings(writer, qb_plan_schema, &planner->settings);
    qb_put_settings(writer, planner->kind->schema, &planner->settings);
    qb_put_text(writer, qbid_policy_text(planner->policy));
    put_limits(writer, planner);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "JOBS", 1);
    qb_put_f64(writer, planner->now);
    qb_put_u32(writer, (uint32_t)planner->jobs.count);
    for (const qb_planned_job_t *job = qb_table_oldest(&planner->jobs); job;
         job = qb_table_next(&planner->jobs, job))
        put_job(writer, planner, job);
    qb_put_names(writer, &planner->dependencies);
    qb_put_u64(writer, planner->serial);
    qb_put_f64(writer, planner->pace.run_time);
    qb_put_f64(writer, planner->pace.weight);
    qb_put_f64(writer, planner->pace.updated);
    qb_end_section(writer, mark);

    mark = qb_begin_section(writer, "SATI", 1);
    qb_put_models(writer, &planner->models);
    qb_end_section(writer, mark);
}

/* False if memory runs out. */
static bool get_queue(qb_reader_t *reader, qbid_planner_t *planner)
{
    const unsigned char *outer = qb_enter_section(reader, "JOBS", 1);
    planner->now = qb_get_time(reader);
    if (!get_jobs(reader, planner) ||
        !qb_get_names(reader, &planner->dependencies))
        return false;
    uint64_t serial = qb_get_u64(reader);
    qb_require(reader, serial >= planner->serial && serial <= INT64_MAX,
               "the count of submits is wrong");
    planner->serial = serial;
    planner->pace.run_time = qb_get_amount(reader);
    planner->pace.weight = qb_get_within(reader, 0, LARGEST);
    planner->pace.updated =
        qb_get_within(reader, -QB_MAX_MAGNITUDE, planner->now);
    qb_leave_section(reader, outer);
    return true;
}

static qbid_status_t read_planner(qb_reader_t *reader, void **handle,
                                  qbid_error_t *err)
{
    const unsigned char *outer = qb_enter_section(reader, "PLAN", 1);
    const qb_planner_kind_t *kind = qb_planner_kind(qb_get_text(reader));
    if (!qb_require_known(reader, kind, "it holds a new planner"))
        return QBID_OK;
    qbid_planner_t *planner = qb_planner_create(kind);
    if (!planner)
        return qb_fail_memory(err);
    *handle = planner;
    qb_get_settings(reader, qb_plan_schema, &planner->settings);
    qb_get_settings(reader, kind->schema, &planner->settings);
    const char *rules = qb_get_text(reader);
    if (*rules)
        QB_TRY(
            qbid_policy_compile(rules, "saved policy", &planner->policy, err));
    get_limits(reader, planner);
    qb_leave_section(reader, outer);

    if (!get_queue(reader, planner))
        return qb_fail_memory(err);
    outer = qb_enter_section(reader, "SATI", 1);
    if (!qb_get_models(reader, &planner->models))
        return qb_fail_memory(err);
    qb_leave_section(reader, outer);
    return QBID_OK;
}

static void release_planner(void *handle)
{
    qbid_planner_free(handle);
}

static const qb_state_type_t state_type = {QBID_STATE_PLANNER, write_planner,
                                           read_planner, release_planner};

qbid_status_t qbid_planner_save(const qbid_planner_t *planner, void **bytes,
                                size_t *size, qbid_error_t *err)
{
    return qb_state_save(&state_type, planner, bytes, size, err);
}

qbid_status_t qbid_planner_load(const void *bytes, size_t size,
                                qbid_planner_t **out, qbid_error_t *err)
{
    return qb_state_load(&state_type, bytes, size, out, err);
}

qbid_status_t qbid_planner_save_file(const qbid_planner_t *planner,
                                     const char *path, qbid_error_t *err)
{
    return qb_state_save_file(&state_type, planner, path, err);
}

qbid_status_t qbid_planner_load_file(const char *path, qbid_planner_t **out,
                                     qbid_error_t *err)
{
    return qb_state_load_file(&state_type, path, out, err);
}

qbid_status_t qbid_planner_clone(const qbid_planner_t *planner,
                                 qbid_planner_t **out, qbid_error_t *err)
{
    QB_TRY(qb_state_clone(&state_type, planner, out, err));
    (*out)->zone = planner->zone;
    return QBID_OK;
}
