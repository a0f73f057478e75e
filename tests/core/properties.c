#include "core/properties.h"

#include <stdlib.h>

#include "selftest/cases.h"

enum { MOST_PIXELS = 1 << 17 };

/* The same bytes as `reference`, from the back end's own kernels, without an allocation. */
static void require_same_run(const char *stages, const pxl_frame *input, const pxl_frame *reference,
                             const pxl_pipeline_options *options, Layout layout, const char *what) {
    pxl_pipeline *pipeline = pipeline_for(stages, input->desc, options);
    pxl_frame output = frame_guarded(reference->desc, layout);
    allocations_watch(0);
    REQUIRE(pxl_pipeline_run(pipeline, input, &output) == PXL_OK, "%s: %s", what, pxl_reason());
    REQUIRE(allocations_stop().calls == 0, "%s allocated while running", what);
    require_same_frames(reference, &output, what);
    require_own_kernels(pipeline, options->backend, what);
    frame_free(&output);
    pxl_pipeline_destroy(pipeline);
}

static void require_size(pxl_backend backend, const char *stages, pxl_desc desc) {
    const pxl_pipeline_options scalar = {.backend = PXL_BACKEND_SCALAR, .threads = 1};
    const pxl_pipeline_options options = {.backend = backend};
    pxl_frame input = frame_random(desc, desc.width);
    pxl_frame at_start = frame_guarded(desc, (Layout){.at_start = true});
    REQUIRE_OK(pxl_frame_copy(&input, &at_start));
    pxl_frame reference = run_chain(stages, &input, &scalar);
    const char *what = FORMATTED("'%s' on %ux%u with %s", stages, desc.width, desc.height,
                                 pxl_backend_name(backend));
    if (backend != PXL_BACKEND_SCALAR)
        require_same_run(stages, &input, &reference, &options, (Layout){0}, what);
    require_same_run(stages, &at_start, &reference, &options, (Layout){.at_start = true}, what);
    frame_free(&reference);
    frame_free(&at_start);
    frame_free(&input);
}

void require_extreme_sizes(pxl_backend backend) {
    static const uint32_t sizes[][2] = {{1, 1}, {7, 1}, {16384, 3}, {3, 4099}, {1921, 1081}};
    static const struct {
        pxl_format format;
        const char *stages;
    } jobs[] = {{PXL_FORMAT_YUYV, "format=bgra"},
                {PXL_FORMAT_NV12, "format=gray,blur=5,sobel,threshold=64,rotate=90"},
                {PXL_FORMAT_RGB24, "resize=333x77,gamma=2,sharpen,flip=h,gain=1.2,format=i420"}};
    for (size_t j = 0; j < PX_COUNT(jobs); j++)
        for (size_t s = 0; s < PX_COUNT(sizes); s++)
            require_size(backend, jobs[j].stages,
                         desc_of(jobs[j].format, sizes[s][0], sizes[s][1]));
}

static Layout any_layout(Random *random) {
    const uint32_t bits = random_next(random);
    return (Layout){bits & 1 ? bits >> 8 & 127 : 0, (bits & 6) == 0, bits & 8};
}

static pxl_pipeline_options any_options(Random *random, pxl_backend backend) {
    const uint32_t bits = random_next(random);
    return (pxl_pipeline_options){.backend = backend,
                                  .threads = bits & 1 ? 1 : 2 + (bits >> 8) % 7,
                                  .strip_rows = bits & 2 ? 1 : 1 + (bits >> 16) % 40,
                                  .copy_input = bits & 4,
                                  .no_fusion = (bits & 24) == 0};
}

/* False if the planner refuses the request. */
static bool require_random_chain(pxl_backend backend, uint32_t seed) {
    Random random = {seed};
    PxRandom cases = {random_next(&random)};
    PxCase given;
    px_invent_case(&cases, NULL, random_between(&random, 1, 4), &given);
    if (random_between(&random, 0, 3) == 0) {
        given.input.width = random_between(&random, 2, 400);
        given.input.height = random_between(&random, 2, 100);
    }
    pxl_pipeline_options scalar = {
        .backend = PXL_BACKEND_SCALAR, .threads = 1, .no_fusion = true, .max_pixels = MOST_PIXELS};
    PxCaseFiles files;
    px_supply_case(&given, &files, &scalar);
    pxl_pipeline *pipeline = NULL;
    const pxl_status status = pxl_pipeline_create(given.stages, &given.input, &scalar, &pipeline);
    if (status == PXL_ERROR_USAGE || status == PXL_ERROR_LIMIT)
        return false;
    REQUIRE(status == PXL_OK, "seed %u: %s", seed, pxl_reason());

    pxl_frame input = frame_random(given.input, seed);
    input.wall_clock_ns = 1;
    pxl_frame reference = run_pipeline(pipeline, &input);
    pxl_frame laid_out = frame_guarded(given.input, any_layout(&random));
    REQUIRE_OK(pxl_frame_copy(&input, &laid_out));
    pxl_pipeline_options options = any_options(&random, backend);
    px_supply_case(&given, &files, &options);
    require_same_run(given.stages, &laid_out, &reference, &options, any_layout(&random),
                     FORMATTED("PIXLANE_SEED=%u: '%.400s' on %s %ux%u with %s", seed, given.stages,
                               pxl_format_get(given.input.format)->name, given.input.width,
                               given.input.height, pxl_backend_name(backend)));
    frame_free(&laid_out);
    frame_free(&reference);
    frame_free(&input);
    pxl_pipeline_destroy(pipeline);
    return true;
}

void require_random_chains(pxl_backend backend, uint32_t count) {
    const char *chosen = getenv("PIXLANE_SEED");
    const uint32_t first = chosen ? (uint32_t)strtoul(chosen, NULL, 10) : 100000 * backend;
    for (uint32_t seed = first, done = 0; done < count; seed++) {
        done += require_random_chain(backend, seed);
        REQUIRE(seed - first < 20 * count, "too few random chains are valid");
    }
}
