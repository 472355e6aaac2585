#include "market/handles.h"

#include "common/arguments.h"

#include <inttypes.h>
#include <string.h>

#define PIECE_NAME_SIZE 64

/* Above every drawn cost, so that a bid raised to it finds a seller. */
#define AUCTION_RESERVE "1"

/* No ticket may expire while its job still waits in a long queue. */
#define ROOM_FOR_TICKETS "max-tickets=16777216"

static const char *const side_names[] = {"buyer", "seller"};

/* Something that has options. --set reaches it as OWNER.NAME or as NAME. */
typedef struct component {
    describe_option_fn describe;
    const char *kind, *owner;
    bool needs_owner;
} component_t;

static component_t market_component(const char *mechanism)
{
    return (component_t){qbid_market_option, mechanism, mechanism, false};
}

static component_t strategy_component(const char *name, side_t side)
{
    return (component_t){qbid_strategy_option, name,
                         side == SIDE_SELLER ? "sellers" : name,
                         side == SIDE_SELLER};
}

static component_t profiler_component(const experiment_t *experiment)
{
    return (component_t){qbid_profiler_option, experiment->model, "profiler",
                         true};
}

static bool has_option(const component_t *component, const char *setting)
{
    qbid_option_info_t info = {.size = sizeof info};
    size_t length = strcspn(setting, "=");

    for (size_t i = 0;
         component->describe(component->kind, i, &info, NULL) == QBID_OK; i++)
        if (strlen(info.name) == length &&
            strncmp(info.name, setting, length) == 0)
            return true;
    return false;
}

/* The NAME=VALUE of a setting if it is for this component; else NULL. */
static const char *setting_for(const component_t *component,
                               const char *setting)
{
    size_t length = strlen(component->owner);

    if (strncmp(setting, component->owner, length) == 0 &&
        setting[length] == '.')
        setting += length + 1;
    else if (component->needs_owner)
        return NULL;
    return has_option(component, setting) ? setting : NULL;
}

/* Later settings win: the defaults, then --set, then a group's own. */
static qbid_options_t *options_for(const experiment_t *experiment,
                                   const component_t *component,
                                   const char *const *defaults,
                                   char *const *own)
{
    GPtrArray *settings = g_ptr_array_new();

    for (; *defaults; defaults++)
        g_ptr_array_add(settings, (char *)*defaults);
    for (char *const *given = experiment->settings; given && *given; given++) {
        const char *setting = setting_for(component, *given);
        if (setting)
            g_ptr_array_add(settings, (char *)setting);
    }
    for (; own && *own; own++)
        g_ptr_array_add(settings, *own);
    g_ptr_array_add(settings, NULL);

    qbid_options_t *options = options_from_settings((char **)settings->pdata);
    g_ptr_array_unref(settings);
    return options;
}

static char *seed_setting(uint64_t seed, uint64_t stream, uint64_t member)
{
    qbid_random_t random;

    qbid_random_seed(&random, seed, stream | member << 32);
    return g_strdup_printf("seed=%" PRIu64, qbid_random_bits(&random));
}

/* Whether some seller's cost is drawn, for want of a stated one. */
static bool draws_costs(const experiment_t *experiment)
{
    for (uint32_t i = 0; i < experiment->machines; i++)
        if (!group_is(group_of(&experiment->sellers, i), POSTED_PRICE) &&
            stated_cost(experiment, i) <= 0)
            return true;
    return false;
}

double stated_cost(const experiment_t *experiment, uint32_t machine)
{
    if (!experiment->providers)
        return 0;

    const qbid_resource_t *resource = experiment->providers->pdata[machine];
    return MAX(qbid_resource_number(resource, QBID_RESOURCE_RESERVE_PRICE, 0),
               qbid_resource_number(resource, QBID_RESOURCE_COST, 0));
}

