/* The resize stage against its filters in real numbers. */
#include <math.h>

#include "core/image.h"

typedef enum Filter { SMOOTH, BILINEAR, AREA, NEAREST, FILTERS } Filter;
static const char *const filter_names[] = {"smooth", "bilinear", "area", "nearest"};

static int allowed_error(Filter filter) {
    return filter == NEAREST ? 0 : filter == BILINEAR ? 2 : 1;
}

/* What source sample `i` of `from` gives to output `o` of `to`, before the weights are scaled to a
 * sum of one. At a border that scaling equals both Pillow's cut window and OpenCV's clamping. */
static double weight(Filter filter, uint32_t i, uint32_t from, uint32_t o, uint32_t to) {
    const double ratio = (double)from / to;
    if (filter == NEAREST)
        return i == (2 * (uint64_t)o + 1) * from / (2 * (uint64_t)to);
    if (filter == AREA)
        return fmax(0, fmin(i + 1, (o + 1) * ratio) - fmax(i, o * ratio));
    const double support = filter == SMOOTH ? fmax(ratio, 1) : 1;
    return fmax(0, 1 - fabs(i + 0.5 - (o + 0.5) * ratio) / support);
}

/* Resizes the rows and transposes, so that two calls do both axes. The scale is `to` over `from`.
 */
static Plane pass(const Plane *in, Filter filter, uint32_t count, uint32_t from, uint32_t to) {
    const Plane out = plane_new(in->height, count);
    const double ratio = (double)from / to;
    for (uint32_t o = 0; o < count; o++) {
        const uint32_t first = (uint32_t)fmax(0, (o - 1.0) * ratio - 2);
        const uint32_t end = (uint32_t)fmin(in->width, (o + 2.0) * ratio + 2);
        double total = 0;
        for (uint32_t i = first; i < end; i++) {
            const double share = weight(filter, i, from, o, to);
            total += share;
            for (uint32_t y = 0; share > 0 && y < in->height; y++)
                *at(&out, y, o) += share * *at(in, i, y);
        }
        for (uint32_t y = 0; y < in->height; y++)
            *at(&out, y, o) /= total;
    }
    return out;
}

/* An odd side that grows has the frame's scale in every plane. Otherwise each has its own. */
static void resize_axis(Plane *plane, Filter filter, uint32_t count, uint32_t from, uint32_t to) {
    const bool shared = from % 2 == 1 && to > from;
    plane_replace(plane,
                  pass(plane, filter, count, shared ? from : plane->width, shared ? to : count));
}

static Image resized(const pxl_frame *input, Filter filter, uint32_t width, uint32_t height) {
    Image image = image_of(input), sizes = image_new(image.format, width, height);
    for (uint32_t c = 0; c < image.count; c++) {
        resize_axis(&image.plane[c], filter, sizes.plane[c].width, input->desc.width, width);
        resize_axis(&image.plane[c], filter, sizes.plane[c].height, input->desc.height, height);
    }
    image_free(&sizes);
    return image;
}

static void check(pxl_desc desc, uint32_t width, uint32_t height) {
    pxl_frame input = frame_random(desc, width * 7 + height);
    for (Filter filter = SMOOTH; filter < FILTERS; filter++) {
        Image expected = resized(&input, filter, width, height);
        require_result(FORMATTED("resize=%ux%u:filter=%s", width, height, filter_names[filter]),
                       &input, &expected, allowed_error(filter));
    }
    frame_free(&input);
}

START_TEST(every_format_at_random_sizes) {
    Random random = {6};
    for (uint32_t i = 0; i < SHAPE_COUNT * (TEST_EMULATED ? 3 : 12); i++) {
        uint32_t sides[4];
        for (size_t s = 0; s < 4; s++)
            sides[s] = random_between(&random, 1, s % 2 ? 24 : 120);
        check(desc_of(shapes[i % SHAPE_COUNT].format, sides[0], sides[1]), sides[2], sides[3]);
    }
}
END_TEST

/* Those that are likely to have code of their own. */
START_TEST(simple_ratios) {
    static const uint32_t sides[] = {12, 16, 24, 32, 48, 64, 96, 144, 192};
    static const pxl_format formats[] = {PXL_FORMAT_GRAY, PXL_FORMAT_NV12, PXL_FORMAT_YUYV,
                                         PXL_FORMAT_RGB24, PXL_FORMAT_BGRA};
    for (size_t f = 0; f < PX_COUNT(formats); f++)
        for (size_t i = 0; i < PX_COUNT(sides); i++)
            check(desc_of(formats[f], 96, 24), sides[i], sides[i] / 4);
}
END_TEST

