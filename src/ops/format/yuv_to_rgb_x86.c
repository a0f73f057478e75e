/* Even and odd pixels stay apart until the end, so each chroma term is computed once for both. */
#include "vec/vec.h"

#include "ops/format/colour_kernels.h"
#include "ops/format/rgb565.h"

typedef struct Factors {
    v8 luma_gain, luma_bias, first, green_first, green_second, second;
} Factors;

typedef struct Terms {
    v8 channel[3];
} Terms;

/* The even or odd bytes, moved to the top of their 16-bit lanes. */
PX_INLINE v8 even_bytes(v8 bytes) {
    return X86(slli_epi16)(bytes, 8);
}
PX_INLINE v8 odd_bytes(v8 bytes) {
    return v8_and(bytes, x86_words(0xff00));
}
PX_INLINE v8 centred(v8 chroma) {
    return v8_xor(chroma, v8_splat(128));
}

PX_INLINE Terms chroma_terms(v8 first, v8 second, const Factors *k) {
    return (Terms){{X86(mulhrs_epi16)(first, k->first),
                    X86(add_epi16)(X86(mulhrs_epi16)(first, k->green_first),
                                   X86(mulhrs_epi16)(second, k->green_second)),
                    X86(mulhrs_epi16)(second, k->second)}};
}

PX_INLINE v8 luma_term(v8 top_bytes, const Factors *k) {
    return X86(sub_epi16)(X86(mulhi_epu16)(top_bytes, k->luma_gain), k->luma_bias);
}

/* The luma's term carries the half that rounds. */
PX_INLINE v8 level(v8 luma, v8 chroma) {
    return X86(srai_epi16)(X86(adds_epi16)(luma, chroma), 6);
}

PX_INLINE v8 channel(vw luma, v8 even_term, v8 odd_term) {
    return x86_rejoin(v8_narrow((vw){level(luma.lo, even_term), level(luma.hi, odd_term)}));
}

PX_INLINE v8 load_pixels(const uint8_t *const in[3], size_t x, PxYuvSource source, bool crossed,
                         const Factors *k, Terms *even, Terms *odd) {
    v8 parts[4];
    if (source >= PX_YUV_LUMA_FIRST)
        v8_load_split(in[0] + 2 * x, 2, parts);
    else
        parts[0] = v8_load(in[0] + x);

    if (source == PX_YUV_FULL_PLANES) {
        const v8 first = centred(v8_load(in[1] + x)), second = centred(v8_load(in[2] + x));
        *even = chroma_terms(even_bytes(first), even_bytes(second), k);
        *odd = chroma_terms(odd_bytes(first), odd_bytes(second), k);
    } else if (source == PX_YUV_HALF_PLANES) {
        *even = *odd = chroma_terms(even_bytes(centred(x86_load_widened(in[1] + x / 2))),
                                    even_bytes(centred(x86_load_widened(in[2] + x / 2))), k);
    } else {
        const v8 pairs =
            centred(source == PX_YUV_CHROMA_PAIRS ? v8_load(in[1] + x)
                                                  : parts[source == PX_YUV_LUMA_FIRST]);
        *even = *odd = crossed ? chroma_terms(odd_bytes(pairs), even_bytes(pairs), k)
                               : chroma_terms(even_bytes(pairs), odd_bytes(pairs), k);
    }
    return parts[source == PX_YUV_CHROMA_FIRST];
}

PX_INLINE v8 swap_neighbours(v8 words) {
    return X86(shuffle_epi8)(words,
                             X86_LANES(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13));
}

PX_INLINE v8 alternating(v8 first, v8 second, bool crossed) {
    return crossed ? X86(unpacklo_epi16)(second, first) : X86(unpacklo_epi16)(first, second);
}

/* Half a step: each pixel's outer channels as two bytes, and its green as a word. A pixel has one
 * chroma sample beside its luma, and gets the terms of the other from its neighbour. */
