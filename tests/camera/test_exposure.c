/* Automatic exposure, through a job and the sensors of fake/sensor.c. Levels are worked out here
 * from all the pixels that the job delivers. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/device/meter.h"
#include "support/support.h"

/* The light changes at the start of each period. */
enum { PERIOD = 60, MOST_FRAMES = 6 * PERIOD, WIDTH = 32, HEIGHT = 48 };

typedef struct Run {
    const char *camera; /* the fake's words */
    double target;
    const char *stages, *controls[2];
    uint32_t frames, threads;
    double black; /* as a share of white */
    /* What came. */
    uint32_t count, refusals;
    double levels[MOST_FRAMES];
    uint64_t sequences[MOST_FRAMES];
    pxl_exposure exposures[MOST_FRAMES];
} Run;

static pxl_status measure(void *context, const pxl_result *result) {
    Run *run = context;
    double sum = 0;
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++) {
            const uint8_t *row = frame_row(result->frame, 0, y);
            switch (result->frame->desc.format) {
            case PXL_FORMAT_YUYV:
                sum += (row[2 * x] - 16) / 219.0;
                break;
            case PXL_FORMAT_RGGB10:
                sum += (row[2 * x] + 256 * row[2 * x + 1]) / 1023.0;
                break;
            default:
                sum += row[x] / 255.0;
            }
        }
    run->levels[run->count] = (sum / (WIDTH * HEIGHT) - run->black) / (1 - run->black);
    return PXL_OK;
}

static pxl_status record(void *context, const pxl_packet *input, const pxl_result *results) {
    (void)results;
    Run *run = context;
    run->sequences[run->count] = input->frame.sequence;
    run->exposures[run->count++] = input->exposure;
    return PXL_OK;
}

static void count_note(void *context, const pxl_event *event) {
    ((Run *)context)->refusals += strstr(event->text, "refused an exposure") != NULL;
}

/* The second output only lends its stages. */
static void play(Run *run) {
    REQUIRE(setenv("FAKE_video0", run->camera, 1) == 0, "setenv");
    const bool packed = strstr(run->camera, "pRAA") != NULL;
    const pxl_job_output outputs[] = {
        {.receive = measure, .context = run, .stages = packed ? "format=rggb10" : NULL},
        {"null:", run->stages}};
    const pxl_job_options options = {
        (const char *const[]){"/dev/video0"},
        1,
        {.camera = {.controls = run->controls,
                    .control_count = run->controls[0] ? 2 : 0,
                    .reconnect = true,
                    .auto_exposure = run->target}},
        .outputs = outputs,
        .output_count = run->stages ? 2 : 1,
        .frames = run->frames,
        .pipeline = {.backend = PXL_BACKEND_CPU, .threads = PX_MAX(run->threads, 1)},
        .context = run,
        .event = count_note,
        .frame_done = record};
    pxl_job *job = NULL;
    REQUIRE_OK(pxl_job_create(&options, &job));
    REQUIRE_OK(pxl_job_run(job));
    pxl_job_destroy(job);
    REQUIRE(run->count == run->frames, "%s: %u frames", run->camera, run->count);
}

static int side_of(const Run *run, uint32_t frame) {
    const double ratio = run->levels[frame] / run->target;
    return (ratio > 1.1) - (ratio < 0.9);
}

/* From `allowed` frames after `start` the level is within 10%. Before that it passes the target by
 * more than that at most once, and in the last 20 frames the controls move once at most. */
static void require_settling(const Run *run, uint32_t start, uint32_t end, uint32_t allowed) {
    uint32_t settled = 0, crossings = 0;
    int side = 0;
    for (uint32_t i = start; i < end; i++) {
        if (side_of(run, i) == 0)
            continue;
        settled = i + 1 - start;
        crossings += side == -side_of(run, i);
        side = side_of(run, i);
    }
    uint32_t trims = 0;
    for (const pxl_exposure *at = &run->exposures[end - 20]; at < &run->exposures[end]; at++)
        trims += at->exposure != at[-1].exposure || at->gain != at[-1].gain;
    const bool rests = trims <= 1;
    REQUIRE(settled <= allowed && crossings <= 1 && rests,
            "%s, level %g, from frame %u: settled in %u frames, crossed %u times, %s", run->camera,
            run->target, start, settled, crossings, rests ? "rests" : "does not rest");
}

