/* Kernels hold no edge code, so a port with a halo needs rows with an apron, and one that reads
 * anywhere needs slack. Only ring rows have either. */
#include "base/maths.h"
#include "cpu/plan.h"
#include "ops/planes/planes.h"

static bool has_halo(const PxPort *port) {
    return port->left + port->right > 0;
}

static bool can_read(const PxPort *port, const PxView *view, const PxApron *apron) {
    if (!px_is_ring(view->plane))
        return !has_halo(port) && port->access != PX_ACCESS_ROW;
    if (!has_halo(port))
        return true;
    const bool spans_row = view->offset == 0 && view->row_bytes == view->plane->row_bytes;
    return spans_row &&
           (apron->left + apron->right == 0 ||
            (apron->border == port->border && apron->sample_bytes == view->sample_bytes));
}

/* Moves the node that was added last to just before `reader`. */
static void move_before(PxGraph *graph, PxNode *old_last, const PxNode *reader) {
    PxNode *added = graph->last_node;
    old_last->next = NULL;
    graph->last_node = old_last;
    PxNode **link = &graph->nodes;
    while (*link != reader)
        link = &(*link)->next;
    added->next = *link;
    *link = added;
}

static void read_a_copy(PxCpuPlan *plan, PxNode *reader, PxPort *port, uint32_t first_copy) {
    PxGraph *graph = plan->graph;
    for (const PxNode *node = graph->nodes; node != reader; node = node->next) {
        if (node->id < first_copy || !px_view_equal(&node->in[0].view, &port->view))
            continue;
        PxView copied = px_view_of(node->out[0]);
        copied.sample_bytes = port->view.sample_bytes;
        if (can_read(port, &copied, &plan->aprons[copied.plane->id])) {
            port->view = copied;
            return;
        }
    }
    PxNode *old_last = graph->last_node;
    graph->stage = reader->stage;
    port->view = px_copy(graph, port->view);
    if (graph->out_of_memory)
        return;
    graph->last_node->pass = reader->pass;
    graph->last_node->used_outputs = 1;
    move_before(graph, old_last, reader);
}

/* A port that reads anywhere reads each byte several times, which uncached memory cannot afford.
 * The input is copied whole, in a new first pass. */
static void copy_whole_inputs(PxGraph *graph) {
    bool copied = false;
    for (PxNode *node = graph->nodes; node; node = node->next) {
        node->pass++;
        for (PxPort *port = node->in; port < node->in + node->input_count; port++) {
            if (port->access != PX_ACCESS_ANY || port->view.plane->role != PX_PLANE_INPUT)
                continue;
            PxNode *old_last = graph->last_node;
            graph->stage = node->stage;
            port->view = px_copy(graph, port->view);
            if (graph->out_of_memory)
                return;
            port->view.plane->role = PX_PLANE_WHOLE;
            graph->last_node->used_outputs = 1;
            move_before(graph, old_last, node);
            copied = true;
        }
    }
    graph->pass_count += copied;
    for (PxNode *node = graph->nodes; node && !copied; node = node->next)
        node->pass--;
}

pxl_status px_provide_rings(PxCpuPlan *plan) {
    PxGraph *graph = plan->graph;
    if (plan->options.copy_input)
        copy_whole_inputs(graph);
    const uint32_t first_copy = graph->node_count;
    plan->aprons =
        PX_NEW(graph->arena, PxApron, graph->plane_count + PX_MAX_PORTS * graph->node_count);
    if (!plan->aprons)
        return px_out_of_memory();

    for (PxNode *node = graph->nodes; node; node = node->next) {
        for (PxPort *port = node->in; port < node->in + node->input_count; port++) {
            const bool uncached = plan->options.copy_input &&
                                  port->view.plane->role == PX_PLANE_INPUT &&
                                  port->access != PX_ACCESS_COLUMNS;
            if (uncached || !can_read(port, &port->view, &plan->aprons[port->view.plane->id]))
                read_a_copy(plan, node, port, first_copy);
            if (graph->out_of_memory)
                return px_out_of_memory();
            PxApron *apron = &plan->aprons[port->view.plane->id];
            if (has_halo(port))
                *apron =
                    (PxApron){PX_MAX(apron->left, port->left), PX_MAX(apron->right, port->right),
                              port->view.sample_bytes, port->border};
        }
    }
    uint32_t id = 0;
    for (PxNode *node = graph->nodes; node; node = node->next)
        node->id = id++;
    return PXL_OK;
}

static PxApronByte *list_row_apron(const PxApron *apron, uint32_t row_bytes, uint32_t row,
                                   PxApronByte *next) {
    const int32_t size = (int32_t)apron->sample_bytes;
    for (int32_t i = -(int32_t)apron->left; i < (int32_t)apron->right; i++) {
        const uint32_t samples = row_bytes / apron->sample_bytes;
        const int32_t to = i < 0 ? i : (int32_t)samples + i;
        const int32_t from = (int32_t)px_border_index(apron->border, to, samples);
        for (int32_t byte = 0; byte < size; byte++)
            *next++ = (PxApronByte){row, to * size + byte, from * size + byte};
    }
    return next;
}

pxl_status px_list_aprons(const PxCpuPlan *plan, PxTask *task) {
    const PxNode *node = task->node;
    for (uint32_t i = 0; i < node->output_count; i++) {
        const PxApron *apron = &plan->aprons[node->out[i]->id];
        task->apron_bytes +=
            (size_t)node->group * (apron->left + apron->right) * apron->sample_bytes;
    }
    PxApronByte *next = px_graph_alloc(plan->graph, task->apron_bytes, sizeof *next);
    if (!next)
        return px_out_of_memory();
    task->apron = next;
    for (uint32_t row = 0; row < node->output_count * node->group; row++) {
        const PxPlane *plane = node->out[row / node->group];
        next = list_row_apron(&plan->aprons[plane->id], plane->row_bytes, row, next);
    }
    return PXL_OK;
}
