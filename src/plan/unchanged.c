/* Whether a request gives the bytes that it is given. */
#include <string.h>

#include "image/desc.h"
#include "plan/planner.h"

static bool same_view(const PxView *a, const PxView *b) {
    return a->plane->id == b->plane->id &&
           memcmp(&a->offset, &b->offset,
                  offsetof(PxView, sample_bytes) - offsetof(PxView, offset)) == 0;
}

static bool same_node(const PxNode *a, const PxNode *b) {
    bool same = a->kernel == b->kernel && a->input_count == b->input_count &&
                a->output_count == b->output_count &&
                memcmp(a->shape, b->shape, sizeof a->shape) == 0;
    for (uint32_t i = 0; same && i < a->input_count; i++)
        same = same_view(&a->in[i].view, &b->in[i].view);
    for (uint32_t i = 0; same && i < a->output_count; i++)
        same = a->out[i]->id == b->out[i]->id && a->out[i]->index == b->out[i]->index &&
               a->out[i]->upside_down == b->out[i]->upside_down;
    return same;
}

/* With no stages, a graph that keeps the description is a plain copy. The other must equal it. */
bool px_changes_nothing(const char *stages, const pxl_desc *input,
                        const pxl_pipeline_options *options) {
    PxDraft asked, plain = {0};
    bool same = px_draft_graph(&asked, stages, PX_WHOLE_CHAIN, input, options) == PXL_OK &&
                px_desc_equal(&asked.graph->input, &asked.graph->output) &&
                px_draft_graph(&plain, "", PX_WHOLE_CHAIN, input, options) == PXL_OK &&
                px_desc_equal(&plain.graph->input, &plain.graph->output);
    const PxNode *a = same ? asked.graph->nodes : NULL, *b = same ? plain.graph->nodes : NULL;
    for (; a && b && same; a = a->next, b = b->next)
        same = same_node(a, b);
    same &= !a && !b;
    px_draft_free(&asked);
    px_draft_free(&plain);
    return same;
}
