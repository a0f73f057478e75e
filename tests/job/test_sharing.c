/* Stages that run once for several outputs must give each the bytes that it has alone. */
#include <stdio.h>
#include <string.h>

#include "image/compare.h"
#include "pipeline/pipeline.h"
#include "selftest/cases.h"
#include "support/support.h"

enum { FRAMES = 3, MOST_PIXELS = 1 << 16 };
enum { CHAINS = TEST_EMULATED || TEST_SANITISED ? 500 : 3000, JOBS = CHAINS / 2 };

static pxl_pipeline *span_of(const PxCase *given, PxSpan span, pxl_backend backend) {
    pxl_pipeline *pipeline = NULL;
    PxRequest request = {
        given->stages, given->input, {backend, .max_pixels = MOST_PIXELS}, .span = span};
    PxCaseFiles files;
    px_supply_case(given, &files, &request.options);
    (void)px_pipeline_create(request, &pipeline);
    return pipeline;
}

/* After a warp that is not affine there is no mapping, and only points can be compared. */
static void require_same_geometry(const pxl_pipeline *a, const pxl_pipeline *b,
                                  const char *stages) {
    const pxl_mapping of_a = pxl_pipeline_mapping(a), of_b = pxl_pipeline_mapping(b);
    REQUIRE(pxl_mapping_is_valid(of_a) ? of_a.x0 == of_b.x0 && of_a.yy == of_b.yy
                                       : !pxl_mapping_is_valid(of_b),
            "mapping: %s", stages);
    double x[] = {1.5, 1.5}, y[] = {0.5, 0.5};
    REQUIRE(pxl_pipeline_to_input(a, &x[0], &y[0]) == pxl_pipeline_to_input(b, &x[1], &y[1]) &&
                x[0] == x[1] && y[0] == y[1],
            "point: %s", stages);
}

static void require_same_results(const PxCase *given, pxl_pipeline *first, pxl_pipeline *second) {
    pxl_pipeline *whole = span_of(given, PX_WHOLE_CHAIN, PXL_BACKEND_SCALAR);
    for (uint64_t i = 0; i < FRAMES; i++) {
        pxl_frame input = frame_random(given->input, given->seed + i);
        input.wall_clock_ns = INT64_C(1593561600000000000);
        pxl_frame expected = run_pipeline(whole, &input), handed = run_pipeline(first, &input);
        pxl_frame got = run_pipeline(second, &handed);
        require_same_frames(&expected, &got, given->stages);
        REQUIRE(memcmp(&expected.desc, &got.desc, sizeof got.desc) == 0, "tags: %s", given->stages);
        require_same_geometry(whole, second, given->stages);
        frame_free(&input);
        frame_free(&expected);
        frame_free(&handed);
        frame_free(&got);
    }
    pxl_pipeline_destroy(whole);
}

START_TEST(a_chain_cut_anywhere_gives_the_same_bytes_on_every_cpu_back_end) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t backend_count = cpu_backends(backends);
    PxRandom random = {11};
    uint32_t possible = 0, cut = 0;
    for (uint32_t i = 0; i < CHAINS; i++) {
        const uint32_t length = 1 + i % 4;
        PxCase given;
        px_invent_case(&random, NULL, length, &given);
        pxl_pipeline *whole = span_of(&given, PX_WHOLE_CHAIN, PXL_BACKEND_SCALAR);
        for (uint32_t at = 1; whole && at <= length; at++, possible++) {
            const pxl_backend backend = backends[possible % backend_count];
            pxl_pipeline *first = span_of(&given, (PxSpan){0, at}, backend);
            pxl_pipeline *second = span_of(&given, (PxSpan){at, 0}, backend);
            if (first && second) {
                require_same_results(&given, first, second);
                require_own_kernels(second, backend, given.stages);
                cut++;
            }
            pxl_pipeline_destroy(first);
            pxl_pipeline_destroy(second);
        }
        pxl_pipeline_destroy(whole);
    }
    ck_assert_uint_gt(possible, CHAINS);
    ck_assert_uint_gt(cut, possible * 8 / 10);
}
END_TEST

static pxl_status add_to_hash(void *context, const pxl_result *result) {
    static const pxl_measures none = {0};
    uint64_t *hash = context;
    *hash = px_hash_results(*hash + result->frame->sequence, result->frame,
                            result->measures ? result->measures : &none);
    return PXL_OK;
}

static void count_sharing(void *context, const pxl_event *event) {
    if (event->kind == PXL_EVENT_PLANNED)
        *(uint32_t *)context += event->route->shared_count > 0;
}

static pxl_status run_job(const pxl_job_options *options) {
    pxl_job *job = NULL;
    pxl_status status = pxl_job_create(options, &job);
    if (status == PXL_OK)
        status = pxl_job_run(job);
    pxl_job_destroy(job);
    return status;
}

static void write_noise(const char *path, const pxl_desc *desc, uint64_t seed) {
    pxl_sink *sink = NULL;
    (void)remove(path);
    REQUIRE_OK(pxl_sink_open(path, NULL, &sink));
    for (uint64_t i = 0; i < 7; i++) {
        pxl_frame frame = frame_random(*desc, seed + i);
        REQUIRE_OK(pxl_sink_write(sink, &frame));
        frame_free(&frame);
    }
    REQUIRE_OK(pxl_sink_close(sink));
}

/* Each output has up to four stages, each of which is one of two. So they form every kind of tree.
 */
