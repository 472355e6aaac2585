/*
 * State of any kind, given a right length and checksum so that the damage gets
 * through. What loads must work, and must load again once it is saved.
 */
#include "fuzz/target.h"
#include "state/learners.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define LENGTH_OFFSET 16
#define HEADER_SIZE 24
#define CHECKSUM_SIZE 4
#define STEPS 8

static void put_little_endian(uint8_t *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static void use(const learner_t *learner, const void *bytes, size_t size)
{
    void *handle = NULL, *saved = NULL, *again = NULL;
    qbid_error_t err;
    if (!learner || learner->load(bytes, size, &handle, &err) != QBID_OK)
        return;
    /* The last tickets of the profilers in the corpus. */
    exercise_t exercise = {handle, {37, 38, 39, 40}};
    practise(learner, &exercise, FIXTURE_STEPS, FIXTURE_STEPS + STEPS);
    if (learner->save(handle, &saved, &size) != QBID_OK ||
        learner->load(saved, size, &again, &err) != QBID_OK)
        abort();
    qbid_free(saved);
    learner->release(again);
    learner->release(handle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qbid_state_info_t info = {.size = sizeof info};
    qbid_state_inspect(data, size, &info, NULL);
    uint8_t *bytes = size >= HEADER_SIZE + CHECKSUM_SIZE ? malloc(size) : NULL;
    if (!bytes)
        return 0;
    size_t body = size - CHECKSUM_SIZE;
    memcpy(bytes, data, size);
    put_little_endian(bytes + LENGTH_OFFSET, size, HEADER_SIZE - LENGTH_OFFSET);
    put_little_endian(bytes + body, crc32_z(0, bytes, body), CHECKSUM_SIZE);
    if (qbid_state_inspect(bytes, size, &info, NULL) == QBID_OK)
        use(learner_of((qbid_state_kind_t)info.kind), bytes, size);
    free(bytes);
    return 0;
}
