/* Consumers or sellers, in groups that each follow one strategy. */
#ifndef MARKET_POPULATION_H
#define MARKET_POPULATION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_POPULATION 65536
#define MAX_GROUPS 64

/* The seller that has no strategy, and asks its resource's price. */
#define POSTED_PRICE "posted"

typedef struct group {
    char *label;  /* As written, such as "truth:factor=2". */
    char **parts; /* The strategy's name, then its NAME=VALUE settings. */
    uint32_t size;
} group_t;

typedef struct population {
    GArray *groups;  /* Of group_t. */
    GArray *members; /* The index of each one's group, as a uint32_t. */
} population_t;

population_t population_new(void);
void population_free(population_t *population);

/*
 * Reads a list such as "truth=48,q:epsilon=0.2=2". A group without a count has
 * what the others leave of `total`, or one member if that is 0.
 */
population_t population_parse(const char *option, const char *text,
                              uint32_t total);

/* Adds members to the group with this label, and returns the first's number. */
uint32_t population_add(population_t *population, const char *label,
                        uint32_t count);

static inline group_t *population_group(const population_t *population,
                                        size_t index)
{
    return &g_array_index(population->groups, group_t, index);
}

static inline uint32_t group_index_of(const population_t *population,
                                      size_t member)
{
    return g_array_index(population->members, uint32_t, member);
}

static inline const group_t *group_of(const population_t *population,
                                      size_t member)
{
    return population_group(population, group_index_of(population, member));
}

static inline bool group_is(const group_t *group, const char *label)
{
    return g_str_equal(group->label, label);
}

#endif
