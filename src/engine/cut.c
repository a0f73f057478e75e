/* One graph as two that run in turn. The planes that cross are handed over in host memory. */
#include "engine/state.h"
#include "ops/planes/planes.h"

/* Adds a node to the first side that copies `plane` to the host. */
static PxPlane *hand_over(PxGraph *first, PxPlane *plane) {
    first->stage = plane->producer->stage;
    PxPlane *copy = px_copy(first, px_view_of(plane)).plane;
    copy->role = PX_PLANE_HOST;
    copy->host = px_graph_alloc(first, plane->height, plane->row_bytes);
    PxNode *node = copy->producer;
    node->used_outputs = 1;
    node->pass = plane->producer->pass + (plane->role != PX_PLANE_STREAMED);
    first->pass_count = PX_MAX(first->pass_count, node->pass + 1);
    return copy;
}

static pxl_status split(PxGraph *graph, uint32_t count, PxGraph *first, PxGraph *second) {
    PxPlane **copies = px_graph_alloc(graph, graph->plane_count, sizeof(PxPlane *));
    if (!copies)
        return px_out_of_memory();
    *first = *graph;
    first->node_count = count;
    for (first->last_node = graph->nodes; first->last_node->id + 1 < count;)
        first->last_node = first->last_node->next;
    PxNode *rest = first->last_node->next;
    first->last_node->next = NULL;

    for (PxNode *node = rest; node; node = node->next) {
        for (PxPort *port = node->in; port < node->in + node->input_count; port++) {
            PxPlane *plane = port->view.plane;
            if (plane->role > PX_PLANE_WHOLE || plane->producer->id >= count)
                continue;
            if (!copies[plane->id])
                copies[plane->id] = hand_over(first, plane);
            port->view.plane = copies[plane->id];
        }
    }
    *second = *first;
    second->nodes = rest;
    second->last_node = graph->last_node;
    second->node_count = graph->node_count - count;
    for (PxNode *node = rest; node; node = node->next)
        node->id -= count;
    return first->out_of_memory ? px_out_of_memory() : PXL_OK;
}

/* A state that the CPU touches lives on the host, and the device moves it like any host plane. */
static void keep_state_on_host(const PxGraph *cpu_side) {
    for (const PxNode *node = cpu_side->nodes; node; node = node->next) {
        for (uint32_t i = 0; i < node->input_count + node->output_count; i++) {
            const PxPlane *plane =
                i < node->input_count ? node->in[i].view.plane : node->out[i - node->input_count];
            if (plane->state)
                plane->state->on_host = true;
        }
    }
    for (PxPlane *plane = cpu_side->planes; plane; plane = plane->next)
        if (plane->state && plane->state->on_host)
            plane->role = PX_PLANE_HOST;
}

pxl_status px_cut_graph(PxClExecutor *executor, PxGraph *graph, PxCut cut, PxGraph **device_side,
                        PxGraph **cpu_side) {
    uint32_t on_device = 0;
    PX_TRY(px_cl_find_usable(executor, graph, cut == PX_CUT_CPU_FIRST, &on_device));
    if (on_device == 0)
        return px_fail(PXL_ERROR_UNAVAILABLE, "%s; this cut leaves the device nothing",
                       pxl_reason());
    *device_side = graph;
    *cpu_side = NULL;
    if (on_device == graph->node_count)
        return PXL_OK;
    PxGraph *sides = px_graph_alloc(graph, 2, sizeof *sides);
    if (!sides)
        return px_out_of_memory();
    *device_side = &sides[cut == PX_CUT_CPU_FIRST];
    *cpu_side = &sides[cut == PX_CUT_GPU_FIRST];
    PX_TRY(split(graph, cut == PX_CUT_GPU_FIRST ? on_device : graph->node_count - on_device,
                 &sides[0], &sides[1]));
    keep_state_on_host(*cpu_side);
    return PXL_OK;
}
