/* The format stage against ITU-R BT.601 and BT.709 in real numbers. */
#include <stdlib.h>
#include <string.h>

#include "core/image.h"

typedef struct Space {
    pxl_matrix matrix;
    pxl_range range;
} Space;

static const Space spaces[] = {{PXL_MATRIX_601, PXL_RANGE_LIMITED},
                               {PXL_MATRIX_601, PXL_RANGE_FULL},
                               {PXL_MATRIX_709, PXL_RANGE_LIMITED},
                               {PXL_MATRIX_709, PXL_RANGE_FULL}};

typedef struct Constants {
    double kr, kb, black, luma_span, chroma_span;
} Constants;

static Constants constants(Space space) {
    const bool hd = space.matrix == PXL_MATRIX_709, full = space.range == PXL_RANGE_FULL;
    return (Constants){hd ? 0.2126 : 0.299, hd ? 0.0722 : 0.114, full ? 0 : 16, full ? 255 : 219,
                       full ? 255 : 224};
}

static void decode(Constants k, double pixel[3]) {
    const double luma = (pixel[0] - k.black) / k.luma_span;
    const double blue = luma + 2 * (1 - k.kb) * (pixel[1] - 128) / k.chroma_span;
    const double red = luma + 2 * (1 - k.kr) * (pixel[2] - 128) / k.chroma_span;
    pixel[0] = 255 * red;
    pixel[1] = 255 * (luma - k.kr * red - k.kb * blue) / (1 - k.kr - k.kb);
    pixel[2] = 255 * blue;
}

static void encode(Constants k, double pixel[3]) {
    const double red = pixel[0] / 255, green = pixel[1] / 255, blue = pixel[2] / 255;
    const double luma = k.kr * red + (1 - k.kr - k.kb) * green + k.kb * blue;
    pixel[0] = k.black + k.luma_span * luma;
    pixel[1] = 128 + k.chroma_span * (blue - luma) / (2 * (1 - k.kb));
    pixel[2] = 128 + k.chroma_span * (red - luma) / (2 * (1 - k.kr));
}

/* Three planes, with the chroma in cells no larger than those of `finest`, in the colours of `to`.
 * Where chroma stays coarse, the first plane is of its size and means nothing. */
static Image recoloured(const pxl_frame *input, const Shape *finest, const Shape *to, Space space) {
    const pxl_desc *desc = &input->desc;
    const Shape *from = shape_of(desc->format);
    Image in = image_of(input);
    for (uint32_t c = 1; c < 3 && from->family == PXL_FAMILY_YUV; c++)
        plane_replace(&in.plane[c],
                      chroma_upsampled(&in.plane[c], desc, from->cell_width > finest->cell_width,
                                       from->cell_height > finest->cell_height));
    const Plane *grid = &in.plane[in.count > 1];
    const Image out = image_new(PXL_FORMAT_I444, grid->width, grid->height);
    const Constants source = constants((Space){desc->matrix, desc->range});
    for (size_t i = 0; i < (size_t)grid->width * grid->height; i++) {
        double pixel[3] = {0, 128, 128};
        for (uint32_t c = 0; c < PX_MIN(in.count, 3U); c++)
            pixel[c] = in.plane[c].samples[i];
        if (from->family != PXL_FAMILY_RGB)
            decode(source, pixel);
        if (to->family != PXL_FAMILY_RGB)
            encode(constants(space), pixel);
        for (uint32_t c = 0; c < 3; c++)
            out.plane[c].samples[i] = pixel[c];
    }
    image_free(&in);
    return out;
}

static Image converted(const pxl_frame *input, const Shape *to, Space space) {
    const Shape *from = shape_of(input->desc.format);
    Image out = image_new(to->format, input->desc.width, input->desc.height);
    Image full = recoloured(input, shape_of(PXL_FORMAT_I444), to, space);
    Image cells = recoloured(input, to, to, space);
    Image in = image_of(input);
    plane_replace(&out.plane[0], chroma_averaged(&full.plane[0], false, false));
    for (uint32_t c = 1; c < PX_MIN(out.count, 3U); c++)
        plane_replace(&out.plane[c],
                      chroma_averaged(&cells.plane[c], to->cell_width > from->cell_width,
                                      to->cell_height > from->cell_height));
    for (size_t i = 0; out.count == 4 && i < (size_t)input->desc.width * input->desc.height; i++)
        out.plane[3].samples[i] = in.count == 4 ? in.plane[3].samples[i] : 255;
    image_free(&in);
    image_free(&cells);
    image_free(&full);
    return out;
}

