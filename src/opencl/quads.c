/* Which launches can run as quads, and the size of their blocks. */
#include "opencl/quads.h"

#include <string.h>

enum {
    /* The estimate here is rough, and tests hold it to a closer one. */
    START_INSTRUCTIONS = 12,
    SEARCH_INSTRUCTIONS = 5, /* to find a first row, or a row or column of the halo */
    REMAINDER_INSTRUCTIONS = 20,
    MAX_VECTORS = 56, /* held at once, out of 64 registers */
    MAX_LANE_STEPS = 4,
    MAX_CALLS = 4
};

static PxClQuadRow row_of(const PxClLaunch *launch, const PxClMember *member, uint32_t bits,
                          const char *word_macro) {
    const bool words = word_macro && strstr(px_cl_node_file(member->node).source, word_macro);
    const uint32_t bytes = member->pixels * launch->item_steps * bits / 8;
    return (PxClQuadRow){1U << words, bytes / PX_CL_LANES >> words};
}

PxClQuadRow px_cl_quad_input(const PxClLaunch *launch, const PxClMember *member, uint32_t port) {
    const uint32_t bits = member->node->in[port].bits;
    return row_of(launch, member, bits, bits % 16 == 0 ? "IN16(" : NULL);
}

PxClQuadRow px_cl_quad_output(const PxClLaunch *launch, const PxClMember *member, uint32_t output) {
    const uint32_t bits = member->node->out_bits[output];
    return row_of(launch, member, bits, bits == 16 ? "OUT16(" : NULL);
}

/* Whether the launch's steps are whole elements, all within a row of the plane. */
static bool lies_inside(const PxClPlan *plan, const PxClLaunch *launch, PxClQuadRow row,
                        const PxPlane *plane, uint32_t row_bytes) {
    const uint32_t steps = px_cl_root(launch)->width / launch->member[0].pixels;
    const uint32_t step_bytes = row.vectors * row.element * PX_CL_LANES / launch->item_steps;
    return steps * step_bytes <= row_bytes && plan->places[plane->id].alignment >= row.element;
}

static bool can_read(const PxClPlan *plan, const PxClLaunch *launch, const PxClMember *member,
                     uint32_t index) {
    const PxPort *port = &member->node->in[index];
    const PxPlane *plane = port->view.plane;
    const PxClQuadRow row = px_cl_quad_input(launch, member, index);
    const int32_t maker = px_cl_maker(launch, plane);
    const uint32_t halo = PX_MAX(port->left, port->right);
    if (port->access != PX_ACCESS_STREAM)
        return port->view.row_bytes >= PX_QUAD_LEAST_ROW;
    if (maker >= 0)
        return px_cl_quad_output(launch, &launch->member[maker], px_cl_output_of(plane)).element ==
               row.element;
    return member->pixels * port->bits % 8 == 0 &&
           (halo == 0 || port->view.sample_bytes == row.element) &&
           halo * row.element < port->view.row_bytes &&
           lies_inside(plan, launch, row, plane, port->view.row_bytes);
}

static bool can_be_quads(const PxClPlan *plan, const PxClLaunch *launch) {
    const PxNode *root = px_cl_root(launch);
    bool can = root->width % launch->member[0].pixels == 0;
    for (const PxClMember *member = launch->member; member < launch->member + launch->member_count;
         member++) {
        if (!px_cl_node_file(member->node).has_quads)
            return false;
        for (uint32_t i = 0; i < member->node->input_count; i++)
            can &= can_read(plan, launch, member, i);
    }
    for (uint32_t i = 0; i < root->output_count; i++)
        can &= !px_cl_is_used(root, i) ||
               lies_inside(plan, launch, px_cl_quad_output(launch, launch->member, i), root->out[i],
                           root->out[i]->row_bytes);
    return can;
}

typedef struct Cost {
    uint32_t instructions, vectors;
} Cost;

