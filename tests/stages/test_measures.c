/* stats and motion against plain counting. */
#include <stdlib.h>
#include <string.h>

#include "samples.h"

static void require_stats(const pxl_measures *measures, const pxl_frame *frame) {
    const Component luma = component_of(frame, 0);
    uint64_t histogram[256] = {0};
    uint32_t least = 255, most = 0;
    double sum = 0;
    for (int32_t y = 0; y < luma.height; y++) {
        for (int32_t x = 0; x < luma.width; x++) {
            const uint32_t level = *sample_at(luma, x, y);
            histogram[level]++;
            least = PX_MIN(least, level);
            most = PX_MAX(most, level);
            sum += level;
        }
    }
    REQUIRE(measures->has_stats, "no statistics");
    REQUIRE(memcmp(histogram, measures->histogram, sizeof histogram) == 0, "the histogram of %dx%d",
            luma.width, luma.height);
    REQUIRE(measures->min == least && measures->max == most, "%u to %u", measures->min,
            measures->max);
    REQUIRE(measures->mean == sum / (luma.width * luma.height), "a mean of %f", measures->mean);
}

static double changed(const pxl_frame *before, const pxl_frame *after, int32_t threshold) {
    const Component a = component_of(before, 0), b = component_of(after, 0);
    double count = 0;
    for (int32_t y = 0; y < a.height; y++)
        for (int32_t x = 0; x < a.width; x++)
            count += abs(*sample_at(a, x, y) - *sample_at(b, x, y)) > threshold;
    return count / (a.width * a.height);
}

static const pxl_measures *measure(pxl_pipeline *pipeline, const pxl_frame *input) {
    pxl_frame output = run_pipeline(pipeline, input);
    frame_free(&output);
    return pxl_pipeline_measures(pipeline);
}

/* `luma_stages` give the luma that `stages` measure; `plain_stages` give their output. */
static void check(const char *stages, const char *luma_stages, const char *plain_stages,
                  pxl_desc desc, const pxl_pipeline_options *options) {
    pxl_pipeline *pipeline = pipeline_for(stages, desc, options);
    const pxl_measures *measures = pxl_pipeline_measures(pipeline);
    pxl_pipeline *to_luma = pipeline_for(luma_stages, desc, NULL);
    pxl_frame luma[3];
    for (size_t i = 0; i < PX_COUNT(luma); i++) {
        pxl_frame input = frame_random(desc, i), output = run_pipeline(pipeline, &input);
        pxl_frame plain = run_chain(plain_stages, &input, NULL);
        require_same_frames(&plain, &output, stages);
        luma[i] = run_pipeline(to_luma, &input);
        require_stats(measures, &luma[i]);
        REQUIRE(measures->has_motion &&
                    measures->changed == (i ? changed(&luma[i - 1], &luma[i], 30) : 0),
                "%s: frame %zu of %ux%u changed by %f", stages, i, desc.width, desc.height,
                measures->changed);
        frame_free(&plain);
        frame_free(&output);
        frame_free(&input);
    }
    for (size_t i = 0; i < PX_COUNT(luma); i++)
        frame_free(&luma[i]);
    pxl_pipeline_destroy(to_luma);
    pxl_pipeline_destroy(pipeline);
}

START_TEST(every_format_passes_unchanged) {
    for (pxl_format format = PXL_FORMAT_GRAY; format <= PXL_FORMAT_BGGR12P; format++)
        check("stats,motion=30", "format=gray", "", desc_of(format, 68, 18), NULL);
}
END_TEST

START_TEST(each_pixel_counts_once_on_any_back_end_and_threads) {
    static const uint32_t sizes[][2] = {{1, 1}, {7, 1}, {64, 16}, {257, 17}, {523, 83}};
    pxl_backend backends[MAX_CPU_BACKENDS];
    for (uint32_t i = 0, count = cpu_backends(backends); i < count; i++) {
        for (uint32_t threads = 1; threads <= 7; threads += 3) {
            const pxl_pipeline_options options = {
                .backend = backends[i], .threads = threads, .copy_input = threads == 4};
            const pxl_format format = threads == 7 ? PXL_FORMAT_UYVY : PXL_FORMAT_GRAY;
            check("stats,motion=30", "", "", desc_of(format, sizes[_i][0], sizes[_i][1]), &options);
        }
    }
}
END_TEST

