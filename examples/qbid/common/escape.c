#include "common/escape.h"

#include <glib.h>
#include <stdbool.h>

#define FIRST_LATIN_1 0xa0
#define ARABIC_LETTER_MARK 0x061c

static bool is_control(gunichar character)
{
    return g_unichar_iscntrl(character) || character == ARABIC_LETTER_MARK ||
           /* Marks of direction, separators of lines, overrides and isolates.
            */
           character == 0x200e || character == 0x200f ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static char *escape(const char *text, bool is_json)
{
    GString *safe = g_string_new(NULL);
    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        bool is_valid = g_unichar_validate(character);
        const char *next = is_valid ? g_utf8_next_char(text) : text + 1;
        if (!is_valid)
            character = (unsigned char)*text;
        if (!is_control(character) || (is_json && character == '\n'))
            g_string_append_len(safe, text, next - text);
        else if (is_json || character >= FIRST_LATIN_1)
            g_string_append_printf(safe, "\\u%04x", character);
        else
            g_string_append_printf(safe, "\\x%02x", character);
        text = next;
    }
    return g_string_free(safe, FALSE);
}

char *escape_controls(const char *text)
{
    const char *rest = text;
    while (g_ascii_isprint(*rest))
        rest++;
    return *rest ? escape(text, false) : g_strdup(text);
}

char *escape_json(const char *text)
{
    return escape(text, true);
}

char *printable(const char *text)
{
    char *escaped = escape_controls(text);
    char *valid = g_utf8_make_valid(escaped, -1);
    g_free(escaped);
    return valid;
}
