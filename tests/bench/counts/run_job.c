/* run_job FORMAT STAGES FRAMES [WxH]: runs a job on one thread, for counting what it costs. The
 * size is 1920x1080 unless given. */
#include <stdio.h>
#include <stdlib.h>

#include "pixlane.h"

static void fill(const pxl_frame *frame) {
    size_t bytes = 0;
    (void)pxl_frame_wrap(NULL, &frame->desc, NULL, 0, 0, &bytes);
    for (uint32_t i = 0; i < bytes; i++)
        frame->data[0][i] = (uint8_t)(i * 2654435761U >> 24);
}

int main(int count, char **arguments) {
    const pxl_pipeline_options options = {.backend = PXL_BACKEND_NEON, .threads = 1};
    pxl_desc desc = {.width = 1920, .height = 1080};
    pxl_pipeline *pipeline = NULL;
    pxl_frame input = {0}, output = {0};
    if (count == 5) {
        char *rest = NULL;
        desc.width = (uint32_t)strtoul(arguments[4], &rest, 10);
        desc.height = *rest == 'x' ? (uint32_t)strtoul(rest + 1, NULL, 10) : 0;
    }
    bool good = (count == 4 || count == 5) &&
                pxl_format_parse(arguments[1], &desc.format, NULL) == PXL_OK &&
                pxl_pipeline_create(arguments[2], &desc, &options, &pipeline) == PXL_OK &&
                pxl_frame_alloc(&input, &desc) == PXL_OK &&
                pxl_frame_alloc(&output, pxl_pipeline_output(pipeline)) == PXL_OK;
    if (good)
        fill(&input);
    for (long frames = good ? strtol(arguments[3], NULL, 10) : 0; good && frames > 0; frames--)
        good = pxl_pipeline_run(pipeline, &input, &output) == PXL_OK;
    if (!good)
        (void)fprintf(stderr, "run_job FORMAT STAGES FRAMES [WxH]: %s\n", pxl_reason());
    pxl_frame_free(&input);
    pxl_frame_free(&output);
    pxl_pipeline_destroy(pipeline);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
