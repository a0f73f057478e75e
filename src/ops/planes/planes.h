/* Nodes that several operations are built from. */
#pragma once

#include "graph/builder.h"

PxView px_copy(PxGraph *graph, PxView view);
/* Output row y is the view's rows[y]. The table lives as long as the graph. */
PxView px_pick_rows(PxGraph *graph, PxView view, uint32_t height, const int32_t *rows);
PxView px_constant(PxGraph *graph, uint8_t value, uint32_t row_bytes, uint32_t height);

/* Deals the bytes of each row out to 2, 3 or 4 planes. */
void px_split(PxGraph *graph, PxView view, uint32_t ways, PxView *parts);
/* The reverse. A part that is one byte shorter than the longest repeats its last. */
PxView px_merge(PxGraph *graph, const PxView *parts, uint32_t ways);

/* gain * v + offset, rounded and clamped; |gain| <= 32 and |offset| <= 8000. */
PxView px_levels(PxGraph *graph, PxView view, double gain, double offset);
/* `table` has 256 entries and lives as long as the graph. */
PxView px_lookup(PxGraph *graph, PxView view, const uint8_t *table);

/* Output row y mixes the view's rows first_rows[y] and the next, clamped, by weights[2 * y] and
 * weights[2 * y + 1], which sum to 256. The tables live as long as the graph. */
PxView px_blend_rows(PxGraph *graph, PxView view, uint32_t height, const int32_t *first_rows,
                     const int16_t *weights);

enum { PX_SHAPE_WAYS };