qbid_market_t *make_market(const experiment_t *experiment,
                           const char *mechanism)
{
    bool needs_reserve =
        g_str_equal(mechanism, "cda") && draws_costs(experiment);
    const char *defaults[] = {needs_reserve ? "reserve=" AUCTION_RESERVE : NULL,
                              NULL};
    component_t component = market_component(mechanism);
    qbid_options_t *options =
        options_for(experiment, &component, defaults, NULL);
    qbid_market_t *market = NULL;
    qbid_error_t err;

    check_usage(qbid_market_new(mechanism, options, &market, &err), &err);
    qbid_options_free(options);
    return market;
}

static qbid_strategy_t *new_strategy(const experiment_t *experiment,
                                     const group_t *group, side_t side,
                                     const char *seed)
{
    const char *name = group->parts[0];
    component_t component = strategy_component(name, side);
    const char *defaults[] = {
        seed, side == SIDE_SELLER ? "side=seller" : "side=buyer",
        ROOM_FOR_TICKETS, NULL, NULL};
    qbid_strategy_t *strategy = NULL;
    qbid_error_t err;

    if (workload_is_from_paper(&experiment->workload) && g_str_equal(name, "q"))
        defaults[3] = "classes=exact";

    qbid_options_t *options =
        options_for(experiment, &component, defaults, group->parts + 1);
    qbid_status_t status = qbid_strategy_new(name, options, &strategy, &err);
    check_usage(status, &err);
    qbid_options_free(options);
    return strategy;
}

static void name_piece(char name[PIECE_NAME_SIZE], const char *mechanism,
                       side_t side, uint32_t member)
{
    g_snprintf(name, PIECE_NAME_SIZE, "%s/%s/%" PRIu32, mechanism,
               side_names[side], member);
}

/* NULL if the state has none for this member. */
static qbid_strategy_t *load_strategy(const qbid_bundle_t *state,
                                      const char *piece, const char *name)
{
    qbid_strategy_info_t info = {.size = sizeof info};
    qbid_strategy_t *strategy = NULL;
    qbid_error_t err;
    size_t size = 0;
    const void *bytes = state ? qbid_bundle_get(state, piece, &size) : NULL;

    if (!bytes)
        return NULL;
    check_input(qbid_strategy_load(bytes, size, &strategy, &err), &err);
    check_input(qbid_strategy_info(strategy, &info, &err), &err);
    if (!g_str_equal(info.name, name))
        die_input("--state: %s is '%s' there, but '%s' here; name the same "
                  "strategies, or another file",
                  piece, info.name, name);
    return strategy;
}

qbid_strategy_t *make_strategy(const experiment_t *experiment,
                               const run_plan_t *plan, side_t side,
                               uint32_t member)
{
    const group_t *group = group_of(
        side == SIDE_SELLER ? &experiment->sellers : &experiment->consumers,
        member);
    qbid_strategy_t *strategy = NULL;
    char piece[PIECE_NAME_SIZE];
    qbid_error_t err;

    if (side == SIDE_SELLER && group_is(group, POSTED_PRICE))
        return NULL;
    if (side == SIDE_BUYER && plan->baseline) {
        qbid_options_t *options =
            options_from_settings((char *[]){ROOM_FOR_TICKETS, NULL});
        check_input(qbid_strategy_new("truth", options, &strategy, &err), &err);
        qbid_options_free(options);
        return strategy;
    }
    name_piece(piece, plan->mechanism, side, member);
    strategy = load_strategy(experiment->state, piece, group->parts[0]);
    if (!strategy) {
        char *seed = seed_setting(
            plan->seed, side == SIDE_SELLER ? STREAM_SELLERS : STREAM_BUYERS,
            member);
        strategy = new_strategy(experiment, group, side, seed);
        g_free(seed);
    }
    return strategy;
}

static qbid_profiler_t *new_profiler(const experiment_t *experiment,
                                     uint64_t seed)
{
    component_t component = profiler_component(experiment);
    char *seeded = seed_setting(seed, STREAM_PROFILER, 0);
    qbid_options_t *options = options_for(experiment, &component,
                                          (const char *[]){seeded, NULL}, NULL);
    qbid_profiler_t *profiler = NULL;
    qbid_error_t err;

    check_usage(qbid_profiler_new(experiment->model, options, &profiler, &err),
                &err);
    qbid_options_free(options);
    g_free(seeded);
    return profiler;
}

