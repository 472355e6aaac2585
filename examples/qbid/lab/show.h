/* The laboratory's results as tables and as a page. */
#ifndef LAB_SHOW_H
#define LAB_SHOW_H

#include <jansson.h>

void print_markets(const json_t *result);
void print_search(const json_t *result);
void report_lab(const json_t *result, const char *path);

#endif
