#include "vec/vec.h"

#include "ops/picture.h"

/* Calls convert(rows, big_endian, short_green) with constants. */
#define WORD_CASES(row_function, convert)                                           \
    static void row_function(const PxRows *rows) {                                  \
        const bool short_green = rows->node->shape[PX_RGB_WORD_SHORT_GREEN];        \
        if (rows->node->shape[PX_RGB_WORD_BIG_ENDIAN])                              \
            short_green ? convert(rows, true, true) : convert(rows, true, false);   \
        else                                                                        \
            short_green ? convert(rows, false, true) : convert(rows, false, false); \
    }

#if defined(PX_VEC_NEON)

PX_INLINE void unpack_as(const PxRows *rows, bool big_endian, bool short_green) {
    const uint8_t *in = rows->in[0];
    uint8_t *red = rows->out[PX_R], *green = rows->out[PX_G], *blue = rows->out[PX_B];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        v8 bytes[4];
        vec_prefetch(in + 2 * x);
        v8_load_split(in + 2 * x, 2, bytes);
        const v8 low = bytes[big_endian], high = bytes[!big_endian];
        const v8 top_red = short_green ? V8_SHL(high, 1) : high;
        const v8 top_green = short_green ? V8_INSERT_RIGHT(V8_SHL(high, 6), low, 2)
                                         : V8_INSERT_RIGHT(V8_SHL(high, 5), low, 3);
        const v8 top_blue = V8_SHL(low, 3);
        v8_store(red + x, V8_INSERT_RIGHT(top_red, top_red, 5));
        v8_store(green + x, short_green ? V8_INSERT_RIGHT(top_green, top_green, 5)
                                        : V8_INSERT_RIGHT(top_green, top_green, 6));
        v8_store(blue + x, V8_INSERT_RIGHT(top_blue, top_blue, 5));
    }
}

#else

/* x86 cannot shift bytes. The high half of a product moves a field down and repeats its top bits.
 */
PX_INLINE v8 widen_field(vw words, int32_t mask, int32_t factor) {
    const vw field = vw_and(words, vw_splat(mask));
    return v8_narrow((vw){X86(mulhi_epu16)(field.lo, x86_words(factor)),
                          X86(mulhi_epu16)(field.hi, x86_words(factor))});
}

PX_INLINE void unpack_as(const PxRows *rows, bool big_endian, bool short_green) {
    const uint8_t *in = rows->in[0];
    uint8_t *red = rows->out[PX_R], *green = rows->out[PX_G], *blue = rows->out[PX_B];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        vec_prefetch(in + 2 * x);
        vw words = vw_load(in + 2 * x);
        if (big_endian)
            words = vw_or(VW_SHL(words, 8), VW_SHR(words, 8));
        v8_store(red + x, short_green ? widen_field(words, 0x7c00, 0x0210)
                                      : widen_field(words, 0xf800, 0x0108));
        v8_store(green + x, short_green ? widen_field(words, 0x03e0, 0x4200)
                                        : widen_field(words, 0x07e0, 0x2080));
        v8_store(blue + x, widen_field(VW_SHL(words, 11), 0xffff, 0x0108));
    }
}

#endif

WORD_CASES(unpack_row, unpack_as)
PX_VEC_VARIANT(unpack_rgb565, unpack_row, VEC_BYTES);

PX_INLINE void pack_as(const PxRows *rows, bool big_endian, bool short_green) {
    const uint8_t *reds = rows->in[PX_R], *greens = rows->in[PX_G], *blues = rows->in[PX_B];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        const v8 red = v8_load(reds + x), green = v8_load(greens + x);
        const v8 low = V8_INSERT_RIGHT(short_green ? V8_SHL(green, 2) : V8_SHL(green, 3),
                                       v8_load(blues + x), 3);
        const v8 both = V8_INSERT_RIGHT(red, green, 5);
        const v8 high = short_green ? V8_INSERT_RIGHT(v8_splat(0), both, 1) : both;
        v8_store2(out + 2 * x, big_endian ? high : low, big_endian ? low : high);
    }
}
WORD_CASES(pack_row, pack_as)
PX_VEC_VARIANT(pack_rgb565, pack_row, VEC_BYTES);
