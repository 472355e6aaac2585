#include "slurm/hook/tag.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "qbid:"
#define TICKET_PREFIX PREFIX "ticket="
#define VALUATION_PREFIX PREFIX "valuation="
#define DIGITS "0123456789"
#define ALPHANUMERIC \
    DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Whatever could pass for more of a number belongs to it. */
#define IN_A_VALUE ALPHANUMERIC ".-+"

#define LARGEST_FIGURE 1e12
#define LONGEST_TAG 255

static const struct {
    const char *name;
    size_t offset;
    int decimals;
} figures[] = {{"estimate=", offsetof(tag_t, estimate), 0},
               {"bound=", offsetof(tag_t, bound), 0},
               {"start=", offsetof(tag_t, start), 0},
               {"start_bound=", offsetof(tag_t, start_bound), 0},
               {"bid=", offsetof(tag_t, bid), 4},
               {"balance=", offsetof(tag_t, balance), 2}};

#define FIGURES (sizeof figures / sizeof *figures)

tag_t tag_empty(void)
{
    return (tag_t){NAN, NAN, NAN, NAN, NAN, NAN};
}

/* Where the tag is. Without one, it is the empty span at the end. */
typedef struct span {
    size_t start, end;
} span_t;

static size_t figure_length(const char *text, size_t *figure)
{
    for (*figure = 0; *figure < FIGURES; ++*figure) {
        size_t length = strlen(figures[*figure].name);
        if (strncmp(text, figures[*figure].name, length) == 0)
            return length + strspn(text + length, IN_A_VALUE);
    }
    size_t length = strlen("ticket=");
    return strncmp(text, "ticket=", length) == 0
               ? length + strspn(text + length, IN_A_VALUE)
               : 0;
}

/* Only known figures belong to it, since `scontrol` appends after a comma. */
static span_t find(const char *comment, tag_t *tag)
{
    size_t figure = 0;
    const char *start = comment;
    while ((start = strstr(start, PREFIX)) &&
           !figure_length(start + strlen(PREFIX), &figure))
        start++;
    if (!start)
        return (span_t){strlen(comment), strlen(comment)};
    const char *end = start + strlen(PREFIX) - 1;
    size_t length = 0;
    while ((*end == ',' || end < start + strlen(PREFIX)) &&
           (length = figure_length(end + 1, &figure))) {
        double value = strtod(strchr(end, '=') + 1, NULL);
        if (tag && figure < FIGURES && fabs(value) <= LARGEST_FIGURE)
            memcpy((char *)tag + figures[figure].offset, &value, sizeof value);
        end += 1 + length;
    }
    return (span_t){(size_t)(start - comment), (size_t)(end - comment)};
}

static void format(const tag_t *tag, char text[LONGEST_TAG + 1])
{
    size_t used = (size_t)snprintf(text, LONGEST_TAG + 1, PREFIX);
    for (size_t i = 0; i < FIGURES; i++) {
        double value = 0;
        memcpy(&value, (const char *)tag + figures[i].offset, sizeof value);
        if (fabs(value) <= LARGEST_FIGURE)
            used +=
                (size_t)snprintf(text + used, LONGEST_TAG + 1 - used,
                                 "%s%s%.*f", used > strlen(PREFIX) ? "," : "",
                                 figures[i].name, figures[i].decimals, value);
    }
}

/* Some sites keep a JSON object there, which must stay one. */
static bool is_json_object(const char *comment, size_t length)
{
    if (comment[0] != '{' || comment[length - 1] != '}')
        return false;
    char first = comment[1 + strspn(comment + 1, " \t\n")];
    return first == '"' || first == '}';
}

char *tag_write(const char *comment, const tag_t *tag)
{
    char note[LONGEST_TAG + 1];
    format(tag, note);
    span_t span = find(comment, NULL);
    const char *before = "", *after = "";
    if (span.start == span.end && is_json_object(comment, span.end)) {
        span.start = --span.end;
        before = strchr(comment, '"') ? ",\"qbid\":\"" : "\"qbid\":\"";
        after = "\"";
    } else if (span.start == span.end && *comment) {
        before = " ";
    }
    char *text = NULL;
    return asprintf(&text, "%.*s%s%s%s%s", (int)span.start, comment, before,
                    note, after, comment + span.end) < 0
               ? NULL
               : text;
}

tag_t tag_read(const char *comment)
{
    tag_t tag = tag_empty();
    find(comment, &tag);
    return tag;
}

bool tag_is_only_difference(const char *one, const char *other)
{
    tag_t tag = tag_empty();
    char *first = tag_write(one, &tag), *second = tag_write(other, &tag);
    bool is_same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return is_same;
}

uint64_t tag_ticket(const char *comment)
{
    const char *ticket = strstr(comment, TICKET_PREFIX);
    return ticket ? strtoull(ticket + strlen(TICKET_PREFIX), NULL, 16) : 0;
}

double tag_valuation(const char *comment)
{
    const char *note = strcasestr(comment, VALUATION_PREFIX);
    if (!note)
        return 0;
    char *end = NULL;
    double valuation = strtod(note + strlen(VALUATION_PREFIX), &end);
    bool goes_on =
        strspn(end, ALPHANUMERIC) || (*end == ',' && strspn(end + 1, DIGITS));
    return valuation > 0 && valuation <= LARGEST_FIGURE && !goes_on ? valuation
                                                                    : NAN;
}
