/* The dry run. A band pulls the rows that it owns, and each call first pulls the rows that it
 * reads, so nothing unused is computed. A ring slot is held from a row's making to its last read.
 */
#include <string.h>

#include "base/maths.h"
#include "cpu/plan.h"

typedef struct Rows {
    uint32_t *last_read; /* by row: where in the schedule; 0 if never */
    uint16_t *slot;      /* by row */
    uint16_t *free_slots;
    uint32_t free_count, slot_count;
} Rows;

enum { UNWANTED, WANTED, EMITTED };

typedef struct Calls {
    uint8_t *progress; /* by call */
    uint16_t *reads;   /* by wanted call: the row of each tap of each port */
    uint16_t *waiting; /* wanted, and not yet in the schedule */
    uint32_t waiting_count;
    /* A terminal node writes a plane that outlives the pass. The band owns its calls first..end
     * - 1. */
    uint32_t first, end, taken;
    bool backwards;
    uint64_t depth; /* of the next of those */
} Calls;

struct PxScheduler {
    const PxCpuPlan *plan;
    Rows *rows;          /* by plane */
    Calls *calls;        /* by node */
    uint32_t *slots;     /* by plane: the most that any pass needs */
    uint32_t *terminals; /* those of the pass that have calls left, in order */
    uint32_t terminal_count;
    uint32_t first_waiting, most_waiting; /* the lowest such node, and the most that any has */
    /* The calls so far, as pairs of node and call, and the words that they will take. */
    uint16_t *order, *order_end;
    size_t length;
};

static const PxNode *node_at(const PxScheduler *scheduler, uint32_t id) {
    return scheduler->plan->tasks[id].node;
}

/* Not zeroed. */
static void *take(PxGraph *graph, uint64_t count, uint64_t size) {
    void *memory = px_arena_pixels(graph->arena, count, size);
    graph->out_of_memory |= !memory;
    return memory;
}

PxScheduler *px_scheduler_create(const PxCpuPlan *plan) {
    PxGraph *graph = plan->graph;
    PxScheduler *scheduler = px_graph_alloc(graph, 1, sizeof *scheduler);
    Rows *rows = px_graph_alloc(graph, graph->plane_count, sizeof *rows);
    Calls *calls = px_graph_alloc(graph, graph->node_count, sizeof *calls);
    if (graph->out_of_memory)
        return NULL;
    *scheduler =
        (PxScheduler){.plan = plan, .rows = rows, .calls = calls, .first_waiting = UINT32_MAX};
    uint64_t all_calls = 0;
    for (const PxNode *node = graph->nodes; node; node = node->next) {
        const uint32_t count = px_node_calls(node);
        all_calls += count;
        calls[node->id].progress = take(graph, count, sizeof(uint8_t));
        calls[node->id].reads =
            take(graph, count, plan->tasks[node->id].in_rows * sizeof(uint16_t));
        calls[node->id].waiting = take(graph, count, sizeof(uint16_t));
        for (uint32_t i = 0; i < node->output_count; i++) {
            Rows *plane = &rows[node->out[i]->id];
            plane->last_read = take(graph, node->height, sizeof(uint32_t));
            plane->slot = take(graph, node->height, sizeof(uint16_t));
            plane->free_slots = take(graph, node->height, sizeof(uint16_t));
        }
    }
    scheduler->slots = take(graph, graph->plane_count, sizeof(uint32_t));
    scheduler->terminals = take(graph, graph->node_count, sizeof(uint32_t));
    scheduler->order = take(graph, all_calls, 2 * sizeof(uint16_t));
    return graph->out_of_memory ? NULL : scheduler;
}

/* Most groups are 1, and a Cortex-A9 has no instruction that divides. */
static uint32_t call_of_row(uint32_t row, uint32_t group) {
    return group > 1 ? row / group : row;
}

