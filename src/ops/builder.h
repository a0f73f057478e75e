/* Adds nodes and planes to a graph. Running out of memory is remembered in the graph and yields
 * harmless stand-ins, so operations check only the pointers that px_graph_alloc gives them. */
#pragma once

#include "base/arena.h"
#include "base/status.h"
#include "ops/node.h"

enum { PX_MAX_NOTES = 8 };

/* What outlives a plan: it is kept when parameters change or another back end takes over. */
typedef struct PxMemory {
    PxArena arena;
    struct {
        void *data;
        size_t bytes;
    } stage[PXL_MAX_STAGES + 2]; /* the stages, with the input's and output's around them */
    pxl_measures measures;
} PxMemory;

typedef struct PxGraph {
    PxArena *arena;
    PxMemory *memory;
    bool fuse;
    uint64_t max_pixels;

    PxNode *nodes, *last_node;
    PxPlane *planes;
    uint32_t node_count, plane_count, pass_count;
    pxl_desc input, output;
    pxl_mapping mapping;
    uint32_t decode_divisor; /* how far a decoder may shrink the input */
    const char *notes[PX_MAX_NOTES];
    uint32_t note_count;

    /* While it is being built. */
    const char *stage;
    uint32_t stage_index;
    bool out_of_memory;
    PxNode spare_node;
    PxPlane spare_plane;
} PxGraph;

/* Zeroed, or NULL. */
void *px_graph_alloc(PxGraph *graph, uint64_t count, uint64_t size);
/* The current stage's memory between frames, one piece for each stage: zeroed at first and
 * whenever it has to grow. NULL if memory runs out. */
void *px_graph_state(PxGraph *graph, size_t bytes);
void px_graph_note(PxGraph *graph, const char *format, ...) PX_PRINTF(2, 3);

PxPlane *px_add_plane(PxGraph *graph, PxRole role, uint32_t row_bytes, uint32_t height);
/* Set `group` before adding ports. */
PxNode *px_add_node(PxGraph *graph, const PxKernel *kernel, uint32_t width, uint32_t height);

/* A port with `bits` for each pixel of the node, on the rows that the call makes. */
PxPort *px_read(PxNode *node, PxView view, uint32_t bits);
/* A port on one sample for each pixel and `radius` more on every side, mirrored at the border. */
PxPort *px_read_window(PxNode *node, PxView view, uint32_t radius);
/* A new plane with `bits` for each pixel of the node. */
PxView px_write(PxGraph *graph, PxNode *node, uint32_t bits);

/* A node from one plane of bytes to another of its size; its output is px_view_of(node->out[0]). */
PxNode *px_add_filter(PxGraph *graph, const PxKernel *kernel, PxView view, uint32_t radius);

/* The node that wrote exactly these views as its outputs, in this order; else NULL. */
const PxNode *px_sole_producer(const PxView *views, uint32_t count);
