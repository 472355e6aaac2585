#include "common/errors.h"

#include "common/progress.h"

#include <stdio.h>

char *printable(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        g_string_append_unichar(safe,
                                g_unichar_iscntrl(character) ? '?' : character);
    }
    g_free(valid);
    return g_string_free(safe, FALSE);
}

G_GNUC_PRINTF(1, 0) static void say(const char *pattern, va_list args)
{
    char *message = g_strdup_vprintf(pattern, args);
    char *safe = printable(message);
    progress_clear();
    fprintf(stderr, "%s: %s\n", g_get_prgname(), safe);
    g_free(safe);
    g_free(message);
}

/* Other threads may be at work, so no exit handler runs under them. */
static _Noreturn void leave(int status)
{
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