/* The light falls 16-fold and comes back, then rises 16-fold and comes back. `load` is the share of
 * the longest exposure that the level needs at first, so the gain is needed above 1/16. */
static Run swing(const char *words, double target, double load, uint32_t threads) {
    const double light = strstr(words, "curve=1") ? target * target : target;
    const uint32_t usual = (uint32_t)(500 * light / load);
    static char camera[512];
    Run run = {text_in(camera, sizeof camera, "%s light=0:%u,%u:%u,%u:%u,%u:%u,%u:%u", words, usual,
                       PERIOD, usual / 16, 2 * PERIOD, usual, 3 * PERIOD, usual * 16, 4 * PERIOD,
                       usual),
               target, .frames = 5 * PERIOD, .threads = threads};
    if (strstr(words, "black=62")) {
        run.black = 0.062;
        run.stages = "isp=half:black=63";
    }
    play(&run);
    return run;
}

static void require_swings(const Run *run, uint32_t allowed) {
    require_settling(run, 0, PERIOD, PERIOD / 2);
    for (uint32_t start = PERIOD; start < run->frames; start += PERIOD)
        require_settling(run, start, start + PERIOD, allowed);
}

#define MOSAIC "modes=RG10:32x48@30 "
static const char *const SENSORS[] = {"linear",  "reciprocal", "decibels", "doublings",
                                      "stepped", "registers",  "webcam"};

START_TEST(every_gain_scale_settles_in_20_frames_at_every_delay) {
    static const char *const delays[] = {"2", "0", "1", "3", "4", "2/1"};
    for (size_t i = 0; i < PX_COUNT(SENSORS); i++) {
        for (uint32_t k = 0; k < (TEST_SANITISED ? 1 : 4 * PX_COUNT(delays)); k++) {
            const char *words = FORMATTED(MOSAIC "sensor=%s delay=%s even=%u noise=10/10 black=62",
                                          SENSORS[i], delays[k / 4], k % 2);
            const Run run = swing(words, k % 4 < 2 ? 0.18 : 0.45, k % 3 ? 0.2 : 0.45, 1);
            require_swings(&run, 20);
        }
    }
}
END_TEST

START_TEST(other_formats_and_tone_curves_settle) {
    static const char *const cameras[] = {
        "modes=pRAA:32x48@30 sensor=reciprocal black=62", "modes=RGGB:32x48@30 sensor=linear",
        "modes=GREY:32x48@30 sensor=decibels", "modes=YUYV:32x48@30 sensor=webcam",
        "modes=YUYV:32x48@30 sensor=webcam curve=1", "modes=GREY:32x48@30 sensor=registers curve=1",
        /* No stage tells of these black levels. */
        MOSAIC "sensor=linear black=60", MOSAIC "sensor=reciprocal black=63",
        MOSAIC "sensor=decibels black=49", MOSAIC "sensor=linear black=16"};
    for (size_t i = 0; i < PX_COUNT(cameras); i++) {
        for (int k = 0; k < 2; k++) {
            const Run run = swing(cameras[i], k ? 0.25 : 0.45, 0.3, 1);
            require_swings(&run, 20);
        }
    }
}
END_TEST

START_TEST(several_workers_settle_as_one_does) {
    const Run run = swing(MOSAIC "sensor=reciprocal black=62", 0.25, 0.3, 4);
    require_swings(&run, 20);
}
END_TEST

