#include "job/intake.h"

#include <string.h>

#include "base/clock.h"
#include "base/maths.h"
#include "io/jpeg/describe.h"
#include "job/uncopied.h"
#include "plan/move.h"
#include "plan/planner.h"

/* A camera's own timestamp counts if it is plainly on the same clock. */
static int64_t time_of_capture(const PxSetup *setup, const pxl_packet *packet) {
    const int64_t now = px_now_ns(), age = now - packet->frame.timestamp_ns;
    return setup->live && age > 0 && age < 3600 * PX_NS_PER_SECOND ? now - age : now;
}

pxl_status px_intake_plan_move(const PxIntake *intake, const pxl_packet *packet, uint32_t output,
                               PxMove *move, pxl_mapping *mapping) {
    if (!packet->jpeg)
        return px_fail(PXL_ERROR_USAGE,
                       "--lossless needs JPEG input, and this is %s; ask a camera for "
                       "--in-format mjpeg, or drop --lossless",
                       pxl_format_get(packet->frame.desc.format)->name);
    if (px_jpeg_has_fields(packet))
        return px_fail(PXL_ERROR_USAGE,
                       "--lossless cannot join the two fields of these frames; drop it");
    if (!px_jpeg_tells_its_colours(packet))
        return px_fail(PXL_ERROR_USAGE, "--lossless cannot convert from --in-matrix or --in-range");
    const pxl_pipeline_options options = px_output_options(intake->setup, output);
    const PxStages *stages = intake->updates->current;
    return px_plan_move(stages->first, stages->text[output], &packet->frame.desc, &options, move,
                        mapping);
}

static pxl_status plan_decode(PxIntake *intake, const pxl_packet *packet, uint32_t output) {
    const PxSetup *setup = intake->setup;
    const char *stages = intake->updates->current->text[output];
    const pxl_pipeline_options options = px_output_options(setup, output);
    pxl_decode_request *request = &intake->requests[output];
    if (px_goes_uncopied(setup, intake->updates->current, output, packet,
                         &intake->copy_reasons[output]) ||
        (*stages == '\0' && px_output_forwards(&setup->outputs[output], packet))) {
        intake->forwarded |= 1U << output;
    } else if (setup->outputs[output].options.lossless) {
        PX_TRY(px_intake_plan_move(intake, packet, output, &intake->moves[output],
                                   &intake->mappings[output]));
        intake->forwarded |= 1U << output;
    } else if (packet->jpeg) {
        PX_TRY(pxl_plan_decode(stages, &packet->frame.desc, &options, request));
    } else {
        return PXL_OK;
    }
    const bool full = setup->options.full_decode || px_jpeg_has_fields(packet);
    request->divisor = full ? 1 : PX_MAX(request->divisor, 1U);
    return PXL_OK;
}

/* Stages that remember would give other bytes, and measures may drive another output's `when`. */
static bool needs_every_frame(const PxIntake *intake, uint32_t output) {
    const pxl_pipeline_options options = px_output_options(intake->setup, output);
    PxDraft draft;
    const bool needs = px_draft_graph(&draft, intake->updates->current->text[output],
                                      PX_WHOLE_CHAIN, &intake->stored, &options) == PXL_OK &&
                       (draft.graph->remembers || (draft.graph->traits & PX_MEASURES) != 0);
    px_draft_free(&draft);
    return needs;
}

/* It is no failure that the stages of the `unfit` outputs refuse the frame. */
static void begin_kind(PxIntake *intake, PxFrame *frame, PxOutputSet unfit) {
    const pxl_packet *packet = &frame->packet;
    intake->kind++;
    intake->stored = packet->frame.desc;
    intake->is_jpeg = packet->jpeg != NULL;
    intake->forwarded = 0;
    memset(intake->requests, 0, sizeof intake->requests);
    memset(intake->moves, 0, sizeof intake->moves);
    px_updates_see_frames(intake->updates, &intake->stored);
    intake->skippable = 0;
    for (uint32_t i = 0; i < intake->setup->output_count; i++)
        if (intake->queues[i] &&
            (intake->setup->live || px_set_has(intake->setup->live_views, i)) &&
            !needs_every_frame(intake, i))
            intake->skippable |= 1U << i;
    for (uint32_t i = 0; i < intake->setup->output_count && frame->state == PX_FRAME_GOOD; i++) {
        const pxl_status status = plan_decode(intake, packet, i);
        if (status != PXL_OK)
            intake->stored = (pxl_desc){0};
        if (!px_set_has(unfit, i))
            px_frame_check_step(frame, intake->setup, 1U << i, status);
    }
}

