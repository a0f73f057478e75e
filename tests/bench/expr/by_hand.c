#include "by_hand.h"

#include <stdlib.h>

#include "vec/division.h"

const int8_t expr_weights[25] = {-1, -2, -3, -2, -1, -2, 3,  9,  3,  -2, -3, 9, 48,
                                 9,  -3, -2, 3,  9,  3,  -2, -1, -2, -3, -2, -1};

static void halve(const uint8_t *in, uint8_t *out, size_t width, size_t height) {
    for (const uint8_t *end = in + width * height; in != end;) {
        vec_prefetch(in);
        const v8 a = v8_next(&in), b = v8_next(&in);
        v8_put(&out, v8_shr(a, 1));
        v8_put(&out, v8_shr(b, 1));
    }
}

static void key(const uint8_t *in, uint8_t *out, size_t width, size_t height) {
    for (const uint8_t *end = out + width * height; out != end; in += 3 * VEC_BYTES) {
        v8 rgb[4];
        vec_prefetch(in);
        v8_load_split(in, 3, rgb);
        const v8 excess = v8_sub_saturate(rgb[1], v8_max(rgb[0], rgb[2]));
        v8_put(&out, v8_and(v8_above(rgb[1], v8_splat(90)), v8_above(excess, v8_splat(30))));
    }
}

static void ndvi(const uint8_t *in, uint8_t *out, size_t width, size_t height) {
    for (const uint8_t *end = out + width * height; out != end; in += 3 * VEC_BYTES) {
        v8 rgb[4], r[2], b[2], index[2];
        vec_prefetch(in);
        v8_load_split(in, 3, rgb);
        v8_widen(rgb[0], false, r);
        v8_widen(rgb[2], false, b);
        PX_UNROLL
        for (size_t i = 0; i < 2; i++)
            index[i] = v16_quotient(v16_mul(v16_sub(r[i], b[i]), v16_splat(127)),
                                    v16_add(r[i], b[i]), true);
        v8_put(&out, v8_xor(v16_narrow(index[0], index[1], true), v8_splat(128)));
    }
}

static size_t mirrored(ptrdiff_t index, size_t size) {
    const ptrdiff_t last = (ptrdiff_t)size - 1;
    return (size_t)(last - labs(last - labs(index)));
}

/* The first and last `radius` columns are scalar, and the last vector overlaps the one before. */
PX_INLINE void filter(const uint8_t *in, uint8_t *out, size_t width, size_t height, size_t radius,
                      v8 (*vector)(const uint8_t *const *rows, size_t x),
                      uint8_t (*edge)(const uint8_t *const *rows, ptrdiff_t x, size_t width)) {
    for (size_t y = 0; y < height; y++, out += width) {
        const uint8_t *rows[5];
        for (size_t i = 0; i <= 2 * radius; i++)
            rows[i] = in + mirrored((ptrdiff_t)(y + i) - (ptrdiff_t)radius, height) * width;
        const size_t last = width - radius - VEC_BYTES;
        for (size_t x = radius; x < last; x += VEC_BYTES) {
            vec_prefetch(rows[2 * radius] + x);
            v8_store(out + x, vector(rows, x));
        }
        v8_store(out + last, vector(rows, last));
        for (size_t i = 0; i < radius; i++) {
            out[i] = edge(rows, (ptrdiff_t)i, width);
            out[width - 1 - i] = edge(rows, (ptrdiff_t)(width - 1 - i), width);
        }
    }
}

PX_INLINE v8 unsharp_vector(const uint8_t *const *rows, size_t x) {
    const v8 p = v8_load(rows[1] + x);
    const vw sum = vw_add(vw_add_bytes(v8_load(rows[1] + x - 1), v8_load(rows[1] + x + 1)),
                          vw_add_bytes(v8_load(rows[0] + x), v8_load(rows[2] + x)));
    const v8 s = v8_narrow(VW_SHR(sum, 2));
    const v8 up = v8_sub_saturate(p, s), down = v8_sub_saturate(s, p);
    return v8_select(v8_above(v8_or(up, down), v8_splat(4)),
                     v8_sub_saturate(v8_add_saturate(p, up), down), p);
}

static uint8_t unsharp_edge(const uint8_t *const *rows, ptrdiff_t x, size_t width) {
    const int32_t p = rows[1][x], beside = rows[1][mirrored(x - 1, width)];
    const int32_t s = (beside + rows[1][mirrored(x + 1, width)] + rows[0][x] + rows[2][x]) >> 2;
    return px_saturate(abs(p - s) > 4 ? 2 * p - s : p);
}

static void unsharp(const uint8_t *in, uint8_t *out, size_t width, size_t height) {
    filter(in, out, width, height, 1, unsharp_vector, unsharp_edge);
}

/* Like a program, it makes no use of the weights' symmetry. */
PX_INLINE v8 window_vector(const uint8_t *const *rows, size_t x) {
    vw sum = vw_splat(32);
#if defined(PX_VEC_NEON)
    vw minus = vw_splat(0);
#pragma GCC unroll 25
    for (size_t i = 0; i < 25; i++) {
        const v8 samples = v8_load(rows[i / 5] + x + i % 5 - 2);
        if (expr_weights[i] > 0)
            sum = vw_add_multiple(sum, samples, expr_weights[i]);
        else
            minus = vw_add_multiple(minus, samples, -expr_weights[i]);
    }
    sum = vw_sub(sum, minus);
#else
    PX_UNROLL
    for (size_t i = 0; i < 25; i += 2) {
        const size_t next = PX_MIN(i + 1, (size_t)24);
        sum = vw_add_dot_bytes(
            sum, v8_load(rows[i / 5] + x + i % 5 - 2), v8_load(rows[next / 5] + x + next % 5 - 2),
            vfactors_make((uint8_t)expr_weights[i], next > i ? expr_weights[next] : 0));
    }
#endif
    return v8_narrow(vw_sar(sum, 6));
}

static uint8_t window_edge(const uint8_t *const *rows, ptrdiff_t x, size_t width) {
    int32_t sum = 32;
    for (ptrdiff_t column = 0; column < 5; column++) {
        const size_t at = mirrored(x + column - 2, width);
        for (ptrdiff_t row = 0; row < 5; row++)
            sum += expr_weights[5 * row + column] * rows[row][at];
    }
    return px_saturate(sum >> 6);
}

static void window(const uint8_t *in, uint8_t *out, size_t width, size_t height) {
    filter(in, out, width, height, 2, window_vector, window_edge);
}

const ExprJob expr_jobs[EXPR_JOBS] = {
    {"halve", "gray", "expr=p/2", halve},
    {"key", "rgb24", "expr='g > 90 && g - max(r, b) > k ? 255 : 0':k=30", key},
    {"unsharp", "gray",
     "expr='s = (p[-1,0] + p[1,0] + p[0,-1] + p[0,1]) >> 2; abs(p - s) > 4 ? 2*p - s : p'",
     unsharp},
    {"ndvi", "rgb24", "expr='128 + 127 * (r - b) / (r + b)'", ndvi},
    {"5x5", "gray", "convolve=-1/-2/-3/-2/-1/-2/3/9/3/-2/-3/9/48/9/-3/-2/3/9/3/-2/-1/-2/-3/-2/-1",
     window},
};
