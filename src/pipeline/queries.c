/* What a pipeline says about itself. */
#include "graph/geometry.h"
#include <stdlib.h>

#include "image/desc.h"
#include "pipeline/pipeline.h"

const pxl_desc *pxl_pipeline_input(const pxl_pipeline *pipeline) {
    if (!pipeline)
        return NULL;
    return &pipeline->input;
}

const pxl_desc *pxl_pipeline_output(const pxl_pipeline *pipeline) {
    if (!pipeline)
        return NULL;
    return &pipeline->output;
}

bool pxl_pipeline_fits(const pxl_pipeline *pipeline, const pxl_desc *input) {
    if (!pipeline || !input)
        return false;
    return px_desc_equal(&pipeline->input, input);
}

pxl_mapping pxl_pipeline_mapping(const pxl_pipeline *pipeline) {
    if (!pipeline)
        return (pxl_mapping){0};
    return px_engine_graph(pipeline->engine)->mapping;
}

bool pxl_pipeline_to_input(const pxl_pipeline *pipeline, double *x, double *y) {
    const PxGraph *graph = pipeline ? px_engine_graph(pipeline->engine) : NULL;
    return graph && px_point_to_input(graph->geometry, graph->mapping, x, y);
}

bool pxl_pipeline_to_output(const pxl_pipeline *pipeline, double *x, double *y) {
    const PxGraph *graph = pipeline ? px_engine_graph(pipeline->engine) : NULL;
    return graph && px_point_to_output(graph->geometry, graph->mapping, x, y);
}

const pxl_measures *pxl_pipeline_measures(const pxl_pipeline *pipeline) {
    if (!pipeline)
        return NULL;
    return &px_engine_graph(pipeline->engine)->memory->measures;
}

void pxl_pipeline_plan(const pxl_pipeline *pipeline, pxl_plan *plan) {
    if (!pipeline || !plan)
        return;
    px_engine_describe(pipeline->engine, plan);
    plan->chosen_by = pipeline->chosen_by;
    plan->evidence = pipeline->tuned.evidence;
    if (pipeline->chosen_by == PXL_CHOSEN_BY_FLAG) {
        plan->evidence = "the back end was named";
    } else if (pipeline->chose_opencl && !px_engine_choice(pipeline->engine)->opencl) {
        plan->chosen_by = PXL_CHOSEN_BY_DEFAULT;
        plan->evidence = "the tuned device failed";
    }
}

bool pxl_pipeline_step(const pxl_pipeline *pipeline, uint32_t index, pxl_step *step) {
    if (!pipeline || !step)
        return false;
    return px_engine_describe_step(pipeline->engine, index, step);
}

const char *pxl_pipeline_note(const pxl_pipeline *pipeline, uint32_t index) {
    if (!pipeline)
        return NULL;
    for (size_t i = 0; i < PX_COUNT(pipeline->tuned.notes); i++)
        if (pipeline->tuned.notes[i][0] != '\0' && index-- == 0)
            return pipeline->tuned.notes[i];
    return px_engine_note(pipeline->engine, index);
}

typedef struct Bandwidth {
    PxClDevice *device;
    double bytes_per_second;
} Bandwidth;

static pxl_status measure_bandwidth(void *context) {
    Bandwidth *bandwidth = context;
    return px_cl_copy_bandwidth(bandwidth->device, &bandwidth->bytes_per_second);
}

pxl_status pxl_pipeline_copy_bandwidth(const pxl_pipeline *pipeline, double *bytes_per_second) {
    PX_REQUIRE(pipeline && bytes_per_second);
    Bandwidth bandwidth = {px_engine_device(pipeline->engine)};
    if (!bandwidth.device)
        return px_fail(PXL_ERROR_UNAVAILABLE, "the pipeline runs on no OpenCL device");
    const pxl_status status =
        px_guard_once((PxGuardOptions){pipeline->timeout_s}, measure_bandwidth, &bandwidth);
    *bytes_per_second = bandwidth.bytes_per_second;
    return status;
}

pxl_status pxl_pipeline_listing(const pxl_pipeline *pipeline, pxl_listing what, char **text) {
    PX_REQUIRE(pipeline && text);
    *text = NULL;
    if (what != PXL_LISTING_VALUES && what != PXL_LISTING_SOURCE)
        return px_fail(PXL_ERROR_USAGE, "there is no listing %d", (int)what);
    size_t bytes = 0;
    FILE *file = open_memstream(text, &bytes);
    if (!file)
        return px_out_of_memory();
    pxl_status status = px_engine_list(pipeline->engine, what, file);
    const bool failed = ferror(file) != 0;
    if ((fclose(file) != 0 || failed) && status == PXL_OK)
        status = px_out_of_memory();
    if (status != PXL_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
