/* Fetches the rows that a kernel's next call adds to its taps, so that they arrive while other
 * kernels run. Only x86 does this: a Cortex-A9's cache is too small, and has vec_prefetch. */
#pragma once

#include "graph/node.h"
#include "vec/vec.h"

#if defined(PX_VEC_NEON)
enum { PX_FETCHES_AHEAD = false };
#else
enum { PX_FETCHES_AHEAD = true };
#endif

typedef struct PxAhead {
    const uint8_t *now, *next;
} PxAhead;

/* The last two rows of the next call, for a first port with two taps or more. At a border the guess
 * is wrong, which does no harm. */
PX_INLINE PxAhead px_rows_ahead(const PxRows *rows) {
    const PxPort *port = &rows->node->in[0];
    const uint8_t *last = rows->in[port->taps - 1];
    if (!PX_FETCHES_AHEAD || port->view.plane->role == PX_PLANE_STREAMED ||
        rows->y + 1 == rows->node->height)
        return (PxAhead){last, last};
    const ptrdiff_t stride = last - rows->in[port->taps - 2];
    const int32_t *first = port->first_rows;
    const int32_t advance = first ? first[rows->y + 1] - first[rows->y] : port->step;
    return (PxAhead){last + advance * stride, last + (advance - (advance > 1)) * stride};
}

/* For every 32 bytes of a row, or more often. The two rows take turns. */
PX_INLINE void px_fetch_ahead(PxAhead *ahead, size_t x) {
    if (PX_FETCHES_AHEAD)
        __builtin_prefetch(ahead->now + x);
    *ahead = (PxAhead){ahead->next, ahead->now};
}
