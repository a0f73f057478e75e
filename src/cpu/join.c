/* Joined rows. For a point kernel that runs from frame to frame, planes without padding are one
 * long row, and a call for each row would add a tenth to the time. */
#include "base/maths.h"
#include "cpu/plan.h"

static bool fills_rows(const PxNode *node, const PxPlane *plane, uint32_t bits) {
    return !px_is_ring(plane) && (uint64_t)plane->row_bytes * 8 == (uint64_t)node->width * bits;
}

/* Two nodes that read one plane take turns by rows, so that it comes from memory once. */
static bool has_other_reader(const PxGraph *graph, const PxNode *reader, const PxPlane *plane) {
    for (const PxNode *node = graph->nodes; node; node = node->next)
        for (uint32_t i = 0; node != reader && i < node->input_count; i++)
            if (node->in[i].view.plane == plane)
                return true;
    return false;
}

static bool reads_in_order(const PxNode *node, const PxPort *port) {
    return px_view_is_plane(&port->view) && !port->first_rows && port->right == 0 &&
           fills_rows(node, port->view.plane, port->bits);
}

void px_find_joins(PxCpuPlan *plan) {
    const PxGraph *graph = plan->graph;
    for (const PxNode *node = graph->nodes; node; node = node->next) {
        PxTask *task = &plan->tasks[node->id];
        bool can = graph->fuse && node->kernel->pointwise && node->width >= task->variant->block;
        for (uint32_t i = 0; can && i < node->output_count; i++)
            can = fills_rows(node, node->out[i], node->out_bits[i]);
        for (uint32_t i = 0; can && i < node->input_count; i++)
            can = reads_in_order(node, &node->in[i]) &&
                  !has_other_reader(graph, node, node->in[i].view.plane);
        task->can_join = can;
    }
}

static bool is_unpadded(const PxBand *band, const PxPlane *plane) {
    return band->storage[plane->id].stride == (ptrdiff_t)plane->row_bytes;
}

bool px_frames_can_join(const PxCpuPlan *plan) {
    bool any = false, all = true;
    for (const PxNode *node = plan->graph->nodes; node; node = node->next) {
        if (!plan->tasks[node->id].can_join)
            continue;
        any = true;
        for (uint32_t i = 0; i < node->input_count; i++)
            all &= is_unpadded(plan->bands, node->in[i].view.plane);
        for (uint32_t i = 0; i < node->output_count; i++)
            all &= is_unpadded(plan->bands, node->out[i]);
    }
    return any && all;
}

static void point_at_row(const PxTask *task, PxBand *band, uint32_t row) {
    const PxStorage *from = band->arguments + task->first_argument;
    for (size_t i = 0; i < task->in_rows; i++, from++)
        band->in[i] = from->base + (ptrdiff_t)row * from->stride;
    for (size_t i = 0; i < task->out_rows; i++, from++)
        band->out[i] = from->base + (ptrdiff_t)row * from->stride;
}

/* A final block may reach into the next row, which is then made again. So the band's last row runs
 * on its own. */
void px_run_joined(const PxCpuPlan *plan, const PxTask *task, uint32_t index) {
    enum { MOST_ROWS = 64 }; /* keeps a call's bits within 32-bit sizes */
    const PxNode *node = task->node;
    PxBand *band = &plan->bands[index];
    const uint32_t end = node->height * (index + 1) / plan->options.bands;
    for (uint32_t row = node->height * index / plan->options.bands; row < end;) {
        const uint32_t rows = PX_MIN(end - 1 - row, (uint32_t)MOST_ROWS);
        const size_t count = px_round_up((size_t)rows * node->width, task->variant->block);
        point_at_row(task, band, row);
        if (rows > 0)
            task->variant->run(
                &(PxRows){node, band->in, band->out, .count = count, .scratch = band->scratch});
        else
            px_run_call(task, band, row);
        band->calls[node->id]++;
        row += PX_MAX(rows, 1U);
    }
}
