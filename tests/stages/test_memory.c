#include "samples.h"

static pxl_status create(void *stages) {
    pxl_pipeline *pipeline = NULL;
    const pxl_desc input = desc_of(PXL_FORMAT_YUYV, 4096, 2048);
    const pxl_status status =
        pxl_pipeline_create(stages, &input, &(pxl_pipeline_options){.threads = 1}, &pipeline);
    pxl_pipeline_destroy(pipeline);
    return status;
}

START_TEST(any_allocation_may_fail) {
    static char chains[][64] = {
        "deinterlace=blend,median,erode=7",        "text=%T:size=20", "stats,motion",
        "tensor=f32:layout=nhwc:mean=0.1/0.2/0.3", "tensor=i8:std=2", "motion:background=9"};
    for (size_t i = 0; i < PX_COUNT(chains); i++)
        REQUIRE(fail_each_allocation(create, chains[i]) > 2, "%s", chains[i]);
}
END_TEST

START_TEST(running_allocates_nothing) {
    pxl_frame input = frame_random(desc_of(PXL_FORMAT_NV12, 66, 34), 1);
    pxl_pipeline *pipeline = pipeline_for(
        "deinterlace,median=5,dilate=9,stats,motion,text='%c %s',tensor", input.desc, NULL);
    pxl_frame output = frame_new(*pxl_pipeline_output(pipeline));
    allocations_watch(0);
    for (size_t frame = 0; frame < 3; frame++)
        REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
    REQUIRE(allocations_stop().calls == 0, "it allocated");
    pxl_pipeline_destroy(pipeline);
    frame_free(&output);
    frame_free(&input);
}
END_TEST

START_TEST(a_motion_region_that_keeps_changing_takes_no_more_memory) {
    pxl_pipeline *pipeline =
        pipeline_for("crop=512x512,motion,resize=8x8", desc_of(PXL_FORMAT_GRAY, 512, 512), NULL);
    allocations_watch(0);
    for (uint32_t i = 0; i < 40; i++)
        REQUIRE_OK(pxl_pipeline_update(
            pipeline, FORMATTED("crop=512x%u,motion,resize=8x8", 500 + i % 2 * 12)));
    REQUIRE(allocations_stop().bytes == 0, "it allocated");
    pxl_pipeline_destroy(pipeline);
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("memory");
    tcase_add_test(tests, any_allocation_may_fail);
    tcase_add_test(tests, running_allocates_nothing);
    tcase_add_test(tests, a_motion_region_that_keeps_changing_takes_no_more_memory);
    return suite_of("memory", tests);
}
