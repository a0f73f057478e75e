/* Automatic white balance, and isp where nobody asked for it. */
#include <stdlib.h>
#include <string.h>

#include "sensor/samples.h"

enum { WIDTH = 400, HEIGHT = 72 };
/* A gray card as the sensor sees it. */
static const double DAYLIGHT[3] = {0.2, 0.4, 0.28}, LAMPLIGHT[3] = {0.44, 0.4, 0.12};

static int cast_at(const pxl_frame *frame, uint32_t x) {
    const uint8_t *rgb = pixel_at(frame, x, frame->desc.height / 2);
    return PX_MAX(abs(rgb[0] - rgb[1]), abs(rgb[2] - rgb[1]));
}

static int cast_after(const char *stages, const pxl_frame *in, uint32_t x) {
    pxl_frame out = run_chain_everywhere(stages, in);
    const int cast = cast_at(&out, x);
    frame_free(&out);
    return cast;
}

START_TEST(the_first_frame_is_neutral) {
    for (uint32_t format = GRAY_FORMATS; format < SENSOR_FORMATS; format++) {
        pxl_desc desc =
            desc_of(sensor_format(format), 2 + 9 * (format - GRAY_FORMATS), 2 + format % 5);
        desc.shift = desc.format == PXL_FORMAT_GRBG10 ? 6 : 0;
        pxl_frame in = flat_mosaic(desc, format % 2 ? DAYLIGHT : LAMPLIGHT);
        REQUIRE(cast_after("demosaic", &in, 1) > 20 && cast_after("isp", &in, 1) <= 1, "%s",
                name_of(&in));
        frame_free(&in);
    }
}
END_TEST

START_TEST(black_is_taken_off_first) {
    pxl_frame in =
        flat_mosaic(desc_of(PXL_FORMAT_BGGR10P, WIDTH, HEIGHT), (const double[]){0.16, 0.26, 0.2});
    ck_assert_int_le(cast_after("isp:black=64", &in, 1), 1);
    ck_assert_int_le(cast_after("format=bggr16,isp:black=4100", &in, 1), 1);
    frame_free(&in);
}
END_TEST

START_TEST(highlights_and_vivid_things_do_not_count) {
    for (uint32_t lamp = 0; lamp < 2; lamp++) {
        const double *gray = lamp ? LAMPLIGHT : DAYLIGHT;
        pxl_frame in = flat_mosaic(desc_of(PXL_FORMAT_RGGB12, WIDTH, HEIGHT), gray);
        paint_mosaic(&in, 0, 150, (const double[]){1, 1, 1});
        paint_mosaic(&in, 150, 250, (const double[]){4 * gray[0], 4 * gray[1], 4 * gray[2]});
        paint_mosaic(&in, 250, 350, (const double[]){0.7, 0.05, 0.03});
        pxl_frame out = run_chain_everywhere("isp", &in);
        ck_assert_int_le(cast_at(&out, 380), 1);
        ck_assert_mem_eq(pixel_at(&out, 50, 0), "\xff\xff\xff", 3);
        frame_free(&in);
        frame_free(&out);
    }
}
END_TEST

START_TEST(only_what_is_kept_counts) {
    pxl_frame in = flat_mosaic(desc_of(PXL_FORMAT_GBRG10P, WIDTH, HEIGHT), DAYLIGHT);
    paint_mosaic(&in, 0, 301, LAMPLIGHT);
    ck_assert_int_le(cast_after("crop=99x51+301+3,isp", &in, 9), 1);
    ck_assert_int_le(cast_after("flip=h,crop=99x51+0+0,isp", &in, 9), 1);
    ck_assert_int_le(cast_after("rotate=90,crop=71x99+1+301,isp", &in, 9), 1);
    in.desc.orientation = 8;
    ck_assert_int_le(cast_after("crop=72x99+0+0,isp", &in, 9), 1);
    frame_free(&in);
}
END_TEST

static int blue_of_next(pxl_pipeline *pipeline, const pxl_frame *in) {
    pxl_frame out = run_pipeline(pipeline, in);
    const int blue = pixel_at(&out, out.desc.width - 1, 0)[2];
    frame_free(&out);
    return blue;
}

