/* A window on a log's text, which unzips it and finds its lines. */
#ifndef QB_TRACE_SOURCE_H
#define QB_TRACE_SOURCE_H

#include "core/text/span.h"

#include <qbid/trace.h>
#include <zlib.h>

#define QB_MAX_RECORD ((size_t)16 << 20)

/* The most lines that a record may take. */
#define QB_MAX_RECORD_LINES 256

typedef struct qb_source {
    const char *name;
    qbid_error_t *err;
    qbid_read_fn read;
    void *data;
    int descriptor; /* If it opened the file itself. */
    uint64_t bytes_read;
    uint64_t lines; /* Before the window. */
    uint64_t job_line,
        bytes_since_job; /* Of the last job; to within a window. */

    char *text; /* The window is [begin, end). */
    size_t begin, end, capacity;
    bool ended; /* Nothing lies past the window. */
    char newline;
    bool is_no_log; /* If it is refused before any job, it is another file. */

    unsigned char *zipped; /* NULL for a plain log. */
    z_stream stream;
    bool between_members;
} qb_source_t;

/* A place ahead in the window. All zeros is its beginning. */
typedef struct qb_cursor {
    size_t offset;
    uint64_t lines;
    bool unterminated; /* The last line passed had no line end. */
    bool had_return;   /* It ended in CR LF. */
    bool had_quotes;   /* Around all of it; those inside are doubled. */
} qb_cursor_t;

/* Makes it read the file that `name` names. It must not move after that. */
qbid_status_t qb_source_open(qb_source_t *source, qbid_error_t *err);

/* Fills the first window. Set `name`, `err`, `read` and `data` before. */
qbid_status_t qb_source_start(qb_source_t *source);
void qb_source_release(qb_source_t *source);

static inline qb_span_t qb_source_window(const qb_source_t *source)
{
    return (qb_span_t){source->text + source->begin,
                       source->end - source->begin};
}

/* Reads more, which may move the window. QBID_DONE at the end of the log. */
qbid_status_t qb_source_widen(qb_source_t *source);

/*
 * Lends the line at the cursor, without its line end, until the window next
 * widens, and moves the cursor past it. QBID_DONE at the end of the log.
 */
qbid_status_t qb_source_peek(qb_source_t *source, qb_cursor_t *cursor,
                             qb_span_t *line);

/*
 * A spreadsheet that took a line for one cell may put quotes around it. This
 * takes them off, as qb_source_peek() does, and says whether there were any.
 */
bool qb_unquote_line(qb_span_t *line);

/* Gives up what lies before the cursor. */
static inline void qb_source_advance(qb_source_t *source, qb_cursor_t cursor)
{
    source->begin += cursor.offset;
    source->lines += cursor.lines;
}

/* Takes back the last advance, which passed just this line. */
static inline void qb_source_give_back(qb_source_t *source, qb_span_t line)
{
    source->begin = (size_t)(line.text - source->text);
    source->lines--;
}

/* Without a job now and then, the log is refused as endless. */
static inline void qb_source_note_job(qb_source_t *source)
{
    source->job_line = source->lines;
    source->bytes_since_job = 0;
}

#endif
