/* The tuner's choice and its table, on simulated machines that are busy or change speed. */
#include <string.h>

#include "simulation.h"
#include "support/support.h"

enum { TRIALS = TEST_SANITISED ? 4 : 20, FRAME_NS = 1550000 };

static pxl_tune_report *report;

static void free_report(void) {
    pxl_tune_report_free(report);
}

static void tune(Model model, uint32_t trial, double budget_s) {
    Simulation *simulation = simulate(model, false);
    simulation->seed = simulation->machine.random.state = trial;
    const pxl_frame sample = {.desc = desc_of(PXL_FORMAT_GRAY, 16, 80)};
    const pxl_pipeline_options options = {.backend = PXL_BACKEND_CPU, .threads = 1, .profile = ""};
    const pxl_tune_options how = {.budget_s = budget_s, .clock = simulated_clock};
    free_report();
    REQUIRE_OK(pxl_tune("blur=3", &sample, &options, &how, &report));
    REQUIRE(report->seconds <= budget_s, "it took %g s", report->seconds);
    const pxl_candidate *chosen = report->candidates;
    for (const pxl_candidate *way = chosen + 1; way < chosen + report->candidate_count; way++)
        REQUIRE(way->median_ms <= 0 || way->median_ms >= chosen->median_ms ||
                    strstr(way->rejected, "% ahead"),
                "%s is faster, and the reason is: %s", way->settings, way->rejected);
}

static bool chose(const char *words) {
    return strstr(report->candidates->settings, words) != NULL;
}

static Model machine(Noise load, double strip_factor) {
    return (Model){
        .cpu_ns = FRAME_NS, .load = load, .best_strip = 16, .strip_factor = strip_factor};
}

START_TEST(a_gain_of_15_percent_is_found_under_load) {
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        tune(machine((Noise)_i, 0.85), trial, 30);
        REQUIRE(chose("16 rows"), "trial %u chose %s", trial, report->candidates->settings);
    }
}
END_TEST

START_TEST(a_gain_of_15_percent_is_found_in_wide_jitter) {
    Model model = machine(QUIET, 0.85);
    model.noise_percent = 40;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        tune(model, trial, 30);
        REQUIRE(chose("16 rows"), "trial %u chose %s", trial, report->candidates->settings);
    }
}
END_TEST

START_TEST(load_makes_no_loser_the_winner) {
    uint32_t defaults = 0;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        tune(machine((Noise)_i, 1.1), trial, 30);
        REQUIRE(!chose("16 rows"), "trial %u chose the loser", trial);
        defaults += report->candidates->is_default;
    }
    ck_assert_uint_ge(defaults, TRIALS - 1);
}
END_TEST

START_TEST(a_machine_that_slows_down_keeps_the_table_in_proportion) {
    Model model = machine(QUIET, 0.75);
    model.slowing = 1;
    tune(model, 0, 30);
    ck_assert(chose("16 rows"));
    const pxl_candidate *chosen = report->candidates;
    for (const pxl_candidate *way = chosen; way < chosen + report->candidate_count; way++) {
        const double expected = (strstr(way->settings, "16 rows") ? 1 : 1 / 0.75) *
                                (way->backend == chosen->backend ? 1 : 3);
        ck_assert_double_eq_tol(way->median_ms / chosen->median_ms / expected, 1, 0.03);
    }
    ck_assert_ptr_null(strstr(chosen[1].rejected, "another race"));
}
END_TEST

START_TEST(a_lead_that_the_budget_leaves_open_is_named) {
    uint32_t named = 0;
    for (uint32_t trial = 0; trial < 20; trial++) {
        tune(machine(BIMODAL, 0.85), trial, 1.5);
        named += strstr(report->candidates[1].rejected, "ended before that was told") != NULL;
    }
    ck_assert_uint_gt(named, 0);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("races");
    TCase *tests = tcase_create("simulated");
    tcase_add_checked_fixture(tests, NULL, free_report);
    tcase_add_loop_test(tests, a_gain_of_15_percent_is_found_under_load, 0, NOISE_COUNT);
    tcase_add_test(tests, a_gain_of_15_percent_is_found_in_wide_jitter);
    tcase_add_loop_test(tests, load_makes_no_loser_the_winner, 0, NOISE_COUNT);
    tcase_add_test(tests, a_machine_that_slows_down_keeps_the_table_in_proportion);
    tcase_add_test(tests, a_lead_that_the_budget_leaves_open_is_named);
    suite_add_tcase(suite, tests);
    return suite;
}
