/* The life of a pipeline: create, update, run, destroy. */
#include "pipeline/pipeline.h"

#include <stdlib.h>

#include "base/cpu_features.h"
#include "image/desc.h"

/* With fewer pixels than this, a thread costs more to wake than it saves. */
enum { PIXELS_PER_THREAD = 64 * 1024 };

static pxl_status choose_backend(pxl_pipeline *pipeline) {
    const pxl_pipeline_options *options = &pipeline->options;
    const pxl_backend asked = options->backend;
    if (!pxl_backend_name(asked))
        return px_fail(PXL_ERROR_USAGE, "the options name an unknown back end");
    if (options->threads > PXL_MAX_THREADS)
        return px_fail(PXL_ERROR_USAGE, "%u threads are past the limit of %d", options->threads,
                       PXL_MAX_THREADS);
    if (!pxl_cpu_supports(asked))
        return px_fail(PXL_ERROR_UNAVAILABLE,
                       "the %s back end cannot run on this machine; the best that can is %s",
                       pxl_backend_name(asked), pxl_backend_name(px_best_cpu_backend()));
    pipeline->chosen_by = asked == PXL_BACKEND_AUTO ? PXL_CHOSEN_BY_DEFAULT : PXL_CHOSEN_BY_FLAG;
    pipeline->cpu = (PxCpuOptions){
        .backend = asked <= PXL_BACKEND_CPU ? px_best_cpu_backend() : asked,
        .bands = options->threads,
        .strip_rows = PX_MAX(options->strip_rows, 1U),
        .copy_input = options->copy_input,
    };
    return PXL_OK;
}

static uint32_t default_threads(const PxGraph *graph) {
    const uint64_t pixels = PX_MAX((uint64_t)graph->input.width * graph->input.height,
                                   (uint64_t)graph->output.width * graph->output.height);
    return (uint32_t)px_clamp((int32_t)(pixels / PIXELS_PER_THREAD), 1,
                              (int32_t)px_allowed_cores());
}

static pxl_status set_up(pxl_pipeline *pipeline, const char *stages, const pxl_desc *input) {
    PxVersion *version = pipeline->current = &pipeline->versions[0];
    PX_TRY(px_parse_chain(&version->arena, stages, &version->chain));
    PX_TRY(px_build_graph(&version->arena, &pipeline->memory, &version->chain, input,
                          &pipeline->options, &version->graph));
    pipeline->input = version->graph->input;
    pipeline->output = version->graph->output;
    PX_TRY(choose_backend(pipeline));
    if (pipeline->cpu.bands == 0)
        pipeline->cpu.bands = default_threads(version->graph);
    PX_TRY(px_cpu_plan(version->graph, &pipeline->cpu, &version->cpu));

    /* Room for updates, which may need more planes. Its pages stay untouched until then. */
    const size_t spare = (size_t)512 * 1024;
    if (version->chain.count > 0 &&
        (!px_arena_reserve(&version->arena, spare) ||
         !px_arena_reserve(&pipeline->versions[1].arena, version->arena.used + spare)))
        return px_out_of_memory();
    return px_pool_create(pipeline->cpu.bands, &pipeline->pool);
}

pxl_status pxl_pipeline_create(const char *stages, const pxl_desc *input,
                               const pxl_pipeline_options *options, pxl_pipeline **pipeline) {
    *pipeline = NULL;
    pxl_pipeline *created = calloc(1, sizeof *created);
    if (!created)
        return px_out_of_memory();
    if (options)
        created->options = *options;
    const pxl_status status = set_up(created, stages, input);
    if (status == PXL_OK)
        *pipeline = created;
    else
        pxl_pipeline_destroy(created);
    return status;
}

void pxl_pipeline_destroy(pxl_pipeline *pipeline) {
    if (!pipeline)
        return;
    px_pool_destroy(pipeline->pool);
    px_arena_free(&pipeline->versions[0].arena);
    px_arena_free(&pipeline->versions[1].arena);
    px_arena_free(&pipeline->memory.arena);
    free(pipeline);
}

static bool same_stages(const PxChain *a, const PxChain *b) {
    for (uint32_t i = 0; a->count == b->count && i < a->count; i++)
        if (a->stage[i].op != b->stage[i].op)
            return false;
    return a->count == b->count;
}

pxl_status pxl_pipeline_update(pxl_pipeline *pipeline, const char *stages) {
    PxVersion *next = &pipeline->versions[pipeline->current == &pipeline->versions[0]];
    px_arena_reset(&next->arena);
    PX_TRY(px_parse_chain(&next->arena, stages, &next->chain));
    if (!same_stages(&next->chain, &pipeline->current->chain))
        return px_fail(PXL_ERROR_USAGE,
                       "an update must name the same stages; create a new pipeline");
    PX_TRY(px_build_graph(&next->arena, &pipeline->memory, &next->chain, &pipeline->input,
                          &pipeline->options, &next->graph));
    if (!px_desc_same_shape(&next->graph->output, &pipeline->output))
        return px_fail(PXL_ERROR_USAGE,
                       "an update must keep the output's format and size; create a new pipeline");
    PX_TRY(px_cpu_plan(next->graph, &pipeline->cpu, &next->cpu));
    pipeline->output = next->graph->output;
    pipeline->current = next;
    return PXL_OK;
}

static pxl_status check_frames(const pxl_pipeline *pipeline, const pxl_frame *input,
                               const pxl_frame *output) {
    if (px_frame_check(input, &pipeline->input) != PXL_OK)
        return px_fail_in(PXL_ERROR_USAGE, "input");
    if (px_frame_check(output, &pipeline->output) != PXL_OK)
        return px_fail_in(PXL_ERROR_USAGE, "output");
    if (input->data[0] == output->data[0])
        return px_fail(PXL_ERROR_USAGE,
                       "a pipeline cannot run in place; give it a separate output");
    return PXL_OK;
}

pxl_status pxl_pipeline_run(pxl_pipeline *pipeline, const pxl_frame *input, pxl_frame *output) {
    PX_TRY(check_frames(pipeline, input, output));
    px_cpu_run(pipeline->current->cpu, pipeline->pool, input, output);
    output->desc = pipeline->output;
    output->timestamp_ns = input->timestamp_ns;
    output->wall_clock_ns = input->wall_clock_ns;
    output->sequence = input->sequence;
    return PXL_OK;
}
