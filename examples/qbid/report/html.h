/* Putting text from a log on a page, where it must stay text. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include <glib.h>

/* Longer names are cut off, so that no log can make a page large. */
#define LONGEST_NAME 80
#define LONGEST_CELL 200
#define LONGEST_PROSE 2000

/* Appends at most `longest` characters, escaped, between the given markup. */
void html_text(GString *page, const char *before, const char *text,
               long longest, const char *after);

#endif
