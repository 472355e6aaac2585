#include "common/errors.h"

#include "common/progress.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

G_GNUC_PRINTF(1, 0) static void say(const char *pattern, va_list args)
{
    char *message = g_strdup_vprintf(pattern, args);
    char *safe = printable(message);
    progress_clear();
    fprintf(stderr, "%s: %s\n", g_get_prgname(), safe);
    g_free(safe);
    g_free(message);
}

static void (*clean_up)(void);

void at_failure(void (*function)(void))
{
    clean_up = function;
}

/* Other threads may be at work, so no exit handler runs under them. */
static _Noreturn void leave(int status)
{
    if (clean_up)
        clean_up();
    fflush(NULL);
    _Exit(status);
}

void remark(const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    say(pattern, args);
    va_end(args);
}

void remark_if_given(const void *value, const char *option, const char *why)
{
    if (value)
        remark("ignored %s: %s", option, why);
}

/* It must not allocate. */
static _Noreturn void die_of_memory(void)
{
    fprintf(stderr, "%s: out of memory\n", g_get_prgname());
    leave(EXIT_BAD_INPUT);
}

static void on_fatal_error(const char *domain, GLogLevelFlags level,
                           const char *message, void *data)
{
    if (strstr(message, "failed to allocate"))
        die_of_memory();
    g_log_default_handler(domain, level, message, data);
}

/* Given NULL, Jansson would leave a value out of the result. */
static void *allocate_or_die(size_t size)
{
    void *block = malloc(size);
    if (!block)
        die_of_memory();
    return block;
}

void catch_lack_of_memory(void)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL,
                      on_fatal_error, NULL);
    json_set_alloc_funcs(allocate_or_die, free);
}

void die_input(const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    say(pattern, args);
    va_end(args);
    leave(EXIT_BAD_INPUT);
}

void die_usage(const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    say(pattern, args);
    va_end(args);
    fprintf(stderr, "Try '%s --help'.\n", g_get_prgname());
    leave(EXIT_BAD_USAGE);
}
