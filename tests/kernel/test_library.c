/* pxl_probe_kernel on a real driver, with the times of a model. */
#include <string.h>

#include "opencl/bare_kernel.h"
#include "opencl/user_kernel.h"
#include "probe/range.h"
#include "support/support.h"

static const char halve[] = "__kernel void halve(__global const uchar *in, __global uchar *out) {"
                            "  int i = get_global_id(1) * get_global_size(0) + get_global_id(0);"
                            "  out[i] = in[i] / 2; }";

static int64_t now_ns;
static double (*item_ns)(const uint32_t local[3]);

static int64_t model_clock(void *context, bool processor_time) {
    (void)context, (void)processor_time;
    return now_ns;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(px_cl_user_launch) __real_px_cl_user_launch, __wrap_px_cl_user_launch;
__typeof__(px_cl_bare_launch) __real_px_cl_bare_launch, __wrap_px_cl_bare_launch;

pxl_status __wrap_px_cl_user_launch(PxClUserKernel *user, const uint32_t global[3],
                                    const uint32_t local[3], uint32_t repeats, int64_t *event_ns) {
    PX_TRY(__real_px_cl_user_launch(user, global, local, 1, event_ns));
    *event_ns = (int64_t)(repeats * (double)px_items_in(global) * item_ns(local));
    now_ns += *event_ns;
    return PXL_OK;
}

/* So slow that the probe's own kernels soon use up their time. */
pxl_status __wrap_px_cl_bare_launch(PxClBareKernel *bare, const uint32_t local[2], uint32_t repeats,
                                    int64_t *event_ns) {
    PX_TRY(__real_px_cl_bare_launch(bare, local, repeats, event_ns));
    *event_ns = INT64_C(1000000000) * repeats;
    now_ns += *event_ns;
    return PXL_OK;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* NULL if there is no device. */
static pxl_probe_report *probed(pxl_kernel kernel, double (*model)(const uint32_t local[3])) {
    const pxl_tune_options options = {.budget_s = 30, .clock = model_clock};
    pxl_probe_report *report = NULL;
    item_ns = model;
    REQUIRE_OK(pxl_probe_kernel(&kernel, &options, &report));
    if (report->device_count > 0) {
        REQUIRE(report->devices->kernel->status == PXL_OK, "%s", report->devices->job_failure);
        return report;
    }
    pxl_probe_report_free(report);
    return NULL;
}

static double likes_10x10(const uint32_t local[3]) {
    return local[0] != 10 ? 200 : local[1] == 10 ? 100 : local[1] == 8 ? 102 : 150;
}

static double likes_groups(const uint32_t local[3]) {
    return px_items_in(local) > 1 ? 10 : 80;
}

static double likes_all(const uint32_t local[3]) {
    (void)local;
    return 100;
}

START_TEST(the_best_size_its_ties_and_its_bandwidth_are_found) {
    pxl_probe_report *report = probed((pxl_kernel){halve, .global_size = {100, 200}}, likes_10x10);
    if (!report)
        SKIP_MISSING("PoCL");
    const pxl_probed_device *device = report->devices;
    const pxl_sweep *sweep = device->kernel->sweep;
    ck_assert(!px_cl_is_loaded() && device->sweep_count == 3 && sweep == &device->sweeps[2]);
    ck_assert_str_eq(sweep->kernel, "halve");
    ck_assert(sweep->verdict == PXL_VERDICT_MATTERS && sweep->best[0] == 10 &&
              sweep->best[1] == 10);
    for (const pxl_size_timing *size = sweep->sizes; size < sweep->sizes + sweep->size_count;
         size++)
        ck_assert(size->ties_with_best == (size->asked[0] == 10 && size->asked[1] >= 8));
    ck_assert_uint_eq(device->kernel->bytes_moved, 40000);
    ck_assert_double_eq_tol(sweep->bytes_per_second, 2 / 100e-9, 100);
    ck_assert(device->copy_bytes_per_second > 0 && device->kernel->drivers_choice[1] > 0);
    ck_assert_uint_eq(device->kernel->trimmed_global[0], 0);
    pxl_probe_report_free(report);
}

START_TEST(the_cost_of_a_prime_size_is_measured) {
    pxl_probe_report *report = probed((pxl_kernel){halve, .global_size = {100003}}, likes_groups);
    if (!report)
        SKIP_MISSING("PoCL");
    const pxl_kernel_findings *kernel = report->devices->kernel;
    ck_assert(kernel->size_is_forced && kernel->sweep->verdict == PXL_VERDICT_INCONCLUSIVE);
    ck_assert(kernel->trimmed_global[0] == 99840 && kernel->trimmed_best[0] > 1);
    ck_assert_double_eq_tol(kernel->trimmed_speedup, 8, 0.01);
    pxl_probe_report_free(report);
}

START_TEST(a_flat_kernel_has_no_effect_in_a_process_that_has_a_driver) {
    uint32_t count = 0;
    if (px_cl_device_count(&count) != PXL_OK)
        SKIP_MISSING("PoCL");
    pxl_probe_report *report = probed((pxl_kernel){halve, .global_size = {100, 200}}, likes_all);
    ck_assert_int_gt(now_ns, 0);
    ck_assert_int_eq(report->devices->kernel->sweep->verdict, PXL_VERDICT_NO_EFFECT);
    ck_assert_int_eq(report->devices->kernel->sweep->cause, PXL_FLAT_LAUNCH_BOUND);
    pxl_probe_report_free(report);
}

SUITE(the_best_size_its_ties_and_its_bandwidth_are_found, the_cost_of_a_prime_size_is_measured,
      a_flat_kernel_has_no_effect_in_a_process_that_has_a_driver)
