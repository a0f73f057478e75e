/* Each branch of the sensor kernels on an OpenCL device, against scalar code. */
#include "sensor/samples.h"

static const struct {
    pxl_format format;
    const char *stages;
} CASES[] = {
    {PXL_FORMAT_BGGR10P, "isp:black=16:defects=30:shading=flat:gain=1.3"},
    {PXL_FORMAT_GRBG8, "demosaic:ccm=1.6/-0.4/-0.2/-0.3/1.5/-0.2/-0.1/-0.5/1.6:gamma=0.5"},
    {PXL_FORMAT_GBRG12P, "demosaic=half:wb=2/1/1.5:ccm=5/5/5/-5/4/0/0/1/0"},
    {PXL_FORMAT_RGGB16, "demosaic=malvar:black=300"},
    {PXL_FORMAT_RGGB12, "format=rggb10p"},
    {PXL_FORMAT_GRAY, "format=gray12p:range=limited"},
    {PXL_FORMAT_GRAY12P, "normalize"},
};

START_TEST(a_device_gives_the_same_bytes) {
    Random random = {(uint64_t)_i};
    pxl_frame in = random_sensor_frame(&random, CASES[_i].format, 71, 37);
    const char *stages = CASES[_i].stages;
    pxl_pipeline *device = NULL;
    pxl_frame flat = frame_random(desc_of(PXL_FORMAT_RGB24, 9, 5), 1);
    pxl_pipeline_options options = {.backend = PXL_BACKEND_OPENCL,
                                    .supplied = &(pxl_supplied_file){"flat", &flat},
                                    .supplied_count = 1};
    const pxl_status status = pxl_pipeline_create(stages, &in.desc, &options, &device);
    if (status == PXL_ERROR_UNAVAILABLE) {
        frame_free(&flat);
        frame_free(&in);
        SKIP_MISSING("an OpenCL device");
    }
    REQUIRE_OK(status);
    options.backend = PXL_BACKEND_SCALAR;
    pxl_pipeline *scalar = pipeline_for(stages, in.desc, &options);
    frame_free(&flat);

    /* The later frames move the white balance and the extremes. */
    for (uint32_t frame = 1; frame <= 3; frame++) {
        pxl_frame expected = run_pipeline(scalar, &in), got = run_pipeline(device, &in);
        require_same_frames(&expected, &got, stages);
        frame_free(&expected);
        frame_free(&got);
        for (uint32_t i = 0; i < 71 * 37; i++)
            set_sample(&in, i % 71, i / 71,
                       random_between(&random, 40, white_of(&in) / (frame + i % 71 % 2) + 40) - 40);
    }
    pxl_step step;
    ck_assert(pxl_pipeline_step(device, 0, &step) && step.backend == PXL_BACKEND_OPENCL);
    pxl_pipeline_destroy(device);
    pxl_pipeline_destroy(scalar);
    frame_free(&in);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("sensor opencl");
    TCase *all = tcase_create("opencl");
    tcase_add_loop_test(all, a_device_gives_the_same_bytes, 0, (int)PX_COUNT(CASES));
    suite_add_tcase(suite, all);
    return suite;
}
