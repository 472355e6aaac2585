#include "common/answer.h"

#include "common/units.h"

#include <math.h>

typedef struct time_word {
    double below, size;
    const char *noun;
} time_word_t;

void answer_add(json_t *result, const char *pattern, ...)
{
    GString *answer = g_string_new(get_text(result, "answer"));
    if (answer->len)
        g_string_append_c(answer, ' ');
    va_list args;
    va_start(args, pattern);
    g_string_append_vprintf(answer, pattern, args);
    va_end(args);
    set_text(result, "answer", answer->str);
    g_string_free(answer, TRUE);
}

void print_answer(const json_t *result)
{
    print_paragraph(get_text(result, "answer"));
    putchar('\n');
}

static const char *keep(char *text)
{
    const char *kept = g_intern_string(text);
    g_free(text);
    return kept;
}

static const char *figure_words(double value, style_t style, int decimals)
{
    json_t *row = json_pack("{so}", "value", json_figure(value));
    char *text = cell_text(&(column_t){"value", NULL, style, decimals}, row);
    json_decref(row);
    return keep(text);
}

const char *number_words(double value, int decimals)
{
    return figure_words(value, STYLE_NUMBER, decimals);
}

/* Neither a little nor nearly all is rounded to none or all. */
const char *percent_words(double share)
{
    double from_end = fmin(fabs(share), fabs(1 - share));
    if (from_end > 0 && from_end < 0.0005)
        return fabs(share) < 0.5        ? "under 0.1%"
               : share < 1 && share > 0 ? "over 99.9%"
                                        : figure_words(share, STYLE_PERCENT, 0);
    return figure_words(share, STYLE_PERCENT, from_end > 0 && from_end < 0.01);
}

const char *bytes_words(double bytes)
{
    return figure_words(bytes, STYLE_BYTES, 0);
}

/* With a decimal only where it matters. */
static const char *amount_words(double amount)
{
    return number_words(amount,
                        fabs(amount) < 10 && fmod(round(10 * amount), 10) != 0);
}

const char *count_words(double count, const char *noun)
{
    const char *digits = amount_words(count);
    return keep(g_strconcat(digits, " ", noun,
                            g_str_equal(digits, "1") ? "" : "s", NULL));
}

static const time_word_t *time_word(double seconds)
{
    static const time_word_t words[] = {{2 * MINUTE, 1, "second"},
                                        {2 * HOUR, MINUTE, "minute"},
                                        {3 * DAY, HOUR, "hour"},
                                        {NAN, DAY, "day"}};
    const time_word_t *word = words;
    while (fabs(seconds) >= word->below)
        word++;
    return word;
}

const char *duration_words(double seconds)
{
    const time_word_t *word = time_word(seconds);
    return count_words(seconds / word->size, word->noun);
}

bool durations_read_alike(double one, double other)
{
    return g_str_equal(duration_words(one), duration_words(other));
}

const char *duration_change_words(double from, double to)
{
    const time_word_t *word = time_word(fmax(from, to));
    bool one_unit = fmin(from, to) >= word->size / 2;
    return keep(g_strdup_printf(
        "from %s to %s",
        one_unit ? amount_words(from / word->size) : duration_words(from),
        one_unit ? count_words(to / word->size, word->noun)
                 : duration_words(to)));
}
