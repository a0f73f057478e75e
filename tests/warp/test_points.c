/* Points both ways through warps, from pipelines and from a job's results. */
#include <math.h>
#include <string.h>

#include "examples.h"

static void require_near(Point got, Point expected, const char *what) {
    REQUIRE(hypot(got.x - expected.x, got.y - expected.y) < 2e-3, "%s: %g, %g for %g, %g", what,
            got.x, got.y, expected.x, expected.y);
}

START_TEST(points_follow_the_exact_geometry_both_ways) {
    const pxl_pipeline_options options = with_maps(PXL_BACKEND_CPU);
    Random random = {1};
    for (const Example *example = examples; example < examples + EXAMPLE_COUNT; example++) {
        pxl_pipeline *pipeline = pipeline_for(
            example->stages, desc_of(PXL_FORMAT_GRAY, example->width, example->height), &options);
        const pxl_desc *output = pxl_pipeline_output(pipeline);
        const pxl_mapping mapping = pxl_pipeline_mapping(pipeline);
        const bool affine = strstr(example->stages, "turn") || strstr(example->stages, "36x20");
        ck_assert_msg(pxl_mapping_is_valid(mapping) == affine, "%s", example->stages);
        for (uint32_t i = 0; i < 40; i++) {
            const Point start = {random_between(&random, 0, output->width - 1) + 0.5,
                                 random_between(&random, 0, output->height - 1) + 0.5};
            Point at = start;
            REQUIRE(pxl_pipeline_to_input(pipeline, &at.x, &at.y), "%s", example->stages);
            require_near(at, example->source(start), example->stages);
            Point by_mapping = at;
            pxl_mapping_apply(mapping, &by_mapping.x, &by_mapping.y);
            if (affine)
                require_near(by_mapping, start, example->stages);
            else
                REQUIRE(isnan(by_mapping.x) && isnan(by_mapping.y), "%s", example->stages);
            REQUIRE(pxl_pipeline_to_output(pipeline, &at.x, &at.y), "%s", example->stages);
            require_near(at, start, example->stages);
        }
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

START_TEST(a_point_without_a_counterpart_is_refused_and_kept) {
    static const struct {
        uint32_t example;
        bool (*move)(const pxl_pipeline *pipeline, double *x, double *y);
        Point at;
    } cases[] = {{5, pxl_pipeline_to_output, {80, 5}},  /* above the horizon */
                 {5, pxl_pipeline_to_input, {30, 200}}, /* behind the camera */
                 {2, pxl_pipeline_to_output, {1, 1}},   /* over 90 degrees off the axis */
                 {8, pxl_pipeline_to_input, {90, 10}},  /* off the map */
                 {8, pxl_pipeline_to_output, {89, 59}},
                 {0, pxl_pipeline_to_output, {INFINITY, 1}},
                 {3, pxl_pipeline_to_input, {INFINITY, 1}}};
    const pxl_pipeline_options options = with_maps(PXL_BACKEND_CPU);
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        const Example *example = &examples[cases[i].example];
        pxl_pipeline *pipeline = pipeline_for(
            example->stages, desc_of(PXL_FORMAT_GRAY, example->width, example->height), &options);
        Point at = cases[i].at;
        ck_assert_msg(!cases[i].move(pipeline, &at.x, &at.y), "case %zu", i);
        ck_assert(at.x == cases[i].at.x && at.y == cases[i].at.y);
        ck_assert(!cases[i].move(pipeline, NULL, &at.y) && !cases[i].move(NULL, &at.x, &at.y));
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

typedef struct Receiver {
    pxl_job *job;
    uint32_t output;
    Point expected;     /* where the output's (20.5, 10.5) comes from */
    const char *update; /* which is made while the first result is in hand */
    uint32_t frames;
} Receiver;

static pxl_status receive(void *context, const pxl_result *result) {
    Receiver *receiver = context;
    if (receiver->frames++ > 0)
        return PXL_OK;
    if (receiver->update)
        REQUIRE_OK(pxl_job_update(receiver->job, receiver->output, receiver->update));
    Point at = {20.5, 10.5};
    REQUIRE(pxl_result_to_input(result, &at.x, &at.y), "output %u", receiver->output);
    require_near(at, receiver->expected, "to the input");
    REQUIRE(pxl_result_to_output(result, &at.x, &at.y), "output %u", receiver->output);
    require_near(at, (Point){20.5, 10.5}, "to the output");
    return PXL_OK;
}

START_TEST(results_keep_the_geometry_of_their_frame_through_sharing_and_updates) {
    const Point at = {20.5, 10.5};
    const char *lens = examples[0].stages;
    const char *const stages[] = {FORMATTED("%s,blur,flip=h", lens),
                                  FORMATTED("%s,blur,resize=80x45", lens), examples[7].stages,
                                  examples[8].stages, "flip=v"};
    Receiver receivers[] = {{.expected = examples[0].source((Point){160 - at.x, at.y})},
                            {.expected = examples[0].source((Point){2 * at.x, 2 * at.y})},
                            {.expected = examples[7].source(at)},
                            {.expected = examples[8].source(at), .update = "warp=70x50:turn=1"},
                            {.expected = {at.x, 90 - at.y}}};
    pxl_job_output outputs[PX_COUNT(stages)];
    for (uint32_t i = 0; i < PX_COUNT(stages); i++)
        outputs[i] = (pxl_job_output){
            .stages = stages[i], .receive = receive, .context = &receivers[i], .optional = i == 3};
    static const char *const input = "test:bars";
    const pxl_job_options options = {&input,
                                     1,
                                     {PXL_FORMAT_GRAY, .width = 160, .height = 90},
                                     .outputs = outputs,
                                     .output_count = PX_COUNT(outputs),
                                     .frames = 20,
                                     .pipeline = with_maps(PXL_BACKEND_CPU)};
    pxl_job *job = NULL;
    REQUIRE_OK(pxl_job_create(&options, &job));
    for (uint32_t i = 0; i < PX_COUNT(receivers); i++) {
        receivers[i].job = job;
        receivers[i].output = i;
    }
    REQUIRE_OK(pxl_job_run(job));
    pxl_job_destroy(job);
    for (uint32_t i = 0; i < PX_COUNT(receivers); i++)
        ck_assert_uint_gt(receivers[i].frames, 0);
}
END_TEST

SUITE(points_follow_the_exact_geometry_both_ways, a_point_without_a_counterpart_is_refused_and_kept,
      results_keep_the_geometry_of_their_frame_through_sharing_and_updates)
