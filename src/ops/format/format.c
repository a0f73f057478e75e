/* The format stage: which conversions lead from one family, matrix and range to another. */
#include "image/desc.h"
#include "ops/depth/depth.h"
#include "ops/format/colour_kernels.h"
#include "ops/op.h"
#include "ops/planes/planes.h"

static void add_neutral_chroma(PxGraph *graph, PxPicture *picture, const pxl_format_info *to) {
    picture->view[PX_U] = picture->view[PX_V] =
        px_constant(graph, 128, px_shift_up(picture->desc.width, to->chroma_shift_x),
                    px_shift_up(picture->desc.height, to->chroma_shift_y));
    picture->view_count = 3;
    picture->chroma_shift_x = to->chroma_shift_x;
    picture->chroma_shift_y = to->chroma_shift_y;
}

static PxView change_luma_range(PxGraph *graph, PxView luma, const PxColourSpace *from,
                                const PxColourSpace *to) {
    const double gain = to->luma_scale / from->luma_scale;
    return px_levels(graph, luma, gain, to->black - gain * from->black);
}

static void to_rgb(PxGraph *graph, PxPicture *picture, PxConversion to) {
    /* RGB has neither matrix nor range, so those that are given describe the source. */
    const pxl_matrix matrix = to.matrix ? to.matrix : picture->desc.matrix;
    const pxl_range range = to.range ? to.range : picture->desc.range;
    const PxColourSpace from = px_colour_space(matrix, range);
    const pxl_family family = px_picture_family(picture);
    if (family == PXL_FAMILY_YUV) {
        px_yuv_picture_to_rgb(graph, picture, &from);
    } else if (family == PXL_FAMILY_GRAY) {
        px_picture_unpack(graph, picture);
        const PxColourSpace full = px_colour_space(matrix, PXL_RANGE_FULL);
        if (range == PXL_RANGE_LIMITED)
            picture->view[PX_Y] = change_luma_range(graph, picture->view[PX_Y], &from, &full);
        picture->view[PX_G] = picture->view[PX_B] = picture->view[PX_Y];
        picture->view_count = 3;
    } else if (picture->desc.format != to.format) {
        px_picture_unpack(graph, picture);
        picture->view_count =
            PX_MIN(picture->view_count, px_format(to.format)->group_bytes == 4 ? 4U : 3U);
    }
}

static void change_luma_and_chroma(PxGraph *graph, PxPicture *picture, PxConversion to) {
    const pxl_format_info *info = pxl_format_get(to.format);
    const PxColourSpace from = px_colour_space(picture->desc.matrix, picture->desc.range);
    const PxColourSpace space = px_colour_space(to.matrix, to.range);
    const bool has_chroma = px_picture_family(picture) == PXL_FAMILY_YUV;
    const bool new_matrix = has_chroma && to.matrix != picture->desc.matrix;
    const bool new_range = to.range != picture->desc.range;

    px_picture_unpack(graph, picture);
    PxView luma = picture->view[PX_Y];
    if (new_matrix) {
        PxPicture full = *picture;
        px_picture_resample_chroma(graph, &full, 0, 0);
        luma = px_rematrix(graph, full.view, PX_Y, &from, &space);
    } else if (new_range) {
        luma = change_luma_range(graph, luma, &from, &space);
    }

    if (info->family == PXL_FAMILY_GRAY) {
        picture->view_count = 1;
        picture->chroma_shift_x = picture->chroma_shift_y = 0;
    } else if (!has_chroma) {
        add_neutral_chroma(graph, picture, info);
    } else {
        px_picture_resample_chroma(graph, picture, info->chroma_shift_x, info->chroma_shift_y);
        const PxPicture before = *picture;
        const double gain = space.u_scale / from.u_scale;
        for (uint32_t i = PX_U; i <= PX_V; i++) {
            if (new_matrix)
                picture->view[i] = px_rematrix(graph, before.view, i, &from, &space);
            else if (new_range)
                picture->view[i] = px_levels(graph, before.view[i], gain, 128 * (1 - gain));
        }
    }
    picture->view[PX_Y] = luma;
}

/* Converts between 8-bit gray, YUV and RGB. */
static void convert_bytes(PxGraph *graph, PxPicture *picture, PxConversion to) {
    const pxl_format_info *info = pxl_format_get(to.format);
    if (to.chroma)
        picture->desc.chroma = to.chroma;

    if (info->family == PXL_FAMILY_RGB) {
        to_rgb(graph, picture, to);
    } else if (px_picture_family(picture) == PXL_FAMILY_RGB) {
        if (!to.range)
            to.range = info->family == PXL_FAMILY_YUV ? PXL_RANGE_LIMITED : PXL_RANGE_FULL;
        const PxColourSpace space = px_colour_space(to.matrix, to.range);
        px_rgb_picture_to_yuv(graph, picture, &space, info);
    } else {
        to.matrix = to.matrix ? to.matrix : picture->desc.matrix;
        to.range = to.range ? to.range : picture->desc.range;
        if (to.format != picture->packed_as || to.matrix != picture->desc.matrix ||
            to.range != picture->desc.range)
            change_luma_and_chroma(graph, picture, to);
    }
    picture->desc.format = to.format;
    picture->desc.matrix = to.matrix;
    picture->desc.range = to.range;
    picture->desc = px_desc_resolve(&picture->desc);
    if (px_format(to.format)->packing == PX_PACKING_RGB_WORD) /* later stages see the lost bits */
        px_picture_pack(graph, picture);
}

