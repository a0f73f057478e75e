/* A program's text: parsed, planned, and run for two frames on each CPU back end. The sanitisers
 * stop at a value that leaves its 32 bits. The text's length picks the frame and the parameter, so
 * that most mutations keep them. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/maths.h"
#include "pixlane.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition) {
    if (!condition)
        abort();
}

static pxl_frame make_frame(pxl_desc desc, uint64_t seed) {
    pxl_frame frame = {0};
    size_t bytes = 0;
    require(pxl_frame_wrap(NULL, &desc, NULL, 0, 0, &bytes) == PXL_OK);
    require(pxl_frame_alloc(&frame, &desc) == PXL_OK);
    for (size_t i = 0; i < bytes; i++) {
        seed = seed * UINT64_C(6364136223846793005) + 1;
        frame.data[0][i] = seed >> 62 ? (uint8_t)(seed >> 40) : (uint8_t)(seed >> 61 ? 255 : 0);
    }
    return frame;
}

/* The dictionary's names all have a z and a q, which nothing that is generated has. */
static void check_listings(const pxl_pipeline *pipeline) {
    char *values = NULL, *source = NULL;
    require(pxl_pipeline_listing(pipeline, PXL_LISTING_VALUES, &values) == PXL_OK);
    require(pxl_pipeline_listing(pipeline, PXL_LISTING_SOURCE, &source) == PXL_OK);
    require(!strstr(source, "zq"));
    free(values);
    free(source);
}

static uint64_t run_frames(pxl_pipeline *pipeline) {
    pxl_frame output = {0};
    require(pxl_frame_alloc(&output, pxl_pipeline_output(pipeline)) == PXL_OK);
    uint64_t hash = PX_HASH_START;
    for (uint64_t frame = 1; frame <= 2; frame++) {
        pxl_frame input = make_frame(*pxl_pipeline_input(pipeline), frame);
        require(pxl_pipeline_run(pipeline, &input, &output) == PXL_OK);
        hash = px_hash(hash, &(uint64_t){pxl_frame_hash(&output)}, sizeof(uint64_t));
        pxl_frame_free(&input);
    }
    pxl_frame_free(&output);
    return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const pxl_format formats[] = {PXL_FORMAT_GRAY, PXL_FORMAT_RGB24,  PXL_FORMAT_GRAY16,
                                         PXL_FORMAT_YUYV, PXL_FORMAT_GRAY10, PXL_FORMAT_GRAY};
    static const char *const stages[] = {
        "expr=@program:image=still:k=0", "expr=@program:image=still:k=1",
        "expr=@program:image=still:k=7", "expr=@program:image=still:k=128",
        "expr=@program:image=still:k=255"};
    static const pxl_backend backends[] = {PXL_BACKEND_SCALAR, PXL_BACKEND_SSE, PXL_BACKEND_AVX2,
                                           PXL_BACKEND_NEON};
    const pxl_desc desc = {formats[size % PX_COUNT(formats)], 1 + (uint32_t)size * 7 % 71, 3};
    pxl_frame still = make_frame(
        (pxl_desc){size % 7 ? PXL_FORMAT_GRAY : PXL_FORMAT_GRAY16, desc.width, desc.height}, 0);
    const pxl_supplied_file files[] = {{"program", NULL, data, size}, {"still", &still}};
    pxl_pipeline_options options = {
        .threads = 1, .supplied = files, .supplied_count = 2, .no_files = true};
    uint64_t expected = 0;
    for (size_t i = 0; i < PX_COUNT(backends); i++) {
        options.backend = backends[i];
        pxl_pipeline *pipeline = NULL;
        const pxl_status status =
            pxl_pipeline_create(stages[size % PX_COUNT(stages)], &desc, &options, &pipeline);
        if (i == 0 && status != PXL_OK) {
            require(status == PXL_ERROR_USAGE && !strpbrk(pxl_reason(), "\r\n\x1b"));
            break;
        }
        if (status == PXL_ERROR_UNAVAILABLE)
            continue;
        require(status == PXL_OK);
        const uint64_t hash = run_frames(pipeline);
        if (i == 0) {
            check_listings(pipeline);
            expected = hash;
        }
        require(hash == expected);
        pxl_pipeline_destroy(pipeline);
    }
    pxl_frame_free(&still);
    return 0;
}
