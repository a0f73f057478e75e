/* Plans a mix: a horizontal resize of planes or packed pixels, with weights that fit a byte. Those
 * are the bilinear filter's, and any filter's at a ratio of small numbers. */
#include <string.h>

#include "ops/shortcuts/steps.h"
#include "ops/shortcuts/trace.h"

PX_SHORTCUT_KERNEL(mix, .pointwise = false);

/* NEON narrows by 256 for nothing. x86 multiplies anyway, and saves work on small weights. */
#if defined(PX_HAVE_NEON)
enum { PREFERS_DIVIDING = false };
#else
enum { PREFERS_DIVIDING = true };
#endif

typedef struct Group {
    PxMean means[PX_MIX_GROUP_BYTES];
    int16_t factors[PX_MIX_GROUP_BYTES];
} Group;

/* False if the weights do not fit. */
static bool trace_group(const PxTrace *trace, uint32_t index, bool divides, Group *group) {
    const uint32_t start = px_step_start(index / PX_MIX_GROUPS, trace->width) +
                           px_mix_group_at(index % PX_MIX_GROUPS) * PX_MIX_GROUP_BYTES;
    for (uint32_t i = 0; i < PX_MIX_GROUP_BYTES; i++) {
        PxMean *mean = &group->means[i];
        px_trace_byte(trace, start + i, mean);
        group->factors[i] =
            (int16_t)(divides ? px_shrink_weights(mean->weight, mean->count, mean->shift)
                              : px_restate_weights(mean->weight, mean->count, mean->shift, 256));
        if (mean->count == 0 || group->factors[i] == 0)
            return false;
        if (mean->weight[0] == 256) { /* too much for a byte, so it counts as two halves */
            mean->at[mean->count++] = mean->at[0];
            mean->weight[0] = mean->weight[1] = 128;
        }
    }
    return true;
}

/* Of the taps that still have a weight; the end is 0 if there are none. */
static PxReach reach_of(const Group *group) {
    PxReach reach = {INT32_MAX, 0};
    for (const PxMean *mean = group->means; mean < group->means + PX_MIX_GROUP_BYTES; mean++)
        for (uint32_t tap = 0; tap < mean->count; tap++)
            if (mean->weight[tap] != 0)
                reach = (PxReach){PX_MIN(reach.first, mean->at[tap]),
                                  PX_MAX(reach.end, mean->at[tap] + 1)};
    return reach;
}

/* Moves up to two taps of each byte into a layer, whose window starts at `start`. No tap lies
 * before that. */
static void take_layer(Group *group, int32_t start, uint8_t *layer) {
    for (size_t byte = 0; byte < PX_MIX_GROUP_BYTES; byte++) {
        PxMean *mean = &group->means[byte];
        for (size_t tap = 0, taken = 0; tap < mean->count && taken < 2; tap++) {
            if (mean->weight[tap] == 0 || mean->at[tap] >= start + PX_WINDOW_BYTES)
                continue;
            const size_t slot = px_mix_slot(byte, taken++);
            layer[slot] = (uint8_t)(mean->at[tap] - start);
            layer[PX_MIX_WEIGHTS + slot] = (uint8_t)mean->weight[tap];
            mean->weight[tap] = 0;
        }
    }
}

/* Gives the layers that a step needs, or 0 if the mix would not pay. A layer costs half as much as
 * a pair of taps in the general kernel, and packed pixels also save their split and merge. */
static uint32_t survey(const PxTrace *trace, bool divides, PxReach *all) {
    const uint32_t most = trace->kinds & 1U << PX_HOP_SPLIT ? trace->taps + 2 : trace->taps - 1;
    uint32_t layers = 0;
    *all = (PxReach){INT32_MAX, 0};
    for (uint32_t index = 0; index < PX_MIX_GROUPS * px_step_count(trace->width); index++) {
        Group group;
        if (!trace_group(trace, index, divides, &group))
            return 0;
        uint32_t own = 0;
        for (PxReach reach; (reach = reach_of(&group)).end > 0; own++) {
            uint8_t layer[PX_MIX_LAYER_BYTES];
            take_layer(&group, reach.first, layer);
            *all = (PxReach){PX_MIN(all->first, reach.first), PX_MAX(all->end, reach.end)};
        }
        layers = PX_MAX(layers, own);
        if (layers > most)
            return 0;
    }
    return all->end - all->first >= PX_WINDOW_BYTES ? layers : 0;
}

bool px_try_mix(PxGraph *graph, const PxTrace *trace) {
    PxReach all;
    bool divides = PREFERS_DIVIDING;
    size_t layers = survey(trace, divides, &all);
    if (layers == 0) {
        divides = !divides;
        layers = survey(trace, divides, &all);
    }
    if (layers == 0)
        return false;

    const uint32_t count = px_step_count(trace->width);
    const size_t step_words = 1 + PX_MIX_GROUPS * layers, factors = PX_MIX_LAYER_BYTES * layers;
    const size_t pattern_bytes = factors + (divides ? PX_STEP_BYTES * sizeof(int16_t) : 0);
    int32_t *steps = px_graph_alloc(graph, count, step_words * sizeof *steps);
    uint8_t *patterns = px_arena_pixels(graph->arena, count, pattern_bytes); /* most stays unused */
    graph->out_of_memory |= !patterns;
    if (!steps || !patterns)
        return false;
    int32_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        int32_t *step = steps + i * step_words;
        uint8_t *pattern = memset(patterns + used, 0, pattern_bytes);
        for (size_t index = 0; index < PX_MIX_GROUPS; index++) {
            Group group;
            trace_group(trace, i * PX_MIX_GROUPS + (uint32_t)index, divides, &group);
            for (size_t layer = 0; layer < layers; layer++) {
                const int32_t start = PX_MIN(reach_of(&group).first, all.end - PX_WINDOW_BYTES);
                take_layer(&group, start,
                           pattern + layer * PX_MIX_LAYER_BYTES + index * PX_WINDOW_BYTES);
                step[1 + layer * PX_MIX_GROUPS + index] = start - all.first;
            }
            if (divides)
                memcpy(pattern + factors + index * sizeof group.factors, group.factors,
                       sizeof group.factors);
        }
        step[0] = px_keep_pattern(patterns, &used, (int32_t)pattern_bytes);
    }

    PxNode *node = px_add_stepping_node(graph, &px_mix_kernel, trace, all);
    node->shape[PX_MIX_LAYERS] = (int32_t)layers;
    node->shape[PX_MIX_DIVIDES] = divides;
    node->table[PX_STEPS] = (PxTable){steps, count * step_words * sizeof *steps};
    node->table[PX_PATTERNS] = (PxTable){patterns, (size_t)used};
    px_find_regular_steps(node);
    return true;
}
