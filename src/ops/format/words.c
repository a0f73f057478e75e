/* Formats that stages see as their plain kin: big-endian words, and YUV of more than 8 bits. */
#include "image/desc.h"
#include "ops/depth/depth.h"
#include "ops/planes/planes.h"

static const PxLevels BYTES = {0, UINT8_MAX};

PxView px_swap_bytes(PxGraph *graph, PxView words) {
    PxView bytes[2];
    px_split(graph, words, 2, bytes);
    return px_merge(graph, (const PxView[]){bytes[1], bytes[0]}, 2);
}

void px_picture_make_little_endian(PxGraph *graph, PxPicture *picture) {
    const PxFormat *format = px_format(picture->packed_as);
    if (!format || !format->big_endian || format->packing != PX_PACKING_WORDS)
        return;
    picture->view[0] = px_swap_bytes(graph, picture->view[0]);
    picture->packed_as = (pxl_format)format->plain;
}

/* The deep levels that stand for 0 to 255. Only full-range luma reaches white: all else scales by a
 * shift, which keeps black and neutral chroma in place. */
static PxLevels deep_levels(const pxl_desc *desc, uint32_t plane) {
    const bool to_white = plane == 0 && desc->range == PXL_RANGE_FULL;
    return (PxLevels){0, to_white ? desc->max_value : (desc->max_value + 1) * 255 / 256};
}

/* Any plane, even one of chroma pairs, is rescaled as gray would be. */
static PxPicture as_gray(PxView view, pxl_format gray, uint32_t shift) {
    const uint32_t samples = view.row_bytes / px_format(gray)->group_bytes;
    return (PxPicture){{gray, samples, view.height, .shift = shift}, .view = {view}};
}

static void set_format(PxPicture *picture, pxl_format format) {
    picture->packed_as = picture->desc.format = format;
    picture->desc = px_desc_resolve(&picture->desc);
}

void px_picture_narrow_yuv(PxGraph *graph, PxPicture *picture) {
    const PxFormat *format = px_format(picture->desc.format);
    if (!px_is_deep_yuv(format))
        return;
    for (uint32_t i = 0; i < picture->view_count; i++) {
        PxPicture plane = as_gray(picture->view[i], PXL_FORMAT_GRAY16, format->low_zeros);
        px_rescale(graph, &plane, deep_levels(&picture->desc, i), BYTES, 8);
        picture->view[i] = plane.view[0];
    }
    set_format(picture, (pxl_format)format->plain);
    px_graph_note(graph, "colour has 8 bits here, so %s was rounded to %s", format->info.name,
                  pxl_format_get(picture->desc.format)->name);
}

void px_picture_widen_yuv(PxGraph *graph, PxPicture *picture, pxl_format format) {
    const uint32_t low_zeros = px_format(format)->low_zeros;
    px_picture_pack(graph, picture);
    set_format(picture, format);
    for (uint32_t i = 0; i < picture->view_count; i++) {
        PxPicture plane = as_gray(picture->view[i], PXL_FORMAT_GRAY, 0);
        const PxLevels levels = deep_levels(&picture->desc, i);
        PxLevels from = BYTES;
        if (low_zeros > 0 && levels.span % BYTES.span != 0) { /* it is rounded before it moves up */
            px_rescale(graph, &plane, from, levels, 16);
            plane.desc.format = PXL_FORMAT_GRAY16;
            from = levels;
        }
        px_rescale(graph, &plane, from, (PxLevels){0, levels.span << low_zeros}, 16);
        picture->view[i] = plane.view[0];
    }
}
