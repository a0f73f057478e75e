#include "measure/sweep.h"

#include <string.h>

#include "base/maths.h"

enum {
    SHORT_TIMING_NS = 150000, /* for the wall clock, with its system calls */
    LONG_TIMING_NS = 1000000, /* enough, however long it takes to start and await launches */
    TIMER_TICKS = 50,         /* for the device's timer */
    NEEDED_ROUNDS = 16,       /* for most verdicts */
    BUSY_ROUNDS = 32,
    JUDGED_EVERY = 8 /* rounds, after the usual number */
};

_Static_assert(PX_MAX_ROUNDS % JUDGED_EVERY == 0, "the last round is judged");

/* The typical gap between two timings of one size, and the share of disturbed timings, above which
 * the machine counts as busy. */
static const double BUSY_NOISE = 0.05, BUSY_SHARE = 0.1;

typedef struct Run {
    PxWatchdog *watchdog;
    PxSweep *sweep;
    const PxLauncher *launcher;
    PxSize *controlled; /* the size that the control repeats */
    PxRandom random;
    double shortest_ns, overhead_ns; /* the least in the warm-up: of a launch, and around one */
    uint32_t common_repeats;
    double event_odds, wall_odds; /* that the sizes are not all the same */
} Run;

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

static pxl_verdict judge_by(const Run *run, bool wall) {
    const PxSweep *sweep = run->sweep;
    const PxSeries *series[PX_MAX_SIZES];
    uint32_t count = 0;
    bool all = true;
    for (const PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++) {
        if (is_timed(size) && size->repeats > 0)
            series[count++] = series_of(size, wall);
        else
            all &= size->failure[0] != '\0';
    }
    const pxl_verdict verdict = px_judge(series, count, series_of(&sweep->control, wall),
                                         wall ? run->wall_odds : run->event_odds);
    return verdict == PXL_VERDICT_NO_EFFECT && !all ? PXL_VERDICT_INCONCLUSIVE : verdict;
}

