/* pixlane bench: decoding, stages, and encoding or reading, one frame or batch after the other. */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/plan.h"
#include "cli/sample.h"

/* A few different frames take turns, so that one does not sit in the cache. */
enum { HELD_FRAMES = 4, HELD_PIXELS = 16 << 20 };
enum { DEFAULT_FRAMES = 300, DEFAULT_SECONDS = 3, LEAST_ROUNDS = 5, SPLIT_ROUNDS = 21 };
enum { MAX_ROUNDS = 1 << 16 /* the latest count; earlier ones are overwritten */ };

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
    PHASE_COUNT
} Phase;

typedef struct Bench {
    Session session;
    Slot *held, *slots;
    uint32_t held_count, next_held;
    uint64_t frames;
    double *times[PHASE_COUNT]; /* in milliseconds a frame, one for each round */
    double median[PHASE_COUNT], p99, fastest;
    double kernel_bytes, copy_bandwidth; /* a frame; a second */
    const Branch *shown;                 /* the first on a device, or else the first */
} Bench;

static int hold_frames(Bench *bench) {
    Session *session = &bench->session;
    TRY(slot_read_good(bench->held, session));
    const pxl_desc *desc = &bench->held->packet.frame.desc;
    const uint64_t pixels = (uint64_t)desc->width * desc->height;
    for (bench->held_count = 1; bench->held_count < HELD_FRAMES; bench->held_count++) {
        if (bench->held_count == session->job->frames || bench->held_count * pixels > HELD_PIXELS)
            break;
        Slot *slot = &bench->held[bench->held_count];
        slot_read(slot, session);
        slot_decode(slot, session, false);
        if (slot->state != SLOT_GOOD || slot->packet.lone ||
            memcmp(&slot->packet.frame.desc, desc, sizeof *desc) != 0)
            break;
    }
    return session_tune(session, bench->held);
}

/* As a write does, and as the tuner does: a result in a device's memory or in other cores' caches
 * is not the user's until then. An encoder has read its own. */
static void read_results(const Slot *slot, const Session *session) {
    static void *(*volatile const copy)(void *, const void *, size_t) = memcpy;
    uint8_t chunk[4096];
    for (uint32_t i = 0; i < session->branch_count && slot->state == SLOT_GOOD; i++) {
        const Lane *lane = &slot->lanes[i];
        size_t left = 0;
        if (!lane->forwarded && lane->wanted && !session->branches[i].sink_info->takes_jpeg)
            (void)pxl_frame_wrap(NULL, &lane->output.desc, NULL, 0, 0, &left);
        for (const uint8_t *next = lane->output.data[0]; left > 0;) {
            const size_t bytes = left < sizeof chunk ? left : sizeof chunk;
            copy(chunk, next, bytes);
            next += bytes;
            left -= bytes;
        }
    }
}

/* With `split`, the stages wait after each of their phases, and only those are recorded. */
static int time_round(Bench *bench, uint32_t count, size_t round, bool split) {
    Session *session = &bench->session;
    Slot *slots = bench->slots;
    pxl_timing timing = {0};
    for (uint32_t i = 0; i < count; i++) {
        slots[i].packet = bench->held[bench->next_held++ % bench->held_count].packet;
        slots[i].state = SLOT_GOOD;
    }
    const int64_t start = now_ns();
    for (uint32_t i = 0; i < count; i++)
        slot_decode(&slots[i], session, false);
    const int64_t decoded = now_ns();
    slots_process(slots, count, session, split ? &timing : NULL);
    const int64_t processed = now_ns();
    for (uint32_t i = 0; i < count && !split; i++)
        slot_encode(&slots[i], session);
    const int64_t encoded = now_ns();
    for (uint32_t i = 0; i < count && !split; i++)
        read_results(&slots[i], session);
    const int64_t end = now_ns();

    const int64_t spans[PHASE_COUNT] = {
        end - start,         decoded - start,    processed - decoded,
        encoded - processed, end - encoded,      timing.upload_ns,
        timing.kernels_ns,   timing.readback_ns, timing.device_ns};
    for (size_t phase = split ? UPLOAD : WHOLE; phase < (split ? PHASE_COUNT : UPLOAD); phase++)
        bench->times[phase][round] = (double)spans[phase] / 1e6 / count;
    bench->kernel_bytes = (double)timing.kernel_bytes / count;
    for (uint32_t i = 0; i < count; i++)
        TRY(slot_say_failure(&slots[i]));
    return EXIT_DONE;
}

