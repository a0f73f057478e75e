#include "ops/text/paint.h"

#include <string.h>

#include "base/maths.h"
#include "ops/text/font.h"
#include "ops/text/overlay.h"

/* Each glyph has one dot of black above it and to its left, and the whole box has a black border.
 */
enum { ADVANCE = PX_GLYPH_WIDTH + 1, LINE = PX_GLYPH_HEIGHT + 1 };

typedef struct Box {
    int32_t x, y, width, height;
} Box;

/* Every sample that the box touches, as far as the layer reaches. */
static void fill(const PxLayer *layer, Box box, uint8_t level) {
    const PxPlane *plane = layer->plane;
    const int32_t width = (int32_t)plane->row_bytes, height = (int32_t)plane->height;
    const int32_t left = px_clamp(box.x >> layer->shift_x, 0, width);
    const int32_t right = px_clamp(((box.x + box.width - 1) >> layer->shift_x) + 1, 0, width);
    const int32_t bottom = PX_MIN(((box.y + box.height - 1) >> layer->shift_y) + 1, height);
    for (int32_t y = PX_MAX(box.y >> layer->shift_y, 0); y < bottom && left < right; y++)
        memset(plane->host + (size_t)y * plane->row_bytes + left, level, (size_t)(right - left));
}

static void paint_glyph(const PxCanvas *canvas, uint8_t glyph, int32_t x, int32_t y) {
    const int32_t dot = canvas->dot;
    for (int32_t row = 0; row < PX_GLYPH_HEIGHT; row++)
        for (int32_t column = 0; column < PX_GLYPH_WIDTH; column++)
            if (px_glyph_dot(glyph, (uint32_t)column, (uint32_t)row))
                fill(&canvas->letters, (Box){x + column * dot, y + row * dot, dot, dot},
                     canvas->white);
}

static void paint_line(const PxCanvas *canvas, const uint8_t *glyphs, int32_t count, int32_t y) {
    const int32_t dot = canvas->dot;
    Box box = {canvas->x, y, (count * ADVANCE + 1) * dot, (LINE + 1) * dot};
    if (canvas->x < 0)
        box.x += (int32_t)canvas->letters.plane->row_bytes + 1 - box.width;
    fill(&canvas->letters, box, canvas->letters.box);
    if (canvas->backing.plane)
        fill(&canvas->backing, box, canvas->backing.box);
    for (int32_t i = 0; i < count; i++)
        paint_glyph(canvas, glyphs[i], box.x + (i * ADVANCE + 1) * dot, y + dot);
}

static void clear(const PxPlane *plane) {
    if (plane)
        memset(plane->host, PX_CLEAR, (size_t)plane->row_bytes * plane->height);
}

int32_t px_caption_height(const PxCaption *caption) {
    int32_t lines = 1;
    for (const uint8_t *glyph = caption->glyphs; *glyph != 0; glyph++)
        lines += *glyph == '\n';
    return lines * LINE + 1;
}

void px_paint_caption(const PxCanvas *canvas, const PxCaption *caption) {
    clear(canvas->letters.plane);
    clear(canvas->backing.plane);
    const uint8_t *line = caption->glyphs;
    for (int32_t y = canvas->y; *line != 0; y += LINE * canvas->dot) {
        const size_t count = strcspn((const char *)line, "\n");
        if (count > 0)
            paint_line(canvas, line, (int32_t)count, y);
        line += count + (line[count] == '\n');
    }
}
