/* The text of a log or a table, from a file or "-", however it was packed. */
#ifndef LOG_INPUT_H
#define LOG_INPUT_H

#include <qbid/base.h>

typedef struct input input_t;

/* Here and below, a file that cannot be read ends the command. */
input_t *input_open(const char *path);
void input_close(input_t *input);

/* A qbid_read_fn whose data is an input_t. */
int input_read(void *buffer, size_t size, size_t *filled, void *data);

/* Whether the file is UTF-16, so that what is read is UTF-8. */
bool input_is_converted(const input_t *input);

/* The bytes taken from the file so far. */
double input_position(const input_t *input);

/* The name of a path in messages. */
const char *input_name(const char *path);

#endif