/* The number of taps, which grows with the ratio, picks the horizontal kernel. */
START_TEST(wide_rows_at_every_ratio_up_to_twenty) {
    for (uint32_t width = 70; width < 70 * 21; width += 9 + width / 12)
        check(desc_of(width % 2 ? PXL_FORMAT_GRAY : PXL_FORMAT_NV12, width, 3), 70, 2);
}
END_TEST

START_TEST(extreme_ratios) {
    static const uint32_t pairs[][2] = {{32768, 1}, {32767, 3}, {16384, 129}, {4001, 17},
                                        {1, 32768}, {3, 16383}, {8191, 8192}, {8192, 8191}};
    for (size_t i = 0; i < PX_COUNT(pairs); i++) {
        check(desc_of(PXL_FORMAT_GRAY, pairs[i][0], 1), pairs[i][1], 1);
        check(desc_of(PXL_FORMAT_GRAY, 1, pairs[i][0]), 1, pairs[i][1]);
    }
    check(desc_of(PXL_FORMAT_NV12, 401, 301), 1, 1);
    check(desc_of(PXL_FORMAT_BGRA, 1000, 2), 3, 200);
}
END_TEST

START_TEST(flat_pictures_stay_flat) {
    static const uint8_t levels[] = {0, 1, 127, 254, 255};
    Random random = {7};
    for (uint32_t i = 0; i < 40; i++) {
        pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, random_between(&random, 1, 3000), 9));
        frame_fill(&input, levels[i % 5]);
        const uint32_t width = random_between(&random, 1, 90);
        pxl_frame expected = frame_new(desc_of(PXL_FORMAT_GRAY, width, i + 1));
        frame_fill(&expected, levels[i % 5]);
        const char *stages = FORMATTED("resize=%ux%u:filter=%s", width, i + 1, filter_names[i % 4]);
        pxl_frame output = run_chain_everywhere(stages, &input);
        require_same_frames(&expected, &output, stages);
    }
}
END_TEST

START_TEST(nearest_takes_pixel_centres) {
    const pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, 5, 1));
    for (uint8_t x = 0; x < 5; x++)
        input.data[0][x] = x;
    const pxl_frame output = run_chain_everywhere("resize=3x1:filter=nearest", &input);
    ck_assert_mem_eq(output.data[0], ((uint8_t[]){0, 2, 4}), 3);
}
END_TEST

START_TEST(stripes_shrink_to_gray) {
    const pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, 1000, 1));
    for (uint32_t x = 0; x < 1000; x++)
        input.data[0][x] = x % 2 ? 255 : 0;
    for (uint32_t width = 250; width > 4; width -= 3) {
        const char *turned = FORMATTED("rotate=90,resize=1x%u,rotate=270", width);
        pxl_frame output =
            run_chain_everywhere(width % 2 ? turned : FORMATTED("resize=%ux1", width), &input);
        for (uint32_t x = 1; x < width - 1; x++)
            REQUIRE(fabs(output.data[0][x] - 127.5) <= 8, "%u wide: %u at %u", width,
                    output.data[0][x], x);
        frame_free(&output);
    }
}
END_TEST

/* A 120x90 picture is scaled as a whole and placed in the frame. */
typedef struct Fit {
    const char *request;
    uint32_t frame[2], scaled[2];
    int32_t corner[2];
} Fit;

static const Fit fits[] = {
    {"40x0", {40, 30}, {40, 30}, {0, 0}},
    {"0x20", {27, 20}, {27, 20}, {0, 0}},
    {"1x0", {1, 1}, {1, 1}, {0, 0}},
    {"50x0:multiple=16", {50, 32}, {50, 32}, {0, 0}},
    {"60x60:fit=stretch", {60, 60}, {60, 60}, {0, 0}},
    {"60x60:fit=inside", {60, 45}, {60, 45}, {0, 0}},
    {"200x30:fit=inside", {40, 30}, {40, 30}, {0, 0}},
    {"60x60:fit=inside:multiple=8", {60, 48}, {60, 48}, {0, 0}},
    {"64x64:fit=pad", {64, 64}, {64, 48}, {0, 8}},
    {"60x60:fit=pad", {60, 60}, {60, 45}, {0, 7}},
    {"99x30:fit=pad", {99, 30}, {40, 30}, {29, 0}},
    {"160x130:fit=pad", {160, 130}, {160, 120}, {0, 5}},
    {"60x60:fit=cover", {60, 60}, {80, 60}, {-10, 0}},
    {"160x21:fit=cover", {160, 21}, {160, 120}, {0, -49}},
};