static bool only_repacks(const Shape *from, const Shape *to) {
    if (from->family == PXL_FAMILY_RGB || to->family == PXL_FAMILY_RGB)
        return from->family == to->family && (!is_rgb_word(to->format) || from == to);
    return from->family != to->family ||
           (to->cell_width <= from->cell_width && to->cell_height <= from->cell_height);
}

static void check(const pxl_frame *input, const Shape *to, Space space) {
    const pxl_desc *desc = &input->desc;
    const char *tags =
        FORMATTED(":matrix=%s:range=%s", space.matrix == PXL_MATRIX_709 ? "709" : "601",
                  space.range == PXL_RANGE_FULL ? "full" : "limited");
    const bool rgb = to->family == PXL_FAMILY_RGB;
    const bool same_colours = rgb || (space.matrix == desc->matrix && space.range == desc->range);
    const bool exact = same_colours && desc->chroma != PXL_CHROMA_LINEAR &&
                       only_repacks(shape_of(desc->format), to);
    Image expected = converted(input, to, space);
    require_result(FORMATTED("format=%s%s", to->name, rgb ? "" : tags), input, &expected, !exact);
}

static pxl_frame tagged_frame(const Shape *shape, Space space, Random *random) {
    pxl_desc desc = desc_of(shape->format, random_between(random, 1, 70), 1);
    desc.height = random_between(random, 1, 7);
    desc.matrix = space.matrix;
    desc.range = space.range;
    return frame_random(desc, random_next(random));
}

START_TEST(every_pair_of_formats_matrices_and_ranges) {
    Random random = {1};
    for (const Shape *from = shapes; from < shapes + SHAPE_COUNT; from++) {
        for (const Shape *to = shapes; to < shapes + SHAPE_COUNT; to++) {
            const size_t sources = from->family == PXL_FAMILY_RGB ? 1 : 4;
            const size_t targets = to->family == PXL_FAMILY_RGB ? 1 : 4;
            for (size_t i = 0; i < sources * targets; i++) {
                const bool rare = PX_MAX(from, to) >= shapes + COMMON_SHAPES;
                if ((TEST_EMULATED || rare) && sources * targets > 4 &&
                    random_between(&random, 0, 3) != 0)
                    continue;
                pxl_frame input = tagged_frame(from, spaces[i % sources], &random);
                check(&input, to, spaces[i / sources]);
                frame_free(&input);
            }
        }
    }
}
END_TEST

/* As in libjpeg, the interpolated chroma is rounded to 8 bits before the matrix. So the error is 1
 * for each of the two steps, and 2 from the formula that never rounds. */
static void check_linear_to_rgb(const pxl_frame *input, const Shape *to) {
    const char *stages = FORMATTED("format=%s", to->name);
    pxl_frame upsampled = run_chain("format=i444", input, NULL);
    Image expected = converted(&upsampled, to, spaces[0]);
    require_result(stages, input, &expected, 1);
    expected = converted(input, to, spaces[0]);
    require_result(stages, input, &expected, 2);
    frame_free(&upsampled);
}

START_TEST(linear_chroma_at_every_siting) {
    Random random = {2};
    for (const Shape *from = shapes; from < shapes + SHAPE_COUNT; from++) {
        for (uint32_t sitings = 0; sitings < 16 && from->cell_width == 2; sitings++) {
            const Space space = RANDOM_ITEM(&random, spaces);
            pxl_frame input = tagged_frame(from, space, &random);
            input.desc.chroma = PXL_CHROMA_LINEAR;
            input.desc.siting_x = (pxl_siting)(sitings % 4);
            input.desc.siting_y = (pxl_siting)(sitings / 4);
            check(&input, shape_of(PXL_FORMAT_I444), space);
            check(&input, shape_of(PXL_FORMAT_YUYV), space);
            check(&input, shape_of(PXL_FORMAT_NV12), RANDOM_ITEM(&random, spaces));
            check(&input, shape_of(PXL_FORMAT_I444), RANDOM_ITEM(&random, spaces));
            check_linear_to_rgb(&input, shape_of(sitings % 2 ? PXL_FORMAT_RGB24 : PXL_FORMAT_BGRA));
            frame_free(&input);
        }
    }
}
END_TEST

/* Every second and third component, under first ones that vary with them. */
START_TEST(the_whole_colour_cube) {
    const uint32_t layers = TEST_EMULATED || TEST_SANITISED ? 1 : 8;
    Image cube = image_new(PXL_FORMAT_I444, 256, 256 * layers);
    for (uint32_t i = 0; i < 65536 * layers; i++) {
        const uint32_t u = i % 256, v = i / 256 % 256, layer = i / 65536;
        cube.plane[0].samples[i] = (layer * 32 + u * 7 + v * 13) % 256;
        cube.plane[1].samples[i] = u;
        cube.plane[2].samples[i] = v;
    }
    for (size_t i = 0; i < 8; i++) {
        cube.format = i < 4 ? PXL_FORMAT_I444 : PXL_FORMAT_RGB24;
        pxl_frame input = frame_new(desc_of(cube.format, 256, 256 * layers));
        input.desc.matrix = spaces[i % 4].matrix;
        input.desc.range = spaces[i % 4].range;
        image_store(&cube, &input);
        check(&input, shape_of(i < 4 ? PXL_FORMAT_RGB24 : PXL_FORMAT_I444), spaces[i % 4]);
        frame_free(&input);
    }
    image_free(&cube);
}
END_TEST

