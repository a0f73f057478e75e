/* Gray and Bayer samples of any depth and packing. The packings are told apart by the bits that a
 * sample takes: 8 for bytes, 16 for words, 10 or 12 for MIPI. */
#pragma once

#include "base/maths.h"
#include "image/format.h"

static inline uint32_t px_sample_bits(pxl_format format) {
    const PxFormat *layout = px_format(format);
    return 8U * layout->group_bytes / layout->group_pixels;
}

/* The sample that means white, in a resolved description. */
static inline uint32_t px_white(const pxl_desc *desc) {
    return desc->max_value != 0 ? desc->max_value : UINT8_MAX;
}

static inline uint32_t px_full_white(pxl_format format) {
    return (1U << pxl_format_get(format)->depth) - 1;
}

/* Sample x of a row, at any alignment. `shift` applies to words. */
PX_INLINE uint32_t px_sample(const uint8_t *row, size_t x, uint32_t bits, uint32_t shift) {
    if (bits == 8)
        return row[x];
    if (bits == 16)
        return (row[2 * x] | (uint32_t)row[2 * x + 1] << 8) >> shift;
    if (bits == 10)
        return (uint32_t)row[x + x / 4] << 2 | ((uint32_t)row[x / 4 * 5 + 4] >> 2 * (x % 4) & 3);
    return (uint32_t)row[x + x / 2] << 4 | ((uint32_t)row[x / 2 * 3 + 2] >> 4 * (x % 2) & 15);
}
