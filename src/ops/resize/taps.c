#include "ops/resize/taps.h"

#include <string.h>

#include "base/maths.h"

/* 255 << 23, with the rounding, still fits a signed 32-bit sum. */
enum { MOST_WEIGHT_BITS = 23 };

/* The source samples that one output covers. */
typedef struct Window {
    PxFilter filter;
    double centre, reach;
    int32_t first, end;
} Window;

PX_INLINE double raw_weight(const Window *window, int32_t sample) {
    const double distance = px_abs(sample + 0.5 - window->centre);
    if (window->filter == PX_FILTER_NEAREST)
        return 1;
    if (window->filter == PX_FILTER_AREA)
        return PX_MIN(distance + 0.5, window->reach) - PX_MAX(distance - 0.5, -window->reach);
    return 1 - distance / window->reach;
}

PX_INLINE Window window_of(const PxAxis *axis, uint32_t output) {
    const double noise = 1e-9; /* a sample that the window only touches is no tap */
    const double ratio = axis->extent / axis->scaled;
    const int32_t last = (int32_t)axis->source_size - 1;
    Window window = {
        .filter = axis->filter,
        .centre = axis->origin + (output + 0.5 + axis->skipped) * axis->extent / axis->scaled,
        .reach = axis->filter == PX_FILTER_SMOOTH ? PX_MAX(ratio, 1) : 1,
    };
    double half = window.reach - 0.5 - noise;
    if (axis->filter == PX_FILTER_AREA) {
        window.reach = ratio / 2;
        half = window.reach - noise;
    } else if (axis->filter == PX_FILTER_NEAREST) {
        half = 0;
    }
    window.first = px_clamp(px_floor(window.centre - half), 0, last);
    window.end = px_clamp(px_ceil(window.centre + half), window.first + 1, last + 1);
    return window;
}

bool px_axis_is_identity(const PxAxis *axis) {
    return axis->size == axis->source_size && px_abs(axis->extent - axis->scaled) < 1e-9 &&
           px_abs(axis->origin + axis->skipped) < 1e-9;
}

/* `totals` gets the sum of each output's raw weights. */
static void measure(const PxAxis *axis, double *totals, uint32_t *count, int32_t *shift) {
    double heaviest = 0;
    *count = 1;
    for (uint32_t output = 0; output < axis->size; output++) {
        const Window window = window_of(axis, output);
        double total = 0, most = 0;
        for (int32_t sample = window.first; sample < window.end; sample++) {
            const double weight = raw_weight(&window, sample);
            total += weight;
            most = PX_MAX(most, weight);
        }
        totals[output] = total;
        heaviest = PX_MAX(heaviest, most / total);
        *count = PX_MAX(*count, (uint32_t)(window.end - window.first));
    }
    *shift = MOST_WEIGHT_BITS;
    while (heaviest * (1 << *shift) > INT16_MAX - 1)
        --*shift;
}

/* Rounds the running sum instead of each weight, so that errors never pile up. */
static void quantise(const Window *window, double total, int32_t shift, int16_t *weights) {
    double exact = 0;
    int32_t given = 0;
    for (int32_t sample = window->first; sample < window->end; sample++) {
        exact += raw_weight(window, sample);
        const int32_t due = px_round(exact / total * (1 << shift));
        *weights++ = (int16_t)(due - given);
        given = due;
    }
}

bool px_make_taps(PxGraph *graph, const PxAxis *axis, uint32_t multiple, int32_t shift,
                  PxTaps *taps) {
    double *totals = px_graph_alloc(graph, axis->size, sizeof *totals);
    if (!totals)
        return false;
    measure(axis, totals, &taps->count, &taps->shift);
    taps->count = (uint32_t)px_round_up(taps->count, multiple);
    if (shift != 0)
        taps->shift = shift;
    const size_t outputs = px_round_up(axis->size, PX_TAP_BLOCK);
    taps->first = px_graph_alloc(graph, outputs, sizeof *taps->first);
    taps->weights = px_graph_alloc(graph, (uint64_t)outputs * taps->count, sizeof *taps->weights);
    if (!taps->first || !taps->weights)
        return false;

    const int32_t latest_start = PX_MAX((int32_t)axis->source_size - (int32_t)taps->count, 0);
    for (uint32_t output = 0; output < outputs; output++) {
        const uint32_t made = PX_MIN(output, axis->size - 1);
        const Window window = window_of(axis, made);
        taps->first[output] = PX_MIN(window.first, latest_start);
        int16_t *weights = taps->weights + (size_t)output * taps->count;
        quantise(&window, totals[made], taps->shift,
                 weights + (window.first - taps->first[output]));
    }
    return true;
}
