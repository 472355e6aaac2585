#include "core/file.h"

#include "core/collections/array.h"
#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define FIRST_READ 16384

qbid_status_t qb_file_open(const char *path, int *descriptor, qbid_error_t *err)
{
    int opened = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (opened < 0) {
        qbid_status_t status =
            errno == ENOENT ? QBID_ERR_NOT_FOUND : QBID_ERR_IO;
        qb_error_set_system(err, status, path, "open", errno);
        return status;
    }
    *descriptor = opened;
    return QBID_OK;
}

qbid_status_t qb_file_fill(int descriptor, const char *path, void *buffer,
                           size_t size, size_t *filled, qbid_error_t *err)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = read(descriptor, (char *)buffer + done, size - done);
        if (got == 0)
            break;
        if (got > 0) {
            done += (size_t)got;
        } else if (errno != EINTR) {
            qb_error_set_system(err, QBID_ERR_IO, path, "read", errno);
            return QBID_ERR_IO;
        }
    }
    *filled = done;
    return QBID_OK;
}

static qbid_status_t read_all(int descriptor, const char *path, size_t limit,
                              char **bytes, size_t *size, qbid_error_t *err)
{
    size_t capacity = 0;
    do {
        if (!qb_reserve(*bytes, capacity, *size + FIRST_READ))
            return qb_fail_memory(err);
        size_t got = 0;
        QB_TRY(qb_file_fill(descriptor, path, *bytes + *size, capacity - *size,
                            &got, err));
        *size += got;
        if (*size > limit)
            return qb_fail_at(err, QBID_ERR_LIMIT, ((qb_place_t){path, 0, 0}),
                              "larger than the limit of %zu bytes", limit);
    } while (*size == capacity);
    (*bytes)[*size] = '\0';
    return QBID_OK;
}

qbid_status_t qb_file_read(const char *path, size_t limit, char **bytes,
                           size_t *size, qbid_error_t *err)
{
    int descriptor = -1;
    QB_TRY(qb_file_open(path, &descriptor, err));
    char *contents = NULL;
    size_t length = 0;
    qbid_status_t status =
        read_all(descriptor, path, limit, &contents, &length, err);
    close(descriptor);
    if (status != QBID_OK) {
        free(contents);
        return status;
    }
    *bytes = contents;
    *size = length;
    return QBID_OK;
}
