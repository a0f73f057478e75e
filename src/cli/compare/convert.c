#include "cli/compare/compare.h"
#include "cli/message.h"

int convert(Converter *converter, const char *stages, const pxl_pipeline_options *options,
            pxl_frame *frame) {
    if (!pxl_pipeline_fits(converter->pipeline, &frame->desc)) {
        converter_free(converter);
        TRY(check(pxl_pipeline_create(stages, &frame->desc, options, &converter->pipeline), NULL));
        const pxl_desc *output = pxl_pipeline_output(converter->pipeline);
        TRY(check(pxl_frame_alloc(&converter->output, output), NULL));
    }
    TRY(check(pxl_pipeline_run(converter->pipeline, frame, &converter->output), NULL));
    *frame = converter->output;
    return EXIT_DONE;
}

void converter_free(Converter *converter) {
    pxl_pipeline_destroy(converter->pipeline);
    converter->pipeline = NULL;
    pxl_frame_free(&converter->output);
}
