/* From a graph to launches with kernels that the device takes. */
#include "opencl/plan.h"

#include <string.h>

#include "base/hash.h"

static bool has_host_side(const PxNode *node) {
    bool found = node->prepare || node->finish || node->after;
    for (uint32_t i = 0; i < node->input_count; i++)
        found |= node->in[i].view.plane->role == PX_PLANE_HOST;
    for (uint32_t i = 0; i < node->output_count; i++)
        found |= node->out[i]->role == PX_PLANE_HOST;
    return found;
}

static pxl_status new_plan(PxClExecutor *executor, PxGraph *graph, PxClPlan **made) {
    PxClPlan *plan = px_graph_alloc(graph, 1, sizeof *plan);
    if (!plan)
        return px_out_of_memory();
    const uint32_t nodes = graph->node_count;
    *plan = (PxClPlan){.executor = executor, .graph = graph};
    plan->serial_number = ++executor->plans_made;
    plan->nodes = px_graph_alloc(graph, nodes, sizeof(PxNode *));
    plan->leanness = px_graph_alloc(graph, nodes, sizeof *plan->leanness);
    plan->launches = px_graph_alloc(graph, nodes, sizeof *plan->launches);
    plan->table_offsets = px_graph_alloc(graph, nodes, sizeof *plan->table_offsets);
    plan->places = px_graph_alloc(graph, graph->plane_count, sizeof *plan->places);
    if (graph->out_of_memory)
        return px_out_of_memory();
    for (const PxNode *node = graph->nodes; node; node = node->next) {
        plan->nodes[node->id] = node;
        if (px_cl_takes_any_size(plan, node))
            plan->leanness[node->id] = PX_CL_LEANEST;
        plan->is_serial |= has_host_side(node);
    }
    plan->is_serial |= graph->states != NULL;
    plan->batch = plan->is_serial ? 1 : executor->batch;
    px_cl_lay_out(plan);
    *made = plan;
    return PXL_OK;
}

static pxl_status build_kernel(PxClPlan *plan, PxClLaunch *launch) {
    char function[160];
    PX_TRY(px_cl_write_source(plan, launch, function));
    return px_cl_kernel_acquire(plan->executor->device, plan->executor->source.data, function,
                                &launch->kernel);
}

static PxClLocalSize size_asked(const PxClOptions *options, uint32_t kernel) {
    const bool own = kernel < PX_CL_SIZED_KERNELS && options->kernel_local[kernel].x != 0;
    return own ? options->kernel_local[kernel] : options->local;
}

/* Sets `made_leaner` if a kernel was refused and a leaner one is left to try. */
static pxl_status build_kernels(PxClPlan *plan, bool *made_leaner) {
    for (PxClLaunch *launch = plan->launches; launch < plan->launches + plan->launch_count;
         launch++) {
        pxl_status status = build_kernel(plan, launch);
        if (status == PXL_OK)
            status = px_cl_choose_local_size(plan, launch, (PxClLocalSize){0});
        if (status == PXL_ERROR_UNAVAILABLE && px_cl_make_leaner(plan, launch))
            *made_leaner = true;
        else if (status != PXL_OK)
            return px_fail_in(status, launch->stage);
    }
    for (uint32_t i = 0; !*made_leaner && i < plan->launch_count; i++)
        PX_TRY(px_cl_choose_local_size(plan, &plan->launches[i],
                                       size_asked(plan->executor->options, i)));
    return PXL_OK;
}

pxl_status px_cl_plan(PxClExecutor *executor, PxGraph *graph, PxClPlan **planned) {
    PxClPlan *plan = NULL;
    PX_TRY(new_plan(executor, graph, &plan));
    for (;;) {
        bool made_leaner = false;
        px_cl_form_launches(plan);
        const pxl_status status = build_kernels(plan, &made_leaner);
        if (status == PXL_OK && !made_leaner)
            break;
        px_cl_plan_release(plan);
        PX_TRY(status);
    }
    *planned = plan;
    return PXL_OK;
}

void px_cl_plan_release(PxClPlan *plan) {
    for (uint32_t i = 0; plan && i < plan->launch_count; i++)
        px_cl_kernel_release(&plan->launches[i].kernel);
}

pxl_status px_cl_find_usable(PxClExecutor *executor, PxGraph *graph, bool from_end,
                             uint32_t *count) {
    PxClPlan *plan = NULL;
    PX_TRY(new_plan(executor, graph, &plan));
    for (*count = 0; *count < graph->node_count; ++*count) {
        const PxNode *node = plan->nodes[from_end ? graph->node_count - 1 - *count : *count];
        PxClLaunch launch = {.member = {{node, node->kernel->scalar.block}}, .member_count = 1};
        plan->leanness[node->id] = PX_CL_LEANEST;
        px_cl_shape_launch(plan, &launch);
        const pxl_status status = build_kernel(plan, &launch);
        px_cl_kernel_release(&launch.kernel);
        if (status != PXL_OK)
            return status == PXL_ERROR_UNAVAILABLE ? PXL_OK : status;
    }
    return PXL_OK;
}

pxl_status px_cl_signature(PxClExecutor *executor, PxGraph *graph, uint64_t *signature) {
    PxClPlan *plan = NULL;
    PX_TRY(new_plan(executor, graph, &plan));
    px_cl_form_launches(plan);
    *signature = PX_HASH_START;
    for (uint32_t i = 0; i < plan->launch_count; i++) {
        char function[160];
        PX_TRY(px_cl_write_source(plan, &plan->launches[i], function));
        *signature = px_hash(*signature, executor->source.data, executor->source.length);
    }
    return PXL_OK;
}

bool px_cl_plan_is_trusted(const PxClPlan *plan) {
    for (uint32_t i = 0; i < plan->launch_count; i++)
        if (!px_cl_program_is_trusted(plan->launches[i].kernel.program))
            return false;
    return true;
}

void px_cl_plan_trust(PxClPlan *plan) {
    for (uint32_t i = 0; i < plan->launch_count; i++)
        px_cl_program_trust(plan->launches[i].kernel.program);
}

/* Wrong pixels do not say which program is at fault. Cached binaries are rejected first. If there
 * are none, every new program that has a leaner variant is rejected. */
bool px_cl_plan_distrust(PxClPlan *plan) {
    bool changed = false;
    for (uint32_t round = 0; round < 2 && !changed; round++) {
        for (uint32_t i = 0; i < plan->launch_count; i++) {
            PxClProgram *program = plan->launches[i].kernel.program;
            if (px_cl_program_is_trusted(program))
                continue;
            if (round == 0) {
                changed |= px_cl_program_discard_binary(program);
            } else if (px_cl_make_leaner(plan, &plan->launches[i])) {
                px_cl_program_reject(program);
                changed = true;
            }
        }
    }
    return changed;
}
