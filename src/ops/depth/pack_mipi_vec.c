#include "graph/node.h"
#include "vec/words.h"

/* 16 samples make 20 or 24 bytes, which are stored as the first 16 and the last 16. */
enum { MOST_BYTES = 24, NOTHING = 128 };

typedef struct Layout {
    uint8_t highs[MOST_BYTES]; /* the sample whose high bits a byte holds */
    uint8_t lows[MOST_BYTES];  /* the first sample whose low bits it holds */
    uint16_t lift[8];          /* moves a sample's low bits to their place */
} Layout;

PX_INLINE void pack_as(const PxRows *rows, int32_t bits) {
#define N NOTHING
    static const Layout layouts[2] = {
        {{0, 1, 2, 3, N, 4, 5, 6, 7, N, 8, 9, 10, 11, N, 12, 13, 14, 15, N},
         {N, N, N, N, 0, N, N, N, N, 4, N, N, N, N, 8, N, N, N, N, 12},
         {1, 4, 16, 64, 1, 4, 16, 64}},
        {{0, 1, N, 2, 3, N, 4, 5, N, 6, 7, N, 8, 9, N, 10, 11, N, 12, 13, N, 14, 15, N},
         {N, N, 0, N, N, 2, N, N, 4, N, N, 6, N, N, 8, N, N, 10, N, N, 12, N, N, 14},
         {1, 16, 1, 16, 1, 16, 1, 16}},
    };
#undef N
    const Layout *layout = &layouts[bits == 12];
    const ptrdiff_t bytes = 2 * (ptrdiff_t)bits;
    const vs lift = vs_of_bytes(v8_load_lanes((const uint8_t *)layout->lift, 0));
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const vw samples = vw_load(in + 2 * x);
        const v8 highs = v8_narrow(vw_shr(samples, bits - 8));
        const vw low_bits = vw_and(samples, vw_splat((1 << (bits - 8)) - 1));
        v8 lows = v8_narrow(vw_mul(low_bits, (vw){lift, lift}));
        lows = v8_or(lows, V8_SLIDE(lows, 1));
        if (bits == 10)
            lows = v8_or(lows, V8_SLIDE(lows, 2));
        PX_UNROLL
        for (ptrdiff_t at = 0; at <= bytes - 16; at += bytes - 16)
            v8_store_lanes(out + at, bytes,
                           v8_or(v8_pick(highs, v8_load_lanes(layout->highs + at, 0)),
                                 v8_pick(lows, v8_load_lanes(layout->lows + at, 0))));
        out += VEC_BYTES * (size_t)bits / 8;
    }
}

static void pack_row(const PxRows *rows) {
    if (rows->node->out_bits[0] == 10)
        pack_as(rows, 10);
    else
        pack_as(rows, 12);
}
PX_VEC_VARIANT(pack_mipi, pack_row, VEC_BYTES);
