/* Gray and Bayer samples of any depth and packing. Kernels tell the packings apart by the bits that
 * a sample takes: 8 for bytes, 16 for words, 10 or 12 for MIPI. */
#pragma once

#include "base/maths.h"
#include "ops/picture.h"

/* The most pixels that share a byte. */
enum { PX_MIPI_GROUP = 4 };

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

static inline void px_put_word(uint8_t *row, size_t x, uint32_t word) {
    row[2 * x] = (uint8_t)word;
    row[2 * x + 1] = (uint8_t)(word >> 8);
}

/* Calls convert(rows, bits) with the first port's bits as a constant. */
#define PX_SAMPLE_CASES(row_function, convert)        \
    static void row_function(const PxRows *rows) {    \
        const uint32_t bits = rows->node->in[0].bits; \
        if (bits == 8)                                \
            convert(rows, 8);                         \
        else if (bits == 16)                          \
            convert(rows, 16);                        \
        else if (bits == 10)                          \
            convert(rows, 10);                        \
        else                                          \
            convert(rows, 12);                        \
    }

/* A node that reads the picture's samples as they are held. */
PxNode *px_add_sample_node(PxGraph *graph, const PxKernel *kernel, const PxPicture *picture);
/* A new plane of 16-bit words. */
PxView px_write_words(PxGraph *graph, PxNode *node);

/* The levels start..start + span, within 16 bits. */
typedef struct PxLevels {
    uint32_t start, span;
} PxLevels;

/* Maps levels in proportion, and leaves the picture as unshifted bytes (`bits` 8) or words (16).
 * Its format and white are left to the caller. */
PxNode *px_rescale(PxGraph *graph, PxPicture *picture, PxLevels from, PxLevels to, uint32_t bits);
/* Makes a rescale node map `from` onto `to`. If `from` is empty, all becomes to.start. */
void px_set_rescale(PxNode *node, PxLevels from, PxLevels to);

/* Between MIPI packing and words. */
PxView px_unpack_mipi(PxGraph *graph, const PxPicture *picture);
PxView px_pack_mipi(PxGraph *graph, PxView words, uint32_t bits);

/* Gray or Bayer to `format`, of the same kind, with `white` as its white and no shift. */
void px_picture_set_depth(PxGraph *graph, PxPicture *picture, pxl_format format, uint32_t white);
/* Gray to another range and a deep format, without passing through 8 bits. */
void px_picture_set_deep_range(PxGraph *graph, PxPicture *picture, pxl_format format,
                               pxl_range range);
