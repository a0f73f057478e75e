#include "graph/node.h"
#include "ops/shortcuts/kernels.h"
#include "vec/ahead.h"

extern const PxVariant VEC_NAME(px_resize_rows);

#if defined(__arm__)

void px_mix_rows_armv7(uint8_t *out, const uint8_t *const *in, size_t count, const PxRowMix *mix,
                       uint32_t taps);

enum { BLOCK = 32 };

static void mix_taps(const PxRows *rows, const PxRowMix *mix) {
    px_mix_rows_armv7(rows->out[0], rows->in, rows->count, mix, rows->node->in[0].taps);
}

#else

#define BLOCK VEC_BYTES

PX_INLINE void mix_as(const PxRows *rows, const PxRowMix *mix, size_t taps) {
    const uint8_t *in[PX_MOST_MIXED_ROWS];
    vfactors pairs[PX_MOST_MIXED_ROWS / 2];
    PX_UNROLL
    for (size_t tap = 0; tap < taps; tap += 2) {
        in[tap] = rows->in[tap];
        in[tap + 1] = rows->in[tap + 1];
        pairs[tap / 2] = vfactors_make(mix->weights[tap], mix->weights[tap + 1]);
    }
    const vw factor = vw_splat(mix->factor);
    PxAhead ahead = px_rows_ahead(rows);
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        px_fetch_ahead(&ahead, x);
        vw sum = vw_dot_bytes(v8_load(in[0] + x), v8_load(in[1] + x), pairs[0]);
        PX_UNROLL
        for (size_t tap = 2; tap < taps; tap += 2)
            sum = vw_add_dot_bytes(sum, v8_load(in[tap] + x), v8_load(in[tap + 1] + x),
                                   pairs[tap / 2]);
        v8_store(out + x, v8_narrow(vw_mul_q15(sum, factor)));
    }
}

static void mix_taps(const PxRows *rows, const PxRowMix *mix) {
    const uint32_t taps = rows->node->in[0].taps;
    if (taps == 2)
        mix_as(rows, mix, 2);
    else if (taps == 4)
        mix_as(rows, mix, 4);
    else if (taps == 6)
        mix_as(rows, mix, 6);
    else
        mix_as(rows, mix, 8);
}

#endif

static void mix_row(const PxRows *rows) {
    const PxRowMix *mix = (const PxRowMix *)rows->node->table[PX_ROW_MIXES].data + rows->y;
    if (mix->factor != 0)
        mix_taps(rows, mix);
    else
        VEC_NAME(px_resize_rows).run(rows);
}
PX_VEC_VARIANT(mix_rows, mix_row, BLOCK);
