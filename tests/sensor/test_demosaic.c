/* The demosaic stage against its formula in double precision. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sensor/samples.h"

typedef enum Method { BILINEAR, MALVAR, HALF } Method;
static const char *const METHODS[] = {"bilinear", "malvar", "half"};

typedef struct Settings {
    Method method;
    uint32_t black;
    double gains[3], matrix[9];
    double gamma; /* 0 for sRGB */
    double gain;
    bool repairs;
    uint32_t threshold;
    const pxl_frame *flat; /* or NULL; in the input's format, and under 128 wide */
    const char *flat_path;
    double peak[4]; /* its brightest cell */
} Settings;

static const Settings PLAIN = {BILINEAR, 0, {1, 1, 1}, {1, 0, 0, 0, 1, 0, 0, 0, 1}, 1, 1};

static double clip(double light) {
    return fmin(fmax(light, 0), 1);
}

static uint32_t mirror(int32_t index, uint32_t size) {
    const int32_t period = 2 * ((int32_t)size - 1), within = abs(index) % period;
    return (uint32_t)(within < (int32_t)size ? within : period - within);
}

static double repaired(const pxl_frame *in, const Settings *settings, uint32_t x, uint32_t y) {
    const double white = white_of(in), own = fmin(sample_at(in, x, y), white);
    if (!settings->repairs || in->desc.width < 4 || in->desc.height < 4)
        return own;
    double least = white, most = 0;
    for (uint32_t i = 0; i < 9; i++) {
        const uint32_t column = x + i % 3 * 2 - 2, row = y + i / 3 * 2 - 2; /* may wrap around */
        if (i == 4 || column >= in->desc.width || row >= in->desc.height)
            continue;
        least = fmin(least, sample_at(in, column, row));
        most = fmax(most, fmin(sample_at(in, column, row), white));
    }
    return own > most + settings->threshold    ? most
           : own < least - settings->threshold ? least
                                               : own;
}

static double light_at(const pxl_frame *in, const Settings *settings, int32_t x, int32_t y) {
    const uint32_t column = mirror(x, in->desc.width), row = mirror(y, in->desc.height);
    const double black = settings->black, gain = settings->gain;
    double light = clip((repaired(in, settings, column, row) - black) / (white_of(in) - black));
    light = clip(light * settings->gains[colour_at(in, column, row)] * fmax(gain, 1));
    if (settings->flat) {
        const double flat = repaired(settings->flat, settings, column, row) - black;
        light = clip(
            light * fmin((settings->peak[column % 2 + row % 2 * 2] - black) / fmax(flat, 1e-9), 8));
    }
    return light * fmin(gain, 1);
}

/* The weights in eighths, by distance down and across: for green at red or blue, for the colour
 * beside a green sample, and for blue at red or red at blue. */
static const double FILTERS[2][3][3][3] = {
    [BILINEAR] = {{{0, 2}, {2}}, {{0, 4}}, {{0}, {0, 2}}},
    [MALVAR] = {{{4, 2, -1}, {2}, {-1}},
                {{5, 4, -1}, {0, -1}, {0.5}},
                {{6, 0, -1.5}, {0, 2}, {-1.5}}},
};

static double interpolate(const pxl_frame *in, const Settings *settings, uint32_t x, uint32_t y,
                          uint32_t colour) {
    double sum = 0;
    if (settings->method == HALF) {
        for (uint32_t i = 0; i < 4; i++)
            if (colour_at(in, i % 2, i / 2) == colour)
                sum += light_at(in, settings, (int32_t)(2 * x + i % 2), (int32_t)(2 * y + i / 2));
        return colour == 1 ? sum / 2 : sum;
    }
    if (colour_at(in, x, y) == colour)
        return light_at(in, settings, (int32_t)x, (int32_t)y);
    const bool at_green = colour_at(in, x, y) == 1;
    const bool turned = at_green && colour_at(in, x + 1, y) != colour;
    const size_t filter = at_green ? 1 : 2 * (size_t)(colour != 1);
    for (int32_t down = -2; down <= 2; down++) {
        for (int32_t across = -2; across <= 2; across++) {
            const double weight = FILTERS[settings->method][filter][abs(turned ? across : down)]
                                         [abs(turned ? down : across)];
            if (fabs(weight) > 0)
                sum += weight * light_at(in, settings, (int32_t)x + across, (int32_t)y + down);
        }
    }
    return clip(sum / 8);
}

