#include "report/html.h"

#include "common/escape.h"

#include <stdbool.h>

void html_text(GString *page, const char *before, const char *text,
               long longest, const char *after)
{
    char *safe = printable(text ? text : "");
    bool too_long = g_utf8_strlen(safe, -1) > longest;
    if (too_long)
        *g_utf8_offset_to_pointer(safe, longest - 1) = '\0';
    char *escaped = g_markup_escape_text(safe, -1);
    g_string_append_printf(page, "%s%s%s%s", before, escaped,
                           too_long ? "…" : "", after);
    g_free(escaped);
    g_free(safe);
}
