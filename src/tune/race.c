/* Whole-job timings of a few candidates against each other. */
#include <string.h>
#include <time.h>

#include "base/hash.h"
#include "measure/stream.h"
#include "tune/search.h"

enum { TIMING_NS = 2000000, MOST_REPEATS = 256, FEWEST_ROUNDS = 2, SETTLE_NS = 150000 };
enum { STREAM_TIMING_NS = 20000000 }; /* a stream has threads to start */
enum { COLD_COUNTS_BELOW_NS = 20000000 };
enum { SURE_ROUNDS = 9 }; /* the fewest that can give sure odds */

static const double LEAST_GAIN = 1.02, FAR_APART = 1.5;
/* Odds that decide, and lower ones that do where the time for more rounds is lacking. */
static const double SURE = 100, LIKELY = 20;

typedef struct Contender {
    PxCandidate *candidate;
    PxEngine *engine; /* NULL once it is out */
    PxTurns *turns;   /* in a race of streams */
    uint32_t frames;  /* in one run */
    uint32_t repeats, warm_ups;
    double fastest_ns; /* of a run */
    PxSeries time, cpu;
    const PxSeries *cost; /* one of those two */
} Contender;

typedef struct Field {
    Contender all[PX_MAX_ENTRANTS]; /* the first stays in a tie */
    uint32_t count;
    bool hurried; /* there is no time for a sure result */
    bool of_streams;
} Field;

static const char *plural(uint32_t count) {
    return count == 1 ? "" : "s";
}

