/* Now and then the CPU makes a thin band of a frame that the device has made. It uses the constants
 * that the device's hooks have just set and runs no hook itself, so what stages remember is left
 * alone. */
#pragma once

#include "engine/engine.h"

enum {
    PX_SPOT_LEAST_FRAMES = 8, /* from one comparison to the next */
    PX_SPOT_MOST_FRAMES = 96,
    PX_SPOT_MARK_FRAMES = 32, /* from one marked output to the next */
    PX_SPOT_SHARE = 200       /* the device's time over that of the comparisons */
};

/* When to compare. */
typedef struct PxSpotPace {
    uint32_t frames;   /* since the latest comparison */
    int64_t device_ns; /* likewise */
    int64_t cost_ns;   /* of that comparison */
    bool is_costly;    /* a band needs a whole plane, so only the share of time counts */
} PxSpotPace;

bool px_spot_is_due(const PxSpotPace *pace);

/* A graph as it was built, before a cut or a back end changed its lists. */
typedef struct PxSpotSubject {
    const PxChain *chain;
    PxNode *const *nodes;
    const PxPlane *planes;
} PxSpotSubject;

/* Zeroed, it is not planned. */
typedef struct PxSpotCheck {
    PxArena arena;
    PxCpuPlan *plan; /* of a twin of the subject; NULL when that has to be made anew */
    PxNode **nodes;
    PxPlane *planes;
    uint32_t node_count, bands, turn;
    pxl_frame scratch;
    PxSpotPace pace;
    uint32_t unmarked_frames;
} PxSpotCheck;

/* The list of nodes lives in the graph's arena. */
pxl_status px_spot_subject(PxGraph *graph, const PxChain *chain, PxSpotSubject *subject);
/* Once it has been planned, planning for other values takes no more memory. */
pxl_status px_spot_plan(PxSpotCheck *check, const PxSpotSubject *subject, const PxRequest *request,
                        PxMemory *memory);
/* Whether the next `frames` are to have their output marked first. */
bool px_spot_wants_mark(PxSpotCheck *check, uint32_t frames);
uint32_t px_spot_next_band(const PxSpotCheck *check);
/* PXL_ERROR_DEVICE if the next band of the subject's latest frame is wrong, or of the state that it
 * wrote. That band's rows of the previous and the next state must be on the host. */
pxl_status px_spot_compare(PxSpotCheck *check, const PxSpotSubject *subject, const pxl_frame *input,
                           const pxl_frame *output);
