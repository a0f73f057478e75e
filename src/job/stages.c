#include "job/stages.h"

#include <string.h>

#include "plan/parser.h"

static pxl_status read_output(PxStages *stages, uint32_t output, const char *text) {
    uint32_t traits = 0;
    PX_TRY(px_stage_traits(text, &traits));
    stages->measuring |= traits & PX_MEASURES ? 1U << output : 0;
    stages->detecting_motion |= traits & PX_DETECTS_MOTION ? 1U << output : 0;
    stages->text[output] =
        px_arena_string(&stages->arena, text ? text + strspn(text, " \t\r\n") : "");
    return stages->text[output] ? PXL_OK : px_out_of_memory();
}

pxl_status px_stages_read(PxStages *stages, const pxl_job_options *options) {
    *stages = (PxStages){0};
    const pxl_job_output *outputs = options->outputs;
    for (uint32_t i = 0; i < options->output_count; i++) {
        const pxl_status status = read_output(stages, i, outputs[i].stages);
        if (status != PXL_OK)
            return options->output_count > 1 && outputs[i].name
                       ? px_fail_in(status, outputs[i].name)
                       : status;
    }
    for (uint32_t i = 0; i < options->output_count; i++)
        if (outputs[i].when == PXL_WHEN_MOTION && !stages->detecting_motion)
            return px_fail(PXL_ERROR_USAGE, "--when motion needs a motion stage; add one to any "
                                            "output, as in -p resize=320x0,motion=20 -o null:");
    return PXL_OK;
}

void px_stages_free(PxStages *stages) {
    px_arena_free(&stages->arena);
}