static pxl_status to_mosaic(PxGraph *graph, PxPicture *picture, pxl_format format) {
    const PxFormat *from = px_format(picture->desc.format);
    const char *name = pxl_format_get(format)->name;
    if (from->info.family != PXL_FAMILY_BAYER)
        return px_fail(PXL_ERROR_USAGE,
                       "cannot make %s from %s; describe a mosaic with --in-format instead", name,
                       from->info.name);
    const pxl_format same_order = px_bayer_with_phase(format, from->bayer_phase);
    if (format != same_order)
        return px_fail(PXL_ERROR_USAGE,
                       "cannot make %s from %s, whose order differs; write %s, or crop a row or "
                       "column off",
                       name, from->info.name, pxl_format_get(same_order)->name);
    px_picture_set_depth(graph, picture, format, px_full_white(format));
    return PXL_OK;
}

static void to_deep_gray(PxGraph *graph, PxPicture *picture, PxConversion to) {
    if (px_picture_family(picture) != PXL_FAMILY_GRAY)
        convert_bytes(graph, picture,
                      (PxConversion){PXL_FORMAT_GRAY, to.matrix, .chroma = to.chroma});
    if (to.matrix)
        picture->desc.matrix = to.matrix;
    px_picture_set_deep_range(graph, picture, to.format, to.range ? to.range : picture->desc.range);
}

pxl_status px_picture_convert(PxGraph *graph, PxPicture *picture, PxConversion to) {
    const pxl_format_info *info = pxl_format_get(to.format);
    if (info->family == PXL_FAMILY_TENSOR)
        return px_fail(PXL_ERROR_USAGE, "only the tensor stage makes %s", info->name);
    px_picture_narrow_yuv(graph, picture);
    if (info->family == PXL_FAMILY_BAYER)
        return to_mosaic(graph, picture, to.format);
    if (px_picture_family(picture) == PXL_FAMILY_BAYER)
        PX_TRY(px_picture_develop(graph, picture));
    const pxl_format asked = to.format;
    if (px_is_deep_yuv(px_format(asked))) {
        to.format = (pxl_format)px_format(asked)->plain;
    } else if (info->depth > 8) {
        to_deep_gray(graph, picture, to);
        return PXL_OK;
    }
    if (px_picture_is_deep(picture)) {
        if (to.range && info->family != PXL_FAMILY_RGB && to.range != picture->desc.range)
            px_picture_set_deep_range(graph, picture, PXL_FORMAT_GRAY16, to.range);
        px_picture_set_depth(graph, picture, PXL_FORMAT_GRAY, UINT8_MAX);
    }
    convert_bytes(graph, picture, to);
    if (asked != to.format)
        px_picture_widen_yuv(graph, picture, asked);
    return PXL_OK;
}

void px_picture_narrow(PxGraph *graph, PxPicture *picture) {
    px_graph_note(graph,
                  "%s takes 8 bits, so %s was scaled down and depth is lost; write format=gray or "
                  "normalize before it to choose how",
                  graph->stage, pxl_format_get(picture->desc.format)->name);
    px_picture_set_depth(graph, picture, PXL_FORMAT_GRAY, UINT8_MAX);
}

pxl_status px_picture_take_luma(PxGraph *graph, PxPicture *picture) {
    PX_TRY(px_picture_convert(graph, picture, (PxConversion){.format = PXL_FORMAT_GRAY}));
    px_picture_unpack(graph, picture);
    picture->desc.range = PXL_RANGE_FULL;
    return PXL_OK;
}

enum { FORMAT, MATRIX, RANGE, CHROMA };

/* The words are in the order of the public enums. Those start at 1, as their 0 is the default. */
static const PxParam params[] = {
    [FORMAT] = {"to", "the new pixel format", .kind = PX_PARAM_FORMAT},
    [MATRIX] = {"matrix", "of the result; towards RGB, of the source", "", .words = "601|709"},
    [RANGE] = {"range", "of the result; towards RGB, of the source", "", .words = "limited|full"},
    [CHROMA] = {"chroma", "upsampling: linear from JPEG, else nearest", "",
                .words = "nearest|linear"},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const PxConversion to = {
        .format = values[FORMAT].format,
        .matrix = (pxl_matrix)(values[MATRIX].word + 1),
        .range = values[RANGE].present ? (pxl_range)(values[RANGE].word + 1)
                                       : values[FORMAT].format_range,
        .chroma = (pxl_chroma)(values[CHROMA].word + 1),
    };
    return px_picture_convert(graph, picture, to);
}

const PxOp px_format_op = {
    "format",         "Convert to another pixel format, matrix or range", params,
    PX_COUNT(params), PX_SCALE_FREE | PX_TAKES_DEEP | PX_TAKES_MOSAIC,    plan};
