/* The source of a launch in the quad variant, which quads.h describes. It adds no loop,
 * and every index of a private array is a constant, so a small compiler needs no cleverness
 * to keep it all in registers. Only the halo's rows and columns are found by border code. */
#include "opencl/quads.h"
#include "opencl/writer.h"

static const char lane_names[PX_CL_LANES] = {'x', 'y', 'z', 'w'};

static bool is_float(const PxClMember *member) {
    return px_cl_node_file(member->node).floats;
}

static const char *number_type(const PxClMember *member) {
    return is_float(member) ? "float" : "int";
}

static const char *element_type(PxClQuadRow row) {
    return row.element == 2 ? "ushort" : "uchar";
}

static const char *macro_suffix(PxClQuadRow row) {
    return row.element == 2 ? "16" : "";
}

static bool is_held(const PxClWriter *writer, const PxPort *port) {
    return port->access == PX_ACCESS_STREAM && px_cl_maker(writer->launch, port->view.plane) < 0;
}

static const char *border_name(const PxPort *port) {
    return port->border == PX_BORDER_CLAMP ? "CLAMP" : "MIRROR";
}

/* For each column of the halo, its distance in bytes from the block's first. */
static void write_halo_columns(PxClWriter *writer, PxClEnd end, PxClQuadRow row) {
    const PxPort *port = &end.member->node->in[end.index];
    for (uint32_t i = 0; i < port->left + port->right; i++) {
        const bool before = i < port->left;
        const uint32_t place = before ? i : PX_CL_LANES * row.vectors + i;
        px_cl_print(writer, "const int side%u_%u = SIDE_(%s_%s_, x%u_, %d, a%u_) * %u;\n", end.id,
                    place, border_name(port), before ? "BEFORE" : "AFTER", end.id,
                    (int32_t)(place - port->left),
                    px_cl_number(writer, PX_CL_LAST_SAMPLE, &port->view,
                                 port->view.row_bytes / row.element - 1),
                    row.element);
    }
}

/* Declares the port's vectors, and defines IN. */
static void write_port(PxClWriter *writer, PxClEnd end) {
    const PxClLaunch *launch = writer->launch;
    const PxPort *port = &end.member->node->in[end.index];
    const PxClQuadRow row = px_cl_quad_input(launch, end.member, end.index);
    const uint32_t id = end.id;
    if (port->access != PX_ACCESS_STREAM) {
        px_cl_write_reads(writer, end);
        px_cl_print(writer, "#define WHOLE_ROW_%u (PLANE%u_ + ROW%u_(FIRST%u_))\n", end.index, id,
                    id, id);
        return;
    }
    px_cl_print(writer, "#define TAPS_%u %u\n#define BITS_%u %u\n#define IN%s_%u(t, i) ", end.index,
                port->taps, end.index, port->bits, macro_suffix(row), end.index);
    if (!is_held(writer, port)) {
        const uint32_t maker = (uint32_t)px_cl_maker(launch, port->view.plane);
        const char *conversion = !is_float(end.member)              ? "(int)"
                                 : is_float(&launch->member[maker]) ? ""
                                                                    : "TO_FLOATS_";
        px_cl_print(writer, "%s(made%u_[line_][BYTES_(pixel_, %u) / %u + (i)] LANE_)\n", conversion,
                    maker * PX_MAX_PORTS + px_cl_output_of(port->view.plane), port->bits,
                    row.element);
        return;
    }
    px_cl_print(writer,
                "held%u_[line_ * %u + (t)][BYTES_(pixel_, %u) / %u + %u + (i)] LANE_\n"
                "%s4 held%u_[%u][%u];\nconst int x%u_ = step_ * %u;\n"
                "__global const uchar *const column%u_ = PLANE%u_ + x%u_ * %u, *from%u_;\n",
                id, px_cl_fresh_rows(port), port->bits, row.element, port->left,
                number_type(end.member), id, px_cl_held_rows(launch, port),
                port->left + row.vectors + port->right, id,
                end.member->pixels * port->bits / 8 / row.element, id, id, id, row.element, id);
    write_halo_columns(writer, end, row);
}

typedef enum RowPlace { INSIDE, MAYBE_ABOVE, MAYBE_BELOW, ANYWHERE } RowPlace;

/* Where the work-items find the row that lies `down` from their first tap. A row that may be above
 * or below is near enough for one reflection. */
static RowPlace place_of_row(const PxClLaunch *launch, const PxPort *port, int32_t down) {
    const uint32_t last_top = px_node_calls(px_cl_root(launch)) - launch->item_calls;
    const int32_t first = port->first_tap + down, last = first + (int32_t)last_top * port->step;
    const int32_t height = (int32_t)port->view.height;
    if (port->first_rows || port->step < 0 || first <= -height || last >= 2 * height - 1)
        return ANYWHERE;
    return (RowPlace)((first < 0) * MAYBE_ABOVE | (last >= height) * MAYBE_BELOW);
}

