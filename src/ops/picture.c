#include "ops/picture.h"

#include "image/desc.h"
#include "image/mapping.h"

PxPicture px_picture_of_input(PxGraph *graph, const pxl_desc *input) {
    const pxl_format_info *info = pxl_format_get(input->format);
    PxPicture picture = {
        .desc = *input,
        .packed_as = input->format,
        .view_count = info->planes,
        .chroma_shift_x = info->chroma_shift_x,
        .chroma_shift_y = info->chroma_shift_y,
        .mapping = px_mapping_scale(1, 1, 0, 0),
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

void px_picture_move(PxPicture *picture, uint32_t width, uint32_t height, pxl_mapping step) {
    picture->desc.width = width;
    picture->desc.height = height;
    picture->mapping = px_mapping_chain(picture->mapping, step);
}
