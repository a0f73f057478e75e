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

/* The weights of a sample and of the one beside it, in the own row and in its neighbour. */
typedef struct Lean {
    vfactors own, neighbour;
    vw bias;
} Lean;

PX_INLINE Lean make_lean(int32_t across, int32_t down, int32_t bias) {
    return (Lean){vfactors_make((4 - across) * (4 - down), across * (4 - down)),
                  vfactors_make((4 - across) * down, across * down), vw_splat(bias)};
}

PX_INLINE v8 lean_toward(const uint8_t *own, const uint8_t *neighbour, ptrdiff_t side,
                         const Lean *lean, bool two_rows) {
    vw sum = vw_add_dot_bytes(lean->bias, v8_load(own), v8_load(own + side), lean->own);
    if (two_rows)
        sum = vw_add_dot_bytes(sum, v8_load(neighbour), v8_load(neighbour + side), lean->neighbour);
    return v8_narrow(VW_SHR(sum, 4));
}

PX_INLINE void double_as(const PxRows *rows, bool two_rows) {
    const int32_t *k = rows->node->value;
    const uint8_t *own = NULL, *neighbour = NULL;
    const int32_t weight = px_chroma_neighbour(rows, &own, &neighbour);
    const Lean even = make_lean(k[PX_FROM_LEFT], two_rows ? weight : 0, k[PX_EVEN_BIAS]);
    const Lean odd = make_lean(k[PX_FROM_RIGHT], two_rows ? weight : 0, k[PX_ODD_BIAS]);
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES)
        v8_store2(out + 2 * x, lean_toward(own + x, neighbour + x, -1, &even, two_rows),
                  lean_toward(own + x, neighbour + x, 1, &odd, two_rows));
}

static void double_row(const PxRows *rows) {
    if (rows->node->in[0].taps > 1)
        double_as(rows, true);
    else
        double_as(rows, false);
}
PX_VEC_VARIANT(double_chroma, double_row, VEC_BYTES);
