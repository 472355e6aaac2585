#include "report/report.h"

#include "common/output_file.h"
#include "report/draw.h"
#include "report/html.h"
#include "report/style.h"

#include <qbid/base.h>

#include <string.h>

#define MOST_BYTES 1990000
#define MOST_TABLE_BYTES 900000
#define FOLDED_AFTER 25 /* Rows, if at least half as many follow. */

/* In characters: what fits each screen, and a cell's padding. */
#define PHONE_WIDTH 38
#define TABLET_WIDTH 72
#define DESKTOP_WIDTH 120
#define CELL_PADDING 2
#define LONGEST_UNBROKEN 24

struct report {
    GString *page;
    size_t kept;     /* The page's length after the last part that fitted. */
    size_t left_out; /* Parts that did not. */
    bool has_results;
    GHashTable *explained; /* Each term that the page has, with its meaning. */
};

static void end_part(report_t *report)
{
    if (report->page->len > MOST_BYTES) {
        g_string_truncate(report->page, report->kept);
        report->left_out++;
    }
    report->kept = report->page->len;
}

report_t *report_new(const char *title, const char *subject)
{
    report_t *report = g_new0(report_t, 1);
    report->explained =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *page = report->page = g_string_new(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
        "<meta name=\"viewport\" content=\"width=device-width\">"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
        "'none'; style-src 'unsafe-inline'\">");
    html_text(page, "<title>", title, LONGEST_NAME, "</title>");
    g_string_append(page, "<style>");
    for (const char *const *part = page_style; *part; part++)
        g_string_append(page, *part);
    g_string_append(page, "</style></head>\n<body>");
    html_text(page, "<h1>", title, LONGEST_NAME, "</h1>");
    html_text(page, "<p class=\"subject\">", subject, LONGEST_PROSE, "</p>\n");
    end_part(report);
    return report;
}

void report_answer(report_t *report, const json_t *result)
{
    html_text(report->page, "<p class=\"answer\">", get_text(result, "answer"),
              LONGEST_PROSE, "</p>\n");
    end_part(report);
}

void report_heading(report_t *report, const char *text)
{
    html_text(report->page, "<h2>", text, LONGEST_NAME, "</h2>\n");
    end_part(report);
}

void report_paragraph(report_t *report, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    char *text = g_strdup_vprintf(pattern, args);
    va_end(args);
    html_text(report->page, "<p>", text, LONGEST_PROSE, "</p>\n");
    g_free(text);
    end_part(report);
}

void report_terms(report_t *report, const term_t *terms)
{
    GString *list = g_string_new(NULL);
    for (; terms->name; terms++)
        if (terms->meaning &&
            g_hash_table_add(report->explained,
                             g_strconcat(terms->name, terms->meaning, NULL))) {
            html_text(list, "<div><dt>", terms->name, LONGEST_NAME, ":</dt> ");
            html_text(list, "<dd>", terms->meaning, LONGEST_PROSE,
                      "</dd></div>");
        }
    if (list->len)
        g_string_append_printf(report->page, "<dl class=\"terms\">%s</dl>\n",
                               list->str);
    g_string_free(list, TRUE);
    end_part(report);
}

/* With an object, only the columns that it has. */
static void explain(report_t *report, const column_t *columns,
                    const json_t *object)
{
    GArray *terms = g_array_new(TRUE, FALSE, sizeof(term_t));
    for (; columns->key; columns++)
        if (!object || json_object_get(object, columns->key))
            g_array_append_vals(
                terms, &(term_t){columns->heading, columns->meaning}, 1);
    report_terms(report, &g_array_index(terms, term_t, 0));
    g_array_unref(terms);
}

void report_facts(report_t *report, const column_t *columns,
                  const json_t *object)
{
    g_string_append(report->page, "<dl class=\"facts\">");
    for (const column_t *column = columns; column->key; column++)
        if (json_object_get(object, column->key)) {
            html_text(report->page, "<div><dt>", column->heading, LONGEST_NAME,
                      "</dt>");
            char *text = cell_text(column, object);
            html_text(report->page, "<dd>", text, LONGEST_CELL, "</dd></div>");
            g_free(text);
        }
    g_string_append(report->page, "</dl>\n");
    end_part(report);
    explain(report, columns, object);
}

