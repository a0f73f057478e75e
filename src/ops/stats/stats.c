#include <string.h>

#include "ops/op.h"
#include "ops/stats/histogram.h"
#include "ops/stats/measure.h"

static void histogram_tiles(const PxRows *rows) {
    for (size_t tile = 0; tile < rows->count; tile++) {
        uint16_t bins[PX_BINS] = {0};
        const size_t columns = px_tile_columns(rows, tile);
        for (size_t y = 0, height = px_tile_rows(rows); y < height; y++) {
            const uint8_t *in = rows->in[y] + tile * PX_TILE_WIDTH;
            for (size_t x = 0; x < columns; x++)
                bins[in[x]]++;
        }
        memcpy(rows->out[0] + tile * sizeof bins, bins, sizeof bins);
    }
}
PX_KERNEL(histogram, histogram_tiles, 1, 0);

/* The counts of this many tiles add up within 16 bits, so one 64-bit addition serves four bins. */
enum { TILES_AT_ONCE = UINT16_MAX / (PX_TILE_WIDTH * PX_TILE_HEIGHT) };

static void add_tiles(uint64_t histogram[PX_BINS], const uint8_t *tiles, size_t count) {
    for (size_t bin = 0; bin < PX_BINS; bin += 4) {
        uint64_t sums = 0;
        for (size_t tile = 0; tile < count; tile++) {
            uint64_t four = 0;
            memcpy(&four, tiles + tile * PX_BINS_BYTES + 2 * bin, sizeof four);
            sums += four;
        }
        uint16_t parts[4];
        memcpy(parts, &sums, sizeof parts);
        for (size_t i = 0; i < 4; i++)
            histogram[bin + i] += parts[i];
    }
}

static void finish(PxNode *node) {
    pxl_measures *measures = node->context;
    memset(measures->histogram, 0, sizeof measures->histogram);
    const size_t tiles = (size_t)node->width * node->height;
    for (size_t tile = 0; tile < tiles; tile += TILES_AT_ONCE)
        add_tiles(measures->histogram, node->out[0]->host + tile * PX_BINS_BYTES,
                  PX_MIN(tiles - tile, (size_t)TILES_AT_ONCE));

    uint64_t pixels = 0, sum = 0;
    for (uint32_t level = 0; level < PX_BINS; level++) {
        const uint64_t count = measures->histogram[level];
        if (count == 0)
            continue;
        if (pixels == 0)
            measures->min = level;
        measures->max = level;
        pixels += count;
        sum += count * level;
    }
    measures->mean = (double)sum / (double)pixels;
    measures->has_stats = true;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    (void)values;
    PxView luma;
    PX_TRY(px_luma_to_measure(graph, picture, &luma));
    PxNode *node =
        px_add_node(graph, &px_histogram_kernel, (luma.row_bytes - 1) / PX_TILE_WIDTH + 1,
                    (luma.height - 1) / PX_TILE_HEIGHT + 1);
    node->value[PX_HISTOGRAM_WIDTH] = (int32_t)luma.row_bytes;
    node->value[PX_HISTOGRAM_HEIGHT] = (int32_t)luma.height;
    PxPort *port = px_read(node, luma, 8 * PX_TILE_WIDTH);
    port->taps = PX_TILE_HEIGHT;
    port->step = PX_TILE_HEIGHT;
    port->border = PX_BORDER_CLAMP;
    px_write_host(graph, node, 8 * PX_BINS_BYTES,
                  px_graph_alloc(graph, (uint64_t)node->width * node->height, PX_BINS_BYTES));
    node->finish = finish;
    node->context = &graph->memory->measures;
    return PXL_OK;
}

const PxOp px_stats_op = {"stats", "Measure the luma's mean, extremes and histogram", NULL,
                          0,       PX_TAKES_DEEP | PX_TAKES_MOSAIC | PX_MEASURES,     plan};
