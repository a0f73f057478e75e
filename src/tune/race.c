/* Whole-job timings of a few candidates against each other. */
#include <string.h>
#include <time.h>

#include "base/hash.h"
#include "tune/search.h"

enum { TIMING_NS = 2000000, MOST_REPEATS = 256, FEWEST_ROUNDS = 2, SETTLE_NS = 150000 };
enum { COLD_COUNTS_BELOW_NS = 20000000 };

static const double LEAST_GAIN = 1.02, FAR_APART = 1.5, Z_GAIN = 2.0;

typedef struct Lane {
    PxCandidate *candidate;
    PxEngine *engine; /* NULL once it is out */
    uint32_t repeats, warm_ups;
    PxSeries time, cpu;
    const PxSeries *cost; /* one of those two */
} Lane;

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

static uint64_t identify_choice(const PxChoice *choice) {
    PxLine text;
    px_describe_choice(choice, text);
    return px_hash(PX_HASH_START + choice->cpu.backend, text, strlen(text));
}

/* Many OpenCL options change nothing for a given job. */
static uint64_t identify_plan(const PxEngine *engine) {
    const PxChoice *choice = px_engine_choice(engine);
    if (!choice->opencl)
        return identify_choice(choice);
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
    const uint64_t asked = identify_choice(choice);
    PxCandidate *candidate = search->candidates;
    for (; candidate < search->candidates + search->candidate_count; candidate++)
        if (candidate->asked == asked || identify_choice(&candidate->choice) == asked)
            return candidate;
    if (search->candidate_count == PX_MAX_CANDIDATES)
        return NULL;
    *candidate = (PxCandidate){.choice = *choice, .asked = asked};
    search->candidate_count++;
    return candidate;
}

void px_race_enter(PxRace *race, PxCandidate *candidate) {
    for (uint32_t i = 0; i < race->count; i++)
        if (race->entrants[i] == candidate)
            return;
    if (candidate && race->count < PX_MAX_LANES)
        race->entrants[race->count++] = candidate;
}

double px_cost(const PxSearch *search, const PxCandidate *candidate) {
    return search->watch.options.optimize == PXL_OPTIMIZE_CPU ? candidate->cpu_ns : candidate->ns;
}

/* Whatever goes wrong while a CPU candidate runs beside a driver is the driver's doing. */
static void blame(PxSearch *search, PxCandidate *candidate) {
    px_watch_step(&search->watch,
                  candidate->choice.opencl ? candidate->failure : search->device.failure);
}

static void leave(PxSearch *search, Lane *lane) {
    if (lane->engine)
        blame(search, lane->candidate);
    px_engine_destroy(lane->engine);
    lane->engine = NULL;
}

static void fail(PxSearch *search, Lane *lane, pxl_status status) {
    lane->candidate->status = status;
    px_line_set(lane->candidate->failure, "%s", pxl_reason());
    leave(search, lane);
}

/* A first run that is not timed brings this candidate's memory into the cache and wakes its
 * threads. Other threads' processor time is only booked once they sleep, hence the pause. */
static pxl_status time_once(PxSearch *search, Lane *lane, double *ns, double *cpu_ns) {
    const PxWatch *watch = &search->watch;

    blame(search, lane->candidate);
    const int64_t cpu_start = px_watch_cpu_time(watch);
    if (lane->warm_ups > 0)
        PX_TRY(px_rig_run(search->rig, lane->engine));
    const int64_t start = px_watch_now(watch);
    for (uint32_t i = 0; i < lane->repeats; i++)
        PX_TRY(px_rig_run(search->rig, lane->engine));
    const double frames = search->rig->batch;
    *ns = (double)(px_watch_now(watch) - start) / (frames * lane->repeats);
    if (!watch->options.clock)
        nanosleep(&(struct timespec){.tv_nsec = SETTLE_NS}, NULL);
    *cpu_ns = (double)(px_watch_cpu_time(watch) - cpu_start) /
              (frames * (lane->repeats + lane->warm_ups));
    return PXL_OK;
}

static bool is_redundant(const PxSearch *search, const PxCandidate *candidate) {
    for (const PxCandidate *other = search->candidates; other < candidate; other++)
        if (other->plan == candidate->plan && other->failure[0] == '\0')
            return true;
    return false;
}

static void start_lane(PxSearch *search, Lane *lane) {
    PxCandidate *candidate = lane->candidate;
    PxLine settings;
    px_describe_choice(&candidate->choice, settings);
    px_watch_tell(&search->watch, "trying", settings);
    blame(search, candidate);
    double ns = 0, cpu_ns = 0;
    lane->repeats = 1;
    pxl_status status = px_rig_engine(search->rig, &candidate->choice, &lane->engine);
    if (status == PXL_OK)
        status = time_once(search, lane, &ns, &cpu_ns);
    if (status != PXL_OK) {
        fail(search, lane, status);
        return;
    }
    lane->warm_ups = ns * search->rig->batch < COLD_COUNTS_BELOW_NS;
    lane->repeats += (uint32_t)PX_MIN(TIMING_NS / (ns * search->rig->batch + 1), MOST_REPEATS);
    if (candidate->plan == 0) {
        candidate->choice = *px_engine_choice(lane->engine);
        candidate->plan = identify_plan(lane->engine);
        candidate->redundant = is_redundant(search, candidate);
    }
    if (candidate->redundant)
        leave(search, lane);
}

