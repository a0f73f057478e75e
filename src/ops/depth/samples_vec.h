/* Loads VEC_BYTES samples of any packing, and no byte beyond them. */
#pragma once

#include "ops/depth/depth.h"
#include "vec/words.h"

/* 16 MIPI samples take 20 or 24 bytes. The front eight come from the first 16 bytes, and the back
 * eight from the last 16. Each becomes a word of its high byte and the byte with its low bits. */
typedef struct MipiLayout {
    uint8_t front[16], back[16];
    uint16_t lift[8]; /* moves a sample's low bits to the top of their byte */
} MipiLayout;

PX_INLINE vw load_mipi(const uint8_t *from, uint32_t bits) {
    static const MipiLayout layouts[2] = {
        {{4, 0, 4, 1, 4, 2, 4, 3, 9, 5, 9, 6, 9, 7, 9, 8},
         {10, 6, 10, 7, 10, 8, 10, 9, 15, 11, 15, 12, 15, 13, 15, 14},
         {64, 16, 4, 1, 64, 16, 4, 1}},
        {{2, 0, 2, 1, 5, 3, 5, 4, 8, 6, 8, 7, 11, 9, 11, 10},
         {6, 4, 6, 5, 9, 7, 9, 8, 12, 10, 12, 11, 15, 13, 15, 14},
         {16, 1, 16, 1, 16, 1, 16, 1}},
    };
    const MipiLayout *layout = &layouts[bits == 12];
    const ptrdiff_t bytes = 2 * (ptrdiff_t)bits;
    const v8 front = v8_pick(v8_load_lanes(from, bytes), v8_load_lanes(layout->front, 0));
    const v8 back =
        v8_pick(v8_load_lanes(from + bytes - 16, bytes), v8_load_lanes(layout->back, 0));
    const v8 lift = v8_load_lanes((const uint8_t *)layout->lift, 0);
    const vw words = {vs_of_bytes(front), vs_of_bytes(back)};
    const vw lifted = vw_mul(words, (vw){vs_of_bytes(lift), vs_of_bytes(lift)});
    return vw_shr(vw_join_bytes(words, lifted), 16 - (int32_t)bits);
}

/* Moves `next` on. */
PX_INLINE vw load_samples(const uint8_t **next, uint32_t bits, int32_t shift) {
    const uint8_t *from = *next;
    *next += VEC_BYTES * bits / 8;
    vec_prefetch(from);
    if (bits == 8)
        return vw_widen(v8_load(from));
    return bits == 16 ? vw_shr(vw_load(from), shift) : load_mipi(from, bits);
}
