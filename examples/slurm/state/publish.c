#include "slurm/state/publish.h"

#include "slurm/hook/excerpts.h"
#include "slurm/state/store.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct excerpt {
    GPtrArray *users;
    bool has_news;
} excerpt_t;

static bool write_excerpt(const char *path, const state_t *state,
                          const GPtrArray *users, qbid_error_t *err)
{
    void *bytes = NULL;
    size_t size = 0;
    bool ok =
        qbid_profiler_save_excerpt(state->profiler, (const char **)users->pdata,
                                   users->len, &bytes, &size, err) == QBID_OK &&
        qbid_state_write(path, bytes, size, err) == QBID_OK;
    qbid_free(bytes);
    return ok;
}

bool publish_excerpts(const config_t *config, state_t *state, bool all,
                      qbid_error_t *err)
{
    excerpt_t excerpts[EXCERPTS + 1];
    for (unsigned i = 0; i <= EXCERPTS; i++)
        excerpts[i] = (excerpt_t){g_ptr_array_new_full(1, g_free), all};
    GHashTableIter iterator;
    void *value = NULL;
    g_hash_table_iter_init(&iterator, state->users);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        user_t *user = value;
        excerpt_t *excerpt = &excerpts[user->uid % EXCERPTS];
        g_ptr_array_add(excerpt->users, g_strdup(uid_text(user->uid).text));
        excerpt->has_news |= user->has_news;
        user->has_news = false;
    }

    char *folder = store_path(config, EXCERPT_FOLDER_SUFFIX);
    bool ok = mkdir(folder, S_IRWXU) == 0 || errno == EEXIST ||
              fail_system(err, folder, "create");
    for (unsigned i = 0; i <= EXCERPTS; i++) {
        char *path = g_strdup_printf(EXCERPT_PATH, config->state, i);
        if (ok && excerpts[i].has_news &&
            (excerpts[i].users->len || i == EXCERPT_OF_STRANGERS))
            ok = write_excerpt(path, state, excerpts[i].users, err);
        else if (excerpts[i].has_news)
            unlink(path);
        g_free(path);
        g_ptr_array_unref(excerpts[i].users);
    }
    g_free(folder);
    return ok;
}
