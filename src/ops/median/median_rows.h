/* Medians by sorting networks. Once the rows and then the columns of a window are sorted, its
 * median lies on or beside the rising diagonal. The compiler drops the ranks that nothing uses. */
#pragma once

#include "graph/node.h"
#include "vec/lanes.h"

typedef struct Three {
    Lane low, middle, high;
} Three;

typedef struct Five {
    Lane rank[5];
} Five;

PX_INLINE Lane clamp_lane(Lane a, Lane low, Lane high) {
    return lane_max(low, lane_min(a, high));
}

PX_INLINE Lane middle_of(Lane a, Lane b, Lane c) {
    return clamp_lane(c, lane_min(a, b), lane_max(a, b));
}

/* Moves on to the next lane. */
PX_INLINE Three sort_three(const uint8_t **left) {
    const Lane a = lane_load(*left), b = lane_load(*left + 1), c = lane_load(*left + 2);
    *left += LANE_BYTES;
    const Lane low = lane_min(a, b), high = lane_max(a, b);
    return (Three){lane_min(low, c), clamp_lane(c, low, high), lane_max(high, c)};
}

/* Two output rows, whose windows share two input rows. */
static void median3_rows(const PxRows *rows) {
    const uint8_t *in[4] = {rows->in[0] - 1, rows->in[1] - 1, rows->in[2] - 1, rows->in[3] - 1};
    uint8_t *out[2] = {rows->out[0], rows->out[1]};
    for (const uint8_t *end = out[0] + rows->count; out[0] != end;) {
        const Three a = sort_three(&in[1]), b = sort_three(&in[2]);
        const Lane low = lane_max(a.low, b.low), high = lane_min(a.high, b.high);
        const Lane below = lane_min(a.middle, b.middle), above = lane_max(a.middle, b.middle);
        PX_UNROLL
        for (size_t row = 0; row < 2; row++) {
            const Three own = sort_three(&in[3 * row]);
            lane_put(&out[row], middle_of(lane_max(low, own.low), lane_min(high, own.high),
                                          clamp_lane(own.middle, below, above)));
        }
    }
}

PX_INLINE Five sort_five(Lane a, Lane b, Lane c, Lane d, Lane e) {
    const Lane low_ab = lane_min(a, b), high_ab = lane_max(a, b);
    const Lane low_cd = lane_min(c, d), high_cd = lane_max(c, d);
    const Lane first = lane_min(low_ab, low_cd), fourth = lane_max(high_ab, high_cd);
    const Lane inner_low = lane_max(low_ab, low_cd), inner_high = lane_min(high_ab, high_cd);
    const Lane second = lane_min(inner_low, inner_high), third = lane_max(inner_low, inner_high);
    return (Five){{lane_min(first, e), clamp_lane(e, first, second), clamp_lane(e, second, third),
                   clamp_lane(e, third, fourth), lane_max(fourth, e)}};
}

PX_INLINE Five sort_from(const uint8_t *left) {
    return sort_five(lane_load(left), lane_load(left + 1), lane_load(left + 2), lane_load(left + 3),
                     lane_load(left + 4));
}

/* The scratch row holds the sorted columns of a window, one rank to a part. */
PX_INLINE Lane median_of_columns(const uint8_t *ranks, size_t stride) {
    const Five a = sort_from(ranks), b = sort_from(ranks + stride);
    Lane below = lane_max(a.rank[3], b.rank[2]);
    const Five c = sort_from(ranks + 2 * stride);
    below = lane_max(below, c.rank[1]);
    Lane above = lane_min(b.rank[4], c.rank[3]);
    const Five d = sort_from(ranks + 3 * stride);
    below = lane_max(below, d.rank[0]);
    above = lane_min(above, d.rank[2]);
    const Five e = sort_from(ranks + 4 * stride);
    const Five diagonal = sort_five(a.rank[4], b.rank[3], c.rank[2], d.rank[1], e.rank[0]);
    return middle_of(below, lane_min(above, e.rank[1]), diagonal.rank[2]);
}

/* Each column is sorted once, into five scratch rows, and serves five windows. */
static void median5_row(const PxRows *rows) {
    const size_t stride = rows->count + 64;
    const uint8_t *in[5] = {rows->in[0] - 2, rows->in[1] - 2, rows->in[2] - 2, rows->in[3] - 2,
                            rows->in[4] - 2};
    uint8_t *ranks = rows->scratch, *out = rows->out[0];
    for (const uint8_t *end = ranks + rows->count + 4; ranks < end; ranks += LANE_BYTES) {
        const Five column = sort_five(lane_next(&in[0]), lane_next(&in[1]), lane_next(&in[2]),
                                      lane_next(&in[3]), lane_next(&in[4]));
        PX_UNROLL
        for (size_t i = 0; i < 5; i++)
            lane_store(ranks + i * stride, column.rank[i]);
    }
    ranks = rows->scratch;
    for (const uint8_t *end = out + rows->count; out != end; ranks += LANE_BYTES)
        lane_put(&out, median_of_columns(ranks, stride));
}
