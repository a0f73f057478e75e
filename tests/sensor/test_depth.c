/* Depths, packings, geometry and outputs of deep gray and Bayer frames, and normalize. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sensor/samples.h"

static const uint32_t WIDTHS[] = {2, 3, 5, 16, 31, 33, 64, 70, 131};

static double level_at(const pxl_frame *frame, uint32_t x, uint32_t y) {
    return fmin(sample_at(frame, x, y), white_of(frame));
}

START_TEST(mipi_low_bits_start_with_the_first_sample) {
    pxl_frame ten = frame_new(desc_of(PXL_FORMAT_GRAY10P, 4, 1));
    pxl_frame twelve = frame_new(desc_of(PXL_FORMAT_GRAY12P, 2, 1));
    memcpy(ten.data[0], (const uint8_t[]){0, 0, 0, 0, 0xe4}, 5);
    memcpy(twelve.data[0], (const uint8_t[]){0xab, 0x12, 0x3c}, 3);
    pxl_frame words = run_chain_everywhere("format=gray10", &ten);
    ck_assert_mem_eq(words.data[0], "\0\0\1\0\2\0\3\0", 8);
    frame_free(&words);
    words = run_chain_everywhere("format=gray12", &twelve);
    ck_assert_mem_eq(words.data[0], "\xbc\x0a\x23\x01", 4);
    frame_free(&words);
    frame_free(&ten);
    frame_free(&twelve);
}
END_TEST

static void check_conversion(Random *random, pxl_format from, pxl_format to) {
    char stages[64];
    (void)snprintf(stages, sizeof stages, "format=%s", pxl_format_get(to)->name);
    pxl_frame in = random_sensor_frame(random, from, RANDOM_ITEM(random, WIDTHS), 3);
    pxl_frame out = run_chain_everywhere(stages, &in);
    REQUIRE(out.desc.format == to && out.desc.shift == 0 &&
                white_of(&out) == (1U << pxl_format_get(to)->depth) - 1,
            "%s from %s: wrong description", stages, name_of(&in));
    for (uint32_t y = 0; y < in.desc.height; y++)
        for (uint32_t x = 0; x < in.desc.width; x++)
            REQUIRE(fabs(level_at(&out, x, y) -
                         level_at(&in, x, y) * white_of(&out) / white_of(&in)) < 0.5001,
                    "%s from %s: %u became %u", stages, name_of(&in), sample_at(&in, x, y),
                    sample_at(&out, x, y));
    frame_free(&in);
    frame_free(&out);
}

START_TEST(every_depth_and_packing_scales_to_every_other) {
    Random random = {1};
    for (uint32_t from = 0; from < SENSOR_FORMATS; from++) {
        for (uint32_t to = 0; to < SENSOR_FORMATS; to++) {
            const char *from_name = pxl_format_get(sensor_format(from))->name;
            if (strncmp(from_name, pxl_format_get(sensor_format(to))->name, 4) != 0)
                continue;
            check_conversion(&random, sensor_format(from), sensor_format(to));
            check_conversion(&random, sensor_format(from), sensor_format(to));
        }
    }
}
END_TEST

START_TEST(ranges_change_at_full_depth) {
    Random random = {2};
    pxl_frame in = random_sensor_frame(&random, PXL_FORMAT_GRAY12, 131, 9);
    pxl_frame limited = run_chain_everywhere("format=gray16:range=limited", &in);
    in.desc.range = PXL_RANGE_LIMITED;
    pxl_frame full = run_chain_everywhere("format=gray12p:range=full", &in);
    ck_assert(limited.desc.range == PXL_RANGE_LIMITED && full.desc.range == PXL_RANGE_FULL);
    for (uint32_t y = 0; y < in.desc.height; y++) {
        for (uint32_t x = 0; x < in.desc.width; x++) {
            const double v = level_at(&in, x, y) / white_of(&in);
            const double as_byte = white_of(&in) == 4095 ? level_at(&in, x, y) / 16 : v * 255;
            const double widened = fmin(fmax((as_byte - 16) / 219, 0), 1);
            REQUIRE(fabs(sample_at(&limited, x, y) - (16 + 219 * v) * 256) < 1, "limited %f", v);
            REQUIRE(fabs(sample_at(&full, x, y) - widened * 4095) < 1, "full %f", v);
        }
    }
    frame_free(&in);
    frame_free(&limited);
    frame_free(&full);
}
END_TEST

START_TEST(limited_range_has_the_levels_of_video_at_every_depth) {
    static const struct {
        const char *stages;
        uint32_t levels[3];
    } cases[] = {{"format=gray", {16, 235, 255}},
                 {"format=gray:range=full", {0, 255, 255}},
                 {"format=gray10:range=full", {0, 1023, 1023}},
                 {"format=gray10p", {64, 940, 1023}},
                 {"format=gray12", {256, 3760, 4080}},
                 {"format=gray,format=gray16", {4096, 60160, 65280}}};
    pxl_frame in = frame_new((pxl_desc){PXL_FORMAT_GRAY10, 3, 1, .range = PXL_RANGE_LIMITED});
    memcpy(in.data[0], (const uint16_t[]){64, 940, 1023}, 6);
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        pxl_frame out = run_chain_everywhere(cases[i].stages, &in);
        for (uint32_t x = 0; x < 3; x++)
            REQUIRE(sample_at(&out, x, 0) == cases[i].levels[x], "%s: %u became %u",
                    cases[i].stages, sample_at(&in, x, 0), sample_at(&out, x, 0));
        frame_free(&out);
    }
    frame_free(&in);
}
END_TEST

/* Output (x, y) is input (x0 + xx * x + xy * y, y0 + yx * x + yy * y). */
typedef struct Move {
    char stages[64];
    int32_t x0, xx, xy, y0, yx, yy;
} Move;

