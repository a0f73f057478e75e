/* Y4M, raw and NumPy files. */
#include <fcntl.h>
#include <unistd.h>

#include "image/desc.h"
#include "kit.h"

static Bytes text(const char *letters) {
    return bytes_of(letters, strlen(letters));
}

static const struct {
    const char *tags, *pixels;
    pxl_desc desc;
} y4m[] = {
    {"", "abcdefghij", {PXL_FORMAT_I420, .siting_x = PXL_SITING_CENTRE}},
    {" C420jpeg XYSCSS=420JPEG", "abcdefghij", {PXL_FORMAT_I420, .siting_x = PXL_SITING_CENTRE}},
    {" C420mpeg2 Ip", "abcdefghij", {PXL_FORMAT_I420}},
    {" C420paldv Ib",
     "abcdefghij",
     {PXL_FORMAT_I420, .siting_y = PXL_SITING_START, .field = PXL_FIELD_BOTTOM}},
    {" C422 It XCOLORRANGE=FULL",
     "abcdefghijklmn",
     {PXL_FORMAT_I422, .range = PXL_RANGE_FULL, .field = PXL_FIELD_TOP}},
    {"  C444 Xwho=knows \r", "abcdefghijklmnopqr", {PXL_FORMAT_I444}},
    {" Cmono F0:0", "abcdef", {PXL_FORMAT_GRAY}},
    {" Cmono XCOLORRANGE=LIMITED", "abcdef", {PXL_FORMAT_GRAY, .range = PXL_RANGE_LIMITED}},
};

static void check_tags(size_t index) {
    const Bytes pixels = text(y4m[index].pixels);
    const Bytes file = JOIN(LITERAL("YUV4MPEG2 W3 H2"), text(y4m[index].tags), LITERAL("\nFRAME\n"),
                            pixels, LITERAL("FRAME Ip Xw=1 W9\n"), pixels);
    pxl_desc expected = y4m[index].desc;
    expected.width = 3;
    expected.height = 2;
    const pxl_frame frame = read_good(file, NULL, 2).frame[1];
    ck_assert(px_desc_equal(&expected, &frame.desc));
    require_pixels(&frame, pixels);
    const pxl_frame again = read_good(saved_as("a.y4m", &frame, NULL), NULL, 1).frame[0];
    ck_assert(px_desc_equal(&expected, &again.desc));
    require_pixels(&again, pixels);
}

START_TEST(y4m_tags_are_read_and_written) {
    for (size_t i = 0; i < PX_COUNT(y4m); i++)
        check_tags(i);
}
END_TEST

START_TEST(rate_and_aspect_pass_to_y4m_output) {
    const Bytes file = LITERAL("YUV4MPEG2 W1 H1 F30000:1001 Ip A128:117 C444 XCOLORRANGE=LIMITED\n"
                               "FRAME\nabcFRAME\ndef");
    const Path folder = temp_folder(), output = path_in(&folder, "out.y4m");
    pxl_source *source = NULL;
    REQUIRE_OK(pxl_source_open(file_of("in", file).text, NULL, &source));
    pxl_sink *sink = sink_for(output.text, NULL);
    for (pxl_packet packet; pxl_source_next(source, &packet) == PXL_OK;) {
        REQUIRE_OK(pxl_sink_write_packet(sink, &packet));
        pxl_source_release(source, &packet);
    }
    REQUIRE_OK(pxl_sink_close(sink));
    pxl_source_close(source);
    require_file(output.text, file);
    const Reading reading = read_good(file, NULL, 2);
    ck_assert_int_eq(reading.frame[1].timestamp_ns, 33366666);
    ck_assert_uint_eq(reading.info.expected, 2);
    read_good(JOIN(file, file), NULL, 4);
}
END_TEST

START_TEST(y4m_damage_and_limits_are_named) {
    const Bytes start =
        JOIN(LITERAL("YUV4MPEG2 W1 H1 Cmono X"), repeated('x', PXL_MAX_HEADER_BYTES - 24));
    read_good(JOIN(start, LITERAL("\nFRAME\na")), NULL, 1);
    require_refusal(read_bytes(JOIN(start, LITERAL("x\nFRAME\na")), NULL), PXL_ERROR_LIMIT,
                    "64 KiB");
    static const char *const cases[][2] = {
        {"W1 H1 C420p17\n", "C420p17 is not supported"},
        {"W1\n", "no height"},
        {"W1 H-1\n", "'H-1' is no size"},
        {"W1 H1", "cut short"},
        {"W1 H1\n", "no frame"},
        {"W1 H1\nFRAME\nab", "expected 3 bytes, found 2"},
        {"W1 H1\nFRAME\nabcdFRAME\nabcd", "frame 2 lacks its FRAME line"},
        {"W16000 H16000\nFRAME\na", "cut short"},
    };
    allocations_watch(0);
    for (size_t i = 0; i < PX_COUNT(cases); i++)
        require_refusal(read_bytes(JOIN(LITERAL("YUV4MPEG2 "), text(cases[i][0])), NULL),
                        PXL_ERROR_DATA, cases[i][1]);
    require_refusal(read_bytes(LITERAL("YUV4MPEG2 W4294967297 H1\n"), NULL), PXL_ERROR_LIMIT,
                    "32768");
    require_refusal(read_bytes(LITERAL("YUV4MPEG2 W32768 H32768\n"), NULL), PXL_ERROR_LIMIT,
                    "--max-pixels");
    REQUIRE(allocations_stop().bytes < 2 << 20, "memory was taken");
}
END_TEST

