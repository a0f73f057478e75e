/* Sizes, transfers, batches, streams and updates, within the GC2000's limits. */
#include <malloc.h>

#include "on_standin.h"

static const char *const CHAIN = "blur=3,threshold=128";

static pxl_desc gray(uint32_t width, uint32_t height) {
    return desc_of(PXL_FORMAT_GRAY, width, height);
}

START_TEST(any_size_with_any_local_size) {
    NEED_STANDIN(counts);
    static const uint32_t cases[][4] = {
        {7, 1, 1, 32}, {1, 1, 16, 11}, {97, 53, 7, 5}, {2, 2, 1, 1}};
    pxl_pipeline *held = pipeline_for(CHAIN, gray(8, 8), &ON_DEVICE);
    for (size_t i = 0; i < 2 * PX_COUNT(cases); i++) {
        const uint32_t *size = cases[i / 2];
        const PxChoice choice = {
            .cl = {.tiles = i % 2, .local = {(uint16_t)size[2], (uint16_t)size[3]}}};
        pxl_pipeline *pipeline = NULL;
        REQUIRE_OK(
            create_chosen(CHAIN, gray(size[0], size[1]), ON_DEVICE, choice, false, &pipeline));
        require_right_frame(pipeline, CHAIN, i);
        const pxl_step step = step_of(pipeline, 0);
        ck_assert(step.local_size[0] == size[2] && step.local_size[1] == size[3]);
        ck_assert(step.tiled == i % 2 && step.calls == 1);
        ck_assert_str_eq(step.kernel, "blur+threshold");
        pxl_pipeline_destroy(pipeline);
    }
    pxl_pipeline_destroy(held);
    ck_assert(counts->live_bytes == 0 && counts->live_events == 0);
}
END_TEST

