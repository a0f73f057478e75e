/* Runs invented requests for every operation on OpenCL device 0, in one variant, against scalar
 * code. A device compiles each kernel that it meets, so only requests that bring a new one run:
 *
 *   opencl_sweep kernels|shapes|chains|programs PIXELS [tiles|quads] [unfused] [mapped] [in-place]
 * [batch] [toward-zero] [many]
 *
 * `shapes` also counts each set of build-time constants as new, and `chains` adds random chains.
 * `programs` runs random programs of expr and nothing else, and `many` 40 times as many.
 * `toward-zero` has a simulator round floats that way, as a GC2000 may.
 * It prints each kernel that ran, and exits with 1 at a difference. */
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "engine/files.h"
#include "engine/state.h"
#include "opencl/bare_kernel.h"
#include "pipeline/pipeline.h"
#include "selftest/guarded_frames.h"

enum { TRIES_PER_OP = 3000, CHAINS = 40, PROGRAMS = 26, MAX_SEEN = 4096, LEAST_WIDTH = 40 };

typedef struct Sweep {
    int argc;
    char **argv;
    PxChoice choice;
    PxGuardedMemory memory;
    PxArena arena;
    uint64_t seen[MAX_SEEN];
    uint32_t seen_count, failures;
} Sweep;

static bool given(const Sweep *sweep, const char *word) {
    for (int i = 1; i < sweep->argc; i++)
        if (strcmp(sweep->argv[i], word) == 0)
            return true;
    return false;
}

static bool is_new(Sweep *sweep, const PxNode *node) {
    uint64_t key = px_hash(PX_HASH_START, node->kernel->name, strlen(node->kernel->name));
    for (size_t i = 0; !given(sweep, "kernels") && i < PX_NODE_SHAPES; i++)
        key = px_hash(key, &(int32_t){PX_MIN(node->shape[i], 18)}, sizeof(int32_t));
    for (uint32_t i = 0; i < sweep->seen_count; i++)
        if (sweep->seen[i] == key)
            return false;
    sweep->seen[sweep->seen_count++ % MAX_SEEN] = key;
    return true;
}

static void set_rounding(const Sweep *sweep, int mode) {
    if (given(sweep, "toward-zero"))
        fesetround(mode);
}

/* 2^24 + 3 lies halfway between two floats, and to nearest it goes up. */
static pxl_status check_rounding(const Sweep *sweep, PxClDevice *device) {
    static const char source[] =
        "__kernel void add(__global const float *in, __global float *out, int width, int height) {"
        "    out[0] = in[0] + in[1];"
        "}";
    const float terms[] = {16777216.0F, 3.0F};
    float sum = 0;
    int64_t ns = 0;
    PxClBareKernel *kernel = NULL;
    PX_TRY(px_cl_bare_create(
        device, &(PxClBareSetup){source, "add", terms, sizeof terms, sizeof sum, 1, 1}, &kernel));
    set_rounding(sweep, FE_TOWARDZERO);
    const bool ran = px_cl_bare_launch(kernel, (const uint32_t[]){1, 1}, 1, &ns) == PXL_OK &&
                     px_cl_bare_read_output(kernel, &sum) == PXL_OK;
    set_rounding(sweep, FE_TONEAREST);
    px_cl_bare_destroy(kernel);
    return ran && (int32_t)sum == 16777218
               ? PXL_OK
               : px_fail(PXL_ERROR_DEVICE, "the device does not round toward zero");
}

static pxl_status run_one(const Sweep *sweep, PxEngine *engine, uint64_t seed, uint64_t *hash) {
    const PxGraph *graph = px_engine_graph(engine);
    pxl_pipeline pipeline = {.engine = engine, .input = graph->input, .output = graph->output};
    return px_guarded_run(&sweep->memory, &pipeline, seed, &(PxRandom){seed}, hash);
}

static pxl_status compare(Sweep *sweep, const PxRequest *request, PxEngine *scalar, uint64_t seed) {
    PxEngine *device = NULL;
    uint64_t expected = 0, got = 0;
    PX_TRY(run_one(sweep, scalar, seed, &expected));
    /* The engine's own check would hide a wrong variant behind a leaner one. */
    PX_TRY(px_engine_make(request, &sweep->choice, true, &device));
    /* Hooks run on this thread too, and theirs is not the arithmetic under test. */
    if (!px_cl_is_serial(device->current->cl))
        set_rounding(sweep, FE_TOWARDZERO);
    const pxl_status status = run_one(sweep, device, seed, &got);
    set_rounding(sweep, FE_TONEAREST);
    pxl_step step;
    for (uint32_t i = 0; px_engine_describe_step(device, i, &step); i++)
        if (step.backend == PXL_BACKEND_OPENCL && step.calls > 0)
            printf("%s %u %s\n", step.kernel, step.item_pixels,
                   step.quads   ? "quads"
                   : step.tiled ? "tiled"
                                : "plain");
    px_engine_destroy(device);
    PX_TRY(status);
    return got == expected ? PXL_OK : px_fail(PXL_ERROR_DATA, "differs from scalar code");
}