static void check_move(const pxl_frame *in, const Move *move) {
    const bool mosaic = pxl_format_get(in->desc.format)->family == PXL_FAMILY_BAYER;
    pxl_frame out = run_chain_everywhere(move->stages, in);
    REQUIRE(strcmp(name_of(in) + 4, name_of(&out) + 4) == 0 && white_of(in) == white_of(&out),
            "%s made %s of %s", move->stages, name_of(&out), name_of(in));
    for (int32_t y = 0; y < (int32_t)out.desc.height; y++) {
        for (int32_t x = 0; x < (int32_t)out.desc.width; x++) {
            const uint32_t from_x = (uint32_t)(move->x0 + move->xx * x + move->xy * y);
            const uint32_t from_y = (uint32_t)(move->y0 + move->yx * x + move->yy * y);
            REQUIRE(sample_at(&out, (uint32_t)x, (uint32_t)y) == sample_at(in, from_x, from_y) &&
                        (!mosaic || colour_at(&out, (uint32_t)x, (uint32_t)y) ==
                                        colour_at(in, from_x, from_y)),
                    "%s on %ux%u %s at %d,%d", move->stages, in->desc.width, in->desc.height,
                    name_of(in), x, y);
        }
    }
    frame_free(&out);
}

START_TEST(geometry_moves_samples_and_their_colours) {
    Random random = {3};
    for (uint32_t trial = 0; trial < 2 * SENSOR_FORMATS; trial++) {
        const uint32_t width = RANDOM_ITEM(&random, WIDTHS),
                       height = random_between(&random, 2, 19);
        const int32_t right = (int32_t)width - 1, bottom = (int32_t)height - 1;
        const uint32_t x = random_between(&random, 0, width - 2);
        const uint32_t y = random_between(&random, 0, height - 2);
        const uint32_t kept = random_between(&random, 2, width - x);
        Move moves[] = {
            {"", (int32_t)x, 1, 0, (int32_t)y, 0, 1},
            {"", right - (int32_t)x, -1, 0, (int32_t)y, 0, 1},
            {"flip=h", right, -1, 0, 0, 0, 1},
            {"flip=v", 0, 1, 0, bottom, 0, -1},
            {"rotate=90", 0, 0, 1, bottom, -1, 0},
            {"rotate=180", right, -1, 0, bottom, 0, -1},
            {"rotate=270", right, 0, -1, 0, 1, 0},
        };
        for (uint32_t i = 0; i < 2; i++)
            (void)snprintf(moves[i].stages, sizeof moves[i].stages, "%scrop=%ux%u+%u+%u",
                           i ? "flip=h," : "", kept, height - y, x, y);
        pxl_frame in = random_sensor_frame(&random, sensor_format(trial / 2), width, height);
        for (size_t i = 0; i < PX_COUNT(moves); i++)
            check_move(&in, &moves[i]);
        frame_free(&in);
    }
}
END_TEST

