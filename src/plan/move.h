/* Reading a chain as a move, which a JPEG's coefficients can follow without being decoded. */
#pragma once

#include "image/move.h"
#include "plan/parser.h"

/* Refuses a chain with a stage that may do more than turn, flip or crop. */
pxl_status px_check_only_moves(const PxChain *chain);

/* What `stages` do to a JPEG described by `stored`, its orientation included, and their mapping. It
 * refuses as above, and where the result would not begin on a block of the smallest size that the
 * format can have. `stages` begin with `first`, and what that crops away must stay out of the file.
 */
pxl_status px_plan_move(const char *first, const char *stages, const pxl_desc *stored,
                        const pxl_pipeline_options *options, PxMove *move, pxl_mapping *mapping);
