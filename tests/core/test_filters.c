/* Gain, gamma, blur, sharpen, sobel and threshold against their formulas. */
#include <math.h>

#include "core/image.h"

static uint32_t mirrored(int32_t index, uint32_t size) {
    const int32_t last = (int32_t)size - 1;
    while (last > 0 && (index < 0 || index > last))
        index = index < 0 ? -index : 2 * last - index;
    return last > 0 ? (uint32_t)index : 0;
}

static Plane convolved(const Plane *in, const double *across, const double *down, int32_t size) {
    const Plane out = plane_new(in->width, in->height);
    for (uint32_t i = 0; i < in->width * in->height; i++) {
        const int32_t left = (int32_t)(i % in->width) - size / 2;
        const int32_t top = (int32_t)(i / in->width) - size / 2;
        for (int32_t v = 0; v < size; v++)
            for (int32_t u = 0; u < size; u++)
                out.samples[i] +=
                    across[u] * down[v] *
                    *at(in, mirrored(left + u, in->width), mirrored(top + v, in->height));
    }
    return out;
}

/* OpenCV's kernels for a sigma of 0. */
static Plane blurred(const Plane *in, int32_t size) {
    static const double kernels[3][7] = {
        {0.25, 0.5, 0.25},
        {0.0625, 0.25, 0.375, 0.25, 0.0625},
        {0.03125, 0.109375, 0.21875, 0.28125, 0.21875, 0.109375, 0.03125}};
    return convolved(in, kernels[size / 2 - 1], kernels[size / 2 - 1], size);
}

static size_t area(const Plane *plane) {
    return (size_t)plane->width * plane->height;
}

static void for_each_frame(void (*run)(const pxl_frame *input)) {
    static const uint32_t sizes[][2] = {{1, 1}, {7, 1}, {2, 3}, {1, 9}, {69, 9}};
    for (size_t i = 0; i < SHAPE_COUNT * PX_COUNT(sizes); i++) {
        const uint32_t *size = sizes[i / SHAPE_COUNT];
        pxl_frame input =
            frame_random(desc_of(shapes[i % SHAPE_COUNT].format, size[0], size[1]), i);
        input.desc.range = (pxl_range)(i % 3);
        run(&input);
        frame_free(&input);
    }
}

/* Each of the 256 levels in each component. */
static void for_each_level(void (*run)(const pxl_frame *input)) {
    Image levels = image_new(PXL_FORMAT_I444, 256, 1);
    for (uint32_t i = 0; i < 3 * 256; i++)
        levels.plane[i / 256].samples[i % 256] = i % 256;
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_I444, 256, 1));
    image_store(&levels, &input);
    for (input.desc.range = PXL_RANGE_LIMITED; input.desc.range <= PXL_RANGE_FULL;
         input.desc.range++)
        run(&input);
    image_free(&levels);
    frame_free(&input);
}

static bool is_yuv(const pxl_frame *frame) {
    return shape_of(frame->desc.format)->family == PXL_FAMILY_YUV;
}

static void check_gain(const pxl_frame *input, double gain, double offset) {
    Image image = image_of(input);
    const double black = is_yuv(input) && input->desc.range != PXL_RANGE_FULL ? 16 : 0;
    for (uint32_t c = 0; c < PX_MIN(image.count, 3U); c++) {
        const bool chroma = is_yuv(input) && c > 0;
        for (size_t i = 0; i < area(&image.plane[c]); i++) {
            double *v = &image.plane[c].samples[i];
            *v = chroma ? 128 + gain * (*v - 128) : black + gain * (*v - black) + offset;
        }
    }
    require_result(FORMATTED("gain=%g:offset=%g", gain, offset), input, &image, 1);
}

static void one_gain(const pxl_frame *input) {
    check_gain(input, 1.37, -20);
}

static void many_gains(const pxl_frame *input) {
    static const double gains[] = {-32, -1, 0, 0.004, 0.5, 0.999, 1, 1.01, 2, 7.77, 31.99, 32};
    static const double offsets[] = {-2048, -300.5, -1, 0, 0.49, 100, 255, 2048};
    for (size_t i = 0; i < PX_COUNT(gains) * PX_COUNT(offsets); i++)
        check_gain(input, gains[i / PX_COUNT(offsets)], offsets[i % PX_COUNT(offsets)]);
}

START_TEST(gain) {
    for_each_frame(one_gain);
    for_each_level(many_gains);
}
END_TEST

static void check_gamma(const pxl_frame *input) {
    static const double gammas[] = {0.05, 0.45, 1, 2.2, 20};
    for (size_t g = 0; g < PX_COUNT(gammas); g++) {
        Image image = image_of(input);
        for (uint32_t c = 0; c < (is_yuv(input) ? 1 : PX_MIN(image.count, 3U)); c++)
            for (size_t i = 0; i < area(&image.plane[c]); i++)
                image.plane[c].samples[i] =
                    255 * pow(image.plane[c].samples[i] / 255, 1 / gammas[g]);
        require_result(FORMATTED("gamma=%g", gammas[g]), input, &image, 1);
    }
}

START_TEST(gamma_curve) {
    for_each_frame(check_gamma);
    for_each_level(check_gamma);
}
END_TEST

