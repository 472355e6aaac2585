/* The double auction's traders, on examples that were worked out by hand. */
#include "bid/helpers.h"

#include <stdio.h>

static qbid_strategy_t *make_zic(const char *side, int seed)
{
    char settings[80];
    snprintf(settings, sizeof settings,
             "min-price=1 max-price=200 side=%s seed=%d", side, seed);
    return make_strategy("zic", settings);
}

START_TEST(zic_draws_uniformly_up_to_or_from_its_limit)
{
    /* The draw that makes a buyer bid 25.75 makes a seller ask 125. */
    double sum = 0;
    for (int seed = 1; seed <= 400; seed++) {
        qbid_strategy_t *buyer = make_zic("buyer", seed);
        qbid_strategy_t *seller = make_zic("seller", seed);
        double bid = quote_at(buyer, 100, NULL).price;
        ck_assert(bid >= 1 && bid < 100);
        assert_near((quote_at(seller, 100, NULL).price - 125) / 100,
                    (bid - 25.75) / 99);
        sum += bid;
        qbid_strategy_free(buyer);
        qbid_strategy_free(seller);
    }
    ck_assert_double_eq_tol(sum / 400, 50.5, 4.5);
}
END_TEST

/* A trader with a limit of 100 and a margin of 20%, after one trade. */
static double zip_after_trade(const char *side, double price, double beta,
                              double gamma, double relative, double absolute)
{
    char settings[300];
    format_plainly(
        settings, sizeof settings,
        "side=%s margin-min=0.2 margin-max=0.2 raise-beta=%g raise-gamma=%g "
        "relative=%.17g absolute=%.17g seed=1",
        side, beta, gamma, relative, absolute);
    qbid_strategy_t *zip = make_strategy("zip", settings);
    qbid_ticket_t ticket = quote_at(zip, 100, NULL).ticket;
    show(zip, QBID_EVENT_ASK_TAKEN, price, true);
    double after = revised(zip, ticket, NULL);
    qbid_strategy_free(zip);
    return after;
}

START_TEST(zip_moves_towards_a_perturbed_target)
{
    /* A trader that jumps to its target shows the two draws of this seed. */
    double first = zip_after_trade("seller", 130, 1, 0, 1, 0) / 130 - 1;
    double second = zip_after_trade("seller", 130, 1, 0, 0, 1) - 130;
    /* These steps then act as 0.05 would with both draws at a half. */
    double relative = 0.05 * 0.5 / first;
    double absolute = 0.05 * 0.5 / second;
    assert_near(zip_after_trade("seller", 130, 0.3, 0.05, relative, absolute),
                123.783375);
    assert_near(zip_after_trade("buyer", 70, 0.3, 0.05, relative, absolute),
                76.644125);
}
END_TEST

/* The seller asks 120 and the buyer bids 80; each goes half way. */
static const struct {
    bool sells, active;
    qbid_event_kind_t kind;
    double price, expected;
} zip_cases[] = {
    {true, false, QBID_EVENT_BID_TAKEN, 130, 125},
    {true, true, QBID_EVENT_BID_TAKEN, 110, 115},
    {true, false, QBID_EVENT_BID_TAKEN, 110, 120},
    {true, true, QBID_EVENT_ASK_TAKEN, 110, 120},
    {true, true, QBID_EVENT_ASK, 110, 115},
    {true, false, QBID_EVENT_ASK, 110, 120},
    {true, true, QBID_EVENT_ASK, 130, 120},
    {true, true, QBID_EVENT_BID, 110, 120},
    {true, true, QBID_EVENT_ASK, 10, 100},
    {true, true, QBID_EVENT_PERIOD, 0, 120},
    {false, false, QBID_EVENT_ASK_TAKEN, 70, 75},
    {false, true, QBID_EVENT_ASK_TAKEN, 90, 85},
    {false, true, QBID_EVENT_BID_TAKEN, 90, 80},
    {false, true, QBID_EVENT_BID, 90, 85},
    {false, true, QBID_EVENT_BID, 70, 80},
    {false, true, QBID_EVENT_ASK, 90, 80},
    {false, true, QBID_EVENT_BID, 400, 100},
};

#define PLAIN_ZIP                                                        \
    "margin-min=0.2 margin-max=0.2 beta-min=0.5 gamma-max=0 relative=0 " \
    "absolute=0"

START_TEST(zip_follows_its_table_of_events)
{
    qbid_strategy_t *zip = make_strategy(
        "zip", zip_cases[_i].sells ? PLAIN_ZIP " side=seller" : PLAIN_ZIP);
    qbid_ticket_t ticket = quote_at(zip, 100, NULL).ticket;
    show(zip, zip_cases[_i].kind, zip_cases[_i].price, zip_cases[_i].active);
    assert_near(revised(zip, ticket, NULL), zip_cases[_i].expected);
    qbid_strategy_free(zip);
}
END_TEST

