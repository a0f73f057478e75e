/* Every kind of cell on a device, and updates between them. */
#include "examples.h"

START_TEST(the_device_gives_the_scalar_bytes_through_updates) {
    static const char *const warps[] = {
        "70x50:turn=33:fill=2080f0", "map=specks", "70x50:corners=68/20/92/20/900/90/-740/90",
        "map=ripple:filter=nearest", "70x50:corners=-1e6/-1e6/1e6/-1e6/1e6/1e6/-1e6/1e6"};
    const pxl_format formats[] = {PXL_FORMAT_I420, PXL_FORMAT_BGRA};
    const pxl_pipeline_options on_device = with_maps(PXL_BACKEND_OPENCL);
    const pxl_pipeline_options scalar = with_maps(PXL_BACKEND_SCALAR);
    for (size_t format = 0; format < PX_COUNT(formats); format++) {
        const pxl_desc desc = desc_of(formats[format], 161, 91);
        pxl_pipeline *device = NULL;
        const pxl_status status = pxl_pipeline_create(
            FORMATTED("%s,warp=70x50:turn=0", examples[0].stages), &desc, &on_device, &device);
        if (status == PXL_ERROR_UNAVAILABLE)
            SKIP_MISSING("an OpenCL device");
        REQUIRE_OK(status);
        pxl_frame input = frame_random(desc, 4);
        for (size_t i = 0; i < PX_COUNT(warps); i++) {
            const char *stages = FORMATTED("%s,warp=%s", examples[0].stages, warps[i]);
            REQUIRE_OK(pxl_pipeline_update(device, stages));
            pxl_frame got = run_pipeline(device, &input);
            pxl_frame expected = run_chain(stages, &input, &scalar);
            require_own_kernels(device, PXL_BACKEND_OPENCL, stages);
            require_same_frames(&expected, &got, stages);
            frame_free(&expected);
            frame_free(&got);
        }
        frame_free(&input);
        pxl_pipeline_destroy(device);
    }
}
END_TEST

SUITE(the_device_gives_the_scalar_bytes_through_updates)
