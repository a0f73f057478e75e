/* What defects, shading and gain do for a picture. test_demosaic.c holds them to their formulas. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sensor/samples.h"

enum { WIDTH = 256, HEIGHT = 144, BLACK = 64 };

/* What a lens lets through at a place from 0 to 1. Its centre is off, and red falls fastest. */
static double lens(double x, double y, uint32_t colour) {
    const double radius = (x - 0.45) * (x - 0.45) + 0.3 * (y - 0.55) * (y - 0.55);
    return pow(1 + 1.5 * radius, colour == 0 ? -2.6 : -2);
}

/* A blank wall through that lens, on a sensor that sees less red and blue than green. */
static pxl_frame wall(pxl_format format, double level) {
    static const double sensitivity[] = {0.5, 1, 0.75};
    pxl_frame frame = frame_new(desc_of(format, WIDTH, HEIGHT));
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
        const uint32_t x = i % WIDTH, y = i / WIDTH, colour = colour_at(&frame, x, y);
        const double light =
            level * sensitivity[colour] * lens((x + 0.5) / WIDTH, (y + 0.5) / HEIGHT, colour);
        set_sample(&frame, x, y,
                   (uint32_t)lround(BLACK + fmin(light, 1) * (white_of(&frame) - BLACK)));
    }
    return frame;
}

static pxl_status create(const char *stages, const pxl_frame *in, const pxl_frame *flat,
                         pxl_pipeline **pipeline) {
    const pxl_pipeline_options options = {.backend = PXL_BACKEND_CPU,
                                          .supplied = &(pxl_supplied_file){"flat", flat},
                                          .supplied_count = 1};
    return pxl_pipeline_create(stages, &in->desc, &options, pipeline);
}

/* How far the result is from one gray. */
static int unevenness(const char *stages, const pxl_frame *in, const pxl_frame *flat) {
    pxl_pipeline *pipeline = NULL;
    REQUIRE_OK(create(stages, in, flat, &pipeline));
    pxl_frame out = run_pipeline(pipeline, in);
    int least = 255, most = 0;
    for (uint32_t y = 0; y < out.desc.height; y++) {
        for (uint32_t x = 0; x < 3 * out.desc.width; x++) {
            least = PX_MIN(least, frame_row(&out, 0, y)[x]);
            most = PX_MAX(most, frame_row(&out, 0, y)[x]);
        }
    }
    REQUIRE(least > 30 && most < 250, "%s: levels %d to %d", stages, least, most);
    frame_free(&out);
    pxl_pipeline_destroy(pipeline);
    return most - least;
}

START_TEST(a_mosaic_evens_out_the_lens_through_any_geometry) {
    static const char *const moves[] = {"", "flip=h,", "flip=v,crop=101x77+3+1,", "rotate=90,",
                                        "format=bggr12p,format=bggr10,"};
    pxl_frame in = wall(PXL_FORMAT_BGGR10P, 0.5), flat = wall(PXL_FORMAT_BGGR10, 0.9);
    ck_assert_int_gt(unevenness("isp:black=64", &in, &flat), 60);
    for (size_t i = 0; i < PX_COUNT(moves); i++)
        ck_assert_int_le(unevenness(FORMATTED("%sisp:black=64:shading=flat", moves[i]), &in, &flat),
                         3);
    pxl_frame part = run_chain("crop=100x60+11+3", &flat, NULL);
    ck_assert_int_le(unevenness("crop=100x60+11+3,isp:black=64:shading=flat", &in, &part), 3);
    frame_free(&part);
    frame_free(&flat);
    frame_free(&in);
}
END_TEST

START_TEST(a_small_picture_does_so_too) {
    pxl_frame in = wall(PXL_FORMAT_GRBG10, 0.5), flat = wall(PXL_FORMAT_GRBG10, 0.9);
    pxl_frame colour = run_chain("demosaic:black=64:wb=2/1/1.3,resize=32x18", &flat, NULL);
    ck_assert_int_le(unevenness("isp:black=64:shading=flat", &in, &colour), 5);
    ck_assert_int_le(unevenness("flip=h,isp=half:black=64:shading=flat", &in, &colour), 5);
    frame_free(&colour);

    /* Gray evens out the brightness, at any size, but knows nothing of red. */
    for (uint32_t width = 16; width <= WIDTH; width *= 4) {
        pxl_frame gray = frame_new(desc_of(PXL_FORMAT_GRAY, width, width * 9 / 16));
        for (uint32_t y = 0; y < gray.desc.height; y++)
            for (uint32_t x = 0; x < width; x++)
                set_sample(&gray, x, y,
                           (uint32_t)lround(
                               240 * lens((x + 0.5) / width, (y + 0.5) / gray.desc.height, 1)));
        ck_assert_int_le(
            unevenness("isp:black=64:wb=1/1/1:ccm=0/1/0/0/1/0/0/1/0:shading=flat", &in, &gray), 4);
        frame_free(&gray);
    }
    frame_free(&flat);
    frame_free(&in);
}
END_TEST

