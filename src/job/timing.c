/* pxl_job_time: decoding, stages, and encoding or reading, one frame or batch after the other. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "image/compare.h"
#include "job/coding.h"
#include "job/job.h"
#include "job/tuning.h"

enum { HELD_PIXELS = 16 << 20 };
enum { DEFAULT_FRAMES = 300, DEFAULT_SECONDS = 3, LEAST_ROUNDS = 5, SPLIT_ROUNDS = 21 };
enum { MAX_ROUNDS = 1 << 16 /* the latest ones count; earlier ones are overwritten */ };

typedef enum Phase {
    WHOLE,
    DECODE,
    STAGES,
    ENCODE,
    READ,
    UPLOAD,
    KERNELS,
    READBACK,
    DEVICE,
    PHASED,
    PHASE_COUNT
} Phase;

typedef struct Timer {
    pxl_job *job;
    pxl_job_timing *result;
    PxFrame *frames; /* one batch */
    uint32_t sample_count, next_sample;
    double (*times)[MAX_ROUNDS]; /* by phase and round, in milliseconds a frame */
} Timer;

/* Adds the next frames to the sample, as long as they are like it. */
static uint32_t hold_samples(pxl_job *job) {
    const pxl_desc *desc = &job->samples->packet.frame.desc;
    const uint64_t pixels = (uint64_t)desc->width * desc->height;
    uint32_t count = 1;
    for (; count < PX_MAX_SAMPLES && count != job->setup.options.frames &&
           count * pixels <= HELD_PIXELS;
         count++) {
        PxFrame *frame = &job->samples[count];
        if (!frame->held) {
            px_intake_read(&job->intake, frame);
            px_intake_route(&job->intake, frame);
            px_frame_decode(frame, &job->setup, false);
        }
        if (frame->state != PX_FRAME_GOOD || frame->packet.lone ||
            frame->kind != job->samples->kind)
            break;
    }
    return count;
}

/* The frame borrows the sample's packet, and is then as if it had just been read. */
static void replay_sample(Timer *timer, PxFrame *frame) {
    const PxSetup *setup = &timer->job->setup;
    const PxFrame *sample = &timer->job->samples[timer->next_sample++ % timer->sample_count];
    px_frame_release(frame, setup);
    frame->state = PX_FRAME_GOOD;
    frame->packet = sample->packet;
    frame->kind = sample->kind;
    frame->due = sample->due;
    frame->forwarded = sample->forwarded;
    for (uint32_t i = 0; i < setup->output_count; i++) {
        frame->outputs[i].request = sample->outputs[i].request;
        frame->outputs[i].move = sample->outputs[i].move;
    }
}

/* An encoder has read its own input. */
static void read_results(const PxFrame *frame, const PxSetup *setup) {
    for (uint32_t i = 0; i < setup->output_count && frame->state == PX_FRAME_GOOD; i++)
        if (px_set_has(frame->triggered & ~frame->forwarded, i) &&
            !setup->outputs[i].info.takes_jpeg && !setup->outputs[i].info.encoder)
            px_read_every_byte(&frame->outputs[i].pixels);
}

/* With `split`, the stages wait after each of their phases, and only those are recorded. */
static pxl_status time_round(Timer *timer, uint32_t count, size_t round, bool split) {
    const PxSetup *setup = &timer->job->setup;
    PxFrame *frames = timer->frames;
    pxl_timing timing = {0};
    for (uint32_t i = 0; i < count; i++)
        replay_sample(timer, &frames[i]);
    const int64_t start = px_now_ns();
    for (uint32_t i = 0; i < count; i++)
        px_frame_decode(&frames[i], setup, false);
    const int64_t decoded = px_now_ns();
    px_process(&timer->job->processor, frames, count, split ? &timing : NULL);
    const int64_t processed = px_now_ns();
    for (uint32_t i = 0; i < count && !split; i++)
        px_frame_encode(&frames[i], setup);
    const int64_t encoded = px_now_ns();
    for (uint32_t i = 0; i < count && !split; i++)
        read_results(&frames[i], setup);
    const int64_t end = px_now_ns();

    const int64_t spans[PHASE_COUNT] = {
        end - start,      decoded - start,    processed - decoded, encoded - processed,
        end - encoded,    timing.upload_ns,   timing.kernels_ns,   timing.readback_ns,
        timing.device_ns, processed - decoded};
    for (size_t phase = split ? UPLOAD : WHOLE; phase < (split ? PHASE_COUNT : UPLOAD); phase++)
        timer->times[phase][round] = (double)spans[phase] / 1e6 / count;
    timer->result->kernel_bytes = (double)timing.kernel_bytes / count;
    for (uint32_t i = 0; i < count; i++)
        PX_TRY(px_frame_status(&frames[i]));
    return setup->cancelled ? px_fail(PXL_INTERRUPTED, "interrupted") : PXL_OK;
}

