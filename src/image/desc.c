#include "image/desc.h"

#include <inttypes.h>
#include <string.h>

#include "base/maths.h"
#include "base/status.h"
#include "image/dmabuf.h"
#include "image/format.h"

pxl_status px_check_size(uint64_t width, uint64_t height, uint64_t max_pixels) {
    if (max_pixels == 0)
        max_pixels = PXL_DEFAULT_MAX_PIXELS;
    if (width == 0 || height == 0)
        return px_fail(PXL_ERROR_USAGE, "a frame of %" PRIu64 "x%" PRIu64 " has no pixels", width,
                       height);
    if (width > PXL_MAX_SIDE || height > PXL_MAX_SIDE)
        return px_fail(PXL_ERROR_LIMIT,
                       "%" PRIu64 "x%" PRIu64 " is past the limit of %d pixels a side", width,
                       height, PXL_MAX_SIDE);
    if (width * height > max_pixels)
        return px_fail(PXL_ERROR_LIMIT,
                       "%" PRIu64 "x%" PRIu64 " is past the limit of %" PRIu64
                       " pixels a frame; --max-pixels changes it",
                       width, height, max_pixels);
    return PXL_OK;
}

static pxl_status check_reduction(const pxl_desc *desc) {
    const uint32_t divisor = desc->reduced_from.divisor;
    if (divisor <= 1)
        return PXL_OK;
    if ((divisor != 2 && divisor != 4 && divisor != 8) || !px_format(desc->reduced_from.format) ||
        ((uint64_t)desc->reduced_from.width + divisor - 1) / divisor != desc->width ||
        ((uint64_t)desc->reduced_from.height + divisor - 1) / divisor != desc->height)
        return px_fail(PXL_ERROR_USAGE, "reduced_from does not match the frame");
    return PXL_OK;
}

pxl_status px_desc_check(const pxl_desc *desc, uint64_t max_pixels) {
    const PxFormat *format = px_format(desc->format);
    if (!format)
        return px_fail(PXL_ERROR_USAGE, "the frame has no known format");
    PX_TRY(px_check_reserved(desc, pxl_desc));
    PX_TRY(px_check_size(desc->width, desc->height, max_pixels));
    if (format->info.family == PXL_FAMILY_BAYER && (desc->width < 2 || desc->height < 2))
        return px_fail(PXL_ERROR_USAGE, "a Bayer frame is at least 2x2, not %ux%u", desc->width,
                       desc->height);
    if (desc->matrix > PXL_MATRIX_709 || desc->range > PXL_RANGE_FULL ||
        desc->siting_x > PXL_SITING_END || desc->siting_y > PXL_SITING_END ||
        desc->chroma > PXL_CHROMA_LINEAR || desc->field > PXL_FIELD_SEQ_BOTTOM ||
        desc->orientation > 8)
        return px_fail(PXL_ERROR_USAGE, "the frame has an unknown tag; zero the struct first");
    const uint32_t spare_bits = format->packing == PX_PACKING_WORDS ? 16U - format->info.depth : 0;
    if (desc->shift > 0 && spare_bits == 0)
        return px_fail(PXL_ERROR_USAGE, "%s has no spare bits for a shift; leave it out",
                       format->info.name);
    if (desc->shift > spare_bits)
        return px_fail(PXL_ERROR_USAGE, "%s samples take a shift of 0 to %u, not %u",
                       format->info.name, spare_bits, desc->shift);
    if ((uint64_t)desc->max_value >> format->info.depth != 0)
        return px_fail(PXL_ERROR_USAGE, "%s samples cannot reach %u", format->info.name,
                       desc->max_value);
    return check_reduction(desc);
}

