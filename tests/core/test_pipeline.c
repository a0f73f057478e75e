/* What a pipeline promises besides its pixels. */
#include <inttypes.h>
#include <string.h>

#include "support/support.h"

static pxl_plan plan_of(const char *stages, pxl_desc desc, const pxl_pipeline_options *options) {
    pxl_plan plan;
    pxl_pipeline *pipeline = pipeline_for(stages, desc, options);
    pxl_pipeline_plan(pipeline, &plan);
    pxl_pipeline_destroy(pipeline);
    return plan;
}

static pxl_status create_status(const char *stages, pxl_desc desc, pxl_pipeline_options options) {
    pxl_pipeline *pipeline = NULL;
    const pxl_status status = pxl_pipeline_create(stages, &desc, &options, &pipeline);
    pxl_pipeline_destroy(pipeline);
    return status;
}

START_TEST(an_update_equals_a_new_pipeline_and_allocates_nothing) {
    const pxl_frame input = frame_random(desc_of(PXL_FORMAT_YUYV, 320, 120), 1);
    const pxl_pipeline_options options = {.threads = 2};
    pxl_pipeline *pipeline = pipeline_for(
        "crop=200x100+0+0,gain=1,resize=64x48,blur=3,flip=h,format=rgb24", input.desc, &options);
    pxl_frame output = run_pipeline(pipeline, &input);
    for (uint32_t i = 0; i < 24; i++) {
        const char *stages =
            FORMATTED("crop=%ux100+%u+%u,gain=%g,resize=64x48,blur=%u,flip=%c,format=rgb24",
                      200 - 7 * i, i * 5, i % 7, 0.5 + i / 16.0, 3 + i % 3 * 2, "hv"[i % 2]);
        allocations_watch(0);
        REQUIRE_OK(pxl_pipeline_update(pipeline, stages));
        REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
        REQUIRE(allocations_stop().calls == 0, "'%s' allocated", stages);
        pxl_frame fresh = run_chain(stages, &input, NULL);
        require_same_frames(&fresh, &output, stages);
        frame_free(&fresh);
    }
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(a_reset_equals_a_new_pipeline) {
    const char *stages = "isp,motion";
    const pxl_desc desc = desc_of(PXL_FORMAT_RGGB8, 64, 48);
    const pxl_frame first = frame_random(desc, 1), second = frame_random(desc, 2);
    for (uint32_t y = 0; y < desc.height; y += 2) /* another light */
        memset(frame_row(&first, 0, y), 40, desc.width);
    const pxl_frame fresh = run_chain(stages, &second, NULL);
    pxl_pipeline *pipeline = pipeline_for(stages, desc, NULL);
    pxl_frame output = run_pipeline(pipeline, &first);
    REQUIRE_OK(pxl_pipeline_run(pipeline, &second, &output));
    ck_assert(pxl_frame_hash(&output) != pxl_frame_hash(&fresh));
    ck_assert(pxl_pipeline_measures(pipeline)->motion);

    REQUIRE_OK(pxl_pipeline_run(pipeline, &first, &output));
    REQUIRE_OK(pxl_pipeline_reset(pipeline));
    REQUIRE_OK(pxl_pipeline_run(pipeline, &second, &output));
    require_same_frames(&fresh, &output, stages);
    ck_assert(!pxl_pipeline_measures(pipeline)->motion);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(a_refused_update_changes_nothing) {
    static const char *const rows[][2] = {
        {"crop=8x8+0+0", "same stages"},
        {"gain=2,crop=8x8+0+0", "same stages"},
        {"crop=8x6+0+0,gain=2", "format and size"},
        {"crop=8x8+13+0,gain=2", "outside"},
        {"crop=8x8+0+0,gain=x", "cannot be 'x'"},
    };
    const pxl_frame input = frame_random(desc_of(PXL_FORMAT_NV12, 20, 20), 2);
    pxl_pipeline *pipeline = pipeline_for("crop=8x8+3+5,gain=0.5", input.desc, NULL);
    const pxl_frame before = run_pipeline(pipeline, &input);
    for (size_t i = 0; i < PX_COUNT(rows); i++) {
        REQUIRE_FAILURE(pxl_pipeline_update(pipeline, rows[i][0]), PXL_ERROR_USAGE, rows[i][1]);
        const pxl_frame after = run_pipeline(pipeline, &input);
        require_same_frames(&before, &after, rows[i][0]);
        ck_assert_double_eq(pxl_pipeline_mapping(pipeline).x0, -3);
    }
    REQUIRE_OK(pxl_pipeline_update(pipeline, "crop=8x8+6+0,gain=0.5"));
    ck_assert_double_eq(pxl_pipeline_mapping(pipeline).x0, -6);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

/* An i.MX6's cores share 1 MiB of second-level cache. */
START_TEST(rings_are_small_and_do_not_grow_with_the_height) {
    static const char *const chains[] = {
        "format=bgra", "format=gray,blur=5,sobel,threshold=64", "rotate=180,gamma=2",
        "resize=640x0,sharpen=0.5,format=rgb24", "format=rgb24,blur=7,resize=2400x0,format=i420"};
    const pxl_pipeline_options options = {.threads = 1};
    for (size_t i = 0; i < PX_COUNT(chains); i++) {
        const pxl_plan plans[] = {
            plan_of(chains[i], desc_of(PXL_FORMAT_YUYV, 1920, 1080), &options),
            plan_of(chains[i], desc_of(PXL_FORMAT_YUYV, 1920, 8640), &options)};
        REQUIRE(plans[0].passes == 1 && plans[0].frame_bytes == 0 &&
                    plans[0].ring_bytes < 256 * 1024 && plans[1].ring_bytes == plans[0].ring_bytes,
                "'%s': rings of %" PRIu64 " and %" PRIu64 " bytes", chains[i], plans[0].ring_bytes,
                plans[1].ring_bytes);
    }
}
END_TEST

START_TEST(only_a_barrier_holds_a_frame) {
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY, 1920, 1080);
    ck_assert_uint_eq(plan_of("rotate=90,blur", desc, NULL).frame_bytes, 0);
    const pxl_plan plan = plan_of("resize=640x360,rotate=90", desc, NULL);
    ck_assert_uint_eq(plan.passes, 2);
    ck_assert(plan.frame_bytes >= 640 * 360 && plan.frame_bytes < 800 * 360);
}
END_TEST

START_TEST(rows_that_nothing_needs_are_not_made) {
    const pxl_frame input = frame_random(desc_of(PXL_FORMAT_GRAY, 64, 400), 3);
    const pxl_pipeline_options options = {.threads = 1};
    pxl_pipeline *pipeline = pipeline_for("gamma=2,crop=64x10+0+100", input.desc, &options);
    run_pipeline(pipeline, &input);
    pxl_step step;
    ck_assert(pxl_pipeline_step(pipeline, 0, &step));
    ck_assert_str_eq(step.stage, "gamma");
    ck_assert_uint_eq(step.calls, 10);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

/* Returns the calls that it took. */
static uint64_t require_as_row_by_row(const char *stages, pxl_desc desc, Layout layout,
                                      const pxl_pipeline_options *options) {
    pxl_frame input = frame_guarded(desc, layout);
    frame_fill_random(&input, desc.width);
    pxl_frame expected = run_chain(stages, &input, &(pxl_pipeline_options){.no_fusion = true});
    pxl_pipeline *pipeline = pipeline_for(stages, desc, options);
    pxl_frame output = frame_guarded(*pxl_pipeline_output(pipeline), layout);
    REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
    require_same_frames(&expected, &output, stages);
    pxl_step step;
    ck_assert(pxl_pipeline_step(pipeline, 0, &step));
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
    frame_free(&expected);
    frame_free(&output);
    return step.calls;
}

START_TEST(unpadded_rows_of_a_point_kernel_are_joined) {
    static const struct {
        pxl_format format;
        const char *stages;
    } jobs[] = {{PXL_FORMAT_YUYV, "format=bgra"},      {PXL_FORMAT_I422, "format=rgb24"},
                {PXL_FORMAT_GRAY, "gain=2"},           {PXL_FORMAT_GRAY, "gamma=2"},
                {PXL_FORMAT_GRAY, "threshold=9"},      {PXL_FORMAT_RGB24, "tensor=u8"},
                {PXL_FORMAT_GRAY10P, "format=gray16"}, {PXL_FORMAT_GRAY, ""}};
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t count = cpu_backends(backends);
    for (size_t i = 0; i < count * PX_COUNT(jobs); i++) {
        const char *stages = jobs[i / count].stages;
        pxl_desc desc = desc_of(jobs[i / count].format, 76, 100);
        pxl_pipeline_options options = {backends[i % count], .threads = 1};
        REQUIRE(require_as_row_by_row(stages, desc, (Layout){0}, &options) == 3, "%s", stages);
        ck_assert_uint_eq(require_as_row_by_row(stages, desc, (Layout){1}, &options), 100);
        ck_assert_uint_eq(require_as_row_by_row(stages, desc, (Layout){0, true}, &options), 100);
        options.threads = 3;
        for (desc.height = 7, desc.width = 61; desc.width < 69; desc.width++)
            require_as_row_by_row(stages, desc, (Layout){0}, &options);
    }
}
END_TEST

START_TEST(limits_are_named_before_memory_is_taken) {
    const pxl_pipeline_options usual = {0}, small = {.max_pixels = 1000};
    const pxl_desc tiny = desc_of(PXL_FORMAT_RGBA, 4, 4);
    allocations_watch(0);
    REQUIRE_FAILURE(create_status("blur", desc_of(PXL_FORMAT_GRAY, 32769, 1), usual),
                    PXL_ERROR_LIMIT, "32768");
    REQUIRE_FAILURE(create_status("blur", desc_of(PXL_FORMAT_RGBA, UINT32_MAX, UINT32_MAX), usual),
                    PXL_ERROR_LIMIT, "32768");
    REQUIRE_FAILURE(create_status("rotate=90", desc_of(PXL_FORMAT_RGBA, 32768, 8193), usual),
                    PXL_ERROR_LIMIT, "--max-pixels");
    REQUIRE_FAILURE(create_status("resize=32768x32768,rotate=90,resize=4x4", tiny, usual),
                    PXL_ERROR_LIMIT, "resize");
    REQUIRE_FAILURE(create_status("resize=0x32768", desc_of(PXL_FORMAT_GRAY, 32768, 1), usual),
                    PXL_ERROR_LIMIT, "32768");
    REQUIRE_FAILURE(create_status("resize=77x13", tiny, small), PXL_ERROR_LIMIT, "1000");
    ck_assert_uint_lt(allocations_stop().bytes, 8 << 20);
    REQUIRE_OK(create_status("resize=100x10", tiny, small));
}
END_TEST

START_TEST(a_size_past_the_address_space_is_refused) {
    const pxl_desc huge = desc_of(PXL_FORMAT_RGBA, 32768, 32768);
    size_t bytes = 0;
    const pxl_status status = pxl_frame_wrap(NULL, &huge, NULL, 0, 0, &bytes);
    ck_assert(sizeof bytes == 4 ? status == PXL_ERROR_LIMIT
                                : status == PXL_OK && bytes / 4 == 1U << 30);
    ck_assert_int_ne(pxl_frame_wrap(NULL, &huge, NULL, SIZE_MAX / 2, 0, &bytes), PXL_OK);
}
END_TEST

START_TEST(wrong_descriptions_and_options_are_refused) {
    const pxl_pipeline_options usual = {0};
    pxl_desc desc = desc_of(PXL_FORMAT_GRAY, 4, 4);
    REQUIRE_FAILURE(create_status("", desc, (pxl_pipeline_options){.threads = 257}),
                    PXL_ERROR_USAGE, "256");
    REQUIRE_FAILURE(create_status("", desc, (pxl_pipeline_options){.backend = 99}), PXL_ERROR_USAGE,
                    "back end");
    const pxl_backend foreign =
        pxl_cpu_supports(PXL_BACKEND_NEON) ? PXL_BACKEND_SSE : PXL_BACKEND_NEON;
    REQUIRE_FAILURE(create_status("", desc, (pxl_pipeline_options){.backend = foreign}),
                    PXL_ERROR_UNAVAILABLE, pxl_backend_name(foreign));
    desc.orientation = 9;
    REQUIRE_FAILURE(create_status("", desc, usual), PXL_ERROR_USAGE, "tag");
    REQUIRE_FAILURE(create_status("", desc_of(PXL_FORMAT_NONE, 4, 4), usual), PXL_ERROR_USAGE,
                    "format");
    REQUIRE_FAILURE(create_status("", desc_of(PXL_FORMAT_GRAY, 0, 4), usual), PXL_ERROR_USAGE,
                    "no pixels");
}
END_TEST

START_TEST(wrong_frames_are_refused) {
    pxl_frame input = frame_random(desc_of(PXL_FORMAT_NV12, 8, 8), 4);
    pxl_frame output = frame_new(input.desc), other = frame_new(desc_of(PXL_FORMAT_NV12, 8, 6));
    pxl_pipeline *pipeline = pipeline_for("blur", input.desc, NULL);
    ck_assert(pxl_pipeline_fits(pipeline, &input.desc) &&
              !pxl_pipeline_fits(pipeline, &other.desc));
    REQUIRE_FAILURE(pxl_pipeline_run(pipeline, &other, &output), PXL_ERROR_USAGE, "8x6");
    REQUIRE_FAILURE(pxl_pipeline_run(pipeline, &input, &other), PXL_ERROR_USAGE, "output");
    REQUIRE_FAILURE(pxl_pipeline_run(pipeline, &input, &input), PXL_ERROR_USAGE, "in place");
    output.stride[1] = -7;
    REQUIRE_FAILURE(pxl_pipeline_run(pipeline, &input, &output), PXL_ERROR_USAGE, "stride");
    input.data[1] = NULL;
    REQUIRE_FAILURE(pxl_pipeline_run(pipeline, &input, &output), PXL_ERROR_USAGE, "plane 1");
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(times_and_sequence_pass_through) {
    pxl_frame input = frame_random(desc_of(PXL_FORMAT_GRAY, 3, 3), 5);
    input.timestamp_ns = -5;
    input.wall_clock_ns = INT64_MAX;
    input.sequence = UINT64_C(1) << 40;
    const pxl_frame output = run_chain("sobel", &input, NULL);
    ck_assert(output.timestamp_ns == -5 && output.wall_clock_ns == INT64_MAX &&
              output.sequence == input.sequence);
}
END_TEST

START_TEST(a_decoder_may_skip_only_what_the_request_allows) {
    static const struct {
        const char *stages;
        uint32_t divisor;
        bool luma_only;
    } rows[] = {
        {"", 1, false},
        {"resize=200x150", 8, false},
        {"resize=201x150", 4, false},
        {"rotate=90,resize=600x0:filter=area", 2, false},
        {"resize=200x150:filter=bilinear", 1, false},
        {"blur,resize=200x150", 1, false},
        {"crop=800x600+0+0,resize=100x75", 1, false},
        {"resize=400x300,sobel", 4, true},
        {"format=gray", 1, true},
    };
    pxl_desc stored = desc_of(PXL_FORMAT_I420, 1600, 1200);
    stored.range = PXL_RANGE_FULL;
    for (size_t i = 0; i < PX_COUNT(rows); i++) {
        pxl_decode_request request;
        REQUIRE_OK(pxl_plan_decode(rows[i].stages, &stored, NULL, &request));
        REQUIRE(PX_MAX(request.divisor, 1U) == rows[i].divisor &&
                    request.luma_only == rows[i].luma_only,
                "'%s': 1/%u, luma only %d", rows[i].stages, request.divisor, request.luma_only);
    }
}
END_TEST

static pxl_status live_a_life(void *context) {
    const pxl_frame *input = context;
    const pxl_pipeline_options options = {.threads = 3};
    pxl_pipeline *pipeline = NULL;
    pxl_frame output = {0};
    pxl_decode_request request;
    const char *stages = "crop=8x8+0+0,blur=7,rotate=90,resize=900x30,format=rgb24";
    pxl_status status = pxl_stages_check(stages);
    if (status == PXL_OK)
        status = pxl_plan_decode(stages, &input->desc, NULL, &request);
    if (status == PXL_OK)
        status = pxl_pipeline_create(stages, &input->desc, &options, &pipeline);
    if (status == PXL_OK)
        status = pxl_frame_alloc(&output, pxl_pipeline_output(pipeline));
    if (status == PXL_OK) { /* so much larger that it must allocate; a failure keeps the old plan */
        status = pxl_pipeline_update(
            pipeline, "crop=2001x401+1+1,blur=7,rotate=90,resize=900x30,format=rgb24");
        if (status != PXL_OK)
            REQUIRE_OK(pxl_pipeline_run(pipeline, input, &output));
    }
    pxl_frame_free(&output);
    pxl_pipeline_destroy(pipeline);
    return status;
}

START_TEST(any_allocation_may_fail) {
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_NV12, 2048, 408));
    ck_assert_uint_ge(fail_each_allocation(live_a_life, &input), 8);
}
END_TEST

SUITE(an_update_equals_a_new_pipeline_and_allocates_nothing, a_refused_update_changes_nothing,
      rings_are_small_and_do_not_grow_with_the_height, only_a_barrier_holds_a_frame,
      rows_that_nothing_needs_are_not_made, unpadded_rows_of_a_point_kernel_are_joined,
      limits_are_named_before_memory_is_taken, a_size_past_the_address_space_is_refused,
      wrong_descriptions_and_options_are_refused, wrong_frames_are_refused,
      times_and_sequence_pass_through, a_decoder_may_skip_only_what_the_request_allows,
      any_allocation_may_fail, a_reset_equals_a_new_pipeline)
