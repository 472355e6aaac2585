#include "common/state_lock.h"

#include "common/errors.h"

qbid_state_lock_t *lock_state(const char *path)
{
    if (g_str_equal(path, "-"))
        die_usage("--state needs a file");
    qbid_state_lock_t *lock = NULL;
    qbid_error_t err;
    qbid_status_t status = qbid_state_lock(path, false, &lock, &err);
    if (status == QBID_ERR_BUSY) {
        remark("%s: waiting for another writer to finish", path);
        status = qbid_state_lock(path, true, &lock, &err);
    }
    check_input(status, &err);
    return lock;
}
