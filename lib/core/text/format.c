#include "core/text/format.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

size_t qb_vformat(char *buffer, size_t size, const char *pattern, va_list args)
{
    if (!size)
        return 0;
    buffer[0] = '\0';
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return 0;
    locale_t hosts = uselocale(plain);
    int wanted = vsnprintf(buffer, size, pattern, args);
    uselocale(hosts);
    freelocale(plain);
    if (wanted < 0)
        return 0;
    return (size_t)wanted < size ? (size_t)wanted : size - 1;
}

size_t qb_format(char *buffer, size_t size, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    size_t length = qb_vformat(buffer, size, pattern, args);
    va_end(args);
    return length;
}

void qb_format_add_name(char *list, size_t size, const char *name)
{
    size_t length = strlen(list);
    qb_format(list + length, size - length, "%s%s", length ? ", " : "", name);
}
