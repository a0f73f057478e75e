#include "measure/sweep.h"

#include <string.h>

#include "base/maths.h"

enum {
    LONG_ENOUGH_NS = 1000000, /* for the wall clock, with its system calls */
    TIMER_TICKS = 50,         /* for the device's timer */
    USUAL_ROUNDS = 16
};

const char *px_sweep_failure(const PxSweep *sweep) {
    for (uint32_t i = 0; i < sweep->result.size_count; i++)
        if (sweep->size[i].failure[0] == '\0')
            return NULL;
    return sweep->size[0].failure;
}

/* ---- Judging ---- */

static const PxSeries *series_of(const PxSize *size, bool wall) {
    return wall ? &size->wall : &size->event;
}

static bool is_timed(const PxSize *size) {
    return size->failure[0] == '\0' && size->wall.rounds > 0;
}

static pxl_verdict judge_by(const PxSweep *sweep, bool wall) {
    const PxSeries *series[PX_MAX_SIZES];
    uint32_t count = 0;
    bool all = true;
    for (const PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++) {
        if (is_timed(size) && size->repeats > 0)
            series[count++] = series_of(size, wall);
        else
            all &= size->failure[0] != '\0';
    }
    const pxl_verdict verdict = px_judge(series, count, series_of(&sweep->control, wall));
    return verdict == PXL_VERDICT_NO_EFFECT && !all ? PXL_VERDICT_INCONCLUSIVE : verdict;
}

/* Sets the medians, the best size and the spread. */
static void summarise(PxSweep *sweep, bool wall) {
    pxl_sweep *result = &sweep->result;
    double slowest = 0, best = 0;
    sweep->fastest_ns = 0;
    for (PxSize *size = sweep->size; size < sweep->size + result->size_count; size++) {
        size->median_ns = 0;
        if (!is_timed(size))
            continue;
        const double ns = size->median_ns = px_series_median(series_of(size, wall));
        slowest = PX_MAX(slowest, ns);
        sweep->fastest_ns = sweep->fastest_ns > 0 ? PX_MIN(sweep->fastest_ns, ns) : ns;
        if (size->asked[0] > 0 && (best <= 0 || ns < best)) {
            best = ns;
            result->best[0] = size->asked[0];
            result->best[1] = size->asked[1];
            result->best_z = size->asked[2];
        }
    }
    result->wall_clock = wall;
    result->slowest_over_fastest = slowest > 0 ? slowest / sweep->fastest_ns : 0;
}

/* A launch takes some time, and no more than the wait for it. */
static bool events_are_possible(const PxSweep *sweep, const PxClDeviceInfo *device) {
    for (const PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++) {
        const double event = px_series_median(&size->event);
        const double most = 1.1 * px_series_median(&size->wall) + device->timer_resolution_ns;
        if (is_timed(size) && (event <= 1 || event > most))
            return false;
    }
    return true;
}

/* Event times are the finer measure, but where the wall clock contradicts them it is believed. */
static void judge(PxSweep *sweep, const PxLauncher *launcher) {
    const pxl_verdict by_wall = judge_by(sweep, true);
    pxl_verdict by_events = judge_by(sweep, false);
    summarise(sweep, false);
    const double event_spread = sweep->result.slowest_over_fastest;
    summarise(sweep, true);
    const double wall_spread = sweep->result.slowest_over_fastest;
    const bool too_flat = by_events == PXL_VERDICT_NO_EFFECT || wall_spread > 2 * event_spread;
    sweep->result.verdict = by_wall;
    if (!events_are_possible(sweep, launcher->device) ||
        (too_flat && by_wall == PXL_VERDICT_MATTERS) ||
        (by_events == PXL_VERDICT_MATTERS && by_wall == PXL_VERDICT_NO_EFFECT && launcher->alone))
        return;
    if (by_events == PXL_VERDICT_NO_EFFECT && wall_spread > 1.25)
        by_events = PXL_VERDICT_INCONCLUSIVE;
    summarise(sweep, false);
    sweep->result.verdict = by_events;
}

