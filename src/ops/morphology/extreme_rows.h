/* The least or greatest sample of a window, first down each column and then across. */
#pragma once

#include "graph/node.h"
#include "vec/lanes.h"

PX_INLINE Lane extreme_of(Lane a, Lane b, bool greatest) {
    return greatest ? lane_max(a, b) : lane_min(a, b);
}

/* Lanes that go through a loop together. */
enum { EXTREME_BLOCK = LANE_BYTES == 1 ? 1 : 64, EXTREME_LANES = EXTREME_BLOCK / LANE_BYTES };

/* Two output rows, whose windows share all input rows but the first and the last. */
PX_INLINE void down_as(const PxRows *rows, size_t size, bool greatest) {
    const uint8_t *const *in = rows->in;
    const uint8_t *top = in[0], *second = in[1], *newer = in[size - 1], *newest = in[size];
    uint8_t *upper = rows->out[0], *lower = rows->out[1];
    for (size_t x = 0, count = rows->count; x != count; x += EXTREME_BLOCK) {
        Lane shared[EXTREME_LANES];
        PX_UNROLL
        for (size_t i = 0; i < EXTREME_LANES; i++) {
            if (i % 2 == 0) {
                lane_prefetch(newer);
                lane_prefetch(newest);
            }
            shared[i] = extreme_of(lane_next(&second), lane_next(&newer), greatest);
        }
        for (size_t tap = 2; tap != size - 1; tap += 2) {
            const uint8_t *a = in[tap] + x, *b = in[tap + 1] + x;
            PX_UNROLL
            for (size_t i = 0; i < EXTREME_LANES; i++)
                shared[i] = extreme_of(
                    shared[i], extreme_of(lane_next(&a), lane_next(&b), greatest), greatest);
        }
        PX_UNROLL
        for (size_t i = 0; i < EXTREME_LANES; i++)
            lane_put(&upper, extreme_of(shared[i], lane_next(&top), greatest));
        PX_UNROLL
        for (size_t i = 0; i < EXTREME_LANES; i++)
            lane_put(&lower, extreme_of(shared[i], lane_next(&newest), greatest));
    }
}

/* out[x] is the extreme of `taps` samples from in[x] on, `apart` bytes from each other. */
PX_INLINE void reduce_taps(uint8_t *out, const uint8_t *in, size_t count, size_t taps, size_t apart,
                           bool greatest) {
    const uint8_t *from[5] = {in, in + apart, in + 2 * apart, in + 3 * apart, in + 4 * apart};
    for (const uint8_t *end = out + count; out < end;) {
        Lane extreme = lane_next(&from[0]);
        PX_UNROLL
        for (size_t i = 1; i < taps; i++)
            extreme = extreme_of(extreme, lane_next(&from[i]), greatest);
        lane_put(&out, extreme);
    }
}

/* A window of 7 to 15 is three overlapping ones of 5. */
PX_INLINE void across_as(const PxRows *rows, size_t size, bool greatest) {
    const uint8_t *in = rows->in[0] - size / 2;
    uint8_t *out = rows->out[0];
    if (size >= 5)
        reduce_taps(size == 5 ? out : rows->scratch, in, rows->count + size - 5, 5, 1, greatest);
    if (size == 3)
        reduce_taps(out, in, rows->count, 3, 1, greatest);
    else if (size > 5)
        reduce_taps(out, rows->scratch, rows->count, 3, (size - 5) / 2, greatest);
}

static void extreme_down_rows(const PxRows *rows) {
    const size_t size = (size_t)rows->node->shape[PX_EXTREME_SIZE];
    const bool greatest = rows->node->shape[PX_EXTREME_GREATEST];
    if (greatest)
        down_as(rows, size, true);
    else
        down_as(rows, size, false);
}

static void extreme_across_row(const PxRows *rows) {
    const size_t size = (size_t)rows->node->shape[PX_EXTREME_SIZE];
    if (rows->node->shape[PX_EXTREME_GREATEST])
        across_as(rows, size, true);
    else
        across_as(rows, size, false);
}
