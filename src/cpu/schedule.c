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

typedef struct Calls {
    bool *wanted;      /* by call */
    bool *emitted;     /* by call */
    uint16_t *waiting; /* wanted, and not yet in the schedule */
    uint32_t waiting_count;
    /* A terminal node writes a plane that outlives the pass. The band owns its calls first..end
     * - 1. */
    uint32_t first, end, taken;
    bool backwards;
} Calls;

struct PxScheduler {
    const PxCpuPlan *plan;
    Rows *rows;      /* by plane */
    Calls *calls;    /* by node */
    uint32_t *slots; /* by plane: the most that any pass needs */
    PxSchedule *schedule;
};

static const PxNode *node_at(const PxScheduler *scheduler, uint32_t id) {
    return scheduler->plan->tasks[id].node;
}

PxScheduler *px_scheduler_create(const PxCpuPlan *plan) {
    PxGraph *graph = plan->graph;
    PxScheduler *scheduler = px_graph_alloc(graph, 1, sizeof *scheduler);
    Rows *rows = px_graph_alloc(graph, graph->plane_count, sizeof *rows);
    Calls *calls = px_graph_alloc(graph, graph->node_count, sizeof *calls);
    uint32_t *slots = px_graph_alloc(graph, graph->plane_count, sizeof *slots);
    if (graph->out_of_memory)
        return NULL;
    *scheduler = (PxScheduler){.plan = plan, .rows = rows, .calls = calls, .slots = slots};
    for (const PxNode *node = graph->nodes; node; node = node->next) {
        calls[node->id].wanted = px_graph_alloc(graph, px_node_calls(node), sizeof(bool));
        calls[node->id].emitted = px_graph_alloc(graph, px_node_calls(node), sizeof(bool));
        calls[node->id].waiting = px_graph_alloc(graph, px_node_calls(node), sizeof(uint16_t));
        for (uint32_t i = 0; i < node->output_count; i++) {
            Rows *plane = &rows[node->out[i]->id];
            plane->last_read = px_graph_alloc(graph, node->height, sizeof(uint32_t));
            plane->slot = px_graph_alloc(graph, node->height, sizeof(uint16_t));
            plane->free_slots = px_graph_alloc(graph, node->height, sizeof(uint16_t));
        }
    }
    return graph->out_of_memory ? NULL : scheduler;
}

/* How far down its ultimate source a call reads, from 0 to 65536. */
static uint32_t depth_in_source(const PxNode *node, uint32_t call) {
    while (node->input_count > 0 && !px_port_needs_whole(&node->in[0])) {
        const PxPort *port = &node->in[0];
        const uint32_t row = px_port_row(port, call, port->taps / 2);
        if (!px_is_ring(port->view.plane))
            return (row << 16) / port->view.plane->height;
        node = port->view.plane->producer;
        call = row / node->group;
    }
    return (call << 16) / px_node_calls(node);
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
    for (const PxNode *node = scheduler->plan->graph->nodes; node; node = node->next) {
        Calls *calls = &scheduler->calls[node->id];
        const uint32_t count = px_node_calls(node);
        memset(calls->wanted, 0, count * sizeof(bool));
        memset(calls->emitted, 0, count * sizeof(bool));
        calls->first = calls->end = calls->taken = 0;
        if (is_terminal(node, pass)) {
            calls->backwards = depth_in_source(node, 0) > depth_in_source(node, count - 1);
            const uint32_t position = calls->backwards ? bands - 1 - band : band;
            calls->first = count * position / bands;
            calls->end = count * (position + 1) / bands;
        }
        for (uint32_t i = 0; i < node->output_count; i++) {
            Rows *rows = &scheduler->rows[node->out[i]->id];
            memset(rows->last_read, 0, node->height * sizeof(uint32_t));
            rows->free_count = rows->slot_count = 0;
        }
    }
}

static void want(PxScheduler *scheduler, const PxNode *node, uint32_t call) {
    Calls *calls = &scheduler->calls[node->id];
    if (calls->wanted[call])
        return;
    calls->wanted[call] = true;
    calls->waiting[calls->waiting_count++] = (uint16_t)call;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
        const PxPlane *plane = port->view.plane;
        for (uint32_t tap = 0; px_is_ring(plane) && tap < port->taps; tap++)
            want(scheduler, plane->producer, px_port_row(port, call, tap) / plane->producer->group);
    }
}

/* Counts a word, or stores it once there is room. */
static void emit(PxScheduler *scheduler, uint32_t word) {
    PxSchedule *schedule = scheduler->schedule;
    if (schedule->words)
        schedule->words[schedule->length] = (uint16_t)word;
    schedule->length++;
}

static void emit_call(PxScheduler *scheduler, const PxNode *node, uint32_t call) {
    scheduler->calls[node->id].emitted[call] = true;
    emit(scheduler, node->id);
    emit(scheduler, call);
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
        for (uint32_t tap = 0; tap < port->taps; tap++) {
            const uint32_t row =
                px_port_row(port, port->access == PX_ACCESS_COLUMNS ? 0 : call, tap);
            if (px_is_ring(port->view.plane))
                scheduler->rows[port->view.plane->id].last_read[row] =
                    (uint32_t)scheduler->schedule->length;
            emit(scheduler, row);
        }
    }
    const Calls *calls = &scheduler->calls[node->id];
    const bool owned = call >= calls->first && call < calls->end;
    for (uint32_t i = 0; i < node->output_count; i++)
        for (uint32_t row = call * node->group; row < (call + 1) * node->group; row++)
            emit(scheduler,
                 row < node->height && (owned || px_is_ring(node->out[i])) ? row : PX_NO_ROW);
}

