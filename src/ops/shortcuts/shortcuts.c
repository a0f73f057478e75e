/* Shows the graph's nodes to the rules, and drops what they leave behind. */
#include "ops/shortcuts/shortcuts.h"

#include "ops/shortcuts/rules.h"

/* Each sweep sees the result of those before it. */
typedef enum Sweep { REORDER, PACKED, PLANES, ROWS } Sweep;

static const struct {
    Sweep sweep;
    const char *kernel;
    PxRule *apply;
} rules[] = {
    {REORDER, "merge", px_merge_earlier},
    {REORDER, "merge", px_fill_in_place},
    {REORDER, "copy", px_fill_in_place},
    {REORDER, "average_chroma", px_average_before_turning},
    {REORDER, "blend_rows", px_pick_unblended_rows},
    {PACKED, "merge", px_remap_packed},
    {PACKED, "merge", px_average_into_pairs},
    {PACKED, "merge", px_merge_422},
    {PLANES, "mirror", px_remap_plane},
    {PLANES, "resize_near", px_remap_plane},
    {PLANES, "resize_far", px_remap_plane},
    {PLANES, "average_chroma", px_average_packed_chroma},
    {PLANES, "rgb_to_luma", px_convert_packed_rgb},
    {PLANES, "rgb_to_chroma", px_convert_packed_rgb},
    {ROWS, "resize_rows", px_mix_rows},
#if defined(PX_HAVE_X86)
    {ROWS, "copy", px_gather_repeated_rows},
#endif
};

static bool is_internal(const PxPlane *plane) {
    return plane->role == PX_PLANE_STREAMED || plane->role == PX_PLANE_WHOLE;
}

static void count_readers(const PxGraph *graph) {
    for (const PxNode *node = graph->nodes; node; node = node->next) {
        for (uint32_t i = 0; i < node->input_count; i++)
            node->in[i].view.plane->readers += is_internal(node->in[i].view.plane);
        for (uint32_t i = 0; i < node->output_count; i++)
            if (is_internal(node->out[i]))
                node->out[i]->readers = 0;
    }
}

static uint32_t used_outputs(const PxNode *node) {
    uint32_t used = 0;
    for (uint32_t i = 0; i < node->output_count; i++) {
        PxPlane *plane = node->out[i];
        if (is_internal(plane) && plane->readers == 0)
            plane->role = PX_PLANE_STREAMED; /* which takes no memory */
        else if (plane->producer == node)
            used |= 1U << i;
    }
    return used;
}

static void append(PxGraph *graph, PxNode *node) {
    *(graph->last_node ? &graph->last_node->next : &graph->nodes) = node;
    graph->last_node = node;
    node->next = NULL;
    node->id = graph->node_count++;
}

static PxNode *take_all_nodes(PxGraph *graph) {
    PxNode *nodes = graph->nodes;
    graph->nodes = graph->last_node = NULL;
    graph->node_count = 0;
    return nodes;
}

static void drop_unused_nodes(PxGraph *graph) {
    for (uint32_t before = 0; before != graph->node_count;) {
        before = graph->node_count;
        count_readers(graph);
        for (PxNode *node = take_all_nodes(graph), *next = NULL; node; node = next) {
            next = node->next;
            node->used_outputs = used_outputs(node);
            if (node->used_outputs != 0)
                append(graph, node);
        }
    }
}

/* The list is built anew, so that what a rule adds lies just before the node that it replaces. */
static bool sweep(PxGraph *graph, Sweep which) {
    bool changed = false;
    for (PxNode *node = take_all_nodes(graph), *next = NULL; node; node = next) {
        next = node->next;
        graph->stage = node->stage;
        for (size_t i = 0; i < PX_COUNT(rules) && !graph->out_of_memory; i++)
            if (rules[i].sweep == which && px_node_is(node, rules[i].kernel) &&
                node->out[0]->producer == node)
                changed |= rules[i].apply(graph, node);
        append(graph, node);
    }
    if (!changed || graph->out_of_memory)
        return false;
    drop_unused_nodes(graph);
    return true;
}

bool px_take_shortcuts(PxGraph *graph) {
    bool changed = false;
    while (sweep(graph, REORDER))
        changed = true;
    for (Sweep which = PACKED; which <= ROWS; which++)
        changed |= sweep(graph, which);
    return changed;
}