static void check_fit(const pxl_frame *input, const Fit *fit, Filter filter, const double fill[4]) {
    Image scaled = resized(input, filter, fit->scaled[0], fit->scaled[1]);
    Image expected = image_new(scaled.format, fit->frame[0], fit->frame[1]);
    for (uint32_t c = 0; c < scaled.count; c++) {
        const Plane *in = &scaled.plane[c], *out = &expected.plane[c];
        const int32_t cell = out->width < fit->frame[0] ? 2 : 1;
        for (uint32_t i = 0; i < out->width * out->height; i++) {
            const uint32_t x = i % out->width - (uint32_t)(fit->corner[0] / cell);
            const uint32_t y = i / out->width - (uint32_t)(fit->corner[1] / cell);
            out->samples[i] = x < in->width && y < in->height ? *at(in, x, y) : fill[c];
        }
    }
    image_free(&scaled);
    require_result(FORMATTED("resize=%s:filter=%s:fill=ff0000", fit->request, filter_names[filter]),
                   input, &expected, allowed_error(filter));
}

START_TEST(fits_size_and_place_the_picture) {
    const pxl_frame rgba = frame_random(desc_of(PXL_FORMAT_BGRA, 120, 90), 8);
    const pxl_frame i444 = frame_random(desc_of(PXL_FORMAT_I444, 120, 90), 9);
    const pxl_frame nv12 = frame_random(desc_of(PXL_FORMAT_NV12, 120, 90), 10);
    const double red[4] = {255, 0, 0, 255}, video_red[4] = {81, 90, 240};
    for (const Fit *fit = fits; fit < fits + PX_COUNT(fits); fit++) {
        for (Filter filter = SMOOTH; filter < FILTERS; filter++) {
            check_fit(filter % 2 ? &rgba : &i444, fit, filter, filter % 2 ? red : video_red);
            if ((fit->corner[0] | fit->corner[1]) % 2 == 0)
                check_fit(&nv12, fit, filter, video_red);
        }
    }
}
END_TEST

START_TEST(bars_through_chroma_cells_keep_their_colour) {
    const pxl_frame input = frame_new(desc_of(PXL_FORMAT_NV12, 120, 90));
    frame_fill(&input, 128);
    Image expected = image_new(PXL_FORMAT_I444, 60, 60);
    const double video_red[3] = {81, 90, 240};
    for (uint32_t i = 0; i < 3 * 3600; i++)
        expected.plane[i / 3600].samples[i % 3600] =
            i % 3600 / 60 - 7 < 45 ? 128 : video_red[i / 3600];
    require_result("resize=60x60:fit=pad:fill=ff0000,format=i444", &input, &expected, 0);
}
END_TEST

START_TEST(the_mapping_follows_each_fit) {
    for (const Fit *fit = fits; fit < fits + PX_COUNT(fits); fit++) {
        pxl_pipeline *pipeline = pipeline_for(FORMATTED("crop=120x90+5+7,resize=%s", fit->request),
                                              desc_of(PXL_FORMAT_YUYV, 130, 100), NULL);
        double x = 5 + 120 * 0.25, y = 7 + 90 * 0.75;
        pxl_mapping_apply(pxl_pipeline_mapping(pipeline), &x, &y);
        ck_assert_double_eq_tol(x, fit->corner[0] + fit->scaled[0] * 0.25, 1e-9);
        ck_assert_double_eq_tol(y, fit->corner[1] + fit->scaled[1] * 0.75, 1e-9);
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

SUITE(every_format_at_random_sizes, simple_ratios, wide_rows_at_every_ratio_up_to_twenty,
      extreme_ratios, flat_pictures_stay_flat, nearest_takes_pixel_centres, stripes_shrink_to_gray,
      fits_size_and_place_the_picture, bars_through_chroma_cells_keep_their_colour,
      the_mapping_follows_each_fit)
