/* Whose memory a frame is made in, and a hardware encoder behind a plain sink. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

enum { WIDTH = 328, HEIGHT = 200, STRIDE = 336, FRAMES = 20 };

static bool is_encoders_memory(const void *address) {
    FILE *maps = fopen("/proc/self/maps", "r");
    bool found = false;
    for (char line[512]; maps && fgets(line, sizeof line, maps);) {
        char *end = NULL;
        const uintmax_t first = strtoumax(line, &end, 16), last = strtoumax(end + 1, NULL, 16);
        found |= (uintptr_t)address >= first && (uintptr_t)address < last &&
                 strstr(line, "fake-encoder");
    }
    REQUIRE(maps && fclose(maps) == 0, "no maps");
    return found;
}

static pxl_status count_direct(void *count, const pxl_packet *input, const pxl_result *results) {
    (void)input;
    const pxl_frame *frame = results[0].frame;
    *(uint32_t *)count += is_encoders_memory(frame->data[0]) && frame->stride[0] == STRIDE;
    return PXL_OK;
}

static uint32_t run_job(const char *name, uint32_t threads) {
    static const char *const input = "test:scene";
    const pxl_job_output output = {name, "flip=h", {.encoder = "/dev/video9"}};
    uint32_t direct = 0;
    const pxl_job_options options = {&input,
                                     1,
                                     {PXL_FORMAT_YUYV, .width = WIDTH, .height = HEIGHT},
                                     .outputs = &output,
                                     .output_count = 1,
                                     .frames = FRAMES,
                                     .pipeline = {PXL_BACKEND_CPU, .threads = threads},
                                     .context = &direct,
                                     .frame_done = count_direct};
    pxl_job *job = NULL;
    REQUIRE_OK(pxl_job_create(&options, &job));
    REQUIRE_OK(pxl_job_run(job));
    pxl_job_destroy(job);
    return direct;
}

static void require_same_files(const char *one, const char *other) {
    size_t bytes = 0, other_bytes = 0;
    uint8_t *first = read_file(one, &bytes), *second = read_file(other, &other_bytes);
    REQUIRE(bytes > 0 && bytes == other_bytes && memcmp(first, second, bytes) == 0, "%s", other);
    free(first);
    free(second);
}

/* The encoder has no buffers before its first frame. With two, it has none to lend. */
START_TEST(the_pipeline_writes_into_the_encoders_buffers) {
    static const char *const cases[][2] = {{"a.h264", "coda"}, {"a.mjpg", "coda-jpeg"}};
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        const Path folder = temp_folder(), direct = path_in(&folder, cases[i][0]);
        const Path copied = path_in(&folder, FORMATTED("copied-%s", cases[i][0]));
        setenv("ENCODER_video9", FORMATTED("driver=%s memory=2", cases[i][1]), 1);
        ck_assert_uint_eq(run_job(copied.text, 4), 0);
        setenv("ENCODER_video9", FORMATTED("driver=%s", cases[i][1]), 1);
        for (uint32_t threads = 1; threads <= 8; threads *= 8) {
            ck_assert_uint_eq(run_job(direct.text, threads), FRAMES - 1);
            require_same_files(copied.text, direct.text);
        }
    }
}
END_TEST

static pxl_status write_frames(const char *path) {
    pxl_frame frame = frame_random(desc_of(PXL_FORMAT_NV12, 64, 48), 1);
    pxl_sink *sink = NULL;
    pxl_status status =
        pxl_sink_open(path, &(pxl_sink_options){.encoder = "/dev/video9", .gop = 2}, &sink);
    for (uint32_t i = 0; i < 5 && status == PXL_OK; i++)
        status = pxl_sink_write(sink, &frame);
    const pxl_status closed = pxl_sink_close(sink);
    frame_free(&frame);
    return status == PXL_OK ? closed : status;
}

static uint32_t count_nals(const uint8_t *data, size_t bytes, uint8_t type) {
    uint32_t count = 0;
    for (size_t i = 0; i + 3 < bytes; i++)
        count += memcmp(data + i, "\0\0\1", 3) == 0 && (data[i + 3] & 31) == type;
    return count;
}

/* The frames all have the timestamp 0. */
START_TEST(a_sink_encodes_and_drains_without_a_job) {
    setenv("ENCODER_video9", "driver=planes", 1);
    const Path folder = temp_folder();
    const Path path = path_in(&folder, "a.h264");
    REQUIRE_OK(write_frames(path.text));
    size_t bytes = 0;
    uint8_t *data = read_file(path.text, &bytes);
    ck_assert_uint_eq(count_nals(data, bytes, 7), 3);
    ck_assert_uint_eq(count_nals(data, bytes, 5), 3);
    ck_assert_uint_eq(count_nals(data, bytes, 1), 2);
    free(data);
}
END_TEST

SUITE(the_pipeline_writes_into_the_encoders_buffers, a_sink_encodes_and_drains_without_a_job)
