/* Plane geometry, and frames in one block of memory. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/maths.h"
#include "base/status.h"
#include "image/desc.h"
#include "image/dmabuf.h"
#include "image/format.h"
#include "image/overlap.h"
#include "image/padding.h"

/* Page alignment lets drivers that share memory with the CPU use a frame in place. */
enum { FRAME_ALIGNMENT = 4096 };

static uint64_t plane_stride(const PxFormat *format, uint64_t first_stride, uint32_t plane) {
    if (plane == 0)
        return first_stride;
    const uint32_t shift = format->info.chroma_shift_x;
    return format->packing == PX_PACKING_SEMI_PLANAR ? 2 * first_stride >> shift
                                                     : (first_stride + shift) >> shift;
}

size_t pxl_plane_row_bytes(const pxl_desc *desc, uint32_t plane) {
    if (!desc)
        return 0;
    const PxFormat *format = px_format(desc->format);
    if (!format || plane >= format->info.planes)
        return 0;
    if (plane > 0)
        return (size_t)px_shift_up(desc->width, format->info.chroma_shift_x) * format->group_bytes *
               (format->packing == PX_PACKING_SEMI_PLANAR ? 2 : 1);
    const size_t groups = ((size_t)desc->width + format->group_pixels - 1) / format->group_pixels;
    return groups * format->group_bytes;
}

uint32_t pxl_plane_rows(const pxl_desc *desc, uint32_t plane) {
    if (!desc)
        return 0;
    const pxl_format_info *info = pxl_format_get(desc->format);
    if (!info || plane >= info->planes)
        return 0;
    return px_shift_up(desc->height, plane > 0 ? info->chroma_shift_y : 0);
}

static pxl_status check_chroma_strides(const pxl_desc *desc, const uint64_t strides[2]) {
    for (uint32_t plane = 1; plane <= 2; plane++) {
        const unsigned long long stride = strides[plane - 1];
        const size_t row_bytes = pxl_plane_row_bytes(desc, plane);
        const char *name = pxl_format_get(desc->format)->name;
        if (stride != 0 && row_bytes == 0)
            return px_fail(PXL_ERROR_USAGE, "there are more strides than %s has planes", name);
        if (stride != 0 && stride < row_bytes)
            return px_fail(PXL_ERROR_USAGE,
                           "a stride of %llu bytes is less than a chroma row of %zu in %s", stride,
                           row_bytes, name);
    }
    return PXL_OK;
}

pxl_status px_frame_wrap_padded(pxl_frame *frame, const pxl_desc *desc, void *memory,
                                PxPadding padding, size_t *size) {
    PX_TRY(px_desc_check(desc, UINT64_MAX));
    const PxFormat *format = px_format(desc->format);
    const size_t row_bytes = pxl_plane_row_bytes(desc, 0);
    const size_t stride = padding.stride != 0 ? padding.stride : row_bytes;
    const uint32_t rows = padding.rows != 0 ? padding.rows : desc->height;
    if (stride < row_bytes)
        return px_fail(PXL_ERROR_USAGE, "a stride of %zu bytes is less than a row of %zu in %s",
                       stride, row_bytes, format->info.name);
    if (rows < desc->height)
        return px_fail(PXL_ERROR_USAGE, "%u allocated rows are fewer than the height of %u", rows,
                       desc->height);
    PX_TRY(check_chroma_strides(desc, padding.chroma_stride));

    pxl_frame wrapped = {.desc = *desc};
    size_t total = 0;
    uint64_t given = 0;
    for (uint32_t plane = 0; plane < format->info.planes; plane++) {
        if (plane > 0 && padding.chroma_stride[plane - 1] != 0)
            given = padding.chroma_stride[plane - 1];
        const uint64_t step = PX_MAX(given != 0 ? given : plane_stride(format, stride, plane),
                                     pxl_plane_row_bytes(desc, plane));
        const uint32_t shift = plane > 0 ? format->info.chroma_shift_y : 0;
        size_t bytes = 0;
        if (!px_checked_size(((uint64_t)rows + shift) >> shift, step, &bytes) ||
            bytes > PTRDIFF_MAX - total)
            return px_fail(PXL_ERROR_LIMIT,
                           "%u rows of %zu bytes are past this machine's address limit", rows,
                           stride);
        wrapped.data[plane] = memory ? (uint8_t *)memory + total : NULL;
        wrapped.stride[plane] = (ptrdiff_t)step;
        total += bytes;
    }
    if (frame)
        *frame = wrapped;
    if (size)
        *size = total;
    return PXL_OK;
}

