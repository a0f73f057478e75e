/* The horizontal pass of a resize. */
#include "base/maths.h"
#include "ops/resize/passes.h"

PX_INLINE void resize_as(const PxRows *rows, bool near) {
    const PxNode *node = rows->node;
    const size_t taps = (size_t)node->shape[PX_RESIZE_TAPS];
    const int32_t shift = node->value[PX_RESIZE_SHIFT];
    const int16_t *weights = node->table[PX_RESIZE_WEIGHTS].data;
    const int32_t *first = node->table[PX_RESIZE_FIRST].data;
    for (size_t i = 0; i < rows->count; i++) {
        const size_t x = rows->x + i;
        const uint8_t *in = rows->in[0] + first[x];
        int32_t sum = 1 << (shift - 1);
        for (size_t tap = 0; tap < taps; tap++)
            sum += in[tap] * weights[near ? px_near_weight_index(x, tap, taps) : x * taps + tap];
        rows->out[0][i] = (uint8_t)(sum >> shift);
    }
}

static void near_row(const PxRows *rows) {
    resize_as(rows, true);
}
PX_KERNEL(resize_near, near_row, 1, 0);

static void far_row(const PxRows *rows) {
    resize_as(rows, false);
}
PX_KERNEL(resize_far, far_row, 1, 2);

/* Whether `bytes` from the start of each four outputs hold a pair of taps for them all. */
static bool starts_fit(const PxTaps *taps, size_t outputs, uint32_t bytes) {
    for (size_t x = 0; x < outputs; x++)
        if ((uint32_t)(taps->first[x] - taps->first[x & ~(size_t)3]) > bytes - 2)
            return false;
    return true;
}

static void make_shuffle(const PxTaps *taps, size_t x, uint8_t shuffle[4]) {
    shuffle[0] = (uint8_t)(taps->first[x] - taps->first[x & ~(size_t)3]);
    shuffle[2] = (uint8_t)(shuffle[0] + 1);
    shuffle[1] = shuffle[3] = 0x80; /* gives zero on both x86 and NEON */
}

/* A weight of 256 does not fit a byte. A sample that has it is mixed with itself instead. */
static void arrange_bytes(const PxTaps *taps, size_t outputs, uint8_t *table) {
    for (size_t x = 0; x < outputs; x++) {
        const int32_t start = taps->first[x] - taps->first[x & ~(size_t)3];
        const int32_t weight = taps->weights[2 * x + 1];
        uint8_t *pair = table + x / 8 * 32 + x % 8 * 2;
        pair[0] = (uint8_t)(start + (weight == 256));
        pair[1] = (uint8_t)(start + (weight != 0));
        pair[17] = (uint8_t)(weight % 256 == 0 ? 128 : weight);
        pair[16] = (uint8_t)(256 - pair[17]);
    }
}

/* Reorders the weights, and gives the shuffles. */
static PxTable arrange_near(PxGraph *graph, PxTaps *taps, size_t outputs) {
    int16_t *weights = px_graph_alloc(graph, outputs * taps->count, sizeof *weights);
    const bool in_bytes = taps->shift == PX_BILINEAR_SHIFT;
    uint8_t *shuffles = px_graph_alloc(graph, outputs, in_bytes ? 8 : 4);
    if (shuffles && in_bytes)
        arrange_bytes(taps, outputs, shuffles + 4 * outputs);
    for (size_t x = 0; weights && shuffles && x < outputs; x++) {
        for (size_t tap = 0; tap < taps->count; tap++)
            weights[px_near_weight_index(x, tap, taps->count)] =
                taps->weights[x * taps->count + tap];
        make_shuffle(taps, x, shuffles + 4 * x);
    }
    taps->weights = weights;
    return (PxTable){shuffles, 4 * outputs};
}

static PxTable arrange_far_pairs(PxGraph *graph, const PxTaps *taps, size_t outputs) {
    const bool shuffled = starts_fit(taps, outputs, 32);
    const size_t bytes = outputs * (shuffled ? 6 : 2);
    int16_t *weights = px_graph_alloc(graph, 1, bytes);
    for (size_t x = 0; weights && x < outputs; x++) {
        weights[x] = taps->weights[2 * x + 1];
        if (shuffled)
            make_shuffle(taps, x, (uint8_t *)(weights + outputs) + 4 * x);
    }
    return (PxTable){weights, bytes};
}

void px_resize_columns(PxGraph *graph, PxView *views, uint32_t count, const PxAxis *axis) {
    const size_t outputs = px_round_up(axis->size, PX_TAP_BLOCK);
    const int32_t shift = axis->filter == PX_FILTER_BILINEAR || axis->filter == PX_FILTER_NEAREST
                              ? PX_BILINEAR_SHIFT
                              : 0;
    PxTaps taps;
    if (count == 0 || px_axis_is_identity(axis) || !px_make_taps(graph, axis, 2, shift, &taps))
        return;
    const bool near = starts_fit(&taps, outputs, 16);
    PxTable lanes = {0};
    if (near)
        lanes = arrange_near(graph, &taps, outputs);
    else if (shift == PX_BILINEAR_SHIFT)
        lanes = arrange_far_pairs(graph, &taps, outputs);
    else if (!px_make_taps(graph, axis, 8, shift, &taps))
        return;

    for (uint32_t i = 0; i < count; i++) {
        PxNode *node = px_add_node(graph, near ? &px_resize_near_kernel : &px_resize_far_kernel,
                                   axis->size, views[i].height);
        node->counts_taps = true;
        node->shape[PX_RESIZE_TAPS] = (int32_t)taps.count;
        node->value[PX_RESIZE_SHIFT] = taps.shift;
        node->table[PX_RESIZE_WEIGHTS] =
            (PxTable){taps.weights, sizeof(int16_t) * taps.count * outputs};
        node->table[PX_RESIZE_FIRST] = (PxTable){taps.first, sizeof(int32_t) * outputs};
        node->table[PX_RESIZE_LANES] = lanes;
        px_read(node, views[i], 8)->access = PX_ACCESS_ROW;
        views[i] = px_write(graph, node, 8);
    }
}
