/* The life of an engine: create, update, destroy. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpu_features.h"
#include "engine/files.h"
#include "engine/state.h"
#include "image/desc.h"
#include "image/dmabuf.h"

/* With fewer pixels than this, a thread costs more to wake than it saves. */
enum { PIXELS_PER_THREAD = 64 * 1024 };

static uint32_t default_threads(const PxGraph *graph) {
    const uint64_t pixels = PX_MAX((uint64_t)graph->input.width * graph->input.height,
                                   (uint64_t)graph->output.width * graph->output.height);
    return (uint32_t)px_clamp((int32_t)(pixels / PIXELS_PER_THREAD), 1,
                              (int32_t)PX_MIN(px_allowed_cores(), (uint32_t)PXL_MAX_THREADS));
}

static pxl_status plan_on_cpu(PxEngine *engine, PxVersion *version, PxGraph *graph) {
    PxCpuOptions *cpu = &engine->choice.cpu;
    if (cpu->backend <= PXL_BACKEND_CPU)
        cpu->backend = px_best_cpu_backend();
    if (!pxl_cpu_supports(cpu->backend) || cpu->bands > PXL_MAX_THREADS)
        return px_fail(PXL_ERROR_UNAVAILABLE, "this processor cannot run the job as chosen");
    cpu->strip_rows = PX_MAX(cpu->strip_rows, 1U);
    if (cpu->bands == 0)
        cpu->bands = default_threads(graph);
    PX_TRY(px_cpu_plan(graph, cpu, &version->cpu));
    return engine->pool ? PXL_OK : px_pool_create(cpu->bands, &engine->pool);
}

static pxl_status plan_trusted_programs(PxEngine *engine, PxVersion *version, PxGraph *graph) {
    for (;;) {
        PX_TRY(px_cl_plan(engine->executor, graph, &version->cl));
        if (engine->is_check || px_cl_plan_is_trusted(version->cl))
            return PXL_OK;
        bool same = false;
        PX_TRY(px_check_programs(engine, version, &same));
        if (same) {
            px_cl_plan_trust(version->cl);
            return PXL_OK;
        }
        if (!px_cl_plan_distrust(version->cl))
            return px_fail(PXL_ERROR_DEVICE, "the OpenCL device gives wrong pixels for these "
                                             "stages; use the cpu back end");
        px_cl_plan_release(version->cl);
        version->cl = NULL;
    }
}

/* The tuner never has the CPU take over, but its timings must include what being ready costs. */
static bool readies_takeover(const PxEngine *engine) {
    const PxRequest *request = &engine->request;
    return request->survive_device || request->options.backend == PXL_BACKEND_AUTO;
}

typedef struct Planning {
    PxEngine *engine;
    PxVersion *version;
    PxGraph *cpu_side;
} Planning;

static pxl_status plan_on_device(void *context) {
    Planning *planning = context;
    PxEngine *engine = planning->engine;
    PxVersion *version = planning->version;
    PxChoice *choice = &engine->choice;
    const pxl_pipeline_options *options = &engine->request.options;
    if (!engine->executor)
        PX_TRY(px_cl_executor_create(
            &choice->cl, options->batch, options->overlap ? PXL_MAX_IN_FLIGHT : 1,
            choice->cpu.bands ? choice->cpu.bands : px_allowed_cores(), &engine->executor));
    if (readies_takeover(engine))
        px_cl_shield_outputs(engine->executor);
    PxGraph *device_side = version->graph;
    if (choice->cut != PX_CUT_NONE)
        PX_TRY(px_cut_graph(engine->executor, version->graph, choice->cut, &device_side,
                            &planning->cpu_side));
    PX_TRY(plan_trusted_programs(engine, version, device_side));
    return px_cl_reserve(version->cl);
}

static pxl_status plan_version(PxEngine *engine, PxVersion *version) {
    PX_TRY(px_state_reserve(version->graph));
    if (!engine->choice.opencl)
        return plan_on_cpu(engine, version, version->graph);
    if (!engine->guard)
        PX_TRY(px_guard_create(engine->request.guard, &engine->guard));
    if (engine->request.survive_device)
        PX_TRY(px_spot_subject(version->graph, &version->chain, &version->subject));
    Planning planning = {engine, version};
    PX_TRY(px_guard_run(engine->guard, plan_on_device, &planning));
    return planning.cpu_side ? plan_on_cpu(engine, version, planning.cpu_side) : PXL_OK;
}

