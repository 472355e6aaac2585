/* Making an experiment's handles, each with its share of the settings. */
#include "core/text/text.h"
#include "market/state.h"
#include "sim/experiment/settings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PIECE_NAME_SIZE 80

/* Without descriptions of the providers, their costs lie in this range. */
#define LOWEST_COST 0.5
#define HIGHEST_COST 0.95

/* Above every drawn cost, so that a bid raised to it finds a seller. */
#define AUCTION_RESERVE "reserve=1"

/* No ticket may expire while its job still waits in a long queue. */
#define ROOM_FOR_TICKETS "max-tickets=16777216"

static const char *spell_seed(const qbid_experiment_t *run, uint64_t stream,
                              uint64_t member, char text[QB_NUMBER_SIZE])
{
    qbid_random_t random;

    qbid_random_seed(&random, run->settings.seed, stream | member << 32);
    qb_format(text, QB_NUMBER_SIZE, "seed=%" PRIu64, qbid_random_bits(&random));
    return text;
}

static bool is_called(const qb_sim_group_t *group, const char *label)
{
    return strcmp(group->label, label) == 0;
}

/* The least that a provider says it takes per hour; 0 if it says nothing. */
static double stated_cost(const qbid_experiment_t *run, size_t machine)
{
    const qbid_resource_t *resource =
        run->setup.providers ? run->setup.providers[machine] : NULL;

    return qb_max(
        qbid_resource_number(resource, QBID_RESOURCE_RESERVE_PRICE, 0),
        qbid_resource_number(resource, QBID_RESOURCE_COST, 0));
}

static qbid_status_t new_market(qbid_experiment_t *run)
{
    const char *name = run->setup.mechanism ? run->setup.mechanism : "dlgm";
    const char *defaults[] = {NULL, NULL};
    qbid_options_t *options = NULL;

    for (size_t i = 0; strcmp(name, "cda") == 0 && i < run->info.machines; i++)
        if (!is_called(qb_group_of(&run->sellers.groups, i), "posted") &&
            stated_cost(run, i) <= 0)
            defaults[0] = AUCTION_RESERVE;

    qbid_status_t status = qb_experiment_options_for(
        run, (qb_experiment_component_t){qbid_market_option, name}, defaults,
        &options);
    if (status == QBID_OK)
        status = qbid_market_new(name, options, &run->market, &run->err);
    qbid_options_free(options);
    return status;
}

static qbid_status_t open_market(qbid_experiment_t *run)
{
    const qbid_resource_t *const *providers = run->setup.providers;
    qbid_notice_t notice = {.size = sizeof notice};

    run->market = run->setup.market;
    if (!run->market)
        QB_TRY(new_market(run));
    if (run->market->machine_count)
        return qb_fail(&run->err, QBID_ERR_INVALID,
                       "setup: the market already has providers");
    run->mechanism = run->market->mechanism->name;
    run->is_auction = run->market->mechanism == &qb_cda;
    run->gives_choice = run->market->mechanism->gives_choice;

    qbid_status_t status =
        qbid_market_advance(run->market, run->info.origin, &notice, &run->err);
    if (status != QBID_DONE)
        return status;
    if (run->on_cluster)
        return qb_experiment_add_clusters(run);
    for (size_t i = 0; i < run->info.machines; i++)
        QB_TRY(qbid_market_add_provider(
            run->market, providers ? providers[i] : NULL, &run->err));
    return QBID_OK;
}

static qb_experiment_component_t strategy_component(const qb_sim_group_t *group,
                                                    bool sells)
{
    return (qb_experiment_component_t){qbid_strategy_option, group->name,
                                       sells ? "sellers" : NULL};
}

