#include "slurm/service/lifts.h"

#include "qbid/common/units.h"
#include "slurm/client/factors.h"
#include "slurm/hook/tag.h"
#include "slurm/state/migration.h"
#include "slurm/state/store.h"
#include "slurm/state/words.h"

#include <math.h>
#include <stddef.h>
#include <time.h>

#define LAYOUT "slurm lifts 1"
#define SAVED_SIZE offsetof(lift_t, is_wanted)

/* A controller that crashes goes back to a state that is some seconds old. */
#define REMEMBERED (10 * MINUTE)

#define LARGEST_FACTOR 2147483645.0
#define SMALLEST_LIFT 1e6
#define LARGEST_LIFT 1e9

/* After a call that took this long, no more is asked than must be. */
#define SLOW_CALL 3.0

#define FIRST_POLL 0.2
#define MOST_POLLS 6

_Static_assert(SAVED_SIZE == WORDS(12), "another record needs another LAYOUT");

#define EACH_LIFT(lifts, lift)                          \
    GHashTableIter iterator;                            \
    g_hash_table_iter_init(&iterator, (lifts)->by_key); \
    for (void *value = NULL;                            \
         g_hash_table_iter_next(&iterator, NULL, &value) && ((lift) = value);)

bool lifts_read(lifts_t *lifts, const config_t *config, qbid_error_t *err)
{
    lifts->path = store_path(config, LIFTS_SUFFIX);
    lifts->by_key =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    qbid_bundle_t *bundle = NULL;
    qbid_status_t status = qbid_bundle_load_file(lifts->path, &bundle, err);
    if (status != QBID_OK)
        return status == QBID_ERR_NOT_FOUND;
    bool ok = piece_is(bundle, "layout", LAYOUT)
                  ? piece_get_table(bundle, "lifts", lifts->by_key, SAVED_SIZE,
                                    sizeof(lift_t), err)
                  : fail(err, "not a list of lifts, or from a later release");
    qbid_bundle_free(bundle);
    return ok || fail_at(err, lifts->path);
}

bool lifts_write(lifts_t *lifts, qbid_error_t *err)
{
    if (!lifts->has_changed)
        return true;
    qbid_bundle_t *bundle = NULL;
    bool ok =
        qbid_bundle_new(&bundle, err) == QBID_OK &&
        qbid_bundle_put(bundle, "layout", LAYOUT, strlen(LAYOUT), err) ==
            QBID_OK &&
        piece_put_table(bundle, "lifts", lifts->by_key, SAVED_SIZE, err) &&
        qbid_bundle_save_file(bundle, lifts->path, err) == QBID_OK;
    qbid_bundle_free(bundle);
    lifts->has_changed = !ok;
    return ok;
}

void lifts_release(lifts_t *lifts)
{
    g_clear_pointer(&lifts->by_key, g_hash_table_unref);
    g_clear_pointer(&lifts->path, g_free);
}

static lift_t *find(const lifts_t *lifts, uint64_t key)
{
    return g_hash_table_lookup(lifts->by_key, &key);
}

bool lifts_had(const lifts_t *lifts, uint64_t key)
{
    return find(lifts, key) != NULL;
}

void lifts_inherit(lifts_t *lifts, snapshot_t *snapshot)
{
    state_t *state = snapshot->state;
    for (size_t i = 0;
         g_hash_table_size(state->inherited) && i < snapshot->jobs.count; i++) {
        const slurm_job_t *job = &snapshot->jobs.all[i];
        uint64_t ticket = tag_ticket(job->admin_comment);
        const inherited_job_t *old =
            g_hash_table_lookup(state->inherited, &ticket);
        if (!old || old->uid != job->uid || job->phase != JOB_WAITING ||
            find(lifts, job->key))
            continue;
        lift_t lift = {.key = job->key,
                       .uid = job->uid,
                       .original = old->site_factor,
                       .least = old->site_factor + 1,
                       .most = old->site_factor + state->inherited_factor,
                       .lifted_at = snapshot->now};
        state_keep(lifts->by_key, &lift, sizeof lift);
        lifts->has_changed = true;
    }
    GList *inherited = g_hash_table_get_values(state->inherited);
    for (GList *link = inherited; link; link = link->next)
        inherited_job_drop(state, link->data);
    g_list_free(inherited);
}

/* The lift is back if the controller has forgotten, or a late call arrived. */
static bool has_returned(const lifts_t *lifts, const lift_t *lift,
                         const slurm_job_t *job)
{
    return lift->boot_time != lifts->boot_time ||
           (job && lift->least == lift->most &&
            job->priority >= lift->least - lift->original);
}

/* A job that started after its factor was put back owes that to Slurm alone. */
static void count_start(totals_t *totals, const lift_t *lift,
                        const slurm_job_t *job)
{
    if (!*job->node_list ||
        (lift->put_back_at > 0 && job->start > lift->put_back_at))
        return;
    totals->lifted++;
    if (lift->planned > 0) {
        totals->compared++;
        totals->gained += fmax(lift->planned - job->start, 0);
    }
}

