/* Any bytes make a caption of known glyphs, whose lines do not depend on the time. */
#include <stdlib.h>
#include <string.h>

#include "ops/text/font.h"
#include "ops/text/paint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int64_t wall_clock_ns = 0;
    if (size < sizeof wall_clock_ns)
        return 0;
    memcpy(&wall_clock_ns, data, sizeof wall_clock_ns);
    char *text = strndup((const char *)data + sizeof wall_clock_ns, size - sizeof wall_clock_ns);
    if (!text)
        return 0;
    PxCaption caption, planned;
    px_write_caption(text, wall_clock_ns, &caption);
    px_write_caption(text, 0, &planned);
    for (const uint8_t *glyph = caption.glyphs; *glyph != 0; glyph++)
        if (*glyph != '\n' && (*glyph < ' ' || *glyph > PX_GLYPH_DEGREE))
            abort();
    const bool cut_off = caption.glyphs[PX_MAX_CAPTION - 1] || planned.glyphs[PX_MAX_CAPTION - 1];
    if (!cut_off && px_caption_height(&caption) != px_caption_height(&planned))
        abort();

    uint8_t pixels[37 * 19];
    PxPlane plane = {.row_bytes = 37, .height = 19, .host = pixels};
    const PxCanvas canvas = {
        .letters = {&plane}, .dot = 1 + data[0] % 128, .x = data[1] - 128, .y = data[2] - 128};
    px_paint_caption(&canvas, &caption);
    free(text);
    return 0;
}
