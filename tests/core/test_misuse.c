/* Wrong calls are refused or do nothing, and long chains stay in proportion. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ops/op.h"
#include "support/support.h"

#define REFUSED(call, words) REQUIRE_FAILURE(call, PXL_ERROR_USAGE, words)

START_TEST(a_frame_with_other_tags_is_refused_and_one_with_none_runs) {
    pxl_pipeline *pipeline = pipeline_for("format=rgb24", desc_of(PXL_FORMAT_NV12, 8, 8), NULL);
    pxl_frame plain = frame_random(desc_of(PXL_FORMAT_NV12, 8, 8), 1);
    pxl_frame output = run_pipeline(pipeline, &plain), tagged[] = {plain, plain, plain, plain};
    tagged[0].desc.matrix = PXL_MATRIX_709;
    tagged[1].desc.range = PXL_RANGE_FULL;
    tagged[2].desc.orientation = 3;
    tagged[3].desc = *pxl_pipeline_input(pipeline);
    REFUSED(pxl_pipeline_run(pipeline, &tagged[0], &output), "matrix");
    REFUSED(pxl_pipeline_submit(pipeline, &tagged[1], &output), "range");
    REFUSED(pxl_pipeline_run_batch(pipeline, &tagged[2], &output, 1), "orientation");
    REQUIRE_OK(pxl_pipeline_run(pipeline, &tagged[3], &output));
    pxl_pipeline_destroy(pipeline);

    pipeline = pipeline_for("format=rgb24", tagged[0].desc, NULL);
    REQUIRE_OK(pxl_pipeline_run(pipeline, &plain, &output));
    pxl_pipeline_destroy(pipeline);
    frame_free(&plain);
    frame_free(&output);
}
END_TEST

START_TEST(planes_that_overlap_are_refused_and_rows_that_interleave_are_not) {
    static uint8_t memory[1024];
    const pxl_desc desc = desc_of(PXL_FORMAT_I444, 8, 4);
    pxl_pipeline *pipeline = pipeline_for("flip=h", desc, NULL);
    const pxl_frame input = {desc, {memory, memory + 64, memory + 128}, {16, 16, 16}};
    pxl_frame output = {desc, {memory + 8, memory + 72, memory + 136}, {16, 16, 16}};
    REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
    output.data[2] = memory + 137;
    REFUSED(pxl_pipeline_run(pipeline, &input, &output), "overlaps the input");
    REFUSED(pxl_frame_copy(&input, &output), "overlaps the input");
    output = (pxl_frame){desc, {memory + 512, memory + 600, memory + 200}, {8, 8, -8}};
    REFUSED(pxl_pipeline_run(pipeline, &input, &output), "overlaps the input");
    output.data[2] = memory + 648;
    REFUSED(pxl_pipeline_run(pipeline, &input, &output), "planes 1 and 2");
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(reserved_fields_must_be_zero) {
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY, 4, 4);
    const pxl_desc later = {PXL_FORMAT_GRAY, 4, 4, .reserved[7] = 1};
    pxl_pipeline *pipeline = NULL;
    pxl_source *source = NULL;
    pxl_sink *sink = NULL;
    pxl_job *job = NULL;
    REFUSED(pxl_pipeline_create("", &later, NULL, &pipeline), "pxl_desc");
    REFUSED(pxl_pipeline_create("", &desc, &(pxl_pipeline_options){.reserved[3] = 1}, &pipeline),
            "pxl_pipeline_options");
    REFUSED(
        pxl_pipeline_create("", &desc, &(pxl_pipeline_options){.accept.reserved[0] = 1}, &pipeline),
        "pxl_accept");
    REFUSED(pxl_source_open("test:bars", &(pxl_source_options){.reserved[13] = 1}, &source),
            "pxl_source_options");
    REFUSED(pxl_source_open("test:bars", &(pxl_source_options){.camera.reserved[0] = 1}, &source),
            "pxl_camera_options");
    REFUSED(pxl_sink_open("null:", &(pxl_sink_options){.reserved[0] = 1}, &sink),
            "pxl_sink_options");
    REFUSED(pxl_tune("", &(pxl_frame){desc}, NULL, &(pxl_tune_options){.reserved[0] = 1}, NULL),
            "pxl_tune_options");
    REFUSED(pxl_job_create(&(pxl_job_options){.reserved[0] = 1}, &job), "pxl_job_options");
    pxl_frame input = frame_new(desc), output = frame_new(desc), marked = input;
    marked.reserved[2] = 1;
    REFUSED(pxl_frame_copy(&marked, &output), "pxl_frame");
    frame_free(&input);
    frame_free(&output);
}
END_TEST

START_TEST(null_is_wrong_usage) {
    pxl_pipeline *pipeline = NULL;
    pxl_source *source = NULL;
    pxl_job *job = NULL;
    const pxl_status statuses[] = {pxl_format_parse(NULL, NULL, NULL),
                                   pxl_frame_wrap(NULL, NULL, NULL, 0, 0, NULL),
                                   pxl_frame_alloc(NULL, NULL),
                                   pxl_frame_alloc(&(pxl_frame){0}, NULL),
                                   pxl_frame_copy(NULL, NULL),
                                   pxl_backend_parse(NULL, NULL),
                                   pxl_pipeline_create("", NULL, NULL, NULL),
                                   pxl_pipeline_create("", NULL, NULL, &pipeline),
                                   pxl_pipeline_run(NULL, NULL, NULL),
                                   pxl_pipeline_run_batch(NULL, NULL, NULL, 1),
                                   pxl_pipeline_run_timed(NULL, NULL, NULL, 1, NULL),
                                   pxl_pipeline_submit(NULL, NULL, NULL),
                                   pxl_pipeline_collect(NULL),
                                   pxl_pipeline_update(NULL, ""),
                                   pxl_pipeline_reset(NULL),
                                   pxl_pipeline_copy_bandwidth(NULL, NULL),
                                   pxl_fast_frames_alloc(NULL, NULL, NULL, 1),
                                   pxl_plan_decode("", NULL, NULL, NULL),
                                   pxl_packet_wrap_jpeg(NULL, NULL, 1),
                                   pxl_source_open(NULL, NULL, &source),
                                   pxl_source_open_list(NULL, 1, NULL, &source),
                                   pxl_source_open("-", NULL, NULL),
                                   pxl_source_read(NULL, NULL),
                                   pxl_source_next(NULL, NULL),
                                   pxl_source_reject(NULL, NULL),
                                   pxl_source_why_empty(NULL),
                                   pxl_decoder_create(NULL),
                                   pxl_decoder_run(NULL, NULL, NULL, NULL),
                                   pxl_decoder_check(NULL, NULL),
                                   pxl_encoder_create(0, NULL),
                                   pxl_encoder_run(NULL, NULL, NULL),
                                   pxl_sink_type_parse(NULL, NULL),
                                   pxl_bytes_parse(NULL, NULL),
                                   pxl_sink_open(NULL, NULL, NULL),
                                   pxl_sink_write(NULL, NULL),
                                   pxl_sink_write_packet(NULL, NULL),
                                   pxl_camera_open(NULL, NULL),
                                   pxl_camera_set(NULL, NULL),
                                   pxl_probe(NULL, NULL, NULL, NULL, NULL),
                                   pxl_tune(NULL, NULL, NULL, NULL, NULL),
                                   pxl_selftest(PXL_BACKEND_CPU, 0, NULL),
                                   pxl_job_create(NULL, NULL),
                                   pxl_job_create(NULL, &job),
                                   pxl_job_create(&(pxl_job_options){0}, &job),
                                   pxl_job_run(NULL),
                                   pxl_job_update(NULL, 0, ""),
                                   pxl_job_check_path(NULL, NULL),
                                   pxl_job_sample(NULL),
                                   pxl_job_tune(NULL),
                                   pxl_job_plan(NULL),
                                   pxl_job_time(NULL, NULL)};
    for (size_t i = 0; i < PX_COUNT(statuses); i++)
        REQUIRE(statuses[i] == PXL_ERROR_USAGE, "call %zu gives %u", i, statuses[i]);
}
END_TEST

START_TEST(calls_without_a_status_ignore_null) {
    pxl_frame_free(NULL);
    pxl_fast_frames_free(NULL, 1);
    pxl_mapping_apply(pxl_pipeline_mapping(NULL), NULL, NULL);
    pxl_pipeline_plan(NULL, NULL);
    pxl_source_release(NULL, NULL);
    pxl_source_cancel(NULL);
    pxl_source_get_info(NULL, NULL);
    pxl_sink_cancel(NULL);
    pxl_job_cancel(NULL);
    pxl_job_trigger(NULL);
    pxl_job_get_info(NULL, NULL);
    ck_assert(!pxl_nearest_name(NULL, NULL, 1) && !pxl_plane_row_bytes(NULL, 0) &&
              !pxl_plane_rows(NULL, 0) && !pxl_frame_hash(NULL));
    ck_assert(!pxl_stage_get(0, NULL) && !pxl_stage_parameter_get(0, 0, NULL));
    ck_assert(!pxl_pipeline_input(NULL) && !pxl_pipeline_output(NULL) &&
              !pxl_pipeline_fits(NULL, NULL) && !pxl_pipeline_measures(NULL) &&
              !pxl_pipeline_step(NULL, 0, NULL) && !pxl_pipeline_note(NULL, 0));
    ck_assert(!pxl_source_skip(NULL, 1) && !pxl_source_camera(NULL) && !pxl_sink_get_info(NULL) &&
              !pxl_sink_forwards(NULL, NULL) && !pxl_sink_path(NULL) &&
              !pxl_job_route(NULL, 0, NULL));
    ck_assert(!pxl_camera_get_info(NULL) && !pxl_camera_input_get(NULL, 0, NULL) &&
              !pxl_camera_mode_get(NULL, 0, NULL) && !pxl_camera_control_get(NULL, 0, NULL));
}
END_TEST

START_TEST(a_packet_released_twice_or_zeroed_has_no_effect) {
    pxl_source *source = NULL;
    pxl_packet first, second, third;
    REQUIRE_OK(pxl_source_open("test:bars", &(pxl_source_options){.max_held = 1}, &source));
    REQUIRE_OK(pxl_source_next(source, &first));
    pxl_source_release(source, &first);
    pxl_source_release(source, &first);
    REQUIRE_OK(pxl_source_next(source, &second));
    pxl_source_release(source, &first);
    pxl_source_release(source, &(pxl_packet){0});
    REFUSED(pxl_source_next(source, &third), "held");
    REFUSED(pxl_source_reject(source, &first), "not on loan");
    pxl_source_info info;
    pxl_source_get_info(source, &info);
    ck_assert(info.frames == 2 && info.dropped == 0);
    pxl_source_close(source);
}
END_TEST

START_TEST(a_sink_that_refuses_a_frame_keeps_the_others) {
    const Path folder = temp_folder(), path = path_in(&folder, "a.y4m");
    pxl_frame gray = frame_new(desc_of(PXL_FORMAT_GRAY, 1, 1)),
              rgb = frame_new(desc_of(PXL_FORMAT_RGB24, 1, 1));
    write_file(path.text, "old", 3);
    pxl_sink *sink = NULL;
    REQUIRE_OK(pxl_sink_open(path.text, NULL, &sink));
    for (int letter = 'a'; letter <= 'b'; letter++) {
        frame_fill(&gray, (uint8_t)letter);
        REQUIRE_OK(pxl_sink_write(sink, &gray));
        REFUSED(pxl_sink_write(sink, &rgb), "cannot hold");
    }
    REQUIRE_OK(pxl_sink_close(sink));
    char *written = (char *)read_file(path.text, NULL);
    ck_assert_ptr_nonnull(strstr(written, "FRAME\naFRAME\nb"));
    free(written);
    frame_free(&gray);
    frame_free(&rgb);
}
END_TEST

START_TEST(whole_numbers_are_signed) {
    volatile double negative = -3;
    ck_assert_int_eq(px_whole(&(PxValue){.number = {negative}}, 0), -3);
}
END_TEST

static uint64_t ring_bytes_of(const char *first, uint32_t count) {
    char stages[PXL_MAX_STAGES * 16];
    size_t used = (size_t)snprintf(stages, sizeof stages, "%s", first);
    for (uint32_t i = 1; i < count; i++)
        used += (size_t)snprintf(stages + used, sizeof stages - used, ",erode=15");
    pxl_pipeline *pipeline = pipeline_for(stages, desc_of(PXL_FORMAT_GRAY, 64, 1080),
                                          &(pxl_pipeline_options){PXL_BACKEND_CPU, .threads = 4});
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    pxl_pipeline_destroy(pipeline);
    return plan.ring_bytes;
}

START_TEST(rings_grow_in_proportion_to_a_chain) {
    ck_assert_uint_lt(ring_bytes_of("erode=15", 64), 10 * ring_bytes_of("erode=15", 8));
    ck_assert_uint_lt(ring_bytes_of("flip=v", 64), 11 * ring_bytes_of("flip=v", 8));
}
END_TEST

SUITE(a_frame_with_other_tags_is_refused_and_one_with_none_runs,
      planes_that_overlap_are_refused_and_rows_that_interleave_are_not,
      reserved_fields_must_be_zero, null_is_wrong_usage, calls_without_a_status_ignore_null,
      a_packet_released_twice_or_zeroed_has_no_effect, a_sink_that_refuses_a_frame_keeps_the_others,
      whole_numbers_are_signed, rings_grow_in_proportion_to_a_chain)
