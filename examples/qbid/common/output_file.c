#include "common/output_file.h"

#include "common/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_DRAFTS 16 /* An array, as a signal handler reads it. */
#define SAMPLE_SIZE 4096

const output_kind_t page_kind = {
    "a page by qbid",
    "^<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
    "<meta name=\"viewport\"[^>]*><meta "
    "http-equiv=\"Content-Security-Policy\""};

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

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static int times_named(const char *path)
{
    int times = 0;
    struct stat file, named;
    if (stat(path, &file) != 0)
        return 0;
    for (char **argument = arguments + 1; *argument; argument++) {
        const char *value = **argument == '-' ? strchr(*argument, '=') : NULL;
        times += stat(value ? value + 1 : *argument, &named) == 0 &&
                 is_same_file(&named, &file);
    }
    return times +
           (fstat(STDIN_FILENO, &named) == 0 && is_same_file(&named, &file));
}

/* Without links or dots, also for a file that is yet to be made. */
static char *resolve(const char *path)
{
    char real[PATH_MAX];
    if (realpath(path, real))
        return g_strdup(real);
    char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    char *resolved =
        g_build_filename(realpath(folder, real) ? real : folder, name, NULL);
    g_free(folder);
    g_free(name);
    return resolved;
}

/* Such as /dev/stdout, which leads to a file that the shell has opened. */
static bool is_stream(const char *path)
{
    struct stat file;
    return g_regex_match_simple("^/(dev/(std|fd/)|proc/)", path, 0, 0) ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
}

static bool has_contents(const char *path)
{
    struct stat file;
    return !is_stream(path) && stat(path, &file) == 0 && file.st_size > 0;
}

static void check_kind(const char *path, const output_kind_t *kind)
{
    char sample[SAMPLE_SIZE + 1] = "";
    FILE *file = fopen(path, "rb");
    if (file) {
        sample[fread(sample, 1, SAMPLE_SIZE, file)] = '\0';
        fclose(file);
    }
    if (!g_regex_match_simple(kind->pattern, sample, G_REGEX_RAW, 0))
        die_usage("%s is not %s, so it is not replaced; name another file, or "
                  "remove it first",
                  path, kind->name);
}

/* `kind` may be NULL. */
static void check_writable(const char *path, const output_kind_t *kind)
{
    if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR))
        die_usage("'%s' is not the name of a file", path);
    if (!is_stream(path) && times_named(path) > 1)
        die_named_twice(path);
    if (kind && has_contents(path))
        check_kind(path, kind);
    char *place =
        access(path, F_OK) == 0 ? g_strdup(path) : g_path_get_dirname(path);
    if (access(place, W_OK) != 0)
        die_writing(path);
    g_free(place);
}

/* A log may have the same columns, so one in a folder of logs is an input. */
static void check_csv(const char *path, const char *header)
{
    char *escaped = g_regex_escape_string(header ? header : "", -1);
    char *pattern = g_strconcat("^(\xef\xbb\xbf)?", escaped, "\r?\n", NULL);
    const output_kind_t kind = {"a CSV file with this result's columns",
                                pattern};
    check_writable(path, header ? &kind : NULL);
    char *resolved = resolve(path), *folder = g_path_get_dirname(resolved);
    if (has_contents(path) && times_named(folder))
        die_usage(
            "%s is in a folder that is read; writing to it would destroy it",
            path);
    g_free(folder);
    g_free(resolved);
    g_free(pattern);
    g_free(escaped);
}

static void check_different(const char *first, const char *second)
{
    if (!first || !second || is_stdout(first))
        return;
    char *one = resolve(first), *other = resolve(second);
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
        check_csv(outputs.csv, outputs.csv_header);
    if (outputs.report && !is_stdout(outputs.report))
        check_writable(outputs.report, &page_kind);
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

/* Signals wait until the new file is listed, or they would leave it behind. */
static bool create_draft(draft_t *draft)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int descriptor = g_mkstemp_full(draft->temporary, O_WRONLY, DEFFILEMODE);
    draft->file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    draft_count += descriptor >= 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return draft->file;
}

static FILE *open_draft(const char *path)
{
    g_assert(draft_count < MOST_DRAFTS);
    catch_signals();
    at_failure(discard_drafts);
    draft_t *draft = &drafts[draft_count];
    draft->path = resolve(path);
    for (int i = 0; i < draft_count; i++)
        if (g_str_equal(drafts[i].path, draft->path))
            die_named_twice(path);
    draft->temporary = g_strconcat(draft->path, ".new-XXXXXX", NULL);
    if (!create_draft(draft))
        return NULL;
    struct stat old;
    if (stat(path, &old) == 0 &&
        fchmod(fileno(draft->file), old.st_mode & ACCESSPERMS) != 0)
        return NULL;
    return draft->file;
}

FILE *output_open(const char *path, const output_kind_t *kind)
{
    if (is_stdout(path))
        return stdout;
    check_writable(path, kind);
    FILE *file = is_stream(path) ? fopen(path, "a") : open_draft(path);
    if (!file)
        die_writing(path);
    return file;
}

FILE *output_open_csv(const char *path, const char *header)
{
    if (!is_stdout(path))
        check_csv(path, header);
    return output_open(path, NULL);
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

void output_close_empty(FILE *file, const char *path)
{
    for (int i = 0; i < draft_count; i++)
        if (drafts[i].file == file && has_contents(path)) {
            remark("%s is left as it was, since the new result is empty", path);
            unlink(drafts[i].temporary);
            g_free(drafts[i].temporary);
            g_free(drafts[i].path);
            drafts[i] = drafts[--draft_count];
        }
    output_close(file, path);
}

void output_commit(void)
{
    for (int i = 0; i < draft_count; i++)
        if (rename(drafts[i].temporary, drafts[i].path) != 0)
            die_writing(drafts[i].path);
    draft_count = 0;
}
