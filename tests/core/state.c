#include "support/checksum.h"
#include "support/support.h"

#include <qbid/state.h>

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* A bundle with the piece "ab" under the name "n", laid out by hand. */
static unsigned char sample[] = "QBIDSTAT\2\0\0\0\6\0\0\0\x38\0\0\0\0\0\0\0"
                                "BNDL\1\0\0\0\x10\0\0\0"
                                "\1\0\0\0\2\0\0\0n\0\2\0\0\0ab"
                                "????";
enum {
    SAMPLE_SIZE = sizeof sample - 1,
    VERSION_AT = 8,
    KIND_AT = 12,
    TAG_AT = 24,
    SECTION_VERSION_AT = 28,
    COUNT_AT = 36
};

static void seal(void)
{
    reseal(sample, SAMPLE_SIZE);
}

static qbid_status_t load_sample(size_t size)
{
    qbid_bundle_t *bundle = NULL;
    qbid_status_t status = qbid_bundle_load(sample, size, &bundle, &error);
    ck_assert((status == QBID_OK) == (bundle != NULL));
    qbid_bundle_free(bundle);
    return status;
}

START_TEST(saved_bytes_follow_the_documented_layout)
{
    qbid_bundle_t *bundle = NULL;
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(qbid_bundle_new(&bundle, &error));
    assert_ok(qbid_bundle_put(bundle, "n", "replaced", 8, &error));
    assert_ok(qbid_bundle_put(bundle, "n", "ab", 2, &error));
    assert_ok(qbid_bundle_save(bundle, &bytes, &size, &error));
    ck_assert_uint_eq(size, SAMPLE_SIZE);
    ck_assert_mem_eq(bytes, sample, size);
    qbid_free(bytes);
    qbid_bundle_free(bundle);
}
END_TEST

START_TEST(a_bundle_gives_its_pieces_back)
{
    qbid_bundle_t *bundle = NULL;
    size_t size = 0;
    assert_ok(qbid_bundle_load(sample, SAMPLE_SIZE, &bundle, &error));
    ck_assert_mem_eq(qbid_bundle_get(bundle, "n", &size), "ab", 2);
    ck_assert_uint_eq(size, 2);
    ck_assert_ptr_null(qbid_bundle_get(bundle, "m", &size));
    ck_assert_str_eq(qbid_bundle_name(bundle, 0), "n");
    ck_assert_ptr_null(qbid_bundle_name(bundle, 1));
    qbid_bundle_free(bundle);

    qbid_state_info_t info = {.size = sizeof info};
    assert_ok(qbid_state_inspect(sample, SAMPLE_SIZE, &info, &error));
    ck_assert_uint_eq(info.version, 2);
    ck_assert_str_eq(qbid_state_kind_name((qbid_state_kind_t)info.kind),
                     "bundle");
}
END_TEST

START_TEST(every_truncation_and_flipped_bit_is_refused)
{
    assert_fails(load_sample(0), QBID_ERR_FORMAT, "empty");
    for (size_t size = 1; size < SAMPLE_SIZE; size++)
        assert_fails(load_sample(size), QBID_ERR_FORMAT, "truncated");
    for (int bit = 0; bit < 8 * SAMPLE_SIZE; bit++) {
        sample[bit / 8] ^= 1 << bit % 8;
        assert_fails(load_sample(SAMPLE_SIZE), QBID_ERR_FORMAT,
                     bit < 64 ? "not a libqbid" : "damaged");
        sample[bit / 8] ^= 1 << bit % 8;
    }
}
END_TEST

static const struct {
    size_t at;
    unsigned char byte;
    qbid_status_t status;
    const char *words;
} changes[] = {
    {VERSION_AT, 3, QBID_ERR_UNSUPPORTED,
     "later release of libqbid: it has format 3"},
    {SECTION_VERSION_AT, 2, QBID_ERR_UNSUPPORTED, "later release"},
    {SECTION_VERSION_AT, 0, QBID_ERR_FORMAT, "a section has no version"},
    {KIND_AT, 0, QBID_ERR_FORMAT, "no version or kind"},
    {KIND_AT, 1, QBID_ERR_FORMAT, "holds a profiler, not a bundle"},
    {KIND_AT, 99, QBID_ERR_UNSUPPORTED, "later release"},
    {COUNT_AT + 3, 0x7f, QBID_ERR_FORMAT, "a count is too large"},
    {COUNT_AT, 0, QBID_ERR_FORMAT, "a section is too long"},
    {COUNT_AT + 9, 'x', QBID_ERR_FORMAT, "a text is not terminated"},
    {TAG_AT, 'x', QBID_ERR_FORMAT, "a section is missing"},
};

