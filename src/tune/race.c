/* Whole-job timings of a few candidates against each other. */
#include <string.h>
#include <time.h>

#include "base/hash.h"
#include "tune/search.h"

enum { TIMING_NS = 2000000, MOST_REPEATS = 256, FEWEST_ROUNDS = 2, SETTLE_NS = 150000 };
enum { COLD_COUNTS_BELOW_NS = 20000000 };

static const double LEAST_GAIN = 1.02, FAR_APART = 1.5, Z_GAIN = 2.0;

typedef struct Contender {
    PxCandidate *candidate;
    PxEngine *engine; /* NULL once it is out */
    uint32_t repeats, warm_ups;
    PxSeries time, cpu;
    const PxSeries *cost; /* one of those two */
} Contender;

static const char *plural(uint32_t count) {
    return count == 1 ? "" : "s";
}

static void describe_device_choice(const PxChoice *choice, PxLine text) {
    static const char *const cuts[] = {"", ", GPU then CPU", ", CPU then GPU"};
    const PxClOptions *cl = &choice->cl;
    PxLine items = "", sizes = "", longer;
    if (cl->item_pixels > 0)
        px_line_set(items, ", %u px/item", cl->item_pixels);
    uint32_t count = PX_CL_SIZED_KERNELS;
    while (count > 0 && cl->kernel_local[count - 1].x == 0)
        count--;
    for (uint32_t i = 0; i < PX_MAX(count, (uint32_t)(cl->local.x != 0)); i++) {
        const PxClLocalSize size = cl->kernel_local[i].x ? cl->kernel_local[i] : cl->local;
        if (size.x == 0 || size.x == PX_CL_DRIVERS_SIZE)
            px_line_set(longer, "%s %s", sizes, size.x == 0 ? "default" : "driver's");
        else
            px_line_set(longer, "%s %ux%u", sizes, size.x, size.y);
        px_line_set(sizes, "%s", longer);
    }
    const char *transfer = pxl_transfer_name(cl->transfer);
    px_line_set(text, "device %u%s%s%s%s%s%s%s%s", cl->device, cuts[choice->cut],
                transfer ? ", " : "", transfer ? transfer : "", items, cl->tiles ? ", tiles" : "",
                cl->no_fusion ? ", unfused" : "", sizes[0] ? ", local" : "", sizes);
}

void px_describe_choice(const PxChoice *choice, PxLine text) {
    const PxCpuOptions *cpu = &choice->cpu;
    if (choice->opencl)
        describe_device_choice(choice, text);
    else
        px_line_set(text, "%u thread%s, strips of %u row%s%s", cpu->bands, plural(cpu->bands),
                    cpu->strip_rows, plural(cpu->strip_rows),
                    cpu->copy_input ? ", input copied first" : "");
}

static bool same_local_sizes(const PxClOptions *a, const PxClOptions *b) {
    for (size_t i = 0; i < PX_CL_SIZED_KERNELS; i++) {
        const PxClLocalSize of_a = a->kernel_local[i].x ? a->kernel_local[i] : a->local;
        const PxClLocalSize of_b = b->kernel_local[i].x ? b->kernel_local[i] : b->local;
        if (of_a.x != of_b.x || of_a.y != of_b.y)
            return false;
    }
    return true;
}

/* A search does not vary the CPU's threads and strips while it is on a device. */
static bool same_choice(const PxChoice *a, const PxChoice *b) {
    if (a->opencl != b->opencl || a->cpu.backend != b->cpu.backend)
        return false;
    if (!a->opencl)
        return a->cpu.bands == b->cpu.bands && a->cpu.strip_rows == b->cpu.strip_rows &&
               a->cpu.copy_input == b->cpu.copy_input;
    return a->cut == b->cut && a->cl.device == b->cl.device && a->cl.transfer == b->cl.transfer &&
           a->cl.item_pixels == b->cl.item_pixels && a->cl.tiles == b->cl.tiles &&
           a->cl.no_fusion == b->cl.no_fusion && same_local_sizes(&a->cl, &b->cl);
}

/* A hash of the work that a choice came to. Many OpenCL options change nothing for a given job. */
static uint64_t identify_plan(const PxEngine *engine) {
    const PxChoice *choice = px_engine_choice(engine);
    if (!choice->opencl) {
        const PxCpuOptions *cpu = &choice->cpu;
        const uint32_t facts[] = {cpu->backend, cpu->bands, cpu->strip_rows, cpu->copy_input};
        return px_hash(PX_HASH_START, facts, sizeof facts);
    }
    pxl_plan plan;
    px_engine_describe(engine, &plan);
    uint64_t hash =
        px_hash(PX_HASH_START + choice->cl.device, &plan.transfer, sizeof plan.transfer);
    pxl_step step;
    for (uint32_t i = 0; px_engine_describe_step(engine, i, &step); i++) {
        const uint32_t facts[] = {step.backend, step.item_pixels, step.tiled, step.local_size[0],
                                  step.local_size[1]};
        hash = px_hash(px_hash(hash, step.kernel, strlen(step.kernel)), facts, sizeof facts);
    }
    return hash;
}