static pxl_status release_plan(void *plan) {
    px_cl_plan_release(plan);
    return PXL_OK;
}

static pxl_status destroy_executor(void *executor) {
    px_cl_executor_destroy(executor);
    return PXL_OK;
}

static void forget_plans(PxEngine *engine, PxVersion *version) {
    if (version->cl)
        (void)px_guard_run(engine->guard, release_plan, version->cl);
    if (engine->choice.opencl && pxl_opencl_has_hung())
        px_abandon_arena(&version->arena);
    version->cl = NULL;
    version->cpu = NULL;
}

static void release_device(PxEngine *engine) {
    if (engine->executor &&
        px_guard_run(engine->guard, destroy_executor, engine->executor) != PXL_OK)
        px_cl_keep_for_ever(engine->executor);
    px_guard_destroy(engine->guard);
    px_arena_free(&engine->spot.arena);
    engine->executor = NULL;
    engine->guard = NULL;
}

static PxVersion *spare_version(PxEngine *engine) {
    return &engine->versions[engine->current == &engine->versions[0]];
}

static pxl_status parse(PxEngine *engine, PxVersion *version, const char *stages) {
    forget_plans(engine, version);
    px_arena_reset(&version->arena);
    version->stages = px_arena_string(&version->arena, stages ? stages : "");
    if (!version->stages)
        return px_out_of_memory();
    return px_parse_chain(&version->arena, version->stages, &version->chain);
}

static pxl_status build_graph(PxEngine *engine, PxVersion *version) {
    return px_build_graph(&version->arena, &engine->memory, &version->chain, engine->request.span,
                          &engine->request.input, &engine->request.options, &version->graph);
}

static void make_current(PxEngine *engine, PxVersion *version) {
    /* A file that is no longer named is read anew if it is named again. */
    if (engine->current)
        px_arena_let_go(&engine->current->arena);
    px_arena_let_go(&engine->spot.arena);
    engine->current = version;
    engine->request.stages = version->stages;
    engine->spot.plan = NULL;
}

pxl_status px_engine_leave_device(PxEngine *engine, pxl_status status) {
    if (!engine->request.survive_device || !engine->choice.opencl || engine->puts_off_takeover)
        return status;
    char reason[PX_REASON_BYTES];
    (void)snprintf(reason, sizeof reason, "%s", pxl_reason());
    const bool lost_state = !px_rescue_state(engine);
    PxVersion *next = spare_version(engine);
    PX_TRY(parse(engine, next, engine->request.stages));
    PX_TRY(build_graph(engine, next));
    PX_TRY(px_state_reserve(next->graph));
    PX_TRY(plan_on_cpu(engine, next, next->graph));

    forget_plans(engine, engine->current);
    release_device(engine);
    if (pxl_opencl_has_hung())
        px_abandon_arena(&engine->current->arena);
    engine->choice.opencl = false;
    engine->choice.cut = PX_CUT_NONE;
    (void)snprintf(engine->failure_note, sizeof engine->failure_note, "%.800s; the CPU takes over",
                   reason);
    engine->lost_state = lost_state;
    make_current(engine, next);
    return PXL_OK;
}

static pxl_status set_up(PxEngine *engine) {
    pxl_pipeline_options *options = &engine->request.options;
    PX_TRY(px_use_store(options));
    if (options->batch > PXL_MAX_BATCH)
        return px_fail(PXL_ERROR_USAGE, "a batch of %u frames is past the limit of %d",
                       options->batch, PXL_MAX_BATCH);
    options->batch = PX_MAX(options->batch, 1U);
    options->profile = NULL;
    options->overlap |= engine->choice.together && !engine->is_check;
    if (!engine->request.now_ns)
        engine->request.now_ns = px_now_ns;

    PxVersion *version = &engine->versions[0];
    PX_TRY(parse(engine, version, engine->request.stages));
    PX_TRY(build_graph(engine, version));
    make_current(engine, version);
    pxl_status status = plan_version(engine, version);
    if (status == PXL_OK && version->cl && engine->request.survive_device)
        status = px_spot_plan(&engine->spot, &version->subject, &engine->request, &engine->memory);
    if (status != PXL_OK)
        PX_TRY(px_engine_leave_device(engine, status));

    /* Room for updates, which may need more planes. Its pages stay untouched until then. */
    const size_t spare = (size_t)512 * 1024;
    version = engine->current;
    if (version->chain.count > 0 &&
        (!px_arena_reserve(&version->arena, spare) ||
         !px_arena_reserve(&spare_version(engine)->arena, version->arena.used + spare)))
        return px_out_of_memory();
    return PXL_OK;
}