START_TEST(they_measure_where_they_stand_in_the_chain) {
    static const char *const chains[][3] = {
        {"blur=5,stats,motion=30,blur=7", "blur=5", "blur=5,blur=7"},
        {"stats,motion=30,crop=8x8+2+2", "", "crop=8x8+2+2"},
        {"crop=65x21+3+5,flip=v,motion=30,stats", "crop=65x21+3+5,flip=v", "crop=65x21+3+5,flip=v"},
        {"median,stats,motion=30,rotate=90", "median", "median,rotate=90"},
        {"stats,motion=1,rotate=90,gain=2,stats,motion=30", "rotate=90,gain=2", "rotate=90,gain=2"},
        {"format=rgb24,stats,motion=30", "format=rgb24,format=gray", "format=rgb24"},
    };
    for (size_t i = 0; i < PX_COUNT(chains); i++)
        check(chains[i][0], chains[i][1], chains[i][2], desc_of(PXL_FORMAT_NV12, 90, 50),
              &(pxl_pipeline_options){.threads = 3, .strip_rows = 5});
}
END_TEST

START_TEST(flat_frames_overflow_no_counter) {
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, 1024, 160));
    pxl_pipeline *pipeline = pipeline_for("stats,motion=254", input.desc, NULL);
    frame_fill(&input, 0);
    require_stats(measure(pipeline, &input), &input);
    frame_fill(&input, 255);
    require_stats(measure(pipeline, &input), &input);
    ck_assert(pxl_pipeline_measures(pipeline)->changed == 1);
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
}
END_TEST

START_TEST(motion_fires_at_its_minimum_and_survives_an_update) {
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, 100, 10));
    pxl_pipeline *pipeline = pipeline_for("motion=20", input.desc, NULL);
    uint8_t *row = frame_row(&input, 0, 9);
    frame_fill(&input, 100);
    ck_assert_msg(!measure(pipeline, &input)->motion, "the first frame has nothing to differ from");
    ck_assert(!pxl_pipeline_measures(pipeline)->has_stats);
    frame_fill(&input, 120);
    ck_assert(measure(pipeline, &input)->changed == 0);
    memset(row + 91, 99, 9);
    ck_assert(!measure(pipeline, &input)->motion);
    memset(row, 141, 10);
    ck_assert(measure(pipeline, &input)->motion);
    ck_assert(!measure(pipeline, &input)->motion);

    REQUIRE_OK(pxl_pipeline_update(pipeline, "motion=0:min=0.001"));
    row[50]++;
    ck_assert(measure(pipeline, &input)->changed == 0.001);
    ck_assert(pxl_pipeline_measures(pipeline)->motion);
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
}
END_TEST

START_TEST(a_packed_frame_is_only_copied) {
    pxl_pipeline *pipeline = pipeline_for("stats,motion", desc_of(PXL_FORMAT_YUYV, 64, 16), NULL);
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++)
        ck_assert_str_ne(step.kernel, "merge");
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(wrong_values_are_refused_with_the_range) {
    const pxl_desc gray = desc_of(PXL_FORMAT_GRAY, 8, 8);
    require_refusal("motion=256", gray, "0 to 255");
    require_refusal("motion=20:min=5", gray, "0 to 1");
    require_refusal("stats=1", gray, "no value");
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("measures");
    tcase_add_test(tests, every_format_passes_unchanged);
    tcase_add_loop_test(tests, each_pixel_counts_once_on_any_back_end_and_threads, 0, 5);
    tcase_add_test(tests, they_measure_where_they_stand_in_the_chain);
    tcase_add_test(tests, flat_frames_overflow_no_counter);
    tcase_add_test(tests, motion_fires_at_its_minimum_and_survives_an_update);
    tcase_add_test(tests, a_packed_frame_is_only_copied);
    tcase_add_test(tests, wrong_values_are_refused_with_the_range);
    return suite_of("measures", tests);
}
