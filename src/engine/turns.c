#include "engine/turns.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/state.h"

typedef enum Taker { CPU, DEVICE, NOBODY } Taker;

/* A frame that was submitted to the device. */
typedef struct Ride {
    bool is_over, failed;
} Ride;

struct PxTurns {
    PxEngine *engine[2]; /* by taker; one may be NULL */
    PxEngine *partner;   /* the CPU's, if it is ours */
    Taker first;         /* when both are free */

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t changed;
    uint32_t next_ticket, serving;
    bool is_busy[2];
    Ride *left_running; /* for the thread that waits, which collects it after submitting its own */
    _Atomic pxl_status failure; /* of the device */
    char reason[PX_REASON_BYTES];
};

bool px_graph_can_take_turns(const PxGraph *graph) {
    return !graph->remembers && !(graph->traits & PX_MEASURES);
}

pxl_status px_turns_create(PxEngine *engine, PxTurns **created) {
    PxTurns *turns = malloc(sizeof *turns);
    if (!turns)
        return px_out_of_memory();
    const PxChoice *choice = &engine->choice;
    *turns = (PxTurns){.first = choice->together == PX_TOGETHER_CPU_FIRST ? CPU : DEVICE,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    pxl_status status = PXL_OK;
    if (choice->opencl && choice->together)
        status = px_engine_create(&engine->request, &(PxChoice){choice->cpu}, &turns->partner);
    turns->engine[CPU] = turns->partner;
    turns->engine[choice->opencl ? DEVICE : CPU] = engine;
    if (status == PXL_OK)
        *created = turns;
    else
        px_turns_destroy(turns);
    return status;
}

void px_turns_destroy(PxTurns *turns) {
    if (!turns)
        return;
    px_engine_destroy(turns->partner);
    pthread_cond_destroy(&turns->changed);
    pthread_mutex_destroy(&turns->lock);
    free(turns);
}

/* ---- With the lock held ---- */

static bool can_take(const PxTurns *turns, Taker taker) {
    return turns->engine[taker] && !turns->is_busy[taker] && (taker == CPU || !turns->failure);
}

static Taker next_taker(const PxTurns *turns) {
    if (turns->left_running)
        return DEVICE;
    const Taker second = turns->first == CPU ? DEVICE : CPU;
    return can_take(turns, turns->first) ? turns->first : can_take(turns, second) ? second : NOBODY;
}

/* Frames are served in the order in which they came. NOBODY if the device has failed for good. */
static Taker await_taker(PxTurns *turns) {
    const uint32_t ticket = turns->next_ticket++;
    const bool survives = turns->partner && turns->partner->request.survive_device;
    while (ticket != turns->serving ||
           (next_taker(turns) == NOBODY && (survives || !turns->failure)))
        pthread_cond_wait(&turns->changed, &turns->lock);
    turns->serving++;
    pthread_cond_broadcast(&turns->changed);
    return turns->failure && !survives ? NOBODY : next_taker(turns);
}

static void set_free(PxTurns *turns, Taker taker) {
    turns->is_busy[taker] = false;
    pthread_cond_broadcast(&turns->changed);
}

/* Once the device has failed, no frame that it still had in hand is trusted. */
static void end_ride(PxTurns *turns, Ride *ride, pxl_status status) {
    if (status != PXL_OK && !turns->failure) {
        (void)snprintf(turns->reason, sizeof turns->reason, "%s", pxl_reason());
        turns->failure = status;
    }
    *ride = (Ride){true, turns->failure != PXL_OK};
    pthread_cond_broadcast(&turns->changed);
}

static void collect(PxTurns *turns, Ride *ride) {
    pthread_mutex_unlock(&turns->lock);
    const pxl_status status = px_engine_collect(turns->engine[DEVICE]);
    pthread_mutex_lock(&turns->lock);
    end_ride(turns, ride, status);
}

/* If another frame waits, this one is left running, so that their transfers and kernels overlap.
 * False if the device failed. */
static bool run_on_device(PxTurns *turns, const pxl_frame *input, pxl_frame *output) {
    PxEngine *engine = turns->engine[DEVICE];
    Ride ride = {0}, *earlier = turns->left_running;
    turns->left_running = NULL;
    pthread_mutex_unlock(&turns->lock);
    engine->puts_off_takeover = true;
    const pxl_status status = px_engine_submit(engine, input, output);
    pthread_mutex_lock(&turns->lock);
    if (status != PXL_OK)
        end_ride(turns, &ride, status);
    if (earlier)
        collect(turns, earlier);
    if (!ride.is_over && !turns->failure && turns->serving != turns->next_ticket &&
        !can_take(turns, CPU))
        turns->left_running = &ride;
    else if (!ride.is_over)
        collect(turns, &ride);
    engine->puts_off_takeover = false;
    set_free(turns, DEVICE);
    while (!ride.is_over)
        pthread_cond_wait(&turns->changed, &turns->lock);
    return !ride.failed;
}

static pxl_status run_on_either(PxTurns *turns, const pxl_frame *input, pxl_frame *output) {
    for (Taker taker; (taker = await_taker(turns)) != NOBODY;) {
        turns->is_busy[taker] = true;
        if (taker == CPU) {
            pthread_mutex_unlock(&turns->lock);
            const pxl_status status = px_engine_run(turns->engine[CPU], input, output, 1, NULL);
            pthread_mutex_lock(&turns->lock);
            set_free(turns, CPU);
            return status;
        }
        if (run_on_device(turns, input, output))
            return PXL_OK;
    }
    return px_fail(turns->failure, "%s", turns->reason);
}

/* ---- Without it ---- */

pxl_status px_turns_run(PxTurns *turns, const pxl_frame *input, pxl_frame *output) {
    /* A wrong frame is not the device's fault. */
    if (turns->engine[DEVICE])
        PX_TRY(px_engine_check_frames(turns->engine[DEVICE], input, output));
    pthread_mutex_lock(&turns->lock);
    const pxl_status status = run_on_either(turns, input, output);
    pthread_mutex_unlock(&turns->lock);
    return status;
}

bool px_turns_have_both(const PxTurns *turns) {
    return turns && turns->partner;
}

/* The engine leaves its device by itself if that fails on a frame that was run outside the turns.
 */
bool px_turns_must_settle(const PxTurns *turns) {
    return px_turns_have_both(turns) && (turns->failure || !turns->engine[DEVICE]->choice.opencl);
}

static void drop_partner(PxTurns *turns) {
    px_engine_destroy(turns->partner);
    turns->engine[CPU] = turns->partner = NULL;
}

pxl_status px_turns_settle(PxTurns *turns) {
    drop_partner(turns);
    if (!turns->failure)
        return PXL_OK;
    return px_engine_leave_device(turns->engine[DEVICE],
                                  px_fail(turns->failure, "%s", turns->reason));
}

/* Where the CPU cannot follow, the device goes on alone. */
void px_turns_follow_update(PxTurns *turns) {
    if (!px_turns_have_both(turns))
        return;
    const PxEngine *engine = turns->engine[DEVICE];
    if (!px_graph_can_take_turns(px_engine_graph(engine)) ||
        px_engine_update(turns->partner, px_engine_stages(engine)) != PXL_OK)
        drop_partner(turns);
}
