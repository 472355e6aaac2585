#ifndef REPORT_STYLE_H
#define REPORT_STYLE_H

/* A page's style sheet, in parts that end with NULL. */
extern const char *const page_style[];

#endif