/* A dry run needs every output to take its sample. `idle` ones keep their period for a viewer. */
static void pace_outputs(PxIntake *intake, PxFrame *frame, PxOutputSet idle) {
    const PxSetup *setup = intake->setup;
    const pxl_ratio rate = frame->packet.rate;
    const pxl_ratio assumed =
        px_ratio_is_known(rate) || setup->live ? rate : (pxl_ratio){PX_DEFAULT_RATE, 1};
    frame->due = 0;
    for (uint32_t i = 0; i < setup->output_count; i++) {
        PxPace *pace = &intake->paces[i];
        frame->outputs[i].rate = pace->period_ns ? px_pace_rate(pace, assumed) : rate;
        if (setup->options.dry_run ||
            (!px_set_has(idle, i) && px_pace_keeps(pace, frame->packet.frame.timestamp_ns)))
            frame->due |= 1U << i;
    }
    frame->withheld &= frame->due;
    frame->due &= ~frame->withheld;
}

/* Decoding and processing for an output that would only drop the result could cost a camera frames.
 */
static void skip_stuck_outputs(const PxIntake *intake, PxFrame *frame) {
    for (uint32_t i = 0; i < intake->setup->output_count; i++)
        if (px_set_has(intake->skippable & frame->due, i) &&
            px_output_queue_skips(intake->queues[i]))
            frame->due &= ~(1U << i);
}

void px_intake_route(PxIntake *intake, PxFrame *frame) {
    if (frame->state != PX_FRAME_GOOD && frame->state != PX_FRAME_DROPPED)
        return;
    const PxOutputSet unfit = frame->withheld;
    const bool is_new_kind =
        memcmp(&intake->stored, &frame->packet.frame.desc, sizeof intake->stored) != 0 ||
        intake->is_jpeg != (frame->packet.jpeg != NULL);
    frame->unwatched = px_find_unwatched(intake->setup);
    /* A damaged frame uses up its period, as it does if only decoding shows the damage. A new kind
     * goes through a live view's stages in any case, so that a fault shows before a viewer comes.
     */
    pace_outputs(intake, frame, is_new_kind ? 0 : frame->unwatched & intake->skippable);
    if (frame->state == PX_FRAME_DROPPED)
        return;
    if (is_new_kind)
        begin_kind(intake, frame, unfit);
    skip_stuck_outputs(intake, frame);
    frame->skippable = intake->setup->live ? intake->skippable : 0;
    frame->kind = intake->kind;
    frame->forwarded = intake->forwarded;
    for (uint32_t i = 0; i < intake->setup->output_count; i++) {
        frame->outputs[i].request = intake->requests[i];
        frame->outputs[i].copy_reason = intake->copy_reasons[i];
        frame->outputs[i].move = intake->moves[i];
        frame->outputs[i].mapping = intake->mappings[i];
    }
}

/* Automatic exposure meters from the stages' black level, unless the options give one. */
static void pass_black_level(const PxIntake *intake) {
    const PxSetup *setup = intake->setup;
    if (setup->options.source.camera.black_level == 0 && !setup->borrows_source)
        px_source_set_black_level(setup->source, intake->updates->current->black_level);
}

void px_intake_update(PxIntake *intake) {
    px_updates_apply(intake->updates);
    pass_black_level(intake);
    intake->stored = (pxl_desc){0};
}

void px_intake_init(PxIntake *intake, const PxSetup *setup, PxUpdates *updates,
                    PxOutputQueue *const *queues) {
    *intake = (PxIntake){setup, updates, queues, {setup, updates->current}};
    for (uint32_t i = 0; i < setup->output_count; i++)
        intake->paces[i].period_ns = setup->outputs[i].period_ns;
    pass_black_level(intake);
}

void px_intake_free(PxIntake *intake) {
    px_size_check_free(&intake->size_check);
}

void px_intake_read(PxIntake *intake, PxFrame *frame) {
    const pxl_status status = pxl_source_next(intake->setup->source, &frame->packet);
    frame->held = status == PXL_OK;
    frame->state = frame->held ? PX_FRAME_GOOD : PX_FRAME_END;
    frame->status = status;
    if (status != PXL_OK && status != PXL_END && status != PXL_INTERRUPTED)
        px_frame_fail(frame, PX_FRAME_BAD_INPUT, status);
    if (frame->held) {
        px_play_in_time(&intake->playback, intake->setup, frame->packet.frame.timestamp_ns);
        frame->captured_ns = time_of_capture(intake->setup, &frame->packet);
    }
    px_check_frame_size(&intake->size_check, frame);
}
