/* test:bars and test:scene. Pictures are painted once in the frames' format; a frame is copied
 * together from them. */
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "base/names.h"
#include "image/desc.h"
#include "io/read/paint.h"
#include "io/read/source.h"

enum {
    DEFAULT_WIDTH = 1280,
    DEFAULT_HEIGHT = 720,
    DEFAULT_FRAMES = 100,
    DEFAULT_RATE = 25,
    /* Moving by multiples of these keeps every format's groups and cells whole. */
    STEP_ACROSS = 4,
    STEP_DOWN = 2,
    WIDEST_TOWN = 2048
};

typedef struct TestSource {
    PxReader reader;
    pxl_source *source;
    pxl_desc desc;
    pxl_frame background; /* repeats across and down */
    pxl_frame chart;      /* zeroed where there is none */
    pxl_frame plain;      /* for MJPEG, as is the encoder */
    pxl_encoder *encoder;
    bool moving;
    uint64_t index;
    uint64_t lent_before; /* by earlier inputs */
} TestSource;

static size_t bytes_before(const pxl_desc *desc, uint32_t plane, uint32_t x) {
    return pxl_plane_row_bytes(&(pxl_desc){desc->format, x, 1}, plane);
}

static uint8_t *row_of(const pxl_frame *frame, uint32_t plane, uint32_t y) {
    return frame->data[plane] + (ptrdiff_t)y * frame->stride[plane];
}

static void draw_background(const pxl_frame *tile, const pxl_frame *frame, uint32_t plane,
                            uint32_t scroll) {
    const size_t period = pxl_plane_row_bytes(&tile->desc, plane);
    const size_t bytes = pxl_plane_row_bytes(&frame->desc, plane);
    const size_t first = bytes_before(&frame->desc, plane, scroll);
    const uint32_t tile_rows = pxl_plane_rows(&tile->desc, plane);
    const uint32_t rows = pxl_plane_rows(&frame->desc, plane);
    for (uint32_t y = 0; y < rows; y++) {
        for (size_t done = 0, from = first; done < bytes; from = 0) {
            const size_t count = PX_MIN(period - from, bytes - done);
            memcpy(row_of(frame, plane, y) + done, row_of(tile, plane, y % tile_rows) + from,
                   count);
            done += count;
        }
    }
}

/* To and fro between 0 and `room`, in multiples of `step`. */
static uint32_t bounce(uint64_t steps, uint32_t room, uint32_t step) {
    const uint64_t places = room / step;
    const uint64_t phase = places == 0 ? 0 : (steps + places / 3) % (2 * places);
    return (uint32_t)PX_MIN(phase, 2 * places - phase) * step;
}

static void draw(const TestSource *test, const pxl_frame *frame) {
    const pxl_desc *desc = &frame->desc, *chart = &test->chart.desc;
    const uint64_t scroll =
        test->moving ? test->index * STEP_ACROSS % test->background.desc.width : 0;
    const uint32_t x = bounce(test->index * 2, desc->width - chart->width, STEP_ACROSS);
    const uint32_t y = bounce(test->index * 2, desc->height - chart->height, STEP_DOWN);
    for (uint32_t plane = 0; plane < pxl_format_get(desc->format)->planes; plane++) {
        draw_background(&test->background, frame, plane, (uint32_t)scroll);
        const uint32_t top = pxl_plane_rows(&(pxl_desc){desc->format, 1, y}, plane);
        for (uint32_t row = 0; row < pxl_plane_rows(chart, plane); row++)
            memcpy(row_of(frame, plane, top + row) + bytes_before(desc, plane, x),
                   row_of(&test->chart, plane, row), pxl_plane_row_bytes(chart, plane));
    }
}