static double curve(const Settings *settings, double light) {
    light = clip(light);
    if (settings->gamma > 0)
        return 255 * pow(light, 1 / settings->gamma);
    return 255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055);
}

static pxl_frame run(const pxl_frame *in, const Settings *settings, char stages[512]) {
    const double *gains = settings->gains, *m = settings->matrix;
    char gamma[16] = "srgb";
    if (settings->gamma > 0)
        (void)snprintf(gamma, sizeof gamma, "%g", settings->gamma);
    (void)snprintf(stages, 512,
                   "demosaic=%s:black=%u:wb=%g/%g/%g:ccm=%g/%g/%g/%g/%g/%g/%g/%g/%g:gamma=%s",
                   METHODS[settings->method], settings->black, gains[0], gains[1], gains[2], m[0],
                   m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], gamma);
    const bool plain = !settings->repairs && !settings->flat && fabs(settings->gain - 1) < 1e-9;
    const size_t used = strlen(stages);
    if (!plain)
        (void)snprintf(stages + used, 512 - used, ":gain=%g%s%s", settings->gain,
                       settings->repairs ? FORMATTED(":defects=%u", settings->threshold) : "",
                       settings->flat ? FORMATTED(":shading=%s", settings->flat_path) : "");
    return run_chain_everywhere(stages, in);
}

/* Each level is within 1 of the rounded curve of some light within `slack` of the exact one. */
static void check(const pxl_frame *in, const Settings *settings, double slack) {
    char stages[512];
    pxl_frame out = run(in, settings, stages);
    const uint32_t shift = settings->method == HALF;
    REQUIRE(out.desc.format == PXL_FORMAT_RGB24 && out.desc.width == in->desc.width >> shift &&
                out.desc.height == in->desc.height >> shift,
            "%s: wrong shape", stages);
    for (uint32_t i = 0; i < out.desc.width * out.desc.height; i++) {
        const uint32_t x = i % out.desc.width, y = i / out.desc.width;
        double rgb[3];
        for (uint32_t colour = 0; colour < 3; colour++)
            rgb[colour] = interpolate(in, settings, x, y, colour);
        for (size_t colour = 0; colour < 3; colour++) {
            const double *row = &settings->matrix[3 * colour];
            const double light = row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2];
            const int got = pixel_at(&out, x, y)[colour];
            REQUIRE(got >= round(curve(settings, light - slack)) - 1 &&
                        got <= round(curve(settings, light + slack)) + 1,
                    "%s on %ux%u %s at %u,%u: %d, not %.2f", stages, in->desc.width,
                    in->desc.height, name_of(in), x, y, got, curve(settings, light));
        }
    }
    frame_free(&out);
}

static double random_number(Random *random, double low, double high) {
    return round(100 * (low + (high - low) * random_between(random, 0, 1000) / 1000)) / 100;
}

static Settings random_settings(Random *random, uint32_t white) {
    static const double gammas[] = {1, 1, 1, 0, 0, 2.2, 1.8, 0.4, 10};
    Settings settings = PLAIN;
    settings.method = (Method)random_between(random, BILINEAR, HALF);
    settings.gamma = RANDOM_ITEM(random, gammas);
    if (random_next(random) % 2)
        settings.black = random_between(random, 0, white - 1) >> random_next(random) % 2 * 4;
    const double strongest = random_next(random) % 4 ? 3 : 32;
    for (size_t i = random_next(random) % 4 ? 0 : 3; i < 3; i++)
        settings.gains[i] = random_number(random, 0, strongest);
    const double heaviest = random_next(random) % 4 ? 1.5 : 5;
    for (size_t i = random_next(random) % 2 ? 0 : 9; i < 9; i++)
        settings.matrix[i] = random_number(random, -heaviest, heaviest);
    return settings;
}

START_TEST(every_format_follows_the_formula) {
    static const uint32_t widths[] = {2, 3, 5, 16, 33, 64, 70, 131, 1313};
    Random random = {1};
    for (uint32_t trial = 0; trial < (TEST_EMULATED ? 3 : 16) * BAYER_FORMATS; trial++) {
        const uint32_t width = RANDOM_ITEM(&random, widths);
        pxl_frame in =
            random_sensor_frame(&random, sensor_format(GRAY_FORMATS + trial % BAYER_FORMATS), width,
                                random_between(&random, 2, width > 200 ? 3 : 7));
        const Settings settings = random_settings(&random, white_of(&in));
        /* With no curve, the contract's error of 1 is all there is. */
        check(&in, &settings, fabs(settings.gamma - 1) > 0 ? 0.25 / 255 : 0);
        frame_free(&in);
    }
}
END_TEST

