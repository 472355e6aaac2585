/*
 * State of any kind, given a right length and checksum so that the damage gets
 * through. What loads must work, and must load again once it is saved.
 */
#include "fuzz/target.h"
#include "state/learners.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qbid_state_info_t info = {.size = sizeof info};
    qbid_error_t err;
    qbid_state_inspect(data, size, &info, &err);
    uint8_t *bytes = size ? malloc(size) : NULL;
    if (!bytes)
        return 0;
    memcpy(bytes, data, size);
    if (try_forgery(bytes, size, &err) == FORGERY_LOSES_STATE) {
        fprintf(stderr, "%s\n", err.message);
        abort();
    }
    free(bytes);
    return 0;
}
