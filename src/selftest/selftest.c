/* One back end against the reference: scalar, unfused, on one thread. The cases come from the list
 * of operations, so a new one is covered as soon as it is listed. */
#include "pixlane.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "opencl/files.h"
#include "pipeline/pipeline.h"
#include "selftest/guarded_frames.h"

enum {
    CASES_PER_OP = 24,
    CASES_PER_PARAM = 12,
    CASES_PER_FORMAT_PARAM = 400,
    CASES_PER_PROGRAM_PARAM = 300, /* pairs of formats choose among many kernels */
    CASES_PER_CHAIN_LENGTH = 60,
    EVERYDAY_CASES = 300,
    TRIES_PER_CASE = 64,
    /* Quads need rows of whole blocks, and some kernels have no such form. */
    QUAD_WIDTH_STEP = 16,
    QUAD_TRIES_PER_KERNEL = 8,
    MAX_KERNELS = PX_COUNT(((pxl_selftest_report *)NULL)->kernels)
};

typedef struct Selftest {
    pxl_pipeline_options options;
    pxl_selftest_report *report;
    PxGuardedMemory memory;
    PxRandom placement;
    PxCaseFiles files;
    PxClOptions variant;
    uint8_t quad_tries[MAX_KERNELS]; /* by the report's kernels */
} Selftest;

static const pxl_pipeline_options REFERENCE = {.backend = PXL_BACKEND_SCALAR,
                                               .threads = 1,
                                               .no_fusion = true,
                                               .max_pixels = PX_GUARDED_PIXELS};

/* The name ends at a '+' too. Gives kernel_count if the report lacks it. */
static uint32_t find_kernel(const pxl_selftest_report *report, const char *name) {
    const size_t length = strcspn(name, "+");
    uint32_t i = 0;
    while (i < report->kernel_count &&
           (strncmp(report->kernels[i], name, length) != 0 || report->kernels[i][length] != '\0'))
        i++;
    return i;
}

static bool has_kernel(const pxl_selftest_report *report, const char *name) {
    return find_kernel(report, name) < report->kernel_count;
}

/* Whether the case has a kernel that may yet run in quads. That counts as one of its tries. The
 * later ones are unfused, since a fused launch may be too large for quads. */
static bool spend_quad_try(Selftest *test, const pxl_pipeline *pipeline) {
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++) {
        const uint32_t kernel = find_kernel(test->report, step.kernel);
        const PxClFile *file = px_cl_file(step.kernel); /* NULL for a generated kernel */
        if (kernel < test->report->kernel_count && (!file || file->has_quads) &&
            test->quad_tries[kernel] < QUAD_TRIES_PER_KERNEL) {
            test->variant.no_fusion = ++test->quad_tries[kernel] > QUAD_TRIES_PER_KERNEL / 2;
            return true;
        }
    }
    return false;
}

static void record_quads(Selftest *test, const pxl_pipeline *pipeline) {
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++) {
        for (const char *name = step.kernel; name && step.quads && step.calls > 0;
             name = strchr(name, '+')) {
            name += *name == '+';
            const uint32_t kernel = find_kernel(test->report, name);
            if (kernel == test->report->kernel_count)
                continue;
            test->report->in_quads[kernel / 64] |= UINT64_C(1) << kernel % 64;
            test->quad_tries[kernel] = QUAD_TRIES_PER_KERNEL;
        }
    }
}

static bool brings_new_kernel(const pxl_selftest_report *report, const pxl_pipeline *pipeline) {
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++)
        if (!has_kernel(report, step.kernel))
            return true;
    return false;
}

/* The pipeline must be on the CPU, because only those kernels' names outlive it. */
static void record_kernels(pxl_selftest_report *report, const pxl_pipeline *pipeline) {
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++)
        if (step.calls > 0 && !has_kernel(report, step.kernel) &&
            report->kernel_count < PX_COUNT(report->kernels))
            report->kernels[report->kernel_count++] = step.kernel;
}

static pxl_status check_no_fallback(const pxl_pipeline *pipeline, pxl_backend backend) {
    pxl_step step;
    uint64_t calls = 0;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++) {
        calls += step.calls;
        if (step.backend != backend && strcmp(step.stage, "text") != 0)
            return px_fail(PXL_ERROR_DATA, "%s ran as %s code", step.kernel,
                           pxl_backend_name(step.backend));
    }
    return calls > 0 ? PXL_OK : px_fail(PXL_ERROR_DATA, "no kernel ran");
}

