/* What a pipeline says about itself. */
#include "image/desc.h"
#include "pipeline/pipeline.h"

const pxl_desc *pxl_pipeline_input(const pxl_pipeline *pipeline) {
    return &pipeline->input;
}

const pxl_desc *pxl_pipeline_output(const pxl_pipeline *pipeline) {
    return &pipeline->output;
}

bool pxl_pipeline_fits(const pxl_pipeline *pipeline, const pxl_desc *input) {
    return px_desc_equal(&pipeline->input, input);
}

pxl_mapping pxl_pipeline_mapping(const pxl_pipeline *pipeline) {
    return pipeline->current->graph->mapping;
}

const pxl_measures *pxl_pipeline_measures(const pxl_pipeline *pipeline) {
    return &pipeline->memory.measures;
}

void pxl_pipeline_plan(const pxl_pipeline *pipeline, pxl_plan *plan) {
    *plan = (pxl_plan){.chosen_by = pipeline->chosen_by};
    px_cpu_describe(pipeline->current->cpu, plan);
}

bool pxl_pipeline_step(const pxl_pipeline *pipeline, uint32_t index, pxl_step *step) {
    return px_cpu_describe_step(pipeline->current->cpu, index, step);
}

const char *pxl_pipeline_note(const pxl_pipeline *pipeline, uint32_t index) {
    const PxGraph *graph = pipeline->current->graph;
    return index < graph->note_count ? graph->notes[index] : NULL;
}
