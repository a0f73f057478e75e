/* Follows the bytes of a node's row back through merges, mirrors, a horizontal resize and splits,
 * to one row that they all come from. */
#pragma once

#include "ops/shortcuts/rules.h"

enum { PX_MAX_TRACED_TAPS = 8, PX_MAX_HOPS = 24 };

typedef enum PxHopKind {
    PX_HOP_SOURCE,
    PX_HOP_FILL,
    PX_HOP_SPLIT,
    PX_HOP_MERGE,
    PX_HOP_MIRROR,
    PX_HOP_NEAR,
    PX_HOP_FAR
} PxHopKind;

/* A view, and the node that makes it. */
typedef struct PxHop {
    PxHopKind kind;
    const PxNode *node;
    int32_t offset, last; /* the view's first byte in the row, and its last in the view */
    int32_t part;         /* which of the node's outputs it shows */
    const struct PxHop *inputs[4];
} PxHop;

typedef struct PxTrace {
    const PxNode *root;
    uint32_t width; /* of the root's output, in bytes */
    PxView source;  /* whole rows of its plane */
    uint32_t kinds; /* a bit for each kind of hop that was met */
    uint32_t taps;  /* of the resize, as it runs; else 0 */
    uint32_t hop_count;
    PxHop hops[PX_MAX_HOPS];
} PxTrace;

/* One byte of the result: the weighted mean of `count` bytes of the source's row, or with none of
 * them the level `fill`. */
typedef struct PxMean {
    uint32_t count;
    int32_t at[PX_MAX_TRACED_TAPS], weight[PX_MAX_TRACED_TAPS];
    int32_t shift, fill;
} PxMean;

/* A merge is followed as far as possible, and any other node to its own input. False if the bytes
 * come from several rows. */
bool px_trace(const PxNode *root, PxTrace *trace);
void px_trace_byte(const PxTrace *trace, uint32_t x, PxMean *mean);

/* The bytes of the source's row that are read: first to end - 1. */
typedef struct PxReach {
    int32_t first, end;
} PxReach;

/* Each of these replaces the root by one kernel, if that can do its work. */
bool px_try_box(PxGraph *graph, const PxTrace *trace);
bool px_try_gather(PxGraph *graph, const PxTrace *trace);
bool px_try_mix(PxGraph *graph, const PxTrace *trace);

/* For gather and mix, which make the row in steps from a table. */
PxNode *px_add_stepping_node(PxGraph *graph, const PxKernel *kernel, const PxTrace *trace,
                             PxReach reach);
/* Sets the period and its values from the table of steps, each of which is a pattern and windows.
 */
void px_find_regular_steps(PxNode *node);
/* Gives the offset of a pattern that equals the one at `*used`, which is kept if it is new. */
int32_t px_keep_pattern(const uint8_t *patterns, int32_t *used, int32_t bytes);
