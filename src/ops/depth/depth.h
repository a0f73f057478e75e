/* The nodes that read and write gray and Bayer samples of any depth and packing. */
#pragma once

#include "image/samples.h"
#include "ops/picture.h"

/* The most pixels that share a byte. */
enum { PX_MIPI_GROUP = 4 };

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
