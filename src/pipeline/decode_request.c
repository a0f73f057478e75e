/* What a decoder may leave out, read off the graph of the full request. */
#include "engine/files.h"
#include "plan/planner.h"

static bool reads_chroma(const PxGraph *graph) {
    for (const PxPlane *plane = graph->planes; plane; plane = plane->next)
        if (plane->role == PX_PLANE_INPUT && plane->index > 0 && plane->readers > 0)
            return true;
    return false;
}

pxl_status pxl_plan_decode(const char *stages, const pxl_desc *stored,
                           const pxl_pipeline_options *options, pxl_decode_request *request) {
    PX_REQUIRE(stored && request);
    pxl_pipeline_options own = options ? *options : (pxl_pipeline_options){0};
    PX_TRY(px_use_store(&own));
    PxDraft draft;
    const pxl_status status = px_draft_graph(&draft, stages, PX_WHOLE_CHAIN, stored, &own);
    const PxGraph *graph = draft.graph;
    if (status == PXL_OK) {
        const pxl_format_info *info = pxl_format_get(stored->format);
        /* Luma alone arrives as gray. Stages treat the two alike only in full range. */
        *request = (pxl_decode_request){
            .divisor = graph->decode_divisor,
            .luma_only = info->family == PXL_FAMILY_YUV && info->planes > 1 &&
                         graph->input.range == PXL_RANGE_FULL && !reads_chroma(graph),
        };
    }
    px_draft_free(&draft);
    px_store_release(own.file_store);
    return status;
}