START_TEST(zip_reacts_to_its_own_rounded_quote)
{
    qbid_strategy_t *zip =
        make_strategy("zip", "margin-min=0.205 margin-max=0.205 tick=1");
    quote_t quote = quote_at(zip, 100, NULL);
    assert_near(quote.price, 79);
    for (int i = 0; i < 20; i++)
        show(zip, QBID_EVENT_BID, revised(zip, quote.ticket, NULL), true);
    ck_assert_double_gt(revised(zip, quote.ticket, NULL), 80);
    qbid_strategy_free(zip);
}
END_TEST

/* For a seller, bids and asks change places and prices are taken from 20. */
static void show_mirrored(qbid_strategy_t *trader, qbid_event_kind_t kind,
                          double price)
{
    static const qbid_event_kind_t mirror[] = {
        QBID_EVENT_ASK, QBID_EVENT_BID, QBID_EVENT_ASK_TAKEN,
        QBID_EVENT_BID_TAKEN, QBID_EVENT_PERIOD};
    bool sells = info_of(trader).sells;
    show(trader, sells ? mirror[kind] : kind, sells ? 20 - price : price, true);
}

/* The belief that bids of 6, 7, 8 and 9 trade is then 0, 1/3, 2/3 and 1. */
static void show_history(qbid_strategy_t *trader, bool with_period)
{
    show_mirrored(trader, QBID_EVENT_BID, 8);
    show_mirrored(trader, QBID_EVENT_BID_TAKEN, 8);
    if (with_period)
        show_mirrored(trader, QBID_EVENT_PERIOD, 0);
    for (int price = 6; price <= 8; price++)
        show_mirrored(trader, QBID_EVENT_BID, price);
    show_mirrored(trader, QBID_EVENT_ASK, 9);
    show_mirrored(trader, QBID_EVENT_ASK, 7);
    show_mirrored(trader, QBID_EVENT_ASK_TAKEN, 7);
}

static const struct {
    const char *name;
    bool with_period;
    double limit, chances, expected;
} belief_cases[] = {
    {"gd", false, 10, 1, 8},  {"gd", false, 12, 1, 9},
    {"gd", true, 8, 1, 7},    {"gd", false, 7, 1, ABSTAINS},
    {"mgd", false, 8, 1, 7},  {"mgd", true, 8, 1, ABSTAINS},
    {"gdx", false, 10, 1, 8}, {"gdx", false, 10, 2, 7},
    {"gdx", true, 10, 2, 8},
};

START_TEST(the_gd_family_maximises_expected_surplus)
{
    qbid_context_t context = book(0, 0);
    context.present |= QBID_CONTEXT_CHANCES;
    context.chances = belief_cases[_i].chances;
    double limit = belief_cases[_i].limit;
    double expected = belief_cases[_i].expected;
    qbid_strategy_t *buyer =
        make_strategy(belief_cases[_i].name, "tick=1 max-price=20");
    qbid_strategy_t *seller =
        make_strategy(belief_cases[_i].name, "tick=1 max-price=20 side=seller");
    show_history(buyer, belief_cases[_i].with_period);
    show_history(seller, belief_cases[_i].with_period);
    assert_near(quote_at(buyer, limit, &context).price, expected);
    assert_near(quote_at(seller, 20 - limit, &context).price,
                expected < 0 ? ABSTAINS : 20 - expected);
    qbid_strategy_free(buyer);
    qbid_strategy_free(seller);
}
END_TEST

START_TEST(gd_quotes_inside_the_spread_and_forgets_old_orders)
{
    qbid_strategy_t *gd = make_strategy("gd", "tick=1 max-price=20");
    qbid_context_t outbid = book(8, 0);
    qbid_context_t cheap = book(0, 5);
    show_history(gd, false);
    assert_near(quote_at(gd, 10, &outbid).price, 9);
    assert_near(quote_at(gd, 6, &cheap).price, 3);
    for (int i = 0; i < 64; i++)
        show(gd, QBID_EVENT_ASK_TAKEN, 2, true);
    assert_near(quote_at(gd, 10, NULL).price, 2);
    qbid_strategy_free(gd);
}
END_TEST

