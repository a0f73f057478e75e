/* Jobs whose entry has the CPU and the device take turns at the frames. */
#include <unistd.h>

#include "on_standin.h"
#include "opencl/executor.h"

enum { FRAMES = 150, OUTPUTS = 3 };

static const pxl_desc GRAY = {PXL_FORMAT_GRAY, 96, 64};
static const char *const BLUR = "blur=3";

typedef struct Outcome {
    pxl_job *job;
    const char *update; /* for output 0, halfway */
    uint64_t hashes[FRAMES][OUTPUTS];
    uint32_t frames, output_count, notes;
    char note[512];
} Outcome;

static pxl_status keep_hashes(void *context, const pxl_packet *input, const pxl_result *results) {
    Outcome *outcome = context;
    REQUIRE(input->frame.sequence == outcome->frames, "frame %u is late", outcome->frames);
    for (uint32_t i = 0; i < outcome->output_count; i++) {
        REQUIRE(!results[i].frame || results[i].frame->sequence == outcome->frames, "a wrong tag");
        outcome->hashes[outcome->frames][i] = results[i].hash;
    }
    if (++outcome->frames == FRAMES / 3 && outcome->update)
        return pxl_job_update(outcome->job, 0, outcome->update);
    return PXL_OK;
}

static void keep_note(void *context, const pxl_event *event) {
    Outcome *outcome = context;
    if (event->kind != PXL_EVENT_NOTE)
        return;
    outcome->notes++;
    text_in(outcome->note, sizeof outcome->note, "%s", event->text);
}

static void run_job(const pxl_job_output *outputs, uint32_t count, pxl_pipeline_options pipeline,
                    Outcome *outcome) {
    const pxl_job_options options = {
        .inputs = (const char *[]){"test:scene"},
        .input_count = 1,
        .source = {.format = GRAY.format, .width = GRAY.width, .height = GRAY.height},
        .outputs = outputs,
        .output_count = count,
        .frames = FRAMES,
        .pipeline = pipeline,
        .hashes = true,
        .context = outcome,
        .event = keep_note,
        .frame_done = keep_hashes};
    outcome->output_count = count;
    REQUIRE_OK(pxl_job_create(&options, &outcome->job));
    REQUIRE_OK(pxl_job_run(outcome->job));
    pxl_job_destroy(outcome->job);
    ck_assert_uint_eq(outcome->frames, FRAMES);
}

static pxl_pipeline_options tuned_for(const char *stages, PxTogether together) {
    const PxChoice choice = {.cpu.bands = 1, .together = together};
    return (pxl_pipeline_options){.profile = save_standin_entry(stages, GRAY, choice),
                                  .driver_timeout_s = 600};
}

/* The job gives the scalar code's frames. */
static const Outcome *require_right_job(const pxl_job_output *outputs, uint32_t count,
                                        pxl_pipeline_options options) {
    static Outcome expected, got;
    expected = got = (Outcome){0};
    run_job(outputs, count, ON_SCALAR, &expected);
    run_job(outputs, count, options, &got);
    ck_assert(expected.hashes[0][0] != expected.hashes[1][0]);
    ck_assert_mem_eq(got.hashes, expected.hashes, sizeof got.hashes);
    return &got;
}

/* Whichever of the two has made more frames dawdles, so that neither can be left out for being
 * slow on this machine. The scalar code of the expected frames is not counted. */
static _Atomic uint32_t cpu_frames, device_frames;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(px_cpu_run) __real_px_cpu_run, __wrap_px_cpu_run;
__typeof__(px_cl_wait) __real_px_cl_wait, __wrap_px_cl_wait;

void __wrap_px_cpu_run(PxCpuPlan *plan, PxThreadPool *pool, const pxl_frame *input,
                       const pxl_frame *output) {
    pxl_plan facts;
    px_cpu_describe(plan, &facts);
    if (facts.backend != PXL_BACKEND_SCALAR && ++cpu_frames > device_frames)
        usleep(2000);
    __real_px_cpu_run(plan, pool, input, output);
}

