#include "log/input.h"

#include "common/errors.h"

#include <errno.h>
#include <stdio.h>

struct input {
    FILE *file;
};

const char *input_name(const char *path)
{
    return g_str_equal(path, "-") ? "standard input" : path;
}

input_t *input_open(const char *path)
{
    input_t *input = g_new0(input_t, 1);
    input->file = g_str_equal(path, "-") ? stdin : fopen(path, "rb");
    if (!input->file)
        die_input("%s: cannot open: %s", path, g_strerror(errno));
    return input;
}

void input_close(input_t *input)
{
    if (input->file != stdin)
        fclose(input->file);
    g_free(input);
}

int input_read(void *buffer, size_t size, size_t *filled, void *input)
{
    FILE *file = ((input_t *)input)->file;
    *filled = fread(buffer, 1, size, file);
    return ferror(file) ? errno : 0;
}
