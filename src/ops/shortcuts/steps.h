/* The tables of gather and mix. Both make a whole row in one call, in steps of 32 bytes, from
 * windows of 16 bytes that lie inside the source's row. The last step ends with the row and may
 * overlap the one before. So they need no copy of a frame's row, and no staging. */
#pragma once

#include "base/maths.h"

enum { PX_STEP_BYTES = 32, PX_WINDOW_BYTES = 16 };
enum { PX_STEPS, PX_PATTERNS }; /* the tables */

static inline uint32_t px_step_count(uint32_t width) {
    return (width + PX_STEP_BYTES - 1) / PX_STEP_BYTES;
}

static inline uint32_t px_step_start(uint32_t step, uint32_t width) {
    return PX_MIN(step * PX_STEP_BYTES, width - PX_STEP_BYTES);
}

/* A shape and three values of both. Among the steps from REGULAR to before REGULAR_END, each is the
 * one a PERIOD earlier, moved on by ADVANCE. The period is 1 or 3, or 0 if there are none such. */
enum { PX_STEP_PERIOD };
enum { PX_STEP_REGULAR, PX_STEP_REGULAR_END, PX_STEP_ADVANCE };

/* ---- gather: each byte is a byte of the source, or a constant ---- */

/* Each half of a step takes its bytes from consecutive windows, which start at `at`. A pattern is
 * an index into them for each byte, or 255 for a constant. */
typedef struct PxGatherStep {
    int32_t pattern, at[2];
} PxGatherStep;

enum { PX_GATHER_MOST_WINDOWS = 4 };
enum { PX_GATHER_WINDOWS = PX_STEP_PERIOD + 1 }; /* a shape */
/* Values. FILL has the constants of any four bytes, and zeros between them. From TAPS on, each row
 * of the node's group has the tap that it is made from. */
enum { PX_GATHER_FILL = PX_STEP_ADVANCE + 1, PX_GATHER_TAPS };

/* ---- mix: each byte is a mean of bytes of the source, with weights that fit a byte ---- */

/* A step has four groups of eight bytes. In each layer a group has one window, and adds two of its
 * bytes to each sum. A step's entry is its pattern's offset, and then four windows for each layer.
 * A pattern has, for each layer, 16 indices for each group and then as many weights. Weights sum to
 * 256, unless the kernel divides: 32 Q15 factors then end the pattern. */
enum { PX_MIX_GROUPS = 4, PX_MIX_GROUP_BYTES = 8, PX_MIX_WEIGHTS = 64, PX_MIX_LAYER_BYTES = 128 };
enum { PX_MIX_LAYERS = PX_STEP_PERIOD + 1, PX_MIX_DIVIDES }; /* the shapes */

/* Which eight bytes of a step the group at `place` in the tables makes. The order 0, 2, 1, 3 suits
 * AVX2, which narrows two registers lane by lane. */
static inline uint32_t px_mix_group_at(uint32_t place) {
#if defined(__arm__)
    return place;
#else
    return place % 2 * 2 + place / 2;
#endif
}

/* Where the first or second tap of a group's byte lies among the group's 16. */
static inline size_t px_mix_slot(size_t byte, size_t tap) {
#if defined(PX_HAVE_NEON)
    return PX_MIX_GROUP_BYTES * tap + byte;
#else
    return 2 * byte + tap;
#endif
}
