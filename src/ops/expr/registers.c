/* Gives each step's result a place in scratch memory, and sizes the chunk so that all those places
 * stay in the first-level cache. */
#include <string.h>

#include "base/maths.h"
#include "ops/expr/steps.h"

enum { CACHE_BYTES = 16 * 1024, LEAST_CHUNK = 2 * PX_STEP_BLOCK, MOST_CHUNK = 2048 };

static uint32_t operand_count(const PxStep *step) {
    return (uint32_t)PX_COUNT(step->operand) + step->sum.count;
}

/* The step whose result is that operand or term, or NULL. */
static PxStep *source_of(const PxStep *step, uint32_t index) {
    return index < PX_COUNT(step->operand)
               ? step->operand[index].step
               : step->sum.terms[index - PX_COUNT(step->operand)].operand.step;
}

static void remove_step(PxSteps *steps, PxStep *step) {
    *(step->previous ? &step->previous->next : &steps->first) = step->next;
    *(step->next ? &step->next->previous : &steps->last) = step->previous;
}

/* A step writes an output itself if only the copy reads it. Outputs are never read back: they may
 * be uncached, and rows that nobody wants share one place. */
static void drop_unneeded(PxSteps *steps) {
    for (PxStep *step = steps->last; step; step = step->previous) {
        if (step->output < 0 && step->readers == 0)
            remove_step(steps, step);
        else
            for (uint32_t i = 0; i < operand_count(step); i++)
                if (source_of(step, i))
                    source_of(step, i)->readers++;
    }
    for (PxStep *step = steps->first; step; step = step->next) {
        PxStep *source = source_of(step, 0);
        if (step->kind == PX_STEP_COPY && source && source->readers == 1) {
            source->output = step->output;
            remove_step(steps, step);
        }
    }
}

/* A unit holds a byte for each pixel. A register takes one for each byte of its lanes. */
static uint32_t take_units(bool *taken, uint32_t count) {
    uint32_t first = 0;
    while (memchr(taken + first, true, count))
        first += count;
    memset(taken + first, true, count);
    return first;
}

void px_assign_registers(PxGraph *graph, PxSteps *steps) {
    drop_unneeded(steps);
    for (const PxStep *step = steps->first; step; step = step->next)
        steps->count++;
    bool *taken = px_graph_alloc(graph, steps->count, sizeof(int32_t));
    if (!taken)
        return;
    size_t units = 0, terms = 0;
    for (PxStep *step = steps->first; step; step = step->next) {
        if (step->output < 0) {
            step->offset = take_units(taken, step->lane_bytes);
            units = PX_MAX(units, (size_t)step->offset + step->lane_bytes);
        }
        for (uint32_t i = 0; i < operand_count(step); i++) {
            PxStep *source = source_of(step, i);
            if (source && --source->readers == 0)
                memset(taken + source->offset, false, source->lane_bytes);
        }
        terms = PX_MAX(terms, (size_t)step->sum.count);
    }
    const size_t blocks = CACHE_BYTES / PX_STEP_BLOCK / PX_MAX(units, (size_t)1);
    steps->chunk = (size_t)px_clamp((int32_t)blocks * PX_STEP_BLOCK, LEAST_CHUNK, MOST_CHUNK);
    const size_t unit_bytes = steps->chunk + PX_STEP_BLOCK;
    for (PxStep *step = steps->first; step; step = step->next)
        step->offset *= (uint32_t)unit_bytes;
    if (units == 0)
        steps->chunk = SIZE_MAX / PX_STEP_BLOCK * PX_STEP_BLOCK;
    steps->pointers_at = units * unit_bytes;
    steps->scratch_bytes = steps->pointers_at + (terms + 1) * sizeof(uint8_t *);
}
