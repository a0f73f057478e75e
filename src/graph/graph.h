/* A request as nodes and planes, which any back end can run. */
#pragma once

#include "base/arena.h"
#include "graph/node.h"

enum { PX_MAX_NOTES = 8 };

/* A stage can keep two things between frames. The balance is apart because any stage may have isp
 * applied to its input and still need state of its own. */
typedef enum PxStateKind { PX_STATE_OWN, PX_STATE_BALANCE, PX_STATE_KINDS } PxStateKind;

typedef struct PxState {
    void *data;
    size_t bytes;
} PxState;

/* What outlives a plan: it is kept when parameters change or another back end takes over. */
typedef struct PxMemory {
    PxArena arena;
    /* By stage and then kind. The output's own conversion counts as one more stage. */
    PxState states[(PXL_MAX_STAGES + 1) * PX_STATE_KINDS];
    pxl_measures measures;
} PxMemory;

typedef struct PxGraph {
    PxArena *arena;
    PxMemory *memory;
    struct PxFileStore *files; /* see graph/files.h */
    bool fuse;
    uint64_t max_pixels;

    PxNode *nodes, *last_node;
    PxPlane *planes;
    uint32_t node_count, plane_count, pass_count;
    pxl_desc input, output;
    pxl_mapping mapping;
    uint32_t decode_divisor;    /* how far a decoder may shrink the input */
    bool remembers;             /* a result depends on earlier frames */
    uint32_t first_remembering; /* the index of the first stage that does, if any */
    uint32_t traits;            /* every PxTrait of the stages that it runs */
    bool hooks_read_input;      /* a hook reads pixels from the caller's frame */
    const char *notes[PX_MAX_NOTES];
    uint32_t note_count;

    /* While it is being built. */
    const char *stage;
    uint32_t stage_index; /* from 0 */
    bool out_of_memory;
    PxNode spare_node;
    PxPlane spare_plane;
} PxGraph;

/* Run the hooks of the nodes: `prepare` before a frame, `finish` after each pass. */
void px_graph_prepare(const PxGraph *graph, const pxl_frame *input);
void px_graph_finish(const PxGraph *graph, uint32_t pass);
