/* Samples from one depth, packing and range to another. */
#include "image/desc.h"
#include "ops/depth/depth.h"

PX_INLINE void rescale_as(const PxRows *rows, uint32_t bits) {
    const int32_t *k = rows->node->value;
    const uint32_t shift = (uint32_t)k[PX_SAMPLE_SHIFT];
    const uint32_t whole = (uint32_t)k[PX_RESCALE_WHOLE], bias = (uint32_t)k[PX_RESCALE_BIAS];
    const uint32_t high = (uint32_t)k[PX_RESCALE_HIGH], low = (uint32_t)k[PX_RESCALE_LOW];
    for (size_t x = 0; x < rows->count; x++) {
        const int32_t sample = (int32_t)px_sample(rows->in[0], x, bits, shift);
        const uint32_t v = (uint32_t)px_clamp(sample - k[PX_RESCALE_OFFSET], 0, k[PX_RESCALE_SPAN]);
        const uint32_t result = bias + v * whole + ((v * high + (v * low >> 16) + 32768) >> 16);
        if (rows->node->shape[PX_RESCALE_BITS] == 8)
            rows->out[0][x] = (uint8_t)result;
        else
            px_put_word(rows->out[0], x, result);
    }
}
PX_SAMPLE_CASES(rescale_row, rescale_as)
PX_POINT_KERNEL(rescale, rescale_row, PX_MIPI_GROUP);

PxNode *px_add_sample_node(PxGraph *graph, const PxKernel *kernel, const PxPicture *picture) {
    const pxl_desc *desc = &picture->desc;
    const uint32_t bits = picture->packed_as != PXL_FORMAT_NONE
                              ? px_sample_bits(picture->packed_as)
                              : (px_picture_is_deep(picture) ? 16 : 8);
    PxNode *node = px_add_node(graph, kernel, desc->width, desc->height);
    node->value[PX_SAMPLE_SHIFT] = (int32_t)desc->shift;
    px_read(node, picture->view[0], bits);
    return node;
}

PxView px_write_words(PxGraph *graph, PxNode *node) {
    PxView words = px_write(graph, node, 16);
    words.sample_bytes = 2;
    return words;
}

void px_set_rescale(PxNode *node, PxLevels from, PxLevels to) {
    /* Rounded up, so that ties go up. */
    const uint64_t ratio =
        from.span == 0 ? 0 : (to.span * (UINT64_C(1) << 32) + from.span - 1) / from.span;
    int32_t *k = node->value;
    k[PX_RESCALE_OFFSET] = (int32_t)from.start;
    k[PX_RESCALE_SPAN] = (int32_t)from.span;
    k[PX_RESCALE_WHOLE] = (int32_t)(ratio >> 32);
    k[PX_RESCALE_HIGH] = (int32_t)(ratio >> 16 & 0xffff);
    k[PX_RESCALE_LOW] = (int32_t)(ratio & 0xffff);
    k[PX_RESCALE_BIAS] = (int32_t)to.start;
}

PxNode *px_rescale(PxGraph *graph, PxPicture *picture, PxLevels from, PxLevels to, uint32_t bits) {
    PxNode *node = px_add_sample_node(graph, &px_rescale_kernel, picture);
    node->shape[PX_RESCALE_SCALES] = from.span != to.span || from.start + to.start != 0;
    node->shape[PX_RESCALE_BITS] = (int32_t)bits;
    px_set_rescale(node, from, to);
    picture->view[0] = bits == 8 ? px_write(graph, node, 8) : px_write_words(graph, node);
    picture->packed_as = PXL_FORMAT_NONE;
    picture->desc.shift = 0;
    return node;
}

PxView px_unpack_mipi(PxGraph *graph, const PxPicture *picture) {
    const PxLevels all = {0, UINT16_MAX};
    PxPicture words = *picture;
    px_rescale(graph, &words, all, all, 16);
    return words.view[0];
}

static void change_levels(PxGraph *graph, PxPicture *picture, PxLevels from, PxLevels to,
                          pxl_format format, uint32_t white) {
    px_rescale(graph, picture, from, to, pxl_format_get(format)->depth > 8 ? 16 : 8);
    picture->desc.format = format;
    picture->desc.max_value = white;
    picture->desc = px_desc_resolve(&picture->desc);
}

/* The levels of this format that stand for 0 to 255. Limited range is scaled by a shift, so that 16
 * to 235 become 64 to 940 at 10 bits. */
static PxLevels byte_levels(pxl_format format, uint32_t white, pxl_range range) {
    const bool shifts = range == PXL_RANGE_LIMITED && white == px_full_white(format);
    return (PxLevels){0, shifts ? 255U << (pxl_format_get(format)->depth - 8) : white};
}

void px_picture_set_depth(PxGraph *graph, PxPicture *picture, pxl_format format, uint32_t white) {
    const pxl_desc *desc = &picture->desc;
    /* Repacking at the same depth keeps every level, even those above the one that stands for 255.
     */
    const pxl_range range = white == px_white(desc) ? PXL_RANGE_FULL : desc->range;
    if (format != desc->format || white != px_white(desc) || desc->shift != 0)
        change_levels(graph, picture, byte_levels(desc->format, px_white(desc), range),
                      byte_levels(format, white, range), format, white);
}

void px_picture_set_deep_range(PxGraph *graph, PxPicture *picture, pxl_format format,
                               pxl_range range) {
    if (range != picture->desc.range) {
        const PxLevels full = {0, UINT16_MAX}, limited = {16 << 8, 219 << 8};
        const bool widens = range == PXL_RANGE_FULL;
        px_picture_set_depth(graph, picture, PXL_FORMAT_GRAY16, UINT16_MAX);
        change_levels(graph, picture, widens ? limited : full, widens ? full : limited,
                      PXL_FORMAT_GRAY16, UINT16_MAX);
        picture->desc.range = range;
    }
    px_picture_set_depth(graph, picture, format, px_full_white(format));
}