/* The driver fills each buffer as soon as it is back, so a frame waits behind all the others. */
START_TEST(frames_that_waited_in_the_queue_are_not_taken_for_an_answer) {
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        Run run = {MOSAIC "sensor=reciprocal eager=1 light=0:400,90:25,180:400", 0.25,
                   .frames = 270, .threads = threads};
        play(&run);
        for (uint32_t start = 0; start < run.frames; start += 90)
            require_settling(&run, start, start + 90, 40);
    }
}
END_TEST

START_TEST(exposure_comes_before_gain_and_stays_within_the_frame) {
    const Run run = swing("modes=YUYV:32x48@30 sensor=webcam", 0.4, 0.3, 1);
    const pxl_exposure *usual = &run.exposures[PERIOD - 1], *dark = &run.exposures[2 * PERIOD - 1];
    ck_assert(usual->has_exposure && usual->has_gain && usual->has_level);
    ck_assert(usual->gain == 0 && abs(usual->exposure - 100) <= 5);
    ck_assert(dark->gain > 45 && dark->exposure > 290 && dark->exposure <= 333);
    ck_assert_int_eq(run.exposures[3 * PERIOD - 1].gain, 0);
    ck_assert_double_eq_tol(usual->level, run.levels[PERIOD - 1], 0.01);
}
END_TEST

START_TEST(an_exposure_that_the_user_set_may_be_longer) {
    Run run = {"modes=GREY:32x48@30 sensor=linear light=0:1", 0.4, .frames = 40};
    play(&run);
    ck_assert(run.exposures[39].exposure == 1000 && run.exposures[39].gain == 1023);
    run = (Run){"modes=GREY:32x48@30 sensor=registers overlong=1 light=0:1", 0.4, .frames = 40};
    play(&run);
    ck_assert_int_eq(run.exposures[39].exposure, 992);
    run = (Run){"modes=GREY:32x48@30 sensor=registers overlong=1 light=0:2", 0.4,
                .controls = {"auto_exposure=1", "exposure=3000"}, .frames = 40};
    play(&run);
    ck_assert_int_gt(run.exposures[39].exposure, 2900);
}
END_TEST

START_TEST(it_recovers_from_no_light_and_from_too_much) {
    for (size_t i = 0; i < PX_COUNT(SENSORS); i++) {
        Run run = {
            FORMATTED(MOSAIC "sensor=%s noise=4 light=0:0,60:400,120:40000000,180:400", SENSORS[i]),
            0.3, .frames = 4 * PERIOD};
        play(&run);
        ck_assert(run.levels[PERIOD - 1] < 0.01 && run.levels[3 * PERIOD - 1] > 0.99);
        require_settling(&run, PERIOD, 2 * PERIOD, 35);
        require_settling(&run, 3 * PERIOD, 4 * PERIOD, 20);
    }
}
END_TEST

/* The level is then a black that no stage has told of, and no gain moves it. */
START_TEST(a_start_in_darkness_teaches_nothing_wrong) {
    for (size_t i = 0; i < PX_COUNT(SENSORS); i++) {
        Run run = {
            FORMATTED(MOSAIC "sensor=%s noise=10/10 black=62 light=0:0,60:400,120:25", SENSORS[i]),
            0.25, .frames = 3 * PERIOD};
        play(&run);
        require_settling(&run, 2 * PERIOD, 3 * PERIOD, 20);
    }
}
END_TEST

START_TEST(coarse_controls_come_to_rest) {
    /* Exposures of one to three lines, and drivers that ignore low bits. The last has no setting
     * that is right, so the level may be half a step off. */
    static const struct {
        const char *sensor;
        uint32_t lights[5];
        double tolerance;
    } cases[] = {{"linear", {60000, 75000, 100000, 115000, 130000}, 0.1},
                 {"truncating", {50, 70, 85, 115, 125}, 0.1},
                 {"truncating-lines", {1000, 1300, 1400, 1800, 2000}, 0.2}};
    for (size_t i = 0; i < 5 * PX_COUNT(cases); i++) {
        Run run = {FORMATTED(MOSAIC "sensor=%s light=0:%u", cases[i / 5].sensor,
                             cases[i / 5].lights[i % 5]),
                   0.3, .frames = 200};
        play(&run);
        for (uint32_t frame = 120; frame < run.frames; frame++)
            REQUIRE(fabs(run.levels[frame] - run.levels[119]) < 1e-9 &&
                        fabs(run.levels[frame] / run.target - 1) < cases[i / 5].tolerance,
                    "%s: %g at frame %u", run.camera, run.levels[frame], frame);
    }
}
END_TEST

