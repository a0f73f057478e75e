#include "io/device/meter.h"

#include "image/desc.h"
#include "image/samples.h"

/* Of cells of 2x2. */
enum { GRID_COLUMNS = 32, GRID_ROWS = 16, SAMPLES = 4 * GRID_COLUMNS * GRID_ROWS };

/* Pixel x of a row is sample x * step + offset, shifted and masked. */
typedef struct Channel {
    uint32_t bits, step, offset, shift, mask;
    uint32_t black, white;
} Channel;

static Channel channel_of(const pxl_desc *desc, uint64_t black) {
    const PxFormat *format = px_format(desc->format);
    Channel channel = {px_sample_bits(desc->format),
                       1,
                       0,
                       desc->shift + format->low_zeros,
                       UINT16_MAX,
                       0,
                       px_white(desc)};
    if (format->packing == PX_PACKING_YUV422 || format->packing == PX_PACKING_INTERLEAVED) {
        channel.step = channel.bits / 8;
        channel.offset = channel.step == 2 ? format->chroma_first : 1U + format->alpha_first;
        channel.bits = 8;
    } else if (format->packing == PX_PACKING_RGB_WORD) {
        channel.shift = 5;
        channel.white = channel.mask = format->short_green ? 31 : 63;
    }
    if (desc->range == PXL_RANGE_LIMITED) {
        channel.black = 16U << (format->info.depth - 8);
        channel.white = 235U << (format->info.depth - 8);
    } else if (format->info.family == PXL_FAMILY_BAYER && black < channel.white) {
        channel.black = (uint32_t)black;
    }
    return channel;
}

PxReading px_meter_frame(const pxl_frame *frame, uint64_t black) {
    const pxl_desc desc = px_desc_resolve(&frame->desc);
    const Channel channel = channel_of(&desc, black);
    const bool big_endian = px_format(desc.format)->big_endian;
    const uint32_t span = channel.white - channel.black, high = channel.white - span / 16;
    uint32_t sum = 0, clipped = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        /* Each row of the grid starts at another column, so that upright stripes cannot hide. */
        const uint32_t row = i / 4 / GRID_COLUMNS, column = i / 4 % GRID_COLUMNS;
        const uint32_t across = column * GRID_ROWS + row * 7 % GRID_ROWS;
        const uint32_t left = across * (desc.width / 2) / (GRID_COLUMNS * GRID_ROWS) * 2;
        const uint32_t top = (2 * row + 1) * (desc.height / 2) / (2 * GRID_ROWS) * 2;
        const uint32_t x = PX_MIN(left + i % 2, desc.width - 1);
        const uint32_t y = PX_MIN(top + i / 2 % 2, desc.height - 1);
        uint32_t sample = px_sample(frame->data[0] + (ptrdiff_t)y * frame->stride[0],
                                    x * channel.step + channel.offset, channel.bits, 0);
        if (big_endian)
            sample = __builtin_bswap16((uint16_t)sample);
        sample = sample >> channel.shift & channel.mask;
        sum += PX_MIN(sample, channel.white);
        clipped += sample >= high;
    }
    const double level = ((double)sum / SAMPLES - channel.black) / span;
    return (PxReading){PX_MAX(level, 0), (double)clipped / SAMPLES};
}