START_TEST(a_stream_is_steady_and_follows_the_light) {
    const pxl_desc desc = desc_of(PXL_FORMAT_RGGB10, 128, 4);
    pxl_frame card = flat_mosaic(desc, DAYLIGHT), passer_by = flat_mosaic(desc, DAYLIGHT);
    pxl_frame glare = flat_mosaic(desc, (const double[]){1, 1, 1});
    paint_mosaic(&passer_by, 0, 24, (const double[]){0.15, 0.3, 0.6});
    ck_assert_int_gt(cast_after("isp", &passer_by, 127), 15);

    pxl_pipeline *pipeline = pipeline_for("isp", desc, NULL);
    int blue = blue_of_next(pipeline, &card);
    for (uint32_t frame = 1; frame < 24; frame++) {
        const int before = blue;
        if (frame % 5 == 0) /* neither of these resets the balance */
            ck_assert_int_eq(blue_of_next(pipeline, &glare), 255);
        if (frame % 7 == 0)
            REQUIRE_OK(pxl_pipeline_update(pipeline, "isp=bilinear"));
        blue = blue_of_next(pipeline, frame % 2 ? &passer_by : &card);
        REQUIRE(abs(blue - before) <= 3, "frame %u jumps from %d to %d", frame, before, blue);
    }
    paint_mosaic(&card, 0, desc.width, LAMPLIGHT);
    for (uint32_t frame = 0; frame < 50; frame++)
        blue_of_next(pipeline, &card);
    pxl_frame out = run_pipeline(pipeline, &card);
    ck_assert_int_le(cast_at(&out, 1), 1);
    pxl_pipeline_destroy(pipeline);
    frame_free(&out);
    frame_free(&card);
    frame_free(&passer_by);
    frame_free(&glare);
}
END_TEST

START_TEST(raw10_to_nv12_is_one_pass_on_any_threads) {
    Random random = {1};
    const pxl_desc desc = desc_of(PXL_FORMAT_BGGR10P, 131, 37);
    pxl_pipeline *asked =
        pipeline_for("isp,format=nv12", desc,
                     &(pxl_pipeline_options){.backend = PXL_BACKEND_SCALAR, .threads = 1});
    pxl_pipeline *implied =
        pipeline_for("format=nv12", desc, &(pxl_pipeline_options){.threads = 3});
    ck_assert_ptr_null(pxl_pipeline_note(asked, 0));
    ck_assert_ptr_nonnull(strstr(pxl_pipeline_note(implied, 0), "isp was applied to the bggr10p"));
    pxl_plan plan;
    pxl_pipeline_plan(implied, &plan);
    ck_assert(plan.passes == 1 && plan.frame_bytes == 0);
    for (uint32_t frame = 0; frame < 4; frame++) {
        pxl_frame in = frame_random(desc, random_next(&random));
        pxl_frame expected = run_pipeline(asked, &in), got = run_pipeline(implied, &in);
        require_same_frames(&expected, &got, "isp by itself");
        frame_free(&in);
        frame_free(&expected);
        frame_free(&got);
    }
    pxl_pipeline_destroy(asked);
    pxl_pipeline_destroy(implied);
}
END_TEST

static pxl_status create_and_destroy(void *context) {
    const bool mosaic = strstr(context, "normalize") == NULL;
    const pxl_desc desc = desc_of(mosaic ? PXL_FORMAT_RGGB10P : PXL_FORMAT_GRAY10P, 4001, 900);
    pxl_pipeline *pipeline = NULL;
    const pxl_status status =
        pxl_pipeline_create(context, &desc, &(pxl_pipeline_options){.threads = 1}, &pipeline);
    pxl_pipeline_destroy(pipeline);
    return status;
}

START_TEST(any_allocation_may_fail) {
    char chains[][40] = {"crop=999x99+1+1,rotate=90,blur", "normalize,format=gray12p"};
    for (size_t i = 0; i < PX_COUNT(chains); i++)
        ck_assert_uint_gt(fail_each_allocation(create_and_destroy, chains[i]), 2);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("isp");
    TCase *all = tcase_create("isp");
    tcase_add_test(all, the_first_frame_is_neutral);
    tcase_add_test(all, black_is_taken_off_first);
    tcase_add_test(all, highlights_and_vivid_things_do_not_count);
    tcase_add_test(all, only_what_is_kept_counts);
    tcase_add_test(all, a_stream_is_steady_and_follows_the_light);
    tcase_add_test(all, raw10_to_nv12_is_one_pass_on_any_threads);
    tcase_add_test(all, any_allocation_may_fail);
    suite_add_tcase(suite, all);
    return suite;
}
