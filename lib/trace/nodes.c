#include "trace/nodes.h"

#include "core/collections/array.h"
#include "core/text/hosts.h"

#include <qbid/text.h>
#include <stdlib.h>

bool qb_node_list_set(qb_node_list_t *list, qb_span_t text)
{
    if (!qb_reserve(list->text, list->capacity, text.length + 1))
        return false;
    list->length = text.length;
    if (text.length)
        memcpy(list->text, text.text, text.length);
    list->text[list->length] = '\0';
    return true;
}

void qb_node_list_release(qb_node_list_t *list)
{
    free(list->text);
    free(list->respelt);
}

/* PBS writes "a/0+a/1+b/0*16", with a host's name for each of its slots. */
static void drop_slots(qb_node_list_t *list)
{
    qb_span_t rest = {list->text, list->length}, last = {list->text, 0};
    list->length = 0;
    while (rest.length) {
        qb_span_t slots = qb_span_take(&rest, '+');
        qb_span_t host = qb_span_take(&slots, '/');
        if (qb_span_equal(host, last))
            continue;
        if (list->length)
            list->text[list->length++] = ',';
        last = (qb_span_t){
            memmove(list->text + list->length, host.text, host.length),
            host.length};
        list->length += host.length;
    }
    list->text[list->length] = '\0';
}

static bool is_in_host_name(char c)
{
    return qb_is_letter(c) || qb_is_digit(c) || c == '-' || c == '.' ||
           c == '_';
}

const char *qb_node_list_spell(qb_node_list_t *list)
{
    qb_span_t text = {list->text, list->length};
    if (!text.length || qb_span_last(text) == '+' ||
        qb_span_is(text, "(null)") || qb_span_is(text, "None assigned") ||
        qb_span_is(text, "UNKNOWN"))
        return "";
    if (qb_span_find(text, '/'))
        drop_slots(list);
    text.length = list->length;
    qb_span_t rest = text;
    qb_span_take_while(&rest, is_in_host_name);
    if (!rest.length && text.length <= QBID_MAX_HOST_NAME)
        return list->text;

    free(list->respelt);
    list->respelt = NULL;
    qbid_status_t status = qb_hosts_normalise(text, &list->respelt, NULL);
    if (status == QBID_ERR_NOMEM)
        return NULL;
    return status == QBID_OK ? list->respelt : "";
}
