/* The result of `qbid advise`, as tables and as a page. */
#ifndef ADVISE_PRESENT_H
#define ADVISE_PRESENT_H

#include <jansson.h>

void advise_print(const json_t *result);
void advise_write_page(const char *path, const char *subject,
                       const json_t *result);

#endif
