/* What a decoder may leave out, read off the graph of the full request. */
#include "graph/graph.h"

static bool reads_chroma(const PxGraph *graph) {
    for (const PxPlane *plane = graph->planes; plane; plane = plane->next)
        if (plane->role == PX_PLANE_INPUT && plane->index > 0 && plane->readers > 0)
            return true;
    return false;
}

pxl_status pxl_plan_decode(const char *stages, const pxl_desc *stored,
                           const pxl_pipeline_options *options, pxl_decode_request *request) {
    static const pxl_pipeline_options defaults = {0};
    PxArena arena = {0};
    PxMemory memory = {0};
    PxChain chain;
    PxGraph *graph = NULL;
    pxl_status status = px_parse_chain(&arena, stages, &chain);
    if (status == PXL_OK)
        status =
            px_build_graph(&arena, &memory, &chain, stored, options ? options : &defaults, &graph);
    if (status == PXL_OK) {
        const pxl_format_info *info = pxl_format_get(stored->format);
        /* Stages treat luma as they do gray only where its black is 0. */
        *request = (pxl_decode_request){
            .divisor = graph->decode_divisor,
            .luma_only = info->family == PXL_FAMILY_YUV && info->planes > 1 &&
                         graph->input.range == PXL_RANGE_FULL && !reads_chroma(graph),
        };
    }
    px_arena_free(&arena);
    px_arena_free(&memory.arena);
    return status;
}
