/* A machine with invented timings. Work is really done, by the CPU code and by the stand-in Vivante
 * driver, but the clock moves only by what the model charges for it. So no result depends on how
 * fast or how busy the real machine is. */
#pragma once

#include <sys/types.h>

#include "noise.h"
#include "pixlane.h"

typedef enum Fault { NO_FAULT, REFUSE, DO_NOTHING, CRASH, EXIT, HANG } Fault;
typedef enum Events { TRUE_EVENTS, ZERO_EVENTS, CONSTANT_EVENTS } Events;
typedef enum Place { AT_SIZE, AT_EVERY_LAUNCH, AT_LOAD, AT_MAP_FOR_READING } Place;

enum { LAUNCH_NS = 20000, BEST_X = 8, BEST_Y = 8 };

typedef struct Model {
    int64_t cpu_ns;          /* a frame, for the best instructions on one thread */
    bool slow_blur;          /* a frame that the CPU blurs takes 4 times as long */
    double thread_gain;      /* how many times faster several threads are; 0 for no faster */
    uint32_t best_strip;     /* this strip height saves a quarter */
    double strip_factor;     /* or, if this is set, multiplies the time by it */
    Noise load;              /* on the CPU */
    double slowing;          /* the CPU's time grows by this share in each second */
    bool uncached;           /* copying the input first halves the time */
    int64_t kernel_ns;       /* a launch, beyond LAUNCH_NS */
    int64_t small_kernel_ns; /* in its place, for fewer work-items than the probe's own have */
    bool sensitive;          /* 1x1 takes 10 times as long, and BEST_X by BEST_Y half */
    uint32_t noise_percent;  /* each time varies by up to this; default 1 */
    int64_t read_back_ns;    /* a read or a map for reading */
    /* How much of the slower one's rate a stream of one kernel gains when the CPU and the device
     * take turns: 1 if they are independent, 0 if the memory is already busy, and less if they
     * collide. */
    double side_by_side;
    Events events;
    bool ignores_size, two_devices;
    const char *refused_text; /* a kernel with this in its source is too large */
    Fault fault;
    Place fault_place;
    uint32_t fault_size[2];
} Model;

/* Shared with child processes and with the driver layer. */
typedef struct Simulation {
    Model model;
    _Atomic int64_t now_ns, cpu_ns;
    _Atomic pid_t hanging; /* the process that hangs, or 0 */
    uint64_t seed;
    NoisyMachine machine;
    uint32_t loads, launches;
} Simulation;

/* Makes this process and its children use the model. NULL if the driver layer is not built, unless
 * it is not wanted. */
Simulation *simulate(Model model, bool with_device);
/* For pxl_tune_options. */
int64_t simulated_clock(void *context, bool processor_time);

static inline int64_t with_noise(Simulation *simulation, double ns) {
    simulation->seed = simulation->seed * UINT64_C(6364136223846793005) + 1;
    const double unit = (double)(simulation->seed >> 40) / (1 << 23) - 1;
    const uint32_t percent = simulation->model.noise_percent;
    return (int64_t)(ns * (1 + unit * (percent ? percent : 1) / 100));
}
