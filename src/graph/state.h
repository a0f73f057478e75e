/* State planes: pixels that a stage carries from one frame to the next. A stage's planes lie in one
 * block, of which there are two. A frame reads one and writes the other, so it can be done again
 * until it is committed. */
#pragma once

#include "graph/node.h"

enum { PX_MAX_STATE_PLANES = 12 }; /* of one stage */

typedef struct PxGraph PxGraph;
typedef struct PxMemory PxMemory;

/* Where a stage's latest state is. */
typedef enum PxStateHome {
    PX_STATE_NOWHERE,
    PX_STATE_ON_HOST,
    PX_STATE_ON_DEVICE,
    PX_STATE_LOST /* with a device that failed */
} PxStateHome;

/* The part that outlives plans. An executor for a device has two buffers that match the blocks. */
typedef struct PxStateStore {
    uint8_t *block[2];
    size_t capacity; /* of each */
    uint32_t latest; /* the block that the previous frame wrote */
    PxStateHome home;
    /* Of the latest state. */
    size_t bytes;
    uint64_t meaning, frame;
} PxStateStore;

typedef struct PxFirstFlag {
    struct PxFirstFlag *next;
    int32_t *value;
} PxFirstFlag;

/* A stage's state as one graph has it. */
struct PxStageState {
    PxStageState *next;
    uint32_t stage;
    PxStateStore *store;
    size_t bytes;
    uint64_t meaning; /* a hash of the planes' sizes and of what the stage declared */
    PxPlane *previous[PX_MAX_STATE_PLANES];
    PxFirstFlag *flags;
    bool on_host; /* the CPU's side of a cut uses it, so it cannot stay on the device */
    bool can_be_overwritten, is_overwritten; /* the second in the frame in hand */
};

static inline bool px_state_suits_device(const PxStageState *state) {
    return !state->on_host && state->bytes > 0;
}

/* The block that a state plane lies in during the frame in hand. */
static inline uint32_t px_state_block(const PxPlane *plane) {
    return plane->state->store->latest ^ (plane->producer && !plane->state->is_overwritten);
}

static inline uint8_t *px_state_on_host(const PxPlane *plane) {
    return plane->state->store->block[px_state_block(plane)] + plane->state_offset;
}

/* Makes the blocks large enough for the graph, and keeps what they hold. */
pxl_status px_state_reserve(const PxGraph *graph);
/* Before a frame: starts afresh each state that the previous frame did not leave, and sets the
 * planes' `host` and the first-frame flags. Only a frame `on_device` may have to be done again. */
void px_state_begin(const PxGraph *graph, bool on_device);
/* After a frame that is known to be good: what it wrote becomes the latest state. */
void px_state_commit(const PxGraph *graph, bool on_device);
/* For when wrong pixels may have got into the state. */
void px_state_lose_all(PxMemory *memory);
