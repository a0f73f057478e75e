#include "engine/spot_check.h"

#include <string.h>

#include "base/cpu_features.h"

enum { BAND_ROWS = 16, MOST_BANDS = 64 };

bool px_spot_is_due(const PxSpotPace *pace) {
    if (pace->frames >= PX_SPOT_MOST_FRAMES && !pace->is_costly)
        return true;
    return pace->frames >= PX_SPOT_LEAST_FRAMES && pace->device_ns / PX_SPOT_SHARE >= pace->cost_ns;
}

bool px_spot_wants_mark(PxSpotCheck *check, uint32_t frames) {
    check->unmarked_frames += frames;
    if (check->unmarked_frames < PX_SPOT_MARK_FRAMES)
        return false;
    check->unmarked_frames = 0;
    return true;
}

static PxNode **list_nodes(PxGraph *graph) {
    PxNode **nodes = px_graph_alloc(graph, graph->node_count, sizeof(PxNode *));
    for (PxNode *node = graph->nodes; nodes && node; node = node->next)
        nodes[node->id] = node;
    return nodes;
}

pxl_status px_spot_subject(PxGraph *graph, const PxChain *chain, PxSpotSubject *subject) {
    *subject = (PxSpotSubject){chain, list_nodes(graph), graph->planes};
    return subject->nodes ? PXL_OK : px_out_of_memory();
}

static bool is_on_host(const PxPlane *plane) {
    return plane->role == PX_PLANE_HOST || plane->role == PX_PLANE_STATE;
}

/* The twin shares the stages' memory, so whatever it writes for the host goes elsewhere. */
static pxl_status take_scratch(PxSpotCheck *check, PxGraph *graph) {
    for (PxPlane *plane = graph->planes; plane; plane = plane->next) {
        if (!is_on_host(plane) || !plane->producer)
            continue;
        plane->host = px_arena_pixels(&check->arena, plane->height, plane->row_bytes);
        if (!plane->host)
            return px_out_of_memory();
    }
    size_t bytes = 0;
    PX_TRY(pxl_frame_wrap(NULL, &graph->output, NULL, 0, 0, &bytes));
    void *pixels = px_arena_pixels(&check->arena, 1, bytes);
    if (!pixels)
        return px_out_of_memory();
    return pxl_frame_wrap(&check->scratch, &graph->output, pixels, 0, 0, NULL);
}

pxl_status px_spot_plan(PxSpotCheck *check, const PxSpotSubject *subject, const PxRequest *request,
                        PxMemory *memory) {
    check->plan = NULL;
    px_arena_reset(&check->arena);
    PxGraph *graph = NULL;
    PX_TRY(px_build_graph(&check->arena, memory, subject->chain, request->span, &request->input,
                          &request->options, &graph));
    check->nodes = list_nodes(graph);
    if (!check->nodes)
        return px_out_of_memory();
    check->node_count = graph->node_count;
    check->planes = graph->planes;
    PX_TRY(take_scratch(check, graph));
    check->bands = (uint32_t)px_clamp((int32_t)(graph->output.height / BAND_ROWS), 1, MOST_BANDS);
    PX_TRY(
        px_cpu_plan(graph, &(PxCpuOptions){px_best_cpu_backend(), check->bands, 1}, &check->plan));
    check->pace.is_costly = !px_cpu_bands_stand_alone(check->plan);
    return px_cpu_share_rings(check->plan);
}

static void borrow_constants(const PxSpotCheck *check, const PxSpotSubject *subject) {
    for (uint32_t i = 0; i < check->node_count; i++) {
        PxNode *twin = check->nodes[i];
        memcpy(twin->value, subject->nodes[i]->value, sizeof twin->value);
        memcpy(twin->table, subject->nodes[i]->table, sizeof twin->table);
    }
    const PxPlane *plane = subject->planes;
    for (PxPlane *twin = check->planes; twin; twin = twin->next, plane = plane->next)
        if (is_on_host(twin) && !twin->producer)
            twin->host = plane->host;
}

/* Steps of the golden ratio spread any few bands in a row over the whole frame. */
uint32_t px_spot_next_band(const PxSpotCheck *check) {
    const uint32_t fraction = check->turn * 0x9e3779b9U;
    return (uint32_t)((uint64_t)fraction * check->bands >> 32);
}

pxl_status px_spot_compare(PxSpotCheck *check, const PxSpotSubject *subject, const pxl_frame *input,
                           const pxl_frame *output) {
    const uint32_t band = px_spot_next_band(check);
    check->turn++;
    borrow_constants(check, subject);
    if (px_cpu_band_agrees(check->plan, band, input, &check->scratch, output))
        return PXL_OK;
    return px_fail(PXL_ERROR_DEVICE, "OpenCL: a spot check found wrong pixels, and the frames just "
                                     "before may have had some too");
}