static qbid_status_t new_strategy(qbid_experiment_t *run,
                                  const qb_sim_group_t *group, bool sells,
                                  size_t member, qbid_strategy_t **out)
{
    bool is_papers =
        qb_experiment_is_from_paper(run) && strcmp(group->name, "q") == 0;
    char seed[QB_NUMBER_SIZE];
    const char *defaults[] = {
        spell_seed(run, sells ? QB_STREAM_SELLERS : QB_STREAM_BUYERS, member,
                   seed),
        sells ? "side=seller" : "side=buyer", ROOM_FOR_TICKETS,
        is_papers ? "classes=exact" : NULL, NULL};
    qb_experiment_component_t component = strategy_component(group, sells);
    qbid_options_t *options = NULL;

    /* No setting has this owner, so a baseline is truthful whatever they say.
     */
    if (!sells && run->settings.baseline)
        component.owner = "=";

    qbid_status_t status =
        qb_experiment_options_for(run, component, defaults, &options);
    if (status == QBID_OK)
        status = qb_group_apply(group, options, &run->err);
    if (status == QBID_OK)
        status = qbid_strategy_new(group->name, options, out, &run->err);
    qbid_options_free(options);
    return status;
}

static void name_piece(char name[PIECE_NAME_SIZE], const qbid_experiment_t *run,
                       bool sells, size_t member)
{
    qb_format(name, PIECE_NAME_SIZE, "%s/%s/%zu", run->mechanism,
              sells ? "seller" : "buyer", member);
}

static qbid_status_t check_saved(qbid_experiment_t *run, const char *piece,
                                 const char *saved, const char *wanted)
{
    if (!wanted || strcmp(saved, wanted) == 0)
        return QBID_OK;
    return qb_fail(&run->err, QBID_ERR_FORMAT,
                   "the saved state: %s is '%s' there, but '%.60s' here; name "
                   "the same one, or another file",
                   piece, saved, wanted);
}

static qbid_status_t make_strategy(qbid_experiment_t *run, bool sells,
                                   size_t member, qb_experiment_agent_t *agent)
{
    static const qb_sim_group_t truthful = {"truth", "truth", 1};
    const qb_sim_group_t *group =
        qb_group_of(sells ? &run->sellers.groups : &run->buyers.groups, member);
    qbid_strategy_info_t info = {.size = sizeof info};
    qbid_strategy_t *own = NULL;
    char piece[PIECE_NAME_SIZE];
    size_t size = 0;

    if (is_called(group, "own")) {
        if (!run->setup.strategies ||
            !(own = run->setup.strategies[run->own_strategies++]))
            return qb_fail(&run->err, QBID_ERR_INVALID,
                           "a member is called 'own', but the host gives no "
                           "strategy for it");
    }
    if (!sells && run->settings.baseline)
        return new_strategy(run, &truthful, sells, member, &agent->strategy);
    agent->strategy = own;
    agent->borrowed = own != NULL;
    if (own || (sells && is_called(group, "posted")))
        return QBID_OK;
    name_piece(piece, run, sells, member);

    const void *bytes = qbid_bundle_get(run->setup.learners, piece, &size);
    if (!bytes)
        return new_strategy(run, group, sells, member, &agent->strategy);
    QB_TRY(qbid_strategy_load(bytes, size, &agent->strategy, &run->err));
    qbid_strategy_info(agent->strategy, &info, NULL);
    return check_saved(run, piece, info.name, group->name);
}

static qbid_status_t open_side(qbid_experiment_t *run,
                               qb_experiment_side_t *side)
{
    side->agents = calloc(side->groups.member_count, sizeof *side->agents);
    if (!side->agents)
        return qb_fail_memory(&run->err);
    side->count = side->groups.member_count;
    for (size_t i = 0; i < side->count; i++) {
        qbid_strategy_info_t info = {.size = sizeof info};
        QB_TRY(make_strategy(run, side == &run->sellers, i, &side->agents[i]));
        qbid_strategy_info(side->agents[i].strategy, &info, NULL);
        side->agents[i].listens = run->is_auction && info.listens;
        side->listens |= side->agents[i].listens;
    }
    return QBID_OK;
}

