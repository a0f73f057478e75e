/* The demosaic and isp stages: from their values to the kernels' constants. */
#include "ops/demosaic/demosaic.h"

#include "image/desc.h"
#include "image/mapping.h"
#include "ops/op.h"

enum { METHOD, BLACK, BALANCE, MATRIX, GAMMA, DEFECTS, SHADING, GAIN, PARAM_COUNT };

/* Three weights of 5 in Q12, on 15 bits of light, just fit a 32-bit sum. Below a gamma of 0.4 an
 * octave of the curve is no longer close to a parabola. */
#define PARAMS(method, balance, gamma)                                                             \
    {                                                                                              \
        [METHOD] = {"method", "malvar is sharper; half makes one pixel of each 2x2", method,       \
                    .words = "bilinear|malvar|half"},                                              \
        [BLACK] = {"black",   "the sample that means no light, in the sensor's units",             \
                   "0",       .max = UINT16_MAX - 1,                                               \
                   .step = 1, .is_black_level = true},                                             \
        [BALANCE] = {"wb",                                                                         \
                     "white balance: a gain for each colour",                                      \
                     balance,                                                                      \
                     .words = "auto",                                                              \
                     .form = "R/G/B",                                                              \
                     .max = 32},                                                                   \
        [MATRIX] = {"ccm",                                                                         \
                    "the colour matrix: nine numbers, row by row",                                 \
                    "1/0/0/0/1/0/0/0/1",                                                           \
                    .form = "RR/RG/RB/GR/GG/GB/BR/BG/BB",                                          \
                    .min = -5,                                                                     \
                    .max = 5},                                                                     \
        [GAMMA] = {"gamma",    "the curve: light to the power of 1/gamma",                         \
                   gamma,      .words = "srgb",                                                    \
                   .min = 0.4, .max = 10},                                                         \
        [DEFECTS] = {"defects",                                                                    \
                     "replace a sample this far beyond all its neighbours, in the sensor's units", \
                     "", .max = UINT16_MAX, .step = 1},                                            \
        [SHADING] = {"shading", "a flat field to divide by: a mosaic, or a picture of any size",   \
                     "", .kind = PX_PARAM_STILL},                                                  \
        [GAIN] = {"gain", "digital gain, on linear light", "1", .max = 64},                        \
    }
static const PxParam demosaic_params[] = PARAMS("bilinear", "1/1/1", "1");
static const PxParam isp_params[] = PARAMS("malvar", "auto", "srgb");

static bool is_word(const PxValue *value) {
    return value->word >= 0;
}

static bool is_identity(const PxValue *matrix) {
    for (uint32_t i = 0; i < matrix->count; i++)
        if (px_abs(matrix->number[i] - (i % 4 == 0)) > 0)
            return false;
    return true;
}

/* `white` is the level that full light gets after the matrix. Running sums are rounded, so that
 * gray stays gray. */
static void set_matrix(PxNode *node, const double matrix[9], double white) {
    const double scale = white / PX_LIGHT_WHITE * (1 << PX_MATRIX_SHIFT);
    for (size_t row = 0; row < 3; row++) {
        double exact = 0;
        int32_t given = 0;
        for (size_t i = 3 * row; i < 3 * row + 3; i++) {
            exact += matrix[i];
            node->value[PX_DEMOSAIC_MATRIX + i] = px_round(exact * scale) - given;
            given += node->value[PX_DEMOSAIC_MATRIX + i];
        }
    }
}

static double exponent_of(const PxValue *gamma) {
    return 1 / (is_word(gamma) ? 2.4 : gamma->number[0]);
}

static uint8_t level_of(const PxValue *gamma, double light) {
    double level = px_pow(light, exponent_of(gamma));
    if (is_word(gamma))
        level = light <= 0.0031308 ? 12.92 * light : 1.055 * level - 0.055;
    return px_saturate(px_round(255 * level));
}

/* `light` is where the highest octave of 16 bits ends, with white as 1. */
static void set_curve(PxNode *node, PxCurve *curve, const PxValue *gamma, double light) {
    for (size_t octave = 0; octave < PX_OCTAVES; octave++) {
        curve->top[octave] = level_of(gamma, light);
        light /= 2;
        curve->drop[octave] = (uint8_t)(curve->top[octave] - level_of(gamma, light));
    }
    /* The parabola through the ends and the middle of an octave. */
    const double exponent = exponent_of(gamma);
    const double middle = (1 - px_pow(0.75, exponent)) / (1 - px_pow(0.5, exponent));
    node->value[PX_CURVE_BEND] = px_round(16384 * (2 - 4 * middle));
    node->value[PX_CURVE_SLOPE] = node->value[PX_CURVE_BEND] - 16384;
    node->table[PX_DEMOSAIC_CURVE] = (PxTable){curve, sizeof *curve};
}