static long longest_word(const char *text)
{
    long longest = 0;
    for (; *text; text += strspn(text, " ")) {
        long length = (long)strcspn(text, " ");
        longest = MAX(longest, length);
        text += length;
    }
    return longest;
}

/* On a screen that it would not fit, a table shows each row as a card. */
static const char *width_class(const column_t *columns, const json_t *rows)
{
    long total = 0;
    for (const column_t *column = columns; column->key; column++) {
        long width = longest_word(column->heading);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            char *text = cell_text(column, json_array_get(rows, i));
            width = MAX(width, MIN(g_utf8_strlen(text, -1), LONGEST_UNBROKEN));
            g_free(text);
        }
        total += width + CELL_PADDING;
    }
    if (total <= TABLET_WIDTH)
        return total <= PHONE_WIDTH ? "narrow" : "medium";
    return total <= DESKTOP_WIDTH ? "wide" : "widest";
}

static void append_row(GString *body, const column_t *columns,
                       const json_t *row, bool folded)
{
    g_string_append(body, folded ? "<tr class=\"more\">" : "<tr>");
    for (const column_t *column = columns; column->key; column++) {
        char *text = cell_text(column, row);
        g_string_append(body, "<td");
        if (column->style == STYLE_TEXT)
            g_string_append(body, longest_word(text) > LONGEST_UNBROKEN
                                      ? " class=\"text long\""
                                      : " class=\"text\"");
        html_text(body, " data-h=\"", column->heading, LONGEST_NAME, "\">");
        html_text(body, "", text, LONGEST_CELL, "</td>");
        g_free(text);
    }
    g_string_append(body, "</tr>\n");
}

void report_table(report_t *report, const column_t *columns, const json_t *rows)
{
    GString *page = report->page, *body = g_string_new(NULL);
    column_t *fitted = fit_columns(columns, rows);
    size_t count = json_array_size(rows), shown = 0;
    size_t room = MIN(MOST_TABLE_BYTES, (MOST_BYTES - page->len) / 2);
    bool folds = count > FOLDED_AFTER * 3 / 2;
    for (; shown < count && body->len < room; shown++)
        append_row(body, fitted, json_array_get(rows, shown),
                   folds && shown >= FOLDED_AFTER);

    g_string_append(page, "<div class=\"table\">");
    if (folds && shown > FOLDED_AFTER)
        g_string_append_printf(page,
                               "<details><summary>Show all %s rows, not only "
                               "the first %d</summary></details>",
                               number_words((double)shown, 0), FOLDED_AFTER);
    g_string_append_printf(page, "<table class=\"%s\"><thead><tr>",
                           width_class(fitted, rows));
    for (const column_t *column = fitted; column->key; column++)
        html_text(page,
                  column->style == STYLE_TEXT ? "<th class=\"text\">" : "<th>",
                  column->heading, LONGEST_NAME, "</th>");
    g_string_append_printf(
        page, "</tr></thead><tbody>\n%s</tbody></table></div>\n", body->str);
    end_part(report);
    if (shown < count)
        report_paragraph(
            report,
            "This page has room for %s of the %s rows; --json gives them all.",
            number_words((double)shown, 0), number_words((double)count, 0));
    explain(report, fitted, NULL);
    report->has_results |= count > 0;
    g_string_free(body, TRUE);
    g_free(fitted);
}

void report_plot(report_t *report, plot_t *plot, const char *caption)
{
    report->has_results |= plot_draw(plot, caption, report->page);
    plot_free(plot);
    end_part(report);
}

void report_finish(report_t *report, const char *path)
{
    FILE *file = output_open(path, &page_kind);
    fputs(report->page->str, file);
    if (report->left_out)
        fprintf(file,
                "<p>%zu parts were left out to keep this page small.</p>\n",
                report->left_out);
    fprintf(file, "<footer>Made by qbid %s.</footer></body></html>\n",
            qbid_version());
    (report->has_results ? output_close : output_close_empty)(file, path);
    g_hash_table_unref(report->explained);
    g_string_free(report->page, TRUE);
    g_free(report);
}
