/* What a report plots of one run: its waits, and how the bids developed. */
#include "common/results.h"
#include "market/run.h"

#include <math.h>

#define PERCENTILES 100
#define CLASSES_SHOWN 4
#define MAX_BIDS_SHOWN 250

static int compare_numbers(const void *one, const void *other)
{
    double a = *(const double *)one;
    double b = *(const double *)other;
    return (a > b) - (a < b);
}

static json_t *wait_percentiles(const run_t *run)
{
    GArray *waits = g_array_new(FALSE, FALSE, sizeof(double));
    json_t *percentiles = json_array();

    for (size_t i = 0; i < run->experiment->workload.count; i++) {
        const entry_t *entry = &run->entries[i];
        double wait =
            entry->end - entry->arrival.release - entry->arrival.run_time;
        if (entry->ending == QBID_COMPLETED)
            g_array_append_val(waits, wait);
    }
    g_array_sort(waits, compare_numbers);
    for (size_t i = 0; waits->len && i <= PERCENTILES; i++) {
        double wait =
            g_array_index(waits, double, (waits->len - 1) * i / PERCENTILES);
        json_array_append_new(percentiles, json_figure(round(fmax(wait, 0))));
    }
    g_array_unref(waits);
    return percentiles;
}

static int most_jobs_first(const void *one, const void *other)
{
    const GPtrArray *a = *(GPtrArray *const *)one;
    const GPtrArray *b = *(GPtrArray *const *)other;
    return (a->len < b->len) - (a->len > b->len);
}

/* A consumer's entries in a list for each class, the longest first. */
static GPtrArray *entries_by_class(const run_t *run, uint32_t consumer)
{
    GPtrArray *classes =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    GHashTable *by_key = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (size_t i = 0; i < run->experiment->workload.count; i++) {
        entry_t *entry = &run->entries[i];
        if (entry->arrival.consumer != consumer || isnan(entry->bid))
            continue;

        GPtrArray *entries = g_hash_table_lookup(by_key, &entry->job_class);
        if (!entries) {
            entries = g_ptr_array_new();
            g_ptr_array_add(classes, entries);
            g_hash_table_insert(by_key, &entry->job_class, entries);
        }
        g_ptr_array_add(entries, entry);
    }
    g_hash_table_unref(by_key);
    g_ptr_array_sort(classes, most_jobs_first);
    return classes;
}

/* Each bid is [its number in the class, bid over valuation, explored]. */
static json_t *describe_class(const run_t *run, const GPtrArray *entries)
{
    const entry_t *first = entries->pdata[0];
    size_t shown = MIN(entries->len, MAX_BIDS_SHOWN);
    json_t *description = json_object();
    json_t *bids = json_array();

    for (size_t i = 0; i < shown; i++) {
        size_t number = i * entries->len / shown;
        const entry_t *entry = entries->pdata[number];
        json_array_append_new(
            bids, json_pack("[Iob]", (json_int_t)number + 1,
                            json_figure(entry->bid / entry->arrival.valuation),
                            (int)entry->explored));
    }
    set_text(
        description, "strategy",
        group_of(&run->experiment->consumers, first->arrival.consumer)->label);
    set_figure(description, "consumer", first->arrival.consumer);
    set_text(description, "class",
             g_hash_table_lookup(run->class_names, &first->job_class));
    json_object_set_new(description, "bids", bids);
    return description;
}

/* For the first consumer of each strategy but truth, the commonest first. */
static json_t *bids_by_class(const run_t *run)
{
    const population_t *consumers = &run->experiment->consumers;
    GPtrArray *shown =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    json_t *descriptions = json_array();
    uint32_t next_group = 0;

    for (uint32_t member = 0; member < consumers->members->len; member++) {
        if (group_index_of(consumers, member) != next_group)
            continue;
        next_group++;
        if (!g_str_equal(group_of(consumers, member)->parts[0], "truth"))
            g_ptr_array_add(shown, entries_by_class(run, member));
    }
    for (size_t rank = 0; rank < CLASSES_SHOWN; rank++)
        for (size_t i = 0; i < shown->len; i++) {
            const GPtrArray *classes = shown->pdata[i];
            if (rank < classes->len)
                json_array_append_new(
                    descriptions, describe_class(run, classes->pdata[rank]));
        }
    g_ptr_array_unref(shown);
    return descriptions;
}

json_t *run_detail(const run_t *run)
{
    return json_pack("{so so}", "wait_percentiles", wait_percentiles(run),
                     "classes", bids_by_class(run));
}
