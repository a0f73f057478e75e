/* The source that reads ports and writes outputs. Each call that can add an argument is a
 * statement of its own, so that they are numbered alike under every C compiler. */
#include "opencl/writer.h"

enum { MAX_HELD_TAPS = 16, MAX_HELD_BYTES = 256 };

typedef enum Way { DIRECT, FUSED, TILED, HELD } Way;

static const PxPort *port_of(PxClEnd end) {
    return &end.member->node->in[end.index];
}

static uint32_t halo_bytes(const PxPort *port) {
    return (port->left + port->right) * port->view.sample_bytes;
}

static Way way_of(const PxClWriter *writer, PxClEnd end) {
    const PxPort *port = port_of(end);
    if (px_cl_maker(writer->launch, port->view.plane) >= 0)
        return FUSED;
    if (writer->launch->tiled && px_cl_can_tile(writer->launch, port))
        return TILED;
    const uint32_t bytes = port->taps * (px_cl_span(writer, end, port->bits) + halo_bytes(port));
    const bool fits = port->taps <= MAX_HELD_TAPS && bytes <= MAX_HELD_BYTES;
    return writer->steps > 1 && port->access == PX_ACCESS_STREAM && fits ? HELD : DIRECT;
}

static uint32_t buffer_of(PxClWriter *writer, PxClArgumentKind kind, const PxPlane *plane) {
    return px_cl_argument(writer, (PxClArgument){kind, plane, plane});
}

/* The offset of a plane's first row of interest, and then of its row `r` from there. */
static void write_row_start(PxClWriter *writer, const void *subject, const PxPlane *plane,
                            uint32_t byte, int32_t row, int32_t row_step) {
    const PxClArgument base = {PX_CL_BASE, subject, plane, (int32_t)byte, row};
    px_cl_print(writer, "(a%u_ + ", px_cl_argument(writer, base));
    if (writer->plan->batch > 1)
        px_cl_print(writer, "frame_ * a%u_ + ", buffer_of(writer, PX_CL_PITCH, plane));
    px_cl_print(writer, "a%u_ * ",
                px_cl_argument(writer, (PxClArgument){PX_CL_STEP, subject, plane, row_step}));
}

/* One reflection is enough unless the view is shorter than the reach. */
static const char *border_macro(const PxPort *port, uint32_t reach, uint32_t size) {
    if (port->border == PX_BORDER_CLAMP)
        return "CLAMP_";
    return reach < size ? "MIRROR_" : "MIRRORS_";
}

static void write_taps(PxClWriter *writer, PxClEnd end) {
    const PxPort *port = port_of(end);
    const PxNode *node = end.member->node;
    const PxView *view = &port->view;
    const int32_t last = ((int32_t)px_node_calls(node) - 1) * port->step;
    const int32_t above = -(port->first_tap + PX_MIN(last, 0));
    const int32_t below = port->first_tap + PX_MAX(last, 0) + (int32_t)(port->taps - view->height);
    const int32_t reach = port->first_rows ? INT32_MAX : PX_MAX(above, below);

    px_cl_print(writer, "#define FIRST%u_ ", end.id);
    if (port->first_rows) {
        const uint32_t offset = px_cl_table_offset(writer, node, PX_NODE_TABLES + end.index);
        px_cl_print(writer, "ENTRY_(a%u_ + a%u_, int, call_)\n", px_cl_tables(writer), offset);
    } else if (port->first_tap >= -PX_MAX_HALO && port->first_tap <= PX_MAX_HALO) {
        px_cl_print(writer, "(call_ * %d + %d)\n", port->step, port->first_tap);
    } else {
        px_cl_print(writer, "(call_ * %d + a%u_)\n", port->step,
                    px_cl_number(writer, PX_CL_FIRST_TAP, port, (uint32_t)port->first_tap));
    }
    px_cl_print(writer, "#define ROW%u_(r) START%u_(", end.id, end.id);
    if (reach > 0 || way_of(writer, end) == TILED || port->access == PX_ACCESS_COLUMNS)
        px_cl_print(writer, "%s(r, a%u_))\n",
                    port->access == PX_ACCESS_COLUMNS
                        ? "CLAMP_"
                        : border_macro(port, (uint32_t)PX_MAX(reach, 0), view->height),
                    px_cl_number(writer, PX_CL_LAST_ROW, view, view->height - 1));
    else
        px_cl_print(writer, "r)\n");
}

