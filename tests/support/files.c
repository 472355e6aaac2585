#include "support/support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_PATHS 1024
#define LONGEST_PATH 512

static char paths[MOST_PATHS][LONGEST_PATH];
static size_t path_count;
static char *scratch;

/* A path that was asked for before is lent again, so loops need no room. */
static char *join(const char *folder, const char *name)
{
    ck_assert_uint_lt(path_count, MOST_PATHS);
    char *path = paths[path_count];
    ck_assert_int_lt(snprintf(path, LONGEST_PATH, "%s/%s", folder, name),
                     LONGEST_PATH);
    for (size_t i = 0; i < path_count; i++)
        if (strcmp(paths[i], path) == 0)
            return paths[i];
    path_count++;
    return path;
}

void open_scratch(void)
{
    const char *temporary = getenv("TMPDIR");
    path_count = 0;
    scratch =
        mkdtemp(join(temporary ? temporary : P_tmpdir, "qbid-test-XXXXXX"));
    ck_assert_ptr_nonnull(scratch);
}

static int remove_entry(const char *path, const struct stat *entry, int type,
                        struct FTW *walk)
{
    (void)entry, (void)type, (void)walk;
    return remove(path);
}

void close_scratch(void)
{
    ck_assert_int_eq(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

const char *scratch_path(const char *name)
{
    return join(scratch, name);
}

const char *write_scratch(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

const char *fixture_path(const char *name)
{
    const char *folder = getenv("QBID_FIXTURES");
    return join(folder ? folder : "tests/fixtures", name);
}

char *read_whole(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot open %s", path);
    ck_assert_int_eq(fseek(file, 0, SEEK_END), 0);
    size_t length = (size_t)ftell(file);
    rewind(file);
    char *bytes = calloc(length + 1, 1);
    ck_assert_ptr_nonnull(bytes);
    ck_assert_uint_eq(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}
