/* qbid value offers: a valuation from the offers that a user took and left. */
#include "common/arguments.h"
#include "common/results.h"
#include "common/state_lock.h"
#include "value/answers.h"
#include "value/methods.h"

#include <qbid/valuation.h>

#include <stdio.h>

#define HOUR 3600.0

static const char *const saved_headings[] = {"hourssaved", "savedhours",
                                             "hours", NULL};
static const char *const cost_headings[] = {"extracost", "extrapayment", "cost",
                                            NULL};
static const char *const decision_headings[] = {"accepted", "accept",
                                                "decision", NULL};
static const char *const yes[] = {"yes", "y",        "true",   "t",
                                  "1",   "accepted", "accept", NULL};
static const char *const no[] = {"no",       "n",       "false",  "f",
                                 "0",        "refused", "refuse", "rejected",
                                 "declined", NULL};

static const column_t facts[] = {
    {"valuation", "Valuation per hour", STYLE_NUMBER, 3},
    {"low", "95% interval from", STYLE_NUMBER, 3},
    {"high", "95% interval to", STYLE_NUMBER, 3},
    {"decisions", "Decisions", STYLE_NUMBER},
    {"agreeing", "Agreeing with it", STYLE_NUMBER},
    {0},
};

static bool is_header(const qbid_sheet_t *sheet, size_t row, void *data)
{
    (void)data;
    return find_column(sheet, row, saved_headings) >= 0 &&
           find_column(sheet, row, cost_headings) >= 0 &&
           find_column(sheet, row, decision_headings) >= 0;
}

static bool read_decision(const answers_t *answers, size_t row, size_t column)
{
    bool accepted =
        cell_is_one_of(qbid_sheet_cell(answers->sheet, row, column), yes);
    if (!accepted &&
        !cell_is_one_of(qbid_sheet_cell(answers->sheet, row, column), no))
        die_in_cell(answers, row, column, "is neither yes nor no");
    return accepted;
}

/* Returns how many offers taught nothing. */
static unsigned learn_file(qbid_valuation_t *valuation, const char *path)
{
    answers_t answers = answers_read(
        path, is_header, "the columns hours_saved, extra_cost and accepted");
    size_t saved = (size_t)find_column(answers.sheet, 0, saved_headings);
    size_t cost = (size_t)find_column(answers.sheet, 0, cost_headings);
    size_t decision = (size_t)find_column(answers.sheet, 0, decision_headings);
    unsigned skipped = 0;
    unsigned first_skipped = 0;
    for (size_t row = 1; row < answers.rows; row++) {
        double hours = answers_number(&answers, row, saved);
        double money = answers_number(&answers, row, cost);
        qbid_error_t err;
        qbid_status_t status = qbid_valuation_observe(
            valuation, hours * HOUR, money,
            read_decision(&answers, row, decision), &err);
        if (status != QBID_OK && status != QBID_DONE)
            die_in_row(&answers, row, "%s", err.message);
        if (status == QBID_DONE && !skipped++)
            first_skipped = (unsigned)qbid_sheet_line(answers.sheet, row);
    }
    if (skipped)
        remark(
            "%s: skipped %u that trade no time against money, first on line %u",
            path, skipped, first_skipped);
    qbid_sheet_free(answers.sheet);
    return skipped;
}

static qbid_valuation_t *open_estimator(const char *state, char **settings,
                                        bool may_be_new)
{
    qbid_valuation_t *valuation = NULL;
    qbid_error_t err;
    if (state) {
        qbid_status_t status =
            qbid_valuation_load_file(state, &valuation, &err);
        if (status != QBID_ERR_NOT_FOUND || !may_be_new)
            check_input(status, &err);
        if (valuation && settings)
            die_usage("%s already has its options; leave out --set", state);
    }
    if (!valuation) {
        qbid_options_t *options = options_from_settings(settings);
        check_usage(qbid_valuation_new(options, &valuation, &err), &err);
        qbid_options_free(options);
    }
    return valuation;
}

static json_t *describe(const qbid_valuation_t *valuation)
{
    qbid_estimate_t estimate = {.size = sizeof estimate};
    qbid_error_t err;
    qbid_status_t status = qbid_valuation_estimate(valuation, &estimate, &err);
    if (status == QBID_DONE)
        die_input(
            "no offer trades time against money, so there is no estimate");
    check_input(status, &err);
    if (estimate.decisions && estimate.above % estimate.decisions == 0)
        remark("every decision puts the valuation %s an offer's rate, so the "
               "other end is a guess; try %s offers",
               estimate.above ? "above" : "below",
               estimate.above ? "dearer" : "cheaper");
    return json_pack("{sfsfsfsisi}", "valuation", estimate.valuation, "low",
                     estimate.low, "high", estimate.high, "decisions",
                     (int)estimate.decisions, "agreeing",
                     (int)estimate.agreeing);
}

static qbid_status_t describe_option(const char *kind, size_t index,
                                     qbid_option_info_t *info,
                                     qbid_error_t *err)
{
    (void)kind;
    return qbid_valuation_option(index, info, err);
}

int offers_command(int argc, char **argv)
{
    static char *state, **settings;
    static gboolean json, list_options;
    static const GOptionEntry entries[] = {
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &state,
         "Add to the decisions kept in this file", "FILE"},
        {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings,
         "Set an option, such as guess=5", "NAME=VALUE"},
        {"list-options", 0, 0, G_OPTION_ARG_NONE, &list_options,
         "List what --set takes", NULL},
        JSON_OPTION(&json),
        {0},
    };
    const syntax_t syntax = {
        .operands = "[FILE...]",
        .summary =
            "Estimate what an hour is worth to a user, from offers to finish\n"
            "sooner for more money. For later and cheaper, both are negative.",
        .details = "A FILE is CSV:\n"
                   "  hours_saved,extra_cost,accepted\n"
                   "  2,5,yes\n"
                   "  1,6,no\n",
        .entries = entries,
        .most = G_MAXINT,
    };
    int files = parse_arguments(&syntax, argc, argv);
    if (list_options) {
        print_library_options(describe_option, "offers");
        return EXIT_SUCCESS;
    }
    if (!files && !state)
        die_usage("expected a FILE of offers, or --state");

    qbid_state_lock_t *lock = state && files ? lock_state(state) : NULL;
    qbid_valuation_t *valuation = open_estimator(state, settings, files > 0);
    double skipped = 0;
    for (int i = 1; i <= files; i++)
        skipped += learn_file(valuation, argv[i]);
    json_t *result = describe(valuation);
    set_figure(result, "skipped", skipped);
    qbid_error_t err;
    if (lock)
        check_input(qbid_valuation_save_file(valuation, state, &err), &err);
    qbid_state_unlock(lock);
    if (json)
        print_json(result);
    else
        print_facts(facts, result);
    json_decref(result);
    qbid_valuation_free(valuation);
    return EXIT_SUCCESS;
}
