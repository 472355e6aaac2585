#include "job/words.h"

#include "core/text.h"

#include <libxml/chvalid.h>
#include <libxml/tree.h>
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

bool qb_is_label(const char *text)
{
    /* libxml2 would print a complaint about bytes that are not UTF-8. */
    return qb_is_xml_text(text) &&
           xmlValidateNCName((const xmlChar *)text, 0) == 0;
}

bool qb_is_xml_text(const char *text)
{
    /* The least character that needs each number of bytes. */
    static const int least[] = {0, 0, 0x80, 0x800, 0x10000};
    for (size_t left = strlen(text); left;) {
        int length = left < QB_COUNT(least) ? (int)left : 4;
        int character = xmlGetUTF8Char((const xmlChar *)text, &length);
        if (!xmlIsCharQ(character) || character < least[length] ||
            qb_continues_character(*text))
            return false;
        text += length;
        left -= (size_t)length;
    }
    return true;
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
