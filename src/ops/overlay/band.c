#include "ops/overlay/band.h"

#include "image/colour.h"
#include "ops/overlay/blend.h"

uint64_t px_lay_out_band(PxOverlayBand *band, uint32_t height) {
    const PxPicture *picture = band->picture;
    const uint32_t top = (uint32_t)PX_MAX(band->y, 0);
    const uint32_t bottom = PX_MIN((uint32_t)(band->y + (int32_t)height), picture->desc.height);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < picture->view_count; i++) {
        const uint32_t shift = px_picture_is_chroma(picture, i) ? picture->chroma_shift_y : 0;
        const uint32_t rows = px_shift_up(bottom, shift) - (top >> shift);
        const uint64_t blocks = (uint64_t)rows * px_blend_blocks(picture->view[i].row_bytes);
        const uint64_t plane = (uint64_t)rows * picture->view[i].row_bytes;
        band->view[i] = (PxOverlayRows){top >> shift, rows, (size_t)bytes, (size_t)(bytes + plane),
                                        (size_t)(bytes + 2 * plane)};
        bytes += 2 * plane + blocks;
    }
    return bytes;
}

/* The pixels of the frame that one sample belongs to. */
typedef struct Cell {
    int32_t left, top, right, bottom;
} Cell;

/* Adds up the still's red, green and blue over the cell, each weighted by alpha, and gives the sum
 * of the weights. A clear pixel's colour thus never shows. */
static uint32_t add_up(const PxOverlayBand *band, const pxl_frame *still, Cell cell,
                       uint32_t sums[3]) {
    const int32_t right = PX_MIN(cell.right - band->x, (int32_t)still->desc.width);
    const int32_t bottom = PX_MIN(cell.bottom - band->y, (int32_t)still->desc.height);
    uint32_t weight = 0;
    for (ptrdiff_t y = PX_MAX(cell.top - band->y, 0); y < bottom; y++) {
        for (ptrdiff_t x = PX_MAX(cell.left - band->x, 0); x < right; x++) {
            const uint8_t *pixel = still->data[0] + y * still->stride[0] + 4 * x;
            for (size_t i = 0; i < 3; i++)
                sums[i] += (uint32_t)pixel[i] * pixel[PX_ALPHA];
            weight += pixel[PX_ALPHA];
        }
    }
    return weight;
}

static void paint_component(const PxOverlayBand *band, const pxl_frame *still, uint32_t index,
                            const PxComponent *component, uint8_t *memory) {
    const PxPicture *picture = band->picture;
    const PxOverlayRows *view = &band->view[component->view];
    const bool chroma = px_picture_is_chroma(picture, index);
    const bool is_rgb = px_picture_family(picture) == PXL_FAMILY_RGB;
    const PxColourSpace space = px_colour_space(picture->desc.matrix, picture->desc.range);
    const uint32_t shift_x = chroma ? picture->chroma_shift_x : 0;
    const uint32_t shift_y = chroma ? picture->chroma_shift_y : 0;
    const uint32_t width = picture->desc.width,
                   row_bytes = picture->view[component->view].row_bytes;
    const uint32_t first = (uint32_t)PX_MAX(band->x, 0) >> shift_x;
    const uint32_t end =
        px_shift_up(PX_MIN((uint32_t)(band->x + (int32_t)still->desc.width), width), shift_x);
    for (size_t row = 0; row < view->rows; row++) {
        const uint32_t y = view->top + (uint32_t)row;
        for (uint32_t x = first; x < end; x++) {
            const Cell cell = {(int32_t)(x << shift_x), (int32_t)(y << shift_y),
                               (int32_t)PX_MIN((x + 1) << shift_x, width),
                               (int32_t)PX_MIN((y + 1) << shift_y, picture->desc.height)};
            uint32_t sums[3] = {0, 0, 0};
            const uint32_t weight = add_up(band, still, cell, sums);
            if (weight == 0)
                continue;
            const double share = 1.0 / weight;
            const double rgb[] = {sums[0] * share, sums[1] * share, sums[2] * share, 255};
            double yuv[3];
            if (!is_rgb)
                px_rgb_to_yuv(&space, rgb, yuv);
            const int32_t pixels = (cell.right - cell.left) * (cell.bottom - cell.top);
            const size_t byte = component->offset + (size_t)x * component->step;
            memory[view->ink + row * row_bytes + byte] =
                px_saturate(px_round(is_rgb ? rgb[index] : yuv[index]));
            memory[view->alpha + row * row_bytes + byte] =
                (uint8_t)px_round(band->opacity * weight / pixels);
            memory[view->marks + row * px_blend_blocks(row_bytes) + byte / PX_BLEND_BLOCK] = 1;
        }
    }
}

void px_paint_band(const pxl_frame *still, void *memory, const void *band) {
    PxComponent components[PXL_MAX_PLANES];
    const uint32_t count =
        px_picture_components(((const PxOverlayBand *)band)->picture, components);
    for (uint32_t i = 0; i < count; i++)
        paint_component(band, still, i, &components[i], memory);
}
