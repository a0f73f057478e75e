/* pxl_tune among the CPU's choices, on a simulated clock, and the pipelines that follow it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cpu_features.h"
#include "opencl/device.h"
#include "simulation.h"
#include "support/support.h"
#include "tune/profile.h"

#define STAGES "format=gray,blur=3"

static Path profile;
static pxl_pipeline_options options;
static pxl_tune_options how;
static pxl_frame sample;
static pxl_tune_report *report;

static void set_up(void) {
    const Path folder = temp_folder();
    profile = path_in(&folder, "profile");
    options = (pxl_pipeline_options){.backend = PXL_BACKEND_CPU, .profile = profile.text};
    how = (pxl_tune_options){.clock = simulated_clock};
    sample = frame_random(desc_of(PXL_FORMAT_YUYV, 33, 17), 1);
}

static void tear_down(void) {
    pxl_tune_report_free(report);
    frame_free(&sample);
}

/* What a pipeline under `auto` then does. */
static pxl_plan tune(Model model) {
    simulate(model, false);
    pxl_tune_report_free(report);
    REQUIRE_OK(pxl_tune(STAGES, &sample, &options, &how, &report));
    const pxl_pipeline_options automatic = {.profile = profile.text};
    pxl_pipeline *pipeline = pipeline_for("FORMAT=grey, blur=3", sample.desc, &automatic);
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    ck_assert_int_eq(plan.chosen_by, PXL_CHOSEN_BY_TUNING);
    ck_assert(strstr(plan.evidence, report->evidence) && strstr(plan.evidence, "simulated"));
    pxl_frame got = run_pipeline(pipeline, &sample);
    pxl_frame expected =
        run_chain(STAGES, &sample, &(pxl_pipeline_options){.backend = PXL_BACKEND_SCALAR});
    require_same_frames(&expected, &got, "the tuned pipeline");
    frame_free(&got);
    frame_free(&expected);
    pxl_pipeline_destroy(pipeline);
    ck_assert(!px_cl_is_loaded());
    return plan;
}

START_TEST(the_default_stays_unless_the_gain_exceeds_the_noise) {
    const pxl_plan plan = tune((Model){.cpu_ns = 3000000, .noise_percent = _i ? 15 : 1});
    ck_assert(plan.backend == px_best_cpu_backend() && plan.threads == 1 && plan.strip_rows == 1);
    ck_assert(report->candidates[0].is_default && !report->candidates[0].rejected);
    ck_assert_uint_ge(report->candidate_count, 5);
    for (uint32_t i = 1; i < report->candidate_count; i++) {
        const pxl_candidate *candidate = &report->candidates[i];
        ck_assert_ptr_nonnull(candidate->rejected);
        ck_assert(i == 1 || candidate->median_ms >= candidate[-1].median_ms);
        if (candidate->backend != plan.backend)
            ck_assert_ptr_nonnull(strstr(candidate->rejected, "times as long"));
    }
}
END_TEST

START_TEST(gains_add_up) {
    const pxl_plan plan =
        tune((Model){.cpu_ns = 8000000, .thread_gain = 1.6, .best_strip = 16, .uncached = true});
    const bool several = px_allowed_cores() > 1;
    ck_assert(plan.strip_rows == 16 && (plan.threads > 1) == several);
    ck_assert_ptr_nonnull(strstr(report->candidates->settings, "input copied first"));
    ck_assert(px_abs(report->candidates->median_ms / (several ? 1.875 : 3) - 1) < 0.02);
}
END_TEST

START_TEST(optimizing_processor_time_leaves_the_other_cores_alone) {
    how.optimize = PXL_OPTIMIZE_CPU;
    const pxl_plan plan = tune((Model){.cpu_ns = 8000000, .thread_gain = 1.6, .best_strip = 4});
    ck_assert(plan.threads == 1 && plan.strip_rows == 4);
}
END_TEST

