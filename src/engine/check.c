/* No program is trusted until it has given the CPU's bytes: compilers miscompile, and a cached
 * binary may be another driver's. */
#include "base/hash.h"
#include "engine/state.h"
#include "image/compare.h"

enum { FRAMES = 2 }; /* the second is for batches, and for stages that remember the first */

/* A warp that is meant for the real frame may miss a small one altogether. */
static bool reads_anywhere(const PxGraph *graph) {
    for (const PxNode *node = graph->nodes; node; node = node->next)
        if (node->input_count > 0 && node->in[0].access == PX_ACCESS_ANY)
            return true;
    return false;
}

/* Programs depend on a frame's size only through its alignment, or through a stage that names a
 * size. Where a small frame would need other programs, the check takes the real size. */
static pxl_desc frame_to_check(const PxEngine *engine, PxVersion *version) {
    const pxl_desc *real = &engine->request.input;
    pxl_desc small = *real;
    small.width = PX_MIN(real->width, 128 + real->width % 128);
    small.height = PX_MIN(real->height, 64 + real->height % 32);
    if (engine->choice.cut != PX_CUT_NONE || real->reduced_from.divisor > 1 ||
        reads_anywhere(version->graph))
        return *real;

    PxDraft draft;
    uint64_t wanted = 0, got = 0;
    const bool serves = px_draft_graph(&draft, version->stages, engine->request.span, &small,
                                       &engine->request.options) == PXL_OK &&
                        px_cl_signature(engine->executor, draft.graph, &got) == PXL_OK &&
                        px_cl_signature(engine->executor, version->graph, &wanted) == PXL_OK &&
                        got == wanted;
    px_draft_free(&draft);
    return serves ? small : *real;
}

static pxl_status run_and_hash(const PxRequest *request, const PxChoice *choice, uint64_t *hash) {
    PxEngine *engine = NULL;
    PX_TRY(px_engine_make(request, choice, true, &engine));
    pxl_frame inputs[FRAMES] = {0}, outputs[FRAMES] = {0};
    pxl_status status = PXL_OK;
    for (size_t i = 0; i < FRAMES && status == PXL_OK; i++) {
        status = pxl_frame_alloc(&inputs[i], &px_engine_graph(engine)->input);
        if (status != PXL_OK)
            break;
        px_fill_with_noise(&inputs[i], i + 1);
        inputs[i].wall_clock_ns = 1; /* so that no caption reads the time */
        status = pxl_frame_alloc(&outputs[i], &px_engine_graph(engine)->output);
    }
    if (status == PXL_OK)
        status = px_engine_run(engine, inputs, outputs, FRAMES, NULL);
    *hash = PX_HASH_START;
    for (size_t i = 0; i < FRAMES; i++) {
        if (status == PXL_OK)
            *hash = px_hash_results(*hash, &outputs[i], &engine->memory.measures);
        pxl_frame_free(&inputs[i]);
        pxl_frame_free(&outputs[i]);
    }
    if (status == PXL_OK)
        status = px_engine_hash_state(engine, hash);
    px_engine_destroy(engine);
    return status;
}

pxl_status px_check_programs(const PxEngine *engine, PxVersion *version, bool *same) {
    PxRequest request = engine->request;
    request.stages = version->stages;
    request.input = frame_to_check(engine, version);
    request.options.batch = PX_MIN(request.options.batch, (uint32_t)FRAMES);
    request.options.overlap = false;
    request.survive_device = false;
    request.guard = (PxGuardOptions){0}; /* this runs under the engine's */

    uint64_t expected = 0, got = 0;
    PX_TRY(run_and_hash(&request, &(PxChoice){.cpu.bands = 1}, &expected));
    PX_TRY(run_and_hash(&request, &engine->choice, &got));
    *same = got == expected;
    return PXL_OK;
}
