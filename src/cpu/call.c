/* One call of a kernel. What would reach outside a frame's rows goes through staging rows. */
#include <string.h>

#include "base/maths.h"
#include "cpu/plan.h"

static size_t bytes_of(size_t pixels, uint32_t bits) {
    return pixels * bits / 8;
}

size_t px_staging_bytes(const PxTask *task) {
    const PxNode *node = task->node;
    const size_t block = task->variant->block;
    size_t bytes = 0;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++)
        bytes += port->access == PX_ACCESS_COLUMNS
                     ? px_round_up(node->width, block) * bytes_of(node->group, port->bits)
                     : port->taps * bytes_of(block, port->bits);
    for (uint32_t i = 0; i < node->output_count; i++)
        bytes += node->group * bytes_of(block, node->out_bits[i]);
    return bytes;
}

/* Copies the columns of the call, for its pixels from rows->x on, to the start of staging. */
static void stage_columns(PxRows *rows, PxBand *band) {
    const PxNode *node = rows->node;
    const size_t stride = bytes_of(node->group, node->in[0].bits);
    const size_t bytes = bytes_of(PX_MIN(node->group, node->height - rows->y), node->in[0].bits);
    for (size_t x = rows->x; x < node->width; x++)
        memmove(band->staging + (x - rows->x) * stride,
                band->in[0] + (ptrdiff_t)x * rows->column_stride, bytes);
    band->in[0] = band->staging;
    rows->column_stride = (ptrdiff_t)stride;
}

/* Moves the inputs on to the last block, and gives the staging memory that is left. */
static uint8_t *stage_inputs(PxRows *rows, PxBand *band) {
    const PxNode *node = rows->node;
    const uint8_t **in = band->in;
    uint8_t *staging = band->staging;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
        if (port->access == PX_ACCESS_COLUMNS) {
            stage_columns(rows, band);
            return staging + px_round_up(node->width, rows->count) * (size_t)rows->column_stride;
        }
        if (port->access == PX_ACCESS_ANY) {
            in += port->taps;
            continue;
        }
        const size_t offset = port->access == PX_ACCESS_ROW ? 0 : bytes_of(rows->x, port->bits);
        const size_t block_bytes = bytes_of(rows->count, port->bits);
        for (uint32_t tap = 0; tap < port->taps; tap++, in++) {
            *in += offset;
            if (!px_is_ring(port->view.plane)) {
                *in = memcpy(staging, *in, PX_MIN(port->view.row_bytes - offset, block_bytes));
                staging += block_bytes;
            }
        }
    }
    return staging;
}

static void run_tail(const PxTask *task, PxBand *band, PxRows *rows) {
    const PxNode *node = task->node;
    rows->x = task->direct;
    rows->count = task->variant->block;
    uint8_t *staging = stage_inputs(rows, band);
    uint8_t *out[PX_COUNT(band->out)];
    for (uint32_t i = 0, at = 0; i < node->output_count; i++) {
        for (uint32_t row = 0; row < node->group; row++, at++) {
            out[at] = px_is_ring(node->out[i])
                          ? band->out[at] + bytes_of(rows->x, node->out_bits[i])
                          : staging;
            staging += bytes_of(rows->count, node->out_bits[i]);
        }
    }
    rows->out = out;
    task->variant->run(rows);
    for (uint32_t i = 0, at = 0; i < node->output_count; i++) {
        const size_t offset = bytes_of(rows->x, node->out_bits[i]);
        for (uint32_t row = 0; row < node->group; row++, at++)
            if (!px_is_ring(node->out[i]))
                memcpy(band->out[at] + offset, out[at], node->out[i]->row_bytes - offset);
    }
    rows->out = band->out;
}

/* For a node whose ports all stream, and that makes one row a call. */
static void run_overlapping_tail(const PxTask *task, PxBand *band, const PxRows *rows) {
    const PxNode *node = task->node;
    const size_t x = task->tail_start;
    const uint8_t **in = band->in;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++)
        for (const uint8_t **end = in + port->taps; in != end; in++)
            *in += bytes_of(x, port->bits);
    uint8_t *out[PX_COUNT(node->out)];
    for (uint32_t i = 0; i < node->output_count; i++)
        out[i] = band->out[i] + bytes_of(x, node->out_bits[i]);
    task->variant->run(
        &(PxRows){node, band->in, out, x, task->variant->block, rows->y, 0, rows->scratch});
}

void px_run_call(const PxTask *task, PxBand *band, uint32_t call) {
    const PxNode *node = task->node;
    PxRows rows = {node,         band->in,           band->out, 0,
                   task->direct, call * node->group, 0,         band->scratch};
    const PxPort *first = &node->in[0];
    if (first->access == PX_ACCESS_COLUMNS) {
        band->in[0] += bytes_of(rows.y, first->bits);
        rows.column_stride = band->storage[first->view.plane->id].stride * first->view.row_step;
        if (rows.y + node->group > node->height)
            stage_columns(&rows, band);
    }
    if (rows.count > 0)
        task->variant->run(&rows);
    if (task->has_tail && task->tail_start < task->direct)
        run_overlapping_tail(task, band, &rows);
    else if (task->has_tail)
        run_tail(task, band, &rows);
}
