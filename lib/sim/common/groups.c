#include "sim/common/groups.h"

#include "core/collections/array.h"
#include "core/text/text.h"

#include <stdlib.h>
#include <string.h>

#define NO_COUNT UINT32_MAX

qbid_status_t qb_groups_add(qb_sim_groups_t *groups, const char *label,
                            uint32_t count, qbid_error_t *err)
{
    size_t index = 0;

    while (index < groups->count &&
           strcmp(groups->items[index].label, label) != 0)
        index++;
    if (index == QB_MAX_GROUPS || count > QB_MAX_MEMBERS - groups->member_count)
        return qb_fail(err, QBID_ERR_INVALID,
                       "a side of the market has at most %d members in %d "
                       "groups",
                       QB_MAX_MEMBERS, QB_MAX_GROUPS);
    if (!qb_reserve(groups->members, groups->member_capacity,
                    groups->member_count + count))
        return qb_fail_memory(err);

    qb_sim_group_t *group = &groups->items[index];
    groups->count += index == groups->count;
    group->count += count;
    qb_format(group->label, sizeof group->label, "%s", label);
    qb_format(group->name, sizeof group->name, "%.*s", (int)strcspn(label, ":"),
              label);
    memset(groups->members + groups->member_count, (int)index, count);
    groups->member_count += count;
    return QBID_OK;
}

/* Reads an item up to the next comma, without its white space. */
static qbid_status_t read_item(const char *what, const char *text,
                               qb_sim_group_t *item, qbid_error_t *err)
{
    size_t length = 0;
    uint64_t count = NO_COUNT;

    for (; *text && *text != ','; text++) {
        if (length + 1 == sizeof item->label)
            return qb_fail(err, QBID_ERR_INVALID,
                           "%s: an item has more than %zu bytes", what, length);
        if (!qb_is_space(*text))
            item->label[length++] = qb_lower(*text);
    }
    item->label[length] = '\0';

    /* The first "=" after the last colon belongs to an option. */
    char *option = strrchr(item->label, ':');
    char *start = option ? strchr(option, '=') : item->label;
    char *equals = start && *start ? strchr(start + 1, '=') : NULL;
    if (equals) {
        *equals++ = '\0';
        if (!qb_parse_unsigned(equals, strlen(equals), &count) ||
            count > QB_MAX_MEMBERS)
            return qb_fail(err, QBID_ERR_INVALID,
                           "%s: '%s' is not a whole number from 0 to %d", what,
                           equals, QB_MAX_MEMBERS);
    }
    if (!length)
        return qb_fail(err, QBID_ERR_INVALID,
                       "%s: an item is empty; write it like truth=49,q=1",
                       what);
    item->count = (uint32_t)count;
    return QBID_OK;
}

static const char *next_item(const char *text)
{
    const char *comma = strchr(text, ',');
    return comma ? comma + 1 : NULL;
}

qbid_status_t qb_groups_parse(qb_sim_groups_t *groups, const char *what,
                              const char *text, uint32_t total,
                              qbid_error_t *err)
{
    qb_sim_group_t item;
    int64_t left = total;

    for (const char *at = text; at; at = next_item(at)) {
        QB_TRY(read_item(what, at, &item, err));
        left -= item.count == NO_COUNT ? 0 : item.count;
    }
    for (const char *at = text; at; at = next_item(at)) {
        QB_TRY(read_item(what, at, &item, err));
        if (item.count == NO_COUNT) {
            item.count = left > 1 ? (uint32_t)left : 1;
            left = 0;
        }
        if (item.count)
            QB_TRY(qb_groups_add(groups, item.label, item.count, err));
    }
    if (!groups->member_count)
        return qb_fail(err, QBID_ERR_INVALID, "%s: '%.200s' names nobody", what,
                       text);
    return QBID_OK;
}

qbid_status_t qb_sim_set_option(qbid_options_t *options, const char *setting,
                                size_t length, qbid_error_t *err)
{
    const char *equals = memchr(setting, '=', length);

    if (!equals)
        return qb_fail(err, QBID_ERR_INVALID, "'%.*s' is not NAME=VALUE",
                       (int)length, setting);

    char *name = qb_copy_text(setting, length);
    if (!name)
        return qb_fail_memory(err);
    name[equals - setting] = '\0';

    qbid_status_t status =
        qbid_options_set(options, name, name + (equals - setting) + 1, err);
    free(name);
    return status;
}

qbid_status_t qb_group_apply(const qb_sim_group_t *group,
                             qbid_options_t *options, qbid_error_t *err)
{
    for (const char *at = group->label; (at = strchr(at, ':')); at++)
        QB_TRY(qb_sim_set_option(options, at + 1, strcspn(at + 1, ":"), err));
    return QBID_OK;
}
