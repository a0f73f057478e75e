/* Needs every library that pixlane does: threads, libjpeg and dlopen. */
#include <stdio.h>

#include <pixlane.h>

int main(void) {
    uint8_t before[2] = {10, 20}, after[2] = {0};
    const pxl_desc desc = {.format = PXL_FORMAT_GRAY, .width = 2, .height = 1};
    const pxl_frame input = {.desc = desc, .data = {before}, .stride = {2}};
    pxl_frame output = {.desc = desc, .data = {after}, .stride = {2}};
    pxl_pipeline *pipeline = NULL;
    pxl_encoder *encoder = NULL;
    const bool good = pxl_pipeline_create("hflip,gain=2", &desc, NULL, &pipeline) == PXL_OK &&
                      pxl_pipeline_run(pipeline, &input, &output) == PXL_OK &&
                      pxl_encoder_create(0, &encoder) == PXL_OK;
    printf("%d %d\n", after[0], after[1]);
    pxl_encoder_destroy(encoder);
    pxl_pipeline_destroy(pipeline);
    return !good;
}
