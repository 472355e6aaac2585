#include "common/output_file.h"

#include "common/errors.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A copy, because parsing rearranges the original. */
static char **arguments;

void output_protect(int argc, char **argv)
{
    arguments = g_strdupv(argv + (argc > 0));
}

static int times_named(const struct stat *file)
{
    int times = 0;
    for (char **argument = arguments + 1; *argument; argument++) {
        const char *value = **argument == '-' ? strchr(*argument, '=') : NULL;
        struct stat named;
        times += stat(value ? value + 1 : *argument, &named) == 0 &&
                 named.st_dev == file->st_dev && named.st_ino == file->st_ino;
    }
    return times;
}

FILE *output_open(const char *path)
{
    if (strcmp(path, "-") == 0)
        return stdout;
    struct stat old;
    if (stat(path, &old) == 0 && S_ISREG(old.st_mode) && times_named(&old) > 1)
        die_usage("%s is named twice; writing to it would destroy it", path);
    FILE *file = fopen(path, "w");
    if (!file)
        die_input("%s: cannot write: %s", path, g_strerror(errno));
    return file;
}

void output_close(FILE *file, const char *path)
{
    bool failed = fflush(file) != 0 || ferror(file);
    if (failed || (file != stdout && fclose(file) != 0))
        die_input("%s: cannot write: %s", path, g_strerror(errno));
}
