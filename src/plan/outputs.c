/* The last step of planning: what the outputs need, and in which pass it runs. */
#include "ops/planes/planes.h"
#include "plan/planner.h"

/* Counts a node's reads the first time that one of its outputs is needed. */
static void need(PxPlane *plane) {
    PxNode *node = plane->producer;
    if (!node)
        return;
    const bool known = node->used_outputs != 0;
    for (uint32_t i = 0; i < node->output_count; i++)
        if (node->out[i] == plane)
            node->used_outputs |= 1U << i;
    for (uint32_t i = 0; !known && i < node->input_count; i++) {
        node->in[i].view.plane->readers++;
        need(node->in[i].view.plane);
    }
}

/* A kernel writes straight into the caller's frame where nothing else reads its rows. */
static void bind_output(PxGraph *graph, PxView view, uint32_t index) {
    bool upside_down = view.row_step < 0;
    const PxView upright = upside_down ? px_view_upside_down(view) : view;
    PxPlane *plane = view.plane;
    if (plane->role != PX_PLANE_STREAMED || plane->readers > 1 || !px_view_is_plane(&upright)) {
        plane = px_copy(graph, view).plane;
        need(plane);
        upside_down = false;
    }
    plane->role = PX_PLANE_OUTPUT;
    plane->index = index;
    plane->upside_down = upside_down;
}

static void place_in_pass(PxNode *node) {
    node->pass = node->after ? node->after->pass + 1 : 0;
    for (uint32_t i = 0; i < node->input_count; i++) {
        const PxPlane *plane = node->in[i].view.plane;
        if (plane->producer)
            node->pass =
                PX_MAX(node->pass, plane->producer->pass + (plane->role != PX_PLANE_STREAMED));
    }
}

static void drop_unused_nodes(PxGraph *graph) {
    PxNode **link = &graph->nodes;
    graph->node_count = 0;
    for (PxNode *node = graph->nodes; node; node = node->next) {
        if (node->used_outputs == 0)
            continue;
        node->id = graph->node_count++;
        *link = graph->last_node = node;
        link = &node->next;
    }
    *link = NULL;
}

void px_bind_outputs(PxGraph *graph, const PxView *outputs, uint32_t count) {
    for (PxPlane *plane = graph->planes; plane; plane = plane->next)
        if (plane->role == PX_PLANE_HOST || plane->role == PX_PLANE_STATE)
            need(plane);
    for (uint32_t i = 0; i < count; i++) {
        outputs[i].plane->readers++;
        need(outputs[i].plane);
    }
    for (uint32_t i = 0; i < count && !graph->out_of_memory; i++)
        bind_output(graph, outputs[i], i);
    drop_unused_nodes(graph);
    px_place_in_passes(graph);
}

void px_place_in_passes(PxGraph *graph) {
    graph->pass_count = 0;
    for (PxNode *node = graph->nodes; node; node = node->next)
        for (uint32_t i = 0; i < node->input_count; i++)
            if (px_port_needs_whole(&node->in[i]) &&
                node->in[i].view.plane->role == PX_PLANE_STREAMED)
                node->in[i].view.plane->role = PX_PLANE_WHOLE;
    for (PxNode *node = graph->nodes; node; node = node->next) {
        place_in_pass(node);
        graph->pass_count = PX_MAX(graph->pass_count, node->pass + 1);
    }
}
