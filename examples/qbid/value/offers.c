/* qbid value offers: a valuation from the offers that a user took and left. */
#include "common/arguments.h"
#include "common/results.h"
#include "common/state_lock.h"
#include "common/units.h"
#include "value/answers.h"
#include "value/methods.h"

#include <qbid/valuation.h>

#include <stdio.h>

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

typedef struct decision {
    double hours, money;
    bool accepted;
    uint64_t digest; /* Of the file up to here, in any order. */
} decision_t;

static uint64_t digest_of(const decision_t *decision)
{
    char text[80];
    g_snprintf(text, sizeof text, "%a %a %d", decision->hours, decision->money,
               decision->accepted);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[2 * sizeof(uint64_t)] = '\0';
    uint64_t number = g_ascii_strtoull(digest, NULL, 16);
    g_free(digest);
    return number;
}

/* One for each row, where the header's is empty. Use g_free. */
static decision_t *read_decisions(const answers_t *answers)
{
    size_t saved = (size_t)find_column(answers->sheet, 0, saved_headings);
    size_t cost = (size_t)find_column(answers->sheet, 0, cost_headings);
    size_t choice = (size_t)find_column(answers->sheet, 0, decision_headings);
    decision_t *decisions = g_new0(decision_t, answers->rows);
    for (size_t row = 1; row < answers->rows; row++) {
        decision_t *decision = &decisions[row];
        decision->hours = answers_number(answers, row, saved);
        decision->money = answers_number(answers, row, cost);
        decision->accepted = read_decision(answers, row, choice);
        decision->digest = decisions[row - 1].digest + digest_of(decision);
    }
    return decisions;
}

/* A file that has grown counts from its first new row. Returns the skips. */
static size_t learn_file(qbid_valuation_t *valuation, const char *path)
{
    answers_t answers = answers_read(
        path, is_header, "the columns hours_saved, extra_cost and accepted");
    decision_t *decisions = read_decisions(&answers);
    size_t known = answers.rows - 1;
    while (known &&
           !qbid_valuation_has_source(valuation, decisions[known].digest))
        known--;
    if (known)
        remark("%s: skipped %zu counted already, up to line %zu", path, known,
               qbid_sheet_line(answers.sheet, known));

    size_t skipped = 0, first_skipped = 0;
    qbid_error_t err;
    for (size_t row = known + 1; row < answers.rows; row++) {
        const decision_t *decision = &decisions[row];
        qbid_status_t status =
            qbid_valuation_observe(valuation, decision->hours * HOUR,
                                   decision->money, decision->accepted, &err);
        if (status != QBID_OK && status != QBID_DONE)
            die_in_row(&answers, row, "%s", err.message);
        if (status == QBID_DONE && !skipped++)
            first_skipped = qbid_sheet_line(answers.sheet, row);
    }
    if (skipped)
        remark("%s: skipped %zu that trade no time against money, first on "
               "line %zu",
               path, skipped, first_skipped);
    check_input(qbid_valuation_add_source(
                    valuation, decisions[answers.rows - 1].digest, &err),
                &err);
    g_free(decisions);
    qbid_sheet_free(answers.sheet);
    return known + skipped;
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
        print_component_options(qbid_valuation_option);
        return EXIT_SUCCESS;
    }
    if (!files && !state)
        die_usage("expected a FILE of offers, or --state");

    qbid_state_lock_t *lock = state && files ? lock_state(state) : NULL;
    qbid_valuation_t *valuation = open_estimator(state, settings, files > 0);
    double skipped = 0;
    for (int i = 1; i <= files; i++)
        skipped += (double)learn_file(valuation, argv[i]);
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