START_TEST(raw_planes_may_be_padded) {
    const pxl_frame frame =
        frame_random(desc_of(_i == 0 ? PXL_FORMAT_I420 : PXL_FORMAT_NV12, 1944, 10), 1);
    const Bytes file = repeated(0, (size_t)1952 * 16 * 3 / 2);
    const size_t chroma_stride = _i == 0 ? 976 : 1952, chroma_bytes = _i == 0 ? 972 : 1944;
    for (uint32_t y = 0; y < 10; y++) {
        memcpy(file.data + (size_t)y * 1952, frame_row(&frame, 0, y), 1944);
        for (uint32_t plane = 1; plane < (_i == 0 ? 3U : 2U); plane++)
            memcpy(file.data + (size_t)1952 * 16 + ((plane - 1) * 8 + y / 2) * chroma_stride,
                   frame_row(&frame, plane, y / 2), chroma_bytes);
    }
    require_bytes(file, saved_as("a.raw", &frame, &(pxl_sink_options){.stride = 1952, .rows = 16}));
    const pxl_source_options options = {frame.desc.format, .width = 1944, .height = 10,
                                        .stride = 1952,    .rows = 16,    .offset = 6};
    const Reading reading = read_good(JOIN(LITERAL("header"), file, file), &options, 2);
    require_same_frames(&frame, &reading.frame[1], "padded");
    ck_assert_uint_eq(reading.info.expected, 2);
}
END_TEST

START_TEST(every_format_goes_through_a_raw_file) {
    for (pxl_format format = PXL_FORMAT_GRAY; pxl_format_get(format); format++) {
        if (pxl_format_get(format)->family == PXL_FAMILY_TENSOR)
            continue;
        const pxl_frame frame =
            frame_guarded(desc_of(format, 7, 3), (Layout){3, .bottom_up = true});
        frame_fill_random(&frame, format);
        const Path path = file_of("a.raw", LITERAL(""));
        pxl_sink *sink = sink_for(path.text, NULL);
        REQUIRE_OK(pxl_sink_write(sink, &frame));
        REQUIRE_OK(pxl_sink_close(sink));
        require_file(path.text, pixels_of(&frame));
        const Reading reading =
            read_named(path.text, &(pxl_source_options){format, .width = 7, .height = 3});
        require_same_frames(&frame, &reading.frame[0], pxl_format_get(format)->name);
    }
}
END_TEST

START_TEST(a_partial_raw_frame_fails_after_the_whole_ones) {
    const pxl_source_options options = {PXL_FORMAT_GRAY, .width = 2, .height = 2};
    const Bytes file = LITERAL("\xFF\xD8\xFF\xE0"
                               "efghij");
    const Reading reading = _i == 0 ? read_bytes(file, &options) : read_piped(file, 3, &options);
    ck_assert_uint_eq(reading.count, 2);
    require_refusal(reading, PXL_ERROR_DATA, "frame 3 is cut short: expected 4 bytes, found 2");
}
END_TEST

START_TEST(raw_options_are_checked) {
    const Bytes file = LITERAL("abcd");
    require_refusal(read_bytes(file, &(pxl_source_options){PXL_FORMAT_GRAY}), PXL_ERROR_USAGE,
                    "--in-size");
    require_refusal(read_bytes(file, &(pxl_source_options){.width = 2, .height = 2}),
                    PXL_ERROR_USAGE, "--in-format");
    pxl_source_options options = {PXL_FORMAT_GRAY, .width = 2, .height = 2, .stride = 1};
    require_refusal(read_bytes(file, &options), PXL_ERROR_USAGE, "stride");
    options.stride = SIZE_MAX / 2;
    require_refusal(read_bytes(file, &options), PXL_ERROR_LIMIT, "address limit");
    options.stride = 0;
    options.offset = UINT64_MAX;
    require_refusal(read_bytes(file, &options), PXL_ERROR_DATA, "ends after 4 bytes");
    options.width = 40000;
    require_refusal(read_bytes(file, &options), PXL_ERROR_LIMIT, "32768");
}
END_TEST

