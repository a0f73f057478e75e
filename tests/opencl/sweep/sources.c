/* Writes the kernels that a job would run on OpenCL device 0, without running them:
 *
 *   opencl_sources lean|quads FORMAT WIDTH HEIGHT STAGES
 *
 * Each follows a line "//! NAME ITEMS quads|lean", where ITEMS counts a frame's work-items, and
 * comments with the arguments that are its nodes' values. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/state.h"
#include "opencl/plan.h"

static pxl_status print_sources(PxClPlan *plan) {
    for (PxClLaunch *launch = plan->launches; launch < plan->launches + plan->launch_count;
         launch++) {
        char function[160];
        PX_TRY(px_cl_write_source(plan, launch, function));
        printf("//! %s %u %s\n", launch->name, launch->items[0] * launch->items[1],
               launch->quads ? "quads" : "lean");
        for (uint32_t i = 0; i < launch->argument_count; i++)
            if (launch->arguments[i].kind == PX_CL_VALUE)
                printf("// a%u_ = %d\n", i, *(const int32_t *)launch->arguments[i].subject);
        printf("%s", plan->executor->source.data);
    }
    return PXL_OK;
}

int main(int argc, char **argv) {
    if (argc != 6) {
        (void)fputs("see sources.c for the arguments\n", stderr);
        return 2;
    }
    const bool quads = strcmp(argv[1], "quads") == 0;
    const PxChoice choice = {
        .opencl = true, .cl = {.item_pixels = quads ? PX_CL_MAX_ITEM_PIXELS : 1, .quads = quads}};
    PxRequest request = {argv[5],
                         {.width = (uint32_t)strtoul(argv[3], NULL, 10),
                          .height = (uint32_t)strtoul(argv[4], NULL, 10)},
                         {.batch = 1}};
    PxEngine *engine = NULL;
    const bool printed =
        pxl_format_parse(argv[2], &request.input.format, &request.input.range) == PXL_OK &&
        px_engine_make(&request, &choice, true, &engine) == PXL_OK &&
        print_sources(engine->current->cl) == PXL_OK;
    if (!printed)
        (void)fprintf(stderr, "%s\n", pxl_reason());
    px_engine_destroy(engine);
    return !printed;
}
