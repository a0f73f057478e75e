/* The quad variant, shaped for Vivante's GPUs. There one instruction loads four values or works on
 * four floats, but integer arithmetic and conversions take one for each value.
 *
 * A work-item makes a block of several rows. Each row is cut into four runs, one for each lane, and
 * is held as vectors: vector k has element k of every run. So a kernel's statements for one unit
 * serve four units at once, a neighbour is just the next vector, and since a conversion can write
 * any lane, nothing is spent on putting bytes in this order. */
#pragma once

#include "opencl/files.h"
#include "opencl/plan.h"

enum { PX_CL_LANES = 4 };

/* How a work-item holds one row of a port or of an output. */
typedef struct PxClQuadRow {
    uint32_t element; /* 1 or 2 bytes */
    uint32_t vectors; /* without the halo */
} PxClQuadRow;

PxClQuadRow px_cl_quad_input(const PxClLaunch *launch, const PxClMember *member, uint32_t port);
PxClQuadRow px_cl_quad_output(const PxClLaunch *launch, const PxClMember *member, uint32_t output);

/* The rows of a port that a call reads and the call before it did not. */
static inline uint32_t px_cl_fresh_rows(const PxPort *port) {
    return port->first_rows || port->step < 0 ? port->taps
                                              : PX_MIN((uint32_t)port->step, port->taps);
}

static inline uint32_t px_cl_held_rows(const PxClLaunch *launch, const PxPort *port) {
    return (launch->item_calls - 1) * px_cl_fresh_rows(port) + port->taps;
}

/* Gives the launch the block with the fewest instructions a pixel that fits a GC2000 and suits
 * `most_pixels` in a row. False, with the launch unchanged, if there is none. */
bool px_cl_shape_quads(const PxClPlan *plan, PxClLaunch *launch, uint32_t most_pixels);