START_TEST(byte_stages_scale_deep_gray_and_say_so) {
    Random random = {4};
    pxl_frame in = random_sensor_frame(&random, PXL_FORMAT_GRAY16, 70, 20);
    pxl_pipeline *implied = pipeline_for("resize=35x0", in.desc, NULL);
    pxl_pipeline *asked = pipeline_for("format=gray,resize=35x0", in.desc, NULL);
    ck_assert_ptr_nonnull(strstr(pxl_pipeline_note(implied, 0), "resize takes 8 bits"));
    ck_assert_ptr_null(pxl_pipeline_note(asked, 0));
    pxl_frame got = run_pipeline(implied, &in), expected = run_pipeline(asked, &in);
    require_same_frames(&expected, &got, "resize");
    pxl_pipeline_destroy(implied);
    pxl_pipeline_destroy(asked);
    frame_free(&in);
    frame_free(&got);
    frame_free(&expected);
}
END_TEST

#define F(name) PXL_FORMAT_##name

START_TEST(consumers_get_what_loses_least) {
    static const pxl_accept raw = {{PXL_FORMAT_NONE}};
    static const pxl_accept pgm = {
        {F(GRAY), F(GRAY16), F(GRAY12), F(GRAY10), F(RGGB8), F(RGGB10), F(BGGR16), F(BGGR10)}};
    static const pxl_accept ppm = {{F(RGB24)}}, words = {{F(GRAY), F(GRAY16)}};
    static const pxl_accept jpeg = {{F(GRAY), F(I420)}, PXL_MATRIX_601, PXL_RANGE_FULL};
    static const struct {
        const pxl_accept *accept;
        pxl_format from;
        uint32_t shift, white;
        pxl_format to;
        uint32_t shift_after, white_after;
        const char *note;
    } cases[] = {
        {&raw, F(BGGR10), 6, 1000, F(BGGR10), 6, 1000},
        {&raw, F(RGGB10P), 0, 0, F(RGGB10P), 0, 1023},
        {&pgm, F(BGGR10), 6, 1000, F(BGGR10), 0, 1000},
        {&pgm, F(RGGB10P), 0, 0, F(RGGB10), 0, 1023},
        {&pgm, F(GRAY12P), 0, 0, F(GRAY12), 0, 4095},
        {&pgm, F(GRAY16), 0, 40000, F(GRAY16), 0, 40000},
        {&pgm, F(YUYV), 0, 0, F(GRAY), 0, 0},
        {&words, F(GRAY10), 2, 1000, F(GRAY16), 0, 65535},
        {&ppm, F(GRBG12), 4, 0, F(RGB24), 0, 0, "isp was applied"},
        {&ppm, F(GRAY10), 0, 0, F(RGB24), 0, 0, "scaled down"},
        {&jpeg, F(RGGB10P), 0, 0, F(I420), 0, 0, "isp was applied"},
        {&jpeg, F(GRAY16), 0, 0, F(GRAY), 0, 0, "scaled down"},
    };
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        const pxl_desc input = {cases[i].from, 8, 4, .shift = cases[i].shift,
                                .max_value = cases[i].white};
        pxl_pipeline *pipeline =
            pipeline_for("", input, &(pxl_pipeline_options){.accept = *cases[i].accept});
        const pxl_desc *output = pxl_pipeline_output(pipeline);
        const char *note = pxl_pipeline_note(pipeline, 0);
        REQUIRE(output->format == cases[i].to && output->shift == cases[i].shift_after &&
                    output->max_value == cases[i].white_after,
                "case %zu gives %s", i, pxl_format_get(output->format)->name);
        REQUIRE(cases[i].note ? note && strstr(note, cases[i].note) : !note, "note of case %zu", i);
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

static void check_normalized(const pxl_frame *in, const pxl_frame *out) {
    double least = INFINITY, most = 0;
    for (uint32_t i = 0; i < in->desc.width * in->desc.height; i++) {
        least = fmin(least, level_at(in, i % in->desc.width, i / in->desc.width));
        most = fmax(most, level_at(in, i % in->desc.width, i / in->desc.width));
    }
    REQUIRE(out->desc.format == PXL_FORMAT_GRAY, "normalize made %s", name_of(out));
    for (uint32_t y = 0; y < in->desc.height; y++)
        for (uint32_t x = 0; x < in->desc.width; x++)
            REQUIRE(fabs(sample_at(out, x, y) -
                         255 * (level_at(in, x, y) - least) / fmax(most - least, 1)) < 0.5001,
                    "%s at %u,%u", name_of(in), x, y);
}

START_TEST(normalize_follows_each_frame) {
    Random random = {5};
    for (uint32_t trial = 0; trial < 4 * GRAY_FORMATS; trial++) {
        pxl_frame in =
            random_sensor_frame(&random, sensor_format(trial % GRAY_FORMATS),
                                RANDOM_ITEM(&random, WIDTHS) - 1, random_between(&random, 1, 100));
        pxl_pipeline *threaded =
            pipeline_for("normalize", in.desc, &(pxl_pipeline_options){.threads = 3});
        /* Every level, then a narrow band whose ends occur once, then a flat frame. */
        for (uint32_t round = 0; round < 3; round++) {
            pxl_frame out = run_chain_everywhere("normalize", &in);
            pxl_frame again = run_pipeline(threaded, &in);
            check_normalized(&in, &out);
            require_same_frames(&out, &again, "threads");
            frame_free(&out);
            frame_free(&again);
            for (uint32_t i = 0; i < in.desc.width * in.desc.height; i++)
                set_sample(&in, i % in.desc.width, i / in.desc.width,
                           round ? 90 : random_between(&random, 100, 120));
            set_sample(&in, in.desc.width - 1, in.desc.height - 1, round ? 90 : 170);
            set_sample(&in, 0, in.desc.height / 2, 90);
        }
        pxl_pipeline_destroy(threaded);
        frame_free(&in);
    }
}
END_TEST

START_TEST(fields_left_apart_get_a_note) {
    const pxl_desc input = {F(UYVY), 8, 8, .field = PXL_FIELD_SEQ_TOP};
    pxl_pipeline *apart = pipeline_for("flip=h", input, NULL);
    pxl_pipeline *woven = pipeline_for("deinterlace", input, NULL);
    ck_assert_ptr_nonnull(strstr(pxl_pipeline_note(apart, 0), "deinterlace"));
    ck_assert_ptr_null(pxl_pipeline_note(woven, 0));
    pxl_pipeline_destroy(apart);
    pxl_pipeline_destroy(woven);
}
END_TEST

START_TEST(impossible_requests_name_the_mend) {
    const pxl_desc mosaic = desc_of(F(RGGB10), 8, 8), yuyv = desc_of(F(YUYV), 8, 8);
    require_refusal("format=bggr12", mosaic, "write rggb12");
    require_refusal("format=rggb8", yuyv, "--in-format");
    require_refusal("crop=1x4", mosaic, "each side is 2 or more");
    require_refusal("normalize", yuyv, "put format=gray before it");
    require_refusal("format=f32-nchw", yuyv, "only the tensor stage");
    require_refusal("tensor=u8,flip=h", yuyv, "nothing can follow a tensor");
    require_refusal("", desc_of(F(U8_NCHW), 8, 8), "only be an output");
    require_refusal("", (pxl_desc){F(RGGB10), 8, 8, .shift = 7}, "a shift of 0 to 6");
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("depth");
    TCase *all = tcase_create("depth");
    tcase_add_test(all, mipi_low_bits_start_with_the_first_sample);
    tcase_add_test(all, every_depth_and_packing_scales_to_every_other);
    tcase_add_test(all, ranges_change_at_full_depth);
    tcase_add_test(all, limited_range_has_the_levels_of_video_at_every_depth);
    tcase_add_test(all, geometry_moves_samples_and_their_colours);
    tcase_add_test(all, byte_stages_scale_deep_gray_and_say_so);
    tcase_add_test(all, consumers_get_what_loses_least);
    tcase_add_test(all, normalize_follows_each_frame);
    tcase_add_test(all, fields_left_apart_get_a_note);
    tcase_add_test(all, impossible_requests_name_the_mend);
    suite_add_tcase(suite, all);
    return suite;
}
