/* From a request to the graph that any back end can run. */
#pragma once

#include "graph/builder.h"
#include "plan/parser.h"

/* Builds the graph in `arena`. Of the options it reads accept, no_fusion and max_pixels. */
pxl_status px_build_graph(PxArena *arena, PxMemory *memory, const PxChain *chain,
                          const pxl_desc *input, const pxl_pipeline_options *options,
                          PxGraph **built);

/* A graph that is built only to be looked at. */
typedef struct PxDraft {
    PxArena arena;
    PxMemory memory;
    PxChain chain;
    PxGraph *graph;
} PxDraft;

/* The draft must be freed afterwards, whether or not this succeeds. */
pxl_status px_draft_graph(PxDraft *draft, const char *stages, const pxl_desc *input,
                          const pxl_pipeline_options *options);
void px_draft_free(PxDraft *draft);

/* Converts the picture to something that `accept` allows. */
pxl_status px_fit_to_consumer(PxGraph *graph, PxPicture *picture, const pxl_accept *accept);

/* Makes the views the planes of the caller's output, drops what nothing needs, and finds the
 * barriers and passes. */
void px_bind_outputs(PxGraph *graph, const PxView *outputs, uint32_t count);
