/* Rules that do the same steps in a cheaper order. */
#include <string.h>

#include "ops/format/colour_kernels.h"
#include "ops/planes/planes.h"
#include "ops/shortcuts/rules.h"

PX_SHORTCUT_KERNEL(transpose_pixels, .pointwise = false);

/* Whether a node that makes `plane` from the view can be replaced by the view's own producer. */
static bool can_stand_for(const PxView *view, const PxPlane *plane) {
    const PxView upright = view->row_step < 0 ? px_view_upside_down(*view) : *view;
    return px_view_is_plane(&upright) && view->plane->role == PX_PLANE_STREAMED &&
           view->plane->readers == 1 && (view->row_step > 0 || plane->role != PX_PLANE_HOST);
}

/* The node's plane will be written upside down, so all who read it turn their views over. */
static void turn_over(const PxNode *node) {
    PxPlane *plane = node->out[0];
    plane->upside_down ^= plane->role == PX_PLANE_OUTPUT;
    for (PxNode *reader = node->next; reader; reader = reader->next) {
        for (PxPort *port = reader->in; port < reader->in + reader->input_count; port++) {
            PxView *view = &port->view;
            if (view->plane != plane)
                continue;
            view->first_row = (int32_t)(plane->height << view->row_shift) - 1 - view->first_row;
            view->row_step = -view->row_step;
        }
    }
}

/* The input of a transposition that is about to go. It then need not be whole. */
static PxView release_input(const PxNode *transposition) {
    const PxView view = transposition->in[0].view;
    if (view.plane->role == PX_PLANE_WHOLE && view.plane->readers == 1)
        view.plane->role = PX_PLANE_STREAMED;
    return view;
}

static bool same_bytes(const void *a, const void *b, size_t bytes) {
    return a == b || (a && b && memcmp(a, b, bytes) == 0);
}

static bool same_work(const PxNode *a, const PxNode *b) {
    const PxPort *first = &a->in[0], *second = &b->in[0];
    return px_node_is(b, a->kernel->name) && a->width == b->width && a->height == b->height &&
           first->view.height == second->view.height &&
           first->view.row_bytes == second->view.row_bytes &&
           same_bytes(a->shape, b->shape, sizeof a->shape) &&
           same_bytes(a->value, b->value, sizeof a->value) &&
           same_bytes(a->table[0].data, b->table[0].data, a->table[0].bytes) &&
           same_bytes(first->first_rows, second->first_rows, a->height * sizeof(int32_t));
}

static bool treats_bytes_alike(const PxNode *node) {
    return px_node_is(node, "lookup") || px_node_is(node, "levels") || px_node_is(node, "copy") ||
           px_node_is(node, "blend_rows") || px_node_is(node, "resize_rows") ||
           (px_node_is(node, "average_chroma") && !node->shape[PX_SHAPE_HALVES]);
}

/* A merge of planes that all had the same done to them goes before that step, where it has no more
 * rows to do. It often meets the split that they came from, and then both go. */
bool px_merge_earlier(PxGraph *graph, const PxNode *merge) {
    const uint32_t ways = merge->input_count;
    const PxView *first = &merge->in[0].view;
    const PxNode *step = px_maker(first);
    const bool turns = px_node_is(step, "transpose");
    if (!turns && !treats_bytes_alike(step))
        return false;
    PxView parts[4];
    for (uint32_t i = 0; i < ways; i++) {
        const PxView *view = &merge->in[i].view;
        const PxNode *own = view->plane->producer;
        if (!can_stand_for(view, merge->out[0]) || view->row_step != first->row_step ||
            !same_work(step, own))
            return false;
        parts[i] = own->in[0].view;
        if (turns ? parts[i].plane->role != PX_PLANE_WHOLE
                  : parts[i].height > step->height && !px_node_is(px_maker(&parts[i]), "split"))
            return false;
    }

    for (uint32_t i = 0; turns && i < ways; i++)
        release_input(merge->in[i].view.plane->producer);
    const PxView packed = px_merge(graph, parts, ways);
    PxNode *node = px_add_like(graph, turns ? &px_transpose_pixels_kernel : step->kernel, step);
    node->in[0].view = packed;
    if (turns)
        node->in[0].bits *= ways;
    else
        node->width *= ways;
    if (first->row_step < 0)
        turn_over(merge);
    px_take_over(graph, node, merge->out[0], node->in[0].bits);
    return true;
}

/* 4:2:2 chroma that is turned and then made 4:2:0 has its rows doubled and its 2x2 cells averaged.
 * That equals averaging pairs of rows first, which leaves half as much to turn. */
bool px_average_before_turning(PxGraph *graph, const PxNode *average) {
    const PxPort *port = &average->in[0];
    PxView once = port->view;
    const PxNode *turn = once.plane->producer;
    if (!px_node_is(turn, "transpose") || once.row_shift != 1 || port->taps != 2 ||
        !average->shape[PX_SHAPE_HALVES] || (once.row_bytes | once.height) % 2 != 0 ||
        once.first_row % 2 != (once.row_step < 0))
        return false;
    once.row_shift = 0;
    once.first_row /= 2;
    once.height /= 2;
    if (!can_stand_for(&once, average->out[0]))
        return false;

    const PxView source = release_input(turn);
    const PxView halved =
        px_write(graph, px_add_cell_node(graph, average->kernel, &source, 1, 0, 1), 8);
    PxNode *node = px_add_like(graph, turn->kernel, turn);
    node->width = average->width;
    node->in[0].view = halved;
    if (once.row_step < 0)
        turn_over(average);
    px_take_over(graph, node, average->out[0], 8);
    return true;
}

/* At an odd whole ratio, a bilinear shrink falls on whole rows. */
bool px_pick_unblended_rows(PxGraph *graph, const PxNode *blend) {
    const int16_t *weights = blend->table[PX_BLEND_WEIGHTS].data;
    for (size_t y = 0; y < blend->height; y++)
        if (weights[2 * y] % 256 != 0)
            return false;
    int32_t *rows = px_graph_alloc(graph, blend->height, sizeof *rows);
    for (size_t y = 0; rows && y < blend->height; y++)
        rows[y] = px_clamp(blend->in[0].first_rows[y] + (weights[2 * y] == 0), 0,
                           (int32_t)blend->in[0].view.height - 1);
    PxNode *pick = px_pick_rows(graph, blend->in[0].view, blend->height, rows).plane->producer;
    pick->output_count = 0;
    px_take_over(graph, pick, blend->out[0], 8);
    return true;
}

/* Copies of a constant row, such as the chroma of gray, are a fill of the frame. */
bool px_fill_in_place(PxGraph *graph, const PxNode *node) {
    const PxNode *fill = px_maker(&node->in[0].view);
    if (!px_node_is(fill, "fill") || node->out[0]->role != PX_PLANE_OUTPUT)
        return false;
    for (uint32_t i = 1; i < node->input_count; i++)
        if (node->in[i].view.plane != fill->out[0])
            return false;
    PxNode *whole = px_add_like(graph, fill->kernel, fill);
    whole->width = node->out[0]->row_bytes;
    whole->height = node->height;
    px_take_over(graph, whole, node->out[0], 8);
    return true;
}