/* The previous period traded from 90 to 110. */
static const struct {
    bool sells;
    double limit, best_bid, best_ask, left, expected;
} kaplan_cases[] = {
    {false, 120, 95, 100, 0.5, 100},       {false, 120, 60, 85, 0.5, 85},
    {false, 120, 80, 100, 0.5, ABSTAINS},  {false, 120, 80, 100, 0.05, 100},
    {false, 120, 110, 112, 0.5, ABSTAINS}, {false, 101, 95, 100, 0.5, ABSTAINS},
    {false, 99, 95, 100, 0.05, ABSTAINS},  {false, 120, 95, 0, 0.05, ABSTAINS},
    {true, 80, 100, 105, 0.5, 100},        {true, 80, 115, 140, 0.5, 115},
    {true, 80, 100, 120, 0.5, ABSTAINS},   {true, 80, 88, 90, 0.5, ABSTAINS},
};

START_TEST(kaplan_strikes_on_a_bargain_a_narrow_spread_or_the_close)
{
    qbid_strategy_t *sniper =
        make_strategy("kaplan", kaplan_cases[_i].sells ? "side=seller" : "");
    qbid_context_t context =
        book(kaplan_cases[_i].best_bid, kaplan_cases[_i].best_ask);
    context.present |= QBID_CONTEXT_PERIOD_LEFT;
    context.period_left = kaplan_cases[_i].left;
    show(sniper, QBID_EVENT_BID_TAKEN, 110, true);
    show(sniper, QBID_EVENT_ASK_TAKEN, 90, true);
    show(sniper, QBID_EVENT_PERIOD, 0, true);
    assert_near(quote_at(sniper, kaplan_cases[_i].limit, &context).price,
                kaplan_cases[_i].expected);
    qbid_strategy_free(sniper);
}
END_TEST

#define EXAMPLE_AA                                                           \
    "aggressiveness=0.5 theta=-2 beta1-min=0.4 beta1-max=0.4 beta2-min=0.4 " \
    "beta2-max=0.4"

START_TEST(aa_aims_at_its_target_and_adapts_after_a_trade)
{
    qbid_strategy_t *aa = make_strategy("aa", EXAMPLE_AA);
    qbid_context_t open = book(90, 0);
    qbid_context_t within = book(90, 136.55);
    qbid_context_t beyond = book(136.56, 136.57);
    show(aa, QBID_EVENT_ASK_TAKEN, 100, true);
    quote_t quote = quote_at(aa, 150, &open);
    ck_assert_double_eq_tol(quote.price, 105.5176, 1e-4);
    assert_near(revised(aa, quote.ticket, &within), 136.55);
    assert_near(revised(aa, quote.ticket, &beyond), ABSTAINS);

    show(aa, QBID_EVENT_ASK_TAKEN, 120, true);
    const double aggressiveness = 0.37664;
    const double theta = -1.13576;
    double equilibrium = (120 + 0.9 * 100) / 1.9;
    double target = equilibrium + (150 - equilibrium) *
                                      expm1(theta * aggressiveness) /
                                      expm1(theta);
    ck_assert_double_eq_tol(revised(aa, quote.ticket, &open),
                            90 + (target - 90) / 3, 1e-4);
    qbid_strategy_free(aa);
}
END_TEST

START_TEST(aa_sells_as_it_buys)
{
    qbid_strategy_t *aa =
        make_strategy("aa", EXAMPLE_AA " side=seller max-price=200");
    qbid_context_t open = book(0, 110);
    qbid_context_t first = book(80, 110);
    /* Before any trade it takes a bid that is not below its cost. */
    assert_near(quote_at(aa, 50, &first).price, 80);
    qbid_strategy_free(aa);

    aa = make_strategy("aa", EXAMPLE_AA " side=seller max-price=200");
    show(aa, QBID_EVENT_ASK_TAKEN, 100, true);
    quote_t quote = quote_at(aa, 50, &open);
    ck_assert_double_eq_tol(quote.price, 200 - 105.5176, 1e-4);
    show(aa, QBID_EVENT_ASK, 55, true);
    ck_assert_double_lt(revised(aa, quote.ticket, &open), quote.price - 1);
    qbid_strategy_free(aa);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, zic_draws_uniformly_up_to_or_from_its_limit);
    tcase_add_test(tests, zip_moves_towards_a_perturbed_target);
    add_cases(tests, zip_follows_its_table_of_events, zip_cases);
    tcase_add_test(tests, zip_reacts_to_its_own_rounded_quote);
    add_cases(tests, the_gd_family_maximises_expected_surplus, belief_cases);
    tcase_add_test(tests, gd_quotes_inside_the_spread_and_forgets_old_orders);
    add_cases(tests, kaplan_strikes_on_a_bargain_a_narrow_spread_or_the_close,
              kaplan_cases);
    tcase_add_test(tests, aa_aims_at_its_target_and_adapts_after_a_trade);
    tcase_add_test(tests, aa_sells_as_it_buys);
}
