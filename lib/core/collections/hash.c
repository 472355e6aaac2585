#include "core/collections/hash.h"

#include <endian.h>
#include <string.h>

uint64_t qb_hash_number(uint64_t hash, double value)
{
    uint64_t bits;
    value += 0.0; /* Makes -0 and 0 alike. */
    memcpy(&bits, &value, sizeof bits);
    return qb_hash_add(hash, bits);
}

uint64_t qb_hash_bytes(const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t hash = size, word;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = qb_hash_add(hash, le64toh(word));
    }
    for (word = 0; size; size--)
        word = word << 8 | next[size - 1];
    return qb_hash_add(hash, word);
}

uint64_t qb_hash_text(const char *text)
{
    return qb_hash_bytes(text, strlen(text));
}
