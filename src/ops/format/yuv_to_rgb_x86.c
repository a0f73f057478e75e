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

PX_INLINE v8 channel(vw luma, v8 even_term, v8 odd_term) {
    return x86_rejoin(V8_NARROW_ROUND(vw_add_saturate(luma, (vw){even_term, odd_term}), 6));
}

PX_INLINE v8 load_pixels(const uint8_t *const in[3], size_t x, PxYuvSource source, bool crossed,
                         bool in_quads, const Factors *k, Terms *even, Terms *odd) {
    v8 parts[4];
    if (in_quads)
        x86_unzip(v8_to_flat(v8_load(in[0] + 2 * x)),
                  v8_to_flat(v8_load(in[0] + 2 * x + VEC_BYTES)), parts);
    else if (source >= PX_YUV_LUMA_FIRST)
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

PX_INLINE void convert(const PxRows *rows, PxYuvSource source, PxRgbTarget target, bool crossed) {
    const int32_t *value = rows->node->value;
    const Factors k = {
        x86_words(value[PX_YUV_LUMA_GAIN] << 7), x86_words(value[PX_YUV_LUMA_BIAS]),
        x86_words(value[PX_YUV_FIRST]),          x86_words(value[PX_YUV_GREEN_FIRST]),
        x86_words(value[PX_YUV_GREEN_SECOND]),   x86_words(value[PX_YUV_SECOND])};
    const uint8_t *const in[3] = {rows->in[0], rows->in[source < PX_YUV_LUMA_FIRST],
                                  rows->in[source < PX_YUV_CHROMA_PAIRS ? 2 : 0]};
    /* Dealing each four pixels to alternate lanes on the way in saves crossing lanes on the way
     * out. */
    const bool in_quads = source >= PX_YUV_LUMA_FIRST && target == PX_RGB_32;
    const size_t planar = target == PX_RGB_PLANES;
    uint8_t *const out[3] = {rows->out[0], rows->out[planar], rows->out[2 * planar]};

    for (size_t x = 0, count = rows->count; x < count; x += VEC_BYTES) {
        Terms even, odd;
        const v8 samples = load_pixels(in, x, source, crossed, in_quads, &k, &even, &odd);
        const vw luma = {luma_term(even_bytes(samples), &k), luma_term(odd_bytes(samples), &k)};
        const v8 a = channel(luma, even.channel[0], odd.channel[0]);
        const v8 b = channel(luma, even.channel[1], odd.channel[1]);
        const v8 c = channel(luma, even.channel[2], odd.channel[2]);
        uint8_t *to = out[0] + x * target;
        if (target != PX_RGB_PLANES)
            vec_prefetch_store(to, VEC_BYTES * target);
        if (in_quads) {
            const vacc pixels = x86_zip_words(x86_zip(a, b), x86_zip(c, v8_splat(255)));
            vw_store_flat(to, (vw){pixels.part[0], pixels.part[1]});
            vw_store_flat(to + 2 * VEC_BYTES, (vw){pixels.part[2], pixels.part[3]});
        } else if (target == PX_RGB_32) {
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
