#include "tag.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define TICKET_PREFIX "qbid:ticket="
#define BID_PREFIX ",bid="
#define VALUATION_PREFIX "qbid:valuation="
#define KEY_DIGITS 16
#define LARGEST_PRICE 1e12

static void write_tag(GString *text, const tag_t *tag)
{
    /* Whole seconds, since they are written in the controller's locale. */
    g_string_append_printf(
        text, TICKET_PREFIX "%016" PRIx64 ",estimate=%.0f,bound=%.0f", tag->key,
        fmax(round(tag->estimate), 1), ceil(tag->bound));
    if (tag->bid > 0) {
        char bid[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append(text, BID_PREFIX);
        g_string_append(text,
                        g_ascii_formatd(bid, sizeof bid, "%.6g", tag->bid));
    }
}

/* Some sites keep a JSON object there, which must stay one. */
static bool is_json_object(const char *comment)
{
    if (comment[0] != '{' || !g_str_has_suffix(comment, "}"))
        return false;
    char first = comment[1 + strspn(comment + 1, " \t\n")];
    return first == '"' || first == '}';
}

char *tag_append(const char *comment, const tag_t *tag)
{
    GString *text = g_string_new(comment);
    if (is_json_object(text->str)) {
        g_string_truncate(text, text->len - 1);
        g_string_append(text, strchr(text->str, '"') ? ",\"qbid\":\""
                                                     : "\"qbid\":\"");
        write_tag(text, tag);
        g_string_append(text, "\"}");
    } else {
        if (text->len)
            g_string_append_c(text, ' ');
        write_tag(text, tag);
    }
    return g_string_free(text, FALSE);
}

/* Returns 0 unless a price stands there. */
static double read_price(const char *text, char **end)
{
    double price = g_ascii_strtod(text, end);
    return price > 0 && price <= LARGEST_PRICE ? price : 0;
}

const char *tag_next(const char *text, tag_t *tag)
{
    while (text && (text = strstr(text, TICKET_PREFIX))) {
        text += strlen(TICKET_PREFIX);
        if (strspn(text, "0123456789abcdef") != KEY_DIGITS)
            continue;
        size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789=,");
        const char *bid = g_strstr_len(text, (gssize)length, BID_PREFIX);
        *tag = (tag_t){.key = g_ascii_strtoull(text, NULL, 16),
                       .bid = bid ? read_price(bid + strlen(BID_PREFIX), NULL)
                                  : 0};
        return text + KEY_DIGITS;
    }
    return NULL;
}

tag_t tag_find(const char *comment)
{
    tag_t found = {0}, other;
    const char *rest = tag_next(comment, &found);
    while ((rest = tag_next(rest, &other)))
        found = (tag_t){.bid = fmax(found.bid, other.bid)};
    return found;
}

double tag_valuation(const char *comment)
{
    const char *note = comment ? strcasestr(comment, VALUATION_PREFIX) : NULL;
    if (!note)
        return 0;
    char *end = NULL;
    double valuation = read_price(note + strlen(VALUATION_PREFIX), &end);
    bool goes_on =
        g_ascii_isalnum(*end) || (*end == ',' && g_ascii_isdigit(end[1]));
    return valuation > 0 && !goes_on ? valuation : NAN;
}