START_TEST(what_the_options_set_is_not_varied_and_overrides_the_profile) {
    options.backend = PXL_BACKEND_SCALAR;
    options.threads = 3;
    pxl_plan plan = tune((Model){.cpu_ns = 3000000, .best_strip = 4});
    ck_assert(plan.backend == PXL_BACKEND_SCALAR && plan.threads == 3 && plan.strip_rows == 4);
    ck_assert_ptr_nonnull(strstr(report->evidence, "; fixed by options: back end, threads"));
    options.threads = 2;
    for (uint32_t named = 0; named < 2; named++) {
        options.backend = named ? PXL_BACKEND_CPU : PXL_BACKEND_AUTO;
        pxl_pipeline *pipeline = pipeline_for(STAGES, sample.desc, &options);
        pxl_pipeline_plan(pipeline, &plan);
        ck_assert(plan.threads == 2 && plan.strip_rows == (named ? 1 : 4));
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

START_TEST(the_budget_bounds_the_search) {
    how.budget_s = 4;
    tune((Model){.cpu_ns = 50000000, .noise_percent = 20});
    ck_assert(report->seconds > 1 && report->seconds <= 4);
    how.budget_s = 0.001;
    tune((Model){.cpu_ns = 50000000});
    ck_assert(report->candidates->is_default && report->candidates->median_ms > 49);
}
END_TEST

START_TEST(without_a_device_the_cpu_gets_the_whole_budget) {
    setenv("PIXLANE_OPENCL_LIBRARY", "no-such-library", 1);
    options.backend = PXL_BACKEND_AUTO;
    options.threads = 1;
    how.budget_s = 4;
    simulate((Model){.cpu_ns = 50000000, .best_strip = 64}, false);
    REQUIRE_OK(pxl_tune(STAGES, &sample, &options, &how, &report));
    ck_assert_double_gt(report->seconds, 2);
    ck_assert_double_le(report->seconds, 4);
    ck_assert_ptr_nonnull(strstr(report->evidence, "OpenCL was not timed"));
}
END_TEST

START_TEST(a_job_is_tuned_once_unless_the_aim_changes) {
    how.if_missing = true;
    tune((Model){.cpu_ns = 3000000, .best_strip = 4});
    ck_assert_uint_eq(tune((Model){.cpu_ns = 3000000, .best_strip = 64}).strip_rows, 4);
    ck_assert(report->candidate_count == 0 && report->seconds <= 0);
    how.optimize = PXL_OPTIMIZE_CPU;
    ck_assert_uint_eq(tune((Model){.cpu_ns = 3000000, .best_strip = 64}).strip_rows, 64);
}
END_TEST

START_TEST(the_pipeline_option_tunes_first) {
    setenv("PIXLANE_OPENCL_LIBRARY", "no-such-library", 1);
    options = (pxl_pipeline_options){.profile = profile.text, .tune = true};
    pxl_pipeline *pipeline = pipeline_for(STAGES, sample.desc, &options);
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    ck_assert_int_eq(plan.chosen_by, PXL_CHOSEN_BY_TUNING);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(an_entry_whose_device_has_gone_gives_a_note_and_the_default) {
    setenv("PIXLANE_OPENCL_LIBRARY", "no-such-library", 1);
    PxEntry entry = {.choice = {.cpu = {PXL_BACKEND_SCALAR, 1, 1}, .opencl = true}};
    PxNote note;
    REQUIRE_OK(px_profile_key(&(PxRequest){STAGES, sample.desc}, &entry.key));
    REQUIRE_OK(px_profile_save(profile.text, &entry, note));
    options.backend = PXL_BACKEND_AUTO;
    for (uint32_t tuned_job = 0; tuned_job < 2; tuned_job++) {
        pxl_pipeline *pipeline = pipeline_for(tuned_job ? STAGES : "blur=5", sample.desc, &options);
        pxl_plan plan;
        pxl_pipeline_plan(pipeline, &plan);
        ck_assert(plan.chosen_by == PXL_CHOSEN_BY_DEFAULT && plan.backend == px_best_cpu_backend());
        const char *said = pxl_pipeline_note(pipeline, 0);
        ck_assert(tuned_job ? said && strstr(said, "stale") : !said && !px_cl_is_loaded());
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

static bool cancel_later(void *calls, const char *doing) {
    return doing[0] != '\0' && ++*(uint32_t *)calls < 3;
}

static pxl_status refuse_frame(void *context, const pxl_frame *output) {
    (void)context;
    return px_fail(PXL_ERROR_IO, "no room for %u columns", output->desc.width);
}

static void require_refusal(const char *stages, pxl_status status, const char *words) {
    REQUIRE_FAILURE(pxl_tune(stages, &sample, &options, &how, &report), status, words);
    ck_assert(!report && access(profile.text, F_OK) != 0);
}

START_TEST(a_search_that_fails_or_is_cancelled_saves_nothing) {
    simulate((Model){.cpu_ns = 3000000}, false);
    require_refusal("blurr=3", PXL_ERROR_USAGE, "did you mean");
    uint32_t calls = 0;
    how = (pxl_tune_options){.clock = simulated_clock, .progress = cancel_later, .context = &calls};
    require_refusal(STAGES, PXL_INTERRUPTED, "interrupted");
    how = (pxl_tune_options){.clock = simulated_clock, .consume = refuse_frame};
    require_refusal(STAGES, PXL_ERROR_IO, "no room for 33 columns");
    how = (pxl_tune_options){.budget_s = -1};
    require_refusal(STAGES, PXL_ERROR_USAGE, "budget");
    how = (pxl_tune_options){.clock = simulated_clock};
    setenv("PIXLANE_OPENCL_LIBRARY", "no-such-library", 1);
    options.backend = PXL_BACKEND_OPENCL;
    require_refusal(STAGES, PXL_ERROR_UNAVAILABLE, "OpenCL");
}
END_TEST

static pxl_status tune_probe_and_follow(void *context) {
    (void)context;
    pxl_tune_report *tuned = NULL;
    pxl_probe_report *probed = NULL;
    pxl_pipeline *pipeline = NULL;
    pxl_status status = pxl_tune(STAGES, &sample, &options, &how, &tuned);
    if (status == PXL_OK)
        status = pxl_probe(STAGES, &sample, NULL, &how, &probed);
    if (status == PXL_OK)
        status = pxl_pipeline_create(STAGES, &sample.desc,
                                     &(pxl_pipeline_options){.profile = profile.text}, &pipeline);
    pxl_pipeline_destroy(pipeline);
    pxl_probe_report_free(probed);
    pxl_tune_report_free(tuned);
    return status;
}

START_TEST(any_allocation_may_fail) {
    setenv("PIXLANE_OPENCL_LIBRARY", "no-such-library", 1);
    simulate((Model){.cpu_ns = 3000000}, false);
    how.budget_s = 0.06;
    REQUIRE_OK(tune_probe_and_follow(NULL));
    ck_assert_uint_gt(fail_each_allocation(tune_probe_and_follow, NULL), 20);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("cpu search");
    TCase *tests = tcase_create("simulated");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, the_default_stays_unless_the_gain_exceeds_the_noise, 0, 2);
    tcase_add_test(tests, gains_add_up);
    tcase_add_test(tests, optimizing_processor_time_leaves_the_other_cores_alone);
    tcase_add_test(tests, what_the_options_set_is_not_varied_and_overrides_the_profile);
    tcase_add_test(tests, the_budget_bounds_the_search);
    tcase_add_test(tests, without_a_device_the_cpu_gets_the_whole_budget);
    tcase_add_test(tests, a_job_is_tuned_once_unless_the_aim_changes);
    tcase_add_test(tests, the_pipeline_option_tunes_first);
    tcase_add_test(tests, an_entry_whose_device_has_gone_gives_a_note_and_the_default);
    tcase_add_test(tests, a_search_that_fails_or_is_cancelled_saves_nothing);
    tcase_add_test(tests, any_allocation_may_fail);
    suite_add_tcase(suite, tests);
    return suite;
}