PxCandidate *px_candidate(PxSearch *search, const PxChoice *choice) {
    PxCandidate *candidate = search->candidates;
    for (; candidate < search->candidates + search->candidate_count; candidate++)
        if (same_choice(&candidate->asked, choice) || same_choice(&candidate->choice, choice))
            return candidate;
    if (search->candidate_count == PX_MAX_CANDIDATES)
        return NULL;
    *candidate = (PxCandidate){.choice = *choice, .asked = *choice};
    search->candidate_count++;
    return candidate;
}

void px_race_enter(PxRace *race, PxCandidate *candidate) {
    for (uint32_t i = 0; i < race->count; i++)
        if (race->entrants[i] == candidate)
            return;
    if (candidate && race->count < PX_MAX_ENTRANTS)
        race->entrants[race->count++] = candidate;
}

double px_cost(const PxSearch *search, const PxCandidate *candidate) {
    return search->watchdog.options.optimize == PXL_OPTIMIZE_CPU ? candidate->cpu_ns
                                                                 : candidate->ns;
}

/* Says who gets the blame if the process is lost now. While a CPU candidate runs, that is the
 * device, whose driver is loaded too. */
static void blame(PxSearch *search, PxCandidate *candidate) {
    px_watchdog_step(&search->watchdog,
                     candidate->choice.opencl ? candidate->failure : search->device.failure);
}

static void leave(PxSearch *search, Contender *contender) {
    if (contender->engine)
        blame(search, contender->candidate);
    px_engine_destroy(contender->engine);
    contender->engine = NULL;
}

static void fail(PxSearch *search, Contender *contender, pxl_status status) {
    contender->candidate->status = status;
    px_line_set(contender->candidate->failure, "%s", pxl_reason());
    leave(search, contender);
}

/* A first run that is not timed brings this candidate's memory into the cache and wakes its
 * threads. Other threads' processor time is only booked once they sleep, hence the pause. */
static pxl_status time_once(PxSearch *search, Contender *contender, double *ns, double *cpu_ns) {
    const PxWatchdog *watchdog = &search->watchdog;

    blame(search, contender->candidate);
    const int64_t cpu_start = px_watchdog_cpu_time(watchdog);
    if (contender->warm_ups > 0)
        PX_TRY(px_workload_run(search->workload, contender->engine));
    const int64_t start = px_watchdog_now(watchdog);
    for (uint32_t i = 0; i < contender->repeats; i++)
        PX_TRY(px_workload_run(search->workload, contender->engine));
    const double frames = search->workload->batch;
    *ns = (double)(px_watchdog_now(watchdog) - start) / (frames * contender->repeats);
    if (!watchdog->options.clock)
        nanosleep(&(struct timespec){.tv_nsec = SETTLE_NS}, NULL);
    *cpu_ns = (double)(px_watchdog_cpu_time(watchdog) - cpu_start) /
              (frames * (contender->repeats + contender->warm_ups));
    return PXL_OK;
}

static bool is_redundant(const PxSearch *search, const PxCandidate *candidate) {
    for (const PxCandidate *other = search->candidates; other < candidate; other++)
        if (other->plan == candidate->plan && other->failure[0] == '\0')
            return true;
    return false;
}

static void start_contender(PxSearch *search, Contender *contender) {
    PxCandidate *candidate = contender->candidate;
    PxLine settings;
    px_describe_choice(&candidate->choice, settings);
    px_watchdog_tell(&search->watchdog, "trying", settings);
    blame(search, candidate);
    double ns = 0, cpu_ns = 0;
    contender->repeats = 1;
    pxl_status status =
        px_workload_engine(search->workload, &candidate->choice, &contender->engine);
    if (status == PXL_OK)
        status = time_once(search, contender, &ns, &cpu_ns);
    if (status != PXL_OK) {
        fail(search, contender, status);
        return;
    }
    contender->warm_ups = ns * search->workload->batch < COLD_COUNTS_BELOW_NS;
    contender->repeats +=
        (uint32_t)PX_MIN(TIMING_NS / (ns * search->workload->batch + 1), MOST_REPEATS);
    if (candidate->plan == 0) {
        candidate->choice = *px_engine_choice(contender->engine);
        candidate->plan = identify_plan(contender->engine);
        candidate->redundant = is_redundant(search, candidate);
    }
    if (candidate->redundant)
        leave(search, contender);
}

