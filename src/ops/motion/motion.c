#include <stdlib.h>
#include <string.h>

#include "ops/motion/changes.h"
#include "ops/op.h"
#include "ops/stats/measure.h"

static void changes_row(const PxRows *rows) {
    const uint8_t *threshold =
        (const uint8_t *)rows->node->table[PX_CHANGES_THRESHOLDS].data + rows->x * PX_RUN;
    const uint8_t *now = rows->in[0], *before = rows->in[1];
    uint8_t *kept = rows->out[0];
    for (size_t run = 0; run < rows->count; run++) {
        uint32_t changed = 0;
        for (size_t x = run * PX_RUN; x < (run + 1) * PX_RUN; x++) {
            changed += abs(now[x] - before[x]) > threshold[x];
            kept[x] = now[x];
        }
        rows->out[1][run] = (uint8_t)changed;
    }
}
PX_KERNEL(changes, changes_row, 1, 0);

/* What is kept between frames. The luma starts on the next cache line. */
typedef struct History {
    uint32_t width, height; /* 0 before the first frame */
} History;

typedef struct Detector {
    History *history;
    pxl_measures *measures;
    double least; /* the fraction that fires */
} Detector;

/* `words` of four counts each. A count is at most PX_RUN, so a pair's sum fits a byte. */
static uint32_t add_counts(const uint8_t *counts, size_t words) {
    uint32_t total = 0;
    for (size_t i = 0; i < words; i++) {
        uint32_t four = 0;
        memcpy(&four, counts + 4 * i, sizeof four);
        four += four >> 16;
        total += (four & 255) + (four >> 8 & 255);
    }
    return total;
}

static size_t count_words(const PxNode *node) {
    return ((size_t)node->width * node->height + 3) / 4;
}

static void finish(PxNode *node) {
    const Detector *detector = node->context;
    const History now = {(uint32_t)node->value[PX_CHANGES_WIDTH], node->height};
    pxl_measures *measures = detector->measures;
    measures->changed = 0;
    if (detector->history->width == now.width && detector->history->height == now.height)
        measures->changed =
            add_counts(node->out[1]->host, count_words(node)) / ((double)now.width * now.height);
    measures->motion = measures->changed >= detector->least;
    measures->has_motion = true;
    *detector->history = now;
}

enum { THRESHOLD, LEAST };

static const PxParam params[] = {
    [THRESHOLD] = {"threshold", "a pixel has changed if its luma moved by more", "25", .min = 0,
                   .max = 255, .step = 1},
    [LEAST] = {"min", "the fraction of changed pixels that counts as motion", "0.01", .min = 0,
               .max = 1},
};

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    PxView luma;
    PX_TRY(px_luma_to_measure(graph, picture, &luma));
    const uint32_t columns = (uint32_t)px_round_up(luma.row_bytes, PX_RUN);
    History *history =
        px_graph_state(graph, PX_STATE_OWN, PX_CACHE_LINE + (size_t)columns * luma.height);
    Detector *detector = px_graph_alloc(graph, 1, sizeof *detector);
    uint8_t *thresholds = px_graph_alloc(graph, columns, 1);
    if (!history || !detector || !thresholds)
        return px_out_of_memory();
    *detector = (Detector){history, &graph->memory->measures, values[LEAST].number[0]};
    const int32_t threshold = px_whole(&values[THRESHOLD], 0);
    memset(thresholds, 255, columns);
    memset(thresholds, threshold, luma.row_bytes);

    PxPlane *previous = px_add_plane(graph, PX_PLANE_HOST, columns, luma.height);
    previous->host = (uint8_t *)history + PX_CACHE_LINE;
    PxNode *node = px_add_node(graph, &px_changes_kernel, columns / PX_RUN, luma.height);
    node->value[PX_CHANGES_THRESHOLD] = threshold;
    node->value[PX_CHANGES_WIDTH] = (int32_t)luma.row_bytes;
    node->table[PX_CHANGES_THRESHOLDS] = (PxTable){thresholds, columns};
    px_read(node, luma, 8 * PX_RUN);
    px_read(node, px_view_of(previous), 8 * PX_RUN);
    px_write_host(graph, node, 8 * PX_RUN, previous->host);
    px_write_host(graph, node, 8, px_graph_alloc(graph, count_words(node), 4));
    node->finish = finish;
    node->context = detector;
    return PXL_OK;
}

const PxOp px_motion_op = {"motion",
                           "Measure how much changed since the previous frame",
                           params,
                           PX_COUNT(params),
                           PX_TAKES_DEEP | PX_TAKES_MOSAIC | PX_MEASURES | PX_DETECTS_MOTION,
                           plan};