pxl_desc px_desc_resolve(const pxl_desc *desc) {
    const pxl_format_info *info = pxl_format_get(desc->format);
    const bool yuv = info->family == PXL_FAMILY_YUV;
    const bool has_luma = yuv || info->family == PXL_FAMILY_GRAY;
    pxl_desc resolved = *desc;
    if (resolved.matrix == PXL_MATRIX_DEFAULT || !has_luma)
        resolved.matrix = PXL_MATRIX_601;
    if (resolved.range == PXL_RANGE_DEFAULT || !has_luma)
        resolved.range = yuv ? PXL_RANGE_LIMITED : PXL_RANGE_FULL;
    if (resolved.siting_x == PXL_SITING_DEFAULT || !info->chroma_shift_x)
        resolved.siting_x = info->chroma_shift_x ? PXL_SITING_START : PXL_SITING_CENTRE;
    if (resolved.siting_y == PXL_SITING_DEFAULT || !info->chroma_shift_y)
        resolved.siting_y = PXL_SITING_CENTRE;
    if (resolved.chroma == PXL_CHROMA_DEFAULT || !yuv)
        resolved.chroma = PXL_CHROMA_NEAREST;
    if (info->depth <= 8 || info->family == PXL_FAMILY_TENSOR)
        resolved.max_value = 0;
    else if (resolved.max_value == 0)
        resolved.max_value = (1U << info->depth) - 1;
    resolved.orientation = PX_MAX(resolved.orientation, 1U);
    if (resolved.reduced_from.divisor <= 1)
        memset(&resolved.reduced_from, 0, sizeof resolved.reduced_from);
    memset(resolved.reserved, 0, sizeof resolved.reserved);
    return resolved;
}

bool px_desc_same_size(const pxl_desc *a, const pxl_desc *b) {
    return a->width == b->width && a->height == b->height;
}

bool px_desc_same_shape(const pxl_desc *a, const pxl_desc *b) {
    return a->format == b->format && px_desc_same_size(a, b);
}

bool px_desc_equal(const pxl_desc *a, const pxl_desc *b) {
    if (!px_desc_same_shape(a, b) || !px_format(a->format))
        return false;
    const pxl_desc resolved_a = px_desc_resolve(a);
    const pxl_desc resolved_b = px_desc_resolve(b);
    return memcmp(&resolved_a, &resolved_b, sizeof resolved_a) == 0;
}

pxl_status px_check_tags(const pxl_desc *given, const pxl_desc *planned) {
    /* Resolving clears the tags that mean nothing for this format. */
    const pxl_desc meant = px_desc_resolve(given);
    const bool yuv = pxl_format_get(given->format)->family == PXL_FAMILY_YUV;
    const struct {
        bool differs;
        const char *name;
    } tags[] = {
        {given->matrix && yuv && meant.matrix != planned->matrix, "matrix"},
        {given->range && meant.range != planned->range, "range"},
        {given->orientation && meant.orientation != planned->orientation, "orientation"},
        {given->shift && meant.shift != planned->shift, "shift"},
        {given->max_value && meant.max_value != planned->max_value, "max_value"},
        {meant.reduced_from.divisor && meant.reduced_from.divisor != planned->reduced_from.divisor,
         "decoding scale"},
    };
    for (size_t i = 0; i < PX_COUNT(tags); i++)
        if (tags[i].differs)
            return px_fail(PXL_ERROR_USAGE,
                           "the frame has another %s than the pipeline was made for; create one "
                           "for this frame",
                           tags[i].name);
    return PXL_OK;
}

pxl_status px_frame_check(const pxl_frame *frame, const pxl_desc *desc) {
    const pxl_format_info *info = pxl_format_get(desc->format);
    const pxl_format_info *found = pxl_format_get(frame->desc.format);
    if (!info || !found)
        return px_fail(PXL_ERROR_USAGE, "the frame has no known format");
    PX_TRY(px_check_reserved(frame, pxl_frame));
    PX_TRY(px_check_reserved(&frame->desc, pxl_desc));
    if (!px_desc_same_shape(&frame->desc, desc))
        return px_fail(PXL_ERROR_USAGE, "the frame is %ux%u %s, not %ux%u %s", frame->desc.width,
                       frame->desc.height, found->name, desc->width, desc->height, info->name);
    for (uint32_t plane = 0; plane < info->planes; plane++) {
        const ptrdiff_t row_bytes = (ptrdiff_t)pxl_plane_row_bytes(desc, plane);
        if (!frame->data[plane])
            return px_fail(PXL_ERROR_USAGE, "plane %u has no data", plane);
        if (frame->stride[plane] < row_bytes && frame->stride[plane] > -row_bytes)
            return px_fail(PXL_ERROR_USAGE, "plane %u has a stride of %td bytes for rows of %td",
                           plane, frame->stride[plane], row_bytes);
    }
    return px_dmabuf_check(frame);
}
