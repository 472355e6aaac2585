/* A share of the runs in a file, and putting the shares together. */
#include "common/errors.h"
#include "common/values.h"
#include "market/market.h"

#define FORMAT "qbid market shard 1"
#define MAX_SHARDS 100000

shard_t shard_parse(const char *text)
{
    char **parts = g_strsplit(text, "/", 0);

    if (g_strv_length(parts) != 2)
        die_usage("--shard: '%s' is not I/N, such as 3/10", text);

    size_t count = count_value("--shard", parts[1], 0, 1, MAX_SHARDS);
    size_t number = count_value("--shard", parts[0], 0, 0, count);
    g_strfreev(parts);
    return (shard_t){number % count, count};
}

size_t shard_first_run(shard_t shard, size_t runs)
{
    return (size_t)((uint64_t)runs * shard.index / shard.count);
}

/* All 17 digits, so that merging gives the bits of one run. */
void shard_print(shard_t shard, json_t *setup, json_t *tallies)
{
    json_t *file = json_pack(
        "{ss sI sI sO sO}", "format", FORMAT, "shard", (json_int_t)shard.index,
        "shards", (json_int_t)shard.count, "setup", setup, "tallies", tallies);

    json_dumpf(file, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(file);
}

typedef struct shard_file {
    const char *path;
    json_t *root, *setup, *tallies;
    shard_t shard;
} shard_file_t;

/* Whether the counts that the summary goes by agree with each other. */
static bool is_consistent(const shard_file_t *file)
{
    double runs = get_figure(file->setup, "runs");
    double seeds =
        (double)json_integer_value(json_object_get(file->setup, "seeds"));
    double pairs = seeds * (double)json_array_size(
                               json_object_get(file->setup, "mechanisms"));
    shard_t next = {file->shard.index + 1, file->shard.count};

    return pairs >= 1 && pairs <= G_MAXINT32 &&
           (runs == pairs || runs == 2 * pairs) &&
           json_array_size(file->tallies) ==
               shard_first_run(next, (size_t)runs) -
                   shard_first_run(file->shard, (size_t)runs);
}

static shard_file_t read_shard(const char *path)
{
    json_error_t error;
    shard_file_t file = {.path = path, .root = json_load_file(path, 0, &error)};
    const char *format = NULL;
    json_int_t index = 0;
    json_int_t count = 0;

    if (!file.root && error.line < 0)
        die_input("%s", error.text);
    if (!file.root)
        die_input("%s:%d: not a whole shard: %s", path, error.line, error.text);
    if (json_unpack(file.root, "{ss sI sI so so}", "format", &format, "shard",
                    &index, "shards", &count, "setup", &file.setup, "tallies",
                    &file.tallies) != 0 ||
        !g_str_equal(format, FORMAT))
        die_input("%s: not the output of qbid market --shard", path);
    file.shard = (shard_t){(size_t)index, (size_t)count};
    if (index < 0 || index >= count || count > MAX_SHARDS ||
        !is_consistent(&file))
        die_input("%s: a damaged shard: its counts do not agree", path);
    return file;
}

static void check_same_setup(const shard_file_t *file,
                             const shard_file_t *first)
{
    const char *key;
    json_t *value;

    if (file->shard.count != first->shard.count)
        die_input("%s is one of %zu shards, but %s is one of %zu", file->path,
                  file->shard.count, first->path, first->shard.count);
    json_object_foreach(first->setup, key, value)
    {
        if (!json_equal(value, json_object_get(file->setup, key)))
            die_input("%s and %s are from different experiments: they differ "
                      "in '%s'",
                      first->path, file->path, key);
    }
}

void shards_merge(char *const *paths, json_t **setup, json_t **tallies)
{
    shard_file_t first = read_shard(paths[0]);
    size_t count = first.shard.count;
    shard_file_t *files = g_new0(shard_file_t, count);

    files[first.shard.index] = first;
    while (*++paths) {
        shard_file_t file = read_shard(*paths);
        check_same_setup(&file, &first);
        if (files[file.shard.index].root)
            die_input("%s and %s are the same shard",
                      files[file.shard.index].path, file.path);
        files[file.shard.index] = file;
    }
    *setup = json_incref(first.setup);
    *tallies = json_array();
    for (size_t i = 0; i < count; i++) {
        if (!files[i].root && i == 0)
            die_input("shard 0/%zu (or %zu/%zu) is missing", count, count,
                      count);
        if (!files[i].root)
            die_input("shard %zu/%zu is missing", i, count);
        json_array_extend(*tallies, files[i].tallies);
        json_decref(files[i].root);
    }
    g_free(files);
}
