#include "graph/node.h"
#include "vec/vec.h"

/* A shuffle looks up 16 entries, and gives 0 for a negative index. Stepping the index down by 16
 * therefore collects every piece up to the sample's own; each is stored XORed with the one before,
 * so the others cancel. The two halves of the table share the indices. */
static void lookup_row(const PxRows *rows) {
    const uint8_t *table = rows->node->table[PX_LOOKUP_LEVELS].data;
    v8 pieces[16];
    for (size_t i = 0; i < 16; i++) {
        pieces[i] = x86_load_lanes(table + 16 * i, 0);
        if (i % 8 != 0)
            pieces[i] = v8_xor(pieces[i], x86_load_lanes(table + 16 * (i - 1), 0));
    }
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const v8 samples = v8_load(in + x);
        v8 index = v8_and(samples, v8_splat(127));
        v8 low = x86_zero();
        v8 high = x86_zero();
        PX_UNROLL
        for (size_t i = 0; i < 8; i++) {
            low = v8_xor(low, X86(shuffle_epi8)(pieces[i], index));
            high = v8_xor(high, X86(shuffle_epi8)(pieces[8 + i], index));
            index = v8_sub(index, v8_splat(16));
        }
        v8_store(out + x, X86(blendv_epi8)(low, high, samples));
    }
}
PX_VEC_VARIANT(lookup, lookup_row, VEC_BYTES);