static void time_lane(PxSearch *search, Lane *lane) {
    double ns = 0, cpu_ns = 0;
    const pxl_status status = time_once(search, lane, &ns, &cpu_ns);
    if (status != PXL_OK) {
        fail(search, lane, status);
        return;
    }
    px_series_add(&lane->time, ns);
    px_series_add(&lane->cpu, cpu_ns);
    if (lane->time.rounds < PX_MIN(lane->candidate->rounds, (uint32_t)PX_MIN_ROUNDS))
        return;
    lane->candidate->rounds = lane->time.rounds;
    lane->candidate->ns = px_series_median(&lane->time);
    lane->candidate->cpu_ns = px_series_median(&lane->cpu);
}

/* With few rounds, a wide gap in every one of them will do. */
static bool beats(const Lane *winner, const Lane *loser) {
    const uint32_t rounds = PX_MIN(winner->cost->rounds, loser->cost->rounds);
    bool always_far = rounds >= FEWEST_ROUNDS;
    for (uint32_t i = 0; i < rounds; i++)
        always_far &= loser->cost->ns[i] > FAR_APART * winner->cost->ns[i];
    return always_far || (rounds >= PX_MIN_ROUNDS &&
                          px_ratio(loser->cost, winner->cost, Z_GAIN).low > LEAST_GAIN);
}

static Lane *find_leader(Lane *lanes, uint32_t count) {
    Lane *leader = NULL;
    for (Lane *lane = lanes; lane < lanes + count; lane++)
        if (lane->engine && (!leader || px_ratio(lane->cost, leader->cost, 0).estimate < 1))
            leader = lane;
    return leader;
}

/* Drops those that the leader has beaten. Returns whether more rounds could change the result. */
static bool thin_out(PxSearch *search, Lane *lanes, uint32_t count, uint32_t rounds) {
    const Lane *leader = find_leader(lanes, count);
    bool open = leader && rounds < 3;
    for (Lane *lane = lanes; leader && lane < lanes + count; lane++) {
        if (!lane->engine || lane == leader)
            continue;
        if (rounds >= 3 && beats(leader, lane))
            leave(search, lane);
        else
            open |=
                rounds < PX_MIN_ROUNDS || px_ratio(lane->cost, leader->cost, Z_GAIN).high > 1.04;
    }
    return open;
}

static PxCandidate *pick_winner(Lane *lanes, uint32_t count) {
    const Lane *leader = find_leader(lanes, count);
    if (!leader)
        return NULL;
    return (lanes[0].engine && !beats(leader, &lanes[0]) ? &lanes[0] : leader)->candidate;
}

PxCandidate *px_race_run(PxSearch *search, const PxRace *race, double share) {
    PxWatch *watch = &search->watch;
    const int64_t start = px_watch_now(watch);
    const int64_t aim = start + (int64_t)(share * (double)(search->until - start));
    Lane lanes[PX_MAX_LANES] = {{0}};
    uint32_t count = 0;
    for (uint32_t i = 0; i < race->count && !watch->cancelled; i++) {
        PxCandidate *entrant = race->entrants[i];
        if (entrant->failure[0] != '\0' || entrant->redundant ||
            (i >= 2 && px_watch_now(watch) > aim))
            continue;
        Lane *lane = &lanes[count];
        *lane = (Lane){.candidate = entrant};
        lane->cost = watch->options.optimize == PXL_OPTIMIZE_CPU ? &lane->cpu : &lane->time;
        start_lane(search, lane);
        count += lane->engine != NULL;
    }

    uint64_t seed = search->candidate_count;
    for (uint32_t round = 1; round <= PX_MAX_ROUNDS && !watch->cancelled; round++) {
        uint8_t order[PX_MAX_LANES];
        px_shuffle(&seed, order, count);
        for (uint32_t i = 0; i < count; i++)
            if (lanes[order[i]].engine)
                time_lane(search, &lanes[order[i]]);
        /* With too few rounds, the builds would have been for nothing. */
        const int64_t until = round < PX_MIN_ROUNDS ? search->until : aim;
        if (!thin_out(search, lanes, count, round) ||
            (round >= FEWEST_ROUNDS && px_watch_now(watch) > until))
            break;
    }
    PxCandidate *winner = pick_winner(lanes, count);
    for (uint32_t i = 0; i < count; i++)
        leave(search, &lanes[i]);
    px_watch_step(watch, search->device.failure);
    return winner;
}
