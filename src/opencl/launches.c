/* Which nodes share a launch, and how much each work-item does. */
#include <stdio.h>
#include <string.h>

#include "opencl/quads.h"

enum {
    MAX_STEP_UNITS = 4,
    NARROW_PIXELS = 4,
    ROW_READ_WEIGHT = 6,
    MAX_EMBEDDED_WEIGHT = 26,
    /* Past these a wide work-item runs out of registers, or takes long to compile. */
    MAX_ITEM_READS = 800,
    MAX_ITEM_BYTES = 64,
    MAX_ITEM_INSTRUCTIONS = 2400,
    /* Generated instructions that count as much as one sample that is read. */
    INSTRUCTIONS_PER_READ = 12,
    /* Past this, the stores of neighbouring work-items lie too far apart to be merged. */
    MAX_STORE_BYTES = 32
};

static uint32_t unit_pixels(const PxNode *node) {
    return node->kernel->scalar.block;
}

static bool reads_same_pixels(const PxNode *reader, const PxPort *port) {
    return port->access == PX_ACCESS_STREAM && reader->group == 1 && port->taps == 1 &&
           port->step == 1 && port->first_tap == 0 && !port->first_rows &&
           port->left + port->right == 0 && px_view_is_plane(&port->view) &&
           reader->height == port->view.height;
}

int32_t px_cl_maker(const PxClLaunch *launch, const PxPlane *plane) {
    for (uint32_t i = 1; i < launch->member_count; i++)
        if (launch->member[i].node == plane->producer)
            return (int32_t)i;
    return -1;
}

bool px_cl_can_tile(const PxClLaunch *launch, const PxPort *port) {
    return port->access == PX_ACCESS_STREAM && port->taps > 1 && port->left > 0 &&
           !port->first_rows && port->step > 0 && px_cl_maker(launch, port->view.plane) < 0;
}

static uint32_t count_reads(const PxNode *reader, const PxNode *node) {
    uint32_t reads = 0;
    for (uint32_t i = 0; i < reader->input_count; i++)
        reads += reader->in[i].view.plane->producer == node;
    return reads;
}

/* How many pixels of `node` the launch needs for `scale` steps. It is 0 if the node cannot join:
 * all of its `reads` must be in this launch, pixel for pixel, and need the same whole units. */
static uint32_t pixels_taken(const PxClLaunch *launch, const PxNode *node, uint32_t reads,
                             uint32_t scale) {
    uint32_t pixels = 0;
    for (const PxClMember *member = launch->member; member < launch->member + launch->member_count;
         member++) {
        const PxNode *reader = member->node;
        if (member->pixels * scale > MAX_STEP_UNITS * unit_pixels(reader))
            return 0;
        for (uint32_t i = 0; i < reader->input_count * node->output_count; i++) {
            const PxPort *port = &reader->in[i / node->output_count];
            const uint32_t output = i % node->output_count, own_bits = node->out_bits[output];
            const uint32_t bits = member->pixels * scale * port->bits;
            if (port->view.plane != node->out[output])
                continue;
            if (!reads_same_pixels(reader, port) || bits % 8 != 0 ||
                bits % (own_bits * unit_pixels(node)) != 0 || (pixels && pixels != bits / own_bits))
                return 0;
            pixels = bits / own_bits;
            reads--;
        }
    }
    return reads == 0 && pixels <= MAX_STEP_UNITS * unit_pixels(node) ? pixels : 0;
}

/* A rough measure of a step's code: the samples that it reads and the bytes that it writes. */
static uint32_t weight_of(const PxNode *node, uint32_t pixels) {
    uint32_t weight = px_cl_generated_size(node) / INSTRUCTIONS_PER_READ;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++)
        weight += port->access == PX_ACCESS_STREAM ? port->taps * (1 + port->left + port->right)
                                                   : ROW_READ_WEIGHT;
    for (uint32_t i = 0; i < node->output_count; i++)
        weight += node->out_bits[i] / 8;
    return weight * pixels;
}

/* A small GPU gets small launches from the outset. Otherwise it would build a large one, slowly,
 * and refuse it at every start. */
