#include <string.h>

#include "support/support.h"

uint32_t cpu_backends(pxl_backend backends[MAX_CPU_BACKENDS]) {
    uint32_t count = 0;
    for (pxl_backend backend = PXL_BACKEND_SCALAR; backend <= PXL_BACKEND_NEON; backend++)
        if (pxl_cpu_supports(backend))
            backends[count++] = backend;
    return count;
}

pxl_pipeline *pipeline_for(const char *stages, pxl_desc input,
                           const pxl_pipeline_options *options) {
    pxl_pipeline *pipeline = NULL;
    REQUIRE(pxl_pipeline_create(stages, &input, options, &pipeline) == PXL_OK,
            "'%s' on %s %ux%u: %s", stages ? stages : "", pxl_format_get(input.format)->name,
            input.width, input.height, pxl_reason());
    return pipeline;
}

pxl_frame run_pipeline(pxl_pipeline *pipeline, const pxl_frame *input) {
    pxl_frame output = frame_new(*pxl_pipeline_output(pipeline));
    REQUIRE_OK(pxl_pipeline_run(pipeline, input, &output));
    return output;
}

pxl_frame run_chain(const char *stages, const pxl_frame *input,
                    const pxl_pipeline_options *options) {
    pxl_pipeline *pipeline = pipeline_for(stages, input->desc, options);
    const pxl_frame output = run_pipeline(pipeline, input);
    pxl_pipeline_destroy(pipeline);
    return output;
}

void require_own_kernels(const pxl_pipeline *pipeline, pxl_backend backend, const char *what) {
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++)
        REQUIRE(step.backend == backend || strcmp(step.stage, "text") == 0, "%s: %s is %s code",
                what, step.kernel, pxl_backend_name(step.backend));
}

pxl_frame run_chain_everywhere(const char *stages, const pxl_frame *input) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t count = cpu_backends(backends);
    pxl_pipeline_options options = {.backend = PXL_BACKEND_SCALAR, .threads = 1};
    const pxl_frame reference = run_chain(stages, input, &options);
    for (uint32_t i = 1; i < count; i++) {
        const char *what = FORMATTED("'%.400s' on %s %ux%u with %s", stages ? stages : "",
                                     pxl_format_get(input->desc.format)->name, input->desc.width,
                                     input->desc.height, pxl_backend_name(backends[i]));
        options.backend = backends[i];
        pxl_pipeline *pipeline = pipeline_for(stages, input->desc, &options);
        pxl_frame output = run_pipeline(pipeline, input);
        require_own_kernels(pipeline, backends[i], what);
        require_same_frames(&reference, &output, what);
        frame_free(&output);
        pxl_pipeline_destroy(pipeline);
    }
    return reference;
}
