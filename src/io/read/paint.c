#include "io/read/paint.h"

#include <string.h>

#include "base/maths.h"
#include "image/colour.h"
#include "image/desc.h"
#include "image/format.h"

typedef struct Canvas {
    const pxl_frame *frame;
    const PxFormat *format;
    int32_t weight[3][4]; /* Y, U and V from R, G, B and 1, in 16 fractional bits */
} Canvas;

static void find_weights(Canvas *canvas) {
    const pxl_desc desc = px_desc_resolve(&canvas->frame->desc);
    const PxColourSpace space = px_colour_space(desc.matrix, desc.range);
    double black[3], yuv[3];
    px_rgb_to_yuv(&space, (const double[3]){0}, black);
    for (size_t from = 0; from < 3; from++) {
        px_rgb_to_yuv(&space, (const double[3]){from == 0, from == 1, from == 2}, yuv);
        for (size_t to = 0; to < 3; to++) {
            canvas->weight[to][from] = px_round((yuv[to] - black[to]) * 65536);
            canvas->weight[to][3] = px_round(black[to] * 65536);
        }
    }
}

static uint32_t channel(uint32_t colour, uint32_t index) {
    return colour >> (16 - 8 * index) & 255;
}

/* In 16 fractional bits; below 2^25. */
static int32_t weigh(const Canvas *canvas, uint32_t colour, uint32_t component) {
    const int32_t *weight = canvas->weight[component];
    return weight[0] * (int32_t)channel(colour, 0) + weight[1] * (int32_t)channel(colour, 1) +
           weight[2] * (int32_t)channel(colour, 2) + weight[3];
}

static uint8_t luma(const Canvas *canvas, uint32_t colour) {
    return px_saturate((weigh(canvas, colour, 0) + 32768) >> 16);
}

static uint8_t *row_of(const Canvas *canvas, uint32_t plane, size_t y) {
    return canvas->frame->data[plane] + (ptrdiff_t)y * canvas->frame->stride[plane];
}

static void put_word(const PxFormat *format, uint8_t *to, uint32_t word) {
    to[format->big_endian] = (uint8_t)word;
    to[!format->big_endian] = (uint8_t)(word >> 8);
}

/* Sample `index` of a row of YUV. */
static void put_level(const PxFormat *format, uint8_t *row, size_t index, uint8_t level) {
    if (px_is_deep_yuv(format))
        put_word(format, row + 2 * index,
                 (uint32_t)level << (format->info.depth + format->low_zeros - 8));
    else
        row[index] = level;
}

/* Gray or Bayer. The row was zeroed. */
static void put_sample(const Canvas *canvas, uint8_t *row, size_t x, uint32_t level) {
    const PxFormat *format = canvas->format;
    const uint32_t sample = (level * ((1U << format->info.depth) - 1) + 127) / 255;
    if (format->packing == PX_PACKING_WORDS) {
        put_word(format, row + 2 * x, sample << canvas->frame->desc.shift);
    } else if (format->packing == PX_PACKING_MIPI) {
        const uint32_t low_bits = format->info.depth - 8U;
        const size_t place = x % format->group_pixels;
        uint8_t *group = row + x / format->group_pixels * format->group_bytes;
        group[place] = (uint8_t)(sample >> low_bits);
        group[format->group_pixels] |=
            (uint8_t)((sample & ((1U << low_bits) - 1)) << (place * low_bits));
    } else {
        row[x] = (uint8_t)sample;
    }
}

static void put_rgb(const PxFormat *format, uint8_t *to, uint32_t colour) {
    const uint32_t first = channel(colour, format->swapped ? 2 : 0), green = channel(colour, 1);
    const uint32_t last = channel(colour, format->swapped ? 0 : 2);
    if (format->packing == PX_PACKING_RGB_WORD) {
        const uint32_t greens = format->short_green ? 32 : 64;
        put_word(format, to,
                 ((first * 31 + 127) / 255 * greens + (green * (greens - 1) + 127) / 255) << 5 |
                     (last * 31 + 127) / 255);
        return;
    }
    memset(to, 255, format->group_bytes);
    to += format->alpha_first;
    to[0] = (uint8_t)first;
    to[1] = (uint8_t)green;
    to[2] = (uint8_t)last;
}