pxl_status px_engine_make(const PxRequest *request, const PxChoice *choice, bool is_check,
                          PxEngine **created) {
    *created = NULL;
    PxEngine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return px_out_of_memory();
    engine->request = *request;
    engine->choice = *choice;
    engine->is_check = is_check;
    const pxl_status status = set_up(engine);
    if (status == PXL_OK)
        *created = engine;
    else
        px_engine_destroy(engine);
    return status;
}

pxl_status px_engine_create(const PxRequest *request, const PxChoice *choice, PxEngine **created) {
    return px_engine_make(request, choice, false, created);
}

void px_engine_destroy(PxEngine *engine) {
    if (!engine)
        return;
    forget_plans(engine, &engine->versions[0]);
    forget_plans(engine, &engine->versions[1]);
    release_device(engine);
    for (uint32_t i = 0; i < engine->submitted_count; i++) {
        const PxSubmitted *frame =
            &engine->submitted[(engine->oldest_submitted + i) % PXL_MAX_IN_FLIGHT];
        px_end_access(&frame->input, &frame->output, 1);
    }
    if (engine->choice.opencl && pxl_opencl_has_hung()) {
        px_abandon_arena(&engine->versions[0].arena);
        px_abandon_arena(&engine->versions[1].arena);
        px_abandon_arena(&engine->memory.arena);
    }
    px_pool_destroy(engine->pool);
    px_arena_free(&engine->versions[0].arena);
    px_arena_free(&engine->versions[1].arena);
    px_arena_free(&engine->memory.arena);
    px_store_release(engine->request.options.file_store);
    free(engine);
}

/* Stages after the span are another engine's. */
static bool same_operations(const PxChain *a, const PxChain *b, PxSpan span) {
    const uint32_t count = span.end ? span.end : a->count;
    bool same = span.end ? b->count >= count : b->count == count;
    for (uint32_t i = 0; same && i < count; i++)
        same = a->stage[i].op == b->stage[i].op;
    return same;
}

static pxl_status prepare_update(PxEngine *engine, PxVersion *next, const char *stages) {
    PX_TRY(parse(engine, next, stages));
    if (!same_operations(&engine->current->chain, &next->chain, engine->request.span))
        return px_fail(PXL_ERROR_USAGE,
                       "an update must name the same stages; create a new pipeline");
    PX_TRY(build_graph(engine, next));
    if (!px_desc_same_shape(&next->graph->output, &engine->current->graph->output) ||
        !px_desc_same_shape(&next->graph->input, &engine->current->graph->input))
        return px_fail(PXL_ERROR_USAGE,
                       "an update must keep the output's format and size; create a new pipeline");
    /* A size that has changed once will change again, and each would need programs of its own. The
     * tuned local sizes go by the kernels' places, which this changes. */
    PxClOptions *cl = &engine->choice.cl;
    if (!cl->any_size && next->graph->elastic_sizes != engine->current->graph->elastic_sizes) {
        cl->any_size = true;
        memset(cl->kernel_local, 0, sizeof cl->kernel_local);
    }
    return PXL_OK;
}

pxl_status px_engine_update(PxEngine *engine, const char *stages) {
    if (px_engine_is_busy(engine))
        return px_fail(PXL_ERROR_USAGE, "collect the submitted frames before an update");
    for (;;) {
        PxVersion *next = spare_version(engine);
        const pxl_status prepared = prepare_update(engine, next, stages);
        if (prepared != PXL_OK) {
            px_arena_let_go(&next->arena);
            return prepared;
        }
        const pxl_status status = plan_version(engine, next);
        if (status == PXL_OK) {
            make_current(engine, next);
            return PXL_OK;
        }
        PX_TRY(px_engine_leave_device(engine, status));
    }
}