static void write_columns(PxClWriter *writer, PxClEnd end) {
    const PxPort *port = port_of(end);
    const PxView *view = &port->view;
    const bool has_halo = halo_bytes(port) > 0;
    px_cl_print(writer, "#define BYTE%u_(b) ", end.id);
    if (!has_halo && port->access == PX_ACCESS_STREAM &&
        !px_cl_sticks_out(end.member->node, port->bits, view->row_bytes)) {
        px_cl_print(writer, "(b)\n");
        return;
    }
    const bool words = has_halo && view->sample_bytes == 2;
    const uint32_t samples = view->row_bytes >> words;
    const uint32_t last = px_cl_number(writer, PX_CL_LAST_SAMPLE, view, samples - 1);
    const char *border =
        has_halo ? border_macro(port, PX_MAX(port->left, port->right), samples) : "CLAMP_";
    if (words)
        px_cl_print(writer, "(2 * %s((b) >> 1, a%u_) + ((b) & 1))\n", border, last);
    else
        px_cl_print(writer, "%s(b, a%u_)\n", border, last);
}

void px_cl_write_addresses(PxClWriter *writer, PxClEnd end) {
    const PxView *view = &port_of(end)->view;
    if (way_of(writer, end) == FUSED)
        return;
    px_cl_print(writer, "#define PLANE%u_ a%u_\n#define START%u_(r) ", end.id,
                buffer_of(writer, PX_CL_SOURCE, view->plane), end.id);
    if (view->row_shift == 0) {
        write_row_start(writer, view, view->plane, view->offset, view->first_row, view->row_step);
        px_cl_print(writer, "(r))\n");
    } else {
        write_row_start(writer, view, view->plane, view->offset, 0, 1);
        px_cl_print(writer, "((a%u_ + (r) * %d) >> %u))\n",
                    px_cl_number(writer, PX_CL_FIRST_ROW, view, (uint32_t)view->first_row),
                    view->row_step, view->row_shift);
    }
    if (port_of(end)->access == PX_ACCESS_ANY)
        return;
    write_taps(writer, end);
    write_columns(writer, end);
}

void px_cl_write_tile(PxClWriter *writer, PxClEnd end) {
    const PxPort *port = port_of(end);
    if (way_of(writer, end) != TILED)
        return;
    const uint32_t span = px_cl_span(writer, end, port->bits), id = end.id;
    const uint32_t tile =
        px_cl_argument(writer, (PxClArgument){PX_CL_TILE, port, .number = (int32_t)span});
    px_cl_print(
        writer,
        "#define TILE%u_ a%u_\nLOAD_TILE_(TILE%u_, across%u_, corner%u_, PLANE%u_, FIRST%u_, "
        "ROW%u_, BYTE%u_, %u, %u, %u, %d, %u)\n",
        id, tile, id, id, id, id, id, id, id, span, port->left * port->view.sample_bytes,
        halo_bytes(port), port->step, port->taps);
}