/* Points from_ at the block's part of a row. Inside the view, that is one step down from the row
 * before. */
static void write_row_address(PxClWriter *writer, PxClEnd end, uint32_t tap) {
    const PxPort *port = &end.member->node->in[end.index];
    const PxView *view = &port->view;
    const int32_t down = (int32_t)writer->line * port->step + (int32_t)tap;
    const RowPlace place = place_of_row(writer->launch, port, down);
    const bool follows = tap > 0 || (writer->line > 0 && port->step == (int32_t)port->taps);
    const uint32_t id = end.id;
    if (place == INSIDE && follows && view->row_shift == 0 &&
        place_of_row(writer->launch, port, down - 1) == INSIDE)
        px_cl_print(writer, "from%u_ += a%u_;\n", id,
                    px_cl_argument(writer, (PxClArgument){PX_CL_STEP, view}));
    else if (place == INSIDE || place == ANYWHERE)
        px_cl_print(writer, "from%u_ = column%u_ + %s%u_(FIRST%u_ + %u);\n", id, id,
                    place == INSIDE ? "START" : "ROW", id, id, tap);
    else
        px_cl_print(writer, "from%u_ = column%u_ + START%u_(%s_%s_(FIRST%u_ + %u, a%u_));\n", id,
                    id, id, border_name(port), place == MAYBE_ABOVE ? "BEFORE" : "AFTER", id, tap,
                    px_cl_number(writer, PX_CL_LAST_ROW, view, view->height - 1));
}

/* Vector `k` of a row, counted from the first that is not halo. One of the halo has a single new
 * element, and takes the other three from the neighbouring runs. */
static void write_held_vector(PxClWriter *writer, PxClEnd end, uint32_t held_row, int32_t k) {
    const PxPort *port = &end.member->node->in[end.index];
    const PxClQuadRow row = px_cl_quad_input(writer->launch, end.member, end.index);
    const int32_t run = (int32_t)row.vectors, left = (int32_t)port->left;
    const int32_t shift = k < 0 ? -1 : k >= run;
    const char *type = number_type(end.member);
    px_cl_print(writer, "held%u_[%u][%d] = (%s4)(", end.id, held_row, left + k, type);
    for (int32_t lane = 0; lane < PX_CL_LANES; lane++) {
        const int32_t element = lane * run + k, from = lane + shift;
        if (shift == 0)
            px_cl_print(writer, "(%s)w%d_.%c", type, element / 4, lane_names[element % 4]);
        else if (from >= 0 && from < PX_CL_LANES)
            px_cl_print(writer, "held%u_[%u][%d].%c", end.id, held_row, left + k - shift * run,
                        lane_names[from]);
        else
            px_cl_print(writer, "(%s)ENTRY_(from%u_ + side%u_%d, %s, 0)", type, end.id, end.id,
                        left + element, element_type(row));
        px_cl_print(writer, "%s", lane + 1 < PX_CL_LANES ? ", " : ");\n");
    }
}

/* Loads the rows that this line is the first to read. */
static void write_fresh_rows(PxClWriter *writer, PxClEnd end) {
    const PxPort *port = &end.member->node->in[end.index];
    const PxClQuadRow row = px_cl_quad_input(writer->launch, end.member, end.index);
    const uint32_t fresh = px_cl_fresh_rows(port), line = writer->line, id = end.id;
    for (uint32_t tap = line == 0 ? 0 : port->taps - fresh;
         is_held(writer, port) && tap < port->taps; tap++) {
        px_cl_print(writer, "{\n");
        write_row_address(writer, end, tap);
        for (uint32_t i = 0; i < row.vectors; i++)
            px_cl_print(writer, "const %s4 w%u_ = vload4(%u, (__global const %s *)from%u_);\n",
                        element_type(row), i, i, element_type(row), id);
        for (uint32_t k = 0; k < row.vectors + port->right; k++)
            write_held_vector(writer, end, line * fresh + tap, (int32_t)k);
        for (uint32_t k = 1; k <= port->left; k++)
            write_held_vector(writer, end, line * fresh + tap, -(int32_t)k);
        px_cl_print(writer, "}\n");
    }
}

/* Declares the output's vectors, and defines OUT. A store drops the high bits by itself. */
static void write_output(PxClWriter *writer, PxClEnd end) {
    const PxNode *node = end.member->node;
    const PxClQuadRow row = px_cl_quad_output(writer->launch, end.member, end.index);
    px_cl_print(writer, "#define OUT%s_%u(r, i, v)", macro_suffix(row), end.index);
    if (px_cl_is_used(node, end.index)) {
        px_cl_print(writer,
                    " made%u_[line_ * %u + (r)][BYTES_(pixel_, %u) / %u + (i)] LANE_ = ", end.id,
                    node->group, node->out_bits[end.index], row.element);
        if (is_float(end.member) || end.member == writer->launch->member)
            px_cl_print(writer, "(NUMBER)(v)");
        else
            px_cl_print(writer, "(v) & %u", (1U << 8 * row.element) - 1);
        px_cl_print(writer, "\n%s4 made%u_[%u][%u];", number_type(end.member), end.id,
                    writer->launch->item_calls * node->group, row.vectors);
    }
    px_cl_print(writer, "\n");
}

