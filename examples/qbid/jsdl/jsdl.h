/* The parts of `qbid jsdl`. */
#ifndef JSDL_JSDL_H
#define JSDL_JSDL_H

#include "common/results.h"

#include <qbid/jsdl.h>

int jsdl_show_command(int argc, char **argv);
int jsdl_new_command(int argc, char **argv);
int jsdl_match_command(int argc, char **argv);

/* The key of each qbid_range_t, and then NULL. */
extern const char *const jsdl_range_keys[];

/* An entry of a document with all of its fields, null where they are unset. */
json_t *jsdl_describe(qbid_jsdl_t *document, size_t index);

#endif
