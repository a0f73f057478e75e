/* Packs 4:2:2 from its three planes at once. A "pixel" here is two of luma with their chroma. */
#include "graph/node.h"
#include "ops/shortcuts/kernels.h"
#include "vec/vec.h"

PX_INLINE void merge_as(const PxRows *rows, bool chroma_first) {
    const uint8_t *luma = rows->in[0], *first = rows->in[1], *second = rows->in[2];
    for (uint8_t *out = rows->out[0], *end = out + 4 * rows->count; out != end;
         out += 4 * VEC_BYTES, luma += 2 * VEC_BYTES) {
        const v8 u = v8_next(&first), v = v8_next(&second);
#if defined(PX_VEC_NEON)
        v8 y[4];
        vec_prefetch(luma);
        v8_load_split(luma, 2, y);
        if (chroma_first)
            v8_store4(out, u, y[0], v, y[1]);
        else
            v8_store4(out, y[0], u, y[1], v);
#else
        const vw y = vw_load(luma), pairs = x86_zip(u, v);
        const vw even = chroma_first ? pairs : y, odd = chroma_first ? y : pairs;
        const vw front = x86_zip(even.lo, odd.lo), back = x86_zip(even.hi, odd.hi);
        x86_store_lanes(out, (const v8[]){front.lo, front.hi, back.lo, back.hi}, 4);
#endif
    }
}

static void merge_422_row(const PxRows *rows) {
    if (rows->node->shape[PX_CHROMA_BYTE] == 0)
        merge_as(rows, true);
    else
        merge_as(rows, false);
}
PX_VEC_VARIANT(merge_422, merge_422_row, VEC_BYTES);
