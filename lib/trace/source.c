#include "trace/source.h"

#include "core/collections/array.h"
#include "core/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define FIRST_WINDOW ((size_t)256 << 10)
#define GZIP_ONLY (16 + MAX_WBITS)

/* Above a worksheet's empty rows, and the steps that Slurm allows a job. */
#define MAX_LINES_WITHOUT_JOB 1100000
#define MAX_MIB_WITHOUT_JOB 160

static const qb_span_t byte_order_mark = QB_LITERAL("\xEF\xBB\xBF");

static const struct {
    const char *magic, *advice;
    bool is_document; /* Rather than a log in another form. */
} containers[] = {
    {"\xFF\xFE", "UTF-16 text; save it as UTF-8"},
    {"\xFE\xFF", "UTF-16 text; save it as UTF-8"},
    {"PK\3\4", "a zip archive or a workbook; unpack it, or save it as CSV",
     true},
    {"\xD0\xCF\x11\xE0", "a workbook; save it as CSV", true},
    {"BZh", "compressed with bzip2; pipe it through bzcat"},
    {"\3757zXZ", "compressed with xz; pipe it through xzcat"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd; pipe it through zstdcat"},
    {"\x1F\x8B", "gzipped twice; pipe it through zcat"},
    {"PAR1", "a Parquet file; export it as CSV"},
};

#define refuse(source, ...)                    \
    qb_fail_at((source)->err, QBID_ERR_FORMAT, \
               ((qb_place_t){(source)->name, 0, 0}), __VA_ARGS__)

static int read_file(void *buffer, size_t size, size_t *filled, void *data)
{
    const qb_source_t *source = data;
    ssize_t count = 0;
    do
        count = read(source->descriptor, buffer, size);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        return errno;
    *filled = (size_t)count;
    return 0;
}

qbid_status_t qb_source_open(qb_source_t *source, qbid_error_t *err)
{
    QB_TRY(qb_file_open(source->name, &source->descriptor, err));
    source->read = read_file;
    source->data = source;
    return QBID_OK;
}

static qbid_status_t read_bytes(qb_source_t *source, void *buffer, size_t size,
                                size_t *filled)
{
    *filled = 0;
    int number = source->read(buffer, size, filled, source->data);
    if (number) {
        qb_error_set_system(source->err, QBID_ERR_IO, source->name, "read",
                            number);
        return QBID_ERR_IO;
    }
    if (*filled > size)
        return qb_fail(source->err, QBID_ERR_INVALID,
                       "%s: the read function overfilled its buffer",
                       source->name);
    source->bytes_read += *filled;
    return QBID_OK;
}

/* Sets `ended` where the input stops at the end of a member. */
static qbid_status_t refill_zipped(qb_source_t *source)
{
    size_t filled = 0;
    QB_TRY(read_bytes(source, source->zipped, FIRST_WINDOW, &filled));
    if (filled == 0 && !source->between_members)
        return refuse(source,
                      "the gzip data is truncated; copy the file again");
    source->stream.next_in = source->zipped;
    source->stream.avail_in = (uInt)filled;
    source->ended = filled == 0;
    return QBID_OK;
}

/* Files joined with cat are members of one stream; zeros may pad them. */
static qbid_status_t unzip_some(qb_source_t *source)
{
    z_stream *stream = &source->stream;
    while (source->between_members && stream->avail_in && !*stream->next_in) {
        stream->next_in++;
        stream->avail_in--;
    }
    if (stream->avail_in == 0)
        return refill_zipped(source);

    stream->next_out = (Bytef *)source->text + source->end;
    stream->avail_out = (uInt)(source->capacity - source->end);
    int result = inflate(stream, Z_NO_FLUSH);
    source->end = source->capacity - stream->avail_out;
    source->between_members = result == Z_STREAM_END;
    if (result == Z_STREAM_END)
        result = inflateReset(stream);
    if (result == Z_MEM_ERROR)
        return qb_fail_memory(source->err);
    return result == Z_OK ? QBID_OK
                          : refuse(source, "the gzip data is damaged");
}

static qbid_status_t read_some(qb_source_t *source)
{
    size_t filled = 0;
    QB_TRY(read_bytes(source, source->text + source->end,
                      source->capacity - source->end, &filled));
    source->end += filled;
    source->ended = filled == 0;
    return QBID_OK;
}

static qbid_status_t fill(qb_source_t *source)
{
    while (!source->ended && source->end < source->capacity)
        QB_TRY(source->zipped ? unzip_some(source) : read_some(source));
    return QBID_OK;
}

/* What was read as text turns out to be the first of the zipped bytes. */
static qbid_status_t start_unzipping(qb_source_t *source)
{
    char *text = malloc(source->capacity);
    if (!text || inflateInit2(&source->stream, GZIP_ONLY) != Z_OK) {
        free(text);
        return qb_fail_memory(source->err);
    }
    source->zipped = (unsigned char *)source->text;
    source->stream.next_in = source->zipped;
    source->stream.avail_in = (uInt)source->end;
    source->text = text;
    source->end = 0;
    source->ended = false;
    return fill(source);
}

static size_t count_byte(qb_span_t text, char wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.text[i] == wanted;
    return count;
}

/* In UTF-16, each ASCII character has one byte that is zero. */
static bool starts_with_wide_characters(qb_span_t text)
{
    enum {
        BYTES = 16
    };
    for (size_t i = 0; i < BYTES; i += 2)
        if (i + 1 >= text.length || !text.text[i] == !text.text[i + 1])
            return false;
    return true;
}

/* Some hold stretches of plain text, which must not pass for the whole log. */
static qbid_status_t refuse_containers(qb_source_t *source, qb_span_t window)
{
    enum {
        TAR_MAGIC_OFFSET = 257
    };
    for (size_t i = 0; i < QB_COUNT(containers); i++)
        if (qb_span_starts(window, containers[i].magic)) {
            source->is_no_log = containers[i].is_document;
            return refuse(source, "this is %s", containers[i].advice);
        }
    if (window.length > TAR_MAGIC_OFFSET &&
        window.text[TAR_MAGIC_OFFSET - 1] == '\0' &&
        qb_span_starts(qb_span_after(window, TAR_MAGIC_OFFSET), "ustar"))
        return refuse(source, "this is a tar archive; unpack it");
    if (starts_with_wide_characters(window))
        return refuse(source, "this is UTF-16 text with no byte-order mark; "
                              "save it as UTF-8");
    return QBID_OK;
}

qbid_status_t qb_source_start(qb_source_t *source)
{
    if (!qb_reserve(source->text, source->capacity, FIRST_WINDOW))
        return qb_fail_memory(source->err);
    QB_TRY(fill(source));
    if (!source->zipped && qb_span_starts(qb_source_window(source), "\x1F\x8B"))
        QB_TRY(start_unzipping(source));

    qb_span_t window = qb_source_window(source);
    if (qb_span_starts(window, byte_order_mark.text))
        source->begin = byte_order_mark.length;
    /* Twice, since a Windows file that was converted again has CR CR LF. */
    bool old_mac = count_byte(window, '\r') > 2 * count_byte(window, '\n');
    source->newline = old_mac ? '\r' : '\n';
    source->is_no_log =
        qb_span_is_blank(qb_source_window(source)) && source->ended;
    if (source->is_no_log)
        return refuse(source, "the file is empty");
    return refuse_containers(source, window);
}

void qb_source_release(qb_source_t *source)
{
    if (source->zipped)
        inflateEnd(&source->stream);
    if (source->read == read_file)
        close(source->descriptor);
    free(source->zipped);
    free(source->text);
}

static qbid_status_t fail_endless(qb_source_t *source, int limit,
                                  const char *unit)
{
    return qb_fail_at(source->err, QBID_ERR_LIMIT,
                      ((qb_place_t){source->name, source->job_line + 1, 0}),
                      "no job follows within %d %s (sacct -X leaves out steps)",
                      limit, unit);
}

qbid_status_t qb_source_widen(qb_source_t *source)
{
    if (source->ended)
        return QBID_DONE;
    if (source->bytes_since_job >> 20 >= MAX_MIB_WITHOUT_JOB)
        return fail_endless(source, MAX_MIB_WITHOUT_JOB, "MiB");
    size_t held = source->end - source->begin;
    if (held >= QB_MAX_RECORD)
        return qb_fail_at(source->err, QBID_ERR_LIMIT,
                          ((qb_place_t){source->name, source->lines + 1, 0}),
                          "a record is longer than %zu MiB",
                          QB_MAX_RECORD >> 20);
    if (held == source->capacity &&
        !qb_reserve(source->text, source->capacity, 2 * held))
        return qb_fail_memory(source->err);
    memmove(source->text, source->text + source->begin, held);
    source->bytes_since_job += source->begin;
    source->begin = 0;
    source->end = held;
    return fill(source);
}

bool qb_unquote_line(qb_span_t *line)
{
    if (qb_span_first(*line) != '"')
        return false;
    qb_span_t text = qb_span_after(*line, 1);
    while (qb_span_last(text) == '\r')
        text.length--;
    /* A sheet pads the line with empty cells if another row is wider. */
    if (qb_span_find(text, '|'))
        while (qb_span_last(text) == ',' || qb_span_last(text) == ';')
            text.length--;
    if (text.length < 2 || qb_span_last(text) != '"')
        return false;
    text.length--;
    for (size_t i = 0; i < text.length; i++)
        if (text.text[i] == '"' && (++i == text.length || text.text[i] != '"'))
            return false;
    *line = text;
    return true;
}

qbid_status_t qb_source_peek(qb_source_t *source, qb_cursor_t *cursor,
                             qb_span_t *line)
{
    qb_span_t rest = qb_span_after(qb_source_window(source), cursor->offset);
    const char *end = qb_span_find(rest, source->newline);
    while (!end && !source->ended) {
        if (source->lines - source->job_line > MAX_LINES_WITHOUT_JOB)
            return fail_endless(source, MAX_LINES_WITHOUT_JOB, "lines");
        QB_TRY(qb_source_widen(source));
        rest = qb_span_after(qb_source_window(source), cursor->offset);
        end = qb_span_find(rest, source->newline);
    }
    if (rest.length == 0)
        return QBID_DONE;

    *line = end ? qb_span_between(rest.text, end) : rest;
    cursor->offset += line->length + (end != NULL);
    cursor->lines++;
    cursor->unterminated = !end;
    cursor->had_return = qb_span_last(*line) == '\r';
    while (qb_span_last(*line) == '\r')
        line->length--;
    /* Files that were joined keep their marks. */
    if (qb_span_starts(*line, byte_order_mark.text))
        *line = qb_span_after(*line, byte_order_mark.length);
    cursor->had_quotes = qb_unquote_line(line);
    return QBID_OK;
}