qbid_profiler_t *make_profiler(const experiment_t *experiment,
                               const run_plan_t *plan)
{
    char *piece = g_strconcat(plan->mechanism, "/profiler", NULL);
    qbid_profiler_t *profiler = NULL;
    qbid_error_t err;
    size_t size = 0;
    const void *bytes = experiment->state
                            ? qbid_bundle_get(experiment->state, piece, &size)
                            : NULL;

    g_free(piece);
    if (!bytes)
        return new_profiler(experiment, plan->seed);
    check_input(qbid_profiler_load(bytes, size, &profiler, &err), &err);
    if (experiment->model &&
        !g_str_equal(experiment->model, qbid_profiler_model(profiler)))
        die_input("--state: its profiler is '%s', not '%s'",
                  qbid_profiler_model(profiler), experiment->model);
    return profiler;
}

static void store(qbid_bundle_t *state, const char *piece, void *bytes,
                  size_t size)
{
    qbid_error_t err;

    check_input(qbid_bundle_put(state, piece, bytes, size, &err), &err);
    qbid_free(bytes);
}

void store_strategy(qbid_bundle_t *state, const char *mechanism, side_t side,
                    uint32_t member, const qbid_strategy_t *strategy)
{
    char piece[PIECE_NAME_SIZE];
    void *bytes = NULL;
    size_t size = 0;
    qbid_error_t err;

    name_piece(piece, mechanism, side, member);
    check_input(qbid_strategy_save(strategy, &bytes, &size, &err), &err);
    store(state, piece, bytes, size);
}

void store_profiler(qbid_bundle_t *state, const char *mechanism,
                    const qbid_profiler_t *profiler)
{
    char *piece = g_strconcat(mechanism, "/profiler", NULL);
    void *bytes = NULL;
    size_t size = 0;
    qbid_error_t err;

    check_input(qbid_profiler_save(profiler, &bytes, &size, &err), &err);
    store(state, piece, bytes, size);
    g_free(piece);
}

static void check_groups(const experiment_t *experiment, side_t side,
                         GArray *components)
{
    const population_t *population =
        side == SIDE_SELLER ? &experiment->sellers : &experiment->consumers;

    for (size_t i = 0; i < population->groups->len; i++) {
        const group_t *group = population_group(population, i);
        if (side == SIDE_SELLER && group_is(group, POSTED_PRICE))
            continue;

        component_t component = strategy_component(group->parts[0], side);
        qbid_strategy_free(new_strategy(experiment, group, side, "seed=0"));
        g_array_append_val(components, component);
    }
}

static void check_setting(const GArray *components, const char *setting)
{
    for (size_t i = 0; i < components->len; i++)
        if (setting_for(&g_array_index(components, component_t, i), setting))
            return;
    die_usage("--set %s: nothing in this experiment has that option; see "
              "--list-options",
              setting);
}

void check_handles(const experiment_t *experiment)
{
    GArray *components = g_array_new(FALSE, FALSE, sizeof(component_t));

    for (char **mechanism = experiment->mechanisms; *mechanism; mechanism++) {
        component_t component = market_component(*mechanism);
        qbid_market_free(make_market(experiment, *mechanism));
        g_array_append_val(components, component);
    }
    check_groups(experiment, SIDE_BUYER, components);
    check_groups(experiment, SIDE_SELLER, components);
    if (experiment->durations == DURATIONS_PROFILER) {
        component_t component = profiler_component(experiment);
        qbid_profiler_free(new_profiler(experiment, 0));
        g_array_append_val(components, component);
    }
    for (char *const *given = experiment->settings; given && *given; given++)
        check_setting(components, *given);
    g_array_unref(components);
}
