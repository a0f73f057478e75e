/* Random programs on every CPU back end, against the evaluator. For a longer search, set
 * EXPR_PROGRAMS to their number and EXPR_SEED to the first seed. */
#include "trial.h"

static void try_programs(uint32_t usual_count, uint32_t operations) {
    static const uint32_t threads[] = {1, 1, 1, 1, 1, 2, 3};
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t backend_count = cpu_backends(backends);
    const uint32_t first = number_from("EXPR_SEED", operations << 16);
    const uint32_t count = number_from("EXPR_PROGRAMS", usual_count / (TEST_EMULATED    ? 10
                                                                       : TEST_SANITISED ? 6
                                                                                        : 1));
    for (uint32_t seed = first; seed < first + count; seed++) {
        Trial *trial = trial_new(seed, operations, 1);
        pxl_pipeline_options options = trial->options;
        options.threads = threads[seed % PX_COUNT(threads)];
        options.strip_rows = seed % 3 * 2;
        for (uint32_t i = 0; i < backend_count; i++) {
            options.backend = backends[i];
            pxl_pipeline *pipeline = NULL;
            trial_require_ok(trial, pxl_pipeline_create(trial->stages[0], &trial->inputs[0].desc,
                                                        &options, &pipeline));
            REQUIRE(trial_run(trial, pipeline, backends[i]) == 0, "seed %u allocated", seed);
            pxl_pipeline_destroy(pipeline);
        }
        trial_free(trial);
    }
}

START_TEST(single_statements) {
    try_programs(1200, 0);
}
END_TEST

START_TEST(short_programs) {
    try_programs(500, 15);
}
END_TEST

START_TEST(longer_programs) {
    try_programs(60, 120);
}
END_TEST

START_TEST(programs_near_the_limit) {
    try_programs(10, 850);
}
END_TEST

SUITE(single_statements, short_programs, longer_programs, programs_near_the_limit)