/* A size ties with the best if it is within 5% of it, or if enough rounds cannot part them. */
static void mark_ties(PxSweep *sweep) {
    const pxl_sweep *result = &sweep->result;
    const uint32_t asked[3] = {result->best[0], result->best[1], result->best_z};
    PxSize *const end = sweep->size + result->size_count;
    const PxSize *best = sweep->size;
    while (best < end && memcmp(best->asked, asked, sizeof asked) != 0)
        best++;
    for (PxSize *size = sweep->size; best < end && size < end; size++) {
        const PxRatio ratio =
            px_ratio(series_of(size, result->wall_clock), series_of(best, result->wall_clock), 2.5);
        size->ties_with_best =
            is_timed(size) &&
            (ratio.estimate < 1.05 || (size->wall.rounds >= PX_MIN_ROUNDS && ratio.low <= 1));
    }
}

static double typical_gap(const PxSeries *a, const PxSeries *b) {
    PxSeries ratios = {0};
    for (uint32_t i = 0; i < PX_MIN(a->rounds, b->rounds); i++)
        px_series_add(&ratios, PX_MAX(a->ns[i], b->ns[i]) / PX_MIN(a->ns[i], b->ns[i]));
    return ratios.rounds > 0 ? px_series_median(&ratios) - 1 : 0;
}

/* ---- Timing ---- */

typedef struct Run {
    PxWatchdog *watchdog;
    PxSweep *sweep;
    const PxLauncher *launcher;
    PxSize *controlled; /* the size that the control repeats */
    PxRandom random;
} Run;

static bool has_time(const Run *run, double ns) {
    const PxLauncher *launcher = run->launcher;
    return !run->watchdog->cancelled &&
           (double)run->sweep->spent_ns + ns < (double)launcher->budget_ns &&
           (launcher->until == 0 ||
            (double)px_watchdog_now(run->watchdog) + ns < (double)launcher->until);
}

static bool launch(Run *run, PxSize *size, uint32_t repeats, PxLaunchTimes *times) {
    *times = (PxLaunchTimes){0};
    px_watchdog_step(run->watchdog, size->failure);
    const int64_t start = px_watchdog_now(run->watchdog);
    const pxl_status status = run->launcher->launch(run->launcher->context, size, repeats, times);
    size->cost_ns = px_watchdog_now(run->watchdog) - start;
    if (size->repeats > 0)
        run->sweep->spent_ns += size->cost_ns;
    if (status != PXL_OK) {
        px_line_set(size->failure, "%s", pxl_reason());
        size->repeats = 0;
        return false;
    }
    memcpy(size->got, times->got, sizeof size->got);
    if (times->got[0] > 0 && size->asked[0] > 0 &&
        memcmp(size->got, size->asked, sizeof size->got) != 0)
        run->sweep->result.cause = PXL_FLAT_SIZE_IGNORED;
    return true;
}

/* The first launch may compile, so the second gives the estimate. Returns the shortest. */
static double warm_up(Run *run) {
    PxSweep *sweep = run->sweep;
    double shortest = LONG_ENOUGH_NS;
    for (PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++) {
        PxLaunchTimes times;
        size->repeats = size->event.rounds = size->wall.rounds = 0;
        px_watchdog_tell(run->watchdog, "sweeping local sizes of", sweep->kernel);
        if (size->failure[0] != '\0' || !has_time(run, 0) || !launch(run, size, 1, &times))
            continue;
        size->repeats = 1;
        if (!launch(run, size, 1, &times))
            continue;
        const bool by_wall = run->launcher->alone || times.event_ns <= 0;
        size->launch_ns = (double)PX_MAX(by_wall ? times.wall_ns : times.event_ns, 1);
        shortest = PX_MIN(shortest, size->launch_ns);
        run->controlled = run->controlled ? run->controlled : size;
    }
    return shortest;
}

