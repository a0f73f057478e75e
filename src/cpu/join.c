/* When rows may be joined. For a job of one point kernel, frames without padding are one long row,
 * and a call for each row would add a tenth to the time. */
#include "cpu/plan.h"

static bool fills_rows(const PxNode *node, const PxPlane *plane, uint32_t bits) {
    return !px_is_ring(plane) && (uint64_t)plane->row_bytes * 8 == (uint64_t)node->width * bits;
}

static bool reads_in_order(const PxNode *node, const PxPort *port) {
    return px_view_is_plane(&port->view) && !port->first_rows && port->right == 0 &&
           fills_rows(node, port->view.plane, port->bits);
}

bool px_plan_can_join(const PxCpuPlan *plan) {
    const PxNode *node = plan->graph->nodes;
    bool can = plan->graph->fuse && plan->graph->node_count == 1 && node->kernel->pointwise &&
               node->width >= plan->tasks[0].variant->block;
    for (uint32_t i = 0; can && i < node->input_count; i++)
        can = reads_in_order(node, &node->in[i]);
    for (uint32_t i = 0; can && i < node->output_count; i++)
        can = fills_rows(node, node->out[i], node->out_bits[i]);
    return can;
}

static bool is_unpadded(const PxBand *band, const PxPlane *plane) {
    return band->storage[plane->id].stride == (ptrdiff_t)plane->row_bytes;
}

bool px_frames_can_join(const PxCpuPlan *plan) {
    const PxNode *node = plan->graph->nodes;
    bool can = plan->can_join;
    for (uint32_t i = 0; can && i < node->input_count; i++)
        can = is_unpadded(plan->bands, node->in[i].view.plane);
    for (uint32_t i = 0; can && i < node->output_count; i++)
        can = is_unpadded(plan->bands, node->out[i]);
    return can;
}
