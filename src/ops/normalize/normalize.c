/* A first pass finds the extremes of each column in bands of rows, and a second one scales. */
#include "image/desc.h"
#include "ops/depth/depth.h"
#include "ops/op.h"

enum { BAND_ROWS = 32 };

static void extremes_row(const PxRows *rows) {
    const uint32_t taps = rows->node->in[0].taps;
    for (size_t x = 0; x < rows->count; x++) {
        uint32_t least = UINT16_MAX, most = 0;
        for (uint32_t tap = 0; tap < taps; tap++) {
            const uint32_t word = px_sample(rows->in[tap], x, 16, 0);
            least = PX_MIN(least, word);
            most = PX_MAX(most, word);
        }
        px_put_word(rows->out[0], x, least);
        px_put_word(rows->out[1], x, most);
    }
}
PX_KERNEL(extremes, extremes_row, 1, 0);

typedef struct Normalize {
    PxNode *scaler;
    uint32_t white;
} Normalize;

static const PxLevels BYTE_LEVELS = {0, UINT8_MAX};

static void set_levels(PxNode *node) {
    const Normalize *normalize = node->context;
    const uint16_t *lows = (const void *)node->out[0]->host;
    const uint16_t *highs = (const void *)node->out[1]->host;
    uint32_t least = UINT16_MAX, most = 0;
    for (size_t i = 0, count = (size_t)node->width * node->height; i < count; i++) {
        least = PX_MIN(least, lows[i]);
        most = PX_MAX(most, highs[i]);
    }
    const int32_t shift = normalize->scaler->value[PX_SAMPLE_SHIFT];
    least = PX_MIN(least >> shift, normalize->white);
    most = PX_MIN(most >> shift, normalize->white);
    px_set_rescale(normalize->scaler, (PxLevels){least, most - least}, BYTE_LEVELS);
}

static PxNode *add_extremes(PxGraph *graph, PxPicture picture) {
    if (px_picture_is_deep(&picture))
        px_picture_unpack(graph, &picture);
    else
        px_rescale(graph, &picture, BYTE_LEVELS, BYTE_LEVELS, 16);
    PxNode *node = px_add_node(graph, &px_extremes_kernel, picture.desc.width,
                               (picture.desc.height + BAND_ROWS - 1) / BAND_ROWS);
    PxPort *port = px_read(node, picture.view[0], 16);
    port->taps = BAND_ROWS;
    port->step = BAND_ROWS;
    port->border = PX_BORDER_CLAMP;
    for (uint32_t i = 0; i < 2; i++) {
        PxPlane *plane = px_write_words(graph, node).plane;
        plane->role = PX_PLANE_HOST;
        plane->host = px_graph_alloc(graph, plane->height, plane->row_bytes);
    }
    return node;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    (void)values;
    if (px_picture_family(picture) != PXL_FAMILY_GRAY)
        return px_fail(PXL_ERROR_USAGE, "it needs gray, not %s; put format=gray before it",
                       pxl_format_get(picture->desc.format)->name);
    Normalize *normalize = px_graph_alloc(graph, 1, sizeof *normalize);
    if (!normalize)
        return px_out_of_memory();
    PxNode *extremes = add_extremes(graph, *picture);
    extremes->finish = set_levels;
    extremes->context = normalize;
    normalize->white = px_white(&picture->desc);
    normalize->scaler = px_rescale(graph, picture, (PxLevels){0}, BYTE_LEVELS, 8);
    normalize->scaler->after = extremes;
    picture->desc.format = PXL_FORMAT_GRAY;
    picture->desc.range = PXL_RANGE_FULL;
    picture->desc = px_desc_resolve(&picture->desc);
    return PXL_OK;
}

const PxOp px_normalize_op = {
    "normalize",
    "Stretch gray of any depth to 8 bits, from its minimum to its maximum",
    NULL,
    0,
    PX_TAKES_DEEP | PX_TAKES_MOSAIC,
    plan};
