#include "ops/planes/planes.h"
#include "vec/vec.h"

/* `wanted` has a bit for each part. */
PX_INLINE void split_loop(const PxRows *rows, size_t ways, uint32_t wanted, bool prefetch) {
    const uint8_t *in = rows->in[0];
    uint8_t *out[4] = {rows->out[0], rows->out[1], ways > 2 ? rows->out[2] : NULL,
                       ways > 3 ? rows->out[3] : NULL};
    for (const uint8_t *end = in + ways * rows->count; in != end; in += ways * VEC_BYTES) {
        v8 parts[4];
        if (prefetch)
            vec_prefetch_far(in);
        if (prefetch && ways > 2)
            vec_prefetch_far(in + 32);
        v8_load_split(in, ways, parts);
        PX_UNROLL
        for (size_t part = 0; part < ways; part++)
            if (wanted >> part & 1)
                v8_put(&out[part], parts[part]);
    }
}

/* A split that writes the frame has little other work between its calls. On x86 the processor then
 * follows the stream by itself, and hints would add half to the time. */
PX_INLINE void split_as(const PxRows *rows, size_t ways, uint32_t wanted) {
    if (VEC_BACKEND != PXL_BACKEND_NEON && ways == 2 &&
        rows->node->out[wanted == 2]->role != PX_PLANE_STREAMED)
        split_loop(rows, ways, wanted, false);
    else
        split_loop(rows, ways, wanted, true);
}

static void split_row(const PxRows *rows) {
    const int32_t ways = rows->node->shape[PX_SHAPE_WAYS];
    if (ways == 4)
        split_as(rows, 4, 15);
    else if (ways == 3)
        split_as(rows, 3, 7);
    else if (rows->node->used_outputs == 1)
        split_as(rows, 2, 1);
    else if (rows->node->used_outputs == 2)
        split_as(rows, 2, 2);
    else
        split_as(rows, 2, 3);
}
PX_VEC_VARIANT(split, split_row, VEC_BYTES);

PX_INLINE void merge_as(const PxRows *rows, size_t ways) {
    const uint8_t *in[4] = {rows->in[0], rows->in[1], ways > 2 ? rows->in[2] : NULL,
                            ways > 3 ? rows->in[3] : NULL};
    for (uint8_t *out = rows->out[0], *end = out + ways * rows->count; out != end;
         out += ways * VEC_BYTES) {
        const v8 a = v8_next(&in[0]);
        const v8 b = v8_next(&in[1]);
        if (ways == 2)
            v8_store2(out, a, b);
        else if (ways == 3)
            v8_store3(out, a, b, v8_next(&in[2]));
        else
            v8_store4(out, a, b, v8_next(&in[2]), v8_next(&in[3]));
    }
}

static void merge_row(const PxRows *rows) {
    const int32_t ways = rows->node->shape[PX_SHAPE_WAYS];
    if (ways == 4)
        merge_as(rows, 4);
    else if (ways == 3)
        merge_as(rows, 3);
    else
        merge_as(rows, 2);
}
PX_VEC_VARIANT(merge, merge_row, VEC_BYTES);