static int compare_times(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void take_medians(Bench *bench, Phase first, Phase end, size_t rounds) {
    for (Phase phase = first; phase < end; phase++) {
        double *times = bench->times[phase];
        qsort(times, rounds, sizeof *times, compare_times);
        bench->median[phase] = (times[(rounds - 1) / 2] + times[rounds / 2]) / 2;
    }
}

static int time_whole(Bench *bench) {
    const uint32_t batch = bench->session.batch;
    const uint64_t asked = bench->session.job->frames;
    /* The first round makes the plans; the next ones warm caches and clocks. */
    TRY(time_round(bench, batch, 0, false));
    for (const int64_t warm = now_ns() + seconds_to_ns(0.05); now_ns() < warm;)
        TRY(time_round(bench, batch, 0, false));

    const int64_t start = now_ns();
    int64_t progress = start + seconds_to_ns(0.5);
    uint64_t rounds = 0;
    for (bool more = true; more;) {
        const uint32_t count =
            asked && asked - bench->frames < batch ? (uint32_t)(asked - bench->frames) : batch;
        TRY(time_round(bench, count, (size_t)(rounds++ % MAX_ROUNDS), false));
        bench->frames += count;
        const int64_t now = now_ns();
        more = asked ? bench->frames < asked
                     : rounds < LEAST_ROUNDS || (bench->frames < DEFAULT_FRAMES &&
                                                 now - start < seconds_to_ns(DEFAULT_SECONDS));
        if (now > progress) {
            progress = now + seconds_to_ns(0.25);
            say_progress("timed %.0f frames", (double)bench->frames);
        }
    }
    const size_t kept = rounds < MAX_ROUNDS ? (size_t)rounds : MAX_ROUNDS;
    take_medians(bench, WHOLE, UPLOAD, kept);
    bench->fastest = bench->times[WHOLE][0];
    bench->p99 = bench->times[WHOLE][(kept * 99 + 99) / 100 - 1];
    return EXIT_DONE;
}

static int time_device(Bench *bench) {
    const int64_t deadline = now_ns() + seconds_to_ns(1);
    size_t rounds = 0;
    do {
        TRY(time_round(bench, bench->session.batch, rounds++, true));
    } while (rounds < SPLIT_ROUNDS && now_ns() < deadline);
    take_medians(bench, UPLOAD, PHASE_COUNT, rounds);
    if (pxl_pipeline_copy_bandwidth(bench->shown->pipeline, &bench->copy_bandwidth) != PXL_OK)
        say_note("no copy bandwidth to compare with: %s", pxl_reason());
    return EXIT_DONE;
}

static double gigabytes_reached(const Bench *bench) {
    const double ms = bench->median[DEVICE] > 0 ? bench->median[DEVICE] : bench->median[KERNELS];
    return bench->kernel_bytes / ms / 1e6;
}

static void report_json(const Bench *bench, const pxl_plan *plan) {
    static const char *const keys[PHASE_COUNT] = {"median_ms",  "decode_ms",   "stages_ms",
                                                  "encode_ms",  "read_ms",     "upload_ms",
                                                  "kernels_ms", "readback_ms", "device_ms"};
    Json json = {stdout};
    json_object(&json, NULL);
    json_string(&json, "backend", pxl_backend_name(plan->backend));
    json_integer(&json, "threads", plan->threads);
    json_integer(&json, "frames", (int64_t)bench->frames);
    json_integer(&json, "batch", bench->session.batch);
    for (size_t phase = WHOLE; phase < (plan->device ? PHASE_COUNT : UPLOAD); phase++)
        json_number(&json, keys[phase], bench->median[phase]);
    json_number(&json, "p99_ms", bench->p99);
    json_number(&json, "min_ms", bench->fastest);
    json_number(&json, "fps", 1000 / bench->median[WHOLE]);
    if (plan->device) {
        json_string(&json, "device", plan->device);
        json_number(&json, "bandwidth_gb_s", gigabytes_reached(bench));
        json_number(&json, "copy_bandwidth_gb_s", bench->copy_bandwidth / 1e9);
    }
    json_object(&json, "source");
    json_desc(&json, &bench->held->packet.frame.desc);
    json_close(&json);
    json_close(&json);
}

static void report_text(const Bench *bench, const pxl_plan *plan) {
    const double *median = bench->median;
    (void)printf("%.0f frames of ", (double)bench->frames);
    print_desc(stdout, &bench->held->packet.frame.desc);
    if (plan->device) {
        (void)fputs(", on opencl: ", stdout);
        print_text(stdout, plan->device, '?');
    } else {
        (void)printf(", on %s with %u thread%s", pxl_backend_name(plan->backend), plan->threads,
                     plan->threads == 1 ? "" : "s");
    }
    if (bench->session.batch > 1)
        (void)printf(", in batches of %u", bench->session.batch);
    (void)printf("\nmedian %.3f ms a frame (%.1f frames/s), p99 %.3f ms, fastest %.3f ms\n",
                 median[WHOLE], 1000 / median[WHOLE], bench->p99, bench->fastest);
    bool encodes = false, reads = false;
    for (uint32_t i = 0; i < bench->session.branch_count; i++)
        *(bench->session.branches[i].sink_info->takes_jpeg ? &encodes : &reads) = true;
    if (bench->held->packet.jpeg)
        (void)printf("decode %.3f ms, ", median[DECODE]);
    (void)printf("stages %.3f ms", median[STAGES]);
    if (encodes)
        (void)printf(", encode %.3f ms", median[ENCODE]);
    if (reads)
        (void)printf(", reading the result %.3f ms", median[READ]);
    (void)putchar('\n');
    if (!plan->device)
        return;
    (void)printf("upload %.3f ms, kernels %.3f ms, read-back %.3f ms\n", median[UPLOAD],
                 median[KERNELS], median[READBACK]);
    (void)printf("the kernels reach %.2f GB/s", gigabytes_reached(bench));
    if (bench->copy_bandwidth > 0)
        (void)printf(", %.0f%% of the device's copy bandwidth of %.2f GB/s",
                     gigabytes_reached(bench) * 1e11 / bench->copy_bandwidth,
                     bench->copy_bandwidth / 1e9);
    (void)putchar('\n');
}

static int measure(Bench *bench, const Job *job) {
    Session *session = &bench->session;
    TRY(session_open(session, job, HELD_FRAMES, SESSION_PLANS));
    session->shows_plans = job->verbose;
    bench->held = slots_create(HELD_FRAMES, session);
    bench->slots = slots_create(session->batch, session);
    bench->times[0] = malloc(sizeof(double) * MAX_ROUNDS * PHASE_COUNT);
    if (!bench->held || !bench->slots || !bench->times[0])
        return fail_memory();
    for (size_t phase = 1; phase < PHASE_COUNT; phase++)
        bench->times[phase] = bench->times[phase - 1] + MAX_ROUNDS;
    TRY(hold_frames(bench));
    TRY(time_whole(bench));

    bench->shown = session->branches;
    for (uint32_t i = session->branch_count; i-- > 0;)
        if (session->branches[i].on_device)
            bench->shown = &session->branches[i];
    if (!bench->shown->pipeline && !slot_plan(bench->held, session, 0))
        return slot_say_failure(bench->held);
    if (bench->shown->on_device)
        TRY(time_device(bench));
    pxl_plan plan;
    pxl_pipeline_plan(bench->shown->pipeline, &plan);
    wipe_progress();
    (job->json ? report_json : report_text)(bench, &plan);
    return EXIT_DONE;
}

int command_bench(const Job *job) {
    Bench bench = {0};
    const int status = measure(&bench, job);
    free(bench.times[0]);
    slots_free(bench.slots, bench.session.batch, &bench.session);
    slots_free(bench.held, HELD_FRAMES, &bench.session);
    session_close(&bench.session);
    return status;
}
