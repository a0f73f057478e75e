/* batch [BACKEND]: many small frames in one call, which a GPU takes in one launch a stage. */
#include <stdio.h>
#include <string.h>

#include <pixlane.h>

enum { FRAMES = 100, SIDE = 100 };

int main(int count, char **arguments) {
    static pxl_frame inputs[FRAMES], outputs[FRAMES];
    const pxl_desc desc = {.format = PXL_FORMAT_GRAY, .width = SIDE, .height = SIDE};
    pxl_pipeline_options options = {.batch = FRAMES};
    pxl_pipeline *pipeline = NULL;

    pxl_status status = pxl_backend_parse(count > 1 ? arguments[1] : "auto", &options.backend);
    if (status == PXL_OK)
        status = pxl_pipeline_create("blur=3,gain=2", &desc, &options, &pipeline);
    if (status == PXL_OK)
        status = pxl_fast_frames_alloc(pipeline, &desc, inputs, FRAMES);
    if (status == PXL_OK)
        status = pxl_fast_frames_alloc(pipeline, pxl_pipeline_output(pipeline), outputs, FRAMES);
    if (status == PXL_OK) {
        for (int i = 0; i < FRAMES; i++)
            memset(inputs[i].data[0], i, (size_t)SIDE * SIDE);
        status = pxl_pipeline_run_batch(pipeline, inputs, outputs, FRAMES);
    }

    if (status == PXL_OK)
        printf("the last frame went from %d to %d\n", inputs[FRAMES - 1].data[0][0],
               outputs[FRAMES - 1].data[0][0]);
    else
        (void)fprintf(stderr, "%s\n", pxl_reason());
    pxl_fast_frames_free(inputs, FRAMES);
    pxl_fast_frames_free(outputs, FRAMES);
    pxl_pipeline_destroy(pipeline);
    return status != PXL_OK;
}
