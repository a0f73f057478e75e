/* Stage text: parsed, planned for a small frame and run. The text picks the frame by its hash. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "pixlane.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition) {
    if (!condition)
        abort();
}

static void require_one_line(void) {
    require(pxl_reason()[0] != '\0' && !strpbrk(pxl_reason(), "\r\n"));
}

/* The hash of the result, or 0 if the request is refused. */
static uint64_t run(const char *stages, const pxl_frame *input, pxl_backend backend) {
    const pxl_pipeline_options options = {
        .backend = backend, .threads = 1, .max_pixels = 1 << 13, .no_files = true};
    pxl_pipeline *pipeline = NULL;
    const pxl_status status = pxl_pipeline_create(stages, &input->desc, &options, &pipeline);
    if (status != PXL_OK) {
        require(status == PXL_ERROR_USAGE || status == PXL_ERROR_LIMIT);
        require_one_line();
        return 0;
    }
    pxl_frame output = {0};
    require(pxl_frame_alloc(&output, pxl_pipeline_output(pipeline)) == PXL_OK);
    require(pxl_pipeline_run(pipeline, input, &output) == PXL_OK);
    const uint64_t hash = pxl_frame_hash(&output);
    pxl_frame_free(&output);
    pxl_pipeline_destroy(pipeline);
    return hash;
}

static void run_everywhere(const char *stages, uint64_t choice) {
    const pxl_desc desc = {.format = (pxl_format)(1 + choice % PXL_FORMAT_I444P16),
                           .width = 2 + (uint32_t)(choice >> 16) % 40,
                           .height = 2 + (uint32_t)(choice >> 32) % 12};
    pxl_frame input = {0};
    size_t bytes = 0;
    require(pxl_frame_wrap(NULL, &desc, NULL, 0, 0, &bytes) == PXL_OK);
    require(pxl_frame_alloc(&input, &desc) == PXL_OK);
    for (size_t i = 0; i < bytes; i++)
        input.data[0][i] = (uint8_t)(i * i * 31 >> 3);
    input.wall_clock_ns = 1;
    require(run(stages, &input, PXL_BACKEND_SCALAR) == run(stages, &input, PXL_BACKEND_CPU));
    pxl_frame_free(&input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *stages = strndup((const char *)data, size);
    require(stages);
    const pxl_status status = pxl_stages_check(stages);
    if (status == PXL_OK) {
        run_everywhere(stages, px_hash(PX_HASH_START, data, size));
    } else {
        require(status == PXL_ERROR_USAGE);
        require_one_line();
    }
    free(stages);
    return 0;
}
