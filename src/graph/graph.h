/* From a request to the graph that any back end can run. */
#pragma once

#include "graph/parser.h"
#include "ops/builder.h"

/* Builds the graph in `arena`. Of the options it reads accept, no_fusion and max_pixels. */
pxl_status px_build_graph(PxArena *arena, PxMemory *memory, const PxChain *chain,
                          const pxl_desc *input, const pxl_pipeline_options *options,
                          PxGraph **built);

/* Converts the picture to something that `accept` allows. */
pxl_status px_fit_to_consumer(PxGraph *graph, PxPicture *picture, const pxl_accept *accept);

/* Makes the views the planes of the caller's output, drops what nothing needs, and finds the
 * barriers and passes. */
void px_close_graph(PxGraph *graph, const PxView *outputs, uint32_t count);

/* Run the hooks of the nodes: `prepare` before a frame, `finish` after each pass. */
void px_graph_prepare(const PxGraph *graph, const pxl_frame *input);
void px_graph_finish(const PxGraph *graph, uint32_t pass);