START_TEST(one_control_is_enough) {
    Run run = {MOSAIC "sensor=gain-only light=0:100", 0.3, .frames = PERIOD};
    play(&run);
    require_settling(&run, 0, PERIOD, 20);
    ck_assert(run.exposures[0].has_gain && !run.exposures[0].has_exposure);
    run = (Run){MOSAIC "sensor=exposure-only light=0:4000", 0.3, .frames = PERIOD};
    play(&run);
    require_settling(&run, 0, PERIOD, 20);
    ck_assert(!run.exposures[0].has_gain && run.exposures[0].has_exposure);
}
END_TEST

START_TEST(it_goes_on_after_a_reconnection_and_after_a_refusal) {
    char script[PERIOD + 2] = {[PERIOD] = 'u'};
    memset(script, 'g', PERIOD);
    Run run = {FORMATTED(MOSAIC "replug=RG10:32x48@30 sensor=registers script=%s refuse=120/140 "
                                "light=0:50,120:800",
                         script),
               0.3, .frames = 3 * PERIOD};
    play(&run);
    require_settling(&run, PERIOD, 2 * PERIOD, 2);
    require_settling(&run, 140, 3 * PERIOD, 25);
    ck_assert_uint_eq(run.refusals, 1);
}
END_TEST

START_TEST(the_meter_reads_every_format) {
    pxl_frame gray = frame_new(desc_of(PXL_FORMAT_GRAY, 70, 37));
    for (uint32_t y = 0; y < 37; y++)
        for (uint32_t x = 0; x < 70; x++)
            frame_row(&gray, 0, y)[x] = x < 35 ? 255 : 51;
    uint32_t metered = 0;
    for (pxl_format format = 1; pxl_format_get(format); format++) {
        const pxl_format_info *info = pxl_format_get(format);
        pxl_frame from = gray;
        if (info->family == PXL_FAMILY_TENSOR ||
            (info->family == PXL_FAMILY_BAYER && strncmp(info->name, "rggb", 4) != 0))
            continue;
        from.desc.format = info->family == PXL_FAMILY_BAYER ? PXL_FORMAT_RGGB8 : PXL_FORMAT_GRAY;
        pxl_frame frame = run_chain(FORMATTED("format=%s", info->name), &from, NULL);
        const PxReading reading = px_meter_frame(&frame, 0);
        REQUIRE(fabs(reading.level - 0.6) < 0.015 && fabs(reading.clipped - 0.5) < 0.02,
                "%s: level %g, %g clipped", info->name, reading.level, reading.clipped);
        frame_free(&frame);
        frame = frame_random(desc_of(format, 2, 2), 1); /* between guard pages */
        REQUIRE(px_meter_frame(&frame, 100000).level <= 1, "%s", info->name);
        frame_free(&frame);
        metered++;
    }
    ck_assert_uint_gt(metered, 50);
    frame_free(&gray);
}
END_TEST

SUITE(every_gain_scale_settles_in_20_frames_at_every_delay, other_formats_and_tone_curves_settle,
      several_workers_settle_as_one_does,
      frames_that_waited_in_the_queue_are_not_taken_for_an_answer,
      exposure_comes_before_gain_and_stays_within_the_frame,
      an_exposure_that_the_user_set_may_be_longer, it_recovers_from_no_light_and_from_too_much,
      a_start_in_darkness_teaches_nothing_wrong, coarse_controls_come_to_rest,
      one_control_is_enough, it_goes_on_after_a_reconnection_and_after_a_refusal,
      the_meter_reads_every_format)