/* Noise from a tenth of the range up, and a first cell that is brighter than any other. */
static pxl_frame random_flat(Random *random, const pxl_frame *in, Settings *settings) {
    pxl_frame flat = frame_new(in->desc);
    frame_fill(&flat, 0);
    const uint32_t black = settings->black, span = white_of(in) - black;
    for (uint32_t i = 0; i < in->desc.width * in->desc.height; i++) {
        const uint32_t x = i % in->desc.width, y = i / in->desc.width;
        const bool first = x < 2 && y < 2;
        set_sample(&flat, x, y,
                   black + span * random_between(random, first ? 86 : 10, first ? 98 : 80) / 100);
    }
    for (uint32_t i = 0; i < 4; i++)
        settings->peak[i] = repaired(&flat, settings, i % 2, i / 2);
    save_mosaic(&flat, settings->flat_path);
    return flat;
}

START_TEST(so_do_defects_shading_and_gain) {
    static const uint32_t widths[] = {2, 4, 5, 16, 17, 18, 33, 64, 70, 127};
    static const double gains[] = {1, 0, 0.3, 1.7, 4, 64};
    const Path folder = temp_folder(), path = path_in(&folder, "flat.pgm");
    Random random = {3};
    for (uint32_t trial = 0; trial < (TEST_EMULATED ? 2 : 9) * BAYER_FORMATS; trial++) {
        pxl_frame in =
            random_sensor_frame(&random, sensor_format(GRAY_FORMATS + trial % BAYER_FORMATS),
                                RANDOM_ITEM(&random, widths), random_between(&random, 2, 9));
        Settings settings = random_settings(&random, white_of(&in));
        settings.gain = RANDOM_ITEM(&random, gains);
        settings.repairs = trial % 3 != 0;
        settings.threshold =
            random_between(&random, 0, white_of(&in)) >> random_between(&random, 1, 8);
        pxl_frame flat = {0};
        if (trial % 3 != 1 && white_of(&in) > settings.black + 100) {
            settings.flat_path = path.text;
            flat = random_flat(&random, &in, &settings);
            settings.flat = &flat;
        }
        check(&in, &settings, 0.5 / 255);
        if (settings.flat)
            frame_free(&flat);
        frame_free(&in);
    }
}
END_TEST

START_TEST(the_heaviest_matrices_do_not_overflow) {
    pxl_frame in = flat_mosaic(desc_of(PXL_FORMAT_RGGB16, 34, 4), (const double[]){1, 1, 1});
    const Settings settings = {MALVAR, 0, {32, 32, 32}, {5, 5, 5, -5, -5, -5, 5, -5, 0.5}, 2.2, 64};
    check(&in, &settings, 0);
    frame_free(&in);
}
END_TEST

START_TEST(gains_lift_the_lowest_bit_of_sixteen) {
    pxl_frame in =
        flat_mosaic(desc_of(PXL_FORMAT_RGGB16, 34, 4), (const double[]){1 / 65535.0, 0, 1});
    pxl_frame out = run_chain_everywhere("demosaic:wb=32/32/2:gamma=2.2", &in);
    ck_assert_mem_eq(pixel_at(&out, 5, 1), "\x08\0\xff", 3); /* 255 * (32 / 65535)^(1 / 2.2) */
    frame_free(&in);
    frame_free(&out);
}
END_TEST

START_TEST(twelve_bits_reach_the_curve) {
    static const double gammas[] = {0, 2.2, 0.4, 0.5, 0.8, 1.2, 1.8, 2.4, 3, 4};
    pxl_frame ramp = frame_new(desc_of(PXL_FORMAT_GBRG12, 2 * 4096, 2));
    for (uint32_t i = 0; i < 4 * 4096; i++)
        set_sample(&ramp, i / 2, i % 2, i / 4);
    for (size_t i = 0; i < (TEST_EMULATED ? 2 : PX_COUNT(gammas)); i++) {
        Settings settings = PLAIN;
        settings.method = HALF;
        settings.gamma = gammas[i];
        check(&ramp, &settings, 0);

        char stages[512];
        pxl_frame out = run(&ramp, &settings, stages);
        ck_assert(pixel_at(&out, 0, 0)[0] == 0 && pixel_at(&out, 4095, 0)[0] == 255);
        for (uint32_t x = 1; x < 4096; x++)
            REQUIRE(pixel_at(&out, x, 0)[0] >= pixel_at(&out, x - 1, 0)[0], "%s falls", stages);
        frame_free(&out);
    }
    frame_free(&ramp);
}
END_TEST

