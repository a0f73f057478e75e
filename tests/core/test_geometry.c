/* Crop, rotate, flip and EXIF orientation against plain index arithmetic, and their mappings. */
#include <math.h>

#include "core/image.h"

/* Output pixel (x, y) comes from (left + x, top + y), counted along the input's axes as given. */
typedef struct Move {
    bool transposed, from_right, from_bottom;
    uint32_t left, top, width, height; /* a width of 0 takes the whole frame */
} Move;

static void source_of(Move move, const pxl_desc *in, uint32_t x, uint32_t y, uint32_t source[2]) {
    const uint32_t across = move.left + (move.transposed ? y : x);
    const uint32_t down = move.top + (move.transposed ? x : y);
    source[0] = move.from_right ? in->width - 1 - across : across;
    source[1] = move.from_bottom ? in->height - 1 - down : down;
}

/* Where the chroma grid maps onto itself, repeating and averaging give the samples back. */
static Image moved(const pxl_frame *input, Move move, pxl_format format) {
    const pxl_desc *in = &input->desc;
    const Shape *from = shape_of(in->format), *to = shape_of(format);
    Image image = image_of(input);
    image.format = format;
    for (uint32_t c = 0; c < image.count; c++) {
        Plane *plane = &image.plane[c];
        if (c > 0)
            plane_replace(plane,
                          chroma_upsampled(plane, in, from->cell_width > 1, from->cell_height > 1));
        const Plane out = plane_new(move.width, move.height);
        for (uint32_t i = 0, source[2]; i < out.width * out.height; i++) {
            source_of(move, in, i % out.width, i / out.width, source);
            out.samples[i] = *at(plane, source[0], source[1]);
        }
        plane_replace(plane, out);
        if (c > 0)
            plane_replace(plane, chroma_averaged(plane, to->cell_width > 1, to->cell_height > 1));
    }
    return image;
}

static void check_mapping(const char *stages, const pxl_desc *in, Move move) {
    pxl_pipeline *pipeline = pipeline_for(stages, *in, NULL);
    const pxl_mapping back = pxl_mapping_invert(pxl_pipeline_mapping(pipeline));
    for (uint32_t corner = 0, source[2]; corner < 4; corner++) {
        const uint32_t x = corner % 2 * (move.width - 1), y = corner / 2 * (move.height - 1);
        double u = x + 0.5, v = y + 0.5;
        pxl_mapping_apply(back, &u, &v);
        source_of(move, in, x, y, source);
        REQUIRE(fabs(u - source[0] - 0.5) + fabs(v - source[1] - 0.5) < 1e-9,
                "'%s': %u,%u maps back to %g,%g", stages, x, y, u, v);
    }
    pxl_pipeline_destroy(pipeline);
}

static void check(const char *stages, const pxl_frame *input, Move move) {
    const pxl_desc *in = &input->desc;
    if (move.width == 0) {
        move.width = move.transposed ? in->height : in->width;
        move.height = move.transposed ? in->width : in->height;
    }
    Image expected = moved(input, move, in->format);
    require_result(stages, input, &expected, 0);
    if (shape_of(in->format)->cell_width > 1) { /* nothing is averaged unless the output needs it */
        expected = moved(input, move, PXL_FORMAT_I444);
        require_result(FORMATTED("%s%sformat=i444", stages, *stages ? "," : ""), input, &expected,
                       0);
    }
    if (in->orientation == 0)
        check_mapping(stages, in, move);
}

static void for_each_frame(void (*run)(pxl_frame *input, Random *random)) {
    static const uint32_t sizes[][2] = {{1, 1}, {7, 1}, {2, 5}, {66, 34}, {37, 18}, {35, 33}};
    Random random = {4};
    for (const Shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++) {
        for (size_t i = 0; i < PX_COUNT(sizes); i++) {
            if (TEST_EMULATED && random_between(&random, 0, 1) != 0)
                continue;
            pxl_frame input = frame_random(desc_of(shape->format, sizes[i][0], sizes[i][1]), i);
            run(&input, &random);
            frame_free(&input);
        }
    }
}

