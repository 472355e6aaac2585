#include "trace/table/layout.h"

#define BIT(field) ((uint64_t)1 << QB_FIELD_##field)

static bool is_slurms(qb_span_t heading)
{
    static const char *const names[] = {"JobID",      "JobIDRaw",
                                        "ElapsedRaw", "Timelimit",
                                        "AllocCPUS",  "TimelimitRaw"};
    return qb_span_is_any(heading, names, QB_COUNT(names));
}

qb_meaning_t qb_headings_add(qb_headings_t *headings, qb_span_t heading,
                             const char *columns)
{
    heading = qb_span_trim(heading);
    qb_meaning_t meaning = qb_column_meaning(heading, columns);
    /* Spelled so, it is sacct's, and means time held rather than time used. */
    if (meaning.rank && qb_span_is(heading, "CPUTime"))
        meaning.field = QB_FIELD_NONE;
    headings->from_database |= qb_span_is(heading, "id_job");
    headings->from_slurm |= is_slurms(heading) || headings->from_database;
    if (meaning.field != QB_FIELD_NONE) {
        headings->fields |= (uint64_t)1 << meaning.field;
        headings->known++;
    }
    return meaning;
}

const char *qb_headings_lack(const qb_headings_t *headings)
{
    uint64_t fields = headings->fields;
    bool timed = (fields & BIT(RUN_TIME)) ||
                 ((fields & BIT(WALL_TIME)) && (fields & BIT(WALL_LIMIT))) ||
                 ((fields & BIT(END)) && (fields & (BIT(START) | BIT(WAIT))));
    if (fields & BIT(SUBMIT))
        return timed ? NULL : "run time (or start and end)";
    return timed ? "submit time"
                 : "submit time and the run time (or start and end)";
}

qb_match_t qb_headings_match(const qb_headings_t *headings)
{
    if (!qb_headings_lack(headings))
        return QB_MATCH;
    return headings->known >= 2 ? QB_WEAK_MATCH : QB_NO_MATCH;
}

size_t qb_count_cells(qb_span_t line, qb_span_t delimiter)
{
    size_t count = 0;
    for (; line.text; count++)
        qb_take_cell(&line, delimiter);
    return count;
}

static bool is_in_word(char c)
{
    return qb_is_letter(c) || qb_is_digit(c) || c == '_' || c == ' ' ||
           (unsigned char)c >= 0x80;
}

static bool is_punctuation(char c)
{
    return !is_in_word(c);
}

/* What follows the first word, as "^|^" does after sacct --delimiter. */
static qb_span_t first_separator(qb_span_t line)
{
    qb_span_take_while(&line, is_in_word);
    return qb_span_take_while(&line, is_punctuation);
}

static qb_match_t match_listed(qb_span_t line, qb_span_t delimiter,
                               const char *columns)
{
    size_t wanted = qb_columns_count(columns);
    size_t count = qb_count_cells(line, delimiter);
    bool trailing = qb_span_last(line) == qb_span_last(delimiter);
    if (count == wanted || (trailing && count == wanted + 1))
        return QB_MATCH;
    return count > wanted ? QB_WEAK_MATCH : QB_NO_MATCH;
}

static qb_layout_t try_delimiter(qb_span_t line, qb_span_t delimiter,
                                 const char *columns, size_t *known)
{
    qb_layout_t layout = {.delimiter = delimiter};
    qb_headings_t headings = {0};
    bool listed = qb_columns_are_listed(columns);
    qb_span_t rest = line;
    for (size_t i = 0; !listed && rest.text && i < QB_MAX_COLUMNS; i++)
        qb_headings_add(&headings, qb_take_cell(&rest, delimiter), columns);
    *known = headings.known;
    layout.match = listed ? match_listed(line, delimiter, columns)
                          : qb_headings_match(&headings);

    bool is_bar = delimiter.text[0] == '|';
    bool bare = headings.from_slurm || listed;
    layout.quoted =
        delimiter.length == 1 &&
        (is_bar ? !bare : strchr(",;\t", delimiter.text[0]) != NULL);
    return layout;
}

qb_layout_t qb_find_layout(qb_span_t line, const char *columns)
{
    qb_span_t first = first_separator(line);
    /* It is tried first, unless it is some empty cells or a quoted one. */
    bool repeats = first.length > 1 && first.text[0] == first.text[1];
    bool is_own = first.length && first.length <= QB_MAX_DELIMITER &&
                  !qb_span_find(first, '"') && !qb_span_find(first, '\0');
    const qb_span_t candidates[] = {
        is_own && !repeats ? first : qb_span_of(""),
        QB_LITERAL("|"),
        QB_LITERAL(","),
        QB_LITERAL(";"),
        QB_LITERAL("\t"),
        is_own && repeats ? first : qb_span_of(""),
    };
    bool is_comment = qb_span_starts(line, "; ");
    qb_layout_t best = {.match = QB_NO_MATCH};
    size_t most_known = 0;
    for (size_t i = 0; i < QB_COUNT(candidates) && !is_comment; i++) {
        if (candidates[i].length == 0)
            continue;
        size_t known = 0;
        qb_layout_t layout =
            try_delimiter(line, candidates[i], columns, &known);
        if (layout.match > best.match ||
            (layout.match == best.match && known > most_known)) {
            best = layout;
            most_known = known;
        }
    }
    return best;
}
