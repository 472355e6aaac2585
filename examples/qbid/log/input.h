/* The bytes of a log or a table, from a file or "-". */
#ifndef LOG_INPUT_H
#define LOG_INPUT_H

#include <qbid/base.h>

typedef struct input input_t;

/* Leaves with a message if the file cannot be opened. */
input_t *input_open(const char *path);
void input_close(input_t *input);

/* A qbid_read_fn whose data is an input_t. */
int input_read(void *buffer, size_t size, size_t *filled, void *input);

/* The name of a path in messages. */
const char *input_name(const char *path);

#endif
