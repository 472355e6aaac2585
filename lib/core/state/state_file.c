/* Reading, replacing and locking a state file. */
#include "core/file.h"
#include "core/state/container.h"
#include "core/text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40
#define SUFFIX_ROOM 16

struct qbid_state_lock {
    int descriptor;
};

static qbid_status_t fail_system(qbid_error_t *err, const char *path,
                                 const char *action)
{
    qb_error_set_system(err, QBID_ERR_IO, path, action, errno);
    return QBID_ERR_IO;
}

/* The header is checked first, so that a huge foreign file costs nothing. */
static qbid_status_t read_checked(int descriptor, const char *path,
                                  unsigned char **bytes, size_t *size,
                                  qbid_error_t *err)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0)
        return fail_system(err, path, "read");
    unsigned char header[QB_STATE_HEADER_SIZE] = {0};
    QB_TRY(qb_file_fill(descriptor, path, header, sizeof header, size, err));
    if (!S_ISREG(file.st_mode))
        return qb_fail(err, QBID_ERR_FORMAT, "not a regular file");
    QB_TRY(qb_state_check_header(header, (uint64_t)file.st_size, err));

    *bytes = malloc((size_t)file.st_size);
    if (!*bytes)
        return qb_fail_memory(err);
    memcpy(*bytes, header, sizeof header);
    QB_TRY(qb_file_fill(descriptor, path, *bytes + sizeof header,
                        (size_t)file.st_size - sizeof header, size, err));
    *size += sizeof header;
    qbid_state_info_t info = {.size = sizeof info};
    return qbid_state_inspect(*bytes, *size, &info, err);
}

qbid_status_t qbid_state_read(const char *path, void **bytes, size_t *size,
                              qbid_error_t *err)
{
    if (!path || !bytes || !size)
        return qb_fail_null(err);
    int descriptor = -1;
    QB_TRY(qb_file_open(path, &descriptor, err));
    unsigned char *contents = NULL;
    size_t length = 0;
    qbid_status_t status =
        read_checked(descriptor, path, &contents, &length, err);
    close(descriptor);
    if (status != QBID_OK) {
        if (status != QBID_ERR_IO)
            qb_error_locate(err, (qb_place_t){path, 0, 0});
        free(contents);
        return status;
    }
    *bytes = contents;
    *size = length;
    return QBID_OK;
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Unlike realpath, this also follows a link to a file that is yet to be made.
 */
static qbid_status_t follow_links(const char *path, char target[PATH_MAX],
                                  qbid_error_t *err)
{
    char link[PATH_MAX];
    const char *next = path;
    size_t kept = 0, length = strlen(path);
    for (int links = 0; links <= MOST_LINKS; links++) {
        if (kept + length + SUFFIX_ROOM >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return fail_system(err, path, "write");
        }
        memcpy(target + kept, next, length);
        target[kept + length] = '\0';
        ssize_t link_length = readlink(target, link, sizeof link);
        if (link_length <= 0)
            return QBID_OK;
        next = link;
        length = (size_t)link_length;
        kept = link[0] == '/' ? 0 : folder_length(target);
    }
    errno = ELOOP;
    return fail_system(err, path, "write");
}

/* Only root may give a file away; for anyone else it stays their own. */
static bool take_after(int descriptor, const struct stat *model)
{
    if (fchown(descriptor, model->st_uid, model->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, model->st_gid) != 0)
        return fchmod(descriptor,
                      model->st_mode & ~(mode_t)S_IRWXG & ACCESSPERMS) == 0;
    return fchmod(descriptor, model->st_mode & ACCESSPERMS) == 0;
}

static bool write_all(int descriptor, const unsigned char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        }
    }
    return true;
}

/* Makes the rename last. Some file systems cannot, and the file is in place. */
static void sync_folder(char *path)
{
    path[folder_length(path)] = '\0';
    int folder = open(*path ? path : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

qbid_status_t qbid_state_write(const char *path, const void *bytes, size_t size,
                               qbid_error_t *err)
{
    if (!path || !bytes)
        return qb_fail_null(err);
    char target[PATH_MAX], temporary[PATH_MAX];
    QB_TRY(follow_links(path, target, err));
    struct stat old;
    bool replaces = stat(target, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode))
        return qb_fail_at(err, QBID_ERR_IO, ((qb_place_t){path, 0, 0}),
                          "cannot write: not a regular file");

    qb_format(temporary, sizeof temporary, "%s.new-XXXXXX", target);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return fail_system(err, path, "write");
    bool whole = (!replaces || take_after(descriptor, &old)) &&
                 write_all(descriptor, bytes, size) && fsync(descriptor) == 0 &&
                 rename(temporary, target) == 0;
    qbid_status_t status = whole ? QBID_OK : fail_system(err, path, "write");
    close(descriptor);
    if (whole)
        sync_folder(target);
    else
        unlink(temporary);
    return status;
}

/*
 * A new lock file takes after the state file, or else gets its folder's owner,
 * so that a run as root does not lock the daemon's user out.
 */
static int open_lock_file(const char *target)
{
    char name[PATH_MAX];
    qb_format(name, sizeof name, "%s.lock", target);
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
    int descriptor = open(name, flags | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return errno == EEXIST ? open(name, flags) : -1;

    struct stat model;
    name[folder_length(name)] = '\0';
    if (stat(target, &model) != 0) {
        if (stat(*name ? name : ".", &model) != 0)
            return descriptor;
        model.st_mode = 0;
    }
    model.st_mode |= S_IRUSR | S_IWUSR;
    take_after(descriptor, &model);
    return descriptor;
}

static qbid_status_t acquire(int descriptor, const char *path, bool wait,
                             qbid_error_t *err)
{
    while (flock(descriptor, LOCK_EX | (wait ? 0 : LOCK_NB)) != 0) {
        if (errno == EWOULDBLOCK)
            return qb_fail_at(err, QBID_ERR_BUSY, ((qb_place_t){path, 0, 0}),
                              "another writer holds the lock");
        if (errno != EINTR)
            return fail_system(err, path, "lock");
    }
    return QBID_OK;
}

qbid_status_t qbid_state_lock(const char *path, bool wait,
                              qbid_state_lock_t **out, qbid_error_t *err)
{
    if (!path || !out)
        return qb_fail_null(err);
    char target[PATH_MAX];
    QB_TRY(follow_links(path, target, err));
    qbid_state_lock_t *lock = malloc(sizeof *lock);
    if (!lock)
        return qb_fail_memory(err);
    lock->descriptor = open_lock_file(target);
    qbid_status_t status = lock->descriptor < 0
                               ? fail_system(err, path, "lock")
                               : acquire(lock->descriptor, path, wait, err);
    if (status != QBID_OK) {
        qbid_state_unlock(lock);
        return status;
    }
    *out = lock;
    return QBID_OK;
}

void qbid_state_unlock(qbid_state_lock_t *lock)
{
    if (lock && lock->descriptor >= 0)
        close(lock->descriptor);
    free(lock);
}