/* An option that the highest bid would cancel is a mistake. */
static qbid_status_t check_factor(qbid_experiment_t *run, size_t member)
{
    qbid_strategy_info_t info = {.size = sizeof info};
    double highest = run->settings.max_bid;

    /* The host's jobs may have highest bids, and an allowance needs none. */
    if (highest == 0 && (run->setup.jobs || run->setup.policy ||
                         (run->on_cluster && run->settings.allowance > 0)))
        return QBID_OK;
    highest = highest > 0 ? highest : 1;
    qbid_strategy_info(run->buyers.agents[member].strategy, &info, NULL);
    if (info.factor <= qb_max(highest, 1))
        return QBID_OK;
    return qb_fail(&run->err, QBID_ERR_INVALID,
                   "consumers: '%.100s' is to bid %g times the valuation, but "
                   "the highest bid is %g times it; raise max-bid",
                   qb_group_of(&run->buyers.groups, member)->label, info.factor,
                   highest);
}

static qbid_status_t open_buyers(qbid_experiment_t *run)
{
    const qbid_experiment_setup_t *setup = &run->setup;
    double budget = run->settings.budget > 0 ? run->settings.budget : INFINITY;
    bool has_prices =
        run->gives_choice && (run->info.has_sellers || setup->providers);

    QB_TRY(open_side(run, &run->buyers));
    for (size_t i = 0; i < run->buyers.count; i++) {
        qb_experiment_agent_t *buyer = &run->buyers.agents[i];
        QB_TRY(check_factor(run, i));
        buyer->plain =
            !setup->policy && isinf(budget) && !has_prices &&
            (run->settings.baseline ||
             is_called(qb_group_of(&run->buyers.groups, i), "truth"));
        if (setup->policy || !buyer->borrowed)
            QB_TRY(qbid_strategy_set_policy(buyer->strategy, setup->policy,
                                            &run->err));
        if (isfinite(budget) || !buyer->borrowed)
            QB_TRY(
                qbid_strategy_set_budget(buyer->strategy, budget, &run->err));
        if (!buyer->borrowed)
            qbid_strategy_set_time_zone(buyer->strategy, setup->time_zone,
                                        setup->time_zone_data);
    }
    return QBID_OK;
}

static qbid_status_t open_sellers(qbid_experiment_t *run)
{
    qbid_random_t costs;

    QB_TRY(open_side(run, &run->sellers));
    qbid_random_seed(&costs, run->settings.seed, QB_STREAM_COSTS);
    for (size_t i = 0; i < run->sellers.count; i++) {
        qb_experiment_agent_t *seller = &run->sellers.agents[i];
        double drawn = LOWEST_COST + (HIGHEST_COST - LOWEST_COST) *
                                         qbid_random_uniform(&costs);
        if (!seller->strategy)
            continue;
        seller->limit = stated_cost(run, i);
        if (seller->limit <= 0)
            seller->limit = seller->drawn_cost = drawn;
        QB_TRY(qb_seller_ask(run, seller));
    }
    return QBID_OK;
}

static qb_experiment_component_t
profiler_component(const qbid_experiment_t *run)
{
    return (qb_experiment_component_t){qbid_profiler_option, run->setup.model,
                                       "profiler"};
}

static qbid_status_t make_profiler(qbid_experiment_t *run)
{
    char piece[PIECE_NAME_SIZE];
    char seed[QB_NUMBER_SIZE];
    const char *defaults[] = {spell_seed(run, QB_STREAM_PROFILER, 0, seed),
                              NULL};
    qbid_options_t *options = NULL;
    size_t size = 0;

    qb_format(piece, sizeof piece, "%s/profiler", run->mechanism);

    const void *bytes = qbid_bundle_get(run->setup.learners, piece, &size);
    if (bytes) {
        QB_TRY(qbid_profiler_load(bytes, size, &run->profiler, &run->err));
        return check_saved(run, piece, qbid_profiler_model(run->profiler),
                           run->setup.model);
    }

    qbid_status_t status = qb_experiment_options_for(
        run, profiler_component(run), defaults, &options);
    if (status == QBID_OK)
        status = qbid_profiler_new(run->setup.model, options, &run->profiler,
                                   &run->err);
    qbid_options_free(options);
    return status;
}

