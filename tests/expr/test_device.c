/* expr on OpenCL: on PoCL, and on the stand-in for a GC2000's driver. For a longer search, set
 * EXPR_PROGRAMS and EXPR_SEED. */
#include <unistd.h>

#include "opencl/on_standin.h"
#include "quotients.h"
#include "trial.h"

#define OCLGRIND "/usr/lib/oclgrind/liboclgrind-rt.so"
/* Oclgrind builds a kernel several times faster than PoCL does. */
#define NEED_QUICK_STANDIN(counts)    \
    if (access(OCLGRIND, R_OK) != 0)  \
        SKIP_MISSING("Oclgrind");     \
    set("STANDIN_REAL", OCLGRIND);    \
    set("OCLGRIND_NUM_THREADS", "1"); \
    NEED_STANDIN(counts)

static const pxl_desc GRAY = {.format = PXL_FORMAT_GRAY, .width = 37, .height = 6};

typedef enum Outcome { RAN, TOO_LARGE, NO_DEVICE } Outcome;

/* `counts` is NULL without the stand-in. */
static Outcome try_program(uint32_t seed, uint32_t operations, const StandinCounts *counts) {
    Trial *trial = trial_new(seed, operations, 1);
    pxl_pipeline_options options = trial->options;
    options.backend = PXL_BACKEND_OPENCL;
    options.driver_timeout_s = ON_DEVICE.driver_timeout_s;
    options.batch = 1 + seed % 2;
    options.no_fusion = seed % 3 == 0;
    pxl_pipeline *pipeline = NULL;
    const pxl_status status =
        pxl_pipeline_create(trial->stages[0], &trial->inputs[0].desc, &options, &pipeline);
    Outcome outcome = RAN;
    if (status == PXL_ERROR_UNAVAILABLE && counts &&
        (strstr(pxl_reason(), "has room for") || strstr(pxl_reason(), "too many arguments"))) {
        outcome = TOO_LARGE;
    } else if (status == PXL_ERROR_UNAVAILABLE && !counts && !strstr(pxl_reason(), "expr")) {
        outcome = NO_DEVICE;
    } else {
        trial_require_ok(trial, status);
        const StandinCounts before = counts ? *counts : (StandinCounts){0};
        REQUIRE(trial_run(trial, pipeline, PXL_BACKEND_OPENCL) == 0, "seed %u allocated", seed);
        REQUIRE(!counts || (counts->launches > before.launches &&
                            counts->source_builds == before.source_builds &&
                            counts->binary_builds == before.binary_builds &&
                            counts->buffers == before.buffers),
                "seed %u: the update built a program or made a buffer", seed);
    }
    pxl_pipeline_destroy(pipeline);
    trial_free(trial);
    return outcome;
}

START_TEST(random_programs_on_pocl) {
    const uint32_t first = number_from("EXPR_SEED", 100), count = number_from("EXPR_PROGRAMS", 3);
    for (uint32_t seed = first; seed < first + count; seed++) {
        const Outcome outcome = try_program(seed, seed % 3 ? 60 : 400, NULL);
        if (outcome == NO_DEVICE && seed == first)
            SKIP_MISSING("an OpenCL device");
        REQUIRE(outcome == RAN, "seed %u: %s", seed, pxl_reason());
    }
}
END_TEST

START_TEST(random_programs_on_a_gc2000) {
    const Path folder = temp_folder(), log = path_in(&folder, "findings");
    set("OCLGRIND_LOG", log.text);
    NEED_QUICK_STANDIN(counts);
    const uint32_t first = number_from("EXPR_SEED", 0), count = number_from("EXPR_PROGRAMS", 30);
    uint32_t ran = 0;
    for (uint32_t seed = first; seed < first + count; seed++)
        ran += try_program(seed, 10, counts) == RAN;
    ck_assert_uint_gt(ran, count / 2);
    char *findings = (char *)read_file(log.text, NULL);
    ck_assert_msg(findings[0] == '\0', "%.900s", findings);
    free(findings);
}
END_TEST

START_TEST(division_and_square_roots) {
    NEED_STANDIN(counts);
    const pxl_backend backend = PXL_BACKEND_OPENCL;
    require_boundary_quotients(&divisions[0], &backend, 1, 1);
    require_boundary_quotients(&divisions[4], &backend, 1, 1);
    require_square_roots(backend);
    ck_assert_int_gt(counts->launches, 0);
}
END_TEST

START_TEST(a_batch_is_one_launch_and_neighbouring_steps_are_fused) {
    NEED_QUICK_STANDIN(counts);
    const char *stages = "gamma=2,expr='p * k >> 4':k=20,expr='255 - p',threshold=99";
    enum { BATCH = 4 };
    pxl_pipeline_options options = ON_DEVICE;
    options.batch = BATCH;
    pxl_pipeline *pipeline = pipeline_for(stages, GRAY, &options);
    pxl_frame inputs[BATCH], outputs[BATCH];
    for (uint32_t i = 0; i < BATCH; i++) {
        inputs[i] = frame_random(GRAY, i);
        outputs[i] = frame_new(GRAY);
    }
    const int64_t launches = counts->launches;
    REQUIRE_OK(pxl_pipeline_run_batch(pipeline, inputs, outputs, BATCH));
    ck_assert_int_eq(counts->launches - launches, 1);
    ck_assert_str_eq(step_of(pipeline, 0).kernel, "lookup+expr+threshold");
    for (uint32_t i = 0; i < BATCH; i++) {
        require_scalar_result(stages, &inputs[i], &outputs[i]);
        frame_free(&inputs[i]);
        frame_free(&outputs[i]);
    }
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(a_state_stays_on_the_device) {
    NEED_QUICK_STANDIN(counts);
    pxl_pipeline_options options = ON_DEVICE;
    options.transfer = PXL_TRANSFER_COPY;
    pxl_pipeline *pipeline = pipeline_for("expr='state n = p; n += 1; n'", GRAY, &options);
    pxl_frame input = frame_new(GRAY), output = frame_new(GRAY);
    frame_fill(&input, 9);
    REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
    const StandinCounts before = *counts;
    REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
    ck_assert_uint_eq(frame_row(&output, 0, 5)[36], 11);
    ck_assert_int_eq(counts->uploads - before.uploads, 1);
    ck_assert_int_eq(counts->reads - before.reads, 1);
    ck_assert_int_eq(counts->maps, before.maps);
    frame_free(&input);
    frame_free(&output);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

SUITE(random_programs_on_pocl, random_programs_on_a_gc2000, division_and_square_roots,
      a_batch_is_one_launch_and_neighbouring_steps_are_fused, a_state_stays_on_the_device)
