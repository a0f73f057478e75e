/* One vocabulary for NEON, SSE and AVX2. A file named *_vec.c is compiled once for each; *_x86.c
 *, *_neon.c and *_armv7.S hold what is written by hand. neon.h documents each operation.
 *
 *   v8    VEC_BYTES bytes
 *   vw    VEC_BYTES 16-bit lanes, in whatever order makes widening and narrowing cheap
 *   vacc  VEC_BYTES 32-bit sums
 *
 * A "flat" vw holds its lanes in memory order instead. It combines only with other flat ones and
 * splats, and after narrowing goes through v8_from_flat.
 * Upper-case operations need a constant count and may evaluate their operands twice. */
#pragma once

#include "base/maths.h"
#include "pixlane.h"

#if defined(PX_VEC_NEON)
#include "vec/neon.h"
#elif defined(PX_VEC_SSE) || defined(PX_VEC_AVX2)
#include "vec/x86.h"
#else
#error "only *_vec.c, *_x86.c and *_neon.c files may use vectors"
#endif

/* Defines this instruction set's variant of a kernel. */
#define PX_VEC_VARIANT(kernel, function, block)   \
    extern const PxVariant VEC_NAME(px_##kernel); \
    const PxVariant VEC_NAME(px_##kernel) = {VEC_BACKEND, block, function}

/* A load or store that moves its pointer on, which is free on ARM where an index is not. */
PX_INLINE v8 v8_next(const uint8_t **from) {
    const v8 loaded = v8_load(*from);
    *from += VEC_BYTES;
    return loaded;
}

PX_INLINE void v8_put(uint8_t **to, v8 a) {
    v8_store(*to, a);
    *to += VEC_BYTES;
}

/* `bytes` is a multiple of two vectors. */
PX_INLINE void v8_copy_pairs(uint8_t *to, const uint8_t *from, size_t bytes) {
    for (const uint8_t *end = to + bytes; to != end;) {
        vec_prefetch(from);
        const v8 first = v8_next(&from), second = v8_next(&from);
        v8_put(&to, first);
        v8_put(&to, second);
    }
}
