/* Sizes, strides and ways to run, on every CPU back end. */
#include "core/properties.h"
#include "selftest/cases.h"

START_TEST(extreme_sizes) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    for (uint32_t i = 0, count = cpu_backends(backends); i < count; i++)
        require_extreme_sizes(backends[i]);
}
END_TEST

START_TEST(random_chains) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    for (uint32_t i = 0, count = cpu_backends(backends); i < count; i++)
        require_random_chains(backends[i], TEST_EMULATED || TEST_SANITISED ? 200 : 1500);
}
END_TEST

static pxl_status create(void *context) {
    const PxCase *given = context;
    pxl_pipeline_options options = {.threads = 2, .max_pixels = 1 << 20};
    PxCaseFiles files;
    px_supply_case(given, &files, &options);
    pxl_pipeline *pipeline = NULL;
    const pxl_status status =
        pxl_pipeline_create(given->stages, &given->input, &options, &pipeline);
    pxl_pipeline_destroy(pipeline);
    return status;
}

/* Wide frames spread a plan over many of the arena's blocks, so that the failure lands anywhere. */
START_TEST(any_allocation_of_any_operation_may_fail) {
    PxRandom random = {1};
    for (uint32_t op = 0; px_op(op); op++) {
        for (uint32_t done = 0, tries = 0; done < (TEST_EMULATED ? 1 : 4); tries++) {
            REQUIRE(tries < 2000, "no request for %s is valid", px_op(op)->name);
            PxCase given;
            px_invent_case(&random, px_op(op), 1 + tries % 2, &given);
            given.input.width = 2 + px_random_below(&random, PXL_MAX_SIDE - 1);
            if (create(&given) != PXL_OK)
                continue;
            ck_assert_uint_ge(fail_each_allocation(create, &given), 3);
            done++;
        }
    }
}
END_TEST

SUITE(extreme_sizes, random_chains, any_allocation_of_any_operation_may_fail)
