#include "simulation.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/cpu_features.h"
#include "cpu/cpu.h"
#include "measure/stream.h"

static Simulation *simulation;
static bool in_stream;

Simulation *simulate(Model model, bool with_device) {
    simulation =
        mmap(NULL, sizeof *simulation, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (simulation == MAP_FAILED)
        abort();
    simulation->model = model;
    simulation->now_ns = 1;
    simulation->machine = (NoisyMachine){model.load, .period_ns = 50e6};
    if (!with_device)
        return simulation;
    void *layer = dlopen(TIMINGS_LIBRARY, RTLD_NOW);
    Simulation **shared = layer ? (Simulation **)dlsym(layer, "timings_simulation") : NULL;
    if (!shared)
        return NULL;
    *shared = simulation;
    setenv("PIXLANE_OPENCL_LIBRARY", TIMINGS_LIBRARY, 1);
    /* PoCL would compile each kernel again for each local size, and wake threads for each launch.
     */
    setenv("POCL_DEVICES", model.two_devices ? "basic basic" : "basic", 1);
    return simulation;
}

/* While the driver hangs, a second passes each time that the watching parent looks. */
int64_t simulated_clock(void *context, bool processor_time) {
    (void)context;
    if (simulation->hanging && kill(simulation->hanging, 0) == 0)
        simulation->now_ns += 1000000000;
    return processor_time ? simulation->cpu_ns : simulation->now_ns;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(px_cpu_run) __real_px_cpu_run, __wrap_px_cpu_run;

void __wrap_px_cpu_run(PxCpuPlan *plan, PxThreadPool *pool, const pxl_frame *input,
                       const pxl_frame *output) {
    __real_px_cpu_run(plan, pool, input, output);
    if (!simulation || in_stream)
        return;
    const Model *model = &simulation->model;
    pxl_plan facts = {0};
    pxl_step first = {.kernel = ""};
    px_cpu_describe(plan, &facts);
    px_cpu_describe_step(plan, 0, &first);
    double ns = (double)model->cpu_ns;
    pxl_step step;
    for (uint32_t i = 0; model->slow_blur && px_cpu_describe_step(plan, i, &step); i++)
        ns *= strcmp(step.kernel, "blur") == 0 ? 4 : 1;
    ns *= facts.backend == px_best_cpu_backend() ? 1 : 3;
    if (facts.strip_rows == model->best_strip)
        ns *= model->strip_factor > 0 ? model->strip_factor : 0.75;
    ns *= model->uncached && strcmp(first.kernel, "copy") == 0 ? 0.5 : 1;
    ns /= facts.threads > 1 && model->thread_gain > 0 ? model->thread_gain : 1;
    ns *= 1 + model->slowing * (double)simulation->now_ns / 1e9;
    if (model->load != QUIET)
        ns = noisy_duration(&simulation->machine, (double)simulation->now_ns, ns);
    const int64_t charged = with_noise(simulation, ns);
    simulation->now_ns += charged;
    simulation->cpu_ns += charged * facts.threads;
}

__typeof__(px_stream_run) __real_px_stream_run, __wrap_px_stream_run;

/* One clock cannot follow work that is done side by side, so a stream is charged as a whole. */
pxl_status __wrap_px_stream_run(const PxWorkload *workload, PxTurns *turns, uint32_t count) {
    if (!simulation)
        return __real_px_stream_run(workload, turns, count);
    const int64_t start = simulation->now_ns, cpu_start = simulation->cpu_ns;
    const uint64_t seed = simulation->seed;
    const uint32_t launches = simulation->launches;
    in_stream = true;
    const pxl_status status = __real_px_stream_run(workload, turns, count);
    in_stream = false;

    const Model *model = &simulation->model;
    const double cpu = 1 / (double)model->cpu_ns;
    const double device = 1 / (double)(LAUNCH_NS + model->kernel_ns + model->read_back_ns);
    double rate = simulation->launches > launches ? device : cpu;
    if (px_turns_have_both(turns))
        rate = PX_MAX(cpu, device) + model->side_by_side * PX_MIN(cpu, device);
    simulation->seed = seed;
    const int64_t charged = with_noise(simulation, count / rate);
    simulation->now_ns = start + charged;
    simulation->cpu_ns = cpu_start + charged;
    return status;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
