#include "market/population.h"

#include "common/errors.h"
#include "common/values.h"

#include <string.h>

population_t population_new(void)
{
    return (population_t){
        .groups = g_array_new(FALSE, FALSE, sizeof(group_t)),
        .members = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
}

void population_free(population_t *population)
{
    for (size_t i = 0; i < population->groups->len; i++) {
        g_free(population_group(population, i)->label);
        g_strfreev(population_group(population, i)->parts);
    }
    g_array_unref(population->groups);
    g_array_unref(population->members);
}

uint32_t population_add(population_t *population, const char *label,
                        uint32_t count)
{
    uint32_t first = population->members->len;
    uint32_t index = 0;

    while (index < population->groups->len &&
           !group_is(population_group(population, index), label))
        index++;
    if (index == MAX_GROUPS || count > MAX_POPULATION - first)
        die_usage("a side of the market has at most %d members in %d groups",
                  MAX_POPULATION, MAX_GROUPS);
    if (index == population->groups->len) {
        group_t group = {g_strdup(label), g_strsplit(label, ":", 0), 0};
        g_array_append_val(population->groups, group);
    }
    population_group(population, index)->size += count;
    for (uint32_t i = 0; i < count; i++)
        g_array_append_val(population->members, index);
    return first;
}

/* Cuts the count off an item; -1 if it has none. A setting has an "=" too. */
static int64_t take_count(const char *option, char *item)
{
    char *last_setting = strrchr(item, ':');
    char *start = last_setting ? strchr(last_setting, '=') : item;
    char *equals = start && *start ? strchr(start + 1, '=') : NULL;

    if (!equals)
        return -1;
    *equals = '\0';
    return (int64_t)count_value(option, g_strstrip(equals + 1), 0, 0,
                                MAX_POPULATION);
}

population_t population_parse(const char *option, const char *text,
                              uint32_t total)
{
    population_t population = population_new();
    char *lower = g_ascii_strdown(text, -1);
    char **items = g_strsplit(lower, ",", 0);
    int64_t *counts = g_new(int64_t, g_strv_length(items) + 1);
    int64_t left = total;

    for (size_t i = 0; items[i]; i++) {
        counts[i] = take_count(option, items[i]);
        left -= MAX(counts[i], 0);
        if (!*g_strstrip(items[i]))
            die_usage("%s: '%s' has an empty item; write it like "
                      "truth=49,q=1",
                      option, text);
    }
    for (size_t i = 0; items[i]; i++) {
        if (counts[i] < 0) {
            counts[i] = MAX(left, 1);
            left = 0;
        }
        if (counts[i])
            population_add(&population, items[i], (uint32_t)counts[i]);
    }
    if (!population.members->len)
        die_usage("%s: '%s' names nobody", option, text);
    g_free(counts);
    g_strfreev(items);
    g_free(lower);
    return population;
}
