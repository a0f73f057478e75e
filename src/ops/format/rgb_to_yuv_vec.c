#include "ops/format/colour_kernels.h"
#include "vec/vec.h"

static void luma_row(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    const vfactors outer = vfactors_make(k[PX_R], k[PX_B]); /* they sum to less than 128 */
    const vfactor middle = vfactor_make(k[PX_G]);
    const vw bias = vw_splat(k[PX_LUMA_BIAS]);
    const uint8_t *red = rows->in[PX_R], *green = rows->in[PX_G], *blue = rows->in[PX_B];
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = out + rows->count; out != end;) {
        const vw sum = vw_dot_bytes(v8_next(&red), v8_next(&blue), outer);
        v8_put(&out, v8_narrow_sum_high(vw_mla_bytes(sum, v8_next(&green), middle), bias));
    }
}
PX_VEC_VARIANT(rgb_to_luma, luma_row, VEC_BYTES);

PX_INLINE vw next_cells(const uint8_t **top, const uint8_t **bottom, bool halves) {
    if (!halves)
        return vw_dot_bytes(v8_next(top), v8_next(bottom), vfactors_make(2, 2));
    const vw sums = vw_cell_sums(*top, *bottom);
    *top += 2 * VEC_BYTES;
    *bottom += 2 * VEC_BYTES;
    return sums;
}

PX_INLINE v8 chroma(vw blue, vw red, vw blue_weight, vw red_weight, bool flat) {
    const vw sum = vw_add(vw_add(vw_mul_q15(blue, blue_weight), vw_mul_q15(red, red_weight)),
                          vw_splat(128 << 7));
    const v8 bytes = V8_NARROW_ROUND(sum, 7);
    return flat ? v8_from_flat(bytes) : bytes;
}

PX_INLINE void chroma_as(const PxRows *rows, bool halves) {
    const int32_t *k = rows->node->value;
    const vw u_blue = vw_splat(k[PX_U_BLUE]), u_red = vw_splat(k[PX_U_RED]);
    const vw v_blue = vw_splat(k[PX_V_BLUE]), v_red = vw_splat(k[PX_V_RED]);
    const size_t taps = rows->node->in[0].taps;
    const uint8_t *top[3] = {rows->in[0], rows->in[taps], rows->in[2 * taps]};
    const uint8_t *bottom[3] = {rows->in[taps - 1], rows->in[2 * taps - 1], rows->in[3 * taps - 1]};
    uint8_t *u = rows->out[0], *v = rows->out[1];
    for (const uint8_t *end = u + rows->count; u != end;) {
        const vw green = next_cells(&top[PX_G], &bottom[PX_G], halves);
        vw blue = vw_sub(next_cells(&top[PX_B], &bottom[PX_B], halves), green);
        vw red = vw_sub(next_cells(&top[PX_R], &bottom[PX_R], halves), green);
        blue = VW_SHL(blue, 5);
        red = VW_SHL(red, 5);
        v8_put(&u, chroma(blue, red, u_blue, u_red, halves));
        v8_put(&v, chroma(blue, red, v_blue, v_red, halves));
    }
}

static void chroma_row(const PxRows *rows) {
    if (rows->node->shape[PX_SHAPE_HALVES])
        chroma_as(rows, true);
    else
        chroma_as(rows, false);
}
PX_VEC_VARIANT(rgb_to_chroma, chroma_row, VEC_BYTES);