/* A GC2000 rightly refuses a longer program. */
static bool fits_a_small_gpu(const PxGraph *graph) {
    for (const PxNode *node = graph->nodes; node; node = node->next)
        if (node->kernel->generated &&
            node->kernel->generated->instructions > PX_CL_MAX_INSTRUCTIONS)
            return false;
    return true;
}

/* True if it ran. Chains have any size; the others are wide enough for a wide work-item, and
 * in quads have whole units in a row. */
static bool try_case(Sweep *sweep, PxRandom *random, const PxOp *op) {
    PxCase invented;
    px_invent_case(random, op, op ? 1 : 3, &invented);
    PxRequest request = {invented.stages,
                         invented.input,
                         {.max_pixels = PX_GUARDED_PIXELS, .batch = given(sweep, "batch") ? 2 : 1}};
    PxChain chain;
    PxGraph *graph = NULL;
    PxMemory memory = {0};
    PxCaseFiles files;
    px_supply_case(&invented, &files, &request.options);
    px_arena_reset(&sweep->arena);
    const bool valid = (!op || (invented.input.width >= LEAST_WIDTH &&
                                (!sweep->choice.cl.quads || invented.input.width % 4 == 0))) &&
                       px_use_store_for(&request.options, NULL, &sweep->arena) == PXL_OK &&
                       px_parse_chain(&sweep->arena, request.stages, &chain) == PXL_OK &&
                       px_build_graph(&sweep->arena, &memory, &chain, PX_WHOLE_CHAIN,
                                      &request.input, &request.options, &graph) == PXL_OK &&
                       fits_a_small_gpu(graph);
    bool runs = valid && (!op || given(sweep, "programs"));
    for (const PxNode *node = valid ? graph->nodes : NULL; node; node = node->next)
        runs |= is_new(sweep, node);
    px_arena_free(&memory.arena);
    if (!runs)
        return false;

    PxEngine *scalar = NULL;
    if (px_engine_create(&request, &(PxChoice){.cpu = {PXL_BACKEND_SCALAR, 1}}, &scalar) !=
            PXL_OK ||
        compare(sweep, &request, scalar, invented.seed) != PXL_OK) {
        (void)fprintf(stderr, "%s on %s %ux%u: %s\n%s", invented.stages,
                      pxl_format_get(invented.input.format)->name, invented.input.width,
                      invented.input.height, pxl_reason(), pxl_opencl_build_log());
        sweep->failures++;
    }
    px_engine_destroy(scalar);
    return true;
}

int main(int argc, char **argv) {
    static Sweep sweep;
    PxClDevice *device = NULL;
    sweep.argc = argc;
    sweep.argv = argv;
    if (argc < 3 || px_cl_device_open(0, &device) != PXL_OK ||
        px_guarded_create(&sweep.memory) != PXL_OK ||
        (given(&sweep, "toward-zero") && check_rounding(&sweep, device) != PXL_OK)) {
        (void)fprintf(stderr, "%s\n", argc < 3 ? "see sweep.c for the arguments" : pxl_reason());
        return 2;
    }
    sweep.choice = (PxChoice){.opencl = true,
                              .cl = {.item_pixels = (uint32_t)strtoul(argv[2], NULL, 10),
                                     .tiles = given(&sweep, "tiles"),
                                     .quads = given(&sweep, "quads"),
                                     .no_fusion = given(&sweep, "unfused")}};
    for (pxl_transfer way = PXL_TRANSFER_COPY; pxl_transfer_name(way); way++)
        if (given(&sweep, pxl_transfer_name(way)))
            sweep.choice.cl.transfer = way;

    const uint32_t programs = !given(&sweep, "programs") ? 0
                              : given(&sweep, "many")    ? 40 * PROGRAMS
                                                         : PROGRAMS;
    for (uint32_t op = 0; px_op(op); op++) {
        PxRandom random = {op};
        for (uint32_t i = 0; programs == 0 && i < TRIES_PER_OP; i++)
            try_case(&sweep, &random, px_op(op));
        for (uint32_t ran = 0; strcmp(px_op(op)->name, "expr") == 0 && ran < programs;)
            ran += try_case(&sweep, &random, px_op(op));
    }
    PxRandom random = {sweep.choice.cl.item_pixels};
    for (uint32_t ran = 0; given(&sweep, "chains") && ran < CHAINS;)
        ran += try_case(&sweep, &random, NULL);
    px_arena_free(&sweep.arena);
    px_guarded_destroy(&sweep.memory);
    px_cl_device_close(device);
    return sweep.failures > 0;
}