PX_INLINE v8 outer_channels(const uint8_t *from, PxYuvSource source, bool crossed, const Factors *k,
                            v8 *green) {
    const v8 packed = x86_load_dealt(from);
    const bool luma_first = source == PX_YUV_LUMA_FIRST;
    const v8 luma = luma_term(luma_first ? even_bytes(packed) : odd_bytes(packed), k);
    const v8 chroma = luma_first ? odd_bytes(centred(packed)) : even_bytes(centred(packed));
    const v8 outer = X86(mulhrs_epi16)(chroma, alternating(k->first, k->second, crossed));
    const v8 inner =
        X86(mulhrs_epi16)(chroma, alternating(k->green_first, k->green_second, crossed));
    *green = level(luma, x86_add(inner, swap_neighbours(inner)));
    const v8 own = level(luma, outer), borrowed = level(luma, swap_neighbours(outer));
    return X86(shuffle_epi8)(v8_narrow(crossed ? (vw){borrowed, own} : (vw){own, borrowed}),
                             X86_LANES(0, 8, 9, 1, 2, 10, 11, 3, 4, 12, 13, 5, 6, 14, 15, 7));
}

/* From packed to four bytes a pixel, parting even from odd costs more shuffles than it saves. With
 * one stream each way, prefetching gains nothing. */
PX_INLINE void convert_in_order(const PxRows *rows, PxYuvSource source, bool crossed,
                                const Factors *k) {
    uint8_t *out = rows->out[0];
    for (const uint8_t *in = rows->in[0], *end = in + 2 * rows->count; in != end;
         in += 2 * VEC_BYTES, out += 4 * VEC_BYTES) {
        vw green;
        const v8 front = outer_channels(in, source, crossed, k, &green.lo);
        const v8 back = outer_channels(in + VEC_BYTES, source, crossed, k, &green.hi);
        const vw with_alpha = x86_zip(v8_narrow(green), v8_splat(255));
        vw_store_flat(out, x86_zip(front, with_alpha.lo));
        vw_store_flat(out + 2 * VEC_BYTES, x86_zip(back, with_alpha.hi));
    }
}

PX_INLINE void convert(const PxRows *rows, PxYuvSource source, PxRgbTarget target, bool crossed) {
    const int32_t *value = rows->node->value;
    const Factors k = {
        x86_words(value[PX_YUV_LUMA_GAIN] << 7), x86_words(value[PX_YUV_LUMA_BIAS] - 32),
        x86_words(value[PX_YUV_FIRST]),          x86_words(value[PX_YUV_GREEN_FIRST]),
        x86_words(value[PX_YUV_GREEN_SECOND]),   x86_words(value[PX_YUV_SECOND])};
    if (source >= PX_YUV_LUMA_FIRST && target == PX_RGB_32) {
        convert_in_order(rows, source, crossed, &k);
        return;
    }
    const uint8_t *const in[3] = {rows->in[0], rows->in[source < PX_YUV_LUMA_FIRST],
                                  rows->in[source < PX_YUV_CHROMA_PAIRS ? 2 : 0]};
    const size_t planar = target == PX_RGB_PLANES;
    uint8_t *const out[3] = {rows->out[0], rows->out[planar], rows->out[2 * planar]};

    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        Terms even, odd;
        const v8 samples = load_pixels(in, x, source, crossed, &k, &even, &odd);
        const vw luma = {luma_term(even_bytes(samples), &k), luma_term(odd_bytes(samples), &k)};
        const v8 a = channel(luma, even.channel[0], odd.channel[0]);
        const v8 b = channel(luma, even.channel[1], odd.channel[1]);
        const v8 c = channel(luma, even.channel[2], odd.channel[2]);
        uint8_t *to = out[0] + x * target;
        if (target != PX_RGB_PLANES)
            vec_prefetch_store(to, VEC_BYTES * target);
        if (target == PX_RGB_32) {
            v8_store4(to, a, b, c, v8_splat(255));
        } else if (target == PX_RGB_24) {
            v8_store3(to, a, b, c);
        } else if (target == PX_RGB_565) {
            v8_store_rgb565(to, a, b, c);
        } else {
            v8_store(to, a);
            v8_store(out[1] + x, b);
            v8_store(out[2] + x, c);
        }
    }
}

PX_YUV_TO_RGB_CASES(convert_row, convert)
PX_VEC_VARIANT(yuv_to_rgb, convert_row, VEC_BYTES);
