/* Packing drops low bits and unpacking repeats high ones, so a round trip is exact. */
#pragma once

#include <stdint.h>

static inline void px_store_rgb565(uint8_t *to, uint8_t red, uint8_t green, uint8_t blue) {
    to[0] = (uint8_t)((green << 3 & 0xe0) | blue >> 3);
    to[1] = (uint8_t)((red & 0xf8) | green >> 5);
}

#if defined(VEC_BYTES)
PX_INLINE void v8_store_rgb565(uint8_t *to, v8 red, v8 green, v8 blue) {
    v8_store2(to, V8_INSERT_RIGHT(V8_SHL(green, 3), blue, 3), V8_INSERT_RIGHT(red, green, 5));
}
#endif
