#include "graph/builder.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/maths.h"

void *px_graph_alloc(PxGraph *graph, uint64_t count, uint64_t size) {
    void *memory = px_arena_array(graph->arena, count, size);
    graph->out_of_memory |= !memory;
    return memory;
}

void px_graph_remember(PxGraph *graph) {
    if (!graph->remembers)
        graph->first_remembering = graph->stage_index;
    graph->remembers = true;
}

void *px_hook_state(PxGraph *graph) {
    px_graph_remember(graph);
    graph->hooks_remember = true;
    return graph->memory->hooks[graph->stage_index].now;
}

void *px_measuring_state(PxGraph *graph) {
    return (uint8_t *)px_hook_state(graph) + PX_HOOK_BYTES;
}

void px_graph_note(PxGraph *graph, const char *format, ...) {
    enum { NOTE_BYTES = 256 };
    char *note = graph->note_count < PX_MAX_NOTES ? px_graph_alloc(graph, 1, NOTE_BYTES) : NULL;
    if (!note)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(note, NOTE_BYTES, format, arguments);
    va_end(arguments);
    graph->notes[graph->note_count++] = note;
}

PxPlane *px_add_plane(PxGraph *graph, PxRole role, uint32_t row_bytes, uint32_t height) {
    PxPlane *added = px_graph_alloc(graph, 1, sizeof *added);
    PxPlane *plane = added ? added : &graph->spare_plane;
    *plane = (PxPlane){.role = role, .row_bytes = row_bytes, .height = height};
    if (added) {
        added->id = graph->plane_count++;
        added->next = graph->planes;
        graph->planes = added;
    }
    return plane;
}

PxNode *px_add_node(PxGraph *graph, const PxKernel *kernel, uint32_t width, uint32_t height) {
    PxNode *added = px_graph_alloc(graph, 1, sizeof *added);
    PxNode *node = added ? added : &graph->spare_node;
    *node = (PxNode){.kernel = kernel,
                     .stage = graph->stage,
                     .width = width,
                     .height = height,
                     .group = 1,
                     .elastic = graph->elastic};
    if (added) {
        added->id = graph->node_count++;
        *(graph->last_node ? &graph->last_node->next : &graph->nodes) = added;
        graph->last_node = added;
    }
    return node;
}

/* Several nodes under construction may share the spare one, so the counts are bounded. */
static uint32_t next_port(uint32_t *count) {
    *count = PX_MIN(*count + 1, (uint32_t)PX_MAX_PORTS);
    return *count - 1;
}

PxPort *px_read(PxNode *node, PxView view, uint32_t bits) {
    PxPort *port = &node->in[next_port(&node->input_count)];
    *port = (PxPort){.view = view, .bits = bits, .taps = node->group, .step = (int32_t)node->group};
    return port;
}

PxPort *px_read_window(PxNode *node, PxView view, uint32_t radius) {
    PxPort *port = px_read(node, view, 8 * view.sample_bytes);
    port->taps += 2 * radius;
    port->first_tap = -(int32_t)radius;
    port->left = port->right = radius;
    return port;
}

PxPort *px_read_lower(PxGraph *graph, PxNode *node, PxView view, uint32_t top) {
    int32_t *rows = px_graph_alloc(graph, node->height, sizeof *rows);
    for (uint32_t y = 0; rows && y < node->height; y++)
        rows[y] = (int32_t)y - (int32_t)top;
    PxPort *port = px_read(node, view, 8);
    port->first_rows = rows;
    port->border = PX_BORDER_CLAMP;
    return port;
}

PxView px_write(PxGraph *graph, PxNode *node, uint32_t bits) {
    PxPlane *plane =
        px_add_plane(graph, PX_PLANE_STREAMED, (node->width * bits + 7) / 8, node->height);
    plane->producer = node;
    const uint32_t index = next_port(&node->output_count);
    node->out[index] = plane;
    node->out_bits[index] = bits;
    return px_view_of(plane);
}

PxView px_constant_plane(PxGraph *graph, const uint8_t *data, uint32_t row_bytes, uint32_t height,
                         ptrdiff_t stride) {
    PxPlane *plane = px_add_plane(graph, PX_PLANE_CONSTANT, row_bytes, height);
    plane->constant = data;
    plane->constant_stride = stride;
    return px_view_of(plane);
}

PxNode *px_add_filter(PxGraph *graph, const PxKernel *kernel, PxView view, uint32_t radius) {
    PxNode *node = px_add_node(graph, kernel, view.row_bytes, view.height);
    px_read_window(node, view, radius);
    px_write(graph, node, 8);
    return node;
}

const PxNode *px_sole_producer(const PxView *views, uint32_t count) {
    const PxNode *node = views[0].plane->producer;
    if (!node || node->output_count != count)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        if (views[i].plane != node->out[i] || !px_view_is_plane(&views[i]))
            return NULL;
    return node;
}