void px_cl_write_loads(PxClWriter *writer, PxClEnd end) {
    const PxPort *port = port_of(end);
    const PxView *view = &port->view;
    if (way_of(writer, end) != HELD)
        return;
    /* No alignment is assumed for a crop, so that it can move to any byte without a new build. */
    const bool cropped = view->row_bytes != view->plane->row_bytes;
    const uint32_t span = px_cl_span(writer, end, port->bits), id = end.id;
    const uint32_t word =
        cropped ? 1 : px_cl_alignment(span | writer->plan->places[view->plane->id].alignment);
    px_cl_print(writer,
                "LOAD_ROWS_(held%u_, PLANE%u_, FIRST%u_, ROW%u_, BYTE%u_, %u, %u, %u, %u, %u)\n",
                id, id, id, id, id, span, port->left * view->sample_bytes, halo_bytes(port),
                port->taps, word);
}

static bool has_aligned_words(const PxClWriter *writer, const PxNode *node, const PxPlane *plane,
                              uint32_t bits, uint32_t row_bytes) {
    return writer->plan->places[plane->id].alignment >= 2 && bits % 16 == 0 &&
           !px_cl_sticks_out(node, bits, row_bytes);
}

static void write_word_reads(PxClWriter *writer, PxClEnd end, const char *macro) {
    const PxPort *port = port_of(end);
    const PxView *view = &port->view;
    const uint32_t id = end.id;
    px_cl_print(writer, "#define %s16_%u(t, i) ", macro, end.index);
    if (way_of(writer, end) == DIRECT && port->access == PX_ACCESS_STREAM &&
        view->sample_bytes == 2 &&
        has_aligned_words(writer, end.member->node, view->plane, port->bits, view->row_bytes))
        px_cl_print(writer,
                    "(int)ENTRY_(PLANE%u_ + (ROW%u_(FIRST%u_ + (t)) + BYTE%u_(BYTES_(X, %u) + 2 * "
                    "(i))), ushort, 0)\n",
                    id, id, id, id, port->bits);
    else
        px_cl_print(writer, "READ_TWO_(%s_%u, t, i)\n", macro, end.index);
}

void px_cl_write_reads(PxClWriter *writer, PxClEnd end) {
    const PxPort *port = port_of(end);
    const uint32_t id = end.id, bits = port->bits;
    const Way way = way_of(writer, end);
    const char *macro = port->access == PX_ACCESS_STREAM ? "IN" : "AT";
    write_word_reads(writer, end, macro);
    px_cl_print(writer, "#define TAPS_%u %u\n#define BITS_%u %u\n#define %s_%u(t, i) (int)",
                end.index, px_cl_passes_taps(writer->plan, end.member->node) ? 0 : port->taps,
                end.index, bits, macro, end.index);
    if (way == FUSED) {
        const uint32_t maker = (uint32_t)px_cl_maker(writer->launch, port->view.plane);
        px_cl_print(writer, "made%u_[0][BYTES_(pixel_, %u) + (i)]\n",
                    maker * PX_MAX_PORTS + px_cl_output_of(port->view.plane), bits);
    } else if (way == HELD) {
        px_cl_print(writer, "held%u_[t][BYTES_(pixel_, %u) + %u + (i)]\n", id, bits,
                    port->left * port->view.sample_bytes);
    } else if (way == TILED) {
        px_cl_print(writer, "TILE%u_[corner%u_ + (t) * across%u_ + BYTES_(X, %u) + (i)]\n", id, id,
                    id, bits);
    } else if (port->access == PX_ACCESS_ANY) {
        px_cl_print(writer, "PLANE%u_[START%u_(t) + (i)]\n", id, id);
    } else if (port->access == PX_ACCESS_COLUMNS) {
        px_cl_print(writer, "PLANE%u_[ROW%u_(t) + BYTE%u_(i)]\n", id, id, id);
    } else {
        px_cl_print(writer, "PLANE%u_[ROW%u_(FIRST%u_ + (t)) + BYTE%u_(BYTES_(X, %u) + (i))]\n", id,
                    id, id, id, port->access == PX_ACCESS_STREAM ? bits : 0);
    }
}

static bool is_root(const PxClWriter *writer, PxClEnd end) {
    return end.member == writer->launch->member;
}

