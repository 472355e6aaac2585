#include "support/allocation.h"

#include <qbid/qtable.h>
#include <qbid/state.h>

#include <string.h>

static void set_options(void)
{
    qbid_options_t *options = NULL;
    PERSIST(qbid_options_new(&options, &error));
    PERSIST(qbid_options_set(options, "alpha", "0.5", &error));
    PERSIST(qbid_options_set_number(options, "alpha", 1.5, &error));
    qbid_qtable_t *table = NULL;
    assert_fails(qbid_qtable_new(options, &table, &error), QBID_ERR_INVALID,
                 "option 'alpha': '1.5' is not a number in [0, 1]");
    qbid_options_free(options);
}

static void save_and_load_a_bundle(void)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "a"};
    const char *path = scratch_path("state"), *copy = scratch_path("copy");
    qbid_state_lock_t *lock = NULL;
    qbid_bundle_t *bundle = NULL, *loaded = NULL;
    void *saved = NULL, *read = NULL;
    size_t size = 0;
    PERSIST(qbid_state_lock(path, false, &lock, &error));
    PERSIST(qbid_bundle_new(&bundle, &error));
    for (size_t i = 0; i < 6; i++)
        PERSIST(qbid_bundle_put(bundle, names[i], "12345", i, &error));
    PERSIST(qbid_bundle_save(bundle, &saved, &size, &error));
    PERSIST(qbid_state_write(path, saved, size, &error));
    PERSIST(qbid_state_read(path, &read, &size, &error));
    PERSIST(qbid_bundle_load(read, size, &loaded, &error));
    PERSIST(qbid_bundle_save_file(loaded, copy, &error));
    qbid_bundle_free(loaded);
    PERSIST(qbid_bundle_load_file(copy, &loaded, &error));

    ck_assert_mem_eq(qbid_bundle_get(loaded, "a", &size), "12345", 5);
    ck_assert_str_eq(qbid_bundle_name(loaded, 4), "e");
    ck_assert_ptr_null(qbid_bundle_name(loaded, 5));
    qbid_bundle_free(loaded);
    qbid_bundle_free(bundle);
    qbid_free(read);
    qbid_free(saved);
    qbid_state_unlock(lock);
}

START_TEST(every_allocation_may_fail)
{
    fail_each_allocation(set_options);
    fail_each_allocation(save_and_load_a_bundle);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_allocation_may_fail);
}
