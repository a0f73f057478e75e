#include <string.h>

#include "graph/node.h"
#include "vec/vec.h"

#if defined(__aarch64__)

enum { BLOCK = 16 };

PX_INLINE uint8x16x4_t load_quarter(const uint8_t *from) {
    return (uint8x16x4_t){
        {v8_load(from), v8_load(from + 16), v8_load(from + 32), v8_load(from + 48)}};
}

/* A table instruction leaves a lane alone when its index is out of range. */
static void lookup_row(const PxRows *rows) {
    const uint8_t *table = rows->node->table[PX_LOOKUP_LEVELS].data;
    const uint8x16x4_t first = load_quarter(table), second = load_quarter(table + 64);
    const uint8x16x4_t third = load_quarter(table + 128), fourth = load_quarter(table + 192);
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += BLOCK) {
        const v8 index = v8_load(in + x);
        v8 found = vqtbl4q_u8(first, index);
        found = vqtbx4q_u8(found, second, v8_xor(index, v8_splat(64)));
        found = vqtbx4q_u8(found, third, v8_xor(index, v8_splat(128)));
        v8_store(out + x, vqtbx4q_u8(found, fourth, v8_xor(index, v8_splat(192))));
    }
}

#else

enum { BLOCK = 32 };

/* On a Cortex-A9, passing the table through vtbx in eight pieces takes twice as long as this. */
static void lookup_row(const PxRows *rows) {
    const uint8_t *table = rows->node->table[PX_LOOKUP_LEVELS].data;
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (const uint8_t *end = in + rows->count; in != end; in += BLOCK, out += BLOCK) {
        vec_prefetch(in);
        PX_UNROLL
        for (size_t x = 0; x < BLOCK; x += 4) {
            uint32_t four = 0;
            memcpy(&four, in + x, sizeof four);
            four = table[four & 255] | (uint32_t)table[four >> 8 & 255] << 8 |
                   (uint32_t)table[four >> 16 & 255] << 16 | (uint32_t)table[four >> 24] << 24;
            memcpy(out + x, &four, sizeof four);
        }
    }
}

#endif

PX_VEC_VARIANT(lookup, lookup_row, BLOCK);
