/* qbid value ahp: weights from a matrix or a list of pairwise comparisons. */
#include "common/arguments.h"
#include "common/results.h"
#include "value/answers.h"
#include "value/methods.h"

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

static bool is_list_header(const qbid_sheet_t *sheet, size_t row)
{
    return find_column(sheet, row, first_headings) >= 0 &&
           find_column(sheet, row, second_headings) >= 0 &&
           find_column(sheet, row, ratio_headings) >= 0;
}

/* Where a matrix has the names of its rows: its first column in use. */
static size_t label_column(const qbid_sheet_t *sheet, size_t row)
{
    size_t column = 0;
    while (!*qbid_sheet_cell(sheet, row, column))
        column++;
    return column;
}

/* Whether the next row's label heads a column to the right of the labels. */
static bool is_matrix_header(const qbid_sheet_t *sheet, size_t row)
{
    size_t labels = label_column(sheet, row + 1);
    char *label = name_key(qbid_sheet_cell(sheet, row + 1, labels));
    bool found = false;
    for (size_t i = labels + 1; !found && i < qbid_sheet_width(sheet, row);
         i++) {
        char *heading = name_key(qbid_sheet_cell(sheet, row, i));
        found = g_str_equal(heading, label);
        g_free(heading);
    }
    g_free(label);
    return found;
}

static bool is_header(const qbid_sheet_t *sheet, size_t row, void *data)
{
    (void)data;
    return is_list_header(sheet, row) ||
           (row + 1 < qbid_sheet_rows(sheet) && is_matrix_header(sheet, row));
}

static unsigned attribute_in(comparisons_t *all, const answers_t *answers,
                             size_t row, size_t column)
{
    unsigned number = names_number(&all->names, answers, row, column);
    if (number >= MOST)
        die_in_row(answers, row, "more than the limit of %d attributes", MOST);
    return number;
}

static void read_ratio(double *ratio, const answers_t *answers, size_t row,
                       size_t column)
{
    double value = answers_number(answers, row, column);
    if (value <= 0)
        die_in_cell(answers, row, column,
                    "is not above 0; write 1/3 for a third as important");
    if (*ratio != 0 && *ratio != value)
        die_in_cell(answers, row, column,
                    "differs from an earlier comparison of the same pair");
    *ratio = value;
}

static void read_list(comparisons_t *all, const answers_t *answers)
{
    size_t first = (size_t)find_column(answers->sheet, 0, first_headings);
    size_t second = (size_t)find_column(answers->sheet, 0, second_headings);
    size_t ratio = (size_t)find_column(answers->sheet, 0, ratio_headings);
    for (size_t row = 1; row < answers->rows; row++) {
        unsigned one = attribute_in(all, answers, row, first);
        unsigned other = attribute_in(all, answers, row, second);
        read_ratio(&all->ratios[one][other], answers, row, ratio);
    }
}

static void read_matrix(comparisons_t *all, const answers_t *answers)
{
    size_t labels = label_column(answers->sheet, 1);
    unsigned *attributes = g_new0(unsigned, answers->columns);
    for (size_t column = labels + 1; column < answers->columns; column++)
        if (!is_remark_heading(qbid_sheet_cell(answers->sheet, 0, column)))
            attributes[column] = attribute_in(all, answers, 0, column);
    unsigned count = all->names.spellings->len;

    for (size_t row = 1; row < answers->rows; row++) {
        unsigned one = attribute_in(all, answers, row, labels);
        if (one >= count)
            die_in_row(answers, row, "no column is headed '%.60s'",
                       qbid_sheet_cell(answers->sheet, row, labels));
        for (size_t column = labels + 1; column < answers->columns; column++) {
            const char *cell = qbid_sheet_cell(answers->sheet, row, column);
            if (!*cell || g_str_equal(cell, "-"))
                continue;
            if (!*qbid_sheet_cell(answers->sheet, 0, column))
                die_in_cell(answers, row, column, "has no heading");
            if (!is_remark_heading(qbid_sheet_cell(answers->sheet, 0, column)))
                read_ratio(&all->ratios[one][attributes[column]], answers, row,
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
    answers_t answers = answers_read(
        argv[1], is_header,
        "the columns first, second and ratio, or a matrix with the "
        "same names above its columns and before its rows");
    comparisons_t *all = g_new0(comparisons_t, 1);
    all->names = names_new();
    (is_list_header(answers.sheet, 0) ? read_list : read_matrix)(all, &answers);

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
    qbid_sheet_free(answers.sheet);
    return EXIT_SUCCESS;
}