/* How far down its ultimate source a call reads, from 0 to 65536. */
static uint32_t depth_in_source(const PxNode *node, uint32_t call) {
    while (node->input_count > 0 && !px_port_needs_whole(&node->in[0])) {
        const PxPort *port = &node->in[0];
        const uint32_t row = px_port_row(port, call, port->taps / 2);
        if (!px_is_ring(port->view.plane))
            return (row << 16) / port->view.plane->height;
        node = port->view.plane->producer;
        call = call_of_row(row, node->group);
    }
    return (call << 16) / px_node_calls(node);
}

static uint32_t next_call(const Calls *calls) {
    return calls->backwards ? calls->end - 1 - calls->taken : calls->first + calls->taken;
}

/* Terminals at the same depth, as in the bars of a letterbox, take turns. */
static uint64_t next_depth(const PxNode *node, const Calls *calls) {
    return (uint64_t)depth_in_source(node, next_call(calls)) << 32 |
           (calls->taken << 16) / (calls->end - calls->first);
}

static bool is_terminal(const PxNode *node, uint32_t pass) {
    for (uint32_t i = 0; i < node->output_count; i++)
        if (node->pass == pass && !px_is_ring(node->out[i]))
            return true;
    return false;
}

/* All the nodes that write whole planes must move down the source together, even one that is upside
 * down. Otherwise a ring that they share would have to hold the whole frame. */
static void start_pass(PxScheduler *scheduler, uint32_t pass, uint32_t band) {
    const uint32_t bands = scheduler->plan->options.bands;
    scheduler->order_end = scheduler->order;
    scheduler->length = 0;
    for (const PxNode *node = scheduler->plan->graph->nodes; node; node = node->next) {
        Calls *calls = &scheduler->calls[node->id];
        const uint32_t count = px_node_calls(node);
        memset(calls->progress, UNWANTED, count);
        calls->first = calls->end = calls->taken = 0;
        if (is_terminal(node, pass)) {
            calls->backwards = depth_in_source(node, 0) > depth_in_source(node, count - 1);
            const uint32_t position = calls->backwards ? bands - 1 - band : band;
            calls->first = count * position / bands;
            calls->end = count * (position + 1) / bands;
        }
        if (calls->first < calls->end) {
            calls->depth = next_depth(node, calls);
            scheduler->terminals[scheduler->terminal_count++] = node->id;
        }
        for (uint32_t i = 0; i < node->output_count; i++) {
            Rows *rows = &scheduler->rows[node->out[i]->id];
            memset(rows->last_read, 0, node->height * sizeof(uint32_t));
            rows->free_count = rows->slot_count = 0;
        }
    }
}

static uint16_t *reads_of(const PxScheduler *scheduler, const PxNode *node, uint32_t call) {
    return scheduler->calls[node->id].reads + call * scheduler->plan->tasks[node->id].in_rows;
}

/* px_port_row for each tap, which is quick away from the border. */
PX_INLINE void list_rows(const PxPort *port, uint32_t call, uint16_t *rows) {
    const PxView *view = &port->view;
    const uint32_t taps = port->taps, shift = view->row_shift;
    const int32_t first = px_port_first_tap(port, call), step = view->row_step;
    if (first < 0 || (uint32_t)first + taps > view->height) {
        for (uint32_t tap = 0; tap < taps; tap++)
            rows[tap] = (uint16_t)px_port_row(port, call, tap);
        return;
    }
    int32_t row = view->first_row + first * step;
    for (uint32_t tap = 0; tap < taps; tap++, row += step)
        rows[tap] = (uint16_t)((uint32_t)row >> shift);
}

