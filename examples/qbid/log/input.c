#include "log/input.h"

#include "common/errors.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define BLOCK_SIZE 65536

struct input {
    const char *name;
    int descriptor;
    struct archive *archive;
    bool is_empty;
    GIConv from_utf16; /* NULL for any other text. */
    char raw[BLOCK_SIZE], converted[2 * BLOCK_SIZE];
    size_t raw_length;
    const char *next; /* What is read and not yet given. */
    size_t length;
};

const char *input_name(const char *path)
{
    return g_str_equal(path, "-") ? "standard input" : path;
}

static _Noreturn void die_unreadable(const input_t *input)
{
    int number = archive_errno(input->archive);
    if (number > 0 && number != EILSEQ && number != EINVAL)
        die_input("%s: cannot read: %s", input->name, g_strerror(number));
    const char *reason = archive_error_string(input->archive);
    die_input("%s: the compressed data is damaged or truncated (%s)",
              input->name, reason ? reason : "no reason given");
}

/* Gives 0 at the end. */
static size_t unpack(input_t *input, void *buffer, size_t size)
{
    la_ssize_t count =
        input->is_empty ? 0 : archive_read_data(input->archive, buffer, size);
    if (count < 0)
        die_unreadable(input);
    return (size_t)count;
}

/* Keeps a character that the block has cut in two for the next one. */
static void convert(input_t *input)
{
    char *from = input->raw, *to = input->converted;
    gsize left = input->raw_length, room = sizeof input->converted;
    if (g_iconv(input->from_utf16, &from, &left, &to, &room) == (gsize)-1 &&
        errno != EINVAL)
        die_input("%s: the UTF-16 text is damaged", input->name);
    memmove(input->raw, from, left);
    input->raw_length = left;
    input->next = input->converted;
    input->length = (size_t)(to - input->converted);
}

/* The converter makes no character of a byte-order mark. */
static bool starts_as_utf16(const input_t *input)
{
    gsize used = 0, made = 0;
    char *text = g_convert(input->raw, (gssize)MIN(input->raw_length, 2),
                           "UTF-8", "UTF-16", &used, &made, NULL);
    g_free(text);
    return text && used && !made;
}

input_t *input_open(const char *path)
{
    input_t *input = g_new0(input_t, 1);
    input->name = input_name(path);
    input->descriptor = g_str_equal(path, "-")
                            ? STDIN_FILENO
                            : open(path, O_RDONLY | O_CLOEXEC);
    if (input->descriptor < 0)
        die_input("%s: cannot open: %s", path, g_strerror(errno));

    /* gzip is left to libqbid, since libarchive ignores its checksum. */
    struct archive *archive = input->archive = archive_read_new();
    if (!archive)
        die_input("out of memory");
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    if (archive_read_open_fd(archive, input->descriptor, BLOCK_SIZE) !=
        ARCHIVE_OK)
        die_unreadable(input);
    struct archive_entry *entry = NULL;
    int status = archive_read_next_header(archive, &entry);
    if (status < ARCHIVE_OK)
        die_unreadable(input);
    input->is_empty = status == ARCHIVE_EOF;

    input->next = input->raw;
    input->length = input->raw_length = unpack(input, input->raw, BLOCK_SIZE);
    if (starts_as_utf16(input)) {
        input->from_utf16 = g_iconv_open("UTF-8", "UTF-16");
        convert(input);
    }
    return input;
}

void input_close(input_t *input)
{
    archive_read_free(input->archive);
    if (input->from_utf16)
        g_iconv_close(input->from_utf16);
    if (input->descriptor != STDIN_FILENO)
        close(input->descriptor);
    g_free(input);
}

int input_read(void *buffer, size_t size, size_t *filled, void *data)
{
    input_t *input = data;
    while (input->from_utf16 && !input->length) {
        size_t count = unpack(input, input->raw + input->raw_length,
                              BLOCK_SIZE - input->raw_length);
        if (!count && input->raw_length)
            die_input("%s: the file is truncated: it ends in the middle of a "
                      "character",
                      input->name);
        if (!count)
            break;
        input->raw_length += count;
        convert(input);
    }
    *filled = MIN(size, input->length);
    memcpy(buffer, input->next, *filled);
    input->next += *filled;
    input->length -= *filled;
    if (!*filled && !input->from_utf16)
        *filled = unpack(input, buffer, size);
    return 0;
}

bool input_is_converted(const input_t *input)
{
    return input->from_utf16 != NULL;
}

double input_position(const input_t *input)
{
    return (double)archive_filter_bytes(input->archive, -1);
}