START_TEST(untagged_frames_follow_the_defaults) {
    static const struct {
        pxl_format from, to;
        pxl_range read_as, written_as;
    } rows[] = {
        {PXL_FORMAT_YUYV, PXL_FORMAT_RGB24, PXL_RANGE_LIMITED, PXL_RANGE_FULL},
        {PXL_FORMAT_YUYV, PXL_FORMAT_GRAY, PXL_RANGE_LIMITED, PXL_RANGE_LIMITED},
        {PXL_FORMAT_GRAY, PXL_FORMAT_RGB24, PXL_RANGE_FULL, PXL_RANGE_FULL},
        {PXL_FORMAT_GRAY, PXL_FORMAT_NV12, PXL_RANGE_FULL, PXL_RANGE_FULL},
        {PXL_FORMAT_RGB24, PXL_FORMAT_NV12, PXL_RANGE_FULL, PXL_RANGE_LIMITED},
        {PXL_FORMAT_RGB24, PXL_FORMAT_GRAY, PXL_RANGE_FULL, PXL_RANGE_FULL},
    };
    for (size_t i = 0; i < PX_COUNT(rows); i++) {
        const Shape *to = shape_of(rows[i].to);
        pxl_frame input = frame_random(desc_of(rows[i].from, 34, 6), i), tagged = input;
        tagged.desc.range = rows[i].read_as;
        Image expected = converted(&tagged, to, (Space){PXL_MATRIX_601, rows[i].written_as});
        require_result(FORMATTED("format=%s", to->name), &input, &expected, 1);
        pxl_frame output = run_chain(FORMATTED("format=%s", to->name), &input, NULL);
        ck_assert_int_eq(output.desc.range, rows[i].written_as);
        frame_free(&output);
        frame_free(&input);
    }
}
END_TEST

/* What a JPEG output asks for. A detour through RGB would clip the colours outside its gamut. */
START_TEST(video_becomes_full_range_601_without_rgb) {
    const pxl_pipeline_options jpeg = {
        .accept = {{PXL_FORMAT_I420}, PXL_MATRIX_601, PXL_RANGE_FULL}};
    pxl_frame input = frame_random(desc_of(PXL_FORMAT_I420, 64, 8), 3);
    input.desc.matrix = PXL_MATRIX_709;
    input.data[0][0] = 16;
    input.data[0][1] = 235;
    input.data[1][0] = input.data[2][0] = 128;
    pxl_frame output = run_chain("", &input, &jpeg);
    ck_assert(output.data[0][0] == 0 && output.data[0][1] == 255 && output.data[1][0] == 128);
    Image expected = converted(&input, shape_of(PXL_FORMAT_I420), spaces[1]);
    require_result("", &output, &expected, 1);
}
END_TEST

/* The edge lies between luma samples 15 and 16, and is sampled as each siting says. */
START_TEST(a_colour_edge_stays_in_place) {
    static const uint8_t at_edge[][2] = {[PXL_SITING_START] = {40, 160},
                                         [PXL_SITING_CENTRE] = {40, 200},
                                         [PXL_SITING_END] = {80, 200}};
    for (pxl_siting siting = PXL_SITING_START; siting <= PXL_SITING_END; siting++) {
        pxl_frame input = frame_new(desc_of(PXL_FORMAT_I422, 32, 1));
        input.desc.siting_x = siting;
        memset(input.data[1], 40, 8);
        memset(input.data[1] + 8, 200, 8);
        memcpy(input.data[1] + 7, at_edge[siting], 2);
        pxl_frame output = run_chain_everywhere("format=i444:chroma=linear", &input);
        int sum = 0;
        for (size_t x = 0; x < 32; x++)
            sum += output.data[1][x];
        ck_assert_int_le(abs(sum - 16 * (40 + 200)), 2);
        ck_assert(output.data[1][15] < 120 && output.data[1][16] > 120);
    }
}
END_TEST

SUITE(every_pair_of_formats_matrices_and_ranges, linear_chroma_at_every_siting,
      the_whole_colour_cube, untagged_frames_follow_the_defaults,
      video_becomes_full_range_601_without_rgb, a_colour_edge_stays_in_place)