static bool goes_to_an_array(const PxClWriter *writer, PxClEnd end) {
    return px_cl_is_used(end.member->node, end.index) &&
           (writer->steps > 1 || !is_root(writer, end));
}

void px_cl_write_results(PxClWriter *writer, PxClEnd end) {
    const PxNode *node = end.member->node;
    if (goes_to_an_array(writer, end))
        px_cl_print(writer, "uint made%u_[%u][%u] = {{0}};\n", end.id, node->group,
                    px_cl_span(writer, end, node->out_bits[end.index]));
}

void px_cl_write_row_guard(PxClWriter *writer, const PxNode *node) {
    if (node->height % node->group != 0)
        px_cl_print(writer, "if (call_ * %u + (r) < a%u_) ", node->group,
                    px_cl_number(writer, PX_CL_NODE_HEIGHT, node, node->height));
}

void px_cl_write_target_row(PxClWriter *writer, PxClEnd end) {
    const PxPlane *plane = end.member->node->out[end.index];
    px_cl_print(writer, "a%u_ + ", buffer_of(writer, PX_CL_TARGET, plane));
    write_row_start(writer, plane, plane, 0, plane->upside_down ? (int32_t)plane->height - 1 : 0,
                    plane->upside_down ? -1 : 1);
    px_cl_print(writer, "(call_ * %u + (r)))", end.member->node->group);
}

/* Guards row `r` of the group where need be, and calls `macro` with its address. */
static void write_target(PxClWriter *writer, PxClEnd end, const char *macro) {
    px_cl_write_row_guard(writer, end.member->node);
    px_cl_print(writer, "%s(", macro);
    px_cl_write_target_row(writer, end);
    px_cl_print(writer, ", ");
}

void px_cl_write_writes(PxClWriter *writer, PxClEnd end) {
    const PxNode *node = end.member->node;
    const PxPlane *plane = node->out[end.index];
    const uint32_t bits = node->out_bits[end.index];
    px_cl_print(writer, "#define OUT16_%u(r, i, v) ", end.index);
    if (px_cl_is_used(node, end.index) && !goes_to_an_array(writer, end) &&
        has_aligned_words(writer, node, plane, bits, plane->row_bytes)) {
        write_target(writer, end, "STORE_WORD_");
        px_cl_print(writer, "BYTES_(X, %u) + 2 * (i), v)", bits);
    } else {
        px_cl_print(writer, "WRITE_TWO_(OUT_%u, r, i, v)", end.index);
    }
    px_cl_print(writer, "\n#define OUT_%u(r, i, v) ", end.index);
    if (goes_to_an_array(writer, end)) {
        px_cl_print(writer, "made%u_[r][BYTES_(pixel_, %u) + (i)] = (v) & 255", end.id, bits);
    } else if (px_cl_is_used(node, end.index)) {
        if (px_cl_sticks_out(node, bits, plane->row_bytes))
            px_cl_print(writer, "if (BYTES_(X, %u) + (i) < a%u_) ", bits,
                        px_cl_number(writer, PX_CL_ROW_BYTES, plane, plane->row_bytes));
        write_target(writer, end, "STORE_BYTE_");
        px_cl_print(writer, "BYTES_(X, %u) + (i), v)", bits);
    }
    px_cl_print(writer, "\n");
}

void px_cl_write_stores(PxClWriter *writer, PxClEnd end) {
    const PxNode *node = end.member->node;
    if (!is_root(writer, end) || !goes_to_an_array(writer, end))
        return;
    const uint32_t span = px_cl_span(writer, end, node->out_bits[end.index]);
    const uint32_t alignment = writer->plan->places[node->out[end.index]->id].alignment;
    px_cl_print(writer, "UNROLL for (int r = 0; r < %u; r++) ", node->group);
    write_target(writer, end, "STORE_ROW_");
    px_cl_print(writer, "made%u_[r], %u, %u)\n", end.id, span, px_cl_alignment(span | alignment));
}
