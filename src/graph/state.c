#include <string.h>

#include "base/hash.h"
#include "base/maths.h"
#include "graph/builder.h"

/* ---- Building ---- */

static PxStageState *stage_state(PxGraph *graph) {
    if (graph->states && graph->states->stage == graph->stage_index)
        return graph->states;
    PxStageState *state = px_graph_alloc(graph, 1, sizeof *state);
    if (!state)
        return NULL;
    px_graph_remember(graph);
    *state = (PxStageState){.next = graph->states,
                            .stage = graph->stage_index,
                            .store = &graph->memory->stores[graph->stage_index],
                            .meaning = PX_HASH_START};
    return graph->states = state;
}

void px_state_means(PxGraph *graph, uint64_t identity) {
    PxStageState *state = stage_state(graph);
    if (state)
        state->meaning = px_hash(state->meaning, &identity, sizeof identity);
}

void px_allow_state_in_place(PxGraph *graph) {
    PxStageState *state = stage_state(graph);
    if (state)
        state->can_be_overwritten = true;
}

PxView px_read_state(PxGraph *graph, uint32_t index, uint32_t row_bytes, uint32_t height) {
    PxStageState *state = stage_state(graph);
    if (state && state->previous[index])
        return px_view_of(state->previous[index]);
    PxPlane *plane = px_add_plane(graph, PX_PLANE_STATE, row_bytes, height);
    /* Kernels on a device address bytes with 32-bit integers. */
    const uint64_t end = state ? state->bytes + (uint64_t)row_bytes * height : UINT64_MAX;
    graph->out_of_memory |= end > INT32_MAX;
    if (state && !graph->out_of_memory) {
        plane->state = state;
        plane->state_offset = (uint32_t)state->bytes;
        state->previous[index] = plane;
        state->bytes = px_round_up((size_t)end, PX_CACHE_LINE);
        state->meaning =
            px_hash(state->meaning, (uint32_t[]){index, row_bytes, height}, 3 * sizeof(uint32_t));
    }
    return px_view_of(plane);
}

void px_write_state(PxGraph *graph, PxNode *node, uint32_t bits, PxView previous) {
    PxPlane *plane = px_write(graph, node, bits).plane;
    plane->role = PX_PLANE_STATE;
    plane->row_bytes = previous.plane->row_bytes;
    plane->state = previous.plane->state;
    plane->state_offset = previous.plane->state_offset;
}

void px_flag_first_frame(PxGraph *graph, PxNode *node, uint32_t value_index) {
    PxStageState *state = stage_state(graph);
    PxFirstFlag *flag = px_graph_alloc(graph, 1, sizeof *flag);
    if (!state || !flag)
        return;
    *flag = (PxFirstFlag){state->flags, &node->value[value_index]};
    state->flags = flag;
}

/* ---- Running ---- */

pxl_status px_state_reserve(const PxGraph *graph) {
    for (const PxStageState *state = graph->states; state; state = state->next) {
        PxStateStore *store = state->store;
        if (state->bytes <= store->capacity)
            continue;
        /* The old blocks stay in the arena, so growth is in big steps. */
        const size_t capacity =
            px_round_up(PX_MAX(state->bytes, store->capacity / 2 * 3), PX_CACHE_LINE);
        uint8_t *blocks = px_arena_pixels(&graph->memory->arena, 2, capacity);
        if (!blocks)
            return px_out_of_memory();
        if (store->home == PX_STATE_ON_HOST && store->bytes > 0)
            memcpy(blocks + store->latest * capacity, store->block[store->latest], store->bytes);
        store->block[0] = blocks;
        store->block[1] = blocks + capacity;
        store->capacity = capacity;
    }
    return PXL_OK;
}

void px_state_begin(const PxGraph *graph, bool on_device) {
    if (!graph->states)
        return;
    for (PxStageState *state = graph->states; state; state = state->next) {
        PxStateStore *store = state->store;
        state->is_overwritten = state->can_be_overwritten && !on_device;
        const bool goes_on =
            (store->home == PX_STATE_ON_HOST || store->home == PX_STATE_ON_DEVICE) &&
            store->meaning == state->meaning && store->frame == graph->memory->frames;
        if (!goes_on) {
            store->home = PX_STATE_NOWHERE;
            if (state->bytes > 0)
                memset(store->block[store->latest], 0, state->bytes);
        }
        for (const PxFirstFlag *flag = state->flags; flag; flag = flag->next)
            *flag->value = !goes_on;
    }
    for (PxPlane *plane = graph->planes; plane; plane = plane->next)
        if (plane->state)
            plane->host = px_state_on_host(plane);
}

void px_state_commit(const PxGraph *graph, bool on_device) {
    graph->memory->frames++;
    for (const PxStageState *state = graph->states; state; state = state->next) {
        PxStateStore *store = state->store;
        store->latest ^= !state->is_overwritten;
        store->home =
            on_device && px_state_suits_device(state) ? PX_STATE_ON_DEVICE : PX_STATE_ON_HOST;
        store->bytes = state->bytes;
        store->meaning = state->meaning;
        store->frame = graph->memory->frames;
    }
}

void px_state_lose_all(PxMemory *memory) {
    for (size_t i = 0; i < PX_COUNT(memory->stores); i++)
        if (memory->stores[i].home != PX_STATE_NOWHERE)
            memory->stores[i].home = PX_STATE_LOST;
}