static void record_failure(pxl_selftest_report *report) {
    if (report->failures++ == 0)
        (void)snprintf(report->first_failure, sizeof report->first_failure, "%s", pxl_reason());
}

static void name_case(const PxCase *given, const pxl_pipeline_options *options, bool quads) {
    const pxl_desc *in = &given->input;
    px_set_reason("%s: %s on %s %ux%u (matrix %u, range %u, siting %u/%u, chroma %u, field %u, "
                  "shift %u, maximum %u, orientation %u; threads %u, strip %u%s%s%s)",
                  pxl_reason(), given->stages, pxl_format_get(in->format)->name, in->width,
                  in->height, in->matrix, in->range, in->siting_x, in->siting_y, in->chroma,
                  in->field, in->shift, in->max_value, in->orientation, options->threads,
                  options->strip_rows, options->copy_input ? ", input copied" : "",
                  options->no_fusion ? ", unfused" : "", quads ? ", in quads" : "");
}

/* None of these may change a byte. */
static pxl_pipeline_options any_way_to_run(const Selftest *test, uint64_t seed) {
    pxl_pipeline_options options = test->options;
    if (options.backend != PXL_BACKEND_OPENCL) {
        PxRandom random = {~seed};
        options.threads = px_random_below(&random, 4) == 0 ? 2 + px_random_below(&random, 3) : 1;
        options.strip_rows =
            px_random_below(&random, 2) == 0 ? 2 + px_random_below(&random, 16) : 1;
        options.copy_input = px_random_below(&random, 4) == 0;
        options.no_fusion = px_random_below(&random, 4) == 0;
    }
    return options;
}

static pxl_status compare(Selftest *test, const PxCase *given, pxl_pipeline *reference,
                          pxl_pipeline *tested) {
    uint64_t expected = 0, got = 0;
    PX_TRY(px_guarded_run(&test->memory, reference, given->seed, &test->placement, &expected));
    PX_TRY(px_guarded_run(&test->memory, tested, given->seed, &test->placement, &got));
    test->report->hash = px_hash(test->report->hash, &got, sizeof got);
    PX_TRY(check_no_fallback(tested, test->options.backend));
    return got == expected ? PXL_OK : px_fail(PXL_ERROR_DATA, "differs from plain scalar code");
}

/* A small GPU rightly refuses such a program. */
static bool has_long_program(const pxl_pipeline *pipeline) {
    for (const PxNode *node = px_engine_graph(pipeline->engine)->nodes; node; node = node->next)
        if (node->kernel->generated &&
            node->kernel->generated->instructions > PX_CL_MAX_INSTRUCTIONS)
            return true;
    return false;
}

/* Wrong results go to the report. Only running out of memory ends the test. */
static pxl_status run_case(Selftest *test, const PxCase *given, pxl_pipeline *reference) {
    pxl_pipeline_options options = any_way_to_run(test, given->seed);
    px_supply_case(given, &test->files, &options);
    pxl_pipeline *tested = NULL;
    pxl_status status = px_pipeline_create(
        (PxRequest){given->stages, given->input, options, .variant = &test->variant}, &tested);
    if (status == PXL_OK)
        status = compare(test, given, reference, tested);
    if (status == PXL_OK) {
        record_kernels(test->report, options.backend == PXL_BACKEND_OPENCL ? reference : tested);
        record_quads(test, tested);
    }
    pxl_pipeline_destroy(tested);
    if (status == PXL_ERROR_MEMORY)
        return status;
    test->report->cases++;
    if (status != PXL_OK) {
        name_case(given, &options, test->variant.quads);
        record_failure(test->report);
    }
    return PXL_OK;
}

/* A device compiles each kernel that it meets, so it gets only the cases that bring a new one,
 * and is left alone after a few failures. */
static bool device_needs(Selftest *test, const PxCase *given, const pxl_pipeline *reference) {
    if (test->report->failures >= 8 || has_long_program(reference))
        return false;
    if (!test->variant.quads)
        return brings_new_kernel(test->report, reference);
    return given->input.width % QUAD_WIDTH_STEP == 0 && spend_quad_try(test, reference);
}

/* A device's reference is fused, to have the same kernels. */
static pxl_status try_case(Selftest *test, const PxCase *given, uint32_t *accepted) {
    const bool on_device = test->options.backend == PXL_BACKEND_OPENCL;
    pxl_pipeline_options options = REFERENCE;
    options.no_fusion = !on_device;
    px_supply_case(given, &test->files, &options);
    pxl_pipeline *reference = NULL;
    pxl_status status = pxl_pipeline_create(given->stages, &given->input, &options, &reference);
    if (status == PXL_ERROR_USAGE || status == PXL_ERROR_LIMIT)
        return PXL_OK;
    PX_TRY(status);
    ++*accepted;
    if (!on_device || device_needs(test, given, reference))
        status = run_case(test, given, reference);
    pxl_pipeline_destroy(reference);
    return status;
}

