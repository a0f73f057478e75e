/* The life of a pipeline: choose a way to run, and hand the work to an engine. */
#include "pipeline/pipeline.h"

#include <stdlib.h>

#include "engine/files.h"

static pxl_status set_up(pxl_pipeline *pipeline, PxRequest *request, const PxText *unsaved) {
    PxChoice choice;
    PX_TRY(px_choice_of_options(&request->options, &choice));
    if (request->variant)
        choice.cl = *request->variant;
    PX_TRY(px_guard_of_options(&request->options, &request->guard));
    pipeline->timeout_s = request->guard.timeout_s;
    const bool automatic = request->options.backend == PXL_BACKEND_AUTO;
    pipeline->chosen_by = automatic ? PXL_CHOSEN_BY_DEFAULT : PXL_CHOSEN_BY_FLAG;
    request->survive_device = automatic;
    if (automatic)
        PX_TRY(px_follow_profile(request, unsaved, &choice, &pipeline->tuned));
    request->guard.trace = px_record_trace(pipeline->tuned.record);
    if (pipeline->tuned.followed)
        pipeline->chosen_by = PXL_CHOSEN_BY_TUNING;
    pipeline->chose_opencl = choice.opencl;
    PX_TRY(px_engine_create(request, &choice, &pipeline->engine));
    if (choice.together && px_engine_device(pipeline->engine))
        PX_TRY(px_turns_create(pipeline->engine, &pipeline->turns));
    pipeline->input = px_engine_graph(pipeline->engine)->input;
    pipeline->output = px_engine_graph(pipeline->engine)->output;
    return PXL_OK;
}

pxl_status px_pipeline_create_with(PxRequest request, const PxText *unsaved,
                                   pxl_pipeline **pipeline) {
    pxl_pipeline *created = calloc(1, sizeof *created);
    if (!created)
        return px_out_of_memory();
    PxArena files = {0};
    pxl_status status = px_use_store_for(&request.options, request.stages, &files);
    if (status == PXL_OK)
        status = set_up(created, &request, unsaved);
    px_arena_free(&files);
    if (status == PXL_OK)
        *pipeline = created;
    else
        pxl_pipeline_destroy(created);
    return status;
}

pxl_status px_pipeline_create(PxRequest request, pxl_pipeline **pipeline) {
    return px_pipeline_create_with(request, NULL, pipeline);
}

pxl_status pxl_pipeline_create(const char *stages, const pxl_desc *input,
                               const pxl_pipeline_options *options, pxl_pipeline **pipeline) {
    PX_REQUIRE(pipeline);
    *pipeline = NULL;
    PX_REQUIRE(input);
    PxRequest request = {.stages = stages, .input = *input};
    if (options)
        request.options = *options;
    return px_pipeline_create(request, pipeline);
}

void pxl_pipeline_destroy(pxl_pipeline *pipeline) {
    if (!pipeline)
        return;
    px_turns_destroy(pipeline->turns);
    px_engine_destroy(pipeline->engine);
    px_record_close(pipeline->tuned.record);
    free(pipeline);
}

pxl_status pxl_pipeline_update(pxl_pipeline *pipeline, const char *stages) {
    PX_REQUIRE(pipeline);
    PX_TRY(px_engine_update(pipeline->engine, stages));
    px_turns_follow_update(pipeline->turns);
    pipeline->output = px_engine_graph(pipeline->engine)->output;
    return PXL_OK;
}

pxl_status pxl_pipeline_reset(pxl_pipeline *pipeline) {
    PX_REQUIRE(pipeline);
    return px_engine_reset(pipeline->engine);
}

pxl_status pxl_pipeline_run(pxl_pipeline *pipeline, const pxl_frame *input, pxl_frame *output) {
    PX_REQUIRE(pipeline && input && output);
    return px_engine_run(pipeline->engine, input, output, 1, NULL);
}

pxl_status pxl_pipeline_run_batch(pxl_pipeline *pipeline, const pxl_frame *inputs,
                                  pxl_frame *outputs, uint32_t count) {
    PX_REQUIRE(pipeline && (count == 0 || (inputs && outputs)));
    return px_engine_run(pipeline->engine, inputs, outputs, count, NULL);
}

pxl_status pxl_pipeline_run_timed(pxl_pipeline *pipeline, const pxl_frame *inputs,
                                  pxl_frame *outputs, uint32_t count, pxl_timing *timing) {
    PX_REQUIRE(pipeline && (count == 0 || (inputs && outputs)));
    return px_engine_run(pipeline->engine, inputs, outputs, count, timing);
}

pxl_status pxl_pipeline_submit(pxl_pipeline *pipeline, const pxl_frame *input, pxl_frame *output) {
    PX_REQUIRE(pipeline && input && output);
    return px_engine_submit(pipeline->engine, input, output);
}

pxl_status pxl_pipeline_collect(pxl_pipeline *pipeline) {
    PX_REQUIRE(pipeline);
    return px_engine_collect(pipeline->engine);
}
