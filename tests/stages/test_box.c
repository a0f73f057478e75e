/* The box stage, sample by sample. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "samples.h"

enum { MOST_BOXES = 6, ROUNDS = TEST_EMULATED ? 6 : 40 };

typedef struct Box {
    int32_t width, height, x, y;
} Box;

typedef struct Boxes {
    Box box[MOST_BOXES];
    uint32_t count;
    int32_t line;
    char text[256];
} Boxes;

static Boxes any_boxes(Random *random, const pxl_desc *frame, int32_t line) {
    Boxes boxes = {.count = random_between(random, 0, MOST_BOXES), .line = line};
    const uint32_t out = line > 0 ? 8 : 0;
    for (Box *box = boxes.box; box < boxes.box + boxes.count; box++) {
        const uint32_t width = random_between(random, 1, frame->width);
        const uint32_t height = random_between(random, 1, frame->height);
        *box = (Box){(int32_t)width, (int32_t)height,
                     (int32_t)(random_between(random, 0, frame->width - width + 2 * out) - out),
                     (int32_t)(random_between(random, 0, frame->height - height + 2 * out) - out)};
        (void)sprintf(boxes.text + strlen(boxes.text), "%s%dx%d+%d%+d", box > boxes.box ? "/" : "",
                      box->width, box->height, box->x, box->y);
    }
    return boxes;
}

static bool covers_pixel(const Boxes *boxes, int32_t x, int32_t y) {
    for (const Box *box = boxes->box; box < boxes->box + boxes->count; box++) {
        const int32_t depth = PX_MIN(PX_MIN(x - box->x, box->x + box->width - 1 - x),
                                     PX_MIN(y - box->y, box->y + box->height - 1 - y));
        if (depth >= 0 && (boxes->line == 0 || depth < boxes->line))
            return true;
    }
    return false;
}

static bool covers_sample(const Boxes *boxes, const pxl_desc *frame, uint32_t component, int32_t x,
                          int32_t y) {
    const Cell cell = cell_of(frame, component, x, y);
    bool covered = false;
    for (int32_t row = cell.top; row < cell.bottom; row++)
        for (int32_t column = cell.left; column < cell.right; column++)
            covered |= covers_pixel(boxes, column, row);
    return covered;
}

START_TEST(every_sample_of_a_box_has_its_colour_and_no_other_changes) {
    Random random = {1};
    for (int round = 0; round < BYTE_FORMATS * ROUNDS; round++) {
        pxl_frame input = any_frame(&random, byte_format(round % BYTE_FORMATS), 90, 24);
        const Boxes boxes = any_boxes(&random, &input.desc, (int32_t)random_between(&random, 0, 2));
        const char *stages = FORMATTED("box=%s:color=e02060:line=%d", boxes.text, boxes.line);
        pxl_frame output = run_chain_everywhere(stages, &input);
        for (uint32_t c = 0; c < component_count(&input); c++) {
            const Component from = component_of(&input, c), to = component_of(&output, c);
            const double level = level_of(&input.desc, c, (double[]){0xe0, 0x20, 0x60});
            for (int32_t y = 0; y < to.height; y++)
                for (int32_t x = 0; x < to.width; x++)
                    REQUIRE(*sample_at(to, x, y) == (covers_sample(&boxes, &input.desc, c, x, y)
                                                         ? lround(level)
                                                         : *sample_at(from, x, y)),
                            "round %d, %s: component %u at %d, %d", round, stages, c, x, y);
        }
        frame_free(&output);
        frame_free(&input);
    }
}
END_TEST

/* Over the square that holds a sample, or the last whole one before it. */
static double mean_of_square(Component from, int32_t x, int32_t y, int32_t across, int32_t down) {
    across = PX_MIN(PX_MAX(across, 2), from.width);
    down = PX_MIN(PX_MAX(down, 2), from.height);
    const int32_t left = PX_MIN(x / across, from.width / across - 1) * across;
    const int32_t top = PX_MIN(y / down, from.height / down - 1) * down;
    double sum = 0;
    for (int32_t row = top; row < top + down; row++)
        for (int32_t column = left; column < left + across; column++)
            sum += *sample_at(from, column, row);
    return sum / (across * down);
}

