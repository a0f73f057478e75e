#include "graph/node.h"
#include "vec/vec.h"

/* A table instruction leaves a lane alone when its index is out of range. */
#if defined(__aarch64__)

enum { BLOCK = 16 };

PX_INLINE uint8x16x4_t load_quarter(const uint8_t *from) {
    return (uint8x16x4_t){
        {v8_load(from), v8_load(from + 16), v8_load(from + 32), v8_load(from + 48)}};
}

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

PX_INLINE v8 look_up(v8 found, uint8x8x4_t piece, v8 index) {
    return vcombine_u8(vtbx4_u8(vget_low_u8(found), piece, vget_low_u8(index)),
                       vtbx4_u8(vget_high_u8(found), piece, vget_high_u8(index)));
}

/* The table would fill every register, so it passes through in pieces of 32 entries, which one
 * instruction loads if they are stored interleaved. */
static void lookup_row(const PxRows *rows) {
    const uint8_t *table = rows->node->table[PX_LOOKUP_LEVELS].data;
    uint8_t pieces[256];
    for (size_t at = 0; at < sizeof pieces; at += 32)
        vst4_u8(pieces + at, ((uint8x8x4_t){{vld1_u8(table + at), vld1_u8(table + at + 8),
                                             vld1_u8(table + at + 16), vld1_u8(table + at + 24)}}));
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += BLOCK) {
        vec_prefetch(in + x);
        v8 front_index = v8_load(in + x), back_index = v8_load(in + x + 16);
        v8 front = front_index, back = back_index;
        for (size_t at = 0; at < sizeof pieces; at += 32) {
            const uint8x8x4_t piece = vld4_u8(pieces + at);
            front = look_up(front, piece, front_index);
            back = look_up(back, piece, back_index);
            front_index = v8_sub(front_index, v8_splat(32));
            back_index = v8_sub(back_index, v8_splat(32));
        }
        v8_store(out + x, front);
        v8_store(out + x + 16, back);
    }
}

#endif

PX_VEC_VARIANT(lookup, lookup_row, BLOCK);