pxl_status __wrap_px_cl_wait(PxClPlan *plan, uint32_t set) {
    if (++device_frames > cpu_frames)
        usleep(2000);
    return __real_px_cl_wait(plan, set);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* Checking a new program runs this many frames on each. */
enum { CHECKED = 2 };

START_TEST(both_take_frames_and_the_order_is_kept) {
    NEED_STANDIN(counts);
    pxl_pipeline_options options =
        tuned_for(BLUR, _i % 2 ? PX_TOGETHER_CPU_FIRST : PX_TOGETHER_GPU_FIRST);
    options.threads = (uint32_t)_i / 2;
    ck_assert_uint_eq(require_right_job(&(pxl_job_output){"null:", BLUR}, 1, options)->notes, 0);
    ck_assert_uint_eq(cpu_frames + device_frames, FRAMES + 2 * CHECKED);
    ck_assert(cpu_frames > CHECKED + 1 && device_frames > CHECKED + 1);
    ck_assert(counts->live_bytes == 0 && counts->live_events == 0 && counts->clashes == 0);
}
END_TEST

START_TEST(outputs_that_remember_or_take_fewer_frames_run_beside_it) {
    NEED_STANDIN(counts);
    const pxl_job_output outputs[] = {{"null:", BLUR},
                                      {"null:", "flip=h,motion", .when = PXL_WHEN_MOTION},
                                      {"null:", "blur=3", .max_rate = {5, 1}}};
    require_right_job(outputs, OUTPUTS, tuned_for(BLUR, PX_TOGETHER_GPU_FIRST));
    ck_assert_uint_gt(device_frames, CHECKED + 1);
}
END_TEST

START_TEST(an_update_reaches_both_at_one_frame) {
    static Outcome before, after, got = {.update = "threshold=200"};
    NEED_STANDIN(counts);
    const pxl_job_output output = {"null:", "threshold=100"};
    run_job(&output, 1, ON_SCALAR, &before);
    run_job(&(pxl_job_output){"null:", got.update}, 1, ON_SCALAR, &after);
    run_job(&output, 1, tuned_for(output.stages, PX_TOGETHER_GPU_FIRST), &got);
    uint32_t frame = 0;
    while (frame < FRAMES && got.hashes[frame][0] == before.hashes[frame][0])
        frame++;
    ck_assert(frame >= FRAMES / 3 && frame <= FRAMES / 3 + PX_TURN_FRAMES);
    for (; frame < FRAMES; frame++)
        REQUIRE(got.hashes[frame][0] == after.hashes[frame][0], "frame %u is wrong", frame);
    ck_assert(cpu_frames > CHECKED + 1 && device_frames > CHECKED + 1);
}
END_TEST

START_TEST(a_failing_device_costs_no_frame) {
    static const char *const faults[] = {"refuse", "late", "hang"};
    NEED_STANDIN(counts);
    pxl_pipeline_options options = tuned_for(BLUR, PX_TOGETHER_GPU_FIRST);
    options.driver_timeout_s = _i == 2 ? 2 : options.driver_timeout_s;
    set("STANDIN_FAULT", faults[_i]);
    set("STANDIN_FAULT_AFTER", "7");
    const Outcome *outcome = require_right_job(&(pxl_job_output){"null:", BLUR}, 1, options);
    ck_assert_msg(outcome->notes == 1 && strstr(outcome->note, "the CPU takes over"), "%u: %s",
                  outcome->notes, outcome->note);
}
END_TEST

START_TEST(without_a_stream_the_faster_one_works_alone) {
    name_standin();
    pxl_pipeline_options options = tuned_for(BLUR, PX_TOGETHER_CPU_FIRST);
    pxl_pipeline *pipeline = pipeline_for(BLUR, GRAY, &options);
    ck_assert(plan_of(pipeline).chosen_by == PXL_CHOSEN_BY_TUNING && !px_cl_is_loaded());
    pxl_pipeline_destroy(pipeline);

    NEED_STANDIN(counts);
    options = tuned_for(BLUR, PX_TOGETHER_GPU_FIRST);
    pipeline = pipeline_for(BLUR, GRAY, &options);
    ck_assert(plan_of(pipeline).backend == PXL_BACKEND_OPENCL && !pipeline->turns);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

/* Both balances plan to the same kernels, and so have one entry. */
START_TEST(a_stage_that_comes_to_remember_ends_the_turns) {
    static const char *const stages[] = {"isp:wb=1.5/1/1.2", "isp:wb=auto"};
    const pxl_desc mosaic = {PXL_FORMAT_RGGB8, 32, 16};
    NEED_STANDIN(counts);
    const PxChoice choice = {.together = PX_TOGETHER_GPU_FIRST};
    PxRequest request = {stages[_i], mosaic, .is_stream = true};
    request.options.profile = save_standin_entry(stages[0], mosaic, choice);
    request.options.driver_timeout_s = 600;
    pxl_pipeline *pipeline = NULL;
    REQUIRE_OK(px_pipeline_create(request, &pipeline));
    ck_assert_int_eq(px_turns_have_both(pipeline->turns), !_i);
    REQUIRE_OK(pxl_pipeline_update(pipeline, stages[1]));
    ck_assert(!px_turns_have_both(pipeline->turns) && plan_of(pipeline).device);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("turns");
    TCase *cases = tcase_create("turns");
    tcase_add_loop_test(cases, both_take_frames_and_the_order_is_kept, 0, 4);
    tcase_add_test(cases, outputs_that_remember_or_take_fewer_frames_run_beside_it);
    tcase_add_test(cases, an_update_reaches_both_at_one_frame);
    tcase_add_loop_test(cases, a_failing_device_costs_no_frame, 0, 3);
    tcase_add_test(cases, without_a_stream_the_faster_one_works_alone);
    tcase_add_loop_test(cases, a_stage_that_comes_to_remember_ends_the_turns, 0, 2);
    suite_add_tcase(suite, cases);
    return suite;
}
