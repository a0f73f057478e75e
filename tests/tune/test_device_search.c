/* pxl_tune between the CPU and simulated devices. */
#include <stdlib.h>
#include <string.h>

#include "opencl/device.h"
#include "simulation.h"
#include "support/support.h"

#define NO_DRIVER "the stand-in OpenCL driver on PoCL"

static const Model fast_flat = {.cpu_ns = 20000000, .kernel_ns = 2000000};

static Path profile;
static pxl_pipeline_options options;
static pxl_tune_options how;
static pxl_frame sample;
static pxl_tune_report *report;
static pxl_pipeline *pipeline;
static Simulation *simulation;

static void set_up(void) {
    const Path folder = temp_folder();
    profile = path_in(&folder, "profile");
    options = (pxl_pipeline_options){.profile = profile.text};
    how = (pxl_tune_options){.isolate = true, .fast_output = true, .clock = simulated_clock};
    sample = frame_random(desc_of(PXL_FORMAT_GRAY, 96, 64), 1);
}

static void tear_down(void) {
    pxl_pipeline_destroy(pipeline);
    pxl_tune_report_free(report);
    frame_free(&sample);
}

static bool has_note(const char *words) {
    for (uint32_t i = 0; i < report->note_count; i++)
        if (strstr(report->notes[i], words))
            return true;
    return false;
}

static bool has_rejection(const char *words) {
    for (uint32_t i = 1; i < report->candidate_count; i++)
        if (report->candidates[i].backend == PXL_BACKEND_OPENCL &&
            strstr(report->candidates[i].rejected, words))
            return true;
    return false;
}

static bool tune(Model model, const char *stages) {
    simulation = simulate(model, true);
    if (!simulation)
        return false;
    REQUIRE_OK(pxl_tune(stages, &sample, &options, &how, &report));
    ck_assert(report->simulated && report->seconds <= (how.budget_s > 0 ? how.budget_s : 30) + 5);
    return !has_note("no platform");
}

#define TUNE(model, stages)   \
    if (!tune(model, stages)) \
    SKIP_MISSING(NO_DRIVER)

/* Runs the job under `auto`, which must go where tuning said and give the scalar bytes. */
static pxl_plan follow(const char *stages, bool on_device) {
    ck_assert_int_eq(report->candidates->backend == PXL_BACKEND_OPENCL, on_device);
    const uint32_t launches = simulation->launches;
    const pxl_pipeline_options automatic = {.profile = profile.text, .batch = options.batch};
    pipeline = pipeline_for(stages, sample.desc, &automatic);
    pxl_frame got = run_pipeline(pipeline, &sample);
    pxl_frame expected =
        run_chain(stages, &sample, &(pxl_pipeline_options){.backend = PXL_BACKEND_SCALAR});
    require_same_frames(&expected, &got, stages);
    frame_free(&got);
    frame_free(&expected);
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    ck_assert_int_eq(plan.chosen_by, PXL_CHOSEN_BY_TUNING);
    ck_assert_int_eq(plan.backend == PXL_BACKEND_OPENCL, on_device);
    ck_assert_int_eq(simulation->launches > launches, on_device);
    ck_assert_int_eq(px_cl_is_loaded(), on_device);
    return plan;
}

static bool runs_at_best_size(uint32_t index) {
    pxl_step step;
    ck_assert(pxl_pipeline_step(pipeline, index, &step));
    return step.local_size[0] == BEST_X && step.local_size[1] == BEST_Y;
}

START_TEST(on_a_flat_device_the_local_size_search_is_skipped) {
    TUNE(fast_flat, "blur=3");
    ck_assert(has_note("skipped: it has no effect on this device"));
    follow("blur=3", true);
}
END_TEST

static bool has_timed(const char *words, bool in_quads) {
    for (const pxl_candidate *way = report->candidates;
         way < report->candidates + report->candidate_count; way++)
        if (strstr(way->settings, words) && (strstr(way->settings, "quads") != NULL) == in_quads &&
            way->median_ms > 0)
            return true;
    return false;
}

START_TEST(quads_are_raced_against_other_variants_and_followed) {
    TUNE(fast_flat, "blur=3");
    ck_assert(has_timed("px/item", false) && has_timed(" 4 px", true) && has_timed(" 8 px", true));
    ck_assert(strstr(report->candidates->settings, " 16 px/item in quads"));
    follow("blur=3", true);
    pxl_step step;
    ck_assert(pxl_pipeline_step(pipeline, 0, &step) && step.quads);
}
END_TEST

