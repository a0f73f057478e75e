/* Automatic white balance: the gray world, judged from a grid of cells. The grid is read from the
 * caller's frame before any kernel runs, so it needs no pass of its own and no back end can
 * affect it. */
#include "ops/demosaic/demosaic.h"
#include "ops/op.h"

enum {
    GRID_COLUMNS = 64,
    GRID_ROWS = 32,
    /* Red or blue further than this factor from green is the colour of a thing, not of light. */
    STRONGEST_CAST = 5,
    /* Each frame moves the balance 1/SMOOTHING of the way towards what it measured. */
    SMOOTHING = 8
};

/* The colour of the light, relative to green. Kept between frames. */
typedef struct Light {
    bool known;
    double red, blue;
} Light;
_Static_assert(sizeof(Light) <= PX_HOOK_BYTES, "the light fits a hook's state");

typedef struct PxMeter {
    Light *light;
    pxl_measures *measures;
    pxl_mapping to_stored;
    uint32_t cells_across, cells_down; /* of the picture */
    const uint8_t *shading;            /* as in PxMosaicLevels */
    uint32_t shading_width, shading_phase;
    /* Of the input, in its own units. */
    uint32_t bits, shift, phase;
    bool big_endian;
    int32_t black, dark, clipped; /* the last two count from black */
} PxMeter;

/* Adds the 2x2 cell whose top-left sample is (x, y) of the input, if it says anything. Green counts
 * twice, so the others are doubled. `first` is the index of the cell's first shading gain. */
static void add_cell(const PxMeter *meter, const pxl_frame *input, uint32_t x, uint32_t y,
                     size_t first, uint32_t sums[3]) {
    int32_t cell[4]; /* red, green, green, blue */
    PX_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t column = x + i % 2, row = y + i / 2;
        const uint8_t *samples = input->data[0] + (ptrdiff_t)row * input->stride[0];
        uint32_t sample = px_sample(samples, column, meter->bits, 0);
        if (meter->big_endian)
            sample = __builtin_bswap16((uint16_t)sample);
        const int32_t level = (int32_t)(sample >> meter->shift) - meter->black;
        if (level >= meter->clipped)
            return;
        cell[(column % 2 + 2 * (row % 2)) ^ meter->phase] = level;
    }
    const int32_t red = 2 * cell[0], green = cell[1] + cell[2], blue = 2 * cell[3];
    if (green <= 2 * meter->dark || PX_MAX(red, blue) > green * STRONGEST_CAST ||
        PX_MIN(red, blue) * STRONGEST_CAST < green)
        return;
    for (uint32_t i = 0; i < 4 && meter->shading; i++) {
        const size_t at = first + i % 2 + (size_t)(i / 2) * meter->shading_width;
        int32_t *level = &cell[i ^ meter->shading_phase];
        *level = *level * (int32_t)px_sample(meter->shading, at, 16, 0) >> PX_SHADING_SHIFT;
    }
    sums[PX_R] += 2 * (uint32_t)cell[0];
    sums[PX_G] += (uint32_t)(cell[1] + cell[2]);
    sums[PX_B] += 2 * (uint32_t)cell[3];
}

/* The sums stay below 2^31. Each row of the grid starts at another column, so that upright stripes
 * cannot hide between its points. */
static void add_grid(const PxMeter *meter, const pxl_frame *input, uint32_t sums[3]) {
    const uint32_t rows = PX_MIN(meter->cells_down, (uint32_t)GRID_ROWS);
    const uint32_t columns = PX_MIN(meter->cells_across, (uint32_t)GRID_COLUMNS);
    const uint32_t step = (meter->cells_across << 8) / columns;
    const pxl_mapping *map = &meter->to_stored;
    for (uint32_t row = 0; row < rows; row++) {
        const uint32_t down = (2 * row + 1) * meter->cells_down / (2 * rows);
        double x = 1, y = 2.0 * down + 1; /* the centre of the row's first cell */
        pxl_mapping_apply(*map, &x, &y);
        const int32_t left = px_round(x) - 1, top = px_round(y) - 1;
        const int32_t x_step = 2 * px_round(map->xx), y_step = 2 * px_round(map->yx);
        for (uint32_t i = 0, at = row * 11 % GRID_ROWS * step / GRID_ROWS; i < columns;
             i++, at += step)
            add_cell(meter, input, (uint32_t)(left + (int32_t)(at >> 8) * x_step),
                     (uint32_t)(top + (int32_t)(at >> 8) * y_step),
                     2 * ((size_t)down * meter->shading_width + (at >> 8)), sums);
    }
}

static void balance(PxNode *node, const pxl_frame *input) {
    const PxMeter *meter = ((const PxMosaicLevels *)node->context)->meter;
    Light *light = meter->light;
    uint32_t sums[3] = {0};
    add_grid(meter, input, sums);
    if (sums[PX_G] > 0) {
        const double share = light->known ? 1.0 / SMOOTHING : 1;
        light->red += share * ((double)sums[PX_R] / sums[PX_G] - light->red);
        light->blue += share * ((double)sums[PX_B] / sums[PX_G] - light->blue);
        light->known = true;
    }
    /* No gain is below 1, or clipped highlights would take on a colour. */
    const double red = light->known ? light->red : 1, blue = light->known ? light->blue : 1;
    const double strongest = PX_MAX(PX_MAX(red, blue), 1);
    double *gains = meter->measures->balance;
    gains[PX_R] = strongest / red;
    gains[PX_G] = strongest;
    gains[PX_B] = strongest / blue;
    px_set_mosaic_gains(node, gains);
}

void px_balance_automatically(PxGraph *graph, const PxPicture *picture, PxNode *node) {
    PxMosaicLevels *levels = node->context;
    PxMeter *meter = levels->meter = px_graph_alloc(graph, 1, sizeof *meter);
    if (!meter)
        return;
    const pxl_desc *input = &graph->input;
    const int32_t white = (int32_t)px_white(input);
    const int32_t black = px_round((double)levels->black * white / px_white(&picture->desc));
    *meter = (PxMeter){
        .light = px_hook_state(graph),
        .measures = &graph->memory->measures,
        .to_stored = pxl_mapping_invert(picture->from_stored),
        .cells_across = picture->desc.width / 2,
        .cells_down = picture->desc.height / 2,
        .shading = levels->shading,
        .shading_width = picture->desc.width,
        .shading_phase = levels->phase,
        .bits = px_sample_bits(input->format),
        .shift = input->shift,
        .phase = px_format(input->format)->bayer_phase,
        .big_endian = px_format(input->format)->big_endian,
        .black = black,
        .dark = (white - black) / 256,
        /* Sensors saturate a little short of their largest number. */
        .clipped = (white - black) - (white - black) / 16,
    };
    node->prepare = balance;
    graph->hooks_read_input = true;
    graph->traits |= PX_MEASURES;
}