static int compare_times(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Leaves the phase's times sorted. */
static double median(const Timer *timer, Phase phase, size_t rounds) {
    double *times = timer->times[phase];
    qsort(times, rounds, sizeof *times, compare_times);
    return (times[(rounds - 1) / 2] + times[rounds / 2]) / 2;
}

static pxl_status time_whole(Timer *timer) {
    const PxSetup *setup = &timer->job->setup;
    pxl_job_timing *result = timer->result;
    const uint64_t asked = setup->options.frames;
    /* The first round makes the plans; the next ones warm caches and clocks. */
    PX_TRY(time_round(timer, setup->batch, 0, false));
    for (const int64_t warm = px_now_ns() + PX_NS_PER_SECOND / 20; px_now_ns() < warm;)
        PX_TRY(time_round(timer, setup->batch, 0, false));

    const int64_t start = px_now_ns();
    int64_t progress = start + PX_NS_PER_SECOND / 2;
    uint64_t rounds = 0;
    for (bool more = true; more;) {
        const uint32_t count =
            asked ? (uint32_t)PX_MIN(asked - result->frames, setup->batch) : setup->batch;
        PX_TRY(time_round(timer, count, (size_t)(rounds++ % MAX_ROUNDS), false));
        result->frames += count;
        const int64_t now = px_now_ns();
        more = asked ? result->frames < asked
                     : rounds < LEAST_ROUNDS || (result->frames < DEFAULT_FRAMES &&
                                                 now - start < DEFAULT_SECONDS * PX_NS_PER_SECOND);
        if (now > progress) {
            progress = now + PX_NS_PER_SECOND / 4;
            px_events_say(setup->events, (pxl_event){PXL_EVENT_PROGRESS},
                          "timed %" PRIu64 " frames", result->frames);
        }
    }
    const size_t kept = (size_t)PX_MIN(rounds, (uint64_t)MAX_ROUNDS);
    result->whole_ms = median(timer, WHOLE, kept);
    result->fastest_ms = timer->times[WHOLE][0];
    result->p99_ms = timer->times[WHOLE][(kept * 99 + 99) / 100 - 1];
    result->decode_ms = median(timer, DECODE, kept);
    result->stages_ms = median(timer, STAGES, kept);
    result->encode_ms = median(timer, ENCODE, kept);
    result->read_ms = median(timer, READ, kept);
    return PXL_OK;
}

static pxl_status time_device(Timer *timer, const PxPart *part) {
    const PxSetup *setup = &timer->job->setup;
    pxl_job_timing *result = timer->result;
    /* The first such round makes a queue that times its commands. */
    PX_TRY(time_round(timer, setup->batch, 0, true));
    const int64_t deadline = px_now_ns() + PX_NS_PER_SECOND;
    size_t rounds = 0;
    do {
        PX_TRY(time_round(timer, setup->batch, rounds++, true));
    } while (rounds < SPLIT_ROUNDS && px_now_ns() < deadline);
    result->upload_ms = median(timer, UPLOAD, rounds);
    result->kernels_ms = median(timer, KERNELS, rounds);
    result->readback_ms = median(timer, READBACK, rounds);
    result->device_ms = median(timer, DEVICE, rounds);
    result->phased_ms = median(timer, PHASED, rounds);
    if (pxl_pipeline_copy_bandwidth(part->pipeline, &result->copy_bandwidth) != PXL_OK)
        px_events_note(setup->events, "no copy bandwidth to compare with: %s", pxl_reason());
    return PXL_OK;
}

static pxl_status measure(Timer *timer) {
    pxl_job *job = timer->job;
    PxPipelines *pipelines = &job->pipelines;
    timer->sample_count = hold_samples(job);
    PX_TRY(px_tune_if_asked(pipelines, job->samples));
    PX_TRY(time_whole(timer));

    PxPart *shown = pipelines->parts;
    for (uint32_t i = pipelines->count; i-- > 0;)
        if (pipelines->parts[i].on_device)
            shown = &pipelines->parts[i];
    if (!shown->pipeline && !px_part_plan(pipelines, shown, job->samples))
        return px_frame_status(job->samples);
    if (shown->on_device)
        PX_TRY(time_device(timer, shown));
    timer->result->pipeline = shown->pipeline;
    return PXL_OK;
}

pxl_status pxl_job_time(pxl_job *job, pxl_job_timing *timing) {
    PX_REQUIRE(timing);
    PX_TRY(pxl_job_sample(job));
    *timing = (pxl_job_timing){.batch = job->setup.batch};
    Timer timer = {job, timing, px_frames_create(job->setup.batch, &job->setup)};
    timer.times = malloc(PHASE_COUNT * sizeof *timer.times);
    pxl_status status = PXL_OK;
    if (timer.frames && timer.times)
        status = measure(&timer);
    else
        status = px_out_of_memory();
    free(timer.times);
    px_frames_free(timer.frames, job->setup.batch, &job->setup);
    return status;
}
