/* Writing messages, the same in every locale. */
#ifndef QB_CORE_FORMAT_H
#define QB_CORE_FORMAT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define QB_PRINTF(pattern, first) \
    __attribute__((format(printf, pattern, first)))

/* Whether UTF-8 may not be cut before this byte. */
static inline bool qb_continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* snprintf in the C locale. Returns the length stored, not the one wanted. */
size_t qb_format(char *buffer, size_t size, const char *pattern, ...)
    QB_PRINTF(3, 4);
size_t qb_vformat(char *buffer, size_t size, const char *pattern, va_list args)
    QB_PRINTF(3, 0);

/* Adds a name to a list such as "a, b", which starts as "". */
void qb_format_add_name(char *list, size_t size, const char *name);

#endif
