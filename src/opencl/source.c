/* The kernel of a launch: each member's statements, inside code that owns the bounds. */
#include <stdio.h>
#include <string.h>

#include "opencl/files.h"
#include "opencl/writer.h"

void px_cl_each_end(PxClWriter *writer, uint32_t member, bool outputs, PxClEndWriter *write) {
    const PxClMember *own = &writer->launch->member[member];
    for (uint32_t i = 0; i < (outputs ? own->node->output_count : own->node->input_count); i++)
        write(writer, (PxClEnd){own, i, member * PX_MAX_PORTS + i});
}

/* Only the values and tables that the file declares become arguments, because a device may take
 * just 256 bytes of them. */
void px_cl_write_constants(PxClWriter *writer, const PxNode *node) {
    const PxClFile file = px_cl_node_file(node);
    px_cl_print(writer, "#define INPUTS %u\n#define OUTPUTS %u\n#define GROUP %u\n",
                node->input_count, node->output_count, node->group);
    px_cl_print(writer, "#define QUADS %d\n#define FLOATS %d\n", writer->launch->quads,
                writer->launch->quads && file.floats);
    const bool passes_taps = px_cl_passes_taps(writer->plan, node);
    if (passes_taps)
        px_cl_print(writer, "#undef TAPS_0\n#define TAPS_0 SHAPE_0\n#define SHAPE_0 a%u_\n",
                    px_cl_argument(writer, (PxClArgument){PX_CL_VALUE, node->shape}));
    for (uint32_t i = passes_taps; i < PX_NODE_SHAPES; i++)
        px_cl_print(writer, "#define SHAPE_%u (%d)\n", i, node->shape[i]);
    for (uint32_t i = 0; i < file.values; i++)
        px_cl_print(writer, "#define VALUE_%u a%u_\n", i,
                    px_cl_argument(writer, (PxClArgument){PX_CL_VALUE, &node->value[i]}));
    for (uint32_t i = 0; i < file.tables; i++) {
        const uint32_t offset = px_cl_table_offset(writer, node, i);
        px_cl_print(writer, "#define TABLE_%u a%u_ + a%u_\n", i, px_cl_tables(writer), offset);
    }
}

static uint32_t step_count(const PxClLaunch *launch) {
    return (px_cl_root(launch)->width + launch->member[0].pixels - 1) / launch->member[0].pixels;
}

/* A lean step repeats the statements, since a small compiler may not unroll a loop. */
static void write_units(PxClWriter *writer, const PxClMember *member, const char *statements) {
    const PxNode *node = member->node;
    const uint32_t unit = node->kernel->scalar.block, pixels = member->pixels * writer->steps;
    if (writer->steps > 1) {
        px_cl_print(writer,
                    "UNROLL for (int pixel_ = 0; pixel_ < %u; pixel_ += %u) {\n"
                    "const int X = item_ * %u + pixel_;\n{\n%s\n}}\n",
                    pixels, unit, pixels, statements);
        return;
    }
    for (uint32_t pixel = 0; pixel < pixels; pixel += unit) {
        px_cl_print(writer, "{\nconst int pixel_ = %u, X = step_ * %u + pixel_;\n", pixel, pixels);
        if ((step_count(writer->launch) - 1) * pixels + pixel >= node->width)
            px_cl_print(writer, "if (X < a%u_)\n",
                        px_cl_number(writer, PX_CL_NODE_WIDTH, node, node->width));
        const size_t mark = writer->text->length;
        px_cl_print(writer, "{\n%s\n}}\n", statements);
        px_cl_undefine_since(writer, mark);
    }
}

static void write_members(PxClWriter *writer, uint32_t steps) {
    writer->steps = steps;
    for (uint32_t m = writer->launch->member_count; m-- > 0;) {
        const PxClMember *member = &writer->launch->member[m];
        const size_t mark = writer->text->length;
        px_cl_each_end(writer, m, false, px_cl_write_loads);
        px_cl_each_end(writer, m, true, px_cl_write_results);
        px_cl_each_end(writer, m, false, px_cl_write_reads);
        px_cl_each_end(writer, m, true, px_cl_write_writes);
        px_cl_write_constants(writer, member->node);
        write_units(writer, member, px_cl_node_file(member->node).source);
        px_cl_each_end(writer, m, true, px_cl_write_stores);
        px_cl_undefine_since(writer, mark);
    }
}

/* The work-items of a row that lie wholly inside every plane. */
static uint32_t whole_items(const PxClLaunch *launch) {
    uint32_t items = launch->items[0];
    for (uint32_t m = 0; m < launch->member_count; m++) {
        const PxNode *node = launch->member[m].node;
        const uint32_t pixels = launch->member[m].pixels * launch->item_steps;
        items = PX_MIN(items, node->width / pixels);
        for (const PxPort *port = node->in; port < node->in + node->input_count; port++)
            if (port->access == PX_ACCESS_STREAM)
                items = PX_MIN(items, port->view.row_bytes * 8 / (pixels * port->bits));
    }
    return items;
}

static void write_work(PxClWriter *writer) {
    const PxClLaunch *launch = writer->launch;
    const uint32_t steps = launch->item_steps;
    if (launch->quads) {
        px_cl_write_quads(writer);
    } else if (steps == 1) {
        px_cl_print(writer, "const int step_ = item_;\n");
        write_members(writer, 1);
    } else if (whole_items(launch) == launch->items[0]) {
        write_members(writer, steps);
    } else {
        px_cl_print(writer, "if (item_ < a%u_) {\n",
                    px_cl_number(writer, PX_CL_WHOLE_ITEMS, launch, whole_items(launch)));
        write_members(writer, steps);
        px_cl_print(
            writer,
            "} else for (int step_ = item_ * %u; step_ < min((item_ + 1) * %u, a%u_); step_++) {\n",
            steps, steps, px_cl_number(writer, PX_CL_ROW_STEPS, launch, step_count(launch)));
        write_members(writer, 1);
        px_cl_print(writer, "}\n");
    }
}

