/* YUV to RGB. One kernel also unpacks and packs, since this is the hottest chain of all. */
#include <string.h>

#include "base/maths.h"
#include "ops/format/colour_kernels.h"
#include "ops/format/rgb565.h"

typedef struct Component {
    const uint8_t *first;
    size_t step;
} Component;

PX_INLINE void locate(const PxRows *rows, PxYuvSource source, Component *luma,
                      Component chroma[2]) {
    const size_t luma_at = source == PX_YUV_CHROMA_FIRST;
    *luma = (Component){rows->in[0] + luma_at, source >= PX_YUV_LUMA_FIRST ? 2 : 1};
    for (size_t i = 0; i < 2; i++) {
        if (source >= PX_YUV_LUMA_FIRST)
            chroma[i] = (Component){rows->in[0] + 1 - luma_at + 2 * i, 4};
        else if (source == PX_YUV_CHROMA_PAIRS)
            chroma[i] = (Component){rows->in[1] + i, 2};
        else
            chroma[i] = (Component){rows->in[1 + i], 1};
    }
}

/* Each term is Q6 and fits 16 bits. Their sum may not, but then it clamps to 255 either way. */
PX_INLINE void convert(const PxRows *rows, PxRgbTarget target) {
    const PxYuvSource source = (PxYuvSource)rows->node->shape[PX_YUV_SOURCE];
    const bool crossed = rows->node->shape[PX_YUV_CROSSED];
    const size_t halved = source != PX_YUV_FULL_PLANES;
    int32_t k[PX_YUV_SECOND + 1];
    memcpy(k, rows->node->value, sizeof k);
    Component luma, chroma[2];
    locate(rows, source, &luma, chroma);
    const Component first = chroma[crossed], second = chroma[!crossed];

    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x++, out += target) {
        const int32_t a = (first.first[(x >> halved) * first.step] - 128) * 256;
        const int32_t b = (second.first[(x >> halved) * first.step] - 128) * 256;
        const int32_t y =
            (luma.first[x * luma.step] * k[PX_YUV_LUMA_GAIN] >> 1) - k[PX_YUV_LUMA_BIAS] + 32;
        const uint8_t channel[3] = {
            px_saturate((y + px_mul_q15(a, k[PX_YUV_FIRST])) >> 6),
            px_saturate((y + px_mul_q15(a, k[PX_YUV_GREEN_FIRST]) +
                         px_mul_q15(b, k[PX_YUV_GREEN_SECOND])) >>
                        6),
            px_saturate((y + px_mul_q15(b, k[PX_YUV_SECOND])) >> 6),
        };
        if (target == PX_RGB_565) {
            px_store_rgb565(out, channel[0], channel[1], channel[2]);
        } else if (target == PX_RGB_PLANES) {
            out[0] = channel[0], rows->out[1][x] = channel[1], rows->out[2][x] = channel[2];
        } else {
            out[0] = channel[0], out[1] = channel[1], out[2] = channel[2];
            if (target == PX_RGB_32)
                out[3] = 255;
        }
    }
}

static void convert_row(const PxRows *rows) {
    const int32_t target = rows->node->shape[PX_YUV_TARGET];
    if (target == PX_RGB_PLANES)
        convert(rows, PX_RGB_PLANES);
    else if (target == PX_RGB_565)
        convert(rows, PX_RGB_565);
    else if (target == PX_RGB_24)
        convert(rows, PX_RGB_24);
    else
        convert(rows, PX_RGB_32);
}
PX_POINT_KERNEL(yuv_to_rgb, convert_row, 2);

/* Chooses how much of the unpacking and upsampling the kernel does itself. */
static PxYuvSource prepare_source(PxGraph *graph, PxPicture *picture) {
    if (!graph->fuse || picture->desc.chroma == PXL_CHROMA_LINEAR)
        px_picture_resample_chroma(graph, picture, 0, 0);
    const PxFormat *packed = px_format(picture->packed_as);
    if (packed && packed->packing == PX_PACKING_YUV422)
        return packed->chroma_first ? PX_YUV_CHROMA_FIRST : PX_YUV_LUMA_FIRST;
    if (packed && packed->packing == PX_PACKING_SEMI_PLANAR && picture->chroma_shift_x)
        return PX_YUV_CHROMA_PAIRS;
    px_picture_unpack(graph, picture);
    return picture->chroma_shift_x ? PX_YUV_HALF_PLANES : PX_YUV_FULL_PLANES;
}