static void time_contender(PxSearch *search, Contender *contender) {
    double ns = 0, cpu_ns = 0;
    const pxl_status status = time_once(search, contender, &ns, &cpu_ns);
    if (status != PXL_OK) {
        fail(search, contender, status);
        return;
    }
    px_series_add(&contender->time, ns);
    px_series_add(&contender->cpu, cpu_ns);
    if (contender->time.rounds < PX_MIN(contender->candidate->rounds, (uint32_t)PX_MIN_ROUNDS))
        return;
    contender->candidate->rounds = contender->time.rounds;
    contender->candidate->ns = px_series_median(&contender->time);
    contender->candidate->cpu_ns = px_series_median(&contender->cpu);
}

/* A few rounds are enough if the loser was far behind in every one of them. */
static bool beats(const Contender *winner, const Contender *loser) {
    const uint32_t rounds = PX_MIN(winner->cost->rounds, loser->cost->rounds);
    bool always_far = rounds >= FEWEST_ROUNDS;
    for (uint32_t i = 0; i < rounds; i++)
        always_far &= loser->cost->ns[i] > FAR_APART * winner->cost->ns[i];
    return always_far || (rounds >= PX_MIN_ROUNDS &&
                          px_ratio(loser->cost, winner->cost, Z_GAIN).low > LEAST_GAIN);
}

static Contender *find_leader(Contender *contenders, uint32_t count) {
    Contender *leader = NULL;
    for (Contender *contender = contenders; contender < contenders + count; contender++)
        if (contender->engine &&
            (!leader || px_ratio(contender->cost, leader->cost, 0).estimate < 1))
            leader = contender;
    return leader;
}

/* Drops those that the leader has beaten. Returns whether more rounds could change the result. */
static bool thin_out(PxSearch *search, Contender *contenders, uint32_t count, uint32_t rounds) {
    const Contender *leader = find_leader(contenders, count);
    bool open = leader && rounds < 3;
    for (Contender *contender = contenders; leader && contender < contenders + count; contender++) {
        if (!contender->engine || contender == leader)
            continue;
        if (rounds >= 3 && beats(leader, contender))
            leave(search, contender);
        else
            open |= rounds < PX_MIN_ROUNDS ||
                    px_ratio(contender->cost, leader->cost, Z_GAIN).high > 1.04;
    }
    return open;
}

static PxCandidate *pick_winner(Contender *contenders, uint32_t count) {
    const Contender *leader = find_leader(contenders, count);
    if (!leader)
        return NULL;
    return (contenders[0].engine && !beats(leader, &contenders[0]) ? &contenders[0] : leader)
        ->candidate;
}

PxCandidate *px_race_run(PxSearch *search, const PxRace *race, double share) {
    PxWatchdog *watchdog = &search->watchdog;
    const int64_t start = px_watchdog_now(watchdog);
    const int64_t aim = start + (int64_t)(share * (double)(search->until - start));
    Contender contenders[PX_MAX_ENTRANTS] = {{0}};
    uint32_t count = 0;
    for (uint32_t i = 0; i < race->count && !watchdog->cancelled; i++) {
        PxCandidate *entrant = race->entrants[i];
        if (entrant->failure[0] != '\0' || entrant->redundant ||
            (i >= 2 && px_watchdog_now(watchdog) > aim))
            continue;
        Contender *contender = &contenders[count];
        *contender = (Contender){.candidate = entrant};
        contender->cost =
            watchdog->options.optimize == PXL_OPTIMIZE_CPU ? &contender->cpu : &contender->time;
        start_contender(search, contender);
        count += contender->engine != NULL;
    }

    PxRandom random = {search->candidate_count};
    for (uint32_t round = 1; round <= PX_USUAL_ROUNDS && !watchdog->cancelled; round++) {
        uint8_t order[PX_MAX_ENTRANTS];
        px_shuffle(&random, order, count);
        for (uint32_t i = 0; i < count; i++)
            if (contenders[order[i]].engine)
                time_contender(search, &contenders[order[i]]);
        /* The first rounds may overrun the race's share, or the time spent on builds would be
         * wasted. */
        const int64_t until = round < PX_MIN_ROUNDS ? search->until : aim;
        if (!thin_out(search, contenders, count, round) ||
            (round >= FEWEST_ROUNDS && px_watchdog_now(watchdog) > until))
            break;
    }
    PxCandidate *winner = pick_winner(contenders, count);
    for (uint32_t i = 0; i < count; i++)
        leave(search, &contenders[i]);
    px_watchdog_step(watchdog, search->device.failure);
    return winner;
}
