#include "job/late_format.h"

#include <string.h>

void px_late_format_free(PxLateFormat *late) {
    pxl_pipeline_destroy(late->pipeline);
    late->pipeline = NULL;
    pxl_frame_free(&late->converted);
}

static pxl_status plan_conversion(PxLateFormat *late, const pxl_accept *accept,
                                  const pxl_desc *input) {
    px_late_format_free(late);
    late->accept = *accept;
    const pxl_pipeline_options options = {PXL_BACKEND_CPU, .threads = 1, .max_pixels = UINT64_MAX,
                                          .accept = *accept};
    PX_TRY(pxl_pipeline_create(NULL, input, &options, &late->pipeline));
    return pxl_frame_alloc(&late->converted, pxl_pipeline_output(late->pipeline));
}

pxl_status px_late_format_convert(PxLateFormat *late, const PxOutput *output, pxl_packet *packet) {
    const pxl_accept *accept = &pxl_sink_get_info(output->sink)->accept;
    if (packet->jpeg || memcmp(accept, &output->info.accept, sizeof *accept) == 0)
        return PXL_OK;
    pxl_status status = PXL_OK;
    if (!late->converted.owner || memcmp(accept, &late->accept, sizeof *accept) != 0 ||
        !pxl_pipeline_fits(late->pipeline, &packet->frame.desc))
        status = plan_conversion(late, accept, &packet->frame.desc);
    if (status == PXL_OK)
        status = pxl_pipeline_run(late->pipeline, &packet->frame, &late->converted);
    if (status != PXL_OK)
        return px_fail_in(status, output->options.name);
    packet->frame = late->converted;
    return PXL_OK;
}
