#include "job/size_check.h"

#include "image/desc.h"
#include "io/path.h"
#include "io/read/inputs.h"

void px_size_check_free(PxSizeCheck *check) {
    pxl_decoder_destroy(check->decoder);
}

/* The outputs that took the frame before this one, and that this one would end. */
static PxOutputSet find_endangered(const PxSizeCheck *check, const pxl_desc *stored) {
    const PxSetup *setup = check->setup;
    PxOutputSet endangered = 0;
    for (uint32_t i = 0; i < setup->output_count; i++) {
        pxl_desc before, now;
        if (px_stages_result(check->stages, setup, i, &check->stored, &before) &&
            (!px_stages_result(check->stages, setup, i, stored, &now) ||
             (setup->outputs[i].keeps_shape && !px_desc_same_size(&before, &now))))
            endangered |= 1U << i;
    }
    return endangered;
}

static bool only_forwards(const PxSizeCheck *check, const pxl_packet *packet) {
    for (uint32_t i = 0; i < check->setup->output_count; i++)
        if (check->stages->count[i] > 0 || !px_output_forwards(&check->setup->outputs[i], packet))
            return false;
    return true;
}

/* A header that claims too many pixels has too short a scan for them. That is found here, before
 * anything is planned or allocated for the size. */
static bool scan_is_damaged(PxSizeCheck *check, const pxl_packet *packet) {
    if (check->setup->options.no_scan_check && only_forwards(check, packet))
        return false;
    if (!check->decoder && pxl_decoder_create(&check->decoder) != PXL_OK)
        return false;
    const pxl_status status = pxl_decoder_check(check->decoder, packet);
    /* Even checking a progressive JPEG takes memory for the size that it claims. */
    const pxl_desc *stored = &packet->frame.desc;
    return status == PXL_ERROR_DATA ||
           (status == PXL_ERROR_MEMORY && packet->name == check->input &&
            (uint64_t)stored->width * stored->height >
                2 * (uint64_t)check->stored.width * check->stored.height);
}

/* The stream did not go on at the doubted size, so that was damage. */
static void settle_doubt(PxSizeCheck *check) {
    if (check->doubted.format && !check->has_told) {
        px_events_note(check->setup->events,
                       "%s: one frame says that it is %ux%u among others of %ux%u; where such a "
                       "frame does not fit, it is taken for damaged, dropped and counted",
                       px_input_title(check->input), check->doubted.width, check->doubted.height,
                       check->stored.width, check->stored.height);
        check->has_told = true;
    }
    check->doubted = (pxl_desc){0};
}

/* A frame that claims too few pixels decodes well, so only its neighbours can tell. Damage changes
 * one side of one frame. If both sides change, or the next frame differs too, the change is real.
 */
static bool withholds(PxSizeCheck *check, PxFrame *frame) {
    const pxl_desc *stored = &frame->packet.frame.desc;
    if (frame->packet.name != check->input || check->doubted.format ||
        (stored->width != check->stored.width && stored->height != check->stored.height))
        return false;
    frame->withheld = find_endangered(check, stored);
    if (frame->withheld == px_all_outputs(check->setup)) {
        frame->state = PX_FRAME_DROPPED;
        px_source_count_as_damaged(check->setup->source, NULL);
    }
    return frame->withheld != 0;
}

void px_check_frame_size(PxSizeCheck *check, PxFrame *frame) {
    const pxl_packet *packet = &frame->packet;
    frame->withheld = 0;
    if (frame->state != PX_FRAME_GOOD || !packet->jpeg || packet->lone ||
        (packet->name == check->input && px_desc_same_size(&packet->frame.desc, &check->stored))) {
        settle_doubt(check);
    } else if (scan_is_damaged(check, packet)) {
        (void)pxl_source_reject(check->setup->source, packet);
        frame->state = PX_FRAME_DROPPED;
    } else if (withholds(check, frame)) {
        check->doubted = packet->frame.desc;
    } else {
        if (packet->name != check->input)
            settle_doubt(check);
        check->doubted = (pxl_desc){0};
        check->input = packet->name;
        check->stored = packet->frame.desc;
    }
}