/* Slurm lets no job be changed that has ended, but a user may requeue it. */
static bool review(lifts_t *lifts, lift_t *lift, snapshot_t *snapshot)
{
    const slurm_job_t *job = jobs_find(&snapshot->jobs, lift->key);
    if (job && job->uid != lift->uid)
        job = NULL;
    lift->is_wanted = false;
    lift->is_reachable = job && job->phase != JOB_ENDED;
    if (job)
        lift->id = job->id;
    if (job && job->phase != JOB_WAITING && lift->awaits_start &&
        snapshot->state) {
        count_start(&snapshot->state->totals, lift, job);
        lift->awaits_start = false;
        lifts->has_changed = true;
    }
    if (lift->put_back_at > 0 && has_returned(lifts, lift, job)) {
        lift->put_back_at = 0;
        lifts->has_changed = true;
    }
    double since = snapshot->now - fmax(lift->lifted_at, lift->put_back_at);
    return since < REMEMBERED || (job && lift->put_back_at == 0);
}

void lifts_review(lifts_t *lifts, snapshot_t *snapshot)
{
    lifts->boot_time =
        fmax(value_number(site_setting(snapshot->site, "BOOT_TIME")), 0);
    lift_t *lift = NULL;
    EACH_LIFT(lifts, lift)
    {
        if (!review(lifts, lift, snapshot)) {
            g_hash_table_iter_remove(&iterator);
            lifts->has_changed = true;
        }
    }
}

double lifts_site_priority(const lifts_t *lifts, const slurm_job_t *job)
{
    const lift_t *lift = find(lifts, job->key);
    double added =
        lift && lift->put_back_at == 0 ? lift->least - lift->original : 0;
    return job->priority > added ? job->priority - added : job->priority;
}

unsigned lifts_standing(const lifts_t *lifts)
{
    unsigned count = 0;
    const lift_t *lift = NULL;
    EACH_LIFT(lifts, lift)
    {
        count += lift->is_reachable && lift->put_back_at == 0;
    }
    return count;
}

bool lifts_may_call(const lifts_t *lifts, unsigned calls)
{
    return lifts->client->calls + calls <= lifts->last_call &&
           lifts->client->latest < SLOW_CALL;
}

/* A factor that somebody else has set meanwhile stays. */
static bool put_back(lifts_t *lifts, lift_t *lift, GHashTable *factors,
                     qbid_error_t *err)
{
    double factor = factor_of(factors, lift->id);
    bool is_ours = !(factor < lift->least || factor > lift->most);
    if (is_ours && !factor_set(lifts->client, lift->key, lift->original, err)) {
        lift->is_reachable = !job_is_gone(err);
        return !lift->is_reachable;
    }
    lift->put_back_at = (double)time(NULL);
    lift->boot_time = lifts->boot_time;
    lifts->has_changed = true;
    return true;
}

static int highest_first(const void *left, const void *right)
{
    double one = (*(lift_t *const *)left)->most,
           other = (*(lift_t *const *)right)->most;
    return (one < other) - (one > other);
}

bool lifts_put_back(lifts_t *lifts, qbid_error_t *err)
{
    GPtrArray *due = g_ptr_array_new();
    lift_t *lift = NULL;
    EACH_LIFT(lifts, lift)
    {
        if (lift->is_reachable && lift->put_back_at == 0 && !lift->is_wanted)
            g_ptr_array_add(due, lift);
    }
    /* Only what release 1.0 left can be more than a cycle's calls. */
    g_ptr_array_sort(due, highest_first);
    unsigned calls = lifts->client->calls + 1;
    guint count =
        MIN(due->len, lifts->last_call > calls ? lifts->last_call - calls : 0);
    GString *ids = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        factors_ask_for(ids, ((lift_t *)due->pdata[i])->id);
    GHashTable *factors = factors_read(lifts->client, ids, err);
    bool ok = factors != NULL;
    for (guint i = 0; ok && i < count; i++)
        ok = put_back(lifts, due->pdata[i], factors, err);
    g_clear_pointer(&factors, g_hash_table_unref);
    g_string_free(ids, TRUE);
    g_ptr_array_unref(due);
    return ok;
}

/* Far above every job, and twice that to pass those that wait at the front. */
static double lift_size(const lifts_t *lifts, const snapshot_t *snapshot)
{
    double top = 0;
    for (size_t i = 0; i < snapshot->jobs.count; i++)
        if (snapshot->jobs.all[i].phase == JOB_WAITING)
            top = fmax(top, lifts_site_priority(lifts, &snapshot->jobs.all[i]));
    return fmin(2 * top + SMALLEST_LIFT, LARGEST_LIFT);
}

