#include "ops/format/colour_kernels.h"
#include "vec/vec.h"

static void average_row(const PxRows *rows) {
    const uint8_t *top = rows->in[0], *bottom = rows->in[rows->node->in[0].taps - 1];
    uint8_t *out = rows->out[0];
    const size_t count = rows->count;
    if (rows->node->shape[PX_SHAPE_HALVES]) {
        for (size_t x = 0; x < count; x += VEC_BYTES) {
            const vw sums = vw_cell_sums(top + 2 * x, bottom + 2 * x);
            v8_store(out + x, v8_from_flat(V8_NARROW_ROUND(sums, 2)));
        }
    } else {
        for (size_t x = 0; x < count; x += VEC_BYTES)
            v8_store(out + x, v8_average(v8_load(top + x), v8_load(bottom + x)));
    }
}
PX_VEC_VARIANT(average_chroma, average_row, VEC_BYTES);

PX_INLINE v8 lean_toward(vw here, vw side, vw share, vw bias) {
    const vw sum = vw_mla(vw_add(VW_SHL(here, 2), bias), vw_sub(side, here), share);
    return v8_narrow(VW_SHR(sum, 4));
}

static void double_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    const uint8_t *own = NULL, *neighbour = NULL;
    const int32_t weight = px_chroma_neighbour(rows, &own, &neighbour);
    const vfactors down = vfactors_make(4 - weight, weight);
    const vw from_left = vw_splat(k[PX_FROM_LEFT]), from_right = vw_splat(k[PX_FROM_RIGHT]);
    const vw even_bias = vw_splat(k[PX_EVEN_BIAS]), odd_bias = vw_splat(k[PX_ODD_BIAS]);
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const vw left = vw_dot_bytes(v8_load(own + x - 1), v8_load(neighbour + x - 1), down);
        const vw here = vw_dot_bytes(v8_load(own + x), v8_load(neighbour + x), down);
        const vw right = vw_dot_bytes(v8_load(own + x + 1), v8_load(neighbour + x + 1), down);
        v8_store2(out + 2 * x, lean_toward(here, left, from_left, even_bias),
                  lean_toward(here, right, from_right, odd_bias));
    }
}
PX_VEC_VARIANT(double_chroma, double_row, VEC_BYTES);