static void write_body(PxClWriter *writer) {
    static const char *const axes[] = {"item_", "call_"};
    const PxClLaunch *launch = writer->launch;
    writer->steps = launch->item_steps;
    for (int32_t axis = 0; axis < 2; axis++)
        px_cl_print(writer, "const int %s = (int)get_global_id(%d) + a%u_;\n", axes[axis], axis,
                    px_cl_argument(writer, (PxClArgument){PX_CL_ORIGIN, &launch->items[axis],
                                                          .number = axis}));
    if (writer->plan->batch > 1)
        px_cl_print(writer, "const int frame_ = (int)get_global_id(2);\n");
    for (uint32_t m = 0; m < launch->member_count; m++) {
        px_cl_each_end(writer, m, false, px_cl_write_addresses);
        px_cl_each_end(writer, m, false, px_cl_write_tile);
    }
    if (launch->tiled)
        px_cl_print(writer, "barrier(CLK_LOCAL_MEM_FENCE);\n");
    for (uint32_t axis = 0; axis < 2; axis++)
        px_cl_print(writer, "if (%s >= a%u_) return;\n", axes[axis],
                    px_cl_number(writer, PX_CL_ITEMS, &launch->items[axis], launch->items[axis]));
    write_work(writer);
}

static void write_signature(PxClWriter *writer, const char *function) {
    static const char *const pointers[] = {"__global const uchar *", "__global uchar *",
                                           "__global const uchar *", "__local uchar *"};
    const bool wide = writer->launch->item_steps > 1 && !writer->launch->quads;
    px_cl_print(writer, "#define WIDE %d\n#define UNROLL%s\n%s\n__kernel void %s(", wide,
                wide ? " _Pragma(\"unroll\")" : "", px_cl_file("prelude")->source, function);
    for (uint32_t i = 0; i < writer->argument_count; i++) {
        const PxClArgumentKind kind = writer->arguments[i].kind;
        const bool pointer = kind >= PX_CL_SOURCE;
        px_cl_print(writer, "%s%s%s a%u_", i > 0 ? ", " : "",
                    pointer ? pointers[kind - PX_CL_SOURCE] : "int",
                    pointer && wide && kind != PX_CL_TILE ? "restrict" : "", i);
    }
}

/* Counts a pointer as 8 bytes, though it may be 4. */
static bool arguments_fit(const PxClWriter *writer) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < writer->argument_count; i++)
        bytes += writer->arguments[i].kind >= PX_CL_SOURCE ? 8 : 4;
    return !writer->too_many_arguments &&
           bytes <= writer->plan->executor->device->info.argument_bytes;
}

/* A GC2000 takes long to build a kernel that is past its 512 instructions, and then refuses it.
 * The rest of them are for the code that finds the work-item's place. */
static pxl_status check_generated_size(const PxClPlan *plan, const PxClLaunch *launch) {
    uint32_t instructions = 0;
    for (const PxClMember *member = launch->member; member < launch->member + launch->member_count;
         member++)
        instructions += px_cl_generated_size(member->node) * member->pixels * launch->item_steps;
    if (plan->executor->device->info.embedded_profile && !launch->quads &&
        instructions > PX_CL_MAX_INSTRUCTIONS)
        return px_fail(PXL_ERROR_UNAVAILABLE,
                       "the program needs about %u instructions, and this GPU has room for %d; "
                       "split it into several stages, or leave it to the CPU",
                       instructions, PX_CL_MAX_INSTRUCTIONS);
    return PXL_OK;
}

pxl_status px_cl_write_source(PxClPlan *plan, PxClLaunch *launch, char function[160]) {
    PxClExecutor *executor = plan->executor;
    (void)snprintf(function, 160, "px_%s", launch->name);
    for (char *plus = function; (plus = strchr(plus, '+')) != NULL;)
        *plus = '_';
    for (uint32_t m = 0; m < launch->member_count; m++)
        if (!px_cl_node_file(launch->member[m].node).source)
            return px_fail(PXL_ERROR_UNAVAILABLE, "there is no OpenCL kernel for %s", launch->name);
    PX_TRY(check_generated_size(plan, launch));

    executor->body.length = executor->source.length = 0;
    executor->body.out_of_memory = executor->source.out_of_memory = false;
    PxClWriter writer = {.plan = plan, .launch = launch, .text = &executor->body};
    write_body(&writer);
    launch->arguments = px_graph_alloc(plan->graph, writer.argument_count, sizeof(PxClArgument));
    if (!launch->arguments || executor->body.out_of_memory)
        return px_out_of_memory();
    launch->argument_count = writer.argument_count;
    memcpy(launch->arguments, writer.arguments, writer.argument_count * sizeof(PxClArgument));

    writer.text = &executor->source;
    write_signature(&writer, function);
    px_cl_print(&writer, ") {\n%s}\n", executor->body.data);
    if (executor->source.out_of_memory)
        return px_out_of_memory();
    if (!arguments_fit(&writer))
        return px_fail(PXL_ERROR_UNAVAILABLE,
                       "OpenCL kernel %s: too many arguments for this device; use fewer channels, "
                       "states and parameters in one stage, or --backend cpu",
                       launch->name);
    return PXL_OK;
}
