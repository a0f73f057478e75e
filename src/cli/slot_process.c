/* Slots through the pipelines. Each output has one pipeline, which sees every frame in order, so
 * stages that remember earlier frames give the same bytes with any number of threads. */
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/plan.h"

static bool lane_fits(const Slot *slot, const Branch *branch, const Lane *lane) {
    if (!branch->pipeline || !pxl_pipeline_fits(branch->pipeline, &lane->input.desc))
        return false;
    /* One raw file's white balance must not carry over to the next. */
    return slot->packet.name == branch->file || branch->finds_motion ||
           pxl_format_get(lane->input.desc.format)->family != PXL_FAMILY_BAYER;
}

bool slot_fits(const Slot *slot, const Session *session) {
    for (uint32_t i = 0; i < session->branch_count && slot->state == SLOT_GOOD; i++)
        if (!slot->lanes[i].forwarded && !lane_fits(slot, &session->branches[i], &slot->lanes[i]))
            return false;
    return slot->state == SLOT_GOOD;
}

void branch_say_notes(Branch *branch) {
    const char *note = NULL;
    for (; (note = pxl_pipeline_note(branch->pipeline, branch->notes_said)) != NULL;
         branch->notes_said++)
        say_once("%s", note);
}

static void drop_pipeline(Branch *branch) {
    if (branch->on_device) {
        pxl_plan plan;
        pxl_pipeline_plan(branch->pipeline, &plan);
        branch->device_failed = plan.device == NULL;
    }
    pxl_pipeline_destroy(branch->pipeline);
    branch->pipeline = NULL;
    branch->notes_said = 0;
    branch->on_device = false;
}

static pxl_status create_pipeline(Branch *branch, const pxl_desc *input) {
    pxl_pipeline_options options = branch->options;
    const pxl_desc *first = &branch->first_output;
    if (branch->device_failed)
        options.backend = PXL_BACKEND_CPU;
    if (first->format && branch->sink_info->uniform)
        options.accept = (pxl_accept){{first->format}, first->matrix, first->range};
    const pxl_status status =
        pxl_pipeline_create(branch->stages, input, &options, &branch->pipeline);
    if (status == PXL_OK && !first->format)
        branch->first_output = *pxl_pipeline_output(branch->pipeline);
    return status;
}

/* One that was given and that only a device heeds, or NULL. */
static const char *opencl_option(const Job *job) {
    if (job->transfer)
        return "--transfer";
    if (job->local_size.width)
        return "--local-size";
    return job->cl_device && !job->tune ? "--cl-device" : NULL;
}

bool slot_plan(Slot *slot, Session *session, uint32_t output) {
    Branch *branch = &session->branches[output];
    const Lane *lane = &slot->lanes[output];
    if (lane_fits(slot, branch, lane))
        return true;
    drop_pipeline(branch);
    branch->file = slot->packet.name;
    const pxl_status status = create_pipeline(branch, &lane->input.desc);
    const bool planned = slot_check(slot, session, output, status);
    if (session->job->verbose && *pxl_opencl_build_log() != '\0')
        (void)fprintf(stderr, "%s\n", pxl_opencl_build_log());
    if (!planned)
        return false;
    pxl_plan plan;
    pxl_pipeline_plan(branch->pipeline, &plan);
    branch->on_device = plan.device != NULL;
    const char *option = opencl_option(session->job);
    if (!plan.device && !branch->device_failed && option && !plan.device_failed)
        say_once("%s has no effect, because the job runs on the CPU; add --backend opencl", option);
    if (session->shows_plans) {
        wipe_progress();
        print_output_plan(stderr, session, slot, output);
    }
    return true;
}

/* For `count` outputs of the current plan. */
static bool make_room(Slot *slot, const Session *session, uint32_t output, uint32_t count) {
    Lane *lane = &slot->lanes[output];
    const pxl_pipeline *pipeline = session->branches[output].pipeline;
    const pxl_desc *desc = pxl_pipeline_output(pipeline);
    if (lane->room >= count && lane->block->desc.format == desc->format &&
        lane->block->desc.width == desc->width && lane->block->desc.height == desc->height)
        return true;
    lane_free_block(lane);
    lane->block = calloc((size_t)count * 2, sizeof *lane->block);
    if (!lane->block) {
        slot_fail_memory(slot);
        return false;
    }
    if (!slot_check(slot, session, output,
                    pxl_fast_frames_alloc(pipeline, desc, lane->block, count)))
        return false;
    lane->room = count;
    return true;
}

static void keep_results(Lane *lane, const Branch *branch, const pxl_frame *output) {
    lane->output = *output;
    lane->mapping = pxl_pipeline_mapping(branch->pipeline);
    if (lane->measures)
        *lane->measures = *pxl_pipeline_measures(branch->pipeline);
}