/* After a complete round. */
static double odds_of_round(const Run *run, bool wall) {
    const PxSweep *sweep = run->sweep;
    const PxSeries *series[PX_MAX_SIZES + 1];
    uint32_t count = 0;
    for (const PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++)
        if (size->repeats > 0)
            series[count++] = series_of(size, wall);
    if (run->controlled->repeats > 0)
        series[count++] = series_of(&sweep->control, wall);
    return px_odds_of_round(series, count);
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
static void judge(const Run *run) {
    PxSweep *sweep = run->sweep;
    const PxLauncher *launcher = run->launcher;
    const pxl_verdict by_wall = judge_by(run, true);
    pxl_verdict by_events = judge_by(run, false);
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

/* These two follow judging, which chooses the timer. */

static bool is_often_disturbed(const PxSweep *sweep) {
    const pxl_sweep *result = &sweep->result;
    double disturbed = 0;
    uint32_t timed = 0;
    for (const PxSize *size = sweep->size; size < sweep->size + result->size_count; size++) {
        timed += is_timed(size);
        disturbed += is_timed(size) ? px_series_disturbed(series_of(size, result->wall_clock)) : 0;
    }
    return disturbed > BUSY_SHARE * timed;
}

static void measure_noise(const Run *run) {
    PxSweep *sweep = run->sweep;
    pxl_sweep *result = &sweep->result;
    result->noise = typical_gap(series_of(&sweep->control, result->wall_clock),
                                series_of(run->controlled, result->wall_clock));
    sweep->busy = result->verdict == PXL_VERDICT_INCONCLUSIVE &&
                  (result->noise > BUSY_NOISE || is_often_disturbed(sweep));
}

/* ---- Timing ---- */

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
    const bool by_wall = run->launcher->alone || times->event_ns <= 0;
    const double ns = (double)PX_MAX(by_wall ? times->wall_ns : times->event_ns, 1) / repeats;
    size->launch_ns = size->repeats > 0 ? PX_MIN(size->launch_ns, ns) : ns;
    memcpy(size->got, times->got, sizeof size->got);
    if (times->got[0] > 0 && size->asked[0] > 0 &&
        memcmp(size->got, size->asked, sizeof size->got) != 0)
        run->sweep->result.cause = PXL_FLAT_SIZE_IGNORED;
    return true;
}

/* The first launch may compile, so there is a second. */
static void warm_up(Run *run) {
    PxSweep *sweep = run->sweep;
    for (PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++) {
        PxLaunchTimes times;
        size->repeats = size->event.rounds = size->wall.rounds = 0;
        px_watchdog_tell(run->watchdog, "sweeping local sizes of", sweep->kernel);
        if (size->failure[0] != '\0' || !has_time(run, 0) || !launch(run, size, 1, &times))
            continue;
        size->repeats = 1;
        if (!launch(run, size, 1, &times))
            continue;
        const double overhead_ns = (double)(times.wall_ns - times.event_ns);
        if (!run->controlled || size->launch_ns < run->shortest_ns)
            run->shortest_ns = size->launch_ns;
        if (!run->controlled || overhead_ns < run->overhead_ns)
            run->overhead_ns = overhead_ns;
        run->controlled = run->controlled ? run->controlled : size;
    }
}

/* Enough launches for the timers at the fastest size, and no more: short timings are interrupted
 * less often, and leave time for more rounds. */
static uint32_t common_repeats(const Run *run) {
    const PxLauncher *launcher = run->launcher;
    const double for_wall = PX_MIN(PX_MAX(4 * run->overhead_ns, SHORT_TIMING_NS), LONG_TIMING_NS);
    const double target = PX_MAX(launcher->alone ? for_wall : 0,
                                 (double)launcher->device->timer_resolution_ns * TIMER_TICKS);
    return (uint32_t)PX_MIN(1 + target / run->shortest_ns, launcher->alone ? 128 : 8);
}

/* Before each round, so that a disturbed launch cannot set a size apart for good. */
static void choose_repeats(Run *run) {
    PxSweep *sweep = run->sweep;
    const double best_ns = PX_MAX(run->shortest_ns, sweep->fastest_ns);
    for (PxSize *size = sweep->size; size < sweep->size + sweep->result.size_count; size++)
        if (size->repeats > 0)
            size->repeats = px_repeats(run->common_repeats, size->launch_ns, best_ns);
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

static bool needs_more_rounds(const Run *run) {
    const pxl_sweep *result = &run->sweep->result;
    uint32_t sizes = 0;
    for (uint32_t i = 0; i < result->size_count; i++)
        sizes += run->sweep->size[i].repeats > 0;
    /* On a busy machine, the slowest size needs its chance of a few undisturbed timings. */
    if (result->verdict == PXL_VERDICT_MATTERS)
        return result->rounds < BUSY_ROUNDS && is_often_disturbed(run->sweep);
    const bool extend = sizes > 1 && !run->launcher->brief;
    return result->verdict == PXL_VERDICT_INCONCLUSIVE &&
           result->rounds < (extend ? PX_MAX_ROUNDS : PX_USUAL_ROUNDS);
}

static void time_rounds(Run *run) {
    PxSweep *sweep = run->sweep;
    pxl_sweep *result = &sweep->result;
    bool narrowed = false;
    sweep->control.event.rounds = sweep->control.wall.rounds = result->rounds = 0;
    run->common_repeats = common_repeats(run);
    for (bool more = true; more;) {
        const int64_t before = sweep->spent_ns;
        px_watchdog_tell(run->watchdog, "sweeping local sizes of", sweep->kernel);
        choose_repeats(run);
        more = time_round(run);
        if (more) {
            result->rounds++;
            run->event_odds *= odds_of_round(run, false);
            run->wall_odds *= odds_of_round(run, true);
        }
        if (more && result->rounds > PX_USUAL_ROUNDS && result->rounds % JUDGED_EVERY != 0)
            continue;
        judge(run);
        more &= needs_more_rounds(run);
        const double to_come =
            (double)(sweep->spent_ns - before) * (NEEDED_ROUNDS - (double)result->rounds);
        if (!narrowed && to_come > 0 && result->slowest_over_fastest > 2 &&
            !has_time(run, to_come)) {
            narrow(run);
            narrowed = true;
        }
    }
    measure_noise(run);
}

void px_sweep_run(PxWatchdog *watchdog, PxSweep *sweep, const PxLauncher *launcher) {
    /* The clock is the seed, so that no size is unlucky in every probe. */
    Run run = {watchdog,        sweep,
               launcher,        .random = {(uint64_t)px_watchdog_now(watchdog)},
               .event_odds = 1, .wall_odds = 1};
    warm_up(&run);
    if (run.controlled)
        time_rounds(&run);
    mark_ties(sweep);
    sweep->result.busy = sweep->busy;
    sweep->done = true;
    px_watchdog_step(watchdog, NULL);
}
