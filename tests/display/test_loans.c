/* Pipelines that write straight into a display's buffers. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/writer.h"
#include "support/support.h"

/* The stand-in pads a row of its screen to STRIDE bytes. A frame's own rows are shorter. */
enum { WIDTH = 24, HEIGHT = 12, STRIDE = 192, SCREEN_BYTES = 40 * 20 * 4, FRAMES = 30 };

static void plug_in(void) {
    REQUIRE(chdir(temp_folder().text) == 0 && setenv("FAKE_card0", "", 1) == 0, "no display");
}

static pxl_status count_direct(void *count, const pxl_packet *input, const pxl_result *results) {
    (void)input;
    *(uint32_t *)count += results[0].frame->stride[0] == STRIDE;
    return PXL_OK;
}

/* Gives what was shown. A job that hashes its frames reads them, so it is lent nothing. */
static uint8_t *show(uint32_t threads, bool hashes, uint32_t *direct) {
    plug_in();
    static const char *const input = "test:scene";
    const pxl_job_options options = {&input,
                                     1,
                                     {PXL_FORMAT_YUYV, .width = WIDTH, .height = HEIGHT},
                                     .outputs = &(pxl_job_output){"/dev/dri/card0", "flip=h"},
                                     .output_count = 1,
                                     .frames = FRAMES,
                                     .hashes = hashes,
                                     .pipeline = {PXL_BACKEND_CPU, .threads = threads},
                                     .context = direct,
                                     .frame_done = count_direct};
    pxl_job *job = NULL;
    *direct = 0;
    REQUIRE_OK(pxl_job_create(&options, &job));
    REQUIRE_OK(pxl_job_run(job));
    pxl_job_destroy(job);
    size_t bytes = 0;
    uint8_t *shown = read_file("shown.raw", &bytes);
    ck_assert_uint_eq(bytes, (size_t)FRAMES * SCREEN_BYTES);
    return shown;
}

/* Workers that run ahead of the screen find no loan, and their frames are copied. */
START_TEST(a_job_shows_the_same_with_loans) {
    uint32_t direct = 0;
    uint8_t *copied = show(1, true, &direct);
    ck_assert_uint_eq(direct, 0);
    for (uint32_t threads = 1; threads <= 4; threads *= 4) {
        uint8_t *lent = show(threads, false, &direct);
        ck_assert_uint_ge(direct, threads == 1 ? FRAMES : 2);
        ck_assert_mem_eq(lent, copied, (size_t)FRAMES * SCREEN_BYTES);
        free(lent);
    }
    free(copied);
}
END_TEST

START_TEST(loans_are_few_and_outlast_the_sink) {
    plug_in();
    pxl_sink *sink = NULL;
    REQUIRE_OK(pxl_sink_open("/dev/dri/card0", NULL, &sink));
    pxl_frame frame = {{PXL_FORMAT_BGRA, 41, HEIGHT}};
    ck_assert_ptr_null(px_sink_lend(sink, &frame));
    frame.desc.width = WIDTH;
    PxDeviceLoan *first = px_sink_lend(sink, &frame), *second = px_sink_lend(sink, &frame);
    ck_assert(first && second && !px_sink_lend(sink, &frame));
    px_repay(first);
    REQUIRE_OK(pxl_sink_close(sink));
    memset(frame.data[0], 1, WIDTH);
    px_repay(second);
}
END_TEST

SUITE(a_job_shows_the_same_with_loans, loans_are_few_and_outlast_the_sink)
