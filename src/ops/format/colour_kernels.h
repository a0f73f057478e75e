/* The kernels behind the format stage, and the layout of their constants. */
#pragma once

#include "image/colour.h"
#include "ops/picture.h"

/* These leave the picture unpacked, and its description to the caller. */
void px_yuv_picture_to_rgb(PxGraph *graph, PxPicture *picture, const PxColourSpace *from);
void px_rgb_picture_to_yuv(PxGraph *graph, PxPicture *picture, const PxColourSpace *to,
                           const pxl_format_info *format);

/* One component of `yuv` in another colour space. Luma needs chroma of its own size. */
PxView px_rematrix(PxGraph *graph, const PxView yuv[3], uint32_t component,
                   const PxColourSpace *from, const PxColourSpace *to);

/* If the picture's planes come straight from YUV, packs them in that same kernel. */
bool px_fuse_rgb_packing(PxGraph *graph, const PxPicture *picture, PxView *packed);

/* A node with one pixel for each cell of 1 << shift samples of the views. A cell that sticks out
 * of the frame repeats the edge. */
PxNode *px_add_cell_node(PxGraph *graph, const PxKernel *kernel, const PxView *views,
                         uint32_t count, uint32_t shift_x, uint32_t shift_y);

/* For any format of PX_PACKING_RGB_WORD. The first of the three planes is the top of the word. */
void px_unpack_rgb565(PxGraph *graph, PxView packed, const PxFormat *format, PxView rgb[3]);
PxView px_pack_rgb565(PxGraph *graph, const PxView rgb[3], const PxFormat *format);

/* Calls convert(rows, source, target, crossed) with constant arguments. */
#define PX_YUV_TO_RGB_CASES(row_function, convert)                                      \
    PX_INLINE void convert##_to(const PxRows *rows, PxYuvSource source, bool crossed) { \
        const int32_t target = rows->node->shape[PX_YUV_TARGET];                        \
        if (target == PX_RGB_PLANES)                                                    \
            convert(rows, source, PX_RGB_PLANES, crossed);                              \
        else if (target == PX_RGB_565)                                                  \
            convert(rows, source, PX_RGB_565, crossed);                                 \
        else if (target == PX_RGB_24)                                                   \
            convert(rows, source, PX_RGB_24, crossed);                                  \
        else                                                                            \
            convert(rows, source, PX_RGB_32, crossed);                                  \
    }                                                                                   \
    PX_INLINE void convert##_packed(const PxRows *rows, PxYuvSource source) {           \
        if (rows->node->shape[PX_YUV_CROSSED])                                          \
            convert##_to(rows, source, true);                                           \
        else                                                                            \
            convert##_to(rows, source, false);                                          \
    }                                                                                   \
    static void row_function(const PxRows *rows) {                                      \
        const int32_t source = rows->node->shape[PX_YUV_SOURCE];                        \
        if (source == PX_YUV_FULL_PLANES)                                               \
            convert##_to(rows, PX_YUV_FULL_PLANES, false);                              \
        else if (source == PX_YUV_HALF_PLANES)                                          \
            convert##_to(rows, PX_YUV_HALF_PLANES, false);                              \
        else if (source == PX_YUV_CHROMA_PAIRS)                                         \
            convert##_packed(rows, PX_YUV_CHROMA_PAIRS);                                \
        else if (source == PX_YUV_LUMA_FIRST)                                           \
            convert##_packed(rows, PX_YUV_LUMA_FIRST);                                  \
        else                                                                            \
            convert##_packed(rows, PX_YUV_CHROMA_FIRST);                                \
    }

/* The rows that double_chroma mixes for this call, and the neighbour's weight. */
static inline int32_t px_chroma_neighbour(const PxRows *rows, const uint8_t **own,
                                          const uint8_t **neighbour) {
    const uint32_t taps = rows->node->in[0].taps;
    const uint32_t odd = rows->y & 1;
    *own = rows->in[taps / 2];
    *neighbour = rows->in[odd * (taps - 1)];
    return rows->node->value[PX_FROM_ABOVE + odd];
}
