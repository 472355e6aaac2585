/*
 * Each count and each real number of a state is set to extremes. The state is
 * then refused, or it goes on working and what it saves loads again.
 */
#include "state/learners.h"
#include "support/support.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of a larger state, only this many evenly spaced values are changed. */
#define MOST_PLACES 500

static const char *const files[] = {
    "allowances",      "market-cda",        "market-cluster",
    "market-fifo",     "market-pay-as-bid", "market-share",
    "planner-default", "profiler-last2",    "qtable",
    "steering",        "strategy-adaptive", "tracker"};

static const double extremes[] = {0x1p-1074, -1e15, 1e15, 1e99, 1.7e308};

/* The format has no padding, so a value is known only by its looks. */
static bool is_count(uint64_t bits)
{
    return bits % 256 > 0 && bits < 65536;
}

static bool is_real(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return fabs(value) > 1e-6 && fabs(value) < 1e12;
}

static uint64_t bits_at(const uint8_t *bytes)
{
    uint64_t bits;
    memcpy(&bits, bytes, sizeof bits);
    return le64toh(bits);
}

static size_t find_places(const uint8_t *bytes, size_t size, size_t *places)
{
    size_t count = 0;
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at++)
        if (is_count(bits_at(bytes + at)) || is_real(bits_at(bytes + at)))
            places[count++] = at;
    return count;
}

static forgery_t forge(const uint8_t *bytes, size_t size, size_t at,
                       const void *value)
{
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    bits = htole64(bits);
    uint8_t *forged = memcpy(malloc(size), bytes, size);
    memcpy(forged + at, &bits, sizeof bits);
    forgery_t result = try_forgery(forged, size, &error);
    free(forged);
    ck_assert_msg(result != FORGERY_LOSES_STATE, "byte %zu: %s", at,
                  error.message);
    return result;
}

START_TEST(extreme_state_is_refused_or_goes_on_and_loads_again)
{
    const uint64_t about_to_wrap = UINT64_MAX - 1;
    char name[64];
    size_t size = 0, results[FORGERY_LOSES_STATE] = {0};
    snprintf(name, sizeof name, "state-2/%s.state", files[_i]);
    uint8_t *bytes = (uint8_t *)read_whole(fixture_path(name), &size);
    size_t *places = calloc(size, sizeof *places);
    size_t count = find_places(bytes, size, places);
    for (size_t i = 0; i < count; i += 1 + count / MOST_PLACES) {
        size_t at = places[i];
        if (is_count(bits_at(bytes + at)))
            results[forge(bytes, size, at, &about_to_wrap)]++;
        else
            for (size_t j = 0; j < sizeof extremes / sizeof *extremes; j++)
                results[forge(bytes, size, at, &extremes[j])]++;
    }
    ck_assert(results[FORGERY_REFUSED] && results[FORGERY_WORKS]);
    free(places);
    free(bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    add_cases(tests, extreme_state_is_refused_or_goes_on_and_loads_again,
              files);
}
