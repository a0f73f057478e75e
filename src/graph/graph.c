#include "graph/graph.h"

void px_graph_prepare(const PxGraph *graph, const pxl_frame *input) {
    for (PxNode *node = graph->nodes; node; node = node->next)
        if (node->prepare)
            node->prepare(node, input);
}

void px_graph_finish(const PxGraph *graph, uint32_t pass) {
    for (PxNode *node = graph->nodes; node; node = node->next)
        if (node->finish && node->pass == pass)
            node->finish(node);
}
