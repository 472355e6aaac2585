/* The baseline that believes the user. */

#include "profile/models/point.h"

/* A user's block is the bound's margin. */
static qbid_status_t create(const qb_profile_model_setup_t *setup,
                            void **shared, qb_profile_model_sizes_t *sizes,
                            qbid_error_t *err)
{
    (void)setup, (void)shared, (void)err;
    sizes->user = sizeof(double);
    return QBID_OK;
}

static void predict(const void *shared, const void *user,
                    const qb_profile_query_t *query, qbid_forecast_t *forecast)
{
    (void)shared;
    const double *margin = user;
    qb_profile_point_forecast(
        query, query->request > 0 ? query->request : QB_PROFILE_FIRST_GUESS,
        query->cpus, *margin, forecast);
    if (query->cpu_request > 0)
        forecast->cpu_time = query->cpu_request;
}

static void finish(const qb_profile_blocks_t *blocks,
                   const qb_profile_result_t *result)
{
    qb_profile_margin_learn(blocks->user, result);
}

static void write_user(const void *shared, const void *user,
                       qb_writer_t *writer)
{
    (void)shared;
    qb_put_f64(writer, *(const double *)user);
}

static void read_user(const void *shared, void *user, qb_reader_t *reader)
{
    (void)shared;
    *(double *)user = qb_profile_get_margin(reader);
}

const qb_profile_model_t qb_request_model = {.name = "request",
                                             .create = create,
                                             .predict = predict,
                                             .finish = finish,
                                             .write_user = write_user,
                                             .read_user = read_user};