/* Everything but chroma. */
static void put_pixel(const Canvas *canvas, size_t x, size_t y, uint32_t colour) {
    const PxFormat *format = canvas->format;
    uint8_t *row = row_of(canvas, 0, y);
    if (format->info.family == PXL_FAMILY_RGB) {
        put_rgb(format, row + x * format->group_bytes, colour);
    } else if (format->info.family == PXL_FAMILY_BAYER) {
        const uint32_t place = (uint32_t)(x % 2 + y % 2 * 2) ^ format->bayer_phase;
        put_sample(canvas, row, x, channel(colour, (place + 1) / 2));
    } else if (format->info.family == PXL_FAMILY_GRAY) {
        put_sample(canvas, row, x, luma(canvas, colour));
    } else if (format->packing == PX_PACKING_YUV422) {
        row[2 * x + format->chroma_first] = luma(canvas, colour);
    } else {
        put_level(format, row, x, luma(canvas, colour));
    }
}

/* `x` and `y` count chroma cells; `component` is 0 for U and 1 for V. */
static void put_chroma(const Canvas *canvas, size_t x, size_t y, uint32_t component,
                       uint8_t level) {
    const PxFormat *format = canvas->format;
    const uint32_t order = component ^ format->swapped;
    if (format->packing == PX_PACKING_YUV422)
        row_of(canvas, 0, y)[4 * x + 2 * (size_t)order + !format->chroma_first] = level;
    else if (format->packing == PX_PACKING_SEMI_PLANAR)
        put_level(format, row_of(canvas, 1, y), 2 * x + order, level);
    else
        put_level(format, row_of(canvas, 1 + order, y), x, level);
}

/* The pixels that share a chroma sample. At an odd edge the last one stands in for the rest. */
static void paint_cell(const Canvas *canvas, PxPainter *painter, uint32_t cell_x, uint32_t cell_y) {
    const pxl_format_info *info = &canvas->format->info;
    const uint32_t width = canvas->frame->desc.width, height = canvas->frame->desc.height;
    const uint32_t shift = (uint32_t)info->chroma_shift_x + info->chroma_shift_y;
    int32_t sum[2] = {0, 0};
    for (uint32_t i = 0; i < 1U << shift; i++) {
        const uint32_t x = (cell_x << info->chroma_shift_x) + i % 2;
        const uint32_t y = PX_MIN((cell_y << info->chroma_shift_y) + i / 2, height - 1);
        const uint32_t colour =
            painter((int32_t)PX_MIN(x, width - 1), (int32_t)y, (int32_t)width, (int32_t)height);
        if (x < width || canvas->format->packing == PX_PACKING_YUV422)
            put_pixel(canvas, x, y, colour);
        sum[0] += weigh(canvas, colour, 1);
        sum[1] += weigh(canvas, colour, 2);
    }
    for (uint32_t i = 0; i < 2 && info->family == PXL_FAMILY_YUV; i++)
        put_chroma(canvas, cell_x, cell_y, i, px_saturate(((sum[i] >> shift) + 32768) >> 16));
}

void px_paint(const pxl_frame *frame, PxPainter *painter) {
    Canvas canvas = {frame, px_format(frame->desc.format)};
    const pxl_format_info *info = &canvas.format->info;
    find_weights(&canvas);
    for (uint32_t y = 0; y < px_shift_up(frame->desc.height, info->chroma_shift_y); y++) {
        if (canvas.format->packing == PX_PACKING_MIPI)
            memset(row_of(&canvas, 0, y), 0, pxl_plane_row_bytes(&frame->desc, 0));
        for (uint32_t x = 0; x < px_shift_up(frame->desc.width, info->chroma_shift_x); x++)
            paint_cell(&canvas, painter, x, y);
    }
}