static void add_reading(const PxClLaunch *launch, const PxClMember *member, uint32_t index,
                        Cost *cost) {
    const PxPort *port = &member->node->in[index];
    if (port->access != PX_ACCESS_STREAM)
        return;
    const uint32_t vectors = px_cl_quad_input(launch, member, index).vectors;
    const uint32_t rows = px_cl_held_rows(launch, port), halo = port->left + port->right;
    if (px_cl_node_file(member->node).floats) {
        /* The conversions, and work on the halo's columns that units share. */
        cost->instructions += rows * (PX_CL_LANES * vectors + 2 * halo) +
                              launch->item_calls * halo * (port->taps - 1);
    }
    if (px_cl_maker(launch, port->view.plane) >= 0)
        return;
    const bool scattered = port->first_rows || port->view.row_shift > 0;
    const uint32_t searches = scattered ? 2 * rows : 1 + port->taps - px_cl_fresh_rows(port);
    cost->instructions += rows * (1 + vectors + halo) + SEARCH_INSTRUCTIONS * (halo + searches);
    /* A row that may lie several reflections away is found by a division. */
    if (port->border != PX_BORDER_CLAMP && (port->first_rows || port->view.height < port->taps))
        cost->instructions += rows * REMAINDER_INSTRUCTIONS;
    cost->vectors += port->taps * (vectors + halo);
}

static Cost cost_of(const PxClLaunch *launch) {
    Cost cost = {START_INSTRUCTIONS, 0};
    for (const PxClMember *member = launch->member; member < launch->member + launch->member_count;
         member++) {
        const PxNode *node = member->node;
        const PxClFile file = px_cl_node_file(node);
        const uint32_t units = member->pixels * launch->item_steps / node->kernel->scalar.block;
        uint32_t operations = file.operations;
        for (uint32_t i = 0; i < PX_NODE_SHAPES; i++)
            operations += file.shape_operations[i] * (uint32_t)node->shape[i];
        cost.instructions +=
            launch->item_calls * operations * (file.floats ? units / PX_CL_LANES : units) +
            2U * file.values;
        for (uint32_t i = 0; i < node->input_count; i++)
            add_reading(launch, member, i, &cost);
        for (uint32_t i = 0; i < node->output_count; i++) {
            const uint32_t rows = px_cl_is_used(node, i) ? launch->item_calls * node->group : 0;
            const uint32_t vectors = rows * px_cl_quad_output(launch, member, i).vectors;
            /* Floats are converted, and integers may have to be moved together. */
            const bool stored = member == launch->member;
            cost.instructions += file.floats || stored ? PX_CL_LANES * vectors : 0;
            cost.instructions += stored ? SEARCH_INSTRUCTIONS + rows + vectors : 0;
            cost.vectors += stored ? vectors : 0;
        }
    }
    return cost;
}

/* A narrow block is also low, so that a device with few registers has a small one to try. */
bool px_cl_shape_quads(const PxClPlan *plan, PxClLaunch *launch, uint32_t most_pixels) {
    const PxNode *root = px_cl_root(launch);
    const uint32_t step_pixels = launch->member[0].pixels;
    const uint32_t most_steps =
        PX_MIN(PX_MAX(most_pixels / step_pixels, (uint32_t)PX_CL_LANES), root->width / step_pixels);
    const uint32_t most_calls = PX_MIN(most_pixels / PX_CL_LANES, px_node_calls(root));
    PxClLaunch trial = *launch;
    uint32_t least = UINT32_MAX;
    trial.quads = true;
    for (trial.item_steps = PX_CL_LANES; trial.item_steps <= most_steps; trial.item_steps *= 2) {
        for (trial.item_calls = 1; trial.item_calls <= most_calls && can_be_quads(plan, &trial);
             trial.item_calls *= 2) {
            const Cost cost = cost_of(&trial);
            const uint32_t each = cost.instructions * PX_CL_LANES * MAX_LANE_STEPS * MAX_CALLS /
                                  (trial.item_steps * trial.item_calls);
            if (cost.instructions <= PX_CL_MAX_INSTRUCTIONS && cost.vectors <= MAX_VECTORS &&
                each < least) {
                least = each;
                *launch = trial;
            }
        }
    }
    return launch->quads;
}
