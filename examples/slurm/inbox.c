#include "inbox.h"

#include <qbid/state.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file has another ending while it is being written. */
#define ENDING ".events"

static char *folder_of(const config_t *config)
{
    return g_strconcat(config->state, ".inbox", NULL);
}

char *inbox_post(const config_t *config, const GByteArray *frames,
                 qbid_error_t *err)
{
    char *folder = folder_of(config);
    char *path = g_strdup_printf("%s/%020" G_GINT64_FORMAT "-%d" ENDING, folder,
                                 g_get_real_time(), (int)getpid());
    bool ok = mkdir(folder, S_IRWXU) == 0 || errno == EEXIST ||
              fail_system(err, folder, "create");
    g_free(folder);
    if (ok && qbid_state_write(path, frames->data, frames->len, err) == QBID_OK)
        return path;
    g_free(path);
    return NULL;
}

char *inbox_oldest(const config_t *config)
{
    char *folder = folder_of(config);
    char *oldest = NULL;
    GDir *listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_suffix(name, ENDING) &&
            (!oldest || strcmp(name, oldest) < 0)) {
            g_free(oldest);
            oldest = g_strdup(name);
        }
    }
    if (listing)
        g_dir_close(listing);
    char *path = oldest ? g_build_filename(folder, oldest, NULL) : NULL;
    g_free(oldest);
    g_free(folder);
    return path;
}

bool inbox_read(const char *path, event_fn take, void *data, qbid_error_t *err)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0 ? events_read(descriptor, path, take, data, err)
                        : fail_system(err, path, "read"))
        return true;
    char *aside = g_strconcat(path, ".unreadable", NULL);
    if (rename(path, aside) != 0)
        fail(err, "%s, and cannot be moved aside", err->message);
    g_free(aside);
    return false;
}