void px_yuv_picture_to_rgb(PxGraph *graph, PxPicture *picture, const PxColourSpace *from) {
    const PxYuvSource source = prepare_source(graph, picture);
    const PxFormat *packed = px_format(picture->packed_as);
    PxNode *node =
        px_add_node(graph, &px_yuv_to_rgb_kernel, picture->desc.width, picture->desc.height);
    node->shape[PX_YUV_SOURCE] = (int32_t)source;
    node->shape[PX_YUV_TARGET] = PX_RGB_PLANES;
    node->shape[PX_YUV_CROSSED] = packed && !packed->swapped; /* red is first, and needs V */
    node->value[PX_YUV_LUMA_GAIN] = px_round(128 / from->luma_scale);
    node->value[PX_YUV_LUMA_BIAS] = px_round(from->black * node->value[PX_YUV_LUMA_GAIN] / 2);
    node->value[PX_YUV_FIRST] = px_round(8192 / from->v_scale);
    node->value[PX_YUV_GREEN_FIRST] = px_round(-8192 * from->red / from->green / from->v_scale);
    node->value[PX_YUV_GREEN_SECOND] = px_round(-8192 * from->blue / from->green / from->u_scale);
    node->value[PX_YUV_SECOND] = px_round(8192 / from->u_scale);

    px_read(node, picture->view[0], source >= PX_YUV_LUMA_FIRST ? 16 : 8);
    for (uint32_t i = picture->view_count - 1; i > 0; i--) {
        const PxView chroma = picture->chroma_shift_y
                                  ? px_view_double_rows(picture->view[i], node->height)
                                  : picture->view[i];
        px_read(node, chroma, source == PX_YUV_HALF_PLANES ? 4 : 8);
    }
    for (uint32_t i = PX_R; i <= PX_B; i++)
        picture->view[i] = px_write(graph, node, 8);
    picture->view_count = 3;
    picture->packed_as = PXL_FORMAT_NONE;
    picture->chroma_shift_x = picture->chroma_shift_y = 0;
}

static void put_blue_first(PxNode *node, const PxNode *red_first) {
    for (uint32_t i = PX_YUV_FIRST; i <= PX_YUV_SECOND; i++)
        node->value[i] = red_first->value[PX_YUV_FIRST + PX_YUV_SECOND - i];
    if (node->input_count == 3) {
        node->in[1] = red_first->in[2];
        node->in[2] = red_first->in[1];
    } else {
        node->shape[PX_YUV_CROSSED] = !red_first->shape[PX_YUV_CROSSED];
    }
}

bool px_fuse_rgb_packing(PxGraph *graph, const PxPicture *picture, PxView *packed) {
    /* An upside-down picture fuses too: the flip moves to the result. */
    const bool flipped = picture->view[0].row_step < 0;
    PxView planes[PXL_MAX_PLANES] = {picture->view[0]};
    for (uint32_t i = 0; i < picture->view_count; i++)
        planes[i] = flipped ? px_view_upside_down(picture->view[i]) : picture->view[i];
    const PxNode *planar = px_sole_producer(planes, picture->view_count);
    const PxFormat *format = px_format(picture->desc.format);
    if (!graph->fuse || !planar || planar->kernel != &px_yuv_to_rgb_kernel || format->alpha_first ||
        format->big_endian || format->short_green)
        return false;

    PxNode *node = px_add_node(graph, planar->kernel, planar->width, planar->height);
    node->stage = planar->stage;
    node->input_count = planar->input_count;
    memmove(node->in, planar->in, sizeof node->in);
    memmove(node->shape, planar->shape, sizeof node->shape);
    memmove(node->value, planar->value, sizeof node->value);
    node->shape[PX_YUV_TARGET] = format->group_bytes;
    if (format->swapped)
        put_blue_first(node, planar);
    *packed = px_write(graph, node, 8U * format->group_bytes);
    if (flipped)
        *packed = px_view_upside_down(*packed);
    return true;
}
