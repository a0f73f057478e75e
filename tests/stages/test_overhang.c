/* A crop that reaches outside the frame. */
#include <math.h>
#include <stdlib.h>

#include "samples.h"

/* The mean over the output sample's pixels, each of which has the input's sample or the fill. */
static double expected_sample(const pxl_frame *input, const pxl_desc *output, uint32_t component,
                              int32_t x, int32_t y, const int32_t corner[2]) {
    const pxl_format_info *info = pxl_format_get(output->format);
    const Cell cell = cell_of(output, component, x, y);
    double sum = 0;
    for (int32_t row = cell.top + corner[1]; row < cell.bottom + corner[1]; row++)
        for (int32_t column = cell.left + corner[0]; column < cell.right + corner[0]; column++)
            sum += (uint32_t)column < input->desc.width && (uint32_t)row < input->desc.height
                       ? *sample_at(component_of(input, component),
                                    column >> (component ? info->chroma_shift_x : 0),
                                    row >> (component ? info->chroma_shift_y : 0))
                       : round(level_of(&input->desc, component, (double[]){0x30, 0xa0, 0xf0}));
    return sum / ((cell.right - cell.left) * (cell.bottom - cell.top));
}

START_TEST(it_is_a_crop_of_the_frame_on_an_endless_fill) {
    Random random = {1};
    for (int round = 0; round < BYTE_FORMATS * (TEST_EMULATED ? 10 : 100); round++) {
        pxl_frame input = any_frame(&random, byte_format(round % BYTE_FORMATS), 50, 12);
        const uint32_t width = random_between(&random, 1, 70),
                       height = random_between(&random, 1, 16);
        const int32_t corner[2] = {(int32_t)random_between(&random, 0, 50) - 30,
                                   (int32_t)random_between(&random, 0, 12) - 7};
        const char *stages =
            FORMATTED("crop=%ux%u%+d+%d:fill=30a0f0", width, height, corner[0], corner[1]);
        pxl_frame output = run_chain_everywhere(stages, &input);
        REQUIRE(output.desc.width == width && output.desc.height == height &&
                    output.desc.format == input.desc.format,
                "%s", stages);
        for (uint32_t c = 0; c < component_count(&input); c++) {
            const Component to = component_of(&output, c);
            for (int32_t y = 0; y < to.height; y++)
                for (int32_t x = 0; x < to.width; x++)
                    REQUIRE(*sample_at(to, x, y) ==
                                lround(expected_sample(&input, &output.desc, c, x, y, corner)),
                            "round %d, %s: component %u at %d, %d", round, stages, c, x, y);
        }
        frame_free(&output);
        frame_free(&input);
    }
}
END_TEST

START_TEST(points_map_through_it) {
    static const struct {
        const char *stages;
        double x, y;
    } cases[] = {{"crop=40x40-5-7:fill=000000", 5, 7},
                 {"crop=40x30:fill=000000", 10, 10},
                 {"crop=4x4+90-50:fill=000000", -90, 50},
                 {"crop=30:30:-3:2:fill=000000", 3, -2}};
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        pxl_pipeline *pipeline =
            pipeline_for(cases[i].stages, desc_of(PXL_FORMAT_NV12, 20, 10), NULL);
        double x = 0, y = 0;
        pxl_mapping_apply(pxl_pipeline_mapping(pipeline), &x, &y);
        REQUIRE(fabs(x - cases[i].x) + fabs(y - cases[i].y) < 1e-9, "%s", cases[i].stages);
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

START_TEST(deep_gray_keeps_its_depth) {
    uint16_t words[] = {1 << 4, 1000 << 4};
    const pxl_frame input = {{PXL_FORMAT_GRAY10, 2, 1, .shift = 4}, {(uint8_t *)words}, {4}};
    pxl_frame output = run_chain_everywhere("crop=4x1-1+0:fill=ffffff", &input);
    ck_assert_uint_eq(output.desc.shift, 4);
    ck_assert_mem_eq(output.data[0], ((uint16_t[]){1023 << 4, 1 << 4, 1000 << 4, 1023 << 4}), 8);
    frame_free(&output);
}
END_TEST

START_TEST(it_needs_a_fill_and_colours) {
    require_refusal("crop=8x8-1+0", desc_of(PXL_FORMAT_GRAY, 16, 16), "add :fill=RRGGBB");
    require_refusal("crop=-8x8:fill=000000", desc_of(PXL_FORMAT_GRAY, 16, 16), "no pixels");
    require_refusal("crop=18x8:fill=000000", desc_of(PXL_FORMAT_RGGB8, 16, 16), "put isp first");
    pxl_pipeline *pipeline = NULL;
    REQUIRE_FAILURE(pxl_pipeline_create("crop=32768x32768:fill=000000",
                                        &(pxl_desc){PXL_FORMAT_GRAY, 4, 4}, NULL, &pipeline),
                    PXL_ERROR_LIMIT, "limit");
}
END_TEST

SUITE(it_is_a_crop_of_the_frame_on_an_endless_fill, points_map_through_it,
      deep_gray_keeps_its_depth, it_needs_a_fill_and_colours)