static pxl_status next(PxReader *reader, pxl_packet *packet) {
    TestSource *test = (TestSource *)reader;
    pxl_source *source = test->source;
    const uint64_t asked = source->options.test_frames;
    pxl_source_info info;
    pxl_source_get_info(source, &info);
    if (test->index == 0)
        test->lent_before = info.frames;
    if (asked != 0 ? info.frames - test->lent_before >= asked : test->index >= DEFAULT_FRAMES)
        return PXL_END;
    if (test->encoder) {
        draw(test, &test->plain);
        PX_TRY(pxl_encoder_run(test->encoder, &test->plain, packet));
        PX_TRY(px_buffer_grow(&source->loan->buffer, packet->jpeg_bytes));
        const void *jpeg = memcpy(source->loan->buffer.data, packet->jpeg, packet->jpeg_bytes);
        PX_TRY(pxl_packet_wrap_jpeg(packet, jpeg, packet->jpeg_bytes));
    } else {
        PX_TRY(px_source_frame(source, &test->desc, packet));
        draw(test, &packet->frame);
    }
    packet->rate = (pxl_ratio){DEFAULT_RATE, 1};
    packet->aspect = (pxl_ratio){1, 1};
    test->index++;
    return PXL_OK;
}

static void close_test(PxReader *reader) {
    TestSource *test = (TestSource *)reader;
    pxl_frame_free(&test->background);
    pxl_frame_free(&test->chart);
    pxl_frame_free(&test->plain);
    pxl_encoder_destroy(test->encoder);
    free(test);
}

static pxl_status paint(const TestSource *test, pxl_frame *frame, uint32_t width, uint32_t height,
                        PxPainter *painter) {
    pxl_desc desc = test->desc;
    desc.width = width;
    desc.height = height;
    PX_TRY(pxl_frame_alloc(frame, &desc));
    px_paint(frame, painter);
    return PXL_OK;
}

static pxl_status prepare(TestSource *test) {
    const pxl_source_options *options = &test->source->options;
    pxl_desc *desc = &test->desc;
    *desc = (pxl_desc){
        .format = options->format != PXL_FORMAT_NONE ? options->format : PXL_FORMAT_YUYV,
        .width = options->width != 0 ? options->width : DEFAULT_WIDTH,
        .height = options->height != 0 ? options->height : DEFAULT_HEIGHT,
        .matrix = options->matrix,
        .range = options->range,
        .shift = options->shift,
    };
    PX_TRY(px_desc_check(desc, options->max_pixels));
    if (options->mjpeg) {
        *desc = (pxl_desc){PXL_FORMAT_I422, desc->width, desc->height, .range = PXL_RANGE_FULL};
        PX_TRY(pxl_encoder_create(0, &test->encoder));
        PX_TRY(pxl_frame_alloc(&test->plain, desc));
    }
    if (!test->moving)
        return paint(test, &test->background, desc->width, STEP_DOWN, px_paint_bars);
    const uint32_t side = PX_MIN(desc->width, desc->height) / 4 / STEP_ACROSS * STEP_ACROSS;
    if (side > 0)
        PX_TRY(paint(test, &test->chart, side, side, px_paint_chart));
    const size_t town =
        px_round_up((size_t)px_clamp((int32_t)desc->width / 2, 16, WIDEST_TOWN), STEP_ACROSS);
    return paint(test, &test->background, (uint32_t)town, desc->height, px_paint_town);
}

pxl_status px_test_source_open(pxl_source *source, const char *name, PxReader **reader) {
    const bool moving = px_same_name(name, "test:scene");
    if (!moving && !px_same_name(name, "test:bars"))
        return px_fail(PXL_ERROR_USAGE, "the test sources are test:bars and test:scene");
    TestSource *test = calloc(1, sizeof *test);
    if (!test)
        return px_out_of_memory();
    const pxl_source_options *options = &source->options;
    test->reader = (PxReader){
        .kind = "test",
        .expected = options->test_frames ? options->test_frames + options->skip : DEFAULT_FRAMES,
        .next = next,
        .close = close_test,
    };
    test->source = source;
    test->moving = moving;
    const pxl_status status = prepare(test);
    if (status == PXL_OK)
        *reader = &test->reader;
    else
        close_test(&test->reader);
    return status;
}
