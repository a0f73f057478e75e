#include "ops/planes/planes.h"
#include "vec/vec.h"

/* `wanted` has a bit for each part. */
PX_INLINE void split_as(const PxRows *rows, size_t ways, uint32_t wanted) {
    const uint8_t *in = rows->in[0];
    uint8_t *const out[4] = {rows->out[0], rows->out[1], ways > 2 ? rows->out[2] : NULL,
                             ways > 3 ? rows->out[3] : NULL};
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES, in += ways * VEC_BYTES) {
        v8 parts[4];
        vec_prefetch(in);
        if (ways > 2)
            vec_prefetch(in + 32);
        v8_load_split(in, ways, parts);
        if (wanted & 1)
            v8_store(out[0] + x, parts[0]);
        if (wanted & 2)
            v8_store(out[1] + x, parts[1]);
        if (wanted & 4)
            v8_store(out[2] + x, parts[2]);
        if (wanted & 8)
            v8_store(out[3] + x, parts[3]);
    }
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
    const uint8_t *const in[4] = {rows->in[0], rows->in[1], ways > 2 ? rows->in[2] : NULL,
                                  ways > 3 ? rows->in[3] : NULL};
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES, out += ways * VEC_BYTES) {
        const v8 a = v8_load(in[0] + x);
        const v8 b = v8_load(in[1] + x);
        if (ways == 2)
            v8_store2(out, a, b);
        else if (ways == 3)
            v8_store3(out, a, b, v8_load(in[2] + x));
        else
            v8_store4(out, a, b, v8_load(in[2] + x), v8_load(in[3] + x));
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
