/* For kernels that only compare and move samples, and so are the same text with and without
 * vectors: a Lane is a v8 in a *_vec.c file, and one sample elsewhere. */
#pragma once

#if defined(PX_VEC_NEON) || defined(PX_VEC_SSE) || defined(PX_VEC_AVX2)

#include "vec/vec.h"

typedef v8 Lane;
#define LANE_BYTES VEC_BYTES
#define lane_load v8_load
#define lane_store v8_store
#define lane_next v8_next
#define lane_put v8_put
#define lane_min v8_min
#define lane_max v8_max
#define lane_prefetch vec_prefetch

#else

#include "base/maths.h"

typedef int32_t Lane;
#define LANE_BYTES ((size_t)1)

PX_INLINE Lane lane_load(const uint8_t *from) {
    return *from;
}
PX_INLINE void lane_store(uint8_t *to, Lane a) {
    *to = (uint8_t)a;
}
PX_INLINE Lane lane_next(const uint8_t **from) {
    return *(*from)++;
}
PX_INLINE void lane_put(uint8_t **to, Lane a) {
    *(*to)++ = (uint8_t)a;
}
PX_INLINE Lane lane_min(Lane a, Lane b) {
    return PX_MIN(a, b);
}
PX_INLINE Lane lane_max(Lane a, Lane b) {
    return PX_MAX(a, b);
}
PX_INLINE void lane_prefetch(const uint8_t *address) {
    (void)address;
}

#endif