START_TEST(a_refused_local_size_names_the_limit) {
    NEED_STANDIN(counts);
    const pxl_desc input = gray(64, 64);
    pxl_pipeline_options options = {.backend = PXL_BACKEND_OPENCL, .local_size = {16, 16}};
    pxl_pipeline *pipeline = NULL;
    REQUIRE_FAILURE(pxl_pipeline_create(CHAIN, &input, &options, &pipeline), PXL_ERROR_USAGE,
                    "limit of 176");
    set("STANDIN_GROUP_LIMIT", "12");
    pipeline = pipeline_for(CHAIN, input, &ON_DEVICE);
    REQUIRE_FAILURE(px_engine_set_local_size(pipeline->engine, 0, (PxClLocalSize){4, 4}),
                    PXL_ERROR_USAGE, "limit of 12");
    require_right_frame(pipeline, CHAIN, 1);
    const int64_t builds = counts->source_builds;
    REQUIRE_OK(px_engine_set_local_size(pipeline->engine, 0, (PxClLocalSize){PX_CL_DRIVERS_SIZE}));
    require_right_frame(pipeline, CHAIN, 2);
    ck_assert(step_of(pipeline, 0).local_size[0] == 0 && counts->source_builds == builds);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(wide_and_long_launches_are_split) {
    NEED_STANDIN(counts);
    pxl_pipeline *wide = NULL;
    REQUIRE_OK(create_chosen("flip=v", desc_of(PXL_FORMAT_RGBA, 32768, 3), ON_DEVICE,
                             (PxChoice){.cl.item_pixels = 1}, false, &wide));
    require_right_frame(wide, "flip=v", 1);
    ck_assert_uint_eq(step_of(wide, 0).calls, 2);
    pxl_pipeline *tall = pipeline_for(CHAIN, gray(1921, 1081), &ON_DEVICE);
    require_right_frame(tall, CHAIN, 2);
    ck_assert_uint_ge(step_of(tall, 0).calls, 3);
    ck_assert_int_lt(counts->largest_launch, 1921 * 1081 / 2);
    pxl_pipeline_destroy(wide);
    pxl_pipeline_destroy(tall);
}
END_TEST

START_TEST(every_transfer_takes_every_layout) {
    static const Layout layouts[] = {{0},
                                     {.at_start = true},
                                     {.padding = 13},
                                     {.padding = 64, .at_start = true},
                                     {.bottom_up = true}};
    static const char *const chains[] = {"flip=v", "format=gray"};
    set("STANDIN_DISCRETE", _i ? "1" : "0");
    NEED_STANDIN(counts);
    const pxl_desc desc = desc_of(PXL_FORMAT_NV12, 48, 7);
    pxl_pipeline *held = pipeline_for("", desc, &ON_DEVICE);
    for (uint32_t i = 0; i < 6; i++) {
        const pxl_pipeline_options options = {PXL_BACKEND_OPENCL,
                                              .transfer = (pxl_transfer)(1 + i / 2)};
        pxl_pipeline *pipeline = pipeline_for(chains[i % 2], desc, &options);
        ck_assert_uint_eq(plan_of(pipeline).upload_bytes, i % 2 ? 48 * 7 : 48 * 11);
        for (size_t j = 0; j < PX_COUNT(layouts); j++) {
            pxl_frame input = frame_guarded(desc, layouts[j]);
            pxl_frame output = frame_guarded(*pxl_pipeline_output(pipeline), layouts[j]);
            frame_fill_random(&input, j);
            const int64_t copied = counts->copied_bytes;
            REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
            require_scalar_result(chains[i % 2], &input, &output);
            if (j == 1 && !_i)
                ck_assert((counts->copied_bytes > copied) ==
                          (options.transfer == PXL_TRANSFER_COPY));
            frame_free(&input);
            frame_free(&output);
        }
        pxl_pipeline_destroy(pipeline);
    }
    pxl_pipeline_destroy(held);
    ck_assert(counts->live_bytes == 0 && counts->live_events == 0);
}
END_TEST

START_TEST(a_batch_is_one_launch_for_each_kernel) {
    enum { FRAMES = 50, BATCH = 20 };
    set("STANDIN_DISCRETE", _i ? "1" : "0");
    NEED_STANDIN(counts);
    const pxl_desc desc = gray(256, 171);
    const pxl_pipeline_options options = {PXL_BACKEND_OPENCL, .threads = 2, .batch = BATCH};
    pxl_pipeline *pipeline = pipeline_for("threshold=9", desc, &options);
    ck_assert_uint_eq(plan_of(pipeline).threads, _i ? 2 : 1);
    pxl_frame in[2][FRAMES], out[2][FRAMES];
    REQUIRE_OK(pxl_fast_frames_alloc(pipeline, &desc, in[1], FRAMES));
    REQUIRE_OK(pxl_fast_frames_alloc(pipeline, &desc, out[1], FRAMES));
    for (uint32_t i = 0; i < FRAMES; i++) {
        in[0][i] = frame_random(desc, i);
        out[0][i] = frame_new(desc);
        in[0][i].sequence = i;
        REQUIRE_OK(pxl_frame_copy(&in[0][i], &in[1][i]));
    }
    REQUIRE_OK(pxl_pipeline_run_batch(pipeline, in[0], out[0], FRAMES));
    const StandinCounts before = *counts;
    REQUIRE_OK(pxl_pipeline_run_batch(pipeline, in[1], out[1], FRAMES));
    ck_assert_int_eq(counts->launches - before.launches, 3);
    ck_assert_int_eq(counts->uploads - before.uploads, 3);
    ck_assert(_i || counts->copied_bytes == before.copied_bytes);
    pxl_pipeline_destroy(pipeline);
    for (uint32_t i = 0; i < FRAMES; i++) {
        require_scalar_result("threshold=9", &in[0][i], &out[0][i]);
        require_same_frames(&out[0][i], &out[1][i], "fast frames");
        REQUIRE(out[1][i].sequence == i, "frame %u lost its sequence", i);
        frame_free(&in[0][i]);
        frame_free(&out[0][i]);
    }
    pxl_fast_frames_free(in[1], FRAMES);
    pxl_fast_frames_free(out[1], FRAMES);
    ck_assert_int_eq(counts->live_bytes, 0);
}
END_TEST

START_TEST(a_long_overlapped_stream_allocates_nothing) {
    enum { FRAMES = 16000, WARM = 500 };
    NEED_STANDIN(counts);
    const pxl_pipeline_options options = {PXL_BACKEND_OPENCL, .overlap = true};
    pxl_pipeline *pipeline = pipeline_for(CHAIN, gray(16, 8), &options);
    pxl_frame in[3], out[3];
    uint64_t expected[3];
    for (uint32_t i = 0; i < 3; i++) {
        in[i] = frame_random(gray(16, 8), i);
        out[i] = run_chain(CHAIN, &in[i], &ON_SCALAR);
        expected[i] = pxl_frame_hash(&out[i]);
    }
    const StandinCounts before = *counts;
    size_t heap = 0;
    allocations_watch(0);
    for (uint32_t i = 0; i < FRAMES + 2; i++) {
        if (i >= 2) {
            REQUIRE_OK(pxl_pipeline_collect(pipeline));
            REQUIRE(pxl_frame_hash(&out[(i - 2) % 3]) == expected[(i - 2) % 3], "frame %u", i - 2);
        }
        frame_fill(&out[i % 3], 7);
        if (i < FRAMES)
            REQUIRE_OK(pxl_pipeline_submit(pipeline, &in[i % 3], &out[i % 3]));
        if (i == WARM) {
            REQUIRE(counts->live_events == 2, "two frames are not in flight");
            REQUIRE_FAILURE(pxl_pipeline_submit(pipeline, in, out), PXL_ERROR_USAGE, "collect");
            REQUIRE_FAILURE(pxl_pipeline_update(pipeline, CHAIN), PXL_ERROR_USAGE, "collect");
            heap = mallinfo2().uordblks;
        }
    }
    ck_assert_uint_eq(allocations_stop().calls, 0);
    ck_assert_uint_le(mallinfo2().uordblks, heap + (size_t)4 * FRAMES);
    ck_assert_int_eq(pxl_pipeline_collect(pipeline), PXL_END);
    ck_assert(counts->buffers == before.buffers && counts->live_events == 0);
    ck_assert_int_eq(counts->launches - before.launches, FRAMES);
    pxl_pipeline_destroy(pipeline);
    for (uint32_t i = 0; i < 3; i++) {
        frame_free(&in[i]);
        frame_free(&out[i]);
    }
}
END_TEST

START_TEST(an_update_builds_and_allocates_nothing) {
    static const char *const chains[] = {"crop=20x10+0+0,gamma=2,threshold=50",
                                         "crop=20x10+7+3,gamma=0.5,threshold=99",
                                         "crop=20x10+12+22,gamma=1.1,threshold=200"};
    NEED_STANDIN(counts);
    pxl_pipeline *pipeline = pipeline_for(chains[0], gray(32, 32), &ON_DEVICE);
    const StandinCounts before = *counts;
    for (uint32_t i = 0; i < 6; i++) {
        require_right_frame(pipeline, chains[i % 3], i);
        allocations_watch(0);
        REQUIRE_OK(pxl_pipeline_update(pipeline, chains[(i + 1) % 3]));
        ck_assert_uint_eq(allocations_stop().calls, 0);
    }
    ck_assert(counts->source_builds == before.source_builds && counts->buffers == before.buffers);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

static void write_crop(Random *random, char *text, size_t bytes) {
    const uint32_t width = random_between(random, 4, 150), height = random_between(random, 4, 90);
    const int32_t x = (int32_t)random_between(random, 0, 160 - width) - 4;
    text_in(text, bytes, "crop=%ux%u%+d+%u:fill=808080,resize=16x16,tensor=u8:order=gray", width,
            height, x, random_between(random, 0, 96 - height));
}

static void write_boxes(Random *random, char *text, size_t bytes) {
    const uint32_t x = random_between(random, 0, 90), y = random_between(random, 1, 40);
    const char *boxes = FORMATTED(x % 3 ? "%ux9+%u+%u/9x%u+7+%u" : "none", y, x, y, y, x / 2);
    text_in(text, bytes, "box=%s:line=%u,box=%s:pixelate=8", boxes, y % 4, boxes);
}

START_TEST(changing_crops_and_boxes_build_nothing_once_warm) {
    NEED_STANDIN(counts);
    void (*const write)(Random *, char *, size_t) = _i == 0 ? write_crop : write_boxes;
    const uint32_t warm_up = _i == 0 ? 60 : 0;
    Random random = {1};
    char stages[256];
    write(&random, stages, sizeof stages);
    pxl_pipeline *pipeline = pipeline_for(stages, gray(160, 96), &ON_DEVICE);
    int64_t builds = 0;
    for (uint32_t i = 0; i < warm_up + 100; i++) {
        if (i == warm_up)
            builds = counts->source_builds;
        write(&random, stages, sizeof stages);
        REQUIRE_OK(pxl_pipeline_update(pipeline, stages));
        require_right_frame(pipeline, stages, i);
    }
    ck_assert_int_eq(counts->source_builds, builds);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(a_timed_run_accounts_for_each_kernel) {
    NEED_STANDIN(counts);
    const pxl_pipeline_options options = {PXL_BACKEND_OPENCL, .no_fusion = true};
    pxl_pipeline *pipeline = pipeline_for(CHAIN, gray(200, 100), &options);
    pxl_frame input = frame_random(gray(200, 100), 1), output = frame_new(gray(200, 100));
    pxl_timing timing;
    double bandwidth = 0;
    REQUIRE_OK(pxl_pipeline_run_timed(pipeline, &input, &output, 1, &timing));
    REQUIRE_OK(pxl_pipeline_copy_bandwidth(pipeline, &bandwidth));
    require_scalar_result(CHAIN, &input, &output);
    ck_assert(timing.upload_ns > 0 && timing.kernels_ns > 0 && timing.readback_ns > 0);
    ck_assert_int_eq(timing.device_ns, step_of(pipeline, 0).time_ns + step_of(pipeline, 1).time_ns);
    ck_assert_uint_eq(timing.kernel_bytes, (uint64_t)4 * 200 * 100);
    ck_assert(timing.device_ns > 0 && bandwidth > 0 && counts->live_events == 0);
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
    frame_free(&output);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("frames");
    TCase *cases = tcase_create("frames");
    tcase_add_test(cases, any_size_with_any_local_size);
    tcase_add_test(cases, a_refused_local_size_names_the_limit);
    tcase_add_test(cases, wide_and_long_launches_are_split);
    tcase_add_loop_test(cases, every_transfer_takes_every_layout, 0, 2);
    tcase_add_loop_test(cases, a_batch_is_one_launch_for_each_kernel, 0, 2);
    tcase_add_test(cases, a_long_overlapped_stream_allocates_nothing);
    tcase_add_test(cases, an_update_builds_and_allocates_nothing);
    tcase_add_loop_test(cases, changing_crops_and_boxes_build_nothing_once_warm, 0, 2);
    tcase_add_test(cases, a_timed_run_accounts_for_each_kernel);
    suite_add_tcase(suite, cases);
    return suite;
}
