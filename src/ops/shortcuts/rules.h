/* The rules that find shortcuts, and what they share. */
#pragma once

#include "base/maths.h"
#include "graph/builder.h"

/* A rule is shown a node of the kernel that it is listed for. Where it applies, it adds nodes that
 * take over the planes of this one, and says so. Old nodes keep their constants, and are dropped
 * once nothing needs them. */
typedef bool PxRule(PxGraph *graph, const PxNode *node);

PxRule px_merge_earlier, px_average_before_turning, px_pick_unblended_rows, px_fill_in_place;
PxRule px_remap_packed, px_remap_plane, px_average_packed_chroma, px_convert_packed_rgb;
PxRule px_average_into_pairs, px_merge_422, px_mix_rows, px_gather_repeated_rows;

#define PX_SHORTCUT_KERNEL(id, trait) PX_DEFINE_KERNEL(id, NULL, 1, 0, trait)

/* Whether `node` runs that kernel, with constants that no hook changes. NULL is accepted. */
bool px_node_is(const PxNode *node, const char *kernel);
/* The node that makes the view's rows as they are needed, unless the view repeats them; or NULL. */
const PxNode *px_maker(const PxView *view);
/* Which of its producer's outputs a plane is. */
uint32_t px_output_index(const PxPlane *plane);
/* The rows of `inner` that lie behind those of `outer`, which shows a plane made row by row from
 * `inner`. */
PxView px_rows_behind(const PxView *outer, PxView inner);
/* Whether the view shows all the rows of its plane once, from the top. */
bool px_has_plain_rows(const PxView *view);
/* If the view is a part of a split in `ways`: the bytes that it was dealt from, and which part. */
bool px_find_split(const PxView *view, uint32_t ways, PxView *packed, uint32_t *part);

/* Adds a node with the size, constants and inputs of `model`, and no outputs. */
PxNode *px_add_like(PxGraph *graph, const PxKernel *kernel, const PxNode *model);
/* Makes `plane` the node's next output. */
void px_take_over(PxGraph *graph, PxNode *node, PxPlane *plane, uint32_t bits);

/* Restates weights that sum to 1 << shift as shares of `total`, if the rounded mean of any bytes is
 * then the same. */
bool px_restate_weights(int32_t *weights, uint32_t count, int32_t shift, int32_t total);
/* The same for a total of at most 64 that it finds. Gives the Q15 factor that divides by it, or 0.
 */
int32_t px_shrink_weights(int32_t *weights, uint32_t count, int32_t shift);
