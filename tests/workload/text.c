#include "support/support.h"

#include <math.h>
#include <qbid/random.h>
#include <qbid/text.h>
#include <stdio.h>
#include <stdlib.h>

#define REFUSED (-1)

typedef struct quantity {
    const char *text;
    double plain, slurm;
} quantity_t;

static const quantity_t durations[] = {
    {"90", 90, 5400},
    {" 15 min ", 900, 900},
    {"1.5h", 5400, 5400},
    {"1h30m", 5400, 5400},
    {"1H 30M 5s", 5405, 5405},
    {"2 days", 172800, 172800},
    {"1w", 604800, 604800},
    {"1:30:00", 5400, 5400},
    {"2-12:00:00", 216000, 216000},
    {"2-12:30", 217800, 217800},
    {"1:30", REFUSED, 90},
    {"2-12", REFUSED, 216000},
    {"1h30", REFUSED, REFUSED},
    {"1,5h", REFUSED, REFUSED},
    {"-5", REFUSED, REFUSED},
    {"", REFUSED, REFUSED},
    {"1:61:00", REFUSED, REFUSED},
    {"1e308w", REFUSED, REFUSED},
};

static const quantity_t sizes[] = {
    {"1000", 1000, 1000 * 0x1p20}, {"512M", 0x1p29, 0x1p29},
    {"4 GiB", 0x1p32, 0x1p32},     {"2TB", 2e12, 0x1p41},
    {"1.5k", 1536, 1536},          {"7b", 7, 7},
    {"-1", REFUSED, REFUSED},      {"4X", REFUSED, REFUSED},
    {"G", REFUSED, REFUSED},
};

static void check_quantity(const quantity_t *expected,
                           qbid_status_t (*parse)(const char *, qbid_notation_t,
                                                  double *, qbid_error_t *))
{
    double plain = REFUSED, slurm = REFUSED;
    ck_assert_int_eq(parse(expected->text, QBID_NOTATION_PLAIN, &plain, &error),
                     expected->plain < 0 ? QBID_ERR_FORMAT : QBID_OK);
    ck_assert_int_eq(parse(expected->text, QBID_NOTATION_SLURM, &slurm, &error),
                     expected->slurm < 0 ? QBID_ERR_FORMAT : QBID_OK);
    ck_assert_double_eq(plain, expected->plain);
    ck_assert_double_eq(slurm, expected->slurm);
}

START_TEST(durations_are_read_in_both_notations)
{
    check_quantity(&durations[_i], qbid_parse_duration);
}
END_TEST

START_TEST(sizes_are_read_in_both_notations)
{
    check_quantity(&sizes[_i], qbid_parse_size);
}
END_TEST

static const struct {
    const char *list, *names, *compressed;
} lists[] = {
    {"", "", ""},
    {"n[008-011],gpu[3,1]", "n008 n009 n010 n011 gpu3 gpu1 ",
     "gpu[1,3],n[008-011]"},
    {"n[8-11] n9", "n8 n9 n10 n11 n9 ", "n[8-11]"},
    {"r[1-2]n[1-2]", "r1n1 r1n2 r2n1 r2n2 ", "r1n[1-2],r2n[1-2]"},
    {"n[1-2]-ib", "n1-ib n2-ib ", "n1-ib,n2-ib"},
    {"nid00[098-100]", "nid00098 nid00099 nid00100 ", "nid[00098-00100]"},
    {"n,n1,n01,,login", "n n1 n01 login ", "login,n,n[1,01]"},
    {"n[7]", "n7 ", "n7"},
};

START_TEST(host_lists_expand_and_compress)
{
    char **names = NULL, *list = NULL, joined[200] = "";
    size_t count = 0;
    assert_ok(qbid_hosts_expand(lists[_i].list, &names, &count, &error));
    for (size_t i = 0, length = 0; i < count; i++)
        length += (size_t)snprintf(joined + length, sizeof joined - length,
                                   "%s ", names[i]);
    ck_assert_str_eq(joined, lists[_i].names);
    ck_assert_ptr_null(names[count]);
    assert_ok(
        qbid_hosts_compress((const char *const *)names, count, &list, &error));
    ck_assert_str_eq(list, lists[_i].compressed);
    qbid_free(names);
    qbid_free(list);
}
END_TEST

START_TEST(any_set_of_hosts_survives_compression)
{
    enum {
        NAMES = 240
    };
    qbid_random_t random;
    qbid_random_seed(&random, (uint64_t)_i, 0);
    char all[NAMES][16], **names = NULL, *list = NULL;
    const char *chosen[NAMES];
    size_t count = 0, expanded = 0;
    for (int i = 0; i < NAMES; i++) {
        snprintf(all[i], sizeof all[i], "n%0*d", i % 2 ? 4 : 1, i / 2);
        if (qbid_random_uniform(&random) < 0.7)
            chosen[count++] = all[i];
    }
    assert_ok(qbid_hosts_compress(chosen, count, &list, &error));
    assert_ok(qbid_hosts_expand(list, &names, &expanded, &error));
    ck_assert_uint_eq(expanded, count);
    size_t found = 0;
    for (size_t i = 0; i < count * count; i++)
        found += strcmp(chosen[i / count], names[i % count]) == 0;
    ck_assert_uint_eq(found, count);
    qbid_free(names);
    qbid_free(list);
}
END_TEST

START_TEST(bad_host_lists_are_refused)
{
    size_t count = 0;
    char *list = NULL, long_name[QBID_MAX_HOST_NAME + 2] = "";
    memset(long_name, 'n', QBID_MAX_HOST_NAME + 1);
    assert_ok(qbid_hosts_expand("n[1-1048576]", NULL, &count, &error));
    ck_assert_uint_eq(count, QBID_MAX_HOSTS);
    assert_fails(qbid_hosts_expand("n[0-1048576]", NULL, &count, &error),
                 QBID_ERR_LIMIT, "1048576 names");
    assert_fails(
        qbid_hosts_expand("a[1-99999]b[1-99999]", NULL, &count, &error),
        QBID_ERR_LIMIT, "1048576 names");
    assert_fails(qbid_hosts_expand(long_name, NULL, &count, &error),
                 QBID_ERR_LIMIT, "255 bytes");
    assert_fails(qbid_hosts_expand("n[1-3", NULL, &count, &error),
                 QBID_ERR_FORMAT, "not paired");
    assert_fails(qbid_hosts_expand("n[3-1]", NULL, &count, &error),
                 QBID_ERR_FORMAT, "backwards");
    assert_fails(qbid_hosts_expand("n[a]", NULL, &count, &error),
                 QBID_ERR_FORMAT, "numbers and ranges");
    assert_fails(qbid_hosts_compress((const char *[]){"a,b"}, 1, &list, &error),
                 QBID_ERR_INVALID, "'a,b'");
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, durations_are_read_in_both_notations, durations);
    add_cases(tests, sizes_are_read_in_both_notations, sizes);
    add_cases(tests, host_lists_expand_and_compress, lists);
    tcase_add_loop_test(tests, any_set_of_hosts_survives_compression, 0, 5);
    tcase_add_test(tests, bad_host_lists_are_refused);
}