static void write_row_store(PxClWriter *writer, PxClEnd end, uint32_t made_row) {
    const PxClQuadRow row = px_cl_quad_output(writer->launch, end.member, end.index);
    const char *type = element_type(row);
    for (uint32_t element = 0; element < PX_CL_LANES * row.vectors; element++) {
        if (element % 4 == 0)
            px_cl_print(writer, "vstore4((%s4)(", type);
        px_cl_print(writer, "(%s)made%u_[%u][%u].%c%s", type, end.id, made_row,
                    element % row.vectors, lane_names[element / row.vectors],
                    element % 4 < 3 ? ", " : "");
        if (element % 4 == 3)
            px_cl_print(writer, "), %u, (__global %s *)to_);\n", element / 4, type);
    }
}

static void write_stores(PxClWriter *writer, PxClEnd end) {
    const PxNode *node = end.member->node;
    if (!px_cl_is_used(node, end.index))
        return;
    px_cl_print(writer, "{\nconst int call_ = top_;\nint r = 0;\n__global uchar *to_ = ");
    px_cl_write_target_row(writer, end);
    px_cl_print(writer, " + step_ * %u;\n", end.member->pixels * node->out_bits[end.index] / 8);
    const uint32_t step = px_cl_argument(writer, (PxClArgument){PX_CL_STEP, node->out[end.index]});
    for (uint32_t r = 0; r < writer->launch->item_calls * node->group; r++) {
        if (r > 0)
            px_cl_print(writer, "r = %u;\nto_ += a%u_;\n", r, step);
        if (r > (writer->launch->item_calls - 1) * node->group)
            px_cl_write_row_guard(writer, node);
        px_cl_print(writer, "{\n");
        write_row_store(writer, end, r);
        px_cl_print(writer, "}\n");
    }
    px_cl_print(writer, "}\n");
}

/* Statements on floats run once for all four lanes, and those on integers once for each. */
static void write_units(PxClWriter *writer, const PxClMember *member) {
    const PxClFile file = px_cl_node_file(member->node);
    const uint32_t run = member->pixels * writer->steps / PX_CL_LANES;
    for (uint32_t lane = 0; lane < (file.floats ? 1 : PX_CL_LANES); lane++) {
        for (uint32_t pixel = 0; pixel < run; pixel += member->node->kernel->scalar.block) {
            const size_t mark = writer->text->length;
            px_cl_print(writer,
                        "{\n#define line_ %u\n#define pixel_ %u\n#define LANE_PIXELS %u\n"
                        "#define LANE_ %.*s\nconst int X = step_ * %u + %u;\n{\n%s\n}}\n",
                        writer->line, pixel, run, file.floats ? 0 : 2,
                        (const char[]){'.', lane_names[lane]}, member->pixels, lane * run + pixel,
                        file.source);
            px_cl_undefine_since(writer, mark);
        }
    }
}

/* The last block of a row or a column is moved back until it lies inside, so it makes some of its
 * neighbour's pixels again. The stores come last, so that lines can share what they load. */
void px_cl_write_quads(PxClWriter *writer) {
    const PxClLaunch *launch = writer->launch;
    const PxNode *root = px_cl_root(launch);
    const uint32_t steps = root->width / launch->member[0].pixels, calls = launch->item_calls;
    px_cl_print(writer, "const int step_ = min(item_ * %u, a%u_);\n", writer->steps,
                px_cl_number(writer, PX_CL_LAST_START, &launch->items[0], steps - writer->steps));
    px_cl_print(
        writer, "const int top_ = min(call_ * %u, a%u_);\n", calls,
        px_cl_number(writer, PX_CL_LAST_START, &launch->items[1], px_node_calls(root) - calls));
    for (uint32_t m = launch->member_count; m-- > 0;) {
        const size_t mark = writer->text->length;
        px_cl_each_end(writer, m, false, write_port);
        px_cl_each_end(writer, m, true, write_output);
        px_cl_write_constants(writer, launch->member[m].node);
        for (writer->line = 0; writer->line < calls; writer->line++) {
            px_cl_print(writer, "{\nconst int call_ = top_ + %u;\n", writer->line);
            px_cl_each_end(writer, m, false, write_fresh_rows);
            write_units(writer, &launch->member[m]);
            px_cl_print(writer, "}\n");
        }
        px_cl_undefine_since(writer, mark);
    }
    px_cl_each_end(writer, 0, true, write_stores);
}
