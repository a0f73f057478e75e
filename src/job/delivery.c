#include "job/delivery.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/maths.h"
#include "io/read/inputs.h"
#include "job/no_signal.h"

pxl_status px_delivery_init(PxDelivery *delivery, PxSetup *setup) {
    *delivery = (PxDelivery){.setup = setup};
    pthread_mutex_init(&delivery->lock, NULL);
    for (uint32_t i = 0; i < setup->output_count; i++) {
        delivery->info.outputs[i].standard_output = setup->outputs[i].info.standard_output;
        if (px_set_has(setup->optional, i))
            PX_TRY(px_output_queue_create(setup, i, &delivery->queues[i]));
    }
    return PXL_OK;
}

void px_delivery_free(PxDelivery *delivery) {
    for (uint32_t i = 0; i < PXL_MAX_OUTPUTS; i++)
        px_output_queue_destroy(delivery->queues[i]);
    pthread_mutex_destroy(&delivery->lock);
}

/* null: counts as taking a frame only in a job that has no other output. */
static PxOutputSet counted_outputs(const PxSetup *setup) {
    PxOutputSet real = 0;
    for (uint32_t i = 0; i < setup->output_count; i++)
        real |= px_output_is_null(&setup->outputs[i]) ? 0 : 1U << i;
    return real ? real : px_all_outputs(setup);
}

void px_delivery_get_info(PxDelivery *delivery, pxl_job_info *info) {
    pthread_mutex_lock(&delivery->lock);
    *info = delivery->info;
    pthread_mutex_unlock(&delivery->lock);
    for (uint32_t i = 0; i < PXL_MAX_OUTPUTS; i++) {
        if (delivery->queues[i])
            px_output_queue_get_counts(delivery->queues[i], &info->outputs[i]);
        info->outputs[i].frames += delivery->setup->outputs[i].late.written;
        info->outputs[i].dropped += delivery->setup->outputs[i].late.lost;
        /* Which frames were written late is not kept, so the busiest output stands for all. */
        if (px_set_has(counted_outputs(delivery->setup), i))
            info->frames_out = PX_MAX(info->frames_out, info->outputs[i].frames);
    }
    if (delivery->setup->reloading && info->end != PXL_JOB_FAILED)
        info->end = PXL_JOB_RELOADED;
    pxl_source_get_info(delivery->setup->source, &info->source);
}

static void keep_failure(PxDelivery *delivery, pxl_status status) {
    if (delivery->status != PXL_OK)
        return;
    delivery->status = status;
    (void)snprintf(delivery->reason, sizeof delivery->reason, "%s", pxl_reason());
}

static void report_failure(PxDelivery *delivery, pxl_status status) {
    /* Once a frame has gone through, the request is known to be right. If a later frame does not
     * suit it, the fault is in the input. */
    if (status == PXL_ERROR_USAGE && delivery->info.frames > 0)
        status = PXL_ERROR_DATA;
    keep_failure(delivery, status);
    px_events_send(delivery->setup->events, (pxl_event){PXL_EVENT_ERROR, pxl_reason(), status});
}

void px_delivery_fail(PxDelivery *delivery, pxl_status status) {
    report_failure(delivery, status);
    delivery->failed = true;
}

static bool check_write(PxDelivery *delivery, pxl_status status) {
    if (status == PXL_ERROR_CLOSED || status == PXL_INTERRUPTED)
        delivery->reader_left = true;
    else if (status != PXL_OK)
        px_delivery_fail(delivery, status);
    delivery->disk_failed |= status == PXL_ERROR_IO;
    return status == PXL_OK;
}

static bool is_out(const PxSetup *setup, PxOutputSet taken) {
    return (taken & counted_outputs(setup)) != 0;
}

