/* camera [SOURCE]: a recording, a thumbnail and a detector from one camera, until Ctrl-C. */
#include <signal.h>
#include <stdio.h>

#include <pixlane.h>

static pxl_job *job;

/* A network would read result->frame->data[0], which is 3 x 320 x 320 floats. */
static pxl_status detect(void *context, const pxl_result *result) {
    double x = 160, y = 160;
    pxl_result_to_input(result, &x, &y);
    return fprintf(context, "found at %.1f, %.1f\n", x, y) > 0 ? PXL_OK : PXL_END;
}

static void hear(void *context, const pxl_event *event) {
    (void)context;
    if (event->kind == PXL_EVENT_NOTE || event->kind == PXL_EVENT_OUTPUT_FAILED)
        (void)fprintf(stderr, "%s\n", event->text);
}

static void stop(int number) {
    (void)number;
    pxl_job_cancel(job); /* NOLINT(bugprone-signal-handler): it is safe here */
}

int main(int count, char **arguments) {
    const char *input = count > 1 ? arguments[1] : "/dev/video0";
    const char *tensor = "resize=320x320:fit=pad,tensor=f32";
    const pxl_job_output outputs[] = {
        {.name = "%Y%m%d-%H.mjpg", .sink.dated = true},
        {.name = "thumbnail.jpg", .stages = "resize=320x0", .max_rate = {1, 1}},
        {.stages = tensor, .receive = detect, .context = stdout, .optional = true}};
    pxl_job_options options = {.inputs = &input, .input_count = 1, .event = hear};
    options.first = "rotate=180"; /* the camera hangs upside down; this runs once for all three */
    options.outputs = outputs;
    options.output_count = 3;

    pxl_status status = pxl_job_create(&options, &job);
    if (status == PXL_OK && signal(SIGINT, stop) != SIG_ERR)
        status = pxl_job_run(job);
    if (status != PXL_OK)
        (void)fprintf(stderr, "%s\n", pxl_reason());
    (void)signal(SIGINT, SIG_DFL);
    pxl_job_destroy(job);
    return status != PXL_OK;
}
