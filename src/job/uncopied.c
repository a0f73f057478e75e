#include "job/uncopied.h"

#include "io/write/borrow.h"
#include "plan/planner.h"

static const char *obstacle(const PxSetup *setup, const PxStages *stages, uint32_t output,
                            const pxl_desc *desc) {
    const pxl_pipeline_options options = px_output_options(setup, output);
    if (setup->outputs[output].options.optional)
        return "an optional output must not hold the camera's buffers";
    if (px_changes_nothing(stages->text[output], desc, &options))
        return NULL;
    return stages->count[output] > 0 ? "the stages work on the pixels"
                                     : "the device does not take the camera's format as it is";
}

void px_reserve_for_uncopied(const PxSetup *setup, const PxStages *stages) {
    /* A borrowed camera is being read by another job. */
    for (uint32_t i = 0; i < setup->output_count && !setup->borrows_source; i++) {
        const PxOutput *output = &setup->outputs[i];
        if (!output->can_import)
            continue;
        const pxl_source_options *source = &setup->options.source;
        pxl_desc desc = *px_source_reader(setup->source)->granted;
        desc.matrix = source->matrix ? source->matrix : desc.matrix;
        desc.range = source->range ? source->range : desc.range;
        /* A camera that is not there yet has granted nothing. */
        if (desc.width ? !obstacle(setup, stages, i, &desc)
                       : stages->count[i] == 0 && !output->options.optional)
            px_sink_reserve_imports(output->sink);
    }
}

bool px_goes_uncopied(const PxSetup *setup, const PxStages *stages, uint32_t output,
                      const pxl_packet *packet, const char **reason) {
    const PxOutput *own = &setup->outputs[output];
    *reason = NULL;
    if (!own->can_import || packet->jpeg)
        return false;
    *reason = obstacle(setup, stages, output, &packet->frame.desc);
    if (!*reason && !px_sink_imports(own->sink)->reserved)
        *reason = "the job began in a way that needed a copy";
    /* With stages, nobody expects anything else. */
    if (*reason && stages->count[output] == 0 && !setup->options.dry_run)
        px_sink_note(own->sink, "frames are copied: %s", *reason);
    return !*reason;
}

void px_try_uncopied(const PxSetup *setup, PxFrame *frame) {
    for (uint32_t i = 0; i < setup->output_count && !frame->packet.jpeg; i++) {
        PxFrameOutput *own = &frame->outputs[i];
        if (!px_set_has(frame->forwarded, i))
            continue;
        pxl_packet packet = frame->packet;
        packet.rate = own->rate;
        own->copy_reason = px_sink_try_import(setup->outputs[i].sink, &packet);
        own->uncopied = !own->copy_reason;
    }
}