/* The file is sparse. */
START_TEST(a_stream_may_pass_four_gibibytes) {
    const uint64_t far = (5ULL << 30) + 3;
    const Path path = file_of("long.raw", LITERAL(""));
    const int fd = open(path.text, O_WRONLY);
    ck_assert_int_eq(pwrite(fd, "abcd", 4, (off_t)far), 4);
    close(fd);
    pxl_source_options options = {PXL_FORMAT_GRAY, .width = 1, .height = 1, .offset = far};
    const Reading reading = read_named(path.text, &options);
    ck_assert_uint_eq(reading.count, 4);
    require_pixels(&reading.frame[3], LITERAL("d"));

    options.offset = 0;
    pxl_source *source = NULL;
    pxl_frame frame;
    pxl_source_info info;
    REQUIRE_OK(pxl_source_open(path.text, &options, &source));
    REQUIRE_OK(pxl_source_read(source, &frame));
    pxl_source_get_info(source, &info);
    ck_assert(info.expected == far + 4);
    pxl_source_close(source);
}
END_TEST

START_TEST(a_tag_that_is_lost_is_noted_once) {
    static const struct {
        const char *name, *words;
        pxl_desc desc;
    } cases[] = {
        {"a.raw", "format=nv12:range=limited", {PXL_FORMAT_NV12, 2, 2, .range = PXL_RANGE_FULL}},
        {"a.raw", "format=gray:range=full", {PXL_FORMAT_GRAY, 2, 2, .range = PXL_RANGE_LIMITED}},
        {"a.y4m",
         "format=i420:matrix=601 ",
         {PXL_FORMAT_I420, 2, 2, PXL_MATRIX_709, PXL_RANGE_FULL}},
        {"a.y4m", "", {PXL_FORMAT_I420, 2, 2, .range = PXL_RANGE_FULL}},
        {"a.raw", "", {PXL_FORMAT_YUYV, 2, 2}},
        {"a.raw", "", {PXL_FORMAT_RGB24, 2, 2, PXL_MATRIX_709, PXL_RANGE_LIMITED}},
    };
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        Notes notes = {0};
        const Path folder = temp_folder();
        pxl_sink *sink = sink_for(path_in(&folder, cases[i].name).text,
                                  &(pxl_sink_options){.note = keep_note, .note_context = &notes});
        const pxl_frame frame = frame_random(cases[i].desc, 1);
        REQUIRE_OK(pxl_sink_write(sink, &frame));
        REQUIRE_OK(pxl_sink_write(sink, &frame));
        REQUIRE_OK(pxl_sink_close(sink));
        ck_assert_uint_eq(notes.count, cases[i].words[0] != '\0');
        ck_assert_msg(strstr(notes.last, cases[i].words), "%s", notes.last);
    }
}
END_TEST

START_TEST(npy_counts_its_frames) {
    static const struct {
        pxl_format format;
        const char *type, *shape;
    } cases[] = {
        {PXL_FORMAT_F32_NCHW, "<f4", "3, 2, 5"},      {PXL_FORMAT_I8_NHWC, "|i1", "2, 5, 3"},
        {PXL_FORMAT_F32_NHWC, "<f4", "2, 5, 3"},      {PXL_FORMAT_GRAY12, "<u2", "2, 5"},
        {PXL_FORMAT_BGRA, "|u1", "2, 5, 4"},          {PXL_FORMAT_I8_NCHW_GRAY, "|i1", "1, 2, 5"},
        {PXL_FORMAT_F32_NHWC_GRAY, "<f4", "2, 5, 1"},
    };
    const Path folder = temp_folder(), path = path_in(&folder, "a.npy");
    const pxl_frame frame = frame_random(desc_of(cases[_i].format, 5, 2), 1);
    pxl_sink *sink = sink_for(path.text, NULL);
    REQUIRE_OK(pxl_sink_write(sink, &frame));
    REQUIRE_OK(pxl_sink_write(sink, &frame));
    REQUIRE_OK(pxl_sink_close(sink));
    const Bytes header = JOIN(LITERAL("\x93NUMPY\1\0\166\0{'descr': '"), text(cases[_i].type),
                              LITERAL("', 'fortran_order': False, 'shape': (2, "),
                              text(cases[_i].shape), LITERAL("), }"));
    require_file(path.text, JOIN(header, repeated(' ', 127 - header.size), LITERAL("\n"),
                                 pixels_of(&frame), pixels_of(&frame)));
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("planes");
    tcase_add_test(tests, y4m_tags_are_read_and_written);
    tcase_add_test(tests, rate_and_aspect_pass_to_y4m_output);
    tcase_add_test(tests, y4m_damage_and_limits_are_named);
    tcase_add_loop_test(tests, raw_planes_may_be_padded, 0, 2);
    tcase_add_test(tests, every_format_goes_through_a_raw_file);
    tcase_add_loop_test(tests, a_partial_raw_frame_fails_after_the_whole_ones, 0, 2);
    tcase_add_test(tests, raw_options_are_checked);
    tcase_add_test(tests, a_stream_may_pass_four_gibibytes);
    tcase_add_test(tests, a_tag_that_is_lost_is_noted_once);
    tcase_add_loop_test(tests, npy_counts_its_frames, 0, 7);
    Suite *suite = suite_create("planes");
    suite_add_tcase(suite, tests);
    return suite;
}