static void invent_chain(PxRandom *random, PxCase choices[4][2], char *text, size_t bytes) {
    size_t used = 0;
    text[0] = '\0';
    for (uint32_t at = 0, length = px_random_below(random, 5); at < length; at++)
        used += (size_t)snprintf(text + used, bytes - used, "%s%s", at ? "," : "",
                                 choices[at][px_random_below(random, 4) == 0].stages);
}

START_TEST(each_output_of_a_random_job_gets_what_it_gets_alone) {
    const Path folder = temp_folder(), path = path_in(&folder, "in.raw");
    const char *const inputs[] = {path.text, path.text};
    PxRandom random = {12};
    uint32_t sharing = 0;
    for (uint32_t job = 0; job < JOBS; job++) {
        PxCase choices[4][2];
        for (size_t i = 0; i < 8; i++)
            px_invent_case(&random, NULL, 1, &choices[i / 2][i % 2]);
        const pxl_desc desc = desc_of(choices[0][0].input.format, choices[0][0].input.width,
                                      choices[0][0].input.height);
        write_noise(path.text, &desc, job);
        pxl_job_options options = {
            inputs,
            1 + job % 2,
            {desc.format, .width = desc.width, .height = desc.height},
            .output_count = 1,
            .pipeline = {PXL_BACKEND_CPU, .threads = 1, .max_pixels = MOST_PIXELS}};

        char texts[PXL_MAX_OUTPUTS][4 * sizeof choices[0][0].stages];
        pxl_job_output outputs[PXL_MAX_OUTPUTS];
        uint64_t alone[PXL_MAX_OUTPUTS], together[PXL_MAX_OUTPUTS] = {0};
        uint32_t count = 0;
        for (uint32_t tries = 0; tries < PXL_MAX_OUTPUTS; tries++) {
            invent_chain(&random, choices, texts[count], sizeof texts[count]);
            alone[count] = 0;
            outputs[count] = (pxl_job_output){
                .stages = texts[count], .receive = add_to_hash, .context = &alone[count]};
            if (px_random_below(&random, 4) == 0)
                outputs[count].max_rate = (pxl_ratio){15, 1};
            if (px_random_below(&random, 4) == 0)
                outputs[count].accept = (pxl_accept){{PXL_FORMAT_I420}, .range = PXL_RANGE_FULL};
            options.outputs = &outputs[count];
            if (run_job(&options) == PXL_OK) {
                outputs[count].context = &together[count];
                count++;
            }
        }
        options.outputs = outputs;
        options.output_count = count;
        options.pipeline.threads = 1 + job % 3;
        options.pipeline.batch = job % 5;
        options.event = count_sharing;
        options.context = &sharing;
        REQUIRE(count == 0 || run_job(&options) == PXL_OK, "job %u: %s", job, pxl_reason());
        for (uint32_t i = 0; i < count; i++)
            REQUIRE(together[i] == alone[i], "job %u, output %u: %s", job, i, texts[i]);
    }
    ck_assert_uint_gt(sharing, JOBS / 2);
}
END_TEST

/* How many of the first output's stages it shares with the second. */
static uint32_t stages_shared(const char *format, const char *a, const char *b, pxl_ratio rate) {
    const char *input = "test:bars";
    const pxl_job_output outputs[] = {{"null:", a}, {"null:", b, .max_rate = rate}};
    pxl_job_options options = {&input, 1, .outputs = outputs, .output_count = 2, .dry_run = true};
    REQUIRE_OK(pxl_format_parse(format, &options.source.format, NULL));
    pxl_job *job = NULL;
    REQUIRE_OK(pxl_job_create(&options, &job));
    REQUIRE_OK(pxl_job_sample(job));
    pxl_route route;
    ck_assert(pxl_job_route(job, 0, &route));
    pxl_job_destroy(job);
    return route.own.first_stage + (route.own.outputs == 3 ? route.own.stage_count : 0);
}

START_TEST(stages_are_shared_where_that_saves_work_and_changes_nothing) {
    const pxl_ratio all = {0}, most = {20, 1};
    ck_assert_uint_eq(stages_shared("yuyv", "blur=5,sobel", "blur=5,resize=64x0", all), 1);
    ck_assert_uint_eq(stages_shared("yuyv", "hflip,gamma=1.40", " flip=h, GAMMA=1.4,blur", all), 2);
    ck_assert_uint_eq(stages_shared("yuyv", "blur=5,tensor=f32", "blur=5,tensor=f32", all), 2);
    ck_assert_uint_eq(stages_shared("yuyv", "blur=5", "blur=3", all), 0);
    ck_assert_uint_eq(stages_shared("i420", "flip=v,blur", "flip=v,sobel", all), 0);
    ck_assert_uint_eq(stages_shared("gray", "blur=7,crop=8x8+0+0", "blur=7,crop=8x8+99+99", all),
                      0);
    ck_assert_uint_eq(stages_shared("rggb8", "isp,blur", "isp,sobel", all), 1);
    ck_assert_uint_eq(stages_shared("rggb8", "isp,blur", "isp,sobel", most), 0);
    ck_assert_uint_eq(stages_shared("rggb8", "isp:wb=1/1/1,blur", "isp:wb=1/1/1,sobel", most), 1);
}
END_TEST

SUITE(a_chain_cut_anywhere_gives_the_same_bytes_on_every_cpu_back_end,
      each_output_of_a_random_job_gets_what_it_gets_alone,
      stages_are_shared_where_that_saves_work_and_changes_nothing)
