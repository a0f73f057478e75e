/* Rules that convert from or to packed pixels, with no planes between. */
#include "ops/format/colour_kernels.h"
#include "ops/shortcuts/kernels.h"
#include "ops/shortcuts/rules.h"

PX_SHORTCUT_KERNEL(packed_chroma, .placeless = true);
PX_SHORTCUT_KERNEL(average_chroma_pairs, .placeless = true);
PX_SHORTCUT_KERNEL(merge_422, .pointwise = true);
PX_SHORTCUT_KERNEL(packed_rgb_to_luma, .pointwise = true);
PX_SHORTCUT_KERNEL(packed_rgb_to_chroma, .placeless = true);

static bool averages_part(const PxNode *node, PxView *packed, uint32_t *part) {
    return px_node_is(node, "average_chroma") && !node->shape[PX_SHAPE_HALVES] &&
           px_find_split(&node->in[0].view, 2, packed, part);
}

/* The later node that averages the other part of the same pairs, or NULL. */
static const PxNode *find_partner(const PxNode *node, const PxView *pairs, uint32_t part) {
    PxView other;
    uint32_t other_part = 0;
    do
        node = node->next;
    while (node && !(averages_part(node, &other, &other_part) && other_part != part &&
                     px_view_equal(&other, pairs) && node->out[0]->producer == node));
    return node;
}

/* 4:2:0 chroma from two rows of packed 4:2:2. */
bool px_average_packed_chroma(PxGraph *graph, const PxNode *average) {
    PxView pairs, packed;
    uint32_t part = 0, byte = 0;
    if (!averages_part(average, &pairs, &part))
        return false;
    const PxNode *partner =
        px_find_split(&pairs, 2, &packed, &byte) ? find_partner(average, &pairs, part) : NULL;
    PxNode *node = px_add_like(graph, &px_packed_chroma_kernel, average);
    node->shape[PX_CHROMA_BYTE] = (int32_t)(partner ? byte : part);
    node->in[0].view = partner ? packed : pairs;
    node->in[0].bits = partner ? 32 : 16;
    if (partner && part == 1)
        px_take_over(graph, node, partner->out[0], 8);
    px_take_over(graph, node, average->out[0], 8);
    if (partner && part == 0)
        px_take_over(graph, node, partner->out[0], 8);
    return true;
}

static bool averages_squares(const PxView *view) {
    const PxNode *node = px_maker(view);
    return px_node_is(node, "average_chroma") && node->shape[PX_SHAPE_HALVES] &&
           node->in[0].taps == 2 && px_view_is_plane(view);
}

/* Pairs of 4:2:0 chroma from two full planes. */
bool px_average_into_pairs(PxGraph *graph, const PxNode *merge) {
    if (merge->input_count != 2 || !averages_squares(&merge->in[0].view) ||
        !averages_squares(&merge->in[1].view))
        return false;
    PxNode *node = px_add_like(graph, &px_average_chroma_pairs_kernel, merge);
    for (uint32_t i = 0; i < 2; i++)
        node->in[i] = merge->in[i].view.plane->producer->in[0];
    px_take_over(graph, node, merge->out[0], 16);
    return true;
}

static bool merges_two_equals(const PxNode *node) {
    return px_node_is(node, "merge") && node->input_count == 2 &&
           (node->in[0].right | node->in[1].right) == 0;
}

/* Packed 4:2:2 from planes, without a row of chroma pairs between. */
bool px_merge_422(PxGraph *graph, const PxNode *merge) {
    for (uint32_t byte = 0; byte < 2 && merges_two_equals(merge); byte++) {
        const PxNode *pairs = px_maker(&merge->in[byte].view);
        if (!merges_two_equals(pairs) || !px_view_is_plane(&merge->in[byte].view))
            continue;
        PxNode *node = px_add_like(graph, &px_merge_422_kernel, pairs);
        node->shape[PX_CHROMA_BYTE] = (int32_t)byte;
        node->input_count = 3;
        node->in[0] = merge->in[1 - byte];
        node->in[0].bits = 16;
        node->in[1] = pairs->in[0];
        node->in[2] = pairs->in[1];
        px_take_over(graph, node, merge->out[0], 32);
        return true;
    }
    return false;
}

/* Whether the node's three planes are the first bytes of the same pixels, green in the middle. */
static bool reads_pixels(const PxNode *node, uint32_t size, PxView *packed, bool *blue_first) {
    PxView views[3];
    uint32_t parts[3];
    for (uint32_t i = PX_R; i <= PX_B; i++)
        if (node->in[i].right != 0 ||
            !px_find_split(&node->in[i].view, size, &views[i], &parts[i]) ||
            !px_view_equal(&views[i], views))
            return false;
    *packed = views[0];
    *blue_first = parts[PX_B] == 0;
    return parts[PX_G] == 1 && parts[PX_R] + parts[PX_B] == 2 && parts[PX_R] != 1;
}

bool px_convert_packed_rgb(PxGraph *graph, const PxNode *planar) {
    PxView packed;
    bool blue_first = false;
    uint32_t size = 3;
    if (!reads_pixels(planar, size, &packed, &blue_first) &&
        !reads_pixels(planar, ++size, &packed, &blue_first))
        return false;
    const bool luma = planar->output_count == 1;
    PxNode *node = px_add_like(
        graph, luma ? &px_packed_rgb_to_luma_kernel : &px_packed_rgb_to_chroma_kernel, planar);
    node->shape[PX_RGB_PIXEL_BYTES] = (int32_t)size;
    node->input_count = 1;
    node->in[0].view = packed;
    node->in[0].bits *= size;
    for (uint32_t i = 0; blue_first && i < (luma ? 3U : 4U); i++)
        node->value[i] = planar->value[luma ? PX_B - i : i ^ 1];
    for (uint32_t i = 0; i < planar->output_count; i++)
        px_take_over(graph, node, planar->out[i], 8);
    return true;
}
