/* qbid state: look inside a state file. */
#include "commands.h"
#include "common/answer.h"
#include "common/arguments.h"
#include "slurm/state/store.h"
#include "state/describe.h"

#include <qbid/state.h>

/* Each kind of state has some of these. */
static const column_t facts[] = {
    {"name", "Piece", STYLE_TEXT},
    {"kind", "Kind", STYLE_TEXT},
    {"format", "Format", STYLE_NUMBER},
    {"bytes", "Bytes", STYLE_NUMBER},
    {"model", "Model", STYLE_TEXT},
    {"strategy", "Strategy", STYLE_TEXT},
    {"side", "Side", STYLE_TEXT},
    {"planner", "Planner", STYLE_TEXT},
    {"cpus", "Processors", STYLE_NUMBER},
    {"waiting", "Jobs waiting", STYLE_NUMBER},
    {"running", "Jobs running", STYLE_NUMBER},
    {"users", "Users", STYLE_NUMBER},
    {"forgotten_users", "Users forgotten", STYLE_NUMBER},
    {"jobs", "Jobs seen", STYLE_NUMBER},
    {"bids", "Bids", STYLE_NUMBER},
    {"learned", "  learned from", STYLE_NUMBER},
    {"in_flight", "  in flight", STYLE_NUMBER},
    {"never_ran", "  never ran", STYLE_NUMBER},
    {"forgotten", "  forgotten", STYLE_NUMBER},
    {"last_end", "Last job ended", STYLE_TIME},
    {"horizon", "Takes jobs that end after", STYLE_TIME},
    {"memory_learned", "Jobs whose memory was learned", STYLE_NUMBER},
    {"memory_accuracy", "Accuracy for memory", STYLE_NUMBER, 3},
    {"accuracy", "Accuracy", STYLE_NUMBER, 3},
    {"request_accuracy", "Accuracy of requests", STYLE_NUMBER, 3},
    {"mae", "Mean absolute error", STYLE_DURATION},
    {"coverage", "Coverage of the bound", STYLE_NUMBER, 3},
    {"tightness", "Tightness of the bound", STYLE_NUMBER, 3},
    {"shared_bytes", "Bytes of memory, shared", STYLE_NUMBER},
    {"user_bytes", "  for each user", STYLE_NUMBER},
    {"ticket_bytes", "  for each ticket", STYLE_NUMBER},
    {"budget", "Budget", STYLE_NUMBER, 2},
    {"committed", "  held by open bids", STYLE_NUMBER, 2},
    {"money_value", "Valuation of a unit of money", STYLE_NUMBER, 4},
    {"states", "States", STYLE_NUMBER},
    {"entries", "Entries", STYLE_NUMBER},
    {"updates", "Updates", STYLE_NUMBER},
    {"kinds", "Kinds of job", STYLE_NUMBER},
    {"advised", "Jobs advised to ask for less", STYLE_NUMBER},
    {"too_little", "  for which that was too little", STYLE_NUMBER},
    {"mechanism", "Mechanism", STYLE_TEXT},
    {"clock", "Clock, in seconds", STYLE_NUMBER},
    {"chosen", "Jobs chosen to start", STYLE_NUMBER},
    {"chosen_started", "  that did start", STYLE_NUMBER},
    {"overruns", "  that overran", STYLE_NUMBER},
    {"started", "Jobs seen to start", STYLE_NUMBER},
    {"covered", "  within their bound", STYLE_NUMBER},
    {"decisions", "Decisions", STYLE_NUMBER},
    {"valuation", "Valuation per hour", STYLE_NUMBER, 3},
    {"low", "  95% interval from", STYLE_NUMBER, 3},
    {"high", "  to", STYLE_NUMBER, 3},
    {0}};

static const column_t entry_columns[] = {{"state", "State", STYLE_TEXT},
                                         {"class", "Class", STYLE_TEXT},
                                         {"action", "Action", STYLE_NUMBER},
                                         {"value", "Value", STYLE_NUMBER, 3},
                                         {"visits", "Visits", STYLE_NUMBER},
                                         {"best", "Best", STYLE_TEXT},
                                         {0}};

static const column_t balance_columns[] = {
    {"user", "User", STYLE_TEXT},
    {"available", "Available", STYLE_NUMBER, 2},
    {"held", "Held", STYLE_NUMBER, 2},
    {"spent", "Spent", STYLE_NUMBER, 2},
    {"income", "Income a day", STYLE_NUMBER, 2},
    {0}};

static void print_rows(const column_t *columns, const json_t *rows)
{
    if (json_array_size(rows)) {
        putchar('\n');
        print_table(columns, rows);
    }
}

static void print_state(json_t *state)
{
    print_facts(facts, state);
    json_t *options = json_object_get(state, "options");
    if (options)
        printf("Options:\n");
    for (void *at = json_object_iter(options); at;
         at = json_object_iter_next(options, at))
        printf("  %s=%s\n", json_object_iter_key(at),
               json_string_value(json_object_iter_value(at)));

    print_rows(entry_columns, json_object_get(state, "table"));
    print_rows(balance_columns, json_object_get(state, "balances"));

    const json_t *pieces = json_object_get(state, "pieces");
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        putchar('\n');
        print_state(json_array_get(pieces, i));
    }
}

static void add_answer(json_t *state)
{
    const term_t counts[] = {{"users", "user"},     {"jobs", "job"},
                             {"started", "start"},  {"bids", "bid"},
                             {"updates", "update"}, {"decisions", "decision"}};
    GString *seen = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (json_is_number(json_object_get(state, counts[i].name)))
            g_string_append_printf(
                seen, "%s%s", seen->len ? " and " : ", and it knows of ",
                count_words(get_figure(state, counts[i].name),
                            counts[i].meaning));
    answer_add(state, "The file is whole. Its kind is %s%s.",
               get_text(state, "kind"), seen->str);
    g_string_free(seen, TRUE);
}

static int show_command(int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry entries[] = {JSON_OPTION(&json), {0}};
    const syntax_t syntax = {
        .operands = "FILE",
        .summary = "Check that a state file is whole, and show what it holds.",
        .entries = entries,
        .least = 1,
        .most = 1};
    parse_arguments(&syntax, argc, argv);

    void *bytes = NULL;
    size_t size = 0;
    qbid_error_t err;
    check_input(store_read_any(argv[1], &bytes, &size, NULL, &err), &err);
    json_t *state = describe_state(argv[1], bytes, size);
    add_answer(state);
    if (json) {
        print_json(state);
    } else {
        print_answer(state);
        print_state(state);
    }
    json_decref(state);
    qbid_free(bytes);
    return EXIT_SUCCESS;
}

int state_command(int argc, char **argv)
{
    static const subcommand_t commands[] = {
        {"show", "Check a state file and show what it holds", show_command},
        {0}};
    return run_subcommand(commands, "Inspect the files that learners save.",
                          argc, argv);
}
