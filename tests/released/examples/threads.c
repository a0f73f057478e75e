/* threads: one frame in the caller's memory, and two threads that each pan a crop across it. */
#include <pthread.h>
#include <stdio.h>

#include <pixlane.h>

enum { WIDTH = 256, HEIGHT = 64, STRIDE = 320, VIEWS = 2 };

typedef struct View {
    const pxl_frame *input; /* shared: pipelines only read it */
    int last_x;
    int corner; /* the first sample of the last crop, or -1 */
} View;

static void *pan(void *argument) {
    View *view = argument;
    const pxl_pipeline_options options = {.threads = 1};
    pxl_pipeline *pipeline = NULL;
    pxl_frame output = {0};
    pxl_status status =
        pxl_pipeline_create("crop=32x32+0+0", &view->input->desc, &options, &pipeline);
    if (status == PXL_OK)
        status = pxl_frame_alloc(&output, pxl_pipeline_output(pipeline));

    for (int x = 0; x <= view->last_x && status == PXL_OK; x++) {
        char stages[32];
        (void)snprintf(stages, sizeof stages, "crop=32x32+%d+0", x);
        status = pxl_pipeline_update(pipeline, stages);
        if (status == PXL_OK)
            status = pxl_pipeline_run(pipeline, view->input, &output);
    }

    view->corner = status == PXL_OK ? output.data[0][0] : -1;
    if (status != PXL_OK)
        (void)fprintf(stderr, "%s\n", pxl_reason()); /* each thread has its own reason */
    pxl_frame_free(&output);
    pxl_pipeline_destroy(pipeline);
    return NULL;
}

int main(void) {
    static uint8_t ramp[HEIGHT][STRIDE];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            ramp[y][x] = (uint8_t)x;
    const pxl_frame input = {.desc = {.format = PXL_FORMAT_GRAY, .width = WIDTH, .height = HEIGHT},
                             .data = {ramp[0]},
                             .stride = {STRIDE}};

    View views[VIEWS] = {{&input, 100, -1}, {&input, 200, -1}};
    pthread_t threads[VIEWS];
    int started = 0;
    while (started < VIEWS && pthread_create(&threads[started], NULL, pan, &views[started]) == 0)
        started++;
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    printf("the crops ended at %d and %d\n", views[0].corner, views[1].corner);
    return views[0].corner < 0 || views[1].corner < 0;
}
