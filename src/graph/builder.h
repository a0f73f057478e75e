/* Adds nodes and planes to a graph. Running out of memory is remembered in the graph and yields
 * harmless stand-ins, so operations check only the pointers that px_graph_alloc gives them. */
#pragma once

#include "base/status.h"
#include "graph/graph.h"

/* Zeroed, or NULL. */
void *px_graph_alloc(PxGraph *graph, uint64_t count, uint64_t size);
/* Declares that the current stage's result depends on earlier frames. Asking for state does so. */
void px_graph_remember(PxGraph *graph);
/* The bytes that the current stage's hooks keep between frames; zeroed at first. */
void *px_hook_state(PxGraph *graph);
/* As many again, for a stage that measures: an isp that it implies takes the others. */
void *px_measuring_state(PxGraph *graph);
void px_graph_note(PxGraph *graph, const char *format, ...) PX_PRINTF(2, 3);

PxPlane *px_add_plane(PxGraph *graph, PxRole role, uint32_t row_bytes, uint32_t height);
/* Set `group` before adding ports. */
PxNode *px_add_node(PxGraph *graph, const PxKernel *kernel, uint32_t width, uint32_t height);

/* A port with `bits` for each pixel of the node, on the rows that the call makes. */
PxPort *px_read(PxNode *node, PxView view, uint32_t bits);
/* A port on one sample for each pixel and `radius` more on every side, mirrored at the border. */
PxPort *px_read_window(PxNode *node, PxView view, uint32_t radius);
/* A port on bytes, whose first row is read for row `top` of the node; rows outside it are clamped.
 * `top` can change without a new OpenCL build. */
PxPort *px_read_lower(PxGraph *graph, PxNode *node, PxView view, uint32_t top);
/* A new plane with `bits` for each pixel of the node. */
PxView px_write(PxGraph *graph, PxNode *node, uint32_t bits);

/* Pixels that do not change while the plan lives, and that outlive it. A device gets them once. */
PxView px_constant_plane(PxGraph *graph, const uint8_t *data, uint32_t row_bytes, uint32_t height,
                         ptrdiff_t stride);

/* The current stage's state plane `index`, below PX_MAX_STATE_PLANES, as the previous frame left
 * it; zeros where there is none. Any of the stage's nodes may read it, and one must write it. */
PxView px_read_state(PxGraph *graph, uint32_t index, uint32_t row_bytes, uint32_t height);
/* Adds an output that the next frame gets as `previous`, whose height must be the node's. A kernel
 * must not read what it has written there: a band that only needs the node's other outputs sends
 * all such rows to one place. */
void px_write_state(PxGraph *graph, PxNode *node, uint32_t bits, PxView previous);
/* The node's value is set to 1 for a frame that starts the stage's state afresh, and else to 0. */
void px_flag_first_frame(PxGraph *graph, PxNode *node, uint32_t value_index);
/* An update starts the stage's state afresh if it changes `identity`, or any state plane's size. */
void px_state_means(PxGraph *graph, uint64_t identity);
/* Lets the CPU write the stage's next state over the previous one, which halves the memory that it
 * touches. Each plane must be read only by its writer, a pixel before that pixel is written, and no
 * node may read the writer's other outputs, or rows could be made twice. */
void px_allow_state_in_place(PxGraph *graph);

/* A node from one plane of bytes to another of its size; its output is px_view_of(node->out[0]). */
PxNode *px_add_filter(PxGraph *graph, const PxKernel *kernel, PxView view, uint32_t radius);

/* The node that wrote exactly these views as its outputs, in this order; else NULL. */
const PxNode *px_sole_producer(const PxView *views, uint32_t count);
