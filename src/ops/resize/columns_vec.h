/* resize_far with two taps: each output's pair is fetched on its own, then all are mixed. */
#pragma once

#include <string.h>

#include "ops/resize/passes.h"
#include "vec/vec.h"

PX_INLINE void mix_far_pairs(const PxRows *rows) {
    const PxTable *tables = rows->node->table;
    const int32_t *first = (const int32_t *)tables[PX_RESIZE_FIRST].data + rows->x;
    const uint8_t *in = rows->in[0];
    uint8_t *pairs = rows->scratch;
    for (const int32_t *end = first + rows->count; first != end; first += 16, pairs += 32) {
        PX_UNROLL
        for (size_t i = 0; i < 16; i++)
            memcpy(pairs + 2 * i, in + first[i], 2);
    }

    const int16_t *weights = (const int16_t *)tables[PX_RESIZE_LANES].data + rows->x;
    pairs = rows->scratch;
    for (uint8_t *out = rows->out[0], *end = out + rows->count; out != end;
         pairs += 2 * VEC_BYTES, weights += VEC_BYTES) {
        v8 taps[4];
        v8_load_split(pairs, 2, taps);
        const vw sum = vw_mla(VW_WIDEN_SHL(taps[0], PX_BILINEAR_SHIFT),
                              vw_sub_bytes(taps[1], taps[0]), vw_load(weights));
        v8_put(&out, v8_narrow_round_high(sum));
    }
}
