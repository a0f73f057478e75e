/* Frames in one block of memory, with a stride for each plane. */
#pragma once

#include "pixlane.h"

/* As in the options of a source or a sink. All zeros is no padding. */
typedef struct PxPadding {
    size_t stride;
    uint32_t rows;
    uint64_t chroma_stride[2];
} PxPadding;

#define PX_PADDING_OF(options)      \
    ((PxPadding){(options)->stride, \
                 (options)->rows,   \
                 {(options)->chroma_stride[0], (options)->chroma_stride[1]}})

static inline bool px_is_padded(PxPadding padding) {
    return (padding.stride | padding.rows | padding.chroma_stride[0] | padding.chroma_stride[1]) !=
           0;
}

/* Otherwise as pxl_frame_wrap. */
pxl_status px_frame_wrap_padded(pxl_frame *frame, const pxl_desc *desc, void *memory,
                                PxPadding padding, size_t *size);
