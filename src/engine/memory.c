/* Getting what the stages remember back from a device. */
#include <string.h>

#include "base/hash.h"
#include "engine/state.h"

/* A driver that has hung may wake, and then use any memory that it was given. */
void px_abandon_arena(PxArena *arena) {
    px_cl_keep_for_ever(arena->blocks);
    *arena = (PxArena){0};
}

static pxl_status fetch_state(void *context) {
    PxEngine *engine = context;
    return px_cl_fetch_state(engine->executor, &engine->memory);
}

bool px_rescue_state(PxEngine *engine) {
    PxMemory *memory = &engine->memory;
    if (engine->executor)
        (void)px_guard_run(engine->guard, fetch_state, engine);
    const bool hung = pxl_opencl_has_hung();
    if (hung)
        px_abandon_arena(&memory->arena);
    bool is_whole = true;
    for (PxStateStore *store = memory->stores; store < memory->stores + PX_COUNT(memory->stores);
         store++) {
        if (store->home == PX_STATE_ON_DEVICE)
            store->home = PX_STATE_LOST;
        is_whole &= store->home != PX_STATE_LOST || store->frame != memory->frames;
        if (hung) /* px_state_reserve then moves the state out of the driver's reach */
            store->capacity = 0;
    }
    return is_whole;
}

pxl_status px_engine_hash_state(PxEngine *engine, uint64_t *hash) {
    const PxGraph *graph = engine->current->graph;
    if (engine->executor && graph->states)
        PX_TRY(px_guard_run(engine->guard, fetch_state, engine));
    for (const PxPlane *plane = graph->planes; plane; plane = plane->next)
        if (plane->state && !plane->producer)
            *hash =
                px_hash(*hash, px_state_on_host(plane), (size_t)plane->row_bytes * plane->height);
    return PXL_OK;
}

pxl_status px_engine_reset(PxEngine *engine) {
    if (px_engine_is_busy(engine))
        return px_fail(PXL_ERROR_USAGE, "collect the submitted frames before a reset");
    memset(engine->memory.hooks, 0, sizeof engine->memory.hooks);
    engine->memory.frames++; /* a frame that left no state, so each starts afresh */
    return PXL_OK;
}
