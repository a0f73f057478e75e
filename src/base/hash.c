#include "base/hash.h"

#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "pixlane supports little-endian targets only"
#endif

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x100000001b3);
    return hash ^ (hash >> 32);
}

uint64_t px_hash(uint64_t hash, const void *data, size_t bytes) {
    const uint8_t *next = data;
    for (; bytes >= sizeof(uint64_t); bytes -= sizeof(uint64_t), next += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, next, sizeof word);
        hash = mix(hash, word);
    }
    for (; bytes > 0; bytes--)
        hash = mix(hash, *next++);
    return hash;
}
