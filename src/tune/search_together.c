/* The last step on a device: whether a stream goes faster if the device and the CPU take turns at
 * its frames than with either alone. All three are timed as streams. */
#include "tune/search.h"

enum { BEST_ALONE, OTHER_ALONE, TOGETHER };

bool px_together_may_win(const PxSearch *search) {
    const PxCandidate *own = search->device.best, *cpu = search->cpu_best;
    return search->workload->can_take_turns && search->options->backend == PXL_BACKEND_AUTO &&
           search->watchdog.options.optimize == PXL_OPTIMIZE_TIME && own &&
           own->choice.cut == PX_CUT_NONE && (search->best == own || search->best == cpu) &&
           PX_MAX(own->ns, cpu->ns) < PX_HOPELESS * search->best->ns;
}

/* Each way runs once to begin with, and then in two rounds at least. */
static bool has_time(const PxSearch *search, const PxCandidate *other) {
    const double round_ns = PX_STREAM_FRAMES * (2 * search->best->ns + other->ns);
    return (double)(search->until - px_watchdog_now(&search->watchdog)) > 3 * round_ns;
}

/* Times of streams are not those of single frames, so copies of the candidates run the race. */
static PxRace enter_copies(PxSearch *search, const PxCandidate *const ways[3]) {
    PxRace race = {.of_streams = true};
    for (size_t i = 0; i < PX_COUNT(search->device.streams); i++) {
        PxCandidate *copy = &search->device.streams[i];
        *copy = (PxCandidate){.choice = ways[i]->choice, .plan = search->best->plan};
        px_race_enter(&race, copy);
    }
    return race;
}

void px_race_together(PxSearch *search) {
    PxDeviceSearch *device = &search->device;
    const PxCandidate *streams = device->streams;
    /* A child that was lost in the race has left its entrants, and it is not run again. */
    if (streams->plan != 0 || search->watchdog.cancelled || !px_together_may_win(search))
        return;
    const bool cpu_leads = search->best == search->cpu_best;
    const PxCandidate *other = cpu_leads ? device->best : search->cpu_best;
    PxChoice choice = device->best->choice;
    choice.cpu = search->cpu_best->choice.cpu;
    choice.together = cpu_leads ? PX_TOGETHER_CPU_FIRST : PX_TOGETHER_GPU_FIRST;
    PxCandidate *both = px_candidate(search, &choice);
    if (!both || !has_time(search, other))
        return;

    px_line_set(both->failure, "the process was lost while it was timed");
    const PxRace race = enter_copies(search, (const PxCandidate *[]){search->best, other, both});
    if (px_workload_ready_stream(search->workload) != PXL_OK) {
        px_line_set(both->failure, "%s", pxl_reason());
        return;
    }
    const PxCandidate *winner = px_race_run(search, &race, 1);
    both->failure[0] = '\0';
    for (size_t i = 0; i < PX_COUNT(device->streams); i++)
        if (streams[i].failure[0] != '\0')
            px_line_set(both->failure, "%s", streams[i].failure);
    if (!winner || both->failure[0] != '\0' || search->watchdog.cancelled)
        return;

    /* It is put on the scale of the others by its ratio to the faster stream of one taker. */
    const PxCandidate *alone =
        &streams[streams[OTHER_ALONE].ratio < streams[BEST_ALONE].ratio ? OTHER_ALONE : BEST_ALONE];
    both->lost_to = search->best;
    both->ratio = streams[TOGETHER].ratio / alone->ratio;
    both->cpu_ratio = streams[TOGETHER].cpu_ratio / streams[BEST_ALONE].cpu_ratio;
    both->ns = both->ratio * search->best->ns;
    both->cpu_ns = both->cpu_ratio * search->best->cpu_ns;
    both->race = search->best->race;
    both->settled = streams[TOGETHER].settled;
    if (winner == &streams[TOGETHER] && both->ratio * PX_TIE < 1)
        search->together = both;
}
