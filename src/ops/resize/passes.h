/* The kernels behind the resize stage, and the layout of their constants. */
#pragma once

#include "ops/picture.h"
#include "ops/resize/taps.h"

/* Each of these replaces `count` views that share an axis. Rows may hold any bytes, so packed
 * frames need no unpacking first. */
void px_resize_rows(PxGraph *graph, PxView *views, uint32_t count, const PxAxis *axis);
void px_resize_columns(PxGraph *graph, PxView *views, uint32_t count, const PxAxis *axis);

PxView px_pad(PxGraph *graph, PxView view, uint32_t left, uint32_t top, uint32_t width,
              uint32_t height, uint8_t fill);
/* Pads each view of an unpacked 8-bit picture, whose edges must not run through chroma cells. */
void px_picture_pad(PxGraph *graph, PxPicture *picture, uint32_t left, uint32_t top, uint32_t width,
                    uint32_t height, const double rgb[3]);

/* Before a loop over pairs of taps whose count may be a constant of 6 or less. */
#if __GNUC__ >= 8 && !defined(__clang__)
#define PX_UNROLL_TAPS _Pragma("GCC unroll 3")
#else
#define PX_UNROLL_TAPS
#endif

/* In resize_near, each four outputs start within 15 samples, so one 16-byte load from the first
 * holds a pair of taps for them all. A shuffle of four bytes an output picks the pair as two 16-bit
 * lanes. The weights lie by block, then pair, then output. */
static inline size_t px_near_weight_index(size_t output, size_t tap, size_t taps) {
    const size_t within = output % PX_TAP_BLOCK;
    return (output - within) * taps + (tap & ~(size_t)1) * PX_TAP_BLOCK + 2 * within + tap % 2;
}

/* Two taps with weights of this many bits have a second form for NEON after the shuffles: for each
 * eight outputs, 16 byte indices and then 16 byte weights. */
enum { PX_BILINEAR_SHIFT = 8 };

static inline bool px_pad_row_is_inside(const PxRows *rows) {
    const int32_t *k = rows->node->value;
    return rows->y - (uint32_t)k[PX_PAD_TOP] < (uint32_t)k[PX_PAD_HEIGHT];
}
