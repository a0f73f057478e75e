/* The first half of the vector demosaic kernel: interpolation. pixels.c has the formulas. */
#include "ops/demosaic/tone.h"

#if defined(__arm__)

void px_demosaic_armv7(const uint8_t *const rows[8], size_t count, const int16_t constants[12],
                       const PxCurve *curve, uint32_t method, uint32_t tone);

static void demosaic_row(const PxRows *rows) {
    const PxNode *node = rows->node;
    const uint32_t method = (uint32_t)node->shape[PX_DEMOSAIC_METHOD];
    const PxMosaicRow row = px_mosaic_row(node, method == PX_HALF ? 0 : rows->y);
    const uint8_t *pointers[8] = {[2] = rows->in[0],
                                  rows->in[1],
                                  [5] = rows->out[row.own],
                                  rows->out[PX_G],
                                  rows->out[row.absent]};
    if (method != PX_HALF) {
        /* Each tap starts at the leftmost sample that it gives. */
        const ptrdiff_t radius = method == PX_MALVAR ? 2 : 1;
        const uint8_t *const *centre = rows->in + radius;
        pointers[0] = centre[-radius];
        pointers[1] = centre[-1] - 2;
        pointers[2] = centre[0] - 2 * radius;
        pointers[3] = centre[1] - 2;
        pointers[4] = centre[radius];
    }
    int16_t constants[12] = {
        [3] = (int16_t)node->value[PX_CURVE_BEND], [7] = (int16_t)node->value[PX_CURVE_SLOPE]};
    PX_UNROLL
    for (uint32_t i = 0; i < 9; i++)
        constants[i + i / 3] =
            (int16_t)node->value[PX_DEMOSAIC_MATRIX + (row.own == PX_R ? i : 8 - i)];
    px_demosaic_armv7(
        pointers, rows->count, constants, node->table[PX_DEMOSAIC_CURVE].data,
        2 * method + row.parity,
        (uint32_t)(node->shape[PX_DEMOSAIC_HAS_MATRIX] + 2 * node->shape[PX_DEMOSAIC_HAS_CURVE]));
}

#else

/* The rows of a chunk that the three colours of a mosaic row go to. */
typedef struct Targets {
    uint16_t *own, *green, *absent;
} Targets;

PX_INLINE void store_colour(uint16_t *to, int32_t parity, vs at_own, vs at_green) {
    vline_store(to, parity ? at_green : at_own, parity ? at_own : at_green);
}

#define ACROSS(line, parity, reach) \
    vs_average(VLINE_AT(line, parity, -(reach)), VLINE_AT(line, parity, reach))
#define DOWN(above, below, parity, offset) \
    vs_average(VLINE_AT(above, parity, offset), VLINE_AT(below, parity, offset))

/* `own` is the parity of the samples that are not green. */
PX_INLINE void interpolate_as(const PxRows *rows, size_t x, size_t count, Targets to, bool malvar,
                              int32_t own) {
    const int32_t green = !own, radius = malvar ? 2 : 1;
    const uint16_t *in[5] = {NULL};
    PX_UNROLL
    for (int32_t tap = 0; tap <= 2 * radius; tap++)
        in[2 - radius + tap] = (const uint16_t *)(const void *)rows->in[tap] + x;
    for (size_t i = 0; i < count; i += VLINE_SAMPLES) {
        const vline above = vline_load(in[1] + i, 1), below = vline_load(in[3] + i, 1);
        const vs own_down = DOWN(above, below, own, 0);
        const vs own_corners = vs_average(DOWN(above, below, own, -1), DOWN(above, below, own, 1));
        const vs green_corners =
            vs_average(DOWN(above, below, green, -1), DOWN(above, below, green, 1));
        vs absent_at_green = DOWN(above, below, green, 0), absent_at_own = own_corners;

        const vline line = vline_load(in[2] + i, radius);
        const vs own_centre = VLINE_AT(line, own, 0), green_centre = VLINE_AT(line, green, 0);
        vs own_at_green = ACROSS(line, green, 1);
        vs green_at_own = vs_average(ACROSS(line, own, 1), own_down);
        if (malvar) {
            const vs own_far_across = ACROSS(line, own, 2), far_across = ACROSS(line, green, 2);
            const vline top = vline_load(in[0] + i, 0), bottom = vline_load(in[4] + i, 0);
            const vs far_down = DOWN(top, bottom, green, 0);
            const vs excess =
                vs_sub(own_centre, vs_average(own_far_across, DOWN(top, bottom, own, 0)));
            green_at_own = vs_add_clamp(green_at_own, VS_SAR(excess, 1));
            absent_at_own = vs_add_clamp(absent_at_own, VS_ADD_SAR(VS_SAR(excess, 1), excess, 2));

            const vs half = VS_SAR(vs_sub(green_centre, green_corners), 1);
            const vs across = vs_sub(vs_average(green_centre, far_down), far_across);
            const vs down = vs_sub(vs_average(green_centre, far_across), far_down);
            own_at_green = vs_add_clamp(own_at_green, VS_ADD_SAR(half, across, 2));
            absent_at_green = vs_add_clamp(absent_at_green, VS_ADD_SAR(half, down, 2));
        }
        store_colour(to.own + i, own, own_centre, own_at_green);
        store_colour(to.green + i, own, green_at_own, green_centre);
        store_colour(to.absent + i, own, absent_at_own, absent_at_green);
    }
}

PX_INLINE void read_cells(const PxRows *rows, size_t x, size_t count, Targets to, bool own_is_odd) {
    const uint16_t *top = (const uint16_t *)(const void *)rows->in[0] + 2 * x;
    const uint16_t *bottom = (const uint16_t *)(const void *)rows->in[1] + 2 * x;
    for (size_t i = 0; i < count; i += VEC_BYTES / 2) {
        const vw upper = vw_load_split(top + 2 * i), lower = vw_load_split(bottom + 2 * i);
        vs_store(to.own + i, own_is_odd ? upper.hi : upper.lo);
        vs_store(to.green + i,
                 own_is_odd ? vs_average(upper.lo, lower.hi) : vs_average(upper.hi, lower.lo));
        vs_store(to.absent + i, own_is_odd ? lower.lo : lower.hi);
    }
}

PX_INLINE void fill_chunk(const PxRows *rows, size_t x, size_t count, Targets to, int32_t parity) {
    const int32_t method = rows->node->shape[PX_DEMOSAIC_METHOD];
    if (method == PX_MALVAR)
        interpolate_as(rows, x, count, to, true, parity);
    else if (method == PX_BILINEAR)
        interpolate_as(rows, x, count, to, false, parity);
    else
        read_cells(rows, x, count, to, parity);
}

static void demosaic_row(const PxRows *rows) {
    const bool half = rows->node->shape[PX_DEMOSAIC_METHOD] == PX_HALF;
    const PxMosaicRow row = px_mosaic_row(rows->node, half ? 0 : rows->y);
    PxChunk chunk;
    const Targets to = {chunk.light[row.own], chunk.light[PX_G], chunk.light[row.absent]};
    for (size_t x = 0; x < rows->count; x += PX_CHUNK_PIXELS) {
        const size_t count = PX_MIN(rows->count - x, (size_t)PX_CHUNK_PIXELS);
        if (row.parity)
            fill_chunk(rows, x, count, to, 1);
        else
            fill_chunk(rows, x, count, to, 0);
        VEC_NAME(px_tone)(rows, &chunk, x, count);
    }
}

#endif

PX_VEC_VARIANT(demosaic, demosaic_row, VEC_BYTES);