/* A job that sprio does not list has started, or is no longer eligible. */
static lift_t *record(lifts_t *lifts, const snapshot_t *snapshot,
                      const qbid_lift_t *choice, GHashTable *factors,
                      double size)
{
    const slurm_job_t *job = jobs_find_holder(&snapshot->jobs, choice->key);
    double original = factor_of(factors, job->id);
    double factor = original + (choice->waits ? size : 2 * size);
    if (!(factor <= LARGEST_FACTOR))
        return NULL;
    lift_t lift = {.key = choice->key,
                   .uid = job->uid,
                   .id = job->key == choice->key ? job->id : 0,
                   .original = original,
                   .least = factor,
                   .most = factor,
                   .lifted_at = snapshot->now,
                   .planned = job->start > snapshot->now ? job->start : 0,
                   .waits = choice->waits,
                   .awaits_start = true,
                   .is_wanted = true,
                   .is_reachable = true};
    lifts->has_changed = true;
    return state_keep(lifts->by_key, &lift, sizeof lift);
}

static bool raise_factors(lifts_t *lifts, const GPtrArray *fresh,
                          qbid_error_t *err)
{
    bool ok = lifts_write(lifts, err);
    for (guint i = 0; i < fresh->len; i++) {
        lift_t *lift = fresh->pdata[i];
        if (!ok || lifts->client->latest >= SLOW_CALL)
            g_hash_table_remove(lifts->by_key, &lift->key);
        else if (!factor_set(lifts->client, lift->key, lift->most, err))
            ok = job_is_gone(err);
    }
    return ok;
}

static bool stands(const lifts_t *lifts, uint64_t key)
{
    const lift_t *lift = find(lifts, key);
    return lift && lift->put_back_at == 0;
}

static bool lift_chosen(lifts_t *lifts, const snapshot_t *snapshot,
                        const GArray *chosen, double size, qbid_error_t *err)
{
    GArray *wanted = g_array_new(FALSE, FALSE, sizeof(qbid_lift_t));
    GString *ids = g_string_new(NULL);
    /* Each needs a call now and one to put it back, beside the reads for both.
     */
    unsigned calls = lifts_standing(lifts) + MOST_POLLS + 2;
    for (guint i = 0; i < chosen->len; i++) {
        const qbid_lift_t *choice = &g_array_index(chosen, qbid_lift_t, i);
        const slurm_job_t *job = jobs_find_holder(&snapshot->jobs, choice->key);
        if (stands(lifts, choice->key) || stands(lifts, job->key) ||
            lifts->client->calls + (calls += 2) > lifts->last_call)
            continue;
        g_array_append_vals(wanted, choice, 1);
        factors_ask_for(ids, job->id);
    }
    GHashTable *factors = factors_read(lifts->client, ids, err);
    GPtrArray *fresh = g_ptr_array_new();
    for (guint i = 0; factors && i < wanted->len; i++) {
        lift_t *lift =
            record(lifts, snapshot, &g_array_index(wanted, qbid_lift_t, i),
                   factors, size);
        if (lift)
            g_ptr_array_add(fresh, lift);
    }
    /* A long queue makes sprio slow too. Updates tell how the controller is. */
    lifts->client->latest = 0;
    bool ok = factors && raise_factors(lifts, fresh, err);
    g_clear_pointer(&factors, g_hash_table_unref);
    g_ptr_array_unref(fresh);
    g_string_free(ids, TRUE);
    g_array_unref(wanted);
    return ok;
}

bool lifts_apply(lifts_t *lifts, const snapshot_t *snapshot,
                 const GArray *chosen, qbid_error_t *err)
{
    double size = lift_size(lifts, snapshot);
    for (guint i = 0; i < chosen->len; i++) {
        const qbid_lift_t *choice = &g_array_index(chosen, qbid_lift_t, i);
        lift_t *lift = find(lifts, choice->key);
        if (lift && lift->least == lift->most && lift->waits == choice->waits)
            lift->is_wanted = true;
    }
    return lifts_put_back(lifts, err) &&
           lift_chosen(lifts, snapshot, chosen, size, err);
}

bool lifts_settle(lifts_t *lifts, double seconds, qbid_error_t *err)
{
    uint64_t last = 0;
    lift_t *lift = NULL;
    EACH_LIFT(lifts, lift)
    {
        if (lift->is_wanted && !lift->waits && lift->put_back_at == 0) {
            lift->is_wanted = false;
            last = MAX(last, lift->key);
        }
    }
    /* One pass of the scheduler starts all those that fit. */
    double pause = FIRST_POLL;
    for (int poll = 0; last && poll < MOST_POLLS && seconds > 0; poll++) {
        g_usleep((gulong)(fmin(pause, seconds) * G_USEC_PER_SEC));
        seconds -= pause;
        pause *= 2;
        if (!job_still_waits(lifts->client, last))
            break;
    }
    return lifts_put_back(lifts, err);
}
