/* Saving, loading and damage. */
#include "profile/helpers.h"

#include <qbid/state.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define JOBS 600
#define HEADER_SIZE 24
#define CHECKSUM_SIZE 4

START_TEST(save_load_and_continue_equals_one_run)
{
    entry_t *entries = make_log(JOBS, 6);
    double whole[JOBS], parts[JOBS];
    qbid_profiler_t *steady = make_profiler(qbid_profiler_name(_i), "seed=9");
    replay_all(steady, entries, JOBS, whole);

    const char *path = scratch_path("state");
    qbid_profiler_t *profiler = make_profiler(qbid_profiler_name(_i), "seed=9");
    for (size_t done = 0; done < JOBS; done += 75) {
        assert_ok(qbid_profiler_save_file(profiler, path, &error));
        qbid_profiler_free(profiler);
        assert_ok(qbid_profiler_load_file(path, &profiler, &error));
        replay_all(profiler, entries + done, 75, parts + done);
    }
    ck_assert_mem_eq(whole, parts, sizeof whole);
    assert_same_state(steady, profiler);
    qbid_profiler_free(steady);
    qbid_profiler_free(profiler);
    free(entries);
}

START_TEST(a_clone_goes_its_own_way)
{
    qbid_profiler_t *profiler = make_profiler("last2", ""), *copy = NULL;
    qbid_ticket_t ticket = submit(profiler, JOB("ada"), 0);
    assert_ok(qbid_profiler_clone(profiler, &copy, &error));
    assert_ok(qbid_profiler_finish(profiler, ticket, ran(0, 0, 10), &error));
    assert_ok(qbid_profiler_finish(copy, ticket, ran(0, 0, 20), &error));
    ck_assert_double_eq(estimate(profiler, JOB("ada"), 30), 10);
    ck_assert_double_eq(estimate(copy, JOB("ada"), 30), 20);
    qbid_profiler_free(profiler);
    qbid_profiler_free(copy);
}

/* Small state with something in every section. The caller frees it. */
static unsigned char *small_state(const char *model, size_t *size)
{
    qbid_profiler_t *profiler = make_profiler(
        model, strcmp(model, "evolved") == 0 ? "window=2 population=2 memory=2"
                                             : "window=2");
    run_job(profiler, JOB("ada", "1", 100), 0, 10);
    run_job(profiler, JOB("ada", "2"), 20, 10);
    qbid_ticket_t array = submit(profiler, JOB("ada", "3", .tasks = 40), 40);
    assert_ok(qbid_profiler_start(profiler, array, 7, 41, &error));
    assert_ok(qbid_profiler_replay(profiler, job_from(JOB("bob", "4", 100)),
                                   ran(50, 60, 10), NULL, &error));
    void *bytes = NULL;
    assert_ok(qbid_profiler_save(profiler, &bytes, size, &error));
    qbid_profiler_free(profiler);
    return bytes;
}

START_TEST(every_truncation_and_flipped_bit_is_refused)
{
    size_t size = 0;
    unsigned char *bytes = small_state("last2", &size);
    qbid_profiler_t *profiler = NULL;
    for (size_t length = 1; length < size; length++)
        assert_fails(qbid_profiler_load(bytes, length, &profiler, &error),
                     QBID_ERR_FORMAT, "truncated");
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        assert_fails(qbid_profiler_load(bytes, size, &profiler, &error),
                     QBID_ERR_FORMAT, bit < 64 ? "not a libqbid" : "damaged");
        bytes[bit / 8] ^= 1 << bit % 8;
    }
    ck_assert_ptr_null(profiler);
    qbid_free(bytes);
}

static void reseal(unsigned char *bytes, size_t size)
{
    uLong sum = crc32_z(0, bytes, size - CHECKSUM_SIZE);
    for (size_t i = 0; i < CHECKSUM_SIZE; i++)
        bytes[size - CHECKSUM_SIZE + i] = (unsigned char)(sum >> 8 * i);
}

static void exercise(qbid_profiler_t *profiler)
{
    qbid_profiler_start(profiler, 3, 1, 70, NULL);
    qbid_profiler_finish(profiler, 3, ran(40, 41, 30), NULL);
    qbid_profiler_cancel(profiler, 3, NULL);
    assert_ok(qbid_profiler_advance(profiler, INFINITY, &error));
    qbid_profiler_learn(profiler, job_from(JOB("ada", "5")), ran(80, 80, 5),
                        NULL);
    double seconds = estimate(profiler, JOB("ada", .request = 100), 100);
    ck_assert(seconds >= 1 && seconds <= 100);
}

START_TEST(damage_under_a_right_checksum_does_no_harm)
{
    size_t size = 0, refused = 0;
    unsigned char *bytes = small_state(qbid_profiler_name(_i), &size);
    /* A large state is mostly weights, of which a sample will do. */
    size_t stride = 1 + size / 2500 * 7;
    for (size_t at = HEADER_SIZE; at < size - CHECKSUM_SIZE; at += stride) {
        unsigned char change = at % 2 ? 0x7f : 0xc1;
        bytes[at] ^= change;
        reseal(bytes, size);
        qbid_profiler_t *profiler = NULL;
        if (qbid_profiler_load(bytes, size, &profiler, NULL) == QBID_OK)
            exercise(profiler);
        else
            refused++;
        qbid_profiler_free(profiler);
        bytes[at] ^= change;
    }
    ck_assert_uint_gt(refused, 0);
    qbid_free(bytes);
}

START_TEST(a_model_of_a_later_release_is_named)
{
    size_t size = 0;
    unsigned char *bytes = small_state("last2", &size);
    char *name = memmem(bytes, size, "last2", 5);
    name[4] = '3';
    reseal(bytes, size);
    qbid_profiler_t *profiler = NULL;
    assert_fails(qbid_profiler_load(bytes, size, &profiler, &error),
                 QBID_ERR_UNSUPPORTED, "'last3'");
    qbid_free(bytes);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, save_load_and_continue_equals_one_run, 0,
                        model_count());
    tcase_add_test(tests, a_clone_goes_its_own_way);
    tcase_add_test(tests, every_truncation_and_flipped_bit_is_refused);
    tcase_add_loop_test(tests, damage_under_a_right_checksum_does_no_harm, 0,
                        model_count());
    tcase_add_test(tests, a_model_of_a_later_release_is_named);
}
