/* What an engine says about itself. */
#include "engine/state.h"

const char *px_engine_stages(const PxEngine *engine) {
    return engine->current->stages;
}

const PxChoice *px_engine_choice(const PxEngine *engine) {
    return &engine->choice;
}

const PxGraph *px_engine_graph(const PxEngine *engine) {
    return engine->current->graph;
}

PxClDevice *px_engine_device(const PxEngine *engine) {
    return engine->executor && !pxl_opencl_has_hung() ? px_cl_executor_device(engine->executor)
                                                      : NULL;
}

bool px_engine_is_busy(const PxEngine *engine) {
    return engine->submitted_count > 0;
}

pxl_status px_engine_set_local_size(PxEngine *engine, uint32_t kernel, PxClLocalSize size) {
    PxClPlan *plan = engine->current->cl;
    if (!plan || kernel >= PX_MIN(px_cl_step_count(plan), (uint32_t)PX_CL_SIZED_KERNELS))
        return px_fail(PXL_ERROR_USAGE, "OpenCL step %u has no local size of its own", kernel);
    PX_TRY(px_cl_set_local_size(plan, kernel, size));
    engine->choice.cl.kernel_local[kernel] = size;
    return PXL_OK;
}

void px_engine_describe(const PxEngine *engine, pxl_plan *plan) {
    *plan = (pxl_plan){.threads = 1, .device_failed = engine->failure_note[0] != '\0'};
    if (engine->current->cpu)
        px_cpu_describe(engine->current->cpu, plan);
    if (engine->current->cl)
        px_cl_describe(engine->current->cl, plan);
}

static uint32_t cpu_step_count(const PxCpuPlan *plan) {
    pxl_step step;
    uint32_t count = 0;
    while (plan && px_cpu_describe_step(plan, count, &step))
        count++;
    return count;
}

bool px_engine_describe_step(const PxEngine *engine, uint32_t index, pxl_step *step) {
    const PxVersion *version = engine->current;
    const uint32_t count = version->cl ? px_cl_step_count(version->cl) : 0;
    const uint32_t first =
        engine->choice.cut == PX_CUT_CPU_FIRST ? cpu_step_count(version->cpu) : 0;
    if (index >= first && index - first < count) {
        px_cl_describe_step(version->cl, index - first, step);
        return true;
    }
    return version->cpu &&
           px_cpu_describe_step(version->cpu, index < first ? index : index - count, step);
}

static void list_programs(const PxGraph *graph, pxl_listing what, FILE *to) {
    const PxGenerated *latest = NULL;
    for (const PxNode *node = graph->nodes; node; node = node->next) {
        const PxGenerated *generated = node->kernel->generated;
        if (!generated || generated == latest) /* one program may run on several planes */
            continue;
        latest = generated;
        if (what == PXL_LISTING_SOURCE)
            (void)fprintf(to, "/* %s */\n%s", node->stage, generated->statements);
        else
            generated->explain(node, to);
    }
}

pxl_status px_engine_list(PxEngine *engine, pxl_listing what, FILE *to) {
    const PxRequest *request = &engine->request;
    if (what == PXL_LISTING_SOURCE && engine->current->cl && !pxl_opencl_has_hung())
        return px_cl_list_sources(engine->current->cl, to);
    /* The engine's own graph may be cut in two. */
    PxDraft draft;
    const pxl_status status =
        px_draft_graph(&draft, request->stages, request->span, &request->input, &request->options);
    if (status == PXL_OK)
        list_programs(draft.graph, what, to);
    px_draft_free(&draft);
    return status;
}

const char *px_engine_note(const PxEngine *engine, uint32_t index) {
    const PxGraph *graph = engine->current->graph;
    if (index < graph->note_count)
        return graph->notes[index];
    if (index == graph->note_count && engine->failure_note[0])
        return engine->failure_note;
    /* A note of its own, so that a job's pipelines all word the failure alike and it is said once.
     */
    return index == graph->note_count + 1 && engine->lost_state
               ? "stages that remember earlier frames start afresh"
               : NULL;
}
