/* No program is trusted until it has given the CPU's bytes: compilers miscompile, and a cached
 * binary may be another driver's. */
#include "base/hash.h"
#include "engine/state.h"

enum { FRAMES = 2 }; /* the second is for batches, and for stages that remember the first */

/* Programs depend on a frame's size only through its alignment, or through a stage that names a
 * size. Where a small frame would need other programs, the check takes the real size. */
static pxl_desc frame_to_check(const PxEngine *engine, PxVersion *version) {
    const pxl_desc *real = &engine->request.input;
    pxl_desc small = *real;
    small.width = PX_MIN(real->width, 128 + real->width % 128);
    small.height = PX_MIN(real->height, 64 + real->height % 32);

    PxArena arena = {0};
    PxMemory memory = {0};
    PxGraph *graph = NULL;
    uint64_t wanted = 0, got = 0;
    const bool serves = engine->choice.cut == PX_CUT_NONE && real->reduced_from.divisor <= 1 &&
                        px_build_graph(&arena, &memory, &version->chain, &small,
                                       &engine->request.options, &graph) == PXL_OK &&
                        px_cl_signature(engine->executor, graph, &got) == PXL_OK &&
                        px_cl_signature(engine->executor, version->graph, &wanted) == PXL_OK &&
                        got == wanted;
    px_arena_free(&arena);
    px_arena_free(&memory.arena);
    return serves ? small : *real;
}

static void fill_with_noise(pxl_frame *frame, uint32_t seed) {
    size_t bytes = 0;
    (void)pxl_frame_wrap(NULL, &frame->desc, NULL, 0, 0, &bytes);
    uint32_t state = seed;
    for (size_t i = 0; i < bytes; i++) {
        state = state * 1664525 + 1013904223;
        frame->data[0][i] = (uint8_t)(state >> 24);
    }
    frame->wall_clock_ns = 1; /* so that no caption reads the time */
}

static uint64_t hash_measures(uint64_t hash, const pxl_measures *measures) {
    const double numbers[] = {measures->changed, measures->mean, measures->min, measures->max};
    hash = px_hash(hash, numbers, sizeof numbers);
    return px_hash(hash, measures->histogram, sizeof measures->histogram);
}

static pxl_status hash_results(const PxRequest *request, const PxChoice *choice,
                               const pxl_frame *inputs, uint64_t *hash) {
    PxEngine *engine = NULL;
    PX_TRY(px_engine_make(request, choice, true, &engine));
    pxl_frame outputs[FRAMES] = {0};
    pxl_status status = PXL_OK;
    for (size_t i = 0; i < FRAMES && status == PXL_OK; i++)
        status = pxl_frame_alloc(&outputs[i], &px_engine_graph(engine)->output);
    if (status == PXL_OK)
        status = px_engine_run(engine, inputs, outputs, FRAMES, NULL);
    *hash = hash_measures(PX_HASH_START, &engine->memory.measures);
    for (size_t i = 0; i < FRAMES; i++) {
        const uint64_t pixels = status == PXL_OK ? pxl_frame_hash(&outputs[i]) : 0;
        *hash = px_hash(*hash, &pixels, sizeof pixels);
        pxl_frame_free(&outputs[i]);
    }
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

    pxl_frame inputs[FRAMES] = {0};
    pxl_status status = PXL_OK;
    for (uint32_t i = 0; i < FRAMES && status == PXL_OK; i++) {
        status = pxl_frame_alloc(&inputs[i], &request.input);
        if (status == PXL_OK)
            fill_with_noise(&inputs[i], i + 1);
    }
    uint64_t expected = 0, got = 0;
    if (status == PXL_OK)
        status = hash_results(&request, &(PxChoice){.cpu.bands = 1}, inputs, &expected);
    if (status == PXL_OK)
        status = hash_results(&request, &engine->choice, inputs, &got);
    *same = got == expected;
    for (size_t i = 0; i < FRAMES; i++)
        pxl_frame_free(&inputs[i]);
    return status;
}