/* Whether the slot needs the output's pipeline to run. If so, that has been planned. */
static bool begin_lane(Slot *slot, Session *session, uint32_t output) {
    Lane *lane = &slot->lanes[output];
    if (slot->state != SLOT_GOOD)
        return false;
    if (!lane->forwarded)
        return slot_plan(slot, session, output);
    lane->output = lane->input;
    lane->mapping = (pxl_mapping){.xx = 1, .yy = 1};
    /* A named back end that is missing is an error even where it has nothing to do. */
    if (session->job->backend == PXL_BACKEND_OPENCL && !session->branches[output].pipeline)
        slot_plan(slot, session, output);
    else if (session->shows_plans && !session->branches[output].forwarding_shown)
        print_output_plan(stderr, session, slot, output);
    session->branches[output].forwarding_shown = true;
    return false;
}

static void decide_wanted(Slot *slot, Session *session) {
    if (slot->state != SLOT_GOOD)
        return;
    const int64_t now = slot->packet.frame.timestamp_ns;
    bool moving = false;
    for (uint32_t i = 0; i < session->branch_count; i++)
        moving |= slot->lanes[i].measures && slot->lanes[i].measures->motion;
    if (moving) {
        session->moved = true;
        session->moved_ns = now;
    }
    const int64_t since = now - session->moved_ns;
    for (uint32_t i = 0; i < session->branch_count; i++) {
        const Output *output = session->branches[i].output;
        slot->lanes[i].wanted = !output->when || moving ||
                                (session->moved && output->hold_s > 0 && since >= 0 &&
                                 since <= seconds_to_ns(output->hold_s));
    }
}

static pxl_status run_frames(Branch *branch, Lane *first, uint32_t count, pxl_timing *total) {
    const pxl_frame *inputs = first->block + first->room;
    if (!total)
        return pxl_pipeline_run_batch(branch->pipeline, inputs, first->block, count);
    pxl_timing timing = {0};
    const pxl_status status =
        pxl_pipeline_run_timed(branch->pipeline, inputs, first->block, count, &timing);
    total->upload_ns += timing.upload_ns;
    total->kernels_ns += timing.kernels_ns;
    total->readback_ns += timing.readback_ns;
    total->device_ns += timing.device_ns;
    total->kernel_bytes += timing.kernel_bytes;
    return status;
}

/* Runs `first` and those after it that fit the same plan. Returns the slot after them. */
static Slot *run_batch(Slot *first, const Slot *limit, Session *session, uint32_t output,
                       pxl_timing *timing) {
    Branch *branch = &session->branches[output];
    Lane *owner = &first->lanes[output];
    Slot *end = first + 1;
    uint32_t count = 1;
    /* A pipeline keeps the measures of one frame only. */
    for (; end < limit && !branch->measures; end++) {
        Lane *lane = &end->lanes[output];
        if (end->state == SLOT_GOOD && (lane->forwarded || !lane_fits(end, branch, lane)))
            break;
        count += end->state == SLOT_GOOD;
        lane_free_block(lane);
    }
    if (!make_room(first, session, output, count))
        return first + 1; /* the others try for themselves, so none is left with an old output */

    pxl_frame *frame = owner->block + owner->room;
    for (const Slot *slot = first; slot < end; slot++)
        if (slot->state == SLOT_GOOD)
            *frame++ = slot->lanes[output].input;
    const pxl_status status = run_frames(branch, owner, count, timing);
    frame = owner->block;
    for (Slot *slot = first; slot < end; slot++)
        if (slot->state == SLOT_GOOD && slot_check(slot, session, output, status))
            keep_results(&slot->lanes[output], branch, frame++);
    branch_say_notes(branch);
    return end;
}

void slots_process(Slot *slots, uint32_t count, Session *session, pxl_timing *timing) {
    for (uint32_t i = 0; i < session->branch_count; i++)
        for (Slot *slot = slots; slot < slots + count;)
            slot = begin_lane(slot, session, i) ? run_batch(slot, slots + count, session, i, timing)
                                                : slot + 1;
    for (uint32_t i = 0; i < count; i++)
        decide_wanted(&slots[i], session);
}

void slot_submit(Slot *slot, Session *session) {
    for (uint32_t i = 0; i < session->branch_count; i++) {
        const Branch *branch = &session->branches[i];
        Lane *lane = &slot->lanes[i];
        if (!begin_lane(slot, session, i) || !make_room(slot, session, i, 1))
            continue;
        lane->submitted = slot_check(
            slot, session, i, pxl_pipeline_submit(branch->pipeline, &lane->input, lane->block));
        keep_results(lane, branch, lane->block);
    }
    decide_wanted(slot, session);
}

void slot_collect(Slot *slot, Session *session) {
    for (uint32_t i = 0; i < session->branch_count; i++) {
        if (!slot->lanes[i].submitted)
            continue;
        slot->lanes[i].submitted = false;
        slot_check(slot, session, i, pxl_pipeline_collect(session->branches[i].pipeline));
        branch_say_notes(&session->branches[i]);
    }
}
