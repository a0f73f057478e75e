/* expr as a stage like any other: updates, state, profile keys and running out of memory. */
#include <stdlib.h>
#include <string.h>

#include "trial.h"
#include "tune/profile.h"

static const pxl_desc GRAY = {.format = PXL_FORMAT_GRAY, .width = 70, .height = 9};

static uint8_t next_level(pxl_pipeline *pipeline) {
    pxl_frame input = frame_new(GRAY);
    frame_fill(&input, 100);
    pxl_frame output = run_pipeline(pipeline, &input);
    const uint8_t level = frame_row(&output, 0, 8)[69];
    frame_free(&input);
    frame_free(&output);
    return level;
}

START_TEST(a_state_lasts_as_long_as_its_computation) {
    static const struct {
        const char *stages;
        pxl_status status;
        uint8_t level;
    } steps[] = {
        {"expr='state n = p; n += k; n':k=1", PXL_OK, 102},
        {"expr='state n = p; n += k; n':k=10", PXL_OK, 112},
        {"expr='state count = p; count = count + step; count # renamed':step=2", PXL_OK, 114},
        {"expr='state n = p; n += k; n':k=256", PXL_ERROR_USAGE, 116},
        {"expr='state n = p; n += k; n +':k=1", PXL_ERROR_USAGE, 118},
        {"expr='state n = p; n -= k; n':k=1", PXL_OK, 99},
        {"expr='p / 2'", PXL_OK, 50},
        {"expr='table t = 3, 4; state n = 0; n += t[p]; n'", PXL_OK, 4},
        {"expr='table t = 3, 5; state n = 0; n += t[p]; n'", PXL_OK, 5},
    };
    pxl_backend backends[MAX_CPU_BACKENDS];
    for (uint32_t k = 0, count = cpu_backends(backends); k < count; k++) {
        pxl_pipeline *pipeline =
            pipeline_for(steps[0].stages, GRAY, &(pxl_pipeline_options){backends[k], 3});
        ck_assert_uint_eq(next_level(pipeline), 101);
        for (size_t i = 0; i < PX_COUNT(steps); i++) {
            REQUIRE(pxl_pipeline_update(pipeline, steps[i].stages) == steps[i].status, "%s: %s",
                    steps[i].stages, pxl_reason());
            const uint8_t level = next_level(pipeline);
            REQUIRE(level == steps[i].level, "%s gave %u", steps[i].stages, level);
        }
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

START_TEST(two_stages_keep_their_states_apart) {
    pxl_pipeline *pipeline =
        pipeline_for("expr='state n = 0; n += 1; n',expr='state n = 0; n += p; n'", GRAY, NULL);
    for (uint32_t frame = 1; frame <= 5; frame++)
        ck_assert_uint_eq(next_level(pipeline), frame * (frame + 1) / 2);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

static PxProfileKey key_of(const char *stages) {
    PxProfileKey key = {0};
    REQUIRE_OK(px_profile_key(&(PxRequest){stages, GRAY}, &key));
    return key;
}

static bool share_a_key(const char *one, const char *other) {
    const PxProfileKey a = key_of(one), b = key_of(other);
    return strcmp(a.job, b.job) == 0 && strcmp(a.kernels, b.kernels) == 0;
}

START_TEST(the_profile_key_covers_the_program_but_not_its_parameters) {
    const char *mask = "expr='p > k ? 255 : 0':k=30";
    ck_assert(share_a_key(mask, "expr='p > k ? 255 : 0':k=0"));
    ck_assert(share_a_key(mask, "expr='p > k ? 255 : 0':k=255"));
    ck_assert(share_a_key(mask, "expr='lit = p>level; lit ? 0xff : 0 # mask':level=9"));
    ck_assert(!share_a_key(mask, "expr='p < k ? 255 : 0':k=30"));
    ck_assert(!share_a_key(mask, "expr='p > k ? 254 : 0':k=30"));
    ck_assert(!share_a_key(mask, "expr='sqrt(p) > k ? 255 : 0':k=30"));
    ck_assert(!share_a_key("expr='p[1,0] + p[-1,1]'", "expr='p[1,1] + p[-1,0]'"));
    ck_assert(!share_a_key("expr='table t = 1, 5; t[p]'", "expr='table t = 1, 6; t[p]'"));
    ck_assert(!share_a_key("convolve=1/2/1/2/4/2/1/2/1", "convolve=1/2/1/2/5/2/1/2/1"));
}
END_TEST

static pxl_status use_everything(void *context) {
    const Trial *trial = context;
    pxl_pipeline_options options = trial->options;
    options.backend = PXL_BACKEND_CPU;
    pxl_pipeline *pipeline = NULL;
    PX_TRY(pxl_pipeline_create(trial->stages[0], &trial->inputs[0].desc, &options, &pipeline));
    char *values = NULL, *source = NULL;
    pxl_status status = pxl_pipeline_listing(pipeline, PXL_LISTING_VALUES, &values);
    status = status ? status : pxl_pipeline_listing(pipeline, PXL_LISTING_SOURCE, &source);
    status = status ? status : pxl_pipeline_update(pipeline, trial->stages[1]);
    free(values);
    free(source);
    pxl_pipeline_destroy(pipeline);
    return status;
}

static pxl_status grow_by_an_update(void *context) {
    pxl_pipeline *pipeline = NULL;
    PX_TRY(pxl_pipeline_create("expr='p + 1',convolve=0/0/0/0/1/0/0/0/0", &GRAY,
                               &(pxl_pipeline_options){.backend = PXL_BACKEND_CPU}, &pipeline));
    const pxl_status status = pxl_pipeline_update(pipeline, context);
    REQUIRE(next_level(pipeline) == (status == PXL_OK ? 25 : 101), "the update was half done");
    pxl_pipeline_destroy(pipeline);
    return status;
}

START_TEST(any_allocation_may_fail) {
    for (uint32_t seed = 0; seed < (TEST_EMULATED || TEST_SANITISED ? 6 : 24); seed++) {
        Trial *trial = trial_new(seed, seed % 3 ? 30 : 400, 1);
        ck_assert_uint_gt(fail_each_allocation(use_everything, trial), 3);
        trial_free(trial);
    }
    char larger[] = "expr='table t = 1, 25; state s = p[7,7]; s = s * p[-7,-7] / p; t[s]',"
                    "convolve=1/1/1/1/1/1/1/1/1/1/1/1/9/1/1/1/1/1/1/1/1/1/1/1/1";
    ck_assert_uint_gt(fail_each_allocation(grow_by_an_update, larger), 3);
}
END_TEST

SUITE(a_state_lasts_as_long_as_its_computation, two_stages_keep_their_states_apart,
      the_profile_key_covers_the_program_but_not_its_parameters, any_allocation_may_fail)
