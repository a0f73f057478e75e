#include "ops/shortcuts/rules.h"

#include <stdlib.h>
#include <string.h>

bool px_node_is(const PxNode *node, const char *kernel) {
    return node && node->kernel->name[0] == kernel[0] && strcmp(node->kernel->name, kernel) == 0 &&
           !node->prepare && !node->finish && !node->after;
}

const PxNode *px_maker(const PxView *view) {
    return view->plane->role == PX_PLANE_STREAMED && view->row_shift == 0 ? view->plane->producer
                                                                          : NULL;
}

uint32_t px_output_index(const PxPlane *plane) {
    uint32_t index = 0;
    while (plane->producer->out[index] != plane)
        index++;
    return index;
}

PxView px_rows_behind(const PxView *outer, PxView inner) {
    inner.first_row += outer->first_row * inner.row_step;
    inner.row_step *= outer->row_step;
    inner.height = outer->height;
    return inner;
}

bool px_has_plain_rows(const PxView *view) {
    return view->first_row == 0 && view->row_step == 1 && view->row_shift == 0 &&
           view->height == view->plane->height;
}

bool px_find_split(const PxView *view, uint32_t ways, PxView *packed, uint32_t *part) {
    const PxNode *split = px_maker(view);
    if (!px_node_is(split, "split") || split->output_count != ways)
        return false;
    *packed = px_rows_behind(view, split->in[0].view);
    packed->offset += view->offset * ways;
    packed->row_bytes = view->row_bytes * ways;
    *part = px_output_index(view->plane);
    return true;
}

PxNode *px_add_like(PxGraph *graph, const PxKernel *kernel, const PxNode *model) {
    PxNode *node = px_add_node(graph, kernel, model->width, model->height);
    node->stage = model->stage;
    node->group = model->group;
    node->input_count = model->input_count;
    memmove(node->in, model->in, sizeof node->in);
    memmove(node->shape, model->shape, sizeof node->shape);
    memmove(node->value, model->value, sizeof node->value);
    memmove(node->table, model->table, sizeof node->table);
    return node;
}

void px_take_over(PxGraph *graph, PxNode *node, PxPlane *plane, uint32_t bits) {
    if (graph->out_of_memory)
        return;
    plane->producer = node;
    node->out[node->output_count] = plane;
    node->out_bits[node->output_count++] = bits;
}

/* With an odd total, a mean is at least 1 / (2 * total) from a tie, and the weights' errors must
 * move it by less. Otherwise they must have none. */
bool px_restate_weights(int32_t *weights, uint32_t count, int32_t shift, int32_t total) {
    const int32_t one = 1 << shift;
    int64_t error = 0;
    for (uint32_t i = 0; i < count; i++) {
        const int64_t scaled = (int64_t)weights[i] * total;
        error += llabs(scaled - ((scaled + one / 2) >> shift << shift));
    }
    if (total % 2 ? 255 * error >= one : error > 0)
        return false;
    for (uint32_t i = 0; i < count; i++)
        weights[i] = (int32_t)(((int64_t)weights[i] * total + one / 2) >> shift);
    return true;
}

/* Up to 11, a rounding Q15 multiply divides every sum of bytes exactly. */
int32_t px_shrink_weights(int32_t *weights, uint32_t count, int32_t shift) {
    static const uint8_t totals[] = {64, 9, 11, 7, 5};
    for (const uint8_t *total = totals; total < totals + PX_COUNT(totals); total++)
        if (px_restate_weights(weights, count, shift, *total))
            return (32768 + *total / 2) / *total;
    return 0;
}