pxl_status pxl_frame_wrap(pxl_frame *frame, const pxl_desc *desc, void *memory, size_t stride,
                          uint32_t rows, size_t *size) {
    PX_REQUIRE(desc);
    return px_frame_wrap_padded(frame, desc, memory, (PxPadding){stride, rows}, size);
}

pxl_status pxl_frame_alloc(pxl_frame *frame, const pxl_desc *desc) {
    PX_REQUIRE(frame);
    size_t size = 0;
    PX_TRY(pxl_frame_wrap(NULL, desc, NULL, 0, 0, &size));
    void *memory = NULL;
    if (posix_memalign(&memory, FRAME_ALIGNMENT, size) != 0)
        return px_fail(PXL_ERROR_MEMORY, "out of memory for a frame of %zu bytes", size);
    (void)pxl_frame_wrap(frame, desc, memory, 0, 0, NULL);
    frame->owner = memory;
    return PXL_OK;
}

void pxl_frame_free(pxl_frame *frame) {
    if (!frame)
        return;
    free(frame->owner);
    memset(frame, 0, sizeof *frame);
}

pxl_status pxl_frame_copy(const pxl_frame *from, pxl_frame *to) {
    PX_REQUIRE(from && to);
    PX_TRY(px_frame_check(from, &from->desc));
    PX_TRY(px_frame_check(to, &from->desc));
    /* Copying a frame onto itself is harmless. */
    const bool same_pixels = memcmp(from->data, to->data, sizeof to->data) == 0 &&
                             memcmp(from->stride, to->stride, sizeof to->stride) == 0;
    if (!same_pixels)
        PX_TRY(px_check_no_overlap(from, to));
    PX_TRY(px_begin_access(from, to, 1));
    for (uint32_t plane = 0; plane < PXL_MAX_PLANES && !same_pixels; plane++) {
        const size_t bytes = pxl_plane_row_bytes(&from->desc, plane);
        const ptrdiff_t rows = (ptrdiff_t)pxl_plane_rows(&from->desc, plane);
        for (ptrdiff_t y = 0; y < rows; y++)
            memcpy(to->data[plane] + y * to->stride[plane],
                   from->data[plane] + y * from->stride[plane], bytes);
    }
    px_end_access(from, to, 1);
    to->desc = from->desc;
    to->timestamp_ns = from->timestamp_ns;
    to->wall_clock_ns = from->wall_clock_ns;
    to->sequence = from->sequence;
    return PXL_OK;
}

uint64_t pxl_frame_hash(const pxl_frame *frame) {
    if (!frame || pxl_frame_begin_access(frame, false) != PXL_OK)
        return 0;
    uint64_t hash = PX_HASH_START;
    for (uint32_t plane = 0; plane < PXL_MAX_PLANES; plane++) {
        const size_t bytes = pxl_plane_row_bytes(&frame->desc, plane);
        const ptrdiff_t rows = (ptrdiff_t)pxl_plane_rows(&frame->desc, plane);
        for (ptrdiff_t y = 0; y < rows && frame->data[plane]; y++)
            hash = px_hash(hash, frame->data[plane] + y * frame->stride[plane], bytes);
    }
    pxl_frame_end_access(frame, false);
    return hash;
}