/* Sizes that are anywhere near each other get the same number of repeats, and so the same share of
 * a timing's fixed cost. */
static void choose_repeats(Run *run, double shortest_ns) {
    const PxLauncher *launcher = run->launcher;
    const double target = PX_MAX(launcher->alone ? LONG_ENOUGH_NS : 0,
                                 (double)launcher->device->timer_resolution_ns * TIMER_TICKS);
    const uint32_t common = (uint32_t)PX_MIN(1 + target / shortest_ns, launcher->alone ? 128 : 8);
    PxSweep *sweep = run->sweep;
    for (PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++) {
        size->repeats *= common;
        while (size->repeats > 1 && size->repeats * size->launch_ns > 8 * target)
            size->repeats = (size->repeats + 3) / 4;
    }
}

static bool time_round(Run *run) {
    PxSweep *sweep = run->sweep;
    const uint32_t count = sweep->result.size_count;
    uint8_t order[PX_MAX_SIZES + 1];
    px_shuffle(&run->random, order, count + 1);
    for (uint32_t i = 0; i <= count; i++) {
        PxSize *size = order[i] == count ? run->controlled : &sweep->size[order[i]];
        PxSize *record = order[i] == count ? &sweep->control : size;
        PxLaunchTimes times;
        if (size->repeats == 0)
            continue;
        /* The margin is for a busy machine. */
        if (!has_time(run, 1.5 * (double)size->cost_ns + 0.02 * (double)sweep->spent_ns))
            return false;
        if (!launch(run, size, size->repeats, &times))
            continue;
        px_series_add(&record->event, (double)times.event_ns / size->repeats);
        px_series_add(&record->wall, (double)times.wall_ns / size->repeats);
    }
    return true;
}

/* Where time is short and the spread is wide, it goes to the sizes that can settle the verdict: the
 * extremes, and 1x1, which is usually one of them whatever a single round says. */
static void narrow(Run *run) {
    PxSweep *sweep = run->sweep;
    PxSize *const end = sweep->size + sweep->result.size_count;
    for (PxSize *size = sweep->size + 2; size < end; size++) {
        uint32_t faster = 0, slower = 0;
        for (const PxSize *other = sweep->size; other < end; other++) {
            faster += is_timed(other) && other->median_ns < size->median_ns;
            slower += is_timed(other) && other->median_ns > size->median_ns;
        }
        if (faster >= 3 && slower >= 1 && size != run->controlled)
            size->repeats = 0;
    }
}

static void time_rounds(Run *run) {
    PxSweep *sweep = run->sweep;
    pxl_sweep *result = &sweep->result;
    bool narrowed = false;
    sweep->control.event.rounds = sweep->control.wall.rounds = result->rounds = 0;
    for (bool more = true; more;) {
        const int64_t before = sweep->spent_ns;
        px_watchdog_tell(run->watchdog, "sweeping local sizes of", sweep->kernel);
        more = time_round(run);
        result->rounds += more;
        judge(sweep, run->launcher);
        more &= result->rounds < PX_MAX_ROUNDS && result->verdict == PXL_VERDICT_INCONCLUSIVE;
        const double to_come =
            (double)(sweep->spent_ns - before) * (USUAL_ROUNDS - (double)result->rounds);
        if (!narrowed && result->slowest_over_fastest > 2 && !has_time(run, to_come)) {
            narrow(run);
            narrowed = true;
        }
    }
    result->noise = typical_gap(series_of(&sweep->control, result->wall_clock),
                                series_of(run->controlled, result->wall_clock));
}

void px_sweep_run(PxWatchdog *watchdog, PxSweep *sweep, const PxLauncher *launcher) {
    Run run = {watchdog, sweep, launcher};
    choose_repeats(&run, warm_up(&run));
    if (run.controlled)
        time_rounds(&run);
    mark_ties(sweep);
    sweep->result.busy = sweep->busy;
    sweep->done = true;
    px_watchdog_step(watchdog, NULL);
}