/* The call is not yet wanted. */
static void want(PxScheduler *scheduler, const PxNode *node, uint32_t call) {
    Calls *calls = &scheduler->calls[node->id];
    calls->progress[call] = WANTED;
    calls->waiting[calls->waiting_count++] = (uint16_t)call;
    scheduler->first_waiting = PX_MIN(scheduler->first_waiting, node->id);
    scheduler->most_waiting = PX_MAX(scheduler->most_waiting, calls->waiting_count);
    uint16_t *rows = reads_of(scheduler, node, call);
    for (const PxPort *port = node->in; port < node->in + node->input_count; rows += port++->taps) {
        list_rows(port, px_port_needs_whole(port) ? 0 : call, rows);
        if (!px_is_ring(port->view.plane))
            continue;
        const PxNode *producer = port->view.plane->producer;
        const uint8_t *progress = scheduler->calls[producer->id].progress;
        const uint32_t group = producer->group;
        for (const uint16_t *row = rows, *end = rows + port->taps; row < end; row++)
            if (progress[call_of_row(*row, group)] == UNWANTED)
                want(scheduler, producer, call_of_row(*row, group));
    }
}

PX_INLINE void emit_call(PxScheduler *scheduler, const PxNode *node, uint32_t call) {
    const PxTask *task = &scheduler->plan->tasks[node->id];
    const uint16_t *rows = reads_of(scheduler, node, call);
    scheduler->calls[node->id].progress[call] = EMITTED;
    *scheduler->order_end++ = (uint16_t)node->id;
    *scheduler->order_end++ = (uint16_t)call;
    uint32_t position = (uint32_t)scheduler->length + 2;
    scheduler->length += 2 + task->in_rows + task->out_rows;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
        const uint32_t taps = port->taps;
        uint32_t *last_read = scheduler->rows[port->view.plane->id].last_read;
        if (px_is_ring(port->view.plane))
            for (uint32_t tap = 0; tap < taps; tap++)
                last_read[rows[tap]] = position + tap;
        rows += taps;
        position += taps;
    }
}

/* Emits a call as soon after the calls that it reads as possible. */
static void emit_depth_first(PxScheduler *scheduler, const PxNode *node, uint32_t call) {
    if (scheduler->calls[node->id].progress[call] == EMITTED)
        return;
    const uint16_t *rows = reads_of(scheduler, node, call);
    for (const PxPort *port = node->in; port < node->in + node->input_count; rows += port++->taps) {
        const PxPlane *plane = port->view.plane;
        for (uint32_t tap = 0; px_is_ring(plane) && tap < port->taps; tap++)
            emit_depth_first(scheduler, plane->producer,
                             call_of_row(rows[tap], plane->producer->group));
    }
    emit_call(scheduler, node, call);
}

/* A strip normally goes node by node, which keeps each kernel's code and tables hot, but every ring
 * must then hold all of its node's waiting rows. Where a band starts, a long chain of filters waits
 * for rows in proportion to its length, and memory would grow with the square of that. Such a strip
 * goes depth first. */
static void emit_waiting(PxScheduler *scheduler, const PxNode *terminal) {
    enum { MOST_EXTRA_CALLS = 32 };
    const Calls *own = &scheduler->calls[terminal->id];
    if (scheduler->most_waiting > 4 * scheduler->plan->options.strip_rows + MOST_EXTRA_CALLS)
        for (uint32_t i = 0; i < own->waiting_count; i++)
            emit_depth_first(scheduler, terminal, own->waiting[i]);
    for (uint32_t id = scheduler->first_waiting; id <= terminal->id; id++) {
        Calls *calls = &scheduler->calls[id];
        for (uint32_t i = 0; i < calls->waiting_count; i++)
            if (calls->progress[calls->waiting[i]] != EMITTED)
                emit_call(scheduler, node_at(scheduler, id), calls->waiting[i]);
        calls->waiting_count = 0;
    }
    scheduler->first_waiting = UINT32_MAX;
    scheduler->most_waiting = 0;
}