static void check_blur(const pxl_frame *input) {
    for (int32_t size = 3; size <= 7; size += 2) {
        Image image = image_of(input);
        for (uint32_t c = 0; c < image.count; c++)
            plane_replace(&image.plane[c], blurred(&image.plane[c], size));
        /* Packing five bits is a conversion, with a conversion's error. */
        require_result(FORMATTED("blur=%d", size), input, &image, is_rgb_word(image.format));
    }
}

START_TEST(blur) {
    for_each_frame(check_blur);
}
END_TEST

static void check_sharpen(const pxl_frame *input) {
    static const double amounts[] = {0, 0.3, 1, 14.99};
    for (size_t a = 0; a < PX_COUNT(amounts); a++) {
        Image image = image_of(input);
        for (Plane *plane = image.plane; plane < image.plane + image.count; plane++) {
            const Plane soft = blurred(plane, 3);
            for (size_t i = 0; i < area(plane); i++)
                soft.samples[i] =
                    plane->samples[i] + amounts[a] * (plane->samples[i] - soft.samples[i]);
            plane_replace(plane, soft);
        }
        require_result(FORMATTED("sharpen=%g", amounts[a]), input, &image, 1);
    }
}

/* Noise saturates these filters, so they also get a picture with little contrast. */
static void with_faint_copy(const pxl_frame *input, void (*run)(const pxl_frame *input)) {
    pxl_frame faint = run_chain("gain=0.06:offset=100", input, NULL);
    run(input);
    run(&faint);
    frame_free(&faint);
}

static void check_sharpen_twice(const pxl_frame *input) {
    with_faint_copy(input, check_sharpen);
}

START_TEST(sharpen) {
    for_each_frame(check_sharpen_twice);
}
END_TEST

/* The luma of RGB is the format stage's, which has an oracle of its own. */
static Image luma_of(const pxl_frame *input) {
    const bool rgb = shape_of(input->desc.format)->family == PXL_FAMILY_RGB;
    pxl_frame gray = rgb ? run_chain("format=gray", input, NULL) : (pxl_frame){0};
    Image image = image_of(rgb ? &gray : input);
    while (image.count > 1)
        plane_replace(&image.plane[--image.count], (Plane){0});
    image.format = PXL_FORMAT_GRAY;
    frame_free(&gray);
    return image;
}

static Image edges_of(const pxl_frame *input) {
    static const double slope[] = {-1, 0, 1}, smooth[] = {1, 2, 1};
    Image image = luma_of(input);
    const Plane across = convolved(&image.plane[0], slope, smooth, 3);
    plane_replace(&image.plane[0], convolved(&image.plane[0], smooth, slope, 3));
    for (size_t i = 0; i < area(&across); i++)
        across.samples[i] = fabs(across.samples[i]) + fabs(image.plane[0].samples[i]);
    plane_replace(&image.plane[0], across);
    return image;
}

static void check_mask(const char *before, Image image, int level, const pxl_frame *input) {
    for (size_t i = 0; i < area(&image.plane[0]); i++)
        image.plane[0].samples[i] = fmin(image.plane[0].samples[i], 255) > level ? 255 : 0;
    require_result(FORMATTED("%sthreshold=%d", before, level), input, &image, 0);
}

static void check_sobel(const pxl_frame *input) {
    static const int levels[] = {0, 1, 64, 65, 253, 254, 255};
    Image image = edges_of(input);
    require_result("sobel", input, &image, 0);
    for (size_t t = 0; t < PX_COUNT(levels); t++)
        check_mask("sobel,", edges_of(input), levels[t], input);
}

static void check_sobel_twice(const pxl_frame *input) {
    with_faint_copy(input, check_sobel);
}

START_TEST(sobel) {
    for_each_frame(check_sobel_twice);
}
END_TEST

static void check_threshold(const pxl_frame *input) {
    static const int levels[] = {0, 127, 128, 254, 255};
    for (size_t t = 0; t < PX_COUNT(levels); t++)
        check_mask("", luma_of(input), levels[t], input);
}

START_TEST(threshold) {
    for_each_frame(check_threshold);
    for_each_level(check_threshold);
}
END_TEST

START_TEST(edges_and_masks_are_full_range) {
    const pxl_frame input = frame_random(desc_of(PXL_FORMAT_YUYV, 8, 8), 1);
    ck_assert_int_eq(run_chain("sobel", &input, NULL).desc.range, PXL_RANGE_FULL);
    ck_assert_int_eq(run_chain("threshold=9", &input, NULL).desc.range, PXL_RANGE_FULL);
}
END_TEST

START_TEST(a_threshold_shares_the_kernel_of_the_sobel_before_it) {
    pxl_pipeline *pipeline =
        pipeline_for("format=gray,sobel,threshold=64", desc_of(PXL_FORMAT_YUYV, 64, 8), NULL);
    for (int level = 0; level < 256; level++) { /* or a GPU would compile in mid-stream */
        pxl_step step;
        REQUIRE_OK(
            pxl_pipeline_update(pipeline, FORMATTED("format=gray,sobel,threshold=%d", level)));
        ck_assert(!pxl_pipeline_step(pipeline, 2, &step) && pxl_pipeline_step(pipeline, 1, &step));
        ck_assert_str_eq(step.stage, "sobel+threshold");
    }
    pxl_pipeline_destroy(pipeline);
}
END_TEST

SUITE(gain, gamma_curve, blur, sharpen, sobel, threshold, edges_and_masks_are_full_range,
      a_threshold_shares_the_kernel_of_the_sobel_before_it)