static void turn_and_flip(pxl_frame *input, Random *random) {
    (void)random;
    check("flip=h", input, (Move){.from_right = true});
    check("flip=v", input, (Move){.from_bottom = true});
    check("rotate=90", input, (Move){.transposed = true, .from_bottom = true});
    check("rotate=180", input, (Move){.from_right = true, .from_bottom = true});
    check("rotate=270", input, (Move){.transposed = true, .from_right = true});
    check("rotate=90,flip=h,rotate=90,flip=h", input, (Move){0});
}

START_TEST(turns_and_flips) {
    for_each_frame(turn_and_flip);
}
END_TEST

/* EXIF names the sides of the upright picture that the stored row 0 and column 0 show. */
static void orient(pxl_frame *input, Random *random) {
    enum { TOP, BOTTOM, LEFT, RIGHT };
    static const int sides[8][2] = {{TOP, LEFT}, {TOP, RIGHT}, {BOTTOM, RIGHT}, {BOTTOM, LEFT},
                                    {LEFT, TOP}, {RIGHT, TOP}, {RIGHT, BOTTOM}, {LEFT, BOTTOM}};
    (void)random;
    for (uint32_t i = 0; i < 8; i++) {
        const int row = sides[i][0], column = sides[i][1];
        input->desc.orientation = i + 1;
        check("", input,
              (Move){.transposed = row >= LEFT,
                     .from_right = column == RIGHT || column == BOTTOM,
                     .from_bottom = row == RIGHT || row == BOTTOM});
    }
}

START_TEST(orientations) {
    for_each_frame(orient);
}
END_TEST

static void crop(pxl_frame *input, Random *random) {
    const pxl_desc *in = &input->desc;
    for (uint32_t i = 0; i < 8; i++) {
        Move move = {.width = random_between(random, 1, in->width)};
        move.height = random_between(random, 1, in->height);
        move.left = random_between(random, 0, in->width - move.width);
        move.top = random_between(random, 0, in->height - move.height);
        check(FORMATTED("crop=%ux%u+%u+%u", move.width, move.height, move.left, move.top), input,
              move);
    }
}

START_TEST(crops) {
    for_each_frame(crop);
}
END_TEST

START_TEST(a_crop_without_a_corner_is_centred) {
    const pxl_frame input = frame_random(desc_of(PXL_FORMAT_NV12, 20, 11), 5);
    check("crop=6x4", &input, (Move){.left = 7, .top = 3, .width = 6, .height = 4});
}
END_TEST

/* This holds only if each move carries the siting along and an odd crop sees its surroundings. */
START_TEST(moves_commute_with_linear_upsampling) {
    static const char *const moves[] = {"flip=h",     "flip=v",        "rotate=90",
                                        "rotate=270", "crop=11x7+3+5", "crop=10x6+1+0"};
    for (uint32_t i = 0; i < 2 * 9 * PX_COUNT(moves); i++) {
        pxl_frame input =
            frame_random(desc_of(i % 2 ? PXL_FORMAT_NV12 : PXL_FORMAT_YUYV, 22, 14), i);
        input.desc.chroma = PXL_CHROMA_LINEAR;
        input.desc.siting_x = (pxl_siting)(1 + i / 2 % 3);
        input.desc.siting_y = (pxl_siting)(1 + i / 6 % 3);
        pxl_frame first = run_chain(FORMATTED("format=i444,%s", moves[i / 18]), &input, NULL);
        Image expected = image_of(&first);
        require_result(FORMATTED("%s,format=i444", moves[i / 18]), &input, &expected, 1);
        frame_free(&first);
        frame_free(&input);
    }
}
END_TEST

SUITE(turns_and_flips, orientations, crops, a_crop_without_a_corner_is_centred,
      moves_commute_with_linear_upsampling)