/* The terminal that is highest in the source goes next. */
static void pull_terminals(PxScheduler *scheduler) {
    uint32_t *ids = scheduler->terminals;
    while (scheduler->terminal_count > 0) {
        uint32_t highest = 0;
        for (uint32_t i = 1; i < scheduler->terminal_count; i++)
            if (scheduler->calls[ids[i]].depth < scheduler->calls[ids[highest]].depth)
                highest = i;
        const PxNode *terminal = node_at(scheduler, ids[highest]);
        Calls *own = &scheduler->calls[terminal->id];
        for (uint32_t rows = 0;
             rows < scheduler->plan->options.strip_rows && own->first + own->taken < own->end;
             rows += terminal->group, own->taken++)
            if (own->progress[next_call(own)] == UNWANTED)
                want(scheduler, terminal, next_call(own));
        emit_waiting(scheduler, terminal);
        if (own->first + own->taken == own->end)
            memmove(ids + highest, ids + highest + 1,
                    (--scheduler->terminal_count - highest) * sizeof *ids);
        else if (scheduler->terminal_count > 1)
            own->depth = next_depth(terminal, own);
    }
}

/* The slot of a ring's row, which is free again after the read at `position` if that is its last.
 */
static uint16_t read_slot(Rows *rows, uint32_t row, size_t position) {
    const uint16_t slot = rows->slot[row];
    if (rows->last_read[row] == position)
        rows->free_slots[rows->free_count++] = slot;
    return slot;
}

static uint16_t write_slot(Rows *rows, uint32_t row) {
    if (rows->last_read[row] == 0)
        return PX_NO_ROW;
    return rows->slot[row] = rows->free_count > 0 ? rows->free_slots[--rows->free_count]
                                                  : (uint16_t)rows->slot_count++;
}

/* Writes a call's words from `at` on, and gives the place of the next call. */
static size_t write_call(PxScheduler *scheduler, const PxNode *node, uint32_t call, uint16_t *words,
                         size_t at) {
    const uint16_t *read = reads_of(scheduler, node, call);
    words[at++] = (uint16_t)node->id;
    words[at++] = (uint16_t)call;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
        const size_t end = at + port->taps;
        if (px_is_ring(port->view.plane))
            for (Rows *ring = &scheduler->rows[port->view.plane->id]; at < end; at++)
                words[at] = read_slot(ring, *read++, at);
        while (at < end)
            words[at++] = *read++;
    }
    const Calls *calls = &scheduler->calls[node->id];
    const bool owned = call >= calls->first && call < calls->end;
    for (uint32_t i = 0; i < node->output_count; i++) {
        Rows *ring = px_is_ring(node->out[i]) ? &scheduler->rows[node->out[i]->id] : NULL;
        for (uint32_t row = call * node->group, end = row + node->group; row < end; row++, at++)
            words[at] = row >= node->height || (!ring && !owned) ? PX_NO_ROW
                        : ring                                   ? write_slot(ring, row)
                                                                 : (uint16_t)row;
    }
    return at;
}

pxl_status px_schedule_band(PxScheduler *scheduler, uint32_t band, PxSchedule *passes,
                            const uint32_t **slots) {
    PxGraph *graph = scheduler->plan->graph;
    memset(scheduler->slots, 0, graph->plane_count * sizeof *scheduler->slots);
    for (uint32_t pass = 0; pass < graph->pass_count; pass++) {
        start_pass(scheduler, pass, band);
        pull_terminals(scheduler);
        uint16_t *words = take(graph, scheduler->length, sizeof *words);
        if (!words)
            return px_out_of_memory();
        size_t length = 0;
        for (const uint16_t *call = scheduler->order; call < scheduler->order_end; call += 2)
            length = write_call(scheduler, node_at(scheduler, call[0]), call[1], words, length);
        passes[pass] = (PxSchedule){words, length};
        for (uint32_t id = 0; id < graph->plane_count; id++)
            scheduler->slots[id] = PX_MAX(scheduler->slots[id], scheduler->rows[id].slot_count);
    }
    *slots = scheduler->slots;
    return PXL_OK;
}
