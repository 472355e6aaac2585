/* qbid value conjoint: weights and part-worths from rated profiles. */
#include "common/arguments.h"
#include "common/results.h"
#include "value/answers.h"
#include "value/methods.h"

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

static bool is_header(const qbid_sheet_t *sheet, size_t row, void *data)
{
    (void)data;
    return qbid_sheet_width(sheet, row) > 1 &&
           find_column(sheet, row, rating_headings) >= 0;
}

static void find_attributes(const answers_t *answers, size_t rating,
                            attributes_t *all)
{
    for (size_t column = 0; column < answers->columns; column++) {
        if (column == rating ||
            is_remark_heading(qbid_sheet_cell(answers->sheet, 0, column)))
            continue;
        if (all->count == MOST)
            die_in_row(answers, 0, "more than the limit of %d attributes",
                       MOST);
        all->columns[all->count] = column;
        all->names[all->count] = qbid_sheet_cell(answers->sheet, 0, column);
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

static json_t *analyse(const answers_t *answers)
{
    attributes_t all = {0};
    size_t rating = (size_t)find_column(answers->sheet, 0, rating_headings);
    find_attributes(answers, rating, &all);
    size_t profiles = answers->rows - 1;
    uint32_t *levels = g_new(uint32_t, profiles * all.count);
    double *ratings = g_new(double, profiles);
    uint32_t level_counts[MOST] = {0};
    for (size_t profile = 0; profile < profiles; profile++) {
        size_t row = profile + 1;
        ratings[profile] = answers_number(answers, row, rating);
        for (size_t i = 0; i < all.count; i++) {
            levels[profile * all.count + i] =
                names_number(&all.levels[i], answers, row, all.columns[i]);
            level_counts[i] = all.levels[i].spellings->len;
            if (level_counts[i] > QBID_MAX_LEVELS)
                die_in_cell(answers, row, all.columns[i],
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
        die_input("%s: %s", answers->path, err.message);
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
    answers_t answers =
        answers_read(argv[1], is_header,
                     "a column for each attribute, and one headed rating");
    json_t *result = analyse(&answers);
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
    qbid_sheet_free(answers.sheet);
    return EXIT_SUCCESS;
}
