#include "job/words.h"

#include "core/text/text.h"

#include <qbid/job.h>
#include <stdlib.h>
#include <string.h>

qbid_status_t qb_check_text_length(size_t length, const char *what,
                                   qbid_error_t *err)
{
    if (length <= QBID_MAX_TEXT)
        return QBID_OK;
    return qb_fail(err, QBID_ERR_LIMIT, "%s is longer than %d bytes", what,
                   QBID_MAX_TEXT);
}

qbid_status_t qb_text_replace(char **slot, const char *text, const char *what,
                              qbid_error_t *err)
{
    size_t length = text ? strlen(text) : 0;
    QB_TRY(qb_check_text_length(length, what, err));
    char *copy = length ? qb_copy_text(text, length) : NULL;
    if (length && !copy)
        return qb_fail_memory(err);
    free(*slot);
    *slot = copy;
    return QBID_OK;
}

int32_t qb_take_character(const char **text)
{
    /* The least character that needs each number of further bytes. */
    static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
    const char *next = *text;
    int32_t character = (unsigned char)*next++;
    *text = next;
    if (character < 0x80)
        return character;
    if (character < 0xc0 || character >= 0xf8)
        return QB_NOT_UTF8;
    int further = 1 + (character >= 0xe0) + (character >= 0xf0);
    character &= 0x3f >> further;
    for (int i = 0; i < further; i++) {
        if (!qb_continues_character(*next))
            return QB_NOT_UTF8;
        character = character << 6 | (*next++ & 0x3f);
    }
    if (character < least[further] || character > 0x10ffff ||
        (character >= 0xd800 && character <= 0xdfff))
        return QB_NOT_UTF8;
    *text = next;
    return character;
}

static bool is_in_name(int32_t character, bool is_first)
{
    /* NameStartChar and NameChar of XML 1.0, fifth edition, less the colon. */
    static const struct {
        int32_t low, high;
        bool may_start;
    } ranges[] = {
        {'a', 'z', true},       {'A', 'Z', true},
        {'_', '_', true},       {'0', '9', false},
        {'-', '.', false},      {0xb7, 0xb7, false},
        {0xc0, 0xd6, true},     {0xd8, 0xf6, true},
        {0xf8, 0x2ff, true},    {0x300, 0x36f, false},
        {0x370, 0x37d, true},   {0x37f, 0x1fff, true},
        {0x200c, 0x200d, true}, {0x203f, 0x2040, false},
        {0x2070, 0x218f, true}, {0x2c00, 0x2fef, true},
        {0x3001, 0xd7ff, true}, {0xf900, 0xfdcf, true},
        {0xfdf0, 0xfffd, true}, {0x10000, 0xeffff, true},
    };
    for (size_t i = 0; i < QB_COUNT(ranges); i++)
        if (character >= ranges[i].low && character <= ranges[i].high)
            return ranges[i].may_start || !is_first;
    return false;
}

bool qb_is_label(const char *text)
{
    bool is_valid = *text && is_in_name(qb_take_character(&text), true);
    while (is_valid && *text)
        is_valid = is_in_name(qb_take_character(&text), false);
    return is_valid;
}

qbid_status_t qb_check_label(const char *text, const char *what,
                             qbid_error_t *err)
{
    if (!text || !*text || qb_is_label(text))
        return QBID_OK;
    return qb_fail(err, QBID_ERR_INVALID,
                   "%s '%.80s': a name starts with a letter or '_' and holds "
                   "only letters, digits, '_', '-' and '.'",
                   what, text);
}

const char *qb_find_word(const char *const *words, const char *text)
{
    size_t length = strlen(text);
    while (*words && !qb_is_word(text, length, *words))
        words++;
    return *words;
}
