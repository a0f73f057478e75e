/* A request as nodes and planes, which any back end can run. */
#pragma once

#include "base/arena.h"
#include "graph/node.h"
#include "graph/state.h"

enum { PX_MAX_NOTES = 8, PX_HOOK_BYTES = 32 };

/* The few bytes that a stage's hooks keep between frames. */
typedef struct PxHookState {
    _Alignas(8) uint8_t now[2 * PX_HOOK_BYTES]; /* for its pixels, then for its measures */
    uint8_t before[2 * PX_HOOK_BYTES]; /* the frame in hand, which the CPU may have to do again */
} PxHookState;

/* What outlives a plan: it is kept when parameters change or another back end takes over. */
struct PxMemory {
    PxArena arena; /* of the stores' blocks */
    /* By stage. The output's own conversion counts as one more. */
    PxHookState hooks[PXL_MAX_STAGES + 1];
    PxStateStore stores[PXL_MAX_STAGES];
    uint64_t frames; /* that were committed */
    pxl_measures measures;
};

struct PxGraph {
    PxArena *arena;
    PxMemory *memory;
    struct PxFileStore *files; /* see graph/files.h */
    bool fuse;
    uint64_t max_pixels;

    PxNode *nodes, *last_node;
    PxPlane *planes;
    PxStageState *states;
    uint32_t node_count, plane_count, pass_count;
    pxl_desc input, output;
    pxl_mapping mapping;
    const struct pxl_geometry *geometry; /* NULL unless no mapping is valid */
    uint32_t decode_divisor;             /* how far a decoder may shrink the input */
    bool remembers;                      /* a result depends on earlier frames */
    uint32_t first_remembering;          /* the index of the first stage that does, if any */
    uint32_t traits;                     /* every PxTrait of the stages that it runs */
    bool hooks_remember;                 /* px_hook_state was called */
    bool hooks_read_input;               /* a hook reads pixels from the caller's frame */
    uint64_t elastic_sizes;              /* a hash of the sizes that elastic nodes follow */
    const char *notes[PX_MAX_NOTES];
    uint32_t note_count;

    /* While it is being built. */
    const char *stage;
    uint32_t stage_index;   /* from 0 */
    const char *next_stage; /* its operation's name; "" after the last */
    bool elastic;           /* for the nodes that are added */
    bool out_of_memory;
    PxNode spare_node;
    PxPlane spare_plane;
};

/* Run the hooks of the nodes: `prepare` before a frame, `finish` after each pass. */
void px_graph_prepare(const PxGraph *graph, const pxl_frame *input);
void px_graph_finish(const PxGraph *graph, uint32_t pass);
