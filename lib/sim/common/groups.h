/* The buyers or sellers of a simulation, in groups that share a strategy. */
#ifndef QB_SIM_GROUPS_H
#define QB_SIM_GROUPS_H

#include <qbid/options.h>

#define QB_MAX_GROUPS 64
#define QB_MAX_MEMBERS 65536

typedef struct qb_sim_group {
    char label[512]; /* As written, in lower case: "truth:factor=2". */
    char name[64];   /* The strategy alone. */
    uint32_t count;
} qb_sim_group_t;

/* All zeros is empty. Release it with free() of `members`. */
typedef struct qb_sim_groups {
    qb_sim_group_t items[QB_MAX_GROUPS];
    uint8_t *members; /* The index of each one's group. */
    size_t count, member_count, member_capacity;
} qb_sim_groups_t;

/*
 * Adds a list such as "truth=48,q:epsilon=0.2=2". A group without a count has
 * what the others leave of `total`, or one member if that is 0. `what` names
 * the list in a message.
 */
qbid_status_t qb_groups_parse(qb_sim_groups_t *groups, const char *what,
                              const char *text, uint32_t total,
                              qbid_error_t *err);

/* Adds members to the group with this label, which may be a new one. */
qbid_status_t qb_groups_add(qb_sim_groups_t *groups, const char *label,
                            uint32_t count, qbid_error_t *err);

/* Sets the options that follow the strategy's name in the group's label. */
qbid_status_t qb_group_apply(const qb_sim_group_t *group,
                             qbid_options_t *options, qbid_error_t *err);

/* Sets an option from `length` bytes of NAME=VALUE. */
qbid_status_t qb_sim_set_option(qbid_options_t *options, const char *setting,
                                size_t length, qbid_error_t *err);

static inline const qb_sim_group_t *qb_group_of(const qb_sim_groups_t *groups,
                                                size_t member)
{
    return &groups->items[groups->members[member]];
}

#endif
