/* pxl_probe on simulated devices. */
#include <string.h>

#include "opencl/device.h"
#include "simulation.h"
#include "support/support.h"

#define NO_DRIVER "the stand-in OpenCL driver on PoCL"

static const Model flat = {.kernel_ns = 1000000};
static const Model sensitive = {.kernel_ns = 1000000, .sensitive = true};

static Simulation *simulation;
static pxl_probe_report *report;

static void free_report(void) {
    pxl_probe_report_free(report);
}

/* NULL where there is no driver to run on. */
static const pxl_probed_device *probe(Model model, const char *stages) {
    simulation = simulate(model, true);
    if (!simulation)
        return NULL;
    const pxl_tune_options options = {.isolate = true, .clock = simulated_clock};
    const pxl_frame sample = {.desc = desc_of(PXL_FORMAT_GRAY, 96, 64)};
    REQUIRE_OK(pxl_probe(stages, stages ? &sample : NULL, NULL, &options, &report));
    ck_assert(report->simulated && !px_cl_is_loaded());
    return report->device_count > 0 ? report->devices : NULL;
}

#define PROBE(device, model, stages)                        \
    const pxl_probed_device *device = probe(model, stages); \
    if (!(device))                                          \
    SKIP_MISSING(NO_DRIVER)

static const pxl_size_timing *find_size(const pxl_sweep *sweep, uint32_t x, uint32_t y) {
    for (uint32_t i = 0; i < sweep->size_count; i++)
        if (sweep->sizes[i].asked[0] == x && sweep->sizes[i].asked[1] == y)
            return &sweep->sizes[i];
    ck_abort_msg("%ux%u was not tried", x, y);
    return sweep->sizes;
}

START_TEST(a_flat_device_has_no_effect) {
    PROBE(device, flat, "blur=3");
    ck_assert_ptr_null(device->failure);
    ck_assert_int_eq(device->verdict, PXL_VERDICT_NO_EFFECT);
    ck_assert_int_eq(device->cause, PXL_FLAT_MEMORY_BOUND);
    ck_assert_uint_eq(device->sweep_count, 3);
    for (const pxl_sweep *sweep = device->sweeps; sweep < device->sweeps + 3; sweep++) {
        ck_assert(sweep->verdict == PXL_VERDICT_NO_EFFECT && !sweep->wall_clock);
        ck_assert(sweep->slowest_over_fastest < 1.05 && sweep->size_count >= 6);
        for (const pxl_size_timing *size = sweep->sizes; size < sweep->sizes + sweep->size_count;
             size++) {
            ck_assert(!size->failure && size->asked[0] * size->asked[1] <= sweep->group_limit);
            ck_assert(size->median_us > 980 && size->median_us < 1040);
        }
    }
    ck_assert_str_eq(device->sweeps[2].stage, "blur");
    ck_assert_uint_gt(find_size(device->sweeps, 0, 0)->got[0], 0);
    ck_assert_uint_eq(find_size(device->sweeps, BEST_X, BEST_Y)->got[1], BEST_Y);
}
END_TEST

START_TEST(a_sensitive_device_matters_whatever_its_events_say) {
    Model model = sensitive;
    model.events = (Events)_i;
    PROBE(device, model, _i == TRUE_EVENTS ? "stats,blur=3" : NULL);
    ck_assert_int_eq(device->verdict, PXL_VERDICT_MATTERS);
    ck_assert(device->best[0] == BEST_X && device->best[1] == BEST_Y);
    ck_assert(device->slowest_over_fastest > 18 && device->slowest_over_fastest < 21);
    for (uint32_t i = 0; i < device->sweep_count; i++)
        ck_assert_int_eq(device->sweeps[i].wall_clock, _i != TRUE_EVENTS);
    ck_assert_int_eq(device->sweeps[device->sweep_count - 1].verdict, PXL_VERDICT_MATTERS);
}
END_TEST

START_TEST(a_noisy_flat_device_is_inconclusive) {
    PROBE(device, ((Model){.kernel_ns = 8000000, .noise_percent = 40}), NULL);
    ck_assert_int_eq(device->verdict, PXL_VERDICT_INCONCLUSIVE);
    ck_assert(device->sweeps[0].noise > 0.1 && device->sweeps[0].rounds > 40);
    ck_assert(device->busy && device->sweeps[0].busy);
}
END_TEST

