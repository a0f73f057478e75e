/* What a graph costs, for choosing between plans that give the same bytes. Like the strip executor,
 * it leaves out the rows that nothing reads. */
#include "plan/planner.h"

static bool call_is_needed(const PxNode *node, uint32_t call, bool *const *needed) {
    const uint32_t end = PX_MIN((call + 1) * node->group, node->height);
    for (uint32_t i = 0; i < node->output_count; i++)
        for (uint32_t row = call * node->group; row < end; row++)
            if (node->out[i]->role != PX_PLANE_STREAMED || needed[node->out[i]->id][row])
                return true;
    return false;
}

/* Also marks the rows that the node reads. */
static uint64_t node_work(const PxNode *node, bool *const *needed) {
    uint64_t calls = 0, bits = 0;
    for (uint32_t call = 0; call < px_node_calls(node); call++) {
        if (!call_is_needed(node, call, needed))
            continue;
        calls++;
        for (const PxPort *port = node->in; port < node->in + node->input_count; port++)
            for (uint32_t tap = 0; port->view.plane->role == PX_PLANE_STREAMED && tap < port->taps;
                 tap++)
                needed[port->view.plane->id][px_port_row(port, call, tap)] = true;
    }
    for (uint32_t i = 0; i < node->input_count; i++)
        bits += (uint64_t)PX_MAX(node->in[i].taps, node->group) * node->in[i].bits;
    for (uint32_t i = 0; i < node->output_count; i++)
        bits += (uint64_t)node->group * node->out_bits[i];
    return calls * node->width * bits / 8;
}

uint64_t px_graph_work(PxGraph *graph) {
    bool **needed = px_graph_alloc(graph, graph->plane_count, sizeof *needed);
    const PxNode **nodes = px_graph_alloc(graph, graph->node_count, sizeof(PxNode *));
    for (const PxPlane *plane = graph->planes; needed && plane; plane = plane->next)
        needed[plane->id] = px_graph_alloc(graph, plane->height, sizeof(bool));
    if (graph->out_of_memory || !needed || !nodes)
        return 0;
    for (const PxNode *node = graph->nodes; node; node = node->next)
        nodes[node->id] = node;
    uint64_t work = 0;
    for (uint32_t id = graph->node_count; id-- > 0;)
        work += node_work(nodes[id], needed);
    return work;
}