static void describe_device_choice(const PxChoice *choice, PxLine text) {
    static const char *const cuts[] = {"", ", GPU then CPU", ", CPU then GPU"};
    const PxClOptions *cl = &choice->cl;
    PxLine items = "", sizes = "", longer;
    if (cl->item_pixels > 0)
        px_line_set(items, ", %u px/item%s", cl->item_pixels, cl->quads ? " in quads" : "");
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
    PxLine device = "";
    if (choice->opencl)
        describe_device_choice(choice, device);
    if (choice->together)
        px_line_set(text, "in turns: %u thread%s and %s", cpu->bands, plural(cpu->bands), device);
    else if (choice->opencl)
        px_line_set(text, "%s", device);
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
    if (a->opencl != b->opencl || a->together != b->together || a->cpu.backend != b->cpu.backend)
        return false;
    if (!a->opencl)
        return a->cpu.bands == b->cpu.bands && a->cpu.strip_rows == b->cpu.strip_rows &&
               a->cpu.copy_input == b->cpu.copy_input;
    return a->cut == b->cut && a->cl.device == b->cl.device && a->cl.transfer == b->cl.transfer &&
           a->cl.item_pixels == b->cl.item_pixels && a->cl.tiles == b->cl.tiles &&
           a->cl.quads == b->cl.quads && a->cl.no_fusion == b->cl.no_fusion &&
           same_local_sizes(&a->cl, &b->cl);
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
        const uint32_t facts[] = {step.backend, step.item_pixels,   step.item_rows,    step.quads,
                                  step.tiled,   step.local_size[0], step.local_size[1]};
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
    px_turns_destroy(contender->turns);
    px_engine_destroy(contender->engine);
    contender->turns = NULL;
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
    if (contender->turns)
        PX_TRY(px_stream_run(search->workload, contender->turns,
                             contender->repeats * contender->frames));
    for (uint32_t i = 0; !contender->turns && i < contender->repeats; i++)
        PX_TRY(px_workload_run(search->workload, contender->engine));
    const double frames = contender->frames;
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

static void start_contender(PxSearch *search, Contender *contender, bool as_stream) {
    PxCandidate *candidate = contender->candidate;
    PxLine settings;
    px_describe_choice(&candidate->choice, settings);
    px_watchdog_tell(&search->watchdog, "trying", settings);
    blame(search, candidate);
    double ns = 0, cpu_ns = 0;
    contender->repeats = 1;
    contender->frames = as_stream ? PX_STREAM_FRAMES : search->workload->batch;
    search->workload->request.options.overlap = as_stream;
    pxl_status status =
        px_workload_engine(search->workload, &candidate->choice, &contender->engine);
    search->workload->request.options.overlap = false;
    if (status == PXL_OK && as_stream)
        status = px_turns_create(contender->engine, &contender->turns);
    if (status == PXL_OK)
        status = time_once(search, contender, &ns, &cpu_ns);
    if (status != PXL_OK) {
        fail(search, contender, status);
        return;
    }
    contender->fastest_ns = ns * contender->frames;
    if (candidate->ns <= 0) { /* in case the race never ends */
        candidate->ns = ns;
        candidate->cpu_ns = cpu_ns;
    }
    if (candidate->plan == 0) {
        candidate->choice = *px_engine_choice(contender->engine);
        candidate->plan = identify_plan(contender->engine);
        candidate->redundant = is_redundant(search, candidate);
    }
    if (candidate->redundant)
        leave(search, contender);
}

/* All are timed in the same way, or a busy machine would favour those with the shorter timings. */
static void choose_repeats(Field *field) {
    Contender *const end = field->all + field->count;
    double best_ns = 0;
    for (const Contender *contender = field->all; contender < end; contender++)
        if (contender->engine && (best_ns <= 0 || contender->fastest_ns < best_ns))
            best_ns = contender->fastest_ns;
    const double timing_ns = field->of_streams ? STREAM_TIMING_NS : TIMING_NS;
    const uint32_t common = 1 + (uint32_t)PX_MIN(timing_ns / (best_ns + 1), MOST_REPEATS);
    for (Contender *contender = field->all; contender < end; contender++) {
        contender->repeats = px_repeats(common, contender->fastest_ns, best_ns);
        contender->warm_ups = !contender->turns && best_ns < COLD_COUNTS_BELOW_NS &&
                              contender->fastest_ns < PX_HOPELESS * COLD_COUNTS_BELOW_NS;
    }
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
    contender->fastest_ns = PX_MIN(contender->fastest_ns, ns * contender->frames);
}

static bool was_always_far_ahead(const Contender *winner, const Contender *loser) {
    const uint32_t rounds = PX_MIN(winner->cost->rounds, loser->cost->rounds);
    bool always = rounds >= FEWEST_ROUNDS;
    for (uint32_t i = 0; i < rounds; i++)
        always &= loser->cost->ns[i] > FAR_APART * winner->cost->ns[i];
    return always;
}

/* Whether `winner` is shown to be the faster. With `hurried`, less evidence will do. */
static bool beats(const Contender *winner, const Contender *loser, bool hurried) {
    return px_odds_slower(loser->cost, winner->cost, LEAST_GAIN) >= (hurried ? LIKELY : SURE) ||
           (hurried && was_always_far_ahead(winner, loser));
}

static bool gains_little(const Contender *rival, const Contender *other) {
    return px_odds_slower(rival->cost, other->cost, 1 / PX_TIE) >= SURE;
}

/* The fastest of those still in. With `beaten`, only of those that beat it; NULL if none does. */
static Contender *find_leader(Field *field, const Contender *beaten) {
    Contender *leader = NULL;
    for (Contender *contender = field->all; contender < field->all + field->count; contender++)
        if (contender->engine && (!beaten || beats(contender, beaten, field->hurried)) &&
            (!leader || px_median_ratio(contender->cost, leader->cost) < 1))
            leader = contender;
    return leader;
}

/* Who wins if the race ends now. NULL if none works. */
static Contender *find_winner(Field *field) {
    Contender *first = field->all;
    if (field->count == 0 || !first->engine)
        return find_leader(field, NULL);
    Contender *better = find_leader(field, first);
    return better ? better : first;
}

/* Drops those that the leader has beaten. */
static void thin_out(PxSearch *search, Field *field) {
    const Contender *leader = find_leader(field, NULL);
    for (Contender *contender = field->all; contender < field->all + field->count; contender++)
        if (contender->engine && contender != leader && beats(leader, contender, field->hurried))
            leave(search, contender);
}

/* Whether a rival of the winner may yet prove clearly faster. Past the usual number of rounds, only
 * a final waits for those that do not even seem so. */
static bool is_open(Field *field, bool is_final, uint32_t rounds) {
    const Contender *winner = find_winner(field);
    if (!winner)
        return false;
    bool open = rounds <= FEWEST_ROUNDS;
    for (const Contender *rival = field->all; rival < field->all + field->count; rival++) {
        if (!rival->engine || rival == winner)
            continue;
        const double ratio = px_median_ratio(winner->cost, rival->cost);
        if (rounds < PX_USUAL_ROUNDS)
            open |= !gains_little(rival, winner) || ratio > LEAST_GAIN;
        else
            open |= !gains_little(rival, winner) && (is_final || ratio > PX_TIE);
    }
    return open;
}

static void rescale(PxCandidate *candidate) {
    double ratio = 1, cpu_ratio = 1;
    const PxCandidate *winner = candidate;
    for (; winner->lost_to; winner = winner->lost_to) {
        ratio *= winner->ratio;
        cpu_ratio *= winner->cpu_ratio;
    }
    candidate->ns = ratio * winner->ns;
    candidate->cpu_ns = cpu_ratio * winner->cpu_ns;
}

static void record(PxSearch *search, const Field *field, const Contender *winner) {
    search->race_count++;
    for (const Contender *own = field->all; own < field->all + field->count; own++) {
        PxCandidate *candidate = own->candidate;
        candidate->race = search->race_count;
        candidate->lost_to = own == winner ? NULL : winner->candidate;
        candidate->ratio = px_median_ratio(&own->time, &winner->time);
        candidate->cpu_ratio = px_median_ratio(&own->cpu, &winner->cpu);
        candidate->settled = gains_little(own, winner);
    }
    winner->candidate->ns = px_series_median(&winner->time);
    winner->candidate->cpu_ns = px_series_median(&winner->cpu);
    for (uint32_t i = 0; i < search->candidate_count; i++)
        rescale(&search->candidates[i]);
}

static void start_field(PxSearch *search, const PxRace *race, int64_t aim, Field *field) {
    const PxWatchdog *watchdog = &search->watchdog;
    for (uint32_t i = 0; i < race->count && !watchdog->cancelled; i++) {
        PxCandidate *entrant = race->entrants[i];
        if (entrant->failure[0] != '\0' || entrant->redundant ||
            (i >= 2 && !race->of_streams && px_watchdog_now(watchdog) > aim))
            continue;
        Contender *contender = &field->all[field->count];
        *contender = (Contender){.candidate = entrant};
        contender->cost =
            watchdog->options.optimize == PXL_OPTIMIZE_CPU ? &contender->cpu : &contender->time;
        start_contender(search, contender, race->of_streams);
        field->count += contender->engine != NULL;
    }
}

static void time_round(PxSearch *search, Field *field, PxRandom *random) {
    uint8_t order[PX_MAX_ENTRANTS];
    px_shuffle(random, order, field->count);
    choose_repeats(field);
    for (uint32_t i = 0; i < field->count; i++)
        if (field->all[order[i]].engine)
            time_contender(search, &field->all[order[i]]);
}

PxCandidate *px_race_run(PxSearch *search, const PxRace *race, double share) {
    PxWatchdog *watchdog = &search->watchdog;
    const int64_t start = px_watchdog_now(watchdog);
    const int64_t aim = start + (int64_t)(share * (double)(search->until - start));
    Field field = {.of_streams = race->of_streams};
    start_field(search, race, aim, &field);

    PxRandom random = {(uint64_t)start};
    for (uint32_t round = 1; round <= PX_MAX_ROUNDS && !watchdog->cancelled; round++) {
        const int64_t before = px_watchdog_now(watchdog);
        time_round(search, &field, &random);
        const int64_t now = px_watchdog_now(watchdog);
        const uint32_t to_come = round < SURE_ROUNDS ? SURE_ROUNDS - round : 1;
        field.hurried = now + (now - before) * to_come > aim;
        if (round > FEWEST_ROUNDS)
            thin_out(search, &field);
        /* The first rounds may overrun the race's share, or the time spent on builds would be
         * wasted. */
        const int64_t until = round < PX_MIN_ROUNDS ? search->until : aim;
        if (!is_open(&field, race->is_final, round) || (round >= FEWEST_ROUNDS && now > until))
            break;
    }
    const Contender *winner = find_winner(&field);
    if (winner)
        record(search, &field, winner);
    for (uint32_t i = 0; i < field.count; i++)
        leave(search, &field.all[i]);
    px_watchdog_step(watchdog, search->device.failure);
    return winner ? winner->candidate : NULL;
}