START_TEST(a_driver_that_ignores_the_size_is_named) {
    Model model = sensitive;
    model.ignores_size = true;
    PROBE(device, model, NULL);
    ck_assert_int_eq(device->verdict, PXL_VERDICT_NO_EFFECT);
    ck_assert_int_eq(device->cause, PXL_FLAT_SIZE_IGNORED);
    ck_assert_uint_eq(find_size(device->sweeps, BEST_X, BEST_Y)->got[0], 2);
}
END_TEST

START_TEST(a_kernel_shorter_than_its_launch_is_launch_bound) {
    PROBE(device, ((Model){.kernel_ns = 1000000, .small_kernel_ns = LAUNCH_NS / 2}), "blur=3");
    ck_assert_int_eq(device->sweeps[2].cause, PXL_FLAT_LAUNCH_BOUND);
}
END_TEST

/* A first launch of each size and the choice of the picture's size are not counted. */
START_TEST(a_slow_device_is_judged_within_ten_seconds) {
    Model model = sensitive;
    model.kernel_ns = 25000000;
    PROBE(device, model, NULL);
    ck_assert_int_eq(device->verdict, PXL_VERDICT_MATTERS);
    const int64_t uncounted = 2 * (device->sweeps[0].size_count + 9 + 4) * model.kernel_ns;
    ck_assert_int_le(simulation->now_ns - uncounted, 10000000000);
    ck_assert(device->best[0] == BEST_X && device->best[1] == BEST_Y);
}
END_TEST

static const char *const complaints[] = {[REFUSE] = "out of resources",
                                         [DO_NOTHING] = "wrong",
                                         [CRASH] = "crashed",
                                         [EXIT] = "ended the process",
                                         [HANG] = "hung"};

START_TEST(a_size_that_fails_is_left_out_and_never_passes_as_fast) {
    Model model = flat;
    model.fault = (Fault)_i;
    model.fault_size[0] = 1;
    model.fault_size[1] = 16;
    PROBE(device, model, _i <= DO_NOTHING ? "blur=3" : NULL);
    for (uint32_t i = 0; i < device->sweep_count; i++) {
        const pxl_size_timing *size = find_size(&device->sweeps[i], 1, 16);
        ck_assert_msg(size->failure && strstr(size->failure, complaints[_i]), "%s", size->failure);
        ck_assert(size->median_us <= 0);
    }
    ck_assert_int_eq(device->sweeps[0].verdict, PXL_VERDICT_NO_EFFECT);
    if (_i != HANG)
        ck_assert(!device->failure && device->verdict == PXL_VERDICT_NO_EFFECT);
}
END_TEST

START_TEST(a_device_on_which_every_launch_fails_is_unusable) {
    PROBE(device, ((Model){.fault = (Fault)_i, .fault_place = AT_EVERY_LAUNCH}), NULL);
    ck_assert_msg(device->failure && strstr(device->failure, complaints[_i]), "%s",
                  device->failure);
    ck_assert_int_eq(device->verdict, PXL_VERDICT_INCONCLUSIVE);
}
END_TEST

START_TEST(a_driver_that_dies_while_it_loads_is_survived) {
    ck_assert_ptr_null(probe((Model){.fault = (Fault)_i, .fault_place = AT_LOAD}, NULL));
    if (!simulation)
        SKIP_MISSING(NO_DRIVER);
    ck_assert_ptr_nonnull(strstr(report->failure, complaints[_i]));
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("probe");
    TCase *tests = tcase_create("simulated");
    tcase_add_checked_fixture(tests, NULL, free_report);
    tcase_add_test(tests, a_flat_device_has_no_effect);
    tcase_add_loop_test(tests, a_sensitive_device_matters_whatever_its_events_say, TRUE_EVENTS,
                        CONSTANT_EVENTS + 1);
    tcase_add_test(tests, a_noisy_flat_device_is_inconclusive);
    tcase_add_test(tests, a_driver_that_ignores_the_size_is_named);
    tcase_add_test(tests, a_kernel_shorter_than_its_launch_is_launch_bound);
    tcase_add_test(tests, a_slow_device_is_judged_within_ten_seconds);
    tcase_add_loop_test(tests, a_size_that_fails_is_left_out_and_never_passes_as_fast, REFUSE,
                        HANG + 1);
    tcase_add_loop_test(tests, a_device_on_which_every_launch_fails_is_unusable, REFUSE, HANG + 1);
    tcase_add_loop_test(tests, a_driver_that_dies_while_it_loads_is_survived, CRASH, HANG + 1);
    suite_add_tcase(suite, tests);
    return suite;
}