START_TEST(the_flats_own_defects_leave_no_spots) {
    pxl_frame in = wall(PXL_FORMAT_RGGB12, 0.4), flat = wall(PXL_FORMAT_RGGB12, 0.7);
    for (uint32_t i = 0; i < 20; i++) {
        set_sample(&in, 13 * i + 1, 7 * i, i % 2 * 4095);
        set_sample(&flat, 13 * i + 1, 7 * i, i % 2 * 4095);
    }
    ck_assert_int_le(unevenness("isp:black=64:defects=200:shading=flat", &in, &flat), 4);
    frame_free(&flat);
    frame_free(&in);
}
END_TEST

static void require_note(const pxl_frame *in, pxl_frame flat, const char *words) {
    pxl_pipeline *pipeline = NULL;
    REQUIRE_OK(create("isp:black=64:shading=flat", in, &flat, &pipeline));
    const char *note = pxl_pipeline_note(pipeline, 0);
    REQUIRE(words ? note && strstr(note, words) : !note, "%s", note ? note : "no note");
    pxl_pipeline_destroy(pipeline);
    frame_free(&flat);
}

START_TEST(a_bad_flat_is_named) {
    pxl_frame in = wall(PXL_FORMAT_RGGB10, 0.5), dark = wall(PXL_FORMAT_RGGB10, 0.02);
    pxl_pipeline *pipeline = NULL;
    REQUIRE_FAILURE(create("isp:black=64:shading=flat", &in, &dark, &pipeline), PXL_ERROR_USAGE,
                    "flat is too dark");
    pxl_frame other = run_chain("crop=128x72+0+0", &in, NULL);
    other.desc.format = PXL_FORMAT_GRAY10; /* as a PGM gives it */
    REQUIRE_FAILURE(create("isp:shading=flat", &in, &other, &pipeline), PXL_ERROR_USAGE,
                    "is a mosaic of 128x72, but the frames are 256x144");
    require_note(&in, wall(PXL_FORMAT_RGGB10, 0.8), NULL);
    require_note(&in, wall(PXL_FORMAT_RGGB10, 1.5), "overexposed");
    require_note(&in, run_chain("isp", &in, NULL), "linear light");
    require_note(&in, run_chain("demosaic,resize=20x40", &in, NULL), "another shape");
    frame_free(&other);
    frame_free(&dark);
    frame_free(&in);
}
END_TEST

START_TEST(a_defect_goes_wherever_it_lies) {
    pxl_frame in = flat_mosaic(desc_of(PXL_FORMAT_GBRG10P, 37, 5), (const double[]){0.2, 0.5, 0.3});
    pxl_frame clean = run_chain("demosaic=malvar", &in, NULL);
    for (uint32_t i = 0; i < 37 * 5; i++) {
        const uint32_t x = i % 37, y = i / 37, good = sample_at(&in, x, y);
        set_sample(&in, x, y, i % 3 ? good + 41 : good - 41);
        pxl_frame out = run_chain_everywhere("demosaic=malvar:defects=40", &in);
        require_same_frames(&clean, &out, FORMATTED("a defect at %u,%u", x, y));
        frame_free(&out);
        set_sample(&in, x, y, good);
    }
    frame_free(&clean);
    frame_free(&in);
}
END_TEST

START_TEST(gain_is_updated_between_frames_and_the_balance_is_measured) {
    pxl_frame in = flat_mosaic(desc_of(PXL_FORMAT_RGGB12, 40, 8), (const double[]){0.1, 0.2, 0.16});
    pxl_pipeline *pipeline = pipeline_for("isp:gamma=1", in.desc, NULL);
    for (int quarters = 1; quarters <= 16; quarters *= 2) {
        REQUIRE_OK(pxl_pipeline_update(pipeline, FORMATTED("isp:gamma=1:gain=%g", quarters / 4.0)));
        pxl_frame out = run_pipeline(pipeline, &in);
        for (int colour = 0; colour < 3; colour++)
            ck_assert_double_eq_tol(pixel_at(&out, 9, 3)[colour], 51 * quarters / 4.0, 1);
        frame_free(&out);
        const double *balance = pxl_pipeline_measures(pipeline)->balance;
        ck_assert(fabs(balance[0] - 2) + fabs(balance[1] - 1) + fabs(balance[2] - 1.25) < 0.01);
    }
    pxl_step step; /* gain costs no kernel */
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++)
        ck_assert(!strstr(step.kernel, "defects") && !strstr(step.kernel, "shading"));
    pxl_pipeline_destroy(pipeline);
    frame_free(&in);
}
END_TEST

SUITE(a_mosaic_evens_out_the_lens_through_any_geometry, a_small_picture_does_so_too,
      the_flats_own_defects_leave_no_spots, a_bad_flat_is_named, a_defect_goes_wherever_it_lies,
      gain_is_updated_between_frames_and_the_balance_is_measured)