static pxl_status check_picture(const PxPicture *picture, uint32_t black) {
    const char *format = pxl_format_get(picture->desc.format)->name;
    if (px_picture_family(picture) != PXL_FAMILY_BAYER)
        return px_fail(PXL_ERROR_USAGE,
                       "it needs a Bayer frame, not %s; put it before stages that need colour, and "
                       "describe a mosaic with --in-format",
                       format);
    const uint32_t white = px_white(&picture->desc);
    if (black >= white)
        return px_fail(PXL_ERROR_USAGE,
                       "black cannot be %u; white is %u in %s, so it takes 0 to %u", black, white,
                       format, white - 1);
    return PXL_OK;
}

/* The nodes from the picture's samples to light, in which white is `white`. */
static pxl_status add_light(PxGraph *graph, const PxPicture *picture, const PxValue *values,
                            int32_t white, PxView *light) {
    const uint32_t black = px_unsigned(&values[BLACK], 0);
    PX_TRY(check_picture(picture, black));
    PxMosaicLevels *levels = px_graph_alloc(graph, 1, sizeof *levels);
    if (!levels)
        return px_out_of_memory();
    /* A gain below 1 lowers white instead, or clipped highlights would take on a colour. */
    const double gain = values[GAIN].number[0];
    *levels = (PxMosaicLevels){black, px_white(&picture->desc) - black,
                               px_format(picture->desc.format)->bayer_phase, PX_MAX(gain, 1)};
    const uint32_t threshold =
        values[DEFECTS].present ? px_unsigned(&values[DEFECTS], 0) : UINT16_MAX;
    if (values[SHADING].file)
        PX_TRY(px_flat_field(graph, picture, values[SHADING].file, black, threshold,
                             &levels->shading));
    PxPicture samples = *picture;
    if (values[DEFECTS].present)
        px_repair_defects(graph, &samples, threshold);

    PxNode *node = px_add_mosaic_levels(graph, &samples, levels, px_round(white * PX_MIN(gain, 1)));
    if (is_word(&values[BALANCE]))
        px_balance_automatically(graph, picture, node);
    else
        px_set_mosaic_gains(node, values[BALANCE].number);
    *light =
        levels->shading ? px_add_shading(graph, node, levels->shading) : px_view_of(node->out[0]);
    return PXL_OK;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const bool has_matrix = !is_identity(&values[MATRIX]);
    const bool has_curve = px_abs(exponent_of(&values[GAMMA]) - 1) > 0;
    PxView light = {0};
    PX_TRY(add_light(graph, picture, values,
                     has_matrix || has_curve ? PX_LIGHT_WHITE : PX_PLAIN_WHITE, &light));
    PxCurve *curve = px_graph_alloc(graph, 1, sizeof *curve);
    if (!curve)
        return px_out_of_memory();

    const PxDemosaicMethod method = (PxDemosaicMethod)values[METHOD].word;
    PxNode *node = px_add_demosaic_node(graph, light, method);
    node->shape[PX_DEMOSAIC_HAS_MATRIX] = has_matrix;
    node->shape[PX_DEMOSAIC_HAS_CURVE] = has_curve;
    node->value[PX_DEMOSAIC_PHASE] = px_format(picture->desc.format)->bayer_phase;
    set_matrix(node, values[MATRIX].number, 2 * (has_curve ? PX_LIGHT_WHITE : PX_PLAIN_WHITE));
    set_curve(node, curve, &values[GAMMA], has_matrix ? 1 : 2);

    for (uint32_t channel = PX_R; channel <= PX_B; channel++)
        picture->view[channel] = px_write(graph, node, 8);
    picture->view_count = 3;
    picture->packed_as = PXL_FORMAT_NONE;
    picture->desc.format = PXL_FORMAT_RGB24;
    picture->desc.shift = 0;
    picture->desc = px_desc_resolve(&picture->desc);
    const double scale = method == PX_HALF ? 0.5 : 1;
    px_picture_move(picture, node->width, node->height, px_mapping_scale(scale, scale, 0, 0));
    return PXL_OK;
}

enum { TRAITS = PX_TAKES_DEEP | PX_TAKES_MOSAIC };
const PxOp px_demosaic_op = {
    "demosaic",      "Bayer to RGB: black level, gains, interpolation, matrix and curve",
    demosaic_params, PARAM_COUNT,
    TRAITS,          plan};
const PxOp px_isp_op = {
    "isp",      "Bayer to a finished picture: demosaic with white balance and sRGB",
    isp_params, PARAM_COUNT,
    TRAITS,     plan};

pxl_status px_picture_develop(PxGraph *graph, PxPicture *picture) {
    /* These are isp's defaults. Word 0 is auto for the balance and srgb for the gamma. */
    static const PxValue defaults[PARAM_COUNT] = {
        [METHOD] = {.word = PX_MALVAR}, [GAIN] = {.number = {1}}};
    const char *stage = graph->stage;
    px_graph_note(graph,
                  "%s needs colour, so isp was applied to the %s mosaic; write isp or demosaic "
                  "before it to choose how",
                  stage, pxl_format_get(picture->desc.format)->name);
    graph->stage = px_isp_op.name;
    const pxl_status status = plan(graph, picture, defaults);
    graph->stage = stage;
    return status;
}
