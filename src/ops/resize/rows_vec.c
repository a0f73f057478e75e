#include "ops/resize/passes.h"
#include "vec/vec.h"

static void resize_row(const PxRows *rows) {
    const size_t taps = (size_t)rows->node->shape[PX_RESIZE_TAPS];
    const int32_t shift = rows->node->value[PX_RESIZE_SHIFT];
    const int16_t *weights =
        (const int16_t *)rows->node->table[PX_RESIZE_WEIGHTS].data + rows->y * taps;
    const uint8_t *const *in = rows->in;
    const uint8_t *newest = in[taps - 1];
    uint8_t *out = rows->out[0];
    const vacc rounding = vacc_splat(1 << (shift - 1));
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        vacc sum = rounding;
        vec_prefetch(newest + x);
        for (size_t tap = 0; tap < taps; tap += 2)
            sum = vacc_add_dot_bytes(sum, v8_load(in[tap] + x), v8_load(in[tap + 1] + x),
                                     vweights_load(weights + tap));
        v8_store(out + x, v8_narrow(vw_narrow_sums(sum, shift)));
    }
}
PX_VEC_VARIANT(resize_rows, resize_row, VEC_BYTES);
