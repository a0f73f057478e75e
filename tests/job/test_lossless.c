/* Lossless outputs and shared decodes in the library, and the code that moves blocks. */
#include <string.h>

#include "io/jpeg/blocks.h"
#include "support/support.h"

static const char *const input = "test:scene";

static pxl_job_options camera(const pxl_job_output *outputs, uint32_t count) {
    return (pxl_job_options){&input,
                             1,
                             {.mjpeg = true, .width = 64, .height = 32},
                             .outputs = outputs,
                             .output_count = count,
                             .frames = 4,
                             .pipeline = {PXL_BACKEND_CPU, .threads = 1}};
}

typedef struct Watcher {
    pxl_job *job;
    uint32_t frames;
    pxl_result last;
    pxl_desc desc;
} Watcher;

static pxl_status update_stages(void *context, const pxl_packet *packet,
                                const pxl_result *results) {
    (void)packet;
    Watcher *watcher = context;
    watcher->last = results[0];
    watcher->desc = results[0].frame->desc;
    if (watcher->frames++ > 0)
        return PXL_OK;
    REQUIRE_FAILURE(pxl_job_update(watcher->job, PXL_FIRST_STAGES, "blur=5"), PXL_ERROR_USAGE,
                    "blur needs the pixels");
    REQUIRE_FAILURE(pxl_job_update(watcher->job, 0, "crop=16x16+1+0"), PXL_ERROR_USAGE, "blocks");
    return pxl_job_update(watcher->job, PXL_FIRST_STAGES, "crop=32x16+16+0");
}

START_TEST(an_update_is_followed_or_refused) {
    const pxl_job_output output = {"null:", "rotate=90", {PXL_SINK_JPEG}, .lossless = true};
    Watcher watcher = {0};
    pxl_job_options options = camera(&output, 1);
    options.frame_done = update_stages;
    options.context = &watcher;
    REQUIRE_OK(pxl_job_create(&options, &watcher.job));
    REQUIRE_OK(pxl_job_run(watcher.job));
    pxl_job_destroy(watcher.job);
    double x = 16, y = 16;
    pxl_mapping_apply(watcher.last.mapping, &x, &y);
    ck_assert(watcher.frames == 4 && watcher.desc.width == 16 && watcher.desc.height == 32);
    ck_assert(x == 0 && y == 0);
}
END_TEST

START_TEST(luma_comes_from_the_decode_that_has_colour) {
    const pxl_job_output outputs[] = {{"null:", "format=gray"}, {"null:", "flip=h"}};
    uint64_t hashes[2];
    for (uint32_t count = 1; count <= 2; count++) {
        pxl_job_options options = camera(outputs, count);
        options.dry_run = true;
        pxl_job *job = NULL;
        REQUIRE_OK(pxl_job_create(&options, &job));
        REQUIRE_OK(pxl_job_plan(job));
        pxl_route gray, last;
        ck_assert(pxl_job_route(job, 0, &gray) && pxl_job_route(job, count - 1, &last));
        ck_assert(gray.input->desc.format == PXL_FORMAT_GRAY);
        ck_assert_ptr_eq(gray.input->data[0], last.input->data[0]);
        hashes[count - 1] = pxl_frame_hash(gray.input);
        pxl_job_destroy(job);
    }
    ck_assert(hashes[0] == hashes[1]);
}
END_TEST

START_TEST(vector_code_moves_blocks_as_scalar_code_does) {
    enum { COUNT = 3, VALUES = COUNT * PX_BLOCK_VALUES };
    PxMoveBlocks *const fastest = px_choose_move_blocks();
    if (pxl_cpu_supports(PXL_BACKEND_NEON) || pxl_cpu_supports(PXL_BACKEND_SSE))
        ck_assert(fastest != px_move_blocks_scalar);
    int16_t from[VALUES], to[2][VALUES];
    for (uint32_t trial = 0; trial < 8 * VALUES; trial++) {
        for (int32_t i = 0; i < VALUES; i++)
            from[i] = (int16_t)(i * 37 % 201 - 100);
        from[trial / 8] = INT16_MIN;
        PxBlockRow row =
            px_block_row_of(&(PxMove){.reverses = {trial & 1, trial & 2}, .transposes = trial & 4});
        row.from = from + VALUES - PX_BLOCK_VALUES;
        row.step = -PX_BLOCK_VALUES;
        row.count = COUNT;
        row.to = to[0];
        const uint32_t magnitudes = px_move_blocks_scalar(&row);
        row.to = to[1];
        REQUIRE(fastest(&row) == magnitudes && memcmp(to[0], to[1], sizeof to[0]) == 0, "trial %u",
                trial);
    }
}
END_TEST

SUITE(an_update_is_followed_or_refused, luma_comes_from_the_decode_that_has_colour,
      vector_code_moves_blocks_as_scalar_code_does)
