/* The format table: how each pixel format lies in memory. */
#pragma once

#include "pixlane.h"

typedef enum PxPacking {
    PX_PACKING_PLANAR,      /* one component to a plane, in bytes (or tensor elements) */
    PX_PACKING_SEMI_PLANAR, /* luma, then chroma in pairs */
    PX_PACKING_YUV422,      /* luma and chroma in turn */
    PX_PACKING_INTERLEAVED, /* three or four components to a pixel */
    PX_PACKING_RGB_WORD,    /* 5, 5 or 6, and 5 bits in a 16-bit word */
    PX_PACKING_WORDS,       /* one sample to a 16-bit word */
    PX_PACKING_MIPI /* the high bytes of a group, then their low bits, first sample lowest */
} PxPacking;

typedef struct PxFormat {
    pxl_format_info info;
    PxPacking packing;
    /* A row of the first plane is a whole number of groups. */
    uint8_t group_pixels, group_bytes;
    bool swapped;        /* V before U, or B before R */
    bool chroma_first;   /* PX_PACKING_YUV422 only */
    uint8_t bayer_phase; /* where red is in the top-left 2x2: column + 2 * row */
    bool is_signed;      /* a tensor's elements */
    bool alpha_first, big_endian;
    bool short_green;  /* of 5 bits, in PX_PACKING_RGB_WORD */
    uint8_t low_zeros; /* deep YUV: the bits of a word below its sample */
    /* The format in which stages see big-endian samples or deep YUV; else PXL_FORMAT_NONE. */
    uint8_t plain;
} PxFormat;

static inline bool px_is_deep_yuv(const PxFormat *format) {
    return format->info.family == PXL_FAMILY_YUV && format->info.depth > 8;
}

/* Where a device offers a choice, these come after all others. */
static inline bool px_is_rare(pxl_format format) {
    return format >= PXL_FORMAT_GRAY14;
}

/* NULL if `format` is none. */
const PxFormat *px_format(pxl_format format);

/* The Bayer format with the depth and packing of `format` and another phase. */
pxl_format px_bayer_with_phase(pxl_format format, uint32_t phase);