static bool reaches_side(const qb_sim_groups_t *groups, bool sells,
                         const char *setting)
{
    for (size_t i = 0; i < groups->count; i++)
        if (qb_experiment_setting_for(
                strategy_component(&groups->items[i], sells), setting))
            return true;
    return false;
}

static bool reaches_any(const qbid_experiment_t *run, const char *setting)
{
    for (const char *const *name = run->setup.compared; name && *name; name++)
        if (qb_experiment_setting_for(
                (qb_experiment_component_t){qbid_market_option, *name},
                setting))
            return true;
    return reaches_side(&run->buyers.groups, false, setting) ||
           reaches_side(&run->sellers.groups, true, setting) ||
           (!run->setup.market &&
            qb_experiment_setting_for(
                (qb_experiment_component_t){qbid_market_option, run->mechanism},
                setting)) ||
           (run->profiler != run->setup.profiler &&
            qb_experiment_setting_for(profiler_component(run), setting));
}

/* A wrong name or option is an error even where the sellers set no prices. */
static qbid_status_t check_sellers(qbid_experiment_t *run)
{
    for (size_t i = 0; i < run->sellers.groups.count; i++) {
        const qb_sim_group_t *group = &run->sellers.groups.items[i];
        qbid_strategy_t *strategy = NULL;
        if (!is_called(group, "posted") && !is_called(group, "own"))
            QB_TRY(new_strategy(run, group, true, 0, &strategy));
        qbid_strategy_free(strategy);
    }
    return QBID_OK;
}

qbid_status_t qb_experiment_make_handles(qbid_experiment_t *run)
{
    const qbid_experiment_setup_t *setup = &run->setup;

    QB_TRY(open_market(run));
    run->info.has_sellers =
        run->is_auction || (run->market->mechanism->ask && run->sellers_chosen);
    QB_TRY(open_buyers(run));
    QB_TRY(run->info.has_sellers ? open_sellers(run) : check_sellers(run));
    run->profiler = setup->profiler;
    if (!run->profiler && run->settings.durations == QB_DECLARE_FORECAST) {
        QB_TRY(make_profiler(run));
        qbid_profiler_set_time_zone(run->profiler, setup->time_zone,
                                    setup->time_zone_data);
    }
    for (const char *const *at = setup->settings; at && *at; at++)
        if (!reaches_any(run, *at))
            return qb_fail(&run->err, QBID_ERR_INVALID,
                           "'%.100s': nothing in this experiment has that "
                           "option",
                           *at);
    return QBID_OK;
}

/* Takes the bytes over. */
static qbid_status_t put_piece(qbid_bundle_t *bundle, const char *name,
                               void *bytes, size_t size, qbid_error_t *err)
{
    qbid_status_t status = qbid_bundle_put(bundle, name, bytes, size, err);

    qbid_free(bytes);
    return status;
}

qbid_status_t qbid_experiment_save_learners(const qbid_experiment_t *run,
                                            qbid_bundle_t *learners,
                                            qbid_error_t *err)
{
    char piece[PIECE_NAME_SIZE];
    void *bytes = NULL;
    size_t size = 0;

    if (!run || !learners)
        return qb_fail_null(err);
    for (int sells = 0; sells < 2; sells++) {
        const qb_experiment_side_t *side = sells ? &run->sellers : &run->buyers;
        for (size_t i = 0; i < side->count; i++) {
            const qb_experiment_agent_t *agent = &side->agents[i];
            if (!agent->strategy || agent->borrowed)
                continue;
            name_piece(piece, run, sells, i);
            QB_TRY(qbid_strategy_save(agent->strategy, &bytes, &size, err));
            QB_TRY(put_piece(learners, piece, bytes, size, err));
        }
    }
    if (run->profiler == run->setup.profiler)
        return QBID_OK;
    qb_format(piece, sizeof piece, "%s/profiler", run->mechanism);
    QB_TRY(qbid_profiler_save(run->profiler, &bytes, &size, err));
    return put_piece(learners, piece, bytes, size, err);
}
