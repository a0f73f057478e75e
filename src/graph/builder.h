/* Adds nodes and planes to a graph. Running out of memory is remembered in the graph and yields
 * harmless stand-ins, so operations check only the pointers that px_graph_alloc gives them. */
#pragma once

#include "base/status.h"
#include "graph/graph.h"

/* Zeroed, or NULL. */
void *px_graph_alloc(PxGraph *graph, uint64_t count, uint64_t size);
/* The current stage's memory between frames. Asking for it declares that the stage remembers. It
 * is zeroed at first and whenever it has to grow. NULL if memory runs out. */
void *px_graph_state(PxGraph *graph, PxStateKind kind, size_t bytes);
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
