/* Whole sweeps, with their warm-up and stopping rule, on invented noise and on recorded timings. */
#include <string.h>

#include "measure/sweep.h"
#include "noise.h"
#include "support/support.h"

enum { SIZES = 13, TRIALS = TEST_SANITISED ? 10 : 40, KERNEL_NS = 2300000, OVERHEAD_NS = 50000 };

static const char *const under_load[] = {"setsid-compute", "setsid-memory", "eight-loops", "bursty",
                                         "compilers"};

typedef struct Device {
    NoisyMachine machine;
    Recording *recording; /* in place of the machine, or NULL */
    double kernel_ns;
    double effect;   /* one size takes this many times as long as the rest */
    uint32_t odd;    /* its width */
    double stall_ns; /* added to each launch of that size in the warm-up */
    uint32_t odd_launches;
    int64_t now_ns;
} Device;

typedef struct Tally {
    uint32_t matters, no_effect, busy;
} Tally;

static PxSweep sweep;
static Recording recording;

static int64_t read_clock(void *device, bool processor_time) {
    (void)processor_time;
    return ((Device *)device)->now_ns;
}

static pxl_status launch(void *context, const PxSize *size, uint32_t repeats,
                         PxLaunchTimes *times) {
    Device *device = context;
    const bool odd = size->asked[0] == device->odd;
    const double factor = odd ? device->effect : 1;
    double event_ns = 0, overhead_ns = OVERHEAD_NS;
    if (device->recording) {
        const RecordedTiming timing = recording_next(device->recording, repeats);
        event_ns = factor * timing.event_ns;
        overhead_ns = timing.wall_ns - timing.event_ns;
    } else {
        event_ns = noisy_duration(&device->machine, (double)device->now_ns,
                                  factor * repeats * device->kernel_ns);
    }
    event_ns += odd && device->odd_launches++ < 2 ? device->stall_ns : 0;
    times->event_ns = (int64_t)event_ns;
    times->wall_ns = (int64_t)(event_ns + overhead_ns);
    device->now_ns += times->wall_ns;
    return PXL_OK;
}

/* With the budget that one of the probe's own kernels has by default. */
static void run_sweep(Device device, uint32_t trial) {
    device.machine.random.state = trial;
    /* Periods from a fraction of a round to several rounds, with a whole round among them. */
    device.machine.period_ns = (1 + trial % 20) * 0.2 * (SIZES + 1) * 1.43 * device.kernel_ns;
    device.odd = 2 + trial % (SIZES - 1);
    device.now_ns = 1 + trial;
    if (device.recording)
        device.recording->next = 37 * trial;
    memset(&sweep, 0, sizeof sweep);
    for (sweep.result.size_count = 0; sweep.result.size_count < SIZES; sweep.result.size_count++)
        sweep.size[sweep.result.size_count].asked[0] = 1 + sweep.result.size_count;

    PxWatchdog *watchdog = NULL;
    const pxl_tune_options options = {.clock = read_clock, .context = &device};
    REQUIRE_OK(px_watchdog_create(&options, 10, sizeof *watchdog, &watchdog));
    px_sweep_run(watchdog, &sweep,
                 &(PxLauncher){launch, &device, &(PxClDeviceInfo){.timer_resolution_ns = 1},
                               .alone = true, .budget_ns = 5000000000});
    px_watchdog_destroy(watchdog);
}

static Tally run_trials(Device device) {
    Tally tally = {0};
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        run_sweep(device, trial);
        tally.matters += sweep.result.verdict == PXL_VERDICT_MATTERS;
        tally.no_effect += sweep.result.verdict == PXL_VERDICT_NO_EFFECT;
        tally.busy += sweep.result.busy;
        REQUIRE(!sweep.result.busy || sweep.result.verdict == PXL_VERDICT_INCONCLUSIVE,
                "a verdict was blamed on a busy machine");
    }
    return tally;
}