static void count_frame(PxDelivery *delivery, const PxFrame *frame, PxOutputSet written) {
    const PxSetup *setup = delivery->setup;
    pxl_job_info *info = &delivery->info;
    const int64_t now = px_now_ns();
    pthread_mutex_lock(&delivery->lock);
    if (info->frames++ == 0)
        delivery->first_ns = frame->captured_ns;
    /* N frames of a camera span N - 1 intervals, while each frame of a file takes one. */
    const uint64_t intervals = info->frames - (setup->live && info->frames > 1);
    info->fps = (double)intervals * 1e9 / (double)(now - delivery->first_ns + 1);
    for (uint32_t i = 0; i < setup->output_count; i++) {
        info->outputs[i].frames += px_set_has(written, i);
        info->outputs[i].dropped += px_set_has(frame->withheld, i);
    }
    info->frames_out += is_out(setup, written & ~setup->optional);
    if (is_out(setup, written)) {
        const double latency_ms = (double)(now - frame->captured_ns) / 1e6;
        delivery->latency_sum_ms += latency_ms;
        info->latency_ms = delivery->latency_sum_ms / (double)++delivery->latency_count;
        info->max_latency_ms = PX_MAX(info->max_latency_ms, latency_ms);
    }
    pthread_mutex_unlock(&delivery->lock);
}

static void tell_frame_done(PxDelivery *delivery, const PxFrame *frame) {
    const PxSetup *setup = delivery->setup;
    pxl_result results[PXL_MAX_OUTPUTS];
    for (uint32_t i = 0; i < setup->output_count; i++) {
        results[i] = px_frame_result(frame, i);
        if (!px_set_has(frame->due, i))
            continue;
        results[i].hash = frame->outputs[i].hash;
        if (!px_set_has(frame->triggered, i))
            results[i].fate = PXL_FATE_NOT_TRIGGERED;
        else if (delivery->queues[i] || px_output_deferred(&setup->outputs[i]))
            results[i].fate = PXL_FATE_QUEUED;
        else if (setup->outputs[i].sink)
            results[i].path = pxl_sink_path(setup->outputs[i].sink);
    }
    const pxl_status status =
        setup->options.frame_done(setup->options.context, &frame->packet, results);
    if (status == PXL_END) {
        delivery->reader_left = true;
    } else if (status != PXL_OK) {
        keep_failure(delivery, px_fail(status, "the frame_done handler failed"));
        delivery->failed = true;
    }
}

/* Whether the output has taken the frame. */
static bool offer_frame(PxDelivery *delivery, const PxFrame *frame, uint32_t output) {
    PxOutputQueue *queue = delivery->queues[output];
    if (px_set_has(frame->refused, output))
        px_output_queue_miss(queue, frame->status, frame->reason ? frame->reason : "out of memory");
    const uint32_t event = frame->outputs[output].event;
    const bool kept = px_set_has(frame->kept & frame->due, output);
    if (queue && !kept && event == PX_NO_EVENT)
        px_output_queue_end_event(queue);
    if (!queue && !check_write(delivery, px_output_cue(&delivery->setup->outputs[output], event)))
        return false;
    if (!kept)
        return false;
    if (queue) {
        px_output_queue_put(queue, frame);
        return px_set_has(frame->triggered, output);
    }
    const pxl_result result = px_frame_result(frame, output);
    const PxOutput *own = &delivery->setup->outputs[output];
    px_no_signal_hold(own->stand_in);
    const pxl_status status =
        px_output_write(own, &frame->outputs[output].packet, &frame->metadata, &result);
    px_no_signal_release(own->stand_in);
    return check_write(delivery, status) && !px_output_deferred(own);
}

static bool all_readers_left(const PxDelivery *delivery) {
    for (uint32_t i = 0; i < delivery->setup->output_count; i++)
        if (!delivery->queues[i] || !px_output_queue_is_gone(delivery->queues[i]))
            return false;
    return true;
}

/* So that a recording which is held over a pause is one event. */
static int64_t quiet_time(const PxSetup *setup) {
    int64_t longest = PX_NS_PER_SECOND;
    for (uint32_t i = 0; i < setup->output_count; i++)
        if (setup->outputs[i].options.when == PXL_WHEN_MOTION)
            longest = PX_MAX(longest, setup->outputs[i].options.hold_ns);
    return longest;
}