static bool is_too_heavy(const PxClPlan *plan, const PxClLaunch *launch, uint32_t scale,
                         uint32_t added) {
    for (uint32_t i = 0; i < launch->member_count; i++)
        added += weight_of(launch->member[i].node, launch->member[i].pixels * scale);
    return plan->executor->device->info.embedded_profile && added > MAX_EMBEDDED_WEIGHT;
}

static bool join(PxClPlan *plan, PxClLaunch *launch, const PxNode *node, uint32_t reads) {
    const PxNode *root = px_cl_root(launch);
    if (launch->member_count == PX_CL_MAX_MEMBERS || root->pass != node->pass ||
        plan->leanness[root->id] == PX_CL_LEANEST)
        return false;
    for (uint32_t scale = 1; scale <= MAX_STEP_UNITS; scale *= 2) {
        const uint32_t pixels = pixels_taken(launch, node, reads, scale);
        if (pixels == 0 || is_too_heavy(plan, launch, scale, weight_of(node, pixels)))
            continue;
        for (uint32_t i = 0; i < launch->member_count; i++)
            launch->member[i].pixels *= scale;
        launch->member[launch->member_count++] = (PxClMember){node, pixels};
        return true;
    }
    return false;
}

/* A node joins the launch that holds all its readers. */
static bool fuse(PxClPlan *plan, const PxNode *node) {
    if (plan->executor->options->no_fusion || plan->leanness[node->id] == PX_CL_LEANEST ||
        node->group != 1)
        return false;
    for (uint32_t i = 0; i < node->output_count; i++)
        if (node->out[i]->role != PX_PLANE_STREAMED)
            return false;
    uint32_t reads = 0;
    for (const PxNode *reader = node->next; reader; reader = reader->next)
        reads += count_reads(reader, node);
    for (uint32_t i = 0; i < plan->launch_count; i++)
        if (join(plan, &plan->launches[i], node, reads))
            return true;
    return false;
}

static bool fits_an_item(const PxClMember *member, uint32_t steps) {
    const PxNode *node = member->node;
    const uint32_t pixels = member->pixels * steps;
    bool fits = pixels <= node->width, reads_rows = false;
    fits &= pixels * px_cl_generated_size(node) <= MAX_ITEM_INSTRUCTIONS;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
        fits &= pixels * port->taps * (1 + port->left + port->right) <= MAX_ITEM_READS &&
                pixels * port->bits <= 8 * MAX_ITEM_BYTES;
        /* Neighbouring work-items should gather from neighbouring places. */
        fits &= port->access != PX_ACCESS_ANY;
        reads_rows |= port->access == PX_ACCESS_ROW;
    }
    for (uint32_t i = 0; i < node->output_count; i++) {
        const bool reduces = reads_rows && node->out[i]->role == PX_PLANE_HOST;
        const uint32_t bytes = pixels * node->out_bits[i] / 8;
        fits &= !reduces && bytes <= MAX_STORE_BYTES && bytes * node->group <= MAX_ITEM_BYTES;
    }
    return fits;
}

static void add_name(char *list, size_t bytes, const char *name) {
    const size_t length = strlen(name), used = strlen(list);
    for (const char *at = list; (at = strstr(at, name)) != NULL; at += length)
        if ((at == list || at[-1] == '+') && (at[length] == '\0' || at[length] == '+'))
            return;
    (void)snprintf(list + used, bytes - used, "%s%s", used ? "+" : "", name);
}

static void count_traffic(PxClLaunch *launch) {
    const PxNode *root = px_cl_root(launch);
    for (uint32_t m = 0; m < launch->member_count; m++) {
        const PxNode *node = launch->member[m].node;
        launch->call_cost +=
            (uint64_t)node->width * (px_cl_generated_size(node) / INSTRUCTIONS_PER_READ);
        for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
            const PxView *view = &port->view;
            const uint64_t rows = PX_MIN((uint64_t)px_node_calls(node) * port->taps,
                                         view->row_step ? view->height >> view->row_shift : 1);
            const bool whole = px_port_needs_whole(port);
            launch->call_cost += whole
                                     ? (uint64_t)node->width * node->group * port->taps * port->taps
                                     : (uint64_t)PX_MAX(node->width, view->row_bytes) * port->taps *
                                           (1 + port->left + port->right);
            if (px_cl_maker(launch, view->plane) < 0)
                launch->bytes += (whole ? view->height : rows) * view->row_bytes;
        }
    }
    for (uint32_t i = 0; i < root->output_count; i++) {
        launch->call_cost += (uint64_t)root->out[i]->row_bytes * root->group;
        if (px_cl_is_used(root, i))
            launch->bytes += (uint64_t)root->out[i]->row_bytes * root->height;
    }
}

