#include "ops/motion/changes.h"

#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "ops/stats/measure.h"

/* Bit 8 * i + j of `flags` is bit j of byte i. */
static void put_run(const PxRows *rows, size_t run, uint32_t count, uint64_t flags) {
    rows->out[PX_RUN_COUNT][run] = (uint8_t)count;
    memcpy(rows->out[PX_RUN_FLAGS] + sizeof flags * run, &flags, sizeof flags);
}

static uint64_t flag_of(size_t x) {
    return UINT64_C(1) << (x % 8 * 8 + x % PX_RUN / 8);
}

static void changes_row(const PxRows *rows) {
    const uint8_t *threshold =
        (const uint8_t *)rows->node->table[PX_CHANGES_THRESHOLDS].data + rows->x * PX_RUN;
    const uint8_t *now = rows->in[0], *before = rows->in[1];
    uint8_t *kept = rows->out[PX_RUN_STATE];
    for (size_t run = 0; run < rows->count; run++) {
        uint32_t count = 0;
        uint64_t flags = 0;
        for (size_t x = run * PX_RUN; x < (run + 1) * PX_RUN; x++) {
            if (abs(now[x] - before[x]) > threshold[x]) {
                count++;
                flags |= flag_of(x);
            }
            kept[x] = now[x];
        }
        put_run(rows, run, count, flags);
    }
}
PX_KERNEL(changes, changes_row, 1, 0);

static void background_row(const PxRows *rows) {
    const int32_t threshold = rows->node->value[PX_BACKGROUND_THRESHOLD];
    const int32_t pull = rows->node->value[PX_BACKGROUND_PULL];
    const uint8_t *now = rows->in[0], *before = rows->in[1], *watched = rows->in[2];
    uint8_t *kept = rows->out[PX_RUN_STATE];
    for (size_t run = 0; run < rows->count; run++) {
        uint32_t count = 0;
        uint64_t flags = 0;
        uint16_t sum = 0;
        for (size_t x = run * PX_RUN; x < (run + 1) * PX_RUN; x++) {
            uint16_t average = 0;
            memcpy(&average, before + 2 * x, sizeof average);
            const int32_t level = (average + (1 << PX_AVERAGE_BITS) / 2) >> PX_AVERAGE_BITS;
            if (watched[x] && abs(now[x] - level) > threshold) {
                count++;
                flags |= flag_of(x);
            }
            sum = (uint16_t)(sum + (now[x] & watched[x]));
            const int16_t lead = (int16_t)(average - (now[x] << PX_AVERAGE_BITS));
            average = (uint16_t)(average + px_mul_q15(lead, pull));
            memcpy(kept + 2 * x, &average, sizeof average);
        }
        put_run(rows, run, count, flags);
        memcpy(rows->out[PX_RUN_SUM] + sizeof sum * run, &sum, sizeof sum);
    }
}
PX_KERNEL(background, background_row, 1, 0);

/* ---- Planning ---- */

static size_t run_count(const PxNode *node) {
    return (size_t)node->width * node->height;
}

/* The memory is padded with zeros to a multiple of four runs. */
static void add_result(PxGraph *graph, PxNode *node, uint32_t bytes) {
    px_write_host(graph, node, 8 * bytes,
                  px_graph_alloc(graph, px_round_up(run_count(node), 4), bytes));
}

static PxNode *add_comparison(PxGraph *graph, const PxKernel *kernel, PxView luma,
                              uint32_t state_bytes) {
    const PxView previous = px_read_state(graph, 0, state_bytes * luma.row_bytes, luma.height);
    PxNode *node = px_add_node(graph, kernel, (luma.row_bytes - 1) / PX_RUN + 1, luma.height);
    px_read(node, luma, 8 * PX_RUN);
    px_read(node, previous, 8 * state_bytes * PX_RUN);
    px_write_state(graph, node, 8 * state_bytes * PX_RUN, previous);
    px_allow_state_in_place(graph);
    px_flag_first_frame(graph, node, PX_IS_FIRST_FRAME);
    add_result(graph, node, 1);
    add_result(graph, node, PX_RUN / 8);
    return node;
}