/* The other outputs get the frame even if one's reader has left. */
static void write_frame(PxDelivery *delivery, const PxFrame *frame) {
    const PxSetup *setup = delivery->setup;
    px_events_see_motion(setup->events, frame->has_motion, frame->packet.frame.timestamp_ns,
                         quiet_time(setup));
    PxOutputSet written = 0;
    for (uint32_t i = 0; i < setup->output_count; i++) {
        written |= offer_frame(delivery, frame, i) ? 1U << i : 0;
        if (delivery->failed) {
            px_events_record(setup->events,
                             (pxl_event){PXL_EVENT_OUTPUT_FAILED, pxl_reason(), .output = i});
            return;
        }
    }
    px_notify_ready(&setup->events->journal.notifier);
    count_frame(delivery, frame, written);
    delivery->reader_left |= all_readers_left(delivery);
    if (setup->options.frame_done)
        tell_frame_done(delivery, frame);
}

bool px_deliver(PxDelivery *delivery, const PxFrame *frame) {
    if (delivery->failed || delivery->reader_left)
        return false;
    if (frame->state == PX_FRAME_GOOD)
        write_frame(delivery, frame);
    else if (frame->state == PX_FRAME_FAILED)
        px_delivery_fail(delivery, px_frame_status(frame));
    else if (frame->state == PX_FRAME_BAD_INPUT)
        report_failure(delivery, px_frame_status(frame));
    return !delivery->failed && !delivery->reader_left;
}

static void close_output(PxDelivery *delivery, uint32_t index) {
    PxSetup *setup = delivery->setup;
    PxOutput *output = &setup->outputs[index];
    /* Frames from a camera or a pipe cannot be had again, so a failure of the input completes the
     * outputs. After a failed write they are abandoned, which keeps both them and any older file.
     */
    if (delivery->status == PXL_OK || (delivery->info.frames > 0 && !delivery->disk_failed &&
                                       !px_source_is_repeatable(setup->source))) {
        const pxl_status status = px_output_close(output);
        if (!delivery->queues[index])
            check_write(delivery, status);
        else if (status != PXL_OK)
            px_events_send(setup->events,
                           (pxl_event){PXL_EVENT_OUTPUT_FAILED, pxl_reason(), status, index});
        return;
    }
    /* An input's error alone would not tell the user that the good frames were discarded. */
    if (!delivery->failed && delivery->info.outputs[index].frames > 0 &&
        px_output_left_earlier_file(output))
        px_events_note(setup->events, "%s is left as it was; remove it to get the good frames",
                       output->options.name);
    px_output_abandon(output);
}

static void explain_no_frame(PxDelivery *delivery) {
    const PxSetup *setup = delivery->setup;
    const pxl_status status = pxl_source_why_empty(setup->source);
    /* Waiting for a camera is the normal state of a job that reconnects, so stopping it then is no
     * failure. */
    if (setup->cancelled && setup->live && setup->options.source.camera.reconnect)
        px_events_pass_note(setup->events, pxl_reason());
    else
        px_delivery_fail(delivery, status);
}

pxl_status px_delivery_finish(PxDelivery *delivery) {
    /* The other outputs are complete before an optional one is waited for. */
    const uint32_t count = delivery->setup->output_count;
    for (uint32_t i = 0; i < count; i++) {
        if (delivery->queues[i])
            px_output_queue_end(delivery->queues[i]);
        else
            close_output(delivery, i);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (delivery->queues[i]) {
            px_output_queue_drain(delivery->queues[i]);
            close_output(delivery, i);
        }
    }
    /* Being stopped early is no failure in a reload, or just after one. */
    const PxSetup *setup = delivery->setup;
    if (delivery->info.frames == 0 && delivery->status == PXL_OK && !setup->reloading &&
        !(setup->cancelled && setup->options.resumes))
        explain_no_frame(delivery);
    pthread_mutex_lock(&delivery->lock);
    delivery->info.end = delivery->reader_left ? PXL_JOB_READER_LEFT : PXL_JOB_FINISHED;
    if (delivery->failed)
        delivery->info.end = PXL_JOB_FAILED;
    pthread_mutex_unlock(&delivery->lock);
    return delivery->status == PXL_OK ? PXL_OK : px_fail(delivery->status, "%s", delivery->reason);
}
