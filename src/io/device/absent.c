/* The camera API of a build without V4L2, in which no camera can be opened. */
#include "base/status.h"
#include "io/encoder.h"

static pxl_status refuse(void) {
    return px_fail(PXL_ERROR_USAGE, "this build has no cameras; build with -DPIXLANE_V4L2=ON");
}

size_t pxl_camera_list(pxl_camera_info *cameras, size_t capacity) {
    (void)cameras, (void)capacity;
    return 0;
}

size_t pxl_encoder_list(const char *path, pxl_encoder_info *encoders, size_t capacity) {
    (void)path, (void)encoders, (void)capacity;
    return 0;
}

pxl_status px_hardware_encoder_open(pxl_sink *sink, const char *name, PxEncoder **encoder) {
    (void)sink, (void)name, (void)encoder;
    return px_fail(PXL_ERROR_UNAVAILABLE,
                   "this build has no hardware encoders; build with -DPIXLANE_V4L2=ON");
}

pxl_status pxl_camera_open(const char *path, pxl_camera **camera) {
    PX_REQUIRE(path && camera);
    *camera = NULL;
    (void)refuse();
    return px_fail_in(PXL_ERROR_USAGE, path);
}

void pxl_camera_close(pxl_camera *camera) {
    (void)camera;
}

pxl_camera *pxl_source_camera(pxl_source *source) {
    (void)source;
    return NULL;
}

const pxl_camera_info *pxl_camera_get_info(const pxl_camera *camera) {
    (void)camera;
    return NULL;
}

bool pxl_camera_input_get(pxl_camera *camera, uint32_t index, pxl_camera_input *input) {
    (void)camera, (void)index, (void)input;
    return false;
}

bool pxl_camera_mode_get(pxl_camera *camera, uint32_t index, pxl_camera_mode *mode) {
    (void)camera, (void)index, (void)mode;
    return false;
}

bool pxl_camera_control_get(pxl_camera *camera, uint32_t index, pxl_camera_control *control) {
    (void)camera, (void)index, (void)control;
    return false;
}

pxl_status pxl_camera_set(pxl_camera *camera, const char *setting) {
    (void)camera, (void)setting;
    return refuse();
}
