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

enum { IS_FIRST_FRAME = PX_CHANGES_WIDTH + 1 }; /* a value that only the hook reads */

typedef struct Detector {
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
    pxl_measures *measures = detector->measures;
    measures->changed = node->value[IS_FIRST_FRAME]
                            ? 0
                            : add_counts(node->out[1]->host, count_words(node)) /
                                  ((double)node->value[PX_CHANGES_WIDTH] * node->height);
    measures->motion = measures->changed >= detector->least;
    measures->has_motion = true;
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
    Detector *detector = px_graph_alloc(graph, 1, sizeof *detector);
    uint8_t *thresholds = px_graph_alloc(graph, columns, 1);
    if (!detector || !thresholds)
        return px_out_of_memory();
    *detector = (Detector){&graph->memory->measures, values[LEAST].number[0]};
    const int32_t threshold = px_whole(&values[THRESHOLD], 0);
    memset(thresholds, 255, columns);
    memset(thresholds, threshold, luma.row_bytes);

    const PxView previous = px_read_state(graph, 0, luma.row_bytes, luma.height);
    PxNode *node = px_add_node(graph, &px_changes_kernel, columns / PX_RUN, luma.height);
    node->value[PX_CHANGES_THRESHOLD] = threshold;
    node->value[PX_CHANGES_WIDTH] = (int32_t)luma.row_bytes;
    node->table[PX_CHANGES_THRESHOLDS] = (PxTable){thresholds, columns};
    px_read(node, luma, 8 * PX_RUN);
    px_read(node, previous, 8 * PX_RUN);
    px_write_state(graph, node, 8 * PX_RUN, previous);
    px_allow_state_in_place(graph);
    px_flag_first_frame(graph, node, IS_FIRST_FRAME);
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
