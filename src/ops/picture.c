#include "ops/picture.h"

#include "base/maths.h"
#include "image/colour.h"
#include "image/desc.h"
#include "image/mapping.h"
#include "ops/planes/planes.h"

PxPicture px_picture_of_input(PxGraph *graph, const pxl_desc *input) {
    const pxl_format_info *info = pxl_format_get(input->format);
    PxPicture picture = {
        .desc = *input,
        .packed_as = input->format,
        .view_count = info->planes,
        .chroma_shift_x = info->chroma_shift_x,
        .chroma_shift_y = info->chroma_shift_y,
        .mapping = px_mapping_scale(1, 1, 0, 0),
        .from_stored = px_mapping_scale(1, 1, 0, 0),
        .reducible = true,
    };
    for (uint32_t i = 0; i < info->planes; i++) {
        PxPlane *plane =
            px_add_plane(graph, PX_PLANE_INPUT, (uint32_t)pxl_plane_row_bytes(input, i),
                         pxl_plane_rows(input, i));
        plane->index = i;
        picture.view[i] = px_view_of(plane);
    }
    /* A scaled decode may hand over finer chroma than the file's. */
    if (input->reduced_from.divisor > 1 &&
        pxl_format_get(input->reduced_from.format)->family == PXL_FAMILY_YUV &&
        info->family == PXL_FAMILY_YUV)
        picture.desc.format = input->reduced_from.format;
    return picture;
}

static void move_phase(PxPicture *picture, pxl_mapping step) {
    const uint32_t before = px_format(picture->desc.format)->bayer_phase;
    double x = (before & 1) + 0.5, y = (before >> 1) + 0.5;
    pxl_mapping_apply(step, &x, &y);
    const uint32_t phase = ((uint32_t)px_floor(x) & 1) + 2 * ((uint32_t)px_floor(y) & 1);
    picture->desc.format = px_bayer_with_phase(picture->desc.format, phase);
    if (picture->packed_as != PXL_FORMAT_NONE)
        picture->packed_as = px_bayer_with_phase(picture->packed_as, phase);
}

void px_picture_move(PxPicture *picture, uint32_t width, uint32_t height, pxl_mapping step) {
    picture->desc.width = width;
    picture->desc.height = height;
    picture->mapping = px_mapping_chain(picture->mapping, step);
    picture->from_stored = px_mapping_chain(picture->from_stored, step);
    if (px_picture_family(picture) == PXL_FAMILY_BAYER)
        move_phase(picture, step);
}

int32_t px_picture_top_row(const PxPicture *picture) {
    const pxl_mapping *mapping = &picture->mapping;
    if (picture->geometry || mapping->yx != 0 || px_abs(px_abs(mapping->yy) - 1) > 1e-9)
        return -1;
    return (int32_t)((uint32_t)px_floor((0.5 - mapping->y0) / mapping->yy) & INT32_MAX);
}

uint32_t px_picture_row_bytes(const PxPicture *picture, uint32_t view, uint32_t pixels) {
    if (picture->packed_as != PXL_FORMAT_NONE)
        return (uint32_t)pxl_plane_row_bytes(&(pxl_desc){picture->packed_as, pixels}, view);
    const uint32_t shift = px_picture_is_chroma(picture, view) ? picture->chroma_shift_x : 0;
    return px_shift_up(pixels, shift) * (px_picture_is_deep(picture) ? 2 : 1);
}

void px_picture_levels(const PxPicture *picture, const double rgb[3],
                       uint8_t levels[PXL_MAX_PLANES]) {
    double colour[PXL_MAX_PLANES] = {rgb[0], rgb[1], rgb[2], 255};
    if (px_picture_family(picture) != PXL_FAMILY_RGB) {
        const PxColourSpace space = px_colour_space(picture->desc.matrix, picture->desc.range);
        px_rgb_to_yuv(&space, rgb, colour);
    }
    for (uint32_t i = 0; i < PXL_MAX_PLANES; i++)
        levels[i] = px_saturate(px_round(colour[i]));
}

void px_picture_move_samples(PxGraph *graph, PxPicture *picture,
                             PxView (*move)(PxGraph *graph, PxView bytes)) {
    px_picture_unpack(graph, picture);
    if (px_picture_is_deep(picture)) {
        PxView halves[2];
        px_split(graph, picture->view[0], 2, halves);
        halves[0] = move(graph, halves[0]);
        halves[1] = move(graph, halves[1]);
        picture->view[0] = px_merge(graph, halves, 2);
        return;
    }
    for (uint32_t i = 0; i < picture->view_count; i++)
        picture->view[i] = move(graph, picture->view[i]);
}