static pxl_status run_series(Selftest *test, const PxOp *op, uint32_t length, uint32_t wanted) {
    const char *name = op ? op->name : "a chain";
    PxRandom random = {px_hash(length, name, strlen(name))};
    uint32_t accepted = 0;
    for (uint32_t tries = 0; accepted < wanted && tries < wanted * TRIES_PER_CASE; tries++) {
        PxCase given;
        px_invent_case(&random, op, length, &given);
        if (test->variant.quads && given.input.width > QUAD_WIDTH_STEP)
            given.input.width -= given.input.width % QUAD_WIDTH_STEP;
        PX_TRY(try_case(test, &given, &accepted));
    }
    if (accepted < wanted && !test->variant.quads) {
        px_set_reason("%s: only %u of the invented requests were valid", name, accepted);
        record_failure(test->report);
    }
    return PXL_OK;
}

static pxl_status run_all(Selftest *test) {
    for (uint32_t i = 0; px_op(i); i++) {
        const PxOp *op = px_op(i);
        uint32_t wanted = CASES_PER_OP;
        for (uint32_t p = 0; p < op->param_count; p++)
            wanted += op->params[p].kind == PX_PARAM_FORMAT    ? CASES_PER_FORMAT_PARAM
                      : op->params[p].kind == PX_PARAM_PROGRAM ? CASES_PER_PROGRAM_PARAM
                                                               : CASES_PER_PARAM;
        PX_TRY(run_series(test, op, 1, wanted));
    }
    for (uint32_t length = 2; length <= 4; length++)
        PX_TRY(run_series(test, NULL, length, CASES_PER_CHAIN_LENGTH));
    PxRandom random = {0};
    for (uint32_t i = 0, accepted = 0; i < EVERYDAY_CASES; i++) {
        PxCase given;
        px_invent_everyday_case(&random, &given);
        PX_TRY(try_case(test, &given, &accepted));
    }
    return PXL_OK;
}

/* The pipeline tells whether the back end is there, and keeps a device open between cases. */
static pxl_status open_backend(Selftest *test, pxl_pipeline **held) {
    const pxl_desc pixel = {.format = PXL_FORMAT_GRAY, .width = 1, .height = 1};
    PX_TRY(pxl_pipeline_create(NULL, &pixel, &test->options, held));
    pxl_plan plan;
    pxl_pipeline_plan(*held, &plan);
    test->options.backend = plan.backend;
    test->variant = px_engine_choice((*held)->engine)->cl;
    (void)snprintf(test->report->device, sizeof test->report->device, "%s",
                   plan.device ? plan.device : "");
    return PXL_OK;
}

/* A device runs everything twice: in its default variant, or lean where that is quads, and then in
 * quads. */
static pxl_status run_variants(Selftest *test) {
    PxClOptions *variant = &test->variant;
    variant->item_pixels = variant->quads ? 1 : variant->item_pixels;
    variant->quads = false;
    PX_TRY(run_all(test));
    variant->item_pixels = PX_CL_MAX_ITEM_PIXELS;
    variant->quads = true;
    return test->options.backend == PXL_BACKEND_OPENCL ? run_all(test) : PXL_OK;
}

/* The caller cannot raise it, and a board's compiler may be slow. */
enum { DRIVER_TIMEOUT_S = 600 };

pxl_status pxl_selftest(pxl_backend backend, uint32_t cl_device, pxl_selftest_report *report) {
    PX_REQUIRE(report);
    *report = (pxl_selftest_report){.hash = PX_HASH_START};
    Selftest test = {.options = {.backend = backend == PXL_BACKEND_AUTO ? PXL_BACKEND_CPU : backend,
                                 .cl_device = cl_device,
                                 .driver_timeout_s = DRIVER_TIMEOUT_S},
                     .report = report};
    PX_TRY(px_guarded_create(&test.memory));
    pxl_pipeline *held = NULL;
    pxl_status status = open_backend(&test, &held);
    if (status == PXL_OK)
        status = run_variants(&test);
    pxl_pipeline_destroy(held);
    px_guarded_destroy(&test.memory);
    return status;
}