START_TEST(a_pixelated_box_shows_the_means_of_whole_squares) {
    Random random = {2};
    for (int round = 0; round < BYTE_FORMATS * ROUNDS / 2; round++) {
        pxl_frame input = any_frame(&random, byte_format(round % BYTE_FORMATS), 90, 40);
        const pxl_format_info *info = pxl_format_get(input.desc.format);
        const Boxes boxes = any_boxes(&random, &input.desc, 0);
        const int32_t side = 2 * (int32_t)random_between(&random, 1, 10);
        const char *stages = FORMATTED("box=%s:pixelate=%d", boxes.text, side);
        pxl_frame output = run_chain_everywhere(stages, &input);
        for (uint32_t c = 0; c < component_count(&input); c++) {
            const Component from = component_of(&input, c), to = component_of(&output, c);
            const int32_t across = side >> (c > 0 ? info->chroma_shift_x : 0);
            const int32_t down = side >> (c > 0 ? info->chroma_shift_y : 0);
            for (int32_t y = 0; y < to.height; y++)
                for (int32_t x = 0; x < to.width; x++)
                    REQUIRE(covers_sample(&boxes, &input.desc, c, x, y)
                                ? fabs(*sample_at(to, x, y) -
                                       mean_of_square(from, x, y, across, down)) <= 1
                                : *sample_at(to, x, y) == *sample_at(from, x, y),
                            "round %d, %s: component %u at %d, %d", round, stages, c, x, y);
        }
        frame_free(&output);
        frame_free(&input);
    }
}
END_TEST

/* Changes every sample that a pixel of the boxes has a part in. In interlaced 4:2:0, chroma row r
 * belongs to two rows of one field. */
static void change_what_is_hidden(const pxl_frame *frame, const Boxes *boxes) {
    const pxl_format_info *info = pxl_format_get(frame->desc.format);
    for (uint32_t c = 0; c < component_count(frame); c++) {
        const Component own = component_of(frame, c);
        const uint32_t shift_x = c > 0 ? info->chroma_shift_x : 0;
        const uint32_t shift_y = c > 0 ? info->chroma_shift_y : 0;
        for (int32_t y = 0; y < (int32_t)frame->desc.height; y++) {
            const int32_t row = shift_y && frame->desc.field ? y / 4 * 2 + y % 2 : y >> shift_y;
            for (int32_t x = 0; x < (int32_t)frame->desc.width && row < own.height; x++)
                if (covers_pixel(boxes, x, y))
                    *sample_at(own, x >> shift_x, row) = (uint8_t)(x * 7 + y * 13 + 1);
        }
    }
}

START_TEST(nothing_under_a_mask_reaches_any_output) {
    static const char *const later[] = {"", ",format=rgb24:chroma=linear", ",deinterlace=blend",
                                        ",flip=h,format=nv12", ",format=rgb565"};
    Random random = {3};
    for (int round = 0; round < BYTE_FORMATS * ROUNDS / 2; round++) {
        pxl_frame input = any_frame(&random, byte_format(round % BYTE_FORMATS), 70, 24);
        input.desc.field = random_between(&random, 0, 1) ? PXL_FIELD_TOP : PXL_FIELD_NONE;
        const Boxes boxes = any_boxes(&random, &input.desc, 0);
        const char *stages = FORMATTED("box=%s%s", boxes.text, RANDOM_ITEM(&random, later));
        pxl_frame before = run_chain(stages, &input, NULL);
        change_what_is_hidden(&input, &boxes);
        pxl_frame after = run_chain(stages, &input, NULL);
        require_same_frames(&before, &after, stages);
        frame_free(&after);
        frame_free(&before);
        frame_free(&input);
    }
}
END_TEST

