/* The least or greatest sample of a window, first down each column and then across. */
#pragma once

#include "ops/node.h"
#include "vec/lanes.h"

enum { EXTREME_SIZE, EXTREME_GREATEST };

/* Lanes that go through the loop over taps together. */
#define EXTREME_LANES ((size_t)2)
#define EXTREME_BLOCK (EXTREME_LANES * LANE_BYTES)

typedef struct Block {
    Lane first, second;
} Block;

PX_INLINE Block load_block(const uint8_t *from) {
    return (Block){lane_load(from), lane_load(from + LANE_BYTES)};
}

PX_INLINE void store_block(uint8_t *to, Block a) {
    lane_store(to, a.first);
    lane_store(to + LANE_BYTES, a.second);
}

PX_INLINE Block include(Block a, const uint8_t *from, bool greatest) {
    const Block b = load_block(from);
    return greatest ? (Block){lane_max(a.first, b.first), lane_max(a.second, b.second)}
                    : (Block){lane_min(a.first, b.first), lane_min(a.second, b.second)};
}

/* Two output rows, whose windows share all input rows but the first and the last. */
PX_INLINE void down_as(const PxRows *rows, size_t size, bool greatest) {
    const uint8_t *const *in = rows->in;
    const uint8_t *top = in[0], *second = in[1], *newer = in[size - 1], *newest = in[size];
    uint8_t *upper = rows->out[0], *lower = rows->out[1];
    for (size_t x = 0, count = rows->count; x < count; x += EXTREME_BLOCK) {
        lane_prefetch(newer + x);
        lane_prefetch(newest + x);
        Block shared = include(load_block(second + x), newer + x, greatest);
        for (size_t i = 2; i < size - 1; i += 2)
            shared = include(include(shared, in[i] + x, greatest), in[i + 1] + x, greatest);
        store_block(upper + x, include(shared, top + x, greatest));
        store_block(lower + x, include(shared, newest + x, greatest));
    }
}

/* out[x] is the extreme of `taps` samples from in[x] on, `apart` bytes from each other. */
PX_INLINE void reduce_taps(uint8_t *out, const uint8_t *in, size_t count, size_t taps, size_t apart,
                           bool greatest) {
    for (size_t x = 0; x < count; x += EXTREME_BLOCK) {
        Block extreme = load_block(in + x);
        PX_UNROLL
        for (size_t i = 1; i < taps; i++)
            extreme = include(extreme, in + x + i * apart, greatest);
        store_block(out + x, extreme);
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
    const size_t size = (size_t)rows->node->shape[EXTREME_SIZE];
    const bool greatest = rows->node->shape[EXTREME_GREATEST];
    if (size == 3 && greatest)
        down_as(rows, 3, true);
    else if (size == 3)
        down_as(rows, 3, false);
    else if (greatest)
        down_as(rows, size, true);
    else
        down_as(rows, size, false);
}

static void extreme_across_row(const PxRows *rows) {
    const size_t size = (size_t)rows->node->shape[EXTREME_SIZE];
    if (rows->node->shape[EXTREME_GREATEST])
        across_as(rows, size, true);
    else
        across_as(rows, size, false);
}
