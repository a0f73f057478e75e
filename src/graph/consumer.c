/* The conversion that an output adds by itself. */
#include "graph/graph.h"

/* Higher for a format that loses less and costs less. */
static int32_t likeness(const pxl_format_info *have, const pxl_format_info *offer) {
    const bool same_subsampling = have->chroma_shift_x == offer->chroma_shift_x &&
                                  have->chroma_shift_y == offer->chroma_shift_y;
    if (have == offer)
        return 4;
    if (offer->depth > 8 || offer->family > PXL_FAMILY_RGB)
        return -1;
    if (have->family == offer->family)
        return have->family == PXL_FAMILY_YUV && same_subsampling ? 3 : 2;
    return offer->family == PXL_FAMILY_GRAY ? 0 : 1;
}

pxl_status px_fit_to_consumer(PxGraph *graph, PxPicture *picture, const pxl_accept *accept) {
    const pxl_desc *desc = &picture->desc;
    if (accept->matrix > PXL_MATRIX_709 || accept->range > PXL_RANGE_FULL)
        return px_fail(PXL_ERROR_USAGE, "accept has an unknown tag; zero the struct first");
    PxConversion to = {.format = desc->format};
    int32_t best = INT32_MIN;
    for (size_t i = 0; i < PX_COUNT(accept->formats) && accept->formats[i] != PXL_FORMAT_NONE;
         i++) {
        const pxl_format_info *offer = pxl_format_get(accept->formats[i]);
        if (!offer)
            return px_fail(PXL_ERROR_USAGE, "accept names an unknown format");
        const int32_t score = likeness(pxl_format_get(desc->format), offer);
        if (score > best) {
            best = score;
            to.format = accept->formats[i];
        }
    }

    const pxl_family family = pxl_format_get(to.format)->family;
    if (family == PXL_FAMILY_YUV)
        to.matrix = accept->matrix;
    if (family == PXL_FAMILY_YUV || family == PXL_FAMILY_GRAY)
        to.range = accept->range;
    if (to.format == desc->format && (!to.matrix || to.matrix == desc->matrix) &&
        (!to.range || to.range == desc->range))
        return PXL_OK;
    return px_picture_convert(graph, picture, to);
}
