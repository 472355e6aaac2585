#include "common/output_file.h"

#include "common/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_DRAFTS 2 /* A CSV file and a report. */

typedef struct draft {
    char *path, *temporary;
    FILE *file; /* NULL once it is whole. */
} draft_t;

static draft_t drafts[MOST_DRAFTS];
static volatile sig_atomic_t draft_count;

/* A copy, because parsing rearranges the original. */
static char **arguments;

void output_protect(int argc, char **argv)
{
    arguments = g_strdupv(argv + (argc > 0));
}

static _Noreturn void die_writing(const char *path)
{
    die_input("%s: cannot write: %s", path, g_strerror(errno));
}

static _Noreturn void die_named_twice(const char *path)
{
    die_usage("%s is named twice; writing to it would destroy it", path);
}

static bool is_stdout(const char *path)
{
    return g_strcmp0(path, "-") == 0;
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

static void check_writable(const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && S_ISREG(old.st_mode) && times_named(&old) > 1)
        die_named_twice(path);
    if (!*path || (exists && S_ISDIR(old.st_mode)))
        die_usage("'%s' is not the name of a file", path);
    char *place = exists ? g_strdup(path) : g_path_get_dirname(path);
    if (access(place, W_OK) != 0)
        die_writing(path);
    g_free(place);
}

/* For files that are yet to be made. */
static void check_different(const char *first, const char *second)
{
    if (!first || !second || is_stdout(first))
        return;
    char *one = g_canonicalize_filename(first, NULL);
    char *other = g_canonicalize_filename(second, NULL);
    if (g_str_equal(one, other))
        die_named_twice(first);
    g_free(one);
    g_free(other);
}

static int count_on_stdout(outputs_t outputs)
{
    return outputs.json + is_stdout(outputs.csv) + is_stdout(outputs.report);
}

void output_check(outputs_t outputs)
{
    if (count_on_stdout(outputs) > 1)
        die_usage("only one result can go to standard output");
    check_different(outputs.state, outputs.csv);
    check_different(outputs.state, outputs.report);
    check_different(outputs.csv, outputs.report);
    if (outputs.csv && !is_stdout(outputs.csv))
        check_writable(outputs.csv);
    if (outputs.report && !is_stdout(outputs.report))
        check_writable(outputs.report);
}

bool output_takes_stdout(outputs_t outputs)
{
    return count_on_stdout(outputs) > 0;
}

/* A reader such as `head` may leave early, which spoils no finished file. */
static void on_signal(int number)
{
    for (int i = 0; i < draft_count; i++)
        if (number != SIGPIPE || drafts[i].file ||
            rename(drafts[i].temporary, drafts[i].path) != 0)
            unlink(drafts[i].temporary);
    raise(number);
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    const struct sigaction once = {.sa_handler = on_signal,
                                   .sa_flags = (int)SA_RESETHAND};
    struct sigaction old;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &once, NULL);
}

static void discard_drafts(void)
{
    for (int i = 0; i < draft_count; i++)
        unlink(drafts[i].temporary);
}

static FILE *open_draft(const char *path, const struct stat *old)
{
    g_assert(draft_count < MOST_DRAFTS);
    catch_signals();
    at_failure(discard_drafts);
    draft_t *draft = &drafts[draft_count];
    draft->path = g_strdup(path);
    draft->temporary = g_strconcat(path, ".new-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft->temporary, O_WRONLY, DEFFILEMODE);
    if (descriptor < 0)
        return NULL;
    draft->file = fdopen(descriptor, "w");
    draft_count++;
    if (old && fchmod(descriptor, old->st_mode & ACCESSPERMS) != 0)
        return NULL;
    return draft->file;
}

FILE *output_open(const char *path)
{
    if (is_stdout(path))
        return stdout;
    check_writable(path);
    struct stat old;
    bool exists = lstat(path, &old) == 0;
    /* A rename would replace a device, a pipe or a link such as /dev/stdout. */
    FILE *file = exists && !S_ISREG(old.st_mode)
                     ? fopen(path, "w")
                     : open_draft(path, exists ? &old : NULL);
    if (!file)
        die_writing(path);
    return file;
}

void output_close(FILE *file, const char *path)
{
    if (fflush(file) != 0 || ferror(file))
        die_writing(path);
    for (int i = 0; i < draft_count; i++)
        if (drafts[i].file == file)
            drafts[i].file = NULL;
    if (file != stdout && fclose(file) != 0)
        die_writing(path);
}

void output_commit(void)
{
    for (int i = 0; i < draft_count; i++)
        if (rename(drafts[i].temporary, drafts[i].path) != 0)
            die_writing(drafts[i].path);
    draft_count = 0;
}
