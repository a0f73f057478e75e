/* median, erode and dilate against counting each window. */
#include <stdio.h>

#include "samples.h"

typedef struct Filter {
    const char *name;
    int32_t size, rank;
} Filter;

static uint8_t ranked(Component in, int32_t x, int32_t y, Filter filter) {
    uint8_t window[15 * 15];
    int32_t count = 0;
    for (int32_t dy = -filter.size / 2; dy <= filter.size / 2; dy++)
        for (int32_t dx = -filter.size / 2; dx <= filter.size / 2; dx++)
            window[count++] =
                *sample_at(in, mirrored(x + dx, in.width), mirrored(y + dy, in.height));
    /* The greatest level that at most `rank` samples are below. */
    int32_t level = 0;
    for (int32_t bit = 128; bit > 0; bit /= 2) {
        int32_t below = 0;
        for (int32_t i = 0; i < count; i++)
            below += window[i] < level + bit;
        level += below <= filter.rank ? bit : 0;
    }
    return (uint8_t)level;
}

static void check(const pxl_frame *input, Filter filter) {
    char stages[32];
    (void)snprintf(stages, sizeof stages, "%s=%d", filter.name, filter.size);
    pxl_frame output = run_chain_everywhere(stages, input);
    for (uint32_t i = 0; i < component_count(input); i++) {
        const Component in = component_of(input, i), out = component_of(&output, i);
        for (int32_t y = 0; y < in.height; y++)
            for (int32_t x = 0; x < in.width; x++)
                REQUIRE(*sample_at(out, x, y) == ranked(in, x, y, filter),
                        "%s on %dx%d: component %u at %d,%d", stages, in.width, in.height, i, x, y);
    }
    pxl_frame banded =
        run_chain(stages, input, &(pxl_pipeline_options){.threads = 3, .copy_input = true});
    require_same_frames(&output, &banded, stages);
    frame_free(&banded);
    frame_free(&output);
}

static const Filter filters[] = {
    {"median", 3, 4}, {"median", 5, 12}, {"erode", 3, 0}, {"dilate", 5, 24}, {"erode", 15, 0}};

START_TEST(every_format) {
    pxl_frame input = frame_random(desc_of(byte_format(_i), 35, 7), 1);
    for (size_t i = 0; i < 4; i++)
        check(&input, filters[i]);
    frame_free(&input);
}
END_TEST

START_TEST(frames_smaller_than_the_window) {
    static const uint32_t sizes[][2] = {{1, 1}, {2, 2}, {7, 1}, {1, 6}, {64, 3}, {129, 2}};
    for (size_t i = 0; i < PX_COUNT(sizes); i++) {
        pxl_frame input = frame_random(desc_of(PXL_FORMAT_GRAY, sizes[i][0], sizes[i][1]), i);
        check(&input, filters[_i]);
        frame_free(&input);
    }
}
END_TEST

/* In noise every large window holds 0 and 255, so these are a few specks on gray. */
START_TEST(every_window_size) {
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, 70, 21));
    frame_fill(&input, 128);
    Random random = {(uint64_t)_i};
    for (int32_t speck = 0; speck < 40; speck++) {
        uint8_t *row = frame_row(&input, 0, random_between(&random, 0, 20));
        row[random_between(&random, 0, 69)] = (uint8_t)random_next(&random);
    }
    const int32_t size = 2 * _i + 1;
    check(&input, (Filter){"erode", size, 0});
    check(&input, (Filter){"dilate", size, size * size - 1});
    frame_free(&input);
}
END_TEST

/* A network that is right on zeros and ones is right on everything. Columns are sorted first, so
 * only the number of ones in each matters: 6^5 windows, side by side. */
START_TEST(the_network_of_25_is_right_on_every_window) {
    enum { ACROSS = 216, DOWN = 36 };
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, 5 * ACROSS, 5 * DOWN));
    static bool majority[ACROSS * DOWN];
    Random random = {5};
    for (uint32_t window = 0; window < ACROSS * DOWN; window++) {
        uint32_t ones = 0;
        for (uint32_t column = 0, rest = window; column < 5; column++, rest /= 6) {
            const uint32_t turn = random_between(&random, 0, 4),
                           hop = random_between(&random, 1, 4);
            for (uint32_t i = 0; i < 5; i++)
                frame_row(&input, 0,
                          window / ACROSS * 5 +
                              (turn + i * hop) % 5)[window % ACROSS * 5 + column] = i < rest % 6;
            ones += rest % 6;
        }
        majority[window] = ones > 12;
    }
    pxl_frame output = run_chain_everywhere("median=5", &input);
    for (uint32_t window = 0; window < ACROSS * DOWN; window++)
        REQUIRE(frame_row(&output, 0, window / ACROSS * 5 + 2)[window % ACROSS * 5 + 2] ==
                    majority[window],
                "window %u", window);
    frame_free(&output);
    frame_free(&input);
}
END_TEST

START_TEST(wrong_windows_are_refused_with_the_range) {
    const pxl_desc gray = desc_of(PXL_FORMAT_GRAY, 8, 8);
    require_refusal("median=4", gray, "3 or 5");
    require_refusal("median=7", gray, "3 or 5");
    require_refusal("erode=2", gray, "1, 3, 5, 7, 9, 11, 13 or 15");
    require_refusal("dilate=17", gray, "13 or 15");
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("rank");
    tcase_add_loop_test(tests, every_format, 0, BYTE_FORMATS);
    tcase_add_loop_test(tests, frames_smaller_than_the_window, 0, PX_COUNT(filters));
    tcase_add_loop_test(tests, every_window_size, 0, 8);
    tcase_add_test(tests, the_network_of_25_is_right_on_every_window);
    tcase_add_test(tests, wrong_windows_are_refused_with_the_range);
    return suite_of("rank", tests);
}
