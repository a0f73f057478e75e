/* From a request to the graph that any back end can run. */
#pragma once

#include "graph/builder.h"
#include "plan/parser.h"

/* Which of a chain's stages one graph runs, so that several outputs can share the first ones. A
 * graph that stops early hands its picture over as it holds it, unconverted, and the next one takes
 * it up from there. Together they give the bytes of the whole chain. */
typedef struct PxSpan {
    uint32_t begin; /* this many stages ran in earlier graphs */
    uint32_t end;   /* it stops after this many; 0 to run all and convert for the consumer */
} PxSpan;

#define PX_WHOLE_CHAIN ((PxSpan){0, 0})

/* Builds the graph in `arena`. `input` is that of the chain's first stage, whatever the span. Of
 * the options it reads accept, no_fusion, max_pixels and file_store. PXL_ERROR_UNAVAILABLE if the
 * chain cannot be cut at the span's ends. */
pxl_status px_build_graph(PxArena *arena, PxMemory *memory, const PxChain *chain, PxSpan span,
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
pxl_status px_draft_graph(PxDraft *draft, const char *stages, PxSpan span, const pxl_desc *input,
                          const pxl_pipeline_options *options);
void px_draft_free(PxDraft *draft);

/* Describes a frame whose planes are the picture's views, which it may first pack. */
pxl_status px_describe_handover(PxGraph *graph, PxPicture *picture, pxl_desc *handed);

/* The bytes that the graph's kernels read and write for one frame: a rough measure of its cost. It
 * takes memory from the graph, and is 0 if that runs out. */
uint64_t px_graph_work(PxGraph *graph);

/* Whether the stages, and the conversion after them, give the input's own bytes and measure
 * nothing.
 */
bool px_changes_nothing(const char *stages, const pxl_desc *input,
                        const pxl_pipeline_options *options);

/* Converts the picture to something that `accept` allows. */
pxl_status px_fit_to_consumer(PxGraph *graph, PxPicture *picture, const pxl_accept *accept);

/* Makes the views the planes of the caller's output, drops what nothing needs, and finds the
 * barriers and passes. */
void px_bind_outputs(PxGraph *graph, const PxView *outputs, uint32_t count);
/* Its last step, for a graph whose nodes have changed since. */
void px_place_in_passes(PxGraph *graph);
