/* What a single frame's pixels do not show: measures, state and captions that change. */
#include "samples.h"

static const char *const chains[] = {
    "stats,motion=30,text='%T':at=3/5",
    "deinterlace=blend,format=gray,median=5,dilate=9,motion=2,stats",
    "motion=150:background=3:frames=2:mask=mask",
    "deinterlace,median,tensor=f32:layout=nhwc:mean=0.485/0.456/0.406:std=0.229/0.224/0.225",
};

static void require_same_measures(const pxl_measures *a, const pxl_measures *b) {
    ck_assert(a->has_stats == b->has_stats && a->has_motion == b->has_motion);
    ck_assert_double_eq(a->changed, b->changed);
    ck_assert(a->motion == b->motion);
    ck_assert_mem_eq(&a->box, &b->box, sizeof a->box);
    ck_assert_mem_eq(a->histogram, b->histogram, sizeof a->histogram);
}

START_TEST(a_stream_equals_the_scalar_one) {
    pxl_desc desc = desc_of(PXL_FORMAT_NV12, 301, 37);
    desc.field = PXL_FIELD_SEQ_BOTTOM;
    pxl_frame mask = frame_random(desc_of(PXL_FORMAT_GRAY, 9, 4), 1);
    pxl_pipeline_options options = {.backend = PXL_BACKEND_OPENCL,
                                    .supplied = &(pxl_supplied_file){"mask", &mask},
                                    .supplied_count = 1};
    pxl_pipeline *device = NULL;
    const pxl_status status = pxl_pipeline_create(chains[_i], &desc, &options, &device);
    if (status == PXL_ERROR_UNAVAILABLE)
        SKIP_MISSING("an OpenCL device");
    REQUIRE_OK(status);
    options.backend = PXL_BACKEND_SCALAR;
    pxl_pipeline *scalar = pipeline_for(chains[_i], desc, &options);
    for (uint32_t frame = 0; frame < 5; frame++) {
        pxl_frame input = frame_random(desc, frame);
        input.wall_clock_ns = 1 + frame * INT64_C(1000000000);
        pxl_frame expected = run_pipeline(scalar, &input), got = run_pipeline(device, &input);
        require_same_frames(&expected, &got, chains[_i]);
        require_same_measures(pxl_pipeline_measures(scalar), pxl_pipeline_measures(device));
        frame_free(&got);
        frame_free(&expected);
        frame_free(&input);
    }
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(device, i, &step); i++)
        ck_assert(step.backend == PXL_BACKEND_OPENCL);
    pxl_pipeline_destroy(scalar);
    pxl_pipeline_destroy(device);
    frame_free(&mask);
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("opencl");
    tcase_add_loop_test(tests, a_stream_equals_the_scalar_one, 0, PX_COUNT(chains));
    return suite_of("opencl", tests);
}