/* A lean or a wide work-item. */
static void shape_row(PxClLaunch *launch, uint32_t most_pixels, bool tiles) {
    launch->item_steps = PX_MAX(most_pixels / launch->member[0].pixels, 1U);
    for (uint32_t m = launch->member_count; m-- > 0;) {
        const PxNode *node = launch->member[m].node;
        while (launch->item_steps > 1 && !fits_an_item(&launch->member[m], launch->item_steps))
            launch->item_steps /= 2;
        for (uint32_t i = 0; i < node->input_count; i++)
            launch->tiled |= tiles && px_cl_can_tile(launch, &node->in[i]);
    }
}

void px_cl_shape_launch(const PxClPlan *plan, PxClLaunch *launch) {
    const PxClOptions *options = plan->executor->options;
    PxClLeanness leanness = PX_CL_AS_ASKED;
    for (uint32_t m = 0; m < launch->member_count; m++)
        leanness = PX_MAX(leanness, plan->leanness[launch->member[m].node->id]);
    const uint32_t most = leanness == PX_CL_AS_ASKED ? options->item_pixels
                          : leanness == PX_CL_NARROW
                              ? PX_MIN(options->item_pixels, (uint32_t)NARROW_PIXELS)
                              : 1;
    launch->item_calls = 1;
    if (!options->quads || !px_cl_shape_quads(plan, launch, most))
        shape_row(launch, options->quads ? 1 : most, options->tiles && leanness != PX_CL_LEANEST);
    for (uint32_t m = launch->member_count; m-- > 0;) {
        const PxNode *node = launch->member[m].node;
        add_name(launch->name, sizeof launch->name, node->kernel->name);
        add_name(launch->stage, sizeof launch->stage, node->stage);
    }
    const uint32_t pixels = launch->member[0].pixels * launch->item_steps;
    launch->items[0] = (px_cl_root(launch)->width + pixels - 1) / pixels;
    launch->items[1] =
        (px_node_calls(px_cl_root(launch)) + launch->item_calls - 1) / launch->item_calls;
    count_traffic(launch);
    launch->call_cost *= launch->item_calls;
}

static bool runs_before(const PxClLaunch *a, const PxClLaunch *b) {
    const PxNode *first = px_cl_root(a), *second = px_cl_root(b);
    return first->pass != second->pass ? first->pass < second->pass : first->id < second->id;
}

void px_cl_form_launches(PxClPlan *plan) {
    PxClLaunch *launches = plan->launches;
    plan->launch_count = 0;
    for (uint32_t id = plan->graph->node_count; id-- > 0;) {
        const PxNode *node = plan->nodes[id];
        if (fuse(plan, node))
            continue;
        const PxClLaunch added = {.member = {{node, unit_pixels(node)}}, .member_count = 1};
        uint32_t at = plan->launch_count++;
        for (; at > 0 && runs_before(&added, &launches[at - 1]); at--)
            launches[at] = launches[at - 1];
        launches[at] = added;
    }
    for (uint32_t i = 0; i < plan->launch_count; i++)
        px_cl_shape_launch(plan, &launches[i]);
}

bool px_cl_make_leaner(PxClPlan *plan, const PxClLaunch *launch) {
    PxClLeanness leanness = PX_CL_LEANEST;
    const bool can_narrow = launch->quads
                                ? launch->item_steps * launch->item_calls > PX_CL_LANES
                                : launch->item_steps * launch->member[0].pixels > NARROW_PIXELS;
    if (launch->item_steps > 1)
        leanness = can_narrow && plan->leanness[px_cl_root(launch)->id] < PX_CL_NARROW
                       ? PX_CL_NARROW
                       : PX_CL_LEAN;
    else if (launch->member_count == 1 && !launch->tiled)
        return false;
    for (uint32_t m = 0; m < launch->member_count; m++) {
        PxClLeanness *own = &plan->leanness[launch->member[m].node->id];
        *own = PX_MAX(*own, leanness);
    }
    return true;
}