PxNode *px_add_changes(PxGraph *graph, PxView luma, int32_t threshold) {
    const size_t columns = px_round_up(luma.row_bytes, PX_RUN);
    uint8_t *thresholds = px_graph_alloc(graph, columns, 1);
    if (!thresholds)
        return NULL;
    memset(thresholds, 255, columns);
    memset(thresholds, threshold, luma.row_bytes);
    PxNode *node = add_comparison(graph, &px_changes_kernel, luma, 1);
    node->value[PX_CHANGES_THRESHOLD] = threshold;
    node->value[PX_CHANGES_WIDTH] = (int32_t)luma.row_bytes;
    node->table[PX_CHANGES_THRESHOLDS] = (PxTable){thresholds, columns};
    return node;
}

PxNode *px_add_background(PxGraph *graph, PxView luma, int32_t threshold, PxView watched) {
    PxNode *node = add_comparison(graph, &px_background_kernel, luma, 2);
    px_state_means(graph, PX_AVERAGE_BITS); /* not a plain frame of twice the width */
    node->value[PX_BACKGROUND_THRESHOLD] = threshold;
    px_read(node, watched, 8 * PX_RUN);
    add_result(graph, node, 2);
    return node;
}

void px_set_average_span(PxNode *background, uint32_t frames) {
    background->value[PX_BACKGROUND_PULL] = -(int32_t)((32768 + frames / 2) / frames);
}

/* ---- Results ---- */

static uint32_t four_counts(const uint8_t *counts) {
    uint32_t four = 0;
    memcpy(&four, counts, sizeof four);
    return four;
}

/* The flags that any row of `rows` has in one column of runs. */
static uint64_t column_flags(const PxNode *node, size_t column, const pxl_box *rows) {
    const uint8_t *counts = node->out[PX_RUN_COUNT]->host, *flags = node->out[PX_RUN_FLAGS]->host;
    uint64_t any = 0;
    size_t run = (size_t)rows->y * node->width + column;
    for (uint32_t left = rows->height; left > 0; left--, run += node->width) {
        uint64_t own = 0;
        if (counts[run] > 0)
            memcpy(&own, flags + sizeof own * run, sizeof own);
        any |= own;
    }
    return any;
}

/* The first column that changed in `rows`, coming from the left for a step of 1, or from the right
 * for -1. */
static uint32_t outermost_column(const PxNode *node, const pxl_box *rows, int32_t step) {
    const int32_t columns = (int32_t)node->width * PX_RUN;
    for (int32_t x = step > 0 ? 0 : columns - 1; x >= 0 && x < columns; x += step * PX_RUN) {
        const uint64_t flags = column_flags(node, (size_t)x / PX_RUN, rows);
        for (int32_t at = x; flags != 0; at += step)
            if (flags & flag_of((size_t)at))
                return (uint32_t)at;
    }
    return 0; /* only a faulty device counts what it does not flag */
}

uint32_t px_count_changes(const PxNode *node, pxl_box *bounds) {
    const uint8_t *counts = node->out[PX_RUN_COUNT]->host;
    size_t first = 0, end = px_round_up(run_count(node), 4);
    *bounds = (pxl_box){0};
    while (first < end && four_counts(counts + first) == 0)
        first += 4;
    if (first == end)
        return 0;
    while (four_counts(counts + end - 4) == 0)
        end -= 4;

    uint32_t total = 0;
    for (size_t run = first; run < end; run += 4) {
        uint32_t four = four_counts(counts + run);
        four += four >> 16; /* a count is at most PX_RUN, so a pair's sum fits a byte */
        total += (four & 255) + (four >> 8 & 255);
    }

    while (counts[first] == 0)
        first++;
    while (counts[end - 1] == 0)
        end--;
    bounds->y = (uint32_t)(first / node->width);
    bounds->height = (uint32_t)((end - 1) / node->width) + 1 - bounds->y;
    bounds->x = outermost_column(node, bounds, 1);
    bounds->width = outermost_column(node, bounds, -1) + 1 - bounds->x;
    return total;
}

uint64_t px_sum_watched(const PxNode *background) {
    const uint8_t *sums = background->out[PX_RUN_SUM]->host;
    uint64_t total = 0;
    for (size_t run = 0, runs = run_count(background); run < runs; run++) {
        uint16_t sum = 0;
        memcpy(&sum, sums + sizeof sum * run, sizeof sum);
        total += sum;
    }
    return total;
}
