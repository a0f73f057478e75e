/* Any bytes are refused as a map, or warp a frame alike on scalar and vector code. This also covers
 * the .npy header. */
#include <stdlib.h>

#include "image/compare.h"
#include "image/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool warp(const pxl_supplied_file *map, pxl_backend backend, pxl_frame *output) {
    const pxl_desc desc = {PXL_FORMAT_I420, 37, 21};
    const pxl_pipeline_options options = {backend, 1, .supplied = map, .supplied_count = 1};
    pxl_pipeline *pipeline = NULL;
    if (pxl_pipeline_create("warp=map=m", &desc, &options, &pipeline) != PXL_OK)
        return false;
    pxl_frame input;
    if (pxl_frame_alloc(&input, &desc) != PXL_OK ||
        pxl_frame_alloc(output, pxl_pipeline_output(pipeline)) != PXL_OK)
        abort();
    px_fill_with_noise(&input, 1);
    if (pxl_pipeline_run(pipeline, &input, output) != PXL_OK)
        abort();
    double x = 3, y = 2;
    (void)pxl_pipeline_to_output(pipeline, &x, &y);
    pxl_frame_free(&input);
    pxl_pipeline_destroy(pipeline);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    PxNpyHeader header;
    if (px_npy_parse(data, size, &header) != PXL_OK)
        return 0;
    const pxl_supplied_file map = {"m", NULL, data, size};
    pxl_frame scalar = {0}, vector = {0};
    if (warp(&map, PXL_BACKEND_SCALAR, &scalar) &&
        (!warp(&map, PXL_BACKEND_CPU, &vector) ||
         pxl_frame_hash(&scalar) != pxl_frame_hash(&vector)))
        abort();
    pxl_frame_free(&scalar);
    pxl_frame_free(&vector);
    return 0;
}
