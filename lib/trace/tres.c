#include "trace/tres.h"

#include "core/text/units.h"

static bool is_memory(qb_span_t name)
{
    return qb_span_is(name, "mem") || qb_span_is(name, "2");
}

/* Takes a word and the '/' or ':' after it off a name. */
static bool take_kind(qb_span_t *name, const char *kind)
{
    size_t length = strlen(kind);
    if (name->length <= length || !qb_span_starts(*name, kind) ||
        (name->text[length] != '/' && name->text[length] != ':'))
        return false;
    *name = qb_span_after(*name, length + 1);
    return true;
}

void qb_tres_add(qb_tres_t *tres, qb_span_t name, double amount)
{
    qb_amounts_t *amounts = &tres->amounts;
    if (qb_span_is(name, "cpu") || qb_span_is(name, "1")) {
        amounts->cpus = amount;
    } else if (is_memory(name)) {
        amounts->memory = amount;
    } else if (qb_span_is(name, "node") || qb_span_is(name, "4")) {
        amounts->nodes = amount;
    } else if (take_kind(&name, "license")) {
        if (tres->entry)
            qb_entry_add_request(tres->entry, "license:", name, amount);
    } else {
        take_kind(&name, "gres");
        if (qb_span_is(name, "gpu")) {
            amounts->gpus = fmax(amount, tres->typed_gpus);
        } else if (take_kind(&name, "gpu") && amount > 0) {
            tres->typed_gpus += amount;
            amounts->gpus = fmax(amounts->gpus, tres->typed_gpus);
            if (tres->entry)
                qb_entry_add_request(tres->entry, "gpu:", name, amount);
        }
    }
}

/* The last item of a list that was cut to a fixed width may be cut too. */
static qb_span_t take_item(qb_span_t *list)
{
    qb_span_t item = qb_span_trim(qb_span_take(list, ','));
    return qb_span_last(item) == '+' ? qb_span_of("") : item;
}

qb_amounts_t qb_read_tres(qb_span_t list, qb_entry_t *entry)
{
    qb_tres_t tres = {QB_NO_AMOUNTS, 0, entry};
    while (list.length) {
        qb_span_t value = take_item(&list);
        qb_span_t name = qb_span_take(&value, '=');
        double amount = 0;
        if (!qb_span_is(name, "billing") &&
            qb_parse_size(value, is_memory(name) ? QB_MIB : 1, &amount))
            qb_tres_add(&tres, name, round(amount));
    }
    return tres.amounts;
}

double qb_read_used_memory(qb_span_t list)
{
    double bytes = NAN;
    while (list.length) {
        qb_span_t value = take_item(&list);
        if (is_memory(qb_span_take(&value, '=')))
            qb_parse_size(value, 1, &bytes);
    }
    return bytes;
}

/* Takes ":4" or "=4" off the end of an item, and gives 1 if it has no count. */
static double take_count(qb_span_t *item)
{
    *item = qb_span_take(item, '(');
    size_t length = item->length;
    while (length && qb_is_digit(item->text[length - 1]))
        length--;
    double count = 1;
    if (length && strchr(":=*", item->text[length - 1]) &&
        qb_span_number(qb_span_after(*item, length), &count))
        item->length = length - 1;
    return count;
}

double qb_read_gres(qb_span_t list, double nodes, qb_entry_t *entry)
{
    qb_tres_t tres = {QB_NO_AMOUNTS, 0, entry};
    double times = nodes;
    while (list.length) {
        qb_span_t item = take_item(&list);
        /* As Slurm 18.08 to 20.02 write it. A node has a task and a socket. */
        if (take_kind(&item, "per_job"))
            times = 1;
        else if (take_kind(&item, "per_node") || take_kind(&item, "per_task") ||
                 take_kind(&item, "per_socket"))
            times = nodes;
        double count = take_count(&item);
        qb_tres_add(&tres, item, count * times);
    }
    return tres.amounts.gpus;
}
