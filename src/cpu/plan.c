/* Chooses each node's code, and sets aside all the memory that running needs. */
#include "cpu/plan.h"

#include "base/maths.h"
#include "ops/shortcuts/shortcuts.h"
#include "plan/planner.h"

static const PxVariant *find_variant(const PxKernel *kernel, pxl_backend backend) {
    for (size_t i = 0; i < PX_COUNT(kernel->vector); i++)
        if (kernel->vector[i] && kernel->vector[i]->backend == backend)
            return kernel->vector[i];
    return backend == PXL_BACKEND_SCALAR ? &kernel->scalar : NULL;
}

/* A port of no bits takes its row whole, and its kernel stays inside that. */
static size_t pixels_inside_frames(const PxNode *node) {
    size_t pixels = SIZE_MAX;
    for (const PxPort *port = node->in; port < node->in + node->input_count; port++) {
        if (port->access == PX_ACCESS_COLUMNS)
            pixels = PX_MIN(pixels, port->view.height);
        else if (!px_is_ring(port->view.plane) && port->access != PX_ACCESS_ANY && port->bits > 0)
            pixels = PX_MIN(pixels, (size_t)port->view.row_bytes * 8 / port->bits);
    }
    for (uint32_t i = 0; i < node->output_count; i++)
        if (!px_is_ring(node->out[i]))
            pixels = PX_MIN(pixels, (size_t)node->out[i]->row_bytes * 8 / node->out_bits[i]);
    return pixels;
}

/* A kernel that does not care where a call starts can end the row with a block that overlaps the
 * one before. That saves copying the row's end, which costs narrow planes a fifth of their time. */
static size_t find_tail_start(const PxTask *task) {
    const PxKernel *kernel = task->node->kernel;
    const size_t end = px_round_up(task->node->width, kernel->scalar.block);
    const bool overlaps = (kernel->pointwise || kernel->placeless) && !kernel->generated &&
                          task->node->group == 1 && task->direct > 0 &&
                          end <= pixels_inside_frames(task->node);
    return overlaps ? end - task->variant->block : task->direct;
}

static pxl_status plan_task(PxCpuPlan *plan, const PxNode *node, PxTask *task) {
    task->node = node;
    task->variant = find_variant(node->kernel, plan->options.backend);
    if (!task->variant)
        return px_fail(PXL_ERROR_UNAVAILABLE, "%s: %s has no %s code", node->stage,
                       node->kernel->name, pxl_backend_name(plan->options.backend));
    const size_t block = task->variant->block;
    task->direct =
        PX_MIN(px_round_up(node->width, block), pixels_inside_frames(node) / block * block);
    task->has_tail = task->direct < node->width;
    task->tail_start = find_tail_start(task);
    task->is_plain = !task->has_tail && node->in[0].access != PX_ACCESS_COLUMNS;
    for (uint32_t i = 0; i < node->input_count; i++)
        task->in_rows += node->in[i].taps;
    task->out_rows = (size_t)node->output_count * node->group;
    task->first_argument = plan->argument_count;
    plan->argument_count += task->in_rows + task->out_rows;
    return px_list_aprons(plan, task);
}

/* An odd number of cache lines, so that rows and columns spread over the cache's sets. */
static size_t spread_stride(size_t bytes) {
    return px_round_up(bytes, PX_CACHE_LINE) | PX_CACHE_LINE;
}

static size_t ring_stride(const PxPlane *plane) {
    return spread_stride(PX_LEFT_SLACK + plane->row_bytes + PX_RIGHT_SLACK);
}

static uint8_t *take_rows(PxGraph *graph, size_t rows, size_t stride, uint64_t *total) {
    uint8_t *memory = px_arena_pixels(graph->arena, rows, stride);
    graph->out_of_memory |= !memory;
    *total += (uint64_t)rows * stride;
    return memory;
}

static void take_working_rows(PxCpuPlan *plan, PxBand *band) {
    PxGraph *graph = plan->graph;
    size_t taps = 0, widest = 0, scratch = 0, staging = 0;
    for (const PxNode *node = graph->nodes; node; node = node->next) {
        for (uint32_t i = 0; i < node->output_count; i++)
            widest = PX_MAX(widest, ring_stride(node->out[i]));
        taps = PX_MAX(taps, plan->tasks[node->id].in_rows);
        scratch = PX_MAX(scratch, ((size_t)node->width + 64 + 128) * node->kernel->scratch_bytes);
        if (node->kernel->generated)
            scratch = PX_MAX(scratch, node->kernel->generated->scratch_bytes);
        staging = PX_MAX(staging, px_staging_bytes(&plan->tasks[node->id]));
    }
    band->in = px_graph_alloc(graph, taps, sizeof *band->in);
    band->unwanted = take_rows(graph, 1, widest, &plan->ring_bytes);
    band->scratch = take_rows(graph, 1, scratch, &plan->ring_bytes);
    band->staging = take_rows(graph, 1, staging, &plan->ring_bytes);
}

