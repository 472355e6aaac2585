/* The syntax of slurm.conf: comments, continued lines, DEFAULT and Include. */
#ifndef SLURM_CONF_LINES_H
#define SLURM_CONF_LINES_H

#include "slurm/conf/fields.h"

/* Fills the reader's lines from `text` or, if that is NULL, from the file. */
void conf_read_lines(conf_reader_t *reader, const char *path, const char *text,
                     size_t size);

#endif
