#include "ops/tensor/elements.h"

#include <string.h>

#include "base/maths.h"
#include "ops/planes/planes.h"

static void to_floats_row(const PxRows *rows) {
    const size_t channels = (size_t)rows->node->shape[PX_FLOAT_CHANNELS];
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t channel = 0; channel < channels; channel++) {
        const float *levels =
            (const float *)rows->node->table[PX_FLOAT_LEVELS].data + 256 * channel;
        for (size_t x = channel, count = rows->count * channels; x < count; x += channels)
            memcpy(out + x * sizeof(float), &levels[in[x]], sizeof(float));
    }
}
PX_KERNEL(to_floats, to_floats_row, 1, 0);

/* The coarse part counts steps of a grid, and the fine part counts 2^-17 of a step. Neither count
 * passes 2^24, up to which a float is exact. */
static void split_line(PxLine line, double terms[PX_TERMS]) {
    double grid = 1;
    while (256 * line.slope + px_abs(line.base) < grid * ((1 << 23) - 256))
        grid /= 2;
    const double fine = grid / (1 << 17);
    terms[PX_COARSE_SLOPE] = px_round(line.slope / grid) * grid;
    terms[PX_COARSE_BASE] = px_round(line.base / grid) * grid;
    terms[PX_FINE_SLOPE] = px_round((line.slope - terms[PX_COARSE_SLOPE]) / fine) * fine;
    terms[PX_FINE_BASE] = px_round((line.base - terms[PX_COARSE_BASE]) / fine) * fine;
}

PxView px_to_floats(PxGraph *graph, PxView view, const PxLine *lines, bool three) {
    const uint32_t channels = three ? 3 : 1;
    const size_t level_bytes = sizeof(float) * 256 * channels;
    const size_t term_bytes = sizeof(float) * PX_TERMS * PX_TERM_LANES;
    float *levels = px_graph_alloc(graph, 1, level_bytes);
    float *lanes = px_graph_alloc(graph, 1, term_bytes);
    for (size_t channel = 0; levels && lanes && channel < channels; channel++) {
        double terms[PX_TERMS];
        split_line(lines[channel], terms);
        const double slope = terms[PX_COARSE_SLOPE] + terms[PX_FINE_SLOPE];
        const double base = terms[PX_COARSE_BASE] + terms[PX_FINE_BASE];
        for (uint32_t level = 0; level < 256; level++)
            levels[256 * channel + level] = (float)(slope * level + base);
        for (size_t i = channel; i < (size_t)PX_TERMS * PX_TERM_LANES; i += channels)
            lanes[i] = (float)terms[i / PX_TERM_LANES];
    }
    PxNode *node = px_add_node(graph, &px_to_floats_kernel, view.row_bytes / channels, view.height);
    node->shape[PX_FLOAT_CHANNELS] = (int32_t)channels;
    node->table[PX_FLOAT_LEVELS] = (PxTable){levels, level_bytes};
    node->table[PX_FLOAT_TERMS] = (PxTable){lanes, term_bytes};
    px_read(node, view, 8 * channels);
    return px_write(graph, node, 32 * channels);
}

/* v - 128 in two's complement. */
static void to_signed_row(const PxRows *rows) {
    const uint8_t *in = rows->in[0];
    uint8_t *out = rows->out[0];
    for (size_t x = 0, count = rows->count; x < count; x++)
        out[x] = in[x] ^ 128;
}
PX_KERNEL(to_signed, to_signed_row, 1, 0);

PxView px_to_integers(PxGraph *graph, PxView view, PxLine line, int32_t lowest) {
    /* A line that is this close to the levels at both ends rounds to them everywhere. */
    const bool close = px_abs(line.base - lowest) < 0.25 &&
                       px_abs(255 * (line.slope - 1) + line.base - lowest) < 0.25;
    uint8_t *table = close ? NULL : px_graph_alloc(graph, 256, 1);
    bool plain = true;
    for (int32_t level = 0; table && level < 256; level++) {
        /* The nudge keeps a tie from falling either way with the last bit of a double. */
        const double exact = line.slope * level + line.base + 1e-9;
        const int32_t element = px_round(PX_MAX(lowest, PX_MIN(exact, lowest + 255)));
        table[level] = (uint8_t)element;
        plain &= element == lowest + level;
    }
    if (!plain)
        return px_lookup(graph, view, table);
    if (lowest == 0)
        return view;
    return px_view_of(px_add_filter(graph, &px_to_signed_kernel, view, 0)->out[0]);
}
