/* detector SOURCE: frames from a camera or file as a detector's input, and a box mapped back. */
#include <stdio.h>

#include <pixlane.h>

static const char STAGES[] = "resize=640x640:fit=pad:fill=727272,tensor=f32";

/* A network would read tensor->data[0]: 3 x 640 x 640 floats. */
static void detect(const pxl_frame *tensor, double *x, double *y) {
    *x = tensor->desc.width / 2.0;
    *y = tensor->desc.height / 2.0;
}

/* The first frame, and any of another size, needs a pipeline. */
static pxl_status plan_for(const pxl_frame *frame, pxl_pipeline **pipeline, pxl_frame *tensor) {
    if (*pipeline && pxl_pipeline_fits(*pipeline, &frame->desc))
        return PXL_OK;
    pxl_pipeline_destroy(*pipeline);
    pxl_frame_free(tensor);
    const pxl_status status = pxl_pipeline_create(STAGES, &frame->desc, NULL, pipeline);
    return status == PXL_OK ? pxl_frame_alloc(tensor, pxl_pipeline_output(*pipeline)) : status;
}

int main(int count, char **arguments) {
    pxl_source *source = NULL;
    pxl_pipeline *pipeline = NULL;
    pxl_frame frame = {0}, tensor = {0};
    pxl_status status = pxl_source_open(count > 1 ? arguments[1] : "/dev/video0", NULL, &source);

    for (int frames = 0; frames < 3 && status == PXL_OK; frames++) {
        status = pxl_source_read(source, &frame);
        if (status == PXL_OK)
            status = plan_for(&frame, &pipeline, &tensor);
        if (status == PXL_OK)
            status = pxl_pipeline_run(pipeline, &frame, &tensor);
        if (status == PXL_OK) {
            double x = 0, y = 0;
            detect(&tensor, &x, &y);
            pxl_pipeline_to_input(pipeline, &x, &y);
            printf("frame %d: found at %.1f, %.1f\n", frames, x, y);
        }
    }

    const bool failed = status != PXL_OK && status != PXL_END;
    if (failed)
        (void)fprintf(stderr, "%s\n", pxl_reason());
    pxl_frame_free(&tensor);
    pxl_pipeline_destroy(pipeline);
    pxl_source_close(source);
    return failed;
}
