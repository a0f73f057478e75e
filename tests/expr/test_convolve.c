/* convolve against its definition, in doubles, which hold every sum exactly. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "sensor/samples.h"
#include "tree.h"

typedef struct Filter {
    int32_t side, weights[49], divide, offset;
    char stages[512];
} Filter;

static int32_t within(Random *random, int32_t most) {
    return (int32_t)number_within(random, (Bounds){-most, most});
}

/* Half are a row times a column, and some are symmetric or positive, as real filters are. */
static Filter invent_filter(Random *random, uint32_t white) {
    static const int32_t sizes[] = {1, 2, 4, 6, 11, 20, 181};
    Filter filter = {3 + 2 * (int32_t)random_between(random, 0, 2)};
    const int32_t side = filter.side, size = RANDOM_ITEM(random, sizes);
    const int32_t most = white > UINT8_MAX ? PX_MIN(size, 11) : size;
    const uint32_t shape = random_next(random);
    int32_t row[7], column[7], sum = 0;
    for (int32_t i = 0; i < side; i++) {
        const bool mirrors = shape & 1 && 2 * i >= side;
        row[i] = mirrors ? row[side - 1 - i] : within(random, most);
        column[i] = mirrors ? column[side - 1 - i] : within(random, most);
    }
    int length = sprintf(filter.stages, "convolve");
    for (int32_t i = 0; i < side * side; i++) {
        const int32_t weight = shape & 2 ? row[i % side] * column[i / side] : within(random, most);
        sum += filter.weights[i] = shape & 4 ? abs(weight) : weight;
        length += sprintf(filter.stages + length, "%c%d", i ? '/' : '=', filter.weights[i]);
    }
    filter.divide = sum ? sum : 1;
    if (shape & 8) {
        filter.divide = shape & 16 ? 1 << random_between(random, 0, 9) : within(random, 999) | 1;
        length += sprintf(filter.stages + length, ":divide=%d", filter.divide);
    }
    if (shape & 32) {
        filter.offset = within(random, 200);
        (void)sprintf(filter.stages + length, ":offset=%d", filter.offset);
    }
    return filter;
}

static uint32_t level_at(const pxl_frame *frame, uint32_t channel, uint32_t x, uint32_t y) {
    if (frame->desc.format == PXL_FORMAT_RGB24)
        return pixel_at(frame, x, y)[channel];
    if (frame->desc.format == PXL_FORMAT_I444)
        return frame_row(frame, channel, y)[x];
    return PX_MIN(sample_at(frame, x, y), white_of(frame));
}

static uint32_t filtered(const Filter *filter, const pxl_frame *input, uint32_t channel, uint32_t x,
                         uint32_t y) {
    if (input->desc.format == PXL_FORMAT_I444 && channel > 0)
        return level_at(input, channel, x, y);
    const int32_t side = filter->side;
    double sum = 0;
    for (int32_t i = 0; i < side * side; i++)
        sum +=
            (double)filter->weights[i] *
            level_at(input, channel, mirrored((int64_t)x + i % side - side / 2, input->desc.width),
                     mirrored((int64_t)y + i / side - side / 2, input->desc.height));
    return (uint32_t)fmin(fmax(floor(sum / filter->divide + 0.5) + filter->offset, 0),
                          white_of(input));
}

START_TEST(random_filters_follow_the_definition) {
    static const pxl_format formats[] = {PXL_FORMAT_GRAY,   PXL_FORMAT_GRAY,  PXL_FORMAT_GRAY10,
                                         PXL_FORMAT_GRAY16, PXL_FORMAT_RGB24, PXL_FORMAT_I444};
    for (uint32_t seed = 0; seed < (TEST_EMULATED || TEST_SANITISED ? 60 : 600); seed++) {
        Random random = {seed};
        const pxl_format format = RANDOM_ITEM(&random, formats);
        const uint32_t width = random_between(&random, 1, seed % 20 ? 70 : 1100);
        const uint32_t height = random_between(&random, 1, width > 70 ? 2 : 9);
        const uint32_t channels = pxl_format_get(format)->family == PXL_FAMILY_GRAY ? 1 : 3;
        pxl_frame input = frame_random(desc_of(format, width, height), seed);
        const Filter filter = invent_filter(&random, white_of(&input));
        pxl_frame got = run_chain_everywhere(filter.stages, &input);
        ck_assert_int_eq(got.desc.format, format);
        for (uint32_t i = 0; i < width * height * channels; i++) {
            const uint32_t channel = i / width / height, x = i % width, y = i / width % height;
            REQUIRE(level_at(&got, channel, x, y) == filtered(&filter, &input, channel, x, y),
                    "seed %u, %s on %s: (%u, %u) is %u", seed, filter.stages, name_of(&input), x, y,
                    level_at(&got, channel, x, y));
        }
        frame_free(&input);
        frame_free(&got);
    }
}
END_TEST

START_TEST(a_sum_past_32_bits_is_refused) {
    require_refusal("convolve=0/0/0/32767/32767/0/0/0/0", desc_of(PXL_FORMAT_GRAY16, 8, 8),
                    "use smaller weights");
}
END_TEST

SUITE(random_filters_follow_the_definition, a_sum_past_32_bits_is_refused)
