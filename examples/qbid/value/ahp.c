/* qbid value ahp: weights from a matrix or a list of pairwise comparisons. */
#include "common/arguments.h"
#include "common/results.h"
#include "value/methods.h"
#include "value/names.h"
#include "value/number.h"

#include <qbid/valuation.h>

#include <stdio.h>

#define MOST QBID_MAX_ATTRIBUTES
#define ACCEPTABLE_RATIO 0.1

typedef struct comparisons {
    names_t names;
    double ratios[MOST][MOST];
} comparisons_t;

static const char *const first_headings[] = {"first", "attribute", "more",
                                             NULL};
static const char *const second_headings[] = {"second", "against", "less",
                                              NULL};
static const char *const ratio_headings[] = {"ratio", "times", NULL};

static const column_t columns[] = {
    {"attribute", "Attribute", STYLE_TEXT},
    {"weight", "Weight", STYLE_PERCENT, 1},
    {0},
};

static bool is_list_header(const row_t *header)
{
    return row_find(header, first_headings) >= 0 &&
           row_find(header, second_headings) >= 0 &&
           row_find(header, ratio_headings) >= 0;
}

/* Where a matrix has the names of its rows: its first column in use. */
static size_t label_column(const row_t *row)
{
    size_t column = 0;
    while (!*row->cells[column])
        column++;
    return column;
}

/* The column to the right of the labels that is headed by this row's, or 0. */
static size_t own_column(const row_t *header, const row_t *row)
{
    char *label = name_key(row->cells[label_column(row)]);
    size_t found = 0;
    for (size_t i = label_column(row) + 1; !found && i < header->count; i++) {
        char *heading = name_key(header->cells[i]);
        if (g_str_equal(heading, label))
            found = i;
        g_free(heading);
    }
    g_free(label);
    return found;
}

static bool is_header(const row_t *rows, size_t count)
{
    return is_list_header(rows) || (count > 1 && own_column(rows, rows + 1));
}

static unsigned attribute_in(comparisons_t *all, const sheet_t *sheet,
                             const row_t *row, size_t column)
{
    unsigned number = names_number(&all->names, sheet, row, column);
    if (number >= MOST)
        die_input("%s:%u: more than the limit of %d attributes", sheet->path,
                  row->line, MOST);
    return number;
}

static void read_ratio(double *ratio, const sheet_t *sheet, const row_t *row,
                       size_t column)
{
    double value = sheet_number(sheet, row, column);
    if (value <= 0)
        die_in_cell(sheet, row, column,
                    "is not above 0; write 1/3 for a third as important");
    if (*ratio != 0 && *ratio != value)
        die_in_cell(sheet, row, column,
                    "differs from an earlier comparison of the same pair");
    *ratio = value;
}

static void read_list(comparisons_t *all, const sheet_t *sheet)
{
    const row_t *header = sheet_row(sheet, 0);
    size_t first = (size_t)row_find(header, first_headings);
    size_t second = (size_t)row_find(header, second_headings);
    size_t ratio = (size_t)row_find(header, ratio_headings);
    for (guint i = 1; i < sheet->rows->len; i++) {
        const row_t *row = sheet_row(sheet, i);
        unsigned one = attribute_in(all, sheet, row, first);
        unsigned other = attribute_in(all, sheet, row, second);
        read_ratio(&all->ratios[one][other], sheet, row, ratio);
    }
}

static void read_matrix(comparisons_t *all, const sheet_t *sheet)
{
    const row_t *header = sheet_row(sheet, 0);
    size_t labels = label_column(sheet_row(sheet, 1));
    unsigned *attributes = g_new0(unsigned, header->count);
    for (size_t column = labels + 1; column < header->count; column++)
        if (!is_aside(header->cells[column]))
            attributes[column] = attribute_in(all, sheet, header, column);
    unsigned count = all->names.spellings->len;

    for (guint i = 1; i < sheet->rows->len; i++) {
        const row_t *row = sheet_row(sheet, i);
        unsigned one = attribute_in(all, sheet, row, labels);
        if (one >= count)
            die_input("%s:%u: no column is headed '%.60s'", sheet->path,
                      row->line, row->cells[labels]);
        for (size_t column = labels + 1; column < row->count; column++) {
            if (!*row->cells[column] || g_str_equal(row->cells[column], "-"))
                continue;
            if (!*header->cells[column])
                die_in_cell(sheet, row, column, "has no heading");
            if (!is_aside(header->cells[column]))
                read_ratio(&all->ratios[one][attributes[column]], sheet, row,
                           column);
        }
    }
    g_free(attributes);
}

static json_t *weigh(const comparisons_t *all, const char *path)
{
    size_t count = all->names.spellings->len;
    const char *const *names = (const char *const *)all->names.spellings->pdata;
    double matrix[MOST * MOST];
    double weights[MOST];
    double consistency = 0;
    qbid_error_t err;
    for (size_t i = 0; i < count * count; i++)
        matrix[i] = all->ratios[i / count][i % count];
    if (qbid_valuation_ahp(count, names, matrix, weights, &consistency, &err) !=
        QBID_OK)
        die_input("%s: %s", path, err.message);

    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(rows, json_pack("{sssf}", "attribute", names[i],
                                              "weight", weights[i]));
    return json_pack("{sosfsb}", "attributes", rows, "consistency_ratio",
                     consistency, "consistent",
                     consistency <= ACCEPTABLE_RATIO);
}

int ahp_command(int argc, char **argv)
{
    gboolean json = false;
    const GOptionEntry entries[] = {JSON_OPTION(&json), {0}};
    const syntax_t syntax = {
        .operands = "FILE",
        .summary = "Weigh attributes by the analytic hierarchy process. A "
                   "comparison says how\n"
                   "many times more one attribute matters than another, from "
                   "1/9 to 9.",
        .details =
            "FILE is CSV, as a list or as a matrix of rows against columns:\n"
            "  first,second,ratio            ,price,speed,memory\n"
            "  price,speed,3            price,1,3,5\n"
            "  price,memory,5           speed,,1,2\n"
            "  speed,memory,2           memory,,,1\n",
        .entries = entries,
        .least = 1,
        .most = 1,
    };
    parse_arguments(&syntax, argc, argv);
    sheet_t sheet =
        sheet_read(argv[1], is_header,
                   "the columns first, second and ratio, or a matrix with the "
                   "same names above its columns and before its rows");
    comparisons_t *all = g_new0(comparisons_t, 1);
    all->names = names_new();
    (is_list_header(sheet_row(&sheet, 0)) ? read_list : read_matrix)(all,
                                                                     &sheet);

    json_t *result = weigh(all, argv[1]);
    if (json) {
        print_json(result);
    } else {
        print_table(columns, json_object_get(result, "attributes"));
        printf(
            "\nConsistency ratio %.3f: %s.\n",
            get_figure(result, "consistency_ratio"),
            json_is_true(json_object_get(result, "consistent"))
                ? "the comparisons agree well enough"
                : "the comparisons contradict each other; look at them again");
    }
    json_decref(result);
    names_release(&all->names);
    g_free(all);
    sheet_release(&sheet);
    return EXIT_SUCCESS;
}
