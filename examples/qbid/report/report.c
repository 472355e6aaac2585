#include "report/report.h"

#include "common/output_file.h"
#include "report/html.h"

#include <qbid/base.h>

#define MOST_BYTES 1990000
#define MOST_ROWS 100

struct report {
    GString *page;
    size_t kept;     /* The page's length after the last part that fitted. */
    size_t left_out; /* Parts that did not. */
};

static const char style[] =
    "body{font:15px/1.5 "
    "system-ui,sans-serif;color:#1b1f23;background:#fff;max-width:1000px;"
    "margin:2em auto;padding:0 1em}"
    "h1{margin:0;font-size:1.7em}"
    "h2{margin:1.5em 0 .4em;font-size:1.25em;border-bottom:1px solid #ddd}"
    "h3{margin:0;font-size:1em;overflow-wrap:anywhere}"
    ".subject,figcaption,footer,dt{color:#555}"
    ".subject{margin:0 0 1em}"
    "footer{margin-top:2em;font-size:.85em}"
    "dl{display:flex;flex-wrap:wrap;gap:.6em;margin:1em 0}"
    "dl div{background:#f3f5f7;border-radius:6px;padding:.5em .9em}"
    "dt{font-size:.85em}dd{margin:0;font-size:1.25em;font-weight:600}"
    ".scroll{overflow-x:auto;margin:.8em 0}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "th,td{padding:.2em .7em;text-align:right;border-bottom:1px solid #e4e4e4}"
    "td{white-space:nowrap}.text{text-align:left}"
    "figure{display:inline-block;vertical-align:top;max-width:100%;margin:.8em "
    "14px .8em 0}"
    "figcaption,.legend{font-size:.87em;margin:0}"
    ".legend span{margin-right:1em;white-space:nowrap}"
    ".legend "
    "i{display:inline-block;vertical-align:middle;margin-right:.4em;background:"
    "currentColor}"
    ".dot{width:8px;height:8px;border-radius:50%}.block{width:12px;height:12px}"
    ".rule{width:18px;height:3px}"
    ".legend .dashes{width:18px;background:none;border-top:2px dashed}"
    "svg{width:100%;font-size:12px}svg path{fill:none}text{fill:#444}"
    ".under{text-anchor:middle}.name{font-size:13px;fill:#1b1f23}"
    ".beside{text-anchor:end;dominant-baseline:middle}"
    ".grid{stroke:#e8e8e8}.axis{stroke:#333}"
    ".line{stroke-width:2;stroke-linejoin:round}"
    ".guide{stroke-width:1.5;stroke-dasharray:6 4}"
    ".points{stroke-width:4;stroke-linecap:round;opacity:.75}";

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
    GString *page = report->page = g_string_new(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
        "<meta name=\"viewport\" content=\"width=device-width\">"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
        "'none'; style-src 'unsafe-inline'\">");
    html_text(page, "<title>", title, LONGEST_NAME, "</title>");
    g_string_append_printf(page, "<style>%s</style></head>\n<body>", style);
    html_text(page, "<h1>", title, LONGEST_NAME, "</h1>");
    html_text(page, "<p class=\"subject\">", subject, LONGEST_PROSE, "</p>\n");
    end_part(report);
    return report;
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

static void append_cell(GString *page, const char *before,
                        const column_t *column, const json_t *row,
                        const char *after)
{
    char *text = cell_text(column, row);
    html_text(page, before, text, LONGEST_NAME, after);
    g_free(text);
}

void report_facts(report_t *report, const column_t *columns,
                  const json_t *object)
{
    g_string_append(report->page, "<dl>");
    for (const column_t *column = columns; column->key; column++)
        if (json_object_get(object, column->key)) {
            html_text(report->page, "<div><dt>", column->heading, LONGEST_NAME,
                      "</dt>");
            append_cell(report->page, "<dd>", column, object, "</dd></div>");
        }
    g_string_append(report->page, "</dl>\n");
    end_part(report);
}

void report_table(report_t *report, const column_t *columns, const json_t *rows)
{
    GString *page = report->page;
    g_string_append(page, "<div class=\"scroll\"><table><tr>");
    for (const column_t *column = columns; column->key; column++)
        html_text(page,
                  column->style == STYLE_TEXT ? "<th class=\"text\">" : "<th>",
                  column->heading, LONGEST_NAME, "</th>");
    size_t count = json_array_size(rows);
    for (size_t i = 0; i < MIN(count, MOST_ROWS); i++) {
        g_string_append(page, "</tr>\n<tr>");
        for (const column_t *column = columns; column->key; column++)
            append_cell(page,
                        column->style == STYLE_TEXT ? "<td class=\"text\">"
                                                    : "<td>",
                        column, json_array_get(rows, i), "</td>");
    }
    g_string_append(page, "</tr></table></div>\n");
    end_part(report);
    if (count > MOST_ROWS)
        report_paragraph(report,
                         "%zu more rows are not shown; --json gives them all.",
                         count - MOST_ROWS);
}

void report_plot(report_t *report, plot_t *plot, const char *caption)
{
    plot_finish(plot, caption, report->page);
    end_part(report);
}

void report_finish(report_t *report, const char *path)
{
    FILE *file = output_open(path);
    fputs(report->page->str, file);
    if (report->left_out)
        fprintf(file,
                "<p>%zu parts were left out to keep this page small.</p>\n",
                report->left_out);
    fprintf(file, "<footer>Made by qbid %s.</footer></body></html>\n",
            qbid_version());
    output_close(file, path);
    g_string_free(report->page, TRUE);
    g_free(report);
}