START_TEST(defaults_round_the_exact_filter_of_bytes) {
    Random random = {2};
    pxl_frame in = random_sensor_frame(&random, PXL_FORMAT_GRBG8, 70, 9);
    for (Settings settings = PLAIN; settings.method <= MALVAR; settings.method++) {
        pxl_frame out = run_chain_everywhere(settings.method ? "demosaic=malvar" : "demosaic", &in);
        for (uint32_t i = 0; i < 70 * 9 * 3; i++) {
            const uint32_t x = i / 3 % 70, y = i / 3 / 70;
            const double exact = 255 * interpolate(&in, &settings, x, y, i % 3);
            REQUIRE(pixel_at(&out, x, y)[i % 3] == (int)(exact + 0.5001), "%u,%u", x, y);
        }
        frame_free(&out);
    }
    frame_free(&in);
}
END_TEST

START_TEST(red_stays_red_through_any_geometry) {
    static const char *const chains[] = {
        "isp",
        "flip=h,demosaic",
        "flip=v,demosaic=half",
        "rotate=90,isp",
        "rotate=180,demosaic=malvar",
        "rotate=270,format=rgb24",
        "crop=7x5+1+1,isp",
        "crop=6x4+2+1,flip=h,rotate=90,demosaic",
    };
    for (uint32_t format = GRAY_FORMATS; format < SENSOR_FORMATS; format++) {
        pxl_frame in =
            flat_mosaic(desc_of(sensor_format(format), 10 + format / 4 % 2, 6 + format % 3),
                        (const double[]){1, 0, 0});
        for (size_t i = 0; i < PX_COUNT(chains); i++) {
            pxl_frame out = run_chain(chains[i], &in, NULL);
            for (uint32_t y = 0; y < out.desc.height; y++)
                for (uint32_t x = 0; x < out.desc.width; x++)
                    REQUIRE(memcmp(pixel_at(&out, x, y), "\xff\0\0", 3) == 0, "%s on %s", chains[i],
                            name_of(&in));
            frame_free(&out);
        }
        frame_free(&in);
    }
}
END_TEST

START_TEST(half_maps_cells_to_pixels) {
    pxl_pipeline *pipeline = pipeline_for("isp=half", desc_of(PXL_FORMAT_RGGB8, 9, 7), NULL);
    double x = 3, y = 5;
    pxl_mapping_apply(pxl_pipeline_mapping(pipeline), &x, &y);
    ck_assert(fabs(x - 1.5) + fabs(y - 2.5) < 1e-9);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(wrong_values_are_refused_with_their_range) {
    const pxl_desc mosaic = desc_of(PXL_FORMAT_RGGB10, 8, 8);
    require_refusal("isp:ccm=1/0/0/0/1/0/0/0", mosaic, "RR/RG/RB/GR/GG/GB/BR/BG/BB, each -5 to 5");
    require_refusal("isp:ccm=1/0/0/0/1/0/0/0/1/0", mosaic, "each -5 to 5");
    require_refusal("demosaic:black=1023", mosaic, "takes 0 to 1022");
    require_refusal("demosaic:wb=1/2", mosaic, "auto or R/G/B, each 0 to 32");
    require_refusal("demosaic:gamma=0", mosaic, "srgb or 0.4 to 10");
    require_refusal("demosaic=malver", mosaic, "did you mean 'malvar'");
    require_refusal("isp", desc_of(PXL_FORMAT_GRAY16, 8, 8), "needs a Bayer frame, not gray16");
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("demosaic");
    TCase *all = tcase_create("demosaic");
    tcase_add_test(all, every_format_follows_the_formula);
    tcase_add_test(all, so_do_defects_shading_and_gain);
    tcase_add_test(all, the_heaviest_matrices_do_not_overflow);
    tcase_add_test(all, gains_lift_the_lowest_bit_of_sixteen);
    tcase_add_test(all, twelve_bits_reach_the_curve);
    tcase_add_test(all, defaults_round_the_exact_filter_of_bytes);
    tcase_add_test(all, red_stays_red_through_any_geometry);
    tcase_add_test(all, half_maps_cells_to_pixels);
    tcase_add_test(all, wrong_values_are_refused_with_their_range);
    suite_add_tcase(suite, all);
    return suite;
}