START_TEST(on_a_sensitive_device_each_kernel_gets_its_best_size) {
    Model model = fast_flat;
    model.sensitive = true;
    options.batch = (uint32_t)_i * 3;
    how.ordinary_input = true;
    TUNE(model, "blur=3,blur=3");
    ck_assert(has_note("local size: matters") && !has_note("skipped"));
    follow("blur=3,blur=3", true);
    ck_assert(runs_at_best_size(0) && runs_at_best_size(1));
}
END_TEST

START_TEST(with_slow_read_back_the_cpu_wins_unless_its_time_is_what_counts) {
    Model model = fast_flat;
    model.read_back_ns = 30000000;
    how.optimize = (pxl_optimize)_i;
    TUNE(model, "blur=3");
    ck_assert(_i == PXL_OPTIMIZE_CPU || has_rejection("times as long"));
    follow("blur=3", _i == PXL_OPTIMIZE_CPU);
}
END_TEST

static const pxl_candidate *way_in_turns(void) {
    for (uint32_t i = 0; i < report->candidate_count; i++)
        if (strstr(report->candidates[i].settings, "in turns"))
            return &report->candidates[i];
    return NULL;
}

/* A pipeline that is no job's has one frame at a time, and takes the way that is faster alone. */
START_TEST(cpu_and_device_take_turns_only_where_the_stream_gains) {
    static const struct {
        int64_t kernel_ns;
        double side_by_side, ratio;
    } machines[] = {
        {4000000, 1, 0.556}, {6250000, 1, 0.556}, {4000000, 0, 1}, {6250000, -0.25, 1.25}};
    options.local_size[0] = options.local_size[1] = 4;
    TUNE(((Model){.cpu_ns = 5000000,
                  .kernel_ns = machines[_i].kernel_ns,
                  .side_by_side = machines[_i].side_by_side}),
         "blur=3");
    const pxl_candidate *both = way_in_turns(), *chosen = report->candidates;
    const bool wins = machines[_i].ratio < 1;
    ck_assert(both && (both == chosen) == wins);
    ck_assert_double_eq_tol(both->median_ms / chosen[wins].median_ms, machines[_i].ratio, 0.03);
    ck_assert_int_eq(strstr(report->evidence, "in turns") != NULL, wins);
    size_t bytes = 0;
    char *text = (char *)read_file(profile.text, &bytes);
    const char *line = !wins ? "together" : _i ? "together = cpu-first" : "together = gpu-first";
    ck_assert_int_eq(memmem(text, bytes, line, strlen(line)) != NULL, wins);
    free(text);
    follow("blur=3", _i % 2 == 0);
}
END_TEST

START_TEST(turns_are_not_tried_for_stages_that_remember_or_to_spare_the_cpu) {
    options.local_size[0] = options.local_size[1] = 4;
    how.optimize = _i ? PXL_OPTIMIZE_CPU : PXL_OPTIMIZE_TIME;
    TUNE(((Model){.cpu_ns = 5000000, .kernel_ns = 2000000, .side_by_side = 1}),
         _i ? "blur=3" : "motion");
    ck_assert_ptr_null(way_in_turns());
}
END_TEST

START_TEST(of_two_equal_devices_the_first_stays_and_both_reach_the_final) {
    Model model = fast_flat;
    model.two_devices = true;
    options.local_size[0] = options.local_size[1] = 4;
    TUNE(model, "blur=3");
    const pxl_candidate *chosen = report->candidates, *way = chosen;
    ck_assert_ptr_nonnull(strstr(chosen->settings, "device 0"));
    while (!strstr(way->settings, "device 1"))
        ck_assert(++way < chosen + report->candidate_count);
    ck_assert_ptr_null(strstr(way->rejected, "another race"));
    ck_assert_double_eq_tol(way->median_ms / chosen->median_ms, 1, 0.02);
    follow("blur=3", true);
}
END_TEST

START_TEST(a_slow_device_does_not_take_the_time_for_the_cpus_final) {
    how.budget_s = 5;
    TUNE(((Model){.cpu_ns = 2000000, .kernel_ns = 100000000}), "blur=3");
    ck_assert(has_note("the budget ran out"));
    for (uint32_t rank = 1; rank < 5; rank++)
        ck_assert_ptr_null(strstr(report->candidates[rank].rejected, "another race"));
}
END_TEST

