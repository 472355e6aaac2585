#include "trace/table/quoted.h"

#include "core/collections/array.h"

#include <stdlib.h>

#define GROWTH ((size_t)256 << 10)

static int is_padding(unsigned char c)
{
    return c == ' ';
}

void qb_csv_init(qb_csv_splitter_t *splitter, qb_span_t *cells, size_t most,
                 bool strict)
{
    *splitter = (qb_csv_splitter_t){.cells = cells, .most = most};
    csv_init(&splitter->parser, strict ? CSV_STRICT : 0);
    csv_set_space_func(&splitter->parser, is_padding);
    csv_set_blk_size(&splitter->parser, GROWTH);
}

void qb_csv_release(qb_csv_splitter_t *splitter)
{
    csv_free(&splitter->parser);
    free(splitter->text);
}

/* The cells' text may yet move, so each notes only its length. */
static void keep_cell(void *bytes, size_t size, void *data)
{
    qb_csv_splitter_t *splitter = data;
    if (splitter->count++ >= splitter->most)
        return;
    if (!qb_reserve(splitter->text, splitter->capacity,
                    splitter->length + size + 1)) {
        splitter->out_of_memory = true;
        return;
    }
    if (size)
        memcpy(splitter->text + splitter->length, bytes, size);
    splitter->length += size;
    splitter->cells[splitter->count - 1].length = size;
}

static void end_record(int terminator, void *data)
{
    (void)terminator;
    ((qb_csv_splitter_t *)data)->records++;
}

static bool feed(qb_csv_splitter_t *splitter, qb_span_t text)
{
    return csv_parse(&splitter->parser, text.text, text.length, keep_cell,
                     end_record, splitter) == text.length;
}

qbid_status_t qb_csv_split(qb_csv_splitter_t *splitter, qb_source_t *source,
                           qb_span_t line, char delimiter, qb_cursor_t *cursor,
                           bool *well_formed)
{
    splitter->count = splitter->length = splitter->records = 0;
    splitter->out_of_memory = false;
    csv_set_delim(&splitter->parser, (unsigned char)delimiter);
    qbid_status_t status = QBID_OK;
    for (int lines = 1; status == QBID_OK; lines++) {
        bool with_return = cursor->had_return && splitter->keeps_returns;
        if (!feed(splitter, line) ||
            !feed(splitter, qb_span_of(with_return ? "\r\n" : "\n")) ||
            splitter->records || lines == QB_MAX_RECORD_LINES)
            break;
        status = qb_source_peek(source, cursor, &line);
    }
    int problem = csv_error(&splitter->parser);
    *well_formed = splitter->records == 1 && problem == CSV_SUCCESS;
    csv_fini(&splitter->parser, NULL, NULL, NULL);
    if (splitter->out_of_memory || problem == CSV_ENOMEM)
        return qb_fail_memory(source->err);

    const char *text = splitter->text;
    for (size_t i = 0; i < splitter->count && i < splitter->most; i++) {
        splitter->cells[i].text = text;
        text += splitter->cells[i].length;
    }
    return status;
}
