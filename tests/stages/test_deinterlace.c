#include <string.h>

#include "samples.h"

static int32_t earlier_parity(pxl_field field) {
    return field == PXL_FIELD_BOTTOM || field == PXL_FIELD_SEQ_BOTTOM;
}

/* The woven frame as a source with this field order would deliver it. */
static pxl_frame delivered(const pxl_frame *woven, pxl_field field) {
    pxl_desc desc = woven->desc;
    desc.field = field;
    pxl_frame frame = frame_new(desc);
    const uint32_t hop = field >= PXL_FIELD_SEQ_TOP ? 2 : 1;
    for (uint32_t plane = 0; plane < pxl_format_get(desc.format)->planes; plane++)
        for (uint32_t turn = 0, to = 0; turn < hop; turn++)
            for (uint32_t y = (turn + (uint32_t)earlier_parity(field)) % hop;
                 y < pxl_plane_rows(&desc, plane); y += hop)
                memcpy(frame_row(&frame, plane, to++), frame_row(woven, plane, y),
                       pxl_plane_row_bytes(&desc, plane));
    return frame;
}

static int32_t expected(Component woven, int32_t x, int32_t y, pxl_field field, bool blend) {
    const double here = *sample_at(woven, x, y);
    const double other = (*sample_at(woven, x, mirrored(y - 1, woven.height)) +
                          *sample_at(woven, x, mirrored(y + 1, woven.height))) /
                         2.0;
    if (blend)
        return px_round((here + other) / 2);
    return px_round(y % 2 == earlier_parity(field) ? here : other);
}

static void check(const pxl_frame *woven, pxl_field field, bool blend) {
    pxl_frame input = delivered(woven, field);
    pxl_frame output =
        run_chain_everywhere(blend ? "deinterlace=blend" : "deinterlace=bob", &input);
    REQUIRE(output.desc.field == PXL_FIELD_NONE, "the result is still tagged as interlaced");
    for (uint32_t i = 0; i < component_count(woven); i++) {
        const Component in = component_of(woven, i), out = component_of(&output, i);
        for (int32_t y = 0; y < in.height; y++)
            for (int32_t x = 0; x < in.width; x++)
                REQUIRE(*sample_at(out, x, y) == expected(in, x, y, field, blend),
                        "field order %d, blend %d, %d rows: component %u at %d,%d", field, blend,
                        in.height, i, x, y);
    }
    frame_free(&output);
    frame_free(&input);
}

START_TEST(every_format_and_field_order) {
    static const uint32_t heights[] = {1, 2, 5, 12};
    for (size_t i = 0; i < PX_COUNT(heights); i++) {
        pxl_frame woven = frame_random(desc_of(byte_format(_i), 67, heights[i]), i);
        for (pxl_field field = PXL_FIELD_NONE; field <= PXL_FIELD_SEQ_BOTTOM; field++) {
            check(&woven, field, false);
            check(&woven, field, true);
        }
        frame_free(&woven);
    }
}
END_TEST

/* Every byte of the top field is 40, and of the bottom one 200. */
static pxl_frame striped(pxl_format format, pxl_field field) {
    pxl_frame woven = frame_new(desc_of(format, 16, 16));
    for (uint32_t plane = 0; plane < pxl_format_get(format)->planes; plane++)
        for (uint32_t y = 0; y < pxl_plane_rows(&woven.desc, plane); y++)
            memset(frame_row(&woven, plane, y), y % 2 ? 200 : 40,
                   pxl_plane_row_bytes(&woven.desc, plane));
    pxl_frame frame = delivered(&woven, field);
    frame_free(&woven);
    return frame;
}

static void require_flat(const char *stages, pxl_format format, pxl_field field, uint8_t level) {
    pxl_frame input = striped(format, field);
    pxl_frame output = run_chain(stages, &input, &(pxl_pipeline_options){.threads = 3});
    pxl_frame flat = frame_new(output.desc);
    frame_fill(&flat, level);
    require_same_frames(&flat, &output, stages);
    frame_free(&flat);
    frame_free(&output);
    frame_free(&input);
}

