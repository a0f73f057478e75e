/* Words that are described wrongly give a white picture, which looks like a fault of exposure. */
#include "io/read/white_check.h"

#include <stdio.h>

#include "base/maths.h"
#include "image/format.h"

enum { GRID = 24 };

static const char *other_byte_order(pxl_format format) {
    if (px_format(format)->big_endian)
        return pxl_format_get((pxl_format)px_format(format)->plain)->name;
    const PxFormat *other = NULL;
    for (uint32_t i = 1; (other = px_format((pxl_format)i)) != NULL; i++)
        if (other->big_endian && other->plain == format)
            return other->info.name;
    return NULL;
}

bool px_tell_of_samples_above_white(pxl_source *source, const pxl_frame *frame) {
    const pxl_desc *desc = &frame->desc;
    const PxFormat *format = px_format(desc->format);
    const uint32_t depth = format ? format->info.depth : 0;
    if (depth <= 8 || format->group_bytes != 2 || format->low_zeros != 0 || !frame->data[0])
        return false;
    uint32_t above = 0, bits = 0;
    for (size_t i = 0; i < (size_t)GRID * GRID; i++) {
        const ptrdiff_t y = (ptrdiff_t)(i / GRID * desc->height / GRID);
        const uint8_t *at =
            frame->data[0] + y * frame->stride[0] + i % GRID * desc->width / GRID * 2;
        const uint32_t word = at[format->big_endian] | (uint32_t)at[!format->big_endian] << 8;
        above += word >> desc->shift >> depth != 0;
        bits |= word;
    }
    if (above <= GRID * GRID / 2)
        return false;

    char advice[64] = "give a deeper --in-format";
    const char *other = other_byte_order(desc->format);
    const uint32_t spare = 16 - depth;
    if (bits % (1U << spare) == 0 && format->packing == PX_PACKING_WORDS)
        (void)snprintf(advice, sizeof advice, "they fit --in-shift %u", spare);
    else if (other && (bits & 255) << 8 >> desc->shift >> depth == 0)
        (void)snprintf(advice, sizeof advice, "they fit --in-format %s", other);
    px_source_note(source, "most samples lie above %u, the white of %s, and are clipped; %s",
                   (1U << depth) - 1, format->info.name, advice);
    return true;
}
