/* The last races of a search. They settle what the earlier ones left open, and give the report's
 * leading figures from one race. */
#include "tune/search.h"

/* Each holds its buffers at the same time, and a board's GPU has little memory. */
enum { MOST_FINALISTS = 6 };

static bool can_challenge(const PxSearch *search, const PxDeviceSearch *device,
                          const PxCandidate *rival) {
    const PxChoice *choice = &rival->choice;
    if (rival == search->best || rival->ns <= 0 || rival->redundant || rival->failure[0] != '\0' ||
        px_cost(search, rival) > PX_HOPELESS * px_cost(search, search->best))
        return false;
    if (choice->opencl)
        return device && !choice->together && choice->cl.device == device->index;
    return search->options->backend != PXL_BACKEND_OPENCL || !search->best->choice.opencl;
}

static bool has_entered(const PxRace *race, const PxCandidate *candidate) {
    for (uint32_t i = 0; i < race->count; i++)
        if (race->entrants[i] == candidate)
            return true;
    return false;
}

/* The fastest that is not in the race; NULL if there is none. */
static PxCandidate *next_rival(PxSearch *search, const PxDeviceSearch *device, const PxRace *race) {
    PxCandidate *next = NULL;
    for (uint32_t i = 0; i < search->candidate_count; i++) {
        PxCandidate *rival = &search->candidates[i];
        if (can_challenge(search, device, rival) && !has_entered(race, rival) &&
            (!next || px_cost(search, rival) < px_cost(search, next)))
            next = rival;
    }
    return next;
}

static PxRace choose_finalists(PxSearch *search, const PxDeviceSearch *device) {
    PxRace race = {1, {search->best}, .is_final = true};
    px_race_enter(&race, next_rival(search, device, &race));
    if (can_challenge(search, device, search->standard))
        px_race_enter(&race, search->standard);
    while (race.count < MOST_FINALISTS && next_rival(search, device, &race))
        px_race_enter(&race, next_rival(search, device, &race));
    return race;
}

/* Too short a race would replace good figures with poor ones. */
static bool has_time_for(const PxSearch *search, const PxRace *race) {
    double round_ns = 0;
    for (uint32_t i = 0; i < race->count; i++)
        round_ns += race->entrants[i]->ns * search->workload->batch;
    const int64_t left = search->until - px_watchdog_now(&search->watchdog);
    return (double)left > 2 * PX_MIN_ROUNDS * round_ns;
}

void px_run_finals(PxSearch *search, const PxDeviceSearch *device) {
    for (bool due = device || search->best != search->final_winner; !search->watchdog.cancelled;
         due = false) {
        PxRace race = choose_finalists(search, device);
        while (race.count > 1 && !has_time_for(search, &race))
            race.count--;
        if (race.count < 2 ||
            (!due && px_cost(search, search->best) <= PX_TIE * px_cost(search, race.entrants[1])))
            return;
        PxCandidate *winner = px_race_run(search, &race, 1);
        search->best = winner ? winner : search->cpu_best;
        search->final_winner = winner;
        if (!winner)
            return;
        if (!winner->choice.opencl)
            search->cpu_best = winner;
    }
}
