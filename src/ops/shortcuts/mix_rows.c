/* A vertical resize at a ratio of small numbers has weights that fit a byte, and sums that fit 16
 * bits. */
#include "ops/shortcuts/kernels.h"
#include "ops/shortcuts/rules.h"

PX_SHORTCUT_KERNEL(mix_rows, .placeless = true);

static PxRowMix restate_row(const PxNode *node, size_t y) {
    const uint32_t taps = node->in[0].taps;
    const int16_t *given = (const int16_t *)node->table[PX_RESIZE_WEIGHTS].data + y * taps;
    int32_t weights[PX_MOST_MIXED_ROWS];
    for (uint32_t i = 0; i < taps; i++)
        weights[i] = given[i];
    PxRowMix mix = {.factor =
                        (int16_t)px_shrink_weights(weights, taps, node->value[PX_RESIZE_SHIFT])};
    for (uint32_t i = 0; i < taps; i++)
        mix.weights[i] = (uint8_t)weights[i];
    return mix;
}

/* Two rows from the middle tell whether the ratio is such. */
bool px_mix_rows(PxGraph *graph, const PxNode *resize) {
    const size_t height = resize->height;
    if (resize->in[0].taps > PX_MOST_MIXED_ROWS || restate_row(resize, height / 2).factor == 0 ||
        restate_row(resize, PX_MIN(height / 2 + 1, height - 1)).factor == 0)
        return false;
    PxRowMix *mixes = px_graph_alloc(graph, height, sizeof *mixes);
    for (size_t y = 0; mixes && y < height; y++)
        mixes[y] = restate_row(resize, y);
    PxNode *node = px_add_like(graph, &px_mix_rows_kernel, resize);
    node->table[PX_ROW_MIXES] = (PxTable){mixes, height * sizeof *mixes};
    px_take_over(graph, node, resize->out[0], 8);
    return true;
}
