/* qbid value conjoint: weights and part-worths from rated profiles. */
#include "common/arguments.h"
#include "common/results.h"
#include "value/methods.h"
#include "value/names.h"
#include "value/number.h"

#include <qbid/valuation.h>

#include <stdio.h>

#define MOST QBID_MAX_ATTRIBUTES

typedef struct attributes {
    uint32_t count;
    size_t columns[MOST];
    const char *names[MOST];
    names_t levels[MOST];
} attributes_t;

static const char *const rating_headings[] = {"rating", "score", NULL};

static const column_t attribute_columns[] = {
    {"attribute", "Attribute", STYLE_TEXT},
    {"weight", "Weight", STYLE_PERCENT, 1},
    {0},
};
static const column_t level_columns[] = {
    {"attribute", "Attribute", STYLE_TEXT},
    {"level", "Level", STYLE_TEXT},
    {"worth", "Part-worth", STYLE_SIGNED, 3},
    {0},
};

static bool is_header(const row_t *rows, size_t count)
{
    (void)count;
    return rows->count > 1 && row_find(rows, rating_headings) >= 0;
}

static void find_attributes(const sheet_t *sheet, size_t rating,
                            attributes_t *all)
{
    const row_t *header = sheet_row(sheet, 0);
    for (size_t column = 0; column < header->count; column++) {
        if (column == rating || is_aside(header->cells[column]))
            continue;
        if (all->count == MOST)
            die_input("%s:%u: more than the limit of %d attributes",
                      sheet->path, header->line, MOST);
        all->columns[all->count] = column;
        all->names[all->count] = header->cells[column];
        all->levels[all->count++] = names_new();
    }
}

static json_t *describe(const attributes_t *all, const double *worths,
                        const double *weights)
{
    json_t *attributes = json_array();
    json_t *levels = json_array();
    for (size_t i = 0; i < all->count; i++) {
        const GPtrArray *spellings = all->levels[i].spellings;
        json_array_append_new(attributes,
                              json_pack("{sssf}", "attribute", all->names[i],
                                        "weight", weights[i]));
        for (guint level = 0; level < spellings->len; level++)
            json_array_append_new(
                levels,
                json_pack("{sssssf}", "attribute", all->names[i], "level",
                          (const char *)spellings->pdata[level], "worth",
                          *worths++));
    }
    return json_pack("{soso}", "attributes", attributes, "levels", levels);
}

static json_t *analyse(const sheet_t *sheet)
{
    attributes_t all = {0};
    size_t rating = (size_t)row_find(sheet_row(sheet, 0), rating_headings);
    find_attributes(sheet, rating, &all);
    size_t profiles = sheet->rows->len - 1;
    uint32_t *levels = g_new(uint32_t, profiles * all.count);
    double *ratings = g_new(double, profiles);
    uint32_t level_counts[MOST] = {0};
    for (size_t profile = 0; profile < profiles; profile++) {
        const row_t *row = sheet_row(sheet, profile + 1);
        ratings[profile] = sheet_number(sheet, row, rating);
        for (size_t i = 0; i < all.count; i++) {
            levels[profile * all.count + i] =
                names_number(&all.levels[i], sheet, row, all.columns[i]);
            level_counts[i] = all.levels[i].spellings->len;
            if (level_counts[i] > QBID_MAX_LEVELS)
                die_in_cell(sheet, row, all.columns[i],
                            "is past the limit of " G_STRINGIFY(
                                QBID_MAX_LEVELS) " levels");
        }
    }

    qbid_survey_t survey = {sizeof survey, all.count, profiles, all.names,
                            level_counts,  levels,    ratings};
    double worths[QBID_MAX_LEVELS];
    double weights[MOST];
    double fit = 0;
    qbid_error_t err;
    if (qbid_valuation_conjoint(&survey, worths, weights, &fit, &err) !=
        QBID_OK)
        die_input("%s: %s", sheet->path, err.message);
    json_t *result = describe(&all, worths, weights);
    set_figure(result, "profiles", (double)profiles);
    set_figure(result, "fit", fit);
    for (size_t i = 0; i < all.count; i++)
        names_release(&all.levels[i]);
    g_free(levels);
    g_free(ratings);
    return result;
}

int conjoint_command(int argc, char **argv)
{
    gboolean json = false;
    const GOptionEntry entries[] = {JSON_OPTION(&json), {0}};
    const syntax_t syntax = {
        .operands = "FILE",
        .summary = "Weigh attributes by conjoint analysis of profiles that a "
                   "user rated.\n"
                   "A higher rating is better.",
        .details = "FILE is CSV, with a column for each attribute and one for "
                   "the rating:\n"
                   "  price,start,rating\n"
                   "  low,now,9\n"
                   "  low,tonight,6\n"
                   "  high,now,5\n"
                   "  high,tonight,1\n",
        .entries = entries,
        .least = 1,
        .most = 1,
    };
    parse_arguments(&syntax, argc, argv);
    sheet_t sheet =
        sheet_read(argv[1], is_header,
                   "a column for each attribute, and one headed rating");
    json_t *result = analyse(&sheet);
    if (json) {
        print_json(result);
    } else {
        print_table(attribute_columns, json_object_get(result, "attributes"));
        putchar('\n');
        print_table(level_columns, json_object_get(result, "levels"));
        printf("\nThese explain %.1f%% of the variance of %.0f ratings.\n",
               100 * get_figure(result, "fit"), get_figure(result, "profiles"));
    }
    json_decref(result);
    sheet_release(&sheet);
    return EXIT_SUCCESS;
}