static Device invented(Noise noise, double effect) {
    return (Device){.machine = {noise}, .kernel_ns = KERNEL_NS, .effect = effect};
}

static Device recorded(const char *name, double effect) {
    recording_read(&recording, name);
    ck_assert_uint_gt(recording.count, 100);
    return (Device){.recording = &recording, .effect = effect};
}

/* The invented kinds of load, and then the recorded ones. */
enum { LOADS = NOISE_COUNT + PX_COUNT(under_load) };

static Device loaded(uint32_t load, double effect) {
    return load < NOISE_COUNT ? invented((Noise)load, effect)
                              : recorded(under_load[load - NOISE_COUNT], effect);
}

START_TEST(a_flat_device_has_no_effect_or_the_machine_is_called_busy) {
    const Tally tally = run_trials(loaded((uint32_t)_i, 1));
    ck_assert_uint_eq(tally.matters, 0);
    ck_assert_uint_eq(tally.no_effect + tally.busy, TRIALS);
}
END_TEST

START_TEST(an_idle_flat_device_has_no_effect) {
    const Device device = _i == 0 ? invented(QUIET, 1) : recorded("idle", 1);
    ck_assert_uint_ge(run_trials(device).no_effect, TRIALS * 9 / 10);
}
END_TEST

START_TEST(load_does_not_hide_a_large_effect) {
    ck_assert_uint_ge(run_trials(loaded((uint32_t)_i, 7)).matters, TRIALS * 9 / 10);
}
END_TEST

START_TEST(load_does_not_pass_a_small_effect_as_none) {
    const Tally tally = run_trials(loaded((uint32_t)_i, 1.12));
    ck_assert_uint_eq(tally.no_effect, 0);
    ck_assert(_i != QUIET || tally.matters == TRIALS);
}
END_TEST

START_TEST(a_time_slice_does_not_enlarge_a_slight_effect) {
    Device device = invented(TIME_SLICED, 1.03);
    device.kernel_ns = SLICE_NS / 1.02;
    ck_assert_uint_eq(run_trials(device).matters, 0);
}
END_TEST

START_TEST(a_disturbed_warm_up_does_not_set_a_size_apart) {
    Device device = invented(QUIET, 1);
    device.kernel_ns = _i ? 5000 : KERNEL_NS;
    device.stall_ns = 20e6;
    run_sweep(device, 0);
    ck_assert_int_eq(sweep.result.verdict, PXL_VERDICT_NO_EFFECT);
    for (uint32_t i = 1; i < SIZES; i++)
        ck_assert_uint_eq(sweep.size[i].repeats, sweep.size[0].repeats);
    ck_assert_int_eq(sweep.size[0].repeats > 1, _i);
}
END_TEST

START_TEST(an_effect_at_the_margin_is_not_blamed_on_a_busy_machine) {
    const Tally tally = run_trials(invented(QUIET, 1.05));
    ck_assert_uint_eq(tally.busy + tally.matters, 0);
    ck_assert_uint_le(tally.no_effect, TRIALS / 4);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("sweep");
    TCase *tests = tcase_create("noise");
    tcase_add_loop_test(tests, a_flat_device_has_no_effect_or_the_machine_is_called_busy, 0, LOADS);
    tcase_add_loop_test(tests, an_idle_flat_device_has_no_effect, 0, 2);
    tcase_add_loop_test(tests, load_does_not_hide_a_large_effect, 0, LOADS);
    tcase_add_loop_test(tests, load_does_not_pass_a_small_effect_as_none, 0, LOADS);
    tcase_add_test(tests, a_time_slice_does_not_enlarge_a_slight_effect);
    tcase_add_loop_test(tests, a_disturbed_warm_up_does_not_set_a_size_apart, 0, 2);
    tcase_add_test(tests, an_effect_at_the_margin_is_not_blamed_on_a_busy_machine);
    suite_add_tcase(suite, tests);
    return suite;
}