START_TEST(a_right_checksum_does_not_excuse_wrong_contents)
{
    unsigned char original = sample[changes[_i].at];
    sample[changes[_i].at] = changes[_i].byte;
    seal();
    assert_fails(load_sample(SAMPLE_SIZE), changes[_i].status,
                 changes[_i].words);
    sample[changes[_i].at] = original;
}
END_TEST

static struct stat status_of(const char *path)
{
    struct stat file;
    ck_assert_int_eq(lstat(path, &file), 0);
    return file;
}

static void assert_holds_sample(const char *path)
{
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(qbid_state_read(path, &bytes, &size, &error));
    ck_assert_uint_eq(size, SAMPLE_SIZE);
    ck_assert_mem_eq(bytes, sample, size);
    qbid_free(bytes);
}

START_TEST(a_new_file_is_private_and_an_old_one_keeps_its_mode_and_owner)
{
    const char *path = scratch_path("state");
    assert_ok(qbid_state_write(path, "old", 3, &error));
    ck_assert_uint_eq(status_of(path).st_mode & 0777, 0600);
    ck_assert_int_eq(chmod(path, 0640), 0);
    uid_t owner = chown(path, 12345, 12345) == 0 ? 12345 : geteuid();

    assert_ok(qbid_state_write(path, sample, SAMPLE_SIZE, &error));
    ck_assert_uint_eq(status_of(path).st_mode & 0777, 0640);
    ck_assert_uint_eq(status_of(path).st_uid, owner);
    assert_holds_sample(path);
}
END_TEST

START_TEST(a_link_stays_a_link_and_shares_its_targets_lock)
{
    const char *link = scratch_path("link"), *target = scratch_path("target");
    ck_assert_int_eq(symlink("target", link), 0);
    assert_ok(qbid_state_write(link, sample, SAMPLE_SIZE, &error));
    ck_assert(S_ISLNK(status_of(link).st_mode));
    assert_holds_sample(target);

    qbid_state_lock_t *first = NULL, *second = NULL;
    assert_ok(qbid_state_lock(link, true, &first, &error));
    assert_fails(qbid_state_lock(target, false, &second, &error), QBID_ERR_BUSY,
                 "target: another writer");
    qbid_state_unlock(first);
    assert_ok(qbid_state_lock(target, false, &second, &error));
    qbid_state_unlock(second);
}
END_TEST

START_TEST(a_write_that_runs_out_of_room_leaves_the_old_file_and_no_other)
{
    const char *path = write_scratch("state", sample, SAMPLE_SIZE);
    static const char large[1 << 20];
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof large / 2, usual.rlim_max});
    qbid_status_t status = qbid_state_write(path, large, sizeof large, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_fails(status, QBID_ERR_IO, "state: cannot write: File too large");
    assert_holds_sample(path);
    glob_t others;
    ck_assert_int_eq(glob(scratch_path("state?*"), 0, NULL, &others),
                     GLOB_NOMATCH);
}
END_TEST

START_TEST(unusable_paths_are_named)
{
    void *bytes = NULL;
    size_t size = 0;
    qbid_state_lock_t *lock = NULL;
    const char *nowhere = scratch_path("no/such"), *loop = scratch_path("loop");
    ck_assert_int_eq(symlink("loop", loop), 0);
    assert_fails(
        qbid_state_read(write_scratch("empty", "", 0), &bytes, &size, &error),
        QBID_ERR_FORMAT, "empty: the state is empty");
    assert_fails(qbid_state_read(scratch_path(""), &bytes, &size, &error),
                 QBID_ERR_IO, "Is a directory");
    assert_fails(qbid_state_write(nowhere, "x", 1, &error), QBID_ERR_IO,
                 "no/such: cannot write");
    assert_fails(qbid_state_write(loop, "x", 1, &error), QBID_ERR_IO,
                 "loop: cannot write");
    assert_fails(qbid_state_write(scratch_path(""), "x", 1, &error),
                 QBID_ERR_IO, "not a regular file");
    assert_fails(qbid_state_lock(nowhere, true, &lock, &error), QBID_ERR_IO,
                 "no/such: cannot lock");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, seal, NULL);
    tcase_add_test(tests, saved_bytes_follow_the_documented_layout);
    tcase_add_test(tests, a_bundle_gives_its_pieces_back);
    tcase_add_test(tests, every_truncation_and_flipped_bit_is_refused);
    add_cases(tests, a_right_checksum_does_not_excuse_wrong_contents, changes);
    tcase_add_test(
        tests, a_new_file_is_private_and_an_old_one_keeps_its_mode_and_owner);
    tcase_add_test(tests, a_link_stays_a_link_and_shares_its_targets_lock);
    tcase_add_test(
        tests, a_write_that_runs_out_of_room_leaves_the_old_file_and_no_other);
    tcase_add_test(tests, unusable_paths_are_named);
}
