/* The CPU's sizes and random chains, on the first OpenCL device. Each kernel costs a compilation.
 */
#include "core/properties.h"

static bool has_device(void) {
    const pxl_desc pixel = desc_of(PXL_FORMAT_GRAY, 1, 1);
    const pxl_pipeline_options options = {.backend = PXL_BACKEND_OPENCL};
    pxl_pipeline *pipeline = NULL;
    const pxl_status status = pxl_pipeline_create("", &pixel, &options, &pipeline);
    pxl_pipeline_destroy(pipeline);
    return status != PXL_ERROR_UNAVAILABLE;
}

START_TEST(extreme_sizes) {
    if (!has_device())
        SKIP_MISSING("an OpenCL device");
    require_extreme_sizes(PXL_BACKEND_OPENCL);
}
END_TEST

START_TEST(random_chains) {
    if (!has_device())
        SKIP_MISSING("an OpenCL device");
    require_random_chains(PXL_BACKEND_OPENCL, 8);
}
END_TEST

SUITE(extreme_sizes, random_chains)
