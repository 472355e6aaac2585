/* For tests that change saved state behind its checksum. */
#ifndef TESTS_CHECKSUM_H
#define TESTS_CHECKSUM_H

#include <endian.h>
#include <stdint.h>
#include <string.h>
#include <zlib.h>

#define HEADER_SIZE 24
#define CHECKSUM_SIZE 4

/* Makes the last bytes the checksum of the others. */
static inline void reseal(unsigned char *bytes, size_t size)
{
    size_t body = size - CHECKSUM_SIZE;
    uint32_t checksum = htole32((uint32_t)crc32_z(0, bytes, body));
    memcpy(bytes + body, &checksum, CHECKSUM_SIZE);
}

#endif