START_TEST(a_named_opencl_back_end_is_tuned_though_it_is_slower) {
    options.backend = PXL_BACKEND_OPENCL;
    TUNE(((Model){.cpu_ns = 2000000, .kernel_ns = 4000000}), "blur=3");
    follow("blur=3", true);
}
END_TEST

START_TEST(a_stage_without_a_usable_kernel_goes_to_the_cpu) {
    Model model = fast_flat;
    model.refused_text = "falling"; /* in sobel.cl */
    model.slow_blur = true;
    const char *stages = _i ? "sobel,blur=3" : "blur=3,sobel";
    TUNE(model, stages);
    ck_assert_ptr_nonnull(
        strstr(report->candidates->settings, _i ? "CPU then GPU" : "GPU then CPU"));
    follow(stages, true);
}
END_TEST

static const char *const complaints[] = {[REFUSE] = "out of resources",
                                         [DO_NOTHING] = "wrong pixels",
                                         [CRASH] = "crashed",
                                         [EXIT] = "ended the process",
                                         [HANG] = "hung"};

START_TEST(a_local_size_that_fails_costs_only_itself) {
    Model model = fast_flat;
    model.sensitive = true;
    model.fault = (Fault)_i;
    model.fault_size[0] = 1;
    model.fault_size[1] = 16;
    TUNE(model, "blur=3");
    ck_assert(has_note("local size 1x16 was left out") && has_note(complaints[_i]));
    follow("blur=3", true);
    ck_assert(runs_at_best_size(0));
}
END_TEST

START_TEST(a_candidate_that_kills_the_process_costs_only_itself) {
    Model model = fast_flat;
    how.fast_output = false;
    model.fault = CRASH;
    model.fault_place = AT_MAP_FOR_READING;
    TUNE(model, "blur=3");
    ck_assert(has_rejection("crashed"));
    ck_assert_int_ne(follow("blur=3", true).transfer, PXL_TRANSFER_MAPPED);
}
END_TEST

START_TEST(a_device_that_always_fails_is_never_chosen) {
    how.budget_s = 60;
    if (_i == CRASH || _i == EXIT)
        options.transfer = PXL_TRANSFER_COPY; /* fewer candidates, each of which loads PoCL anew */
    TUNE(((Model){.cpu_ns = 20000000, .fault = (Fault)_i, .fault_place = AT_EVERY_LAUNCH}),
         "blur=3");
    ck_assert(has_rejection(complaints[_i]));
    follow("blur=3", false);
}
END_TEST

START_TEST(the_budget_ends_a_hang_before_the_time_out_does) {
    how.budget_s = 5;
    TUNE(((Model){.cpu_ns = 2000000, .fault = HANG, .fault_place = AT_LOAD}), "blur=3");
    ck_assert(has_note("the budget ran out"));
    follow("blur=3", false);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("device search");
    TCase *tests = tcase_create("simulated");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, on_a_flat_device_the_local_size_search_is_skipped);
    tcase_add_test(tests, quads_are_raced_against_other_variants_and_followed);
    tcase_add_loop_test(tests, on_a_sensitive_device_each_kernel_gets_its_best_size, 0, 2);
    tcase_add_loop_test(tests, with_slow_read_back_the_cpu_wins_unless_its_time_is_what_counts, 0,
                        2);
    tcase_add_loop_test(tests, cpu_and_device_take_turns_only_where_the_stream_gains, 0, 4);
    tcase_add_loop_test(tests, turns_are_not_tried_for_stages_that_remember_or_to_spare_the_cpu, 0,
                        2);
    tcase_add_test(tests, of_two_equal_devices_the_first_stays_and_both_reach_the_final);
    tcase_add_test(tests, a_slow_device_does_not_take_the_time_for_the_cpus_final);
    tcase_add_test(tests, a_named_opencl_back_end_is_tuned_though_it_is_slower);
    tcase_add_loop_test(tests, a_stage_without_a_usable_kernel_goes_to_the_cpu, 0, 2);
    tcase_add_loop_test(tests, a_local_size_that_fails_costs_only_itself, REFUSE, HANG + 1);
    tcase_add_test(tests, a_candidate_that_kills_the_process_costs_only_itself);
    tcase_add_loop_test(tests, a_device_that_always_fails_is_never_chosen, REFUSE, HANG + 1);
    tcase_add_test(tests, the_budget_ends_a_hang_before_the_time_out_does);
    suite_add_tcase(suite, tests);
    return suite;
}