START_TEST(no_comb_is_left) {
    require_flat("deinterlace", PXL_FORMAT_NV12, PXL_FIELD_SEQ_TOP, 40);
    require_flat("deinterlace", PXL_FORMAT_RGB565, PXL_FIELD_SEQ_BOTTOM, 200);
    require_flat("deinterlace=blend", PXL_FORMAT_I420, PXL_FIELD_BOTTOM, 120);
}
END_TEST

START_TEST(the_earlier_field_is_followed_through_crops_and_flips) {
    require_flat("crop=16x8+0+3,deinterlace", PXL_FORMAT_UYVY, PXL_FIELD_TOP, 40);
    require_flat("crop=16x8+0+2,deinterlace", PXL_FORMAT_NV12, PXL_FIELD_TOP, 40);
    require_flat("resize=16x18:fit=pad:fill=282828,deinterlace", PXL_FORMAT_RGB24, PXL_FIELD_TOP,
                 40);
    require_flat("flip=v,deinterlace", PXL_FORMAT_I420, PXL_FIELD_BOTTOM, 200);
    require_flat("crop=8x16+4+0,deinterlace", PXL_FORMAT_UYVY, PXL_FIELD_SEQ_TOP, 40);
}
END_TEST

START_TEST(the_output_is_tagged_with_its_own_field_order) {
    static const struct {
        const char *stages;
        pxl_field field;
    } rows[] = {
        {"flip=h,resize=8x16", PXL_FIELD_TOP},
        {"crop=16x8+0+2", PXL_FIELD_TOP},
        {"crop=16x15+0+0,flip=v", PXL_FIELD_TOP},
        {"resize=16x20:fit=pad", PXL_FIELD_TOP},
        {"flip=v", PXL_FIELD_BOTTOM},
        {"crop=16x8+0+3", PXL_FIELD_BOTTOM},
        {"resize=16x18:fit=pad", PXL_FIELD_BOTTOM},
        {"rotate=90", PXL_FIELD_NONE},
        {"resize=16x8", PXL_FIELD_NONE},
        {"flip=v,deinterlace", PXL_FIELD_NONE},
    };
    pxl_desc desc = desc_of(PXL_FORMAT_UYVY, 16, 16);
    desc.field = PXL_FIELD_TOP;
    for (size_t i = 0; i < PX_COUNT(rows); i++) {
        pxl_pipeline *pipeline = pipeline_for(rows[i].stages, desc, NULL);
        REQUIRE(pxl_pipeline_output(pipeline)->field == rows[i].field, "%s", rows[i].stages);
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

START_TEST(fields_that_were_mixed_before_are_reported) {
    pxl_desc desc = desc_of(PXL_FORMAT_UYVY, 16, 16);
    desc.field = PXL_FIELD_SEQ_TOP;
    require_refusal("crop=16x8+0+0,deinterlace", desc, "put deinterlace first");
    require_refusal("rotate=90,deinterlace", desc, "put deinterlace first");
    require_refusal("deinterlace=yadif", desc, "bob or blend");
    desc.field = PXL_FIELD_TOP;
    pxl_pipeline *pipeline = pipeline_for("resize=8x8,deinterlace", desc, NULL);
    ck_assert_ptr_nonnull(strstr(pxl_pipeline_note(pipeline, 0), "put deinterlace first"));
    pxl_pipeline_destroy(pipeline);
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("deinterlace");
    tcase_add_loop_test(tests, every_format_and_field_order, 0, BYTE_FORMATS);
    tcase_add_test(tests, no_comb_is_left);
    tcase_add_test(tests, the_earlier_field_is_followed_through_crops_and_flips);
    tcase_add_test(tests, the_output_is_tagged_with_its_own_field_order);
    tcase_add_test(tests, fields_that_were_mixed_before_are_reported);
    return suite_of("deinterlace", tests);
}