/* Emits a call as soon after the calls that it reads as possible. */
static void emit_depth_first(PxScheduler *scheduler, const PxNode *node, uint32_t call) {
    if (scheduler->calls[node->id].emitted[call])
        return;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
        const PxPlane *plane = port->view.plane;
        for (uint32_t tap = 0; px_is_ring(plane) && tap < port->taps; tap++)
            emit_depth_first(scheduler, plane->producer,
                             px_port_row(port, call, tap) / plane->producer->group);
    }
    emit_call(scheduler, node, call);
}

/* A strip normally goes node by node, which keeps each kernel's code and tables hot, but every ring
 * must then hold all of its node's waiting rows. Where a band starts, a long chain of filters waits
 * for rows in proportion to its length, and memory would grow with the square of that. Such a strip
 * goes depth first. */
static void emit_waiting(PxScheduler *scheduler, const PxNode *terminal) {
    enum { MOST_EXTRA_CALLS = 32 };
    uint32_t most = 0;
    for (uint32_t id = 0; id <= terminal->id; id++)
        most = PX_MAX(most, scheduler->calls[id].waiting_count);
    const Calls *own = &scheduler->calls[terminal->id];
    if (most > 4 * scheduler->plan->options.strip_rows + MOST_EXTRA_CALLS)
        for (uint32_t i = 0; i < own->waiting_count; i++)
            emit_depth_first(scheduler, terminal, own->waiting[i]);
    for (uint32_t id = 0; id <= terminal->id; id++) {
        Calls *calls = &scheduler->calls[id];
        for (uint32_t i = 0; i < calls->waiting_count; i++)
            if (!calls->emitted[calls->waiting[i]])
                emit_call(scheduler, node_at(scheduler, id), calls->waiting[i]);
        calls->waiting_count = 0;
    }
}

static uint32_t next_call(const Calls *calls) {
    return calls->backwards ? calls->end - 1 - calls->taken : calls->first + calls->taken;
}

static const PxNode *highest_terminal(const PxScheduler *scheduler) {
    const PxNode *highest = NULL;
    uint64_t least_depth = UINT64_MAX;
    for (const PxNode *node = scheduler->plan->graph->nodes; node; node = node->next) {
        const Calls *calls = &scheduler->calls[node->id];
        if (calls->first + calls->taken == calls->end)
            continue;
        /* Those at the same depth, as in the bars of a letterbox, take turns. */
        const uint64_t depth = (uint64_t)depth_in_source(node, next_call(calls)) << 32 |
                               (calls->taken << 16) / (calls->end - calls->first);
        if (depth < least_depth) {
            least_depth = depth;
            highest = node;
        }
    }
    return highest;
}

static void pull_terminals(PxScheduler *scheduler) {
    for (const PxNode *terminal; (terminal = highest_terminal(scheduler)) != NULL;) {
        Calls *own = &scheduler->calls[terminal->id];
        for (uint32_t rows = 0;
             rows < scheduler->plan->options.strip_rows && own->first + own->taken < own->end;
             rows += terminal->group, own->taken++)
            want(scheduler, terminal, next_call(own));
        emit_waiting(scheduler, terminal);
    }
}

/* Turns the row of a ring at `word` into its slot. */
static void read_slot(Rows *rows, uint16_t *word, size_t position) {
    const uint16_t row = *word;
    *word = rows->slot[row];
    if (rows->last_read[row] == position)
        rows->free_slots[rows->free_count++] = *word;
}

static void write_slot(Rows *rows, uint16_t *word) {
    const uint16_t row = *word;
    if (row == PX_NO_ROW || rows->last_read[row] == 0)
        *word = PX_NO_ROW;
    else if (rows->free_count > 0)
        *word = rows->slot[row] = rows->free_slots[--rows->free_count];
    else
        *word = rows->slot[row] = (uint16_t)rows->slot_count++;
}

static void assign_slots(PxScheduler *scheduler) {
    uint16_t *words = scheduler->schedule->words;
    for (size_t at = 0; at < scheduler->schedule->length;) {
        const PxNode *node = node_at(scheduler, words[at]);
        at += 2;
        for (const PxPort *port = node->in; port < node->in + node->input_count; port++)
            for (uint32_t tap = 0; tap < port->taps; tap++, at++)
                if (px_is_ring(port->view.plane))
                    read_slot(&scheduler->rows[port->view.plane->id], &words[at], at);
        for (uint32_t i = 0; i < node->output_count; i++) {
            const uint32_t id = node->out[i]->id;
            for (uint32_t row = 0; row < node->group; row++, at++)
                if (px_is_ring(node->out[i]))
                    write_slot(&scheduler->rows[id], &words[at]);
            scheduler->slots[id] = PX_MAX(scheduler->slots[id], scheduler->rows[id].slot_count);
        }
    }
}

pxl_status px_schedule_band(PxScheduler *scheduler, uint32_t band, PxSchedule *passes,
                            const uint32_t **slots) {
    PxGraph *graph = scheduler->plan->graph;
    memset(scheduler->slots, 0, graph->plane_count * sizeof *scheduler->slots);
    for (uint32_t pass = 0; pass < graph->pass_count; pass++) {
        PxSchedule counted = {0};
        scheduler->schedule = &counted;
        start_pass(scheduler, pass, band);
        pull_terminals(scheduler);

        scheduler->schedule = &passes[pass];
        passes[pass].words = px_graph_alloc(graph, counted.length, sizeof(uint16_t));
        if (!passes[pass].words)
            return px_out_of_memory();
        start_pass(scheduler, pass, band);
        pull_terminals(scheduler);
        assign_slots(scheduler);
    }
    *slots = scheduler->slots;
    return PXL_OK;
}
