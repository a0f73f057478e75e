/* The only code that knows how components lie in a pixel format. */
#include "base/maths.h"
#include "ops/depth/depth.h"
#include "ops/format/colour_kernels.h"
#include "ops/planes/planes.h"

static void exchange(PxView *a, PxView *b) {
    const PxView held = *a;
    *a = *b;
    *b = held;
}

/* Between the order of components in memory and that of an unpacked picture, either way. */
static void reorder(const PxFormat *format, PxView *views) {
    if (format->swapped)
        exchange(&views[format->info.family == PXL_FAMILY_YUV ? PX_U : PX_R], &views[2]);
}

uint32_t px_picture_components(const PxPicture *picture, PxComponent components[PXL_MAX_PLANES]) {
    const PxFormat *format = px_format(picture->packed_as);
    const PxPacking packing = format ? format->packing : PX_PACKING_PLANAR;
    const uint32_t count = packing == PX_PACKING_PLANAR        ? picture->view_count
                           : packing == PX_PACKING_INTERLEAVED ? format->group_bytes
                                                               : 3;
    const uint32_t exchanged = px_picture_family(picture) == PXL_FAMILY_YUV ? PX_U : PX_R;
    for (uint32_t i = 0; i < count; i++) {
        const bool moves = format && format->swapped && (i == exchanged || i == 2);
        const uint32_t place = moves ? exchanged + 2 - i : i;
        if (packing == PX_PACKING_INTERLEAVED)
            components[i] = (PxComponent){0, (place + format->alpha_first) % 4, count};
        else if (packing == PX_PACKING_YUV422)
            components[i] = i == PX_Y ? (PxComponent){0, format->chroma_first, 2}
                                      : (PxComponent){0, 2 * place - 1 - format->chroma_first, 4};
        else if (packing == PX_PACKING_SEMI_PLANAR && i != PX_Y)
            components[i] = (PxComponent){1, place - 1, 2};
        else
            components[i] = (PxComponent){place, 0, 1};
    }
    return count;
}

void px_picture_unpack(PxGraph *graph, PxPicture *picture) {
    px_picture_make_little_endian(graph, picture);
    const PxFormat *format = px_format(picture->packed_as);
    if (!format)
        return;
    PxView *views = picture->view;
    if (format->packing == PX_PACKING_MIPI)
        views[0] = px_unpack_mipi(graph, picture);
    const pxl_family family = format->info.family;
    picture->packed_as = PXL_FORMAT_NONE;
    picture->view_count = family == PXL_FAMILY_GRAY || family == PXL_FAMILY_BAYER ? 1 : 3;
    switch (format->packing) {
    case PX_PACKING_RGB_WORD:
        px_unpack_rgb565(graph, views[0], format, views);
        break;
    case PX_PACKING_INTERLEAVED:
        picture->view_count = format->group_bytes;
        px_split(graph, views[0], picture->view_count, views);
        for (uint32_t i = 0; format->alpha_first && i < PX_ALPHA; i++)
            exchange(&views[i], &views[i + 1]);
        break;
    case PX_PACKING_YUV422:
        px_split(graph, views[0], 2, views);
        if (format->chroma_first)
            exchange(&views[0], &views[1]);
        views[PX_Y].row_bytes = picture->desc.width;
        px_split(graph, views[1], 2, &views[PX_U]);
        break;
    case PX_PACKING_SEMI_PLANAR:
        px_split(graph, views[1], 2, &views[PX_U]);
        break;
    default:
        break;
    }
    reorder(format, views);
}

static PxView pack_rgb(PxGraph *graph, PxPicture *picture, const PxFormat *format) {
    PxView *views = picture->view;
    PxView packed;
    if (px_fuse_rgb_packing(graph, picture, &packed))
        return packed;
    reorder(format, views);
    if (format->packing == PX_PACKING_RGB_WORD)
        return px_pack_rgb565(graph, views, format);
    if (picture->view_count < format->group_bytes)
        views[PX_ALPHA] = px_constant(graph, 255, picture->desc.width, picture->desc.height);
    for (uint32_t i = PX_ALPHA; format->alpha_first && i > 0; i--)
        exchange(&views[i], &views[i - 1]);
    return px_merge(graph, views, format->group_bytes);
}

static void pack_yuv(PxGraph *graph, PxPicture *picture, const PxFormat *format) {
    PxView *views = picture->view;
    px_picture_resample_chroma(graph, picture, format->info.chroma_shift_x,
                               format->info.chroma_shift_y);
    reorder(format, views);
    if (format->packing != PX_PACKING_PLANAR)
        views[1] = px_merge(graph, &views[PX_U], 2);
    if (format->packing == PX_PACKING_YUV422) {
        if (format->chroma_first)
            exchange(&views[0], &views[1]);
        views[0] = px_merge(graph, views, 2);
    }
}

void px_picture_pack(PxGraph *graph, PxPicture *picture) {
    if (picture->packed_as == picture->desc.format)
        return;
    const PxFormat *format = px_format(picture->desc.format);
    px_picture_unpack(graph, picture);
    if (format->info.family == PXL_FAMILY_RGB)
        picture->view[0] = pack_rgb(graph, picture, format);
    else if (format->info.family == PXL_FAMILY_YUV)
        pack_yuv(graph, picture, format);
    else if (format->packing == PX_PACKING_MIPI)
        picture->view[0] = px_pack_mipi(graph, picture->view[0], format->info.depth);
    else if (format->big_endian)
        picture->view[0] = px_swap_bytes(graph, picture->view[0]);
    picture->packed_as = picture->desc.format;
    picture->view_count = format->info.planes;
}
