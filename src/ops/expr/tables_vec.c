/* The loops that read a program's tables. Lanes past the end of a row hold junk, so an index is
 * never trusted to be inside its table. */
#include "ops/expr/loops_vec.h"

#if defined(__arm__)

/* A Cortex-A9 takes three cycles a pixel for each piece, and ten for a plain load. */
enum { PIECE = 32, MOST_PIECES = 3 };

PX_INLINE v8 merge_piece(v8 found, const uint8_t *piece, v8 index) {
    const uint8x8x4_t entries = {
        {vld1_u8(piece), vld1_u8(piece + 8), vld1_u8(piece + 16), vld1_u8(piece + 24)}};
    return vcombine_u8(vtbx4_u8(vget_low_u8(found), entries, vget_low_u8(index)),
                       vtbx4_u8(vget_high_u8(found), entries, vget_high_u8(index)));
}

#elif defined(PX_VEC_NEON)

enum { PIECE = 32, MOST_PIECES = 8 };

PX_INLINE v8 merge_piece(v8 found, const uint8_t *piece, v8 index) {
    return vqtbx2q_u8(found, ((uint8x16x2_t){{v8_load(piece), v8_load(piece + 16)}}), index);
}

#else

enum { PIECE = 16, MOST_PIECES = 16 };

/* Adding 112 sets the top bit of every index past the piece, and a shuffle gives 0 for those. */
PX_INLINE v8 merge_piece(v8 found, const uint8_t *piece, v8 index) {
    return v8_or(found, X86(shuffle_epi8)(x86_load_lanes(piece, 0),
                                          v8_add_saturate(index, v8_splat(128 - PIECE))));
}

#endif

static void look_up_in_pieces(const PxLoop *loop) {
    const uint8_t *table = loop->step->table, *last = table + loop->step->last_index;
    const uint8_t *in = loop->in[0];
    for (uint8_t *out = loop->out, *end = out + loop->count; out != end;) {
        v8 index[BLOCK_VECTORS], found[BLOCK_VECTORS];
        prefetch_block(in);
        PX_UNROLL
        for (size_t i = 0; i < BLOCK_VECTORS; i++) {
            index[i] = v8_next(&in);
            found[i] = v8_splat(0);
        }
        for (const uint8_t *piece = table; piece <= last; piece += PIECE) {
            PX_UNROLL
            for (size_t i = 0; i < BLOCK_VECTORS; i++) {
                found[i] = merge_piece(found[i], piece, index[i]);
                index[i] = v8_sub(index[i], v8_splat(PIECE));
            }
        }
        PX_UNROLL
        for (size_t i = 0; i < BLOCK_VECTORS; i++)
            v8_put(&out, found[i]);
    }
}

void VEC_NAME(px_loop_LOOKUP_8)(const PxLoop *loop) {
    if (loop->step->last_index < PIECE * MOST_PIECES) {
        look_up_in_pieces(loop);
        return;
    }
    const uint8_t *table = loop->step->table, *in = loop->in[0];
    for (uint8_t *out = loop->out, *end = out + loop->count; out != end; in += 4, out += 4) {
        const uint8_t found[4] = {table[in[0]], table[in[1]], table[in[2]], table[in[3]]};
        out[0] = found[0], out[1] = found[1], out[2] = found[2], out[3] = found[3];
    }
}

void VEC_NAME(px_loop_LOOKUP_16)(const PxLoop *loop) {
    const int32_t *table = loop->step->table;
    const uint32_t last = loop->step->last_index;
    const uint8_t *in = loop->in[0];
    uint8_t *out = loop->out;
    for (size_t x = 0, count = loop->count; x < count; x++) {
        uint16_t index = 0;
        memcpy(&index, in + 2 * x, sizeof index);
        memcpy(out + 4 * x, &table[PX_MIN((uint32_t)index, last)], sizeof *table);
    }
}