START_TEST(updates_change_the_number_of_boxes_and_allocate_nothing) {
    static const char *const lists[] = {"box=9x9+1+1", "box=", "box", "box=none",
                                        "box= 5 x 6 +7 +8 / 30X3+2+21/"};
    pxl_frame input = frame_random(desc_of(PXL_FORMAT_YUYV, 64, 32), 1);
    pxl_pipeline *pipeline = pipeline_for("box=4x4+0+0/5x5+9+9", input.desc, NULL);
    for (size_t i = 0; i < PX_COUNT(lists); i++) {
        allocations_watch(0);
        REQUIRE_OK(pxl_pipeline_update(pipeline, lists[i]));
        ck_assert_uint_eq(allocations_stop().calls, 0);
        pxl_frame got = run_pipeline(pipeline, &input), fresh = run_chain(lists[i], &input, NULL);
        require_same_frames(&fresh, &got, lists[i]);
        ck_assert_int_eq(pxl_frame_hash(&got) == pxl_frame_hash(&input), !strchr(lists[i], '+'));
        frame_free(&fresh);
        frame_free(&got);
    }
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
}
END_TEST

START_TEST(a_mask_that_would_miss_is_refused) {
    const pxl_desc frame = desc_of(PXL_FORMAT_NV12, 64, 32);
    require_refusal("box=8x8+0+0/8x8+57+0", frame, "8x8+57+0 reaches outside the 64x32 frame");
    require_refusal("box=8x8+0-1:pixelate=4", frame, "8x8+0-1 reaches outside");
    require_refusal("box=0x8+1+1", frame, "covers nothing");
    require_refusal("box=8x8+0+0/8x8", frame, "'8x8' is no box");
    require_refusal("box=8.5x8+0+0", frame, "whole pixels");
    require_refusal("box=8x8+0+99999999999", frame, "up to 32768");
    require_refusal("box=8x8+0+0:line=1:pixelate=4", frame, "two box stages");
    static char many[16 * 1024] = "box=";
    char *end = many + strlen(many);
    for (int i = 0; i < 1024; i++)
        end = stpcpy(end, "1x1+0+0/");
    REQUIRE_OK(pxl_stages_check(many));
    (void)stpcpy(end, "1x1+0+0");
    require_refusal(many, frame, "limit of 1024 boxes");
}
END_TEST

static pxl_status keep_hash(void *hash, const pxl_result *result) {
    *(uint64_t *)hash = pxl_frame_hash(result->frame);
    return PXL_OK;
}

START_TEST(outputs_with_different_boxes_share_no_mask) {
    uint64_t hashes[2];
    const pxl_job_output outputs[] = {
        {.stages = "box=8x8+0+0", .receive = keep_hash, .context = &hashes[0]},
        {.stages = "box=8x8+9+0", .receive = keep_hash, .context = &hashes[1]}};
    pxl_job *job = NULL;
    REQUIRE_OK(pxl_job_create(&(pxl_job_options){(const char *[]){"test:scene"},
                                                 1,
                                                 {.width = 64, .height = 32},
                                                 .outputs = outputs,
                                                 .output_count = 2,
                                                 .frames = 1},
                              &job));
    REQUIRE_OK(pxl_job_run(job));
    pxl_job_destroy(job);
    ck_assert_uint_ne(hashes[0], hashes[1]);
}
END_TEST

SUITE(every_sample_of_a_box_has_its_colour_and_no_other_changes,
      a_pixelated_box_shows_the_means_of_whole_squares, nothing_under_a_mask_reaches_any_output,
      updates_change_the_number_of_boxes_and_allocate_nothing, a_mask_that_would_miss_is_refused,
      outputs_with_different_boxes_share_no_mask)