static pxl_status plan_band(PxCpuPlan *plan, PxScheduler *scheduler, uint32_t index) {
    PxGraph *graph = plan->graph;
    PxBand *band = &plan->bands[index];
    band->passes = px_graph_alloc(graph, graph->pass_count, sizeof *band->passes);
    band->storage = px_graph_alloc(graph, graph->plane_count, sizeof *band->storage);
    band->arguments = px_graph_alloc(graph, plan->argument_count, sizeof *band->arguments);
    band->calls = px_graph_alloc(graph, graph->node_count, sizeof *band->calls);
    take_working_rows(plan, band);
    if (graph->out_of_memory)
        return px_out_of_memory();
    const uint32_t *slots = NULL;
    PX_TRY(px_schedule_band(scheduler, index, band->passes, &slots));

    for (const PxPlane *plane = graph->planes; plane; plane = plane->next) {
        PxStorage *storage = &band->storage[plane->id];
        if (px_is_ring(plane)) {
            uint8_t *ring =
                take_rows(graph, slots[plane->id], ring_stride(plane), &plan->ring_bytes);
            *storage =
                (PxStorage){ring ? ring + PX_LEFT_SLACK : NULL, (ptrdiff_t)ring_stride(plane)};
        } else if (plane->role == PX_PLANE_WHOLE && index == 0) {
            const size_t stride = spread_stride(plane->row_bytes);
            *storage = (PxStorage){take_rows(graph, plane->height, stride, &plan->frame_bytes),
                                   (ptrdiff_t)stride};
        } else {
            *storage = plan->bands[0].storage[plane->id];
        }
    }
    return graph->out_of_memory ? px_out_of_memory() : PXL_OK;
}

pxl_status px_cpu_plan(PxGraph *graph, const PxCpuOptions *options, PxCpuPlan **planned) {
    PxCpuPlan *plan = px_graph_alloc(graph, 1, sizeof *plan);
    if (!plan)
        return px_out_of_memory();
    *plan = (PxCpuPlan){.graph = graph, .options = *options};
    if (graph->fuse && options->backend != PXL_BACKEND_SCALAR && px_take_shortcuts(graph))
        px_place_in_passes(graph);
    if (graph->out_of_memory)
        return px_out_of_memory();
    PX_TRY(px_provide_rings(plan));
    plan->tasks = px_graph_alloc(graph, graph->node_count, sizeof *plan->tasks);
    plan->bands = px_graph_alloc(graph, options->bands, sizeof *plan->bands);
    if (graph->out_of_memory)
        return px_out_of_memory();
    for (const PxNode *node = graph->nodes; node; node = node->next)
        PX_TRY(plan_task(plan, node, &plan->tasks[node->id]));
    PxScheduler *scheduler = px_scheduler_create(plan);
    if (!scheduler)
        return px_out_of_memory();
    for (uint32_t band = 0; band < options->bands; band++)
        PX_TRY(plan_band(plan, scheduler, band));
    px_find_joins(plan);
    *planned = plan;
    return PXL_OK;
}

void px_cpu_describe(const PxCpuPlan *plan, pxl_plan *description) {
    description->backend = plan->options.backend;
    description->threads = plan->options.bands;
    description->strip_rows = plan->options.strip_rows;
    description->passes = plan->graph->pass_count;
    description->ring_bytes = plan->ring_bytes;
    description->frame_bytes = plan->frame_bytes;
}

bool px_cpu_describe_step(const PxCpuPlan *plan, uint32_t index, pxl_step *step) {
    if (index >= plan->graph->node_count)
        return false;
    const PxNode *node = plan->tasks[index].node;
    *step = (pxl_step){.stage = node->stage,
                       .kernel = node->kernel->name,
                       .backend = plan->tasks[index].variant->backend,
                       .width = node->width,
                       .height = node->height};
    for (uint32_t band = 0; band < plan->options.bands; band++)
        step->calls += plan->bands[band].calls[index];
    return true;
}
