/* The frame in which a picture passes from shared stages to the later ones. Its format only has to
 * give planes of the right sizes: red, green and blue travel as i444, for example. */
#include "image/desc.h"
#include "plan/planner.h"

static pxl_format format_of_views(const PxPicture *picture) {
    if (picture->packed_as != PXL_FORMAT_NONE)
        return picture->packed_as;
    if (picture->view_count == 1)
        return px_picture_is_deep(picture) ? PXL_FORMAT_GRAY16 : PXL_FORMAT_GRAY;
    if (px_picture_family(picture) != PXL_FAMILY_YUV || picture->chroma_shift_x == 0)
        return PXL_FORMAT_I444;
    return picture->chroma_shift_y ? PXL_FORMAT_I420 : PXL_FORMAT_I422;
}

pxl_status px_describe_handover(PxGraph *graph, PxPicture *picture, pxl_desc *handed) {
    /* No format has four planes. Packing RGB with alpha loses nothing. */
    if (picture->view_count > PX_ALPHA)
        px_picture_pack(graph, picture);
    *handed = px_desc_resolve(
        &(pxl_desc){format_of_views(picture), picture->desc.width, picture->desc.height});
    bool fits = !picture->deferred && px_picture_family(picture) != PXL_FAMILY_TENSOR &&
                pxl_format_get(handed->format)->planes == picture->view_count;
    for (uint32_t i = 0; fits && i < picture->view_count; i++)
        fits = picture->view[i].row_bytes == pxl_plane_row_bytes(handed, i) &&
               picture->view[i].height == pxl_plane_rows(handed, i);
    return fits ? PXL_OK
                : px_fail(PXL_ERROR_UNAVAILABLE, "no frame can hold the picture as it is here");
}
