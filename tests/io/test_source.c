/* What all inputs share, and the test sources. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kit.h"

static void put(const Path *folder, const char *name, Bytes bytes) {
    write_file(path_in(folder, name).text, bytes.data, bytes.size);
}

START_TEST(globs_come_in_natural_order) {
    const Path folder = temp_folder();
    ck_assert_int_eq(chdir(folder.text), 0);
    ck_assert_int_eq(mkdir("day[1]", 0777) | mkdir("day2", 0777) | mkdir("day2/f0.pgm", 0777), 0);
    put(&folder, "day[1]/f10.pgm", LITERAL("P5 1 1 255 b"));
    put(&folder, "day[1]/f9.pgm", LITERAL("P5 1 1 255 a"));
    put(&folder, "day[1]/.f1.pgm", LITERAL("hidden"));
    put(&folder, "day2/f1.pgm", LITERAL("P5 2 1 255 cd"));
    const Reading all = read_named("day*/*.pgm", NULL);
    ck_assert_int_eq(all.status, PXL_END);
    ck_assert_uint_eq(all.info.inputs, 3);
    require_pixels(&all.frame[0], LITERAL("cd"));
    require_pixels(&all.frame[1], LITERAL("a"));
    require_pixels(&all.frame[2], LITERAL("b"));
    ck_assert_uint_eq(all.frame[2].sequence, 2);
    ck_assert_int_eq(all.frame[2].timestamp_ns, 80000000);
    ck_assert_uint_eq(read_named("day[1]/f9.pgm", NULL).count, 1);
    ck_assert_uint_eq(read_named("day[1]/f*", NULL).count, 2);
    require_refusal(read_named("*.jpg", NULL), PXL_ERROR_IO, "*.jpg: no file matches");
    require_refusal(read_named("%s%n\n.jpg", NULL), PXL_ERROR_IO, "%s%n?.jpg: No such file");
}
END_TEST

START_TEST(a_bad_file_does_not_end_the_list) {
    const Bytes jpeg = make_jpeg((Recipe){32, 32});
    const Path paths[] = {file_of("a", LITERAL("P5 1 1 255 a")), file_of("b", LITERAL("")),
                          file_of("c", JOIN({jpeg.data, jpeg.size - 50}, LITERAL("\xFF\xD9"))),
                          file_of("d", jpeg)};
    const char *names[] = {paths[0].text, paths[1].text, paths[2].text, paths[3].text};
    pxl_source *source = NULL;
    pxl_frame frame;
    REQUIRE_OK(pxl_source_open_list(names, PX_COUNT(names), NULL, &source));
    REQUIRE_OK(pxl_source_read(source, &frame));
    REQUIRE_FAILURE(pxl_source_read(source, &frame), PXL_ERROR_DATA, "/b: it is empty");
    REQUIRE_FAILURE(pxl_source_read(source, &frame), PXL_ERROR_DATA, "/c: the JPEG is cut short");
    REQUIRE_OK(pxl_source_read(source, &frame));
    ck_assert_uint_eq(frame.desc.width, 32);
    ck_assert_int_eq(pxl_source_read(source, &frame), PXL_END);
    ck_assert_int_eq(pxl_source_read(source, &frame), PXL_END);
    pxl_source_close(source);
}
END_TEST

START_TEST(skip_and_every_choose_frames) {
    pxl_source_options options = {PXL_FORMAT_GRAY, .width = 1, .height = 1,
                                  .rate = {30, 1}, .skip = 2,  .every_ns = 100000000};
    const Reading reading = read_good(LITERAL("abcdefghijkl"), &options, 4);
    for (uint8_t i = 0; i < 4; i++) {
        require_pixels(&reading.frame[i], repeated((uint8_t)('c' + 3 * i), 1));
        ck_assert_uint_eq(reading.frame[i].sequence, 2 + 3U * i);
    }
    ck_assert_uint_eq(reading.info.dropped, 0);
    options =
        (pxl_source_options){.width = 8, .height = 8, .every_ns = 1000000000, .test_frames = 6};
    ck_assert_uint_eq(read_named("test:bars", &options).frame[5].sequence, 125);
}
END_TEST

START_TEST(options_replace_tags) {
    const pxl_source_options options = {
        .matrix = PXL_MATRIX_709, .range = PXL_RANGE_LIMITED, .field = PXL_FIELD_SEQ_TOP};
    const pxl_desc desc = read_good(make_jpeg((Recipe){8, 8}), &options, 1).frame[0].desc;
    ck_assert(desc.matrix == options.matrix && desc.range == options.range &&
              desc.field == options.field);
}
END_TEST

typedef struct Loan {
    pxl_source *source;
    pxl_packet packet;
} Loan;

static void *give_back(void *context) {
    const Loan *loan = context;
    pxl_source_release(loan->source, &loan->packet);
    return NULL;
}

START_TEST(several_packets_are_held_at_once) {
    const pxl_source_options options = {PXL_FORMAT_GRAY, .width = 1, .height = 1, .max_held = 3};
    pxl_source *source = NULL;
    pxl_packet held[4];
    REQUIRE_OK(pxl_source_open(file_of("in", LITERAL("abcdefgh")).text, &options, &source));
    for (size_t i = 0; i < 3; i++)
        REQUIRE_OK(pxl_source_next(source, &held[i]));
    REQUIRE_FAILURE(pxl_source_next(source, &held[3]), PXL_ERROR_USAGE, "3 packets are held");
    pxl_source_release(source, &held[1]);
    Loan loan = {source, held[2]};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, give_back, &loan), 0);
    REQUIRE_OK(pxl_source_next(source, &held[3]));
    pthread_join(thread, NULL);
    require_pixels(&held[0].frame, LITERAL("a"));
    require_pixels(&held[3].frame, LITERAL("d"));
    ck_assert_ptr_eq(held[3].frame.data[0], held[1].frame.data[0]);
    pxl_source_close(source);
}
END_TEST

static pxl_source *_Atomic waiting;

static void cancel_on_signal(int number) {
    (void)number;
    pxl_source_cancel(waiting);
}

static void *cancel_soon(void *by_signal) {
    usleep(20000);
    if (by_signal)
        (void)raise(SIGUSR1);
    else
        pxl_source_cancel(waiting);
    return NULL;
}

START_TEST(a_wait_ends_by_cancelling_or_in_time) {
    const Path folder = temp_folder(), fifo = path_in(&folder, "fifo");
    ck_assert_int_eq(mkfifo(fifo.text, 0600), 0);
    require_refusal(read_named(fifo.text, &(pxl_source_options){.timeout_ns = 1000000}),
                    PXL_ERROR_TIMEOUT, "fifo: nothing arrived");
    pxl_source *source = NULL;
    REQUIRE_OK(pxl_source_open(fifo.text, NULL, &source));
    waiting = source;
    const struct sigaction action = {.sa_handler = cancel_on_signal, .sa_flags = SA_RESTART};
    ck_assert_int_eq(sigaction(SIGUSR1, &action, NULL), 0);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_soon, _i ? &thread : NULL), 0);
    pxl_frame frame;
    ck_assert_int_eq(pxl_source_read(source, &frame), PXL_INTERRUPTED);
    ck_assert_int_eq(pxl_source_read(source, &frame), PXL_INTERRUPTED);
    pthread_join(thread, NULL);
    pxl_source_close(source);
}
END_TEST

START_TEST(bars_have_their_colours_in_every_format) {
    static const uint32_t colours[] = {0xFFFFFF, 0xFFFF00, 0x00FFFF, 0x00FF00,
                                       0xFF00FF, 0xFF0000, 0x0000FF, 0x000000};
    static const uint8_t grays[] = {255, 226, 179, 150, 105, 76, 29, 0};
    for (pxl_format format = PXL_FORMAT_NONE; !format || pxl_format_get(format); format++) {
        const pxl_family family = format ? pxl_format_get(format)->family : PXL_FAMILY_YUV;
        if (family == PXL_FAMILY_TENSOR)
            continue;
        const pxl_source_options options = {
            format,
            .mjpeg = format == PXL_FORMAT_NONE,
            .width = 127,
            .height = 5,
            .test_frames = 1,
            .matrix = format % 2 && family == PXL_FAMILY_YUV ? PXL_MATRIX_709 : PXL_MATRIX_601};
        const Reading reading = read_named("test:bars", &options);
        REQUIRE(reading.count == 1, "%s", reading.reason);
        const pxl_frame rgb = run_chain(
            family == PXL_FAMILY_BAYER ? "demosaic=bilinear,format=rgb24" : "format=rgb24",
            &reading.frame[0], NULL);
        for (uint32_t i = 0; i < 8 * 3; i++) {
            const uint32_t bar = i / 3;
            const int expected = family == PXL_FAMILY_GRAY
                                     ? grays[bar]
                                     : (uint8_t)(colours[bar] >> (16 - i % 3 * 8));
            const int got = frame_row(&rgb, 0, 4)[(bar * 16 + 8) * 3 + i % 3];
            REQUIRE(abs(got - expected) <= (format ? 2 : 8), "format %d, bar %u: %d, not %d",
                    format, bar, got, expected);
        }
    }
}
END_TEST

START_TEST(the_scene_moves_and_is_the_same_everywhere) {
    static const uint32_t sizes[][2] = {{2, 2}, {7, 3}, {67, 41}};
    uint64_t all = 0;
    for (pxl_format format = PXL_FORMAT_GRAY; format < PXL_FORMAT_U8_NCHW; format++) {
        for (size_t i = 0; i < PX_COUNT(sizes); i++) {
            const pxl_source_options options = {format, .width = sizes[i][0], .height = sizes[i][1],
                                                .test_frames = 3};
            const Reading reading = read_named("test:scene", &options);
            REQUIRE(reading.count == 3, "%s", reading.reason);
            REQUIRE(i < 2 || pxl_frame_hash(&reading.frame[1]) != pxl_frame_hash(&reading.frame[2]),
                    "it stands still");
            all = all * 31 + pxl_frame_hash(&reading.frame[2]);
        }
    }
    ck_assert_msg(all == 0x64108F4CE904702CULL, "the hash is %#llx", (unsigned long long)all);
}
END_TEST

START_TEST(test_sources_have_the_promised_defaults) {
    const pxl_desc desc =
        read_named("test:bars", &(pxl_source_options){.test_frames = 1}).frame[0].desc;
    ck_assert(desc.format == PXL_FORMAT_YUYV && desc.width == 1280 && desc.height == 720);
    const Reading tiny = read_named("test:scene", &(pxl_source_options){.width = 1, .height = 1});
    ck_assert_uint_eq(tiny.count, 100);
    ck_assert_uint_eq(tiny.info.expected, 100);
    require_refusal(read_named("test:bar", NULL), PXL_ERROR_USAGE, "test:bars and test:scene");
}
END_TEST

START_TEST(a_running_stream_allocates_nothing) {
    const Path folder = temp_folder();
    pxl_source *source = NULL;
    REQUIRE_OK(pxl_source_open(
        "test:scene", &(pxl_source_options){PXL_FORMAT_I420, .width = 32, .height = 32}, &source));
    pxl_sink *sink = sink_for(path_in(&folder, "a.y4m").text, NULL);
    pxl_frame frame;
    for (uint32_t i = 0; pxl_source_read(source, &frame) == PXL_OK; i++) {
        REQUIRE_OK(pxl_sink_write(sink, &frame));
        if (i == 0)
            allocations_watch(0);
    }
    REQUIRE(allocations_stop().calls == 0, "writing allocates");
    REQUIRE_OK(pxl_sink_close(sink));
    pxl_source_close(source);
    REQUIRE_OK(pxl_source_open(path_in(&folder, "a.y4m").text, NULL, &source));
    REQUIRE_OK(pxl_source_read(source, &frame));
    allocations_watch(0);
    while (pxl_source_read(source, &frame) == PXL_OK)
        continue;
    REQUIRE(allocations_stop().calls == 0, "reading allocates");
    pxl_source_close(source);
}
END_TEST

static pxl_status copy_to_jpeg(void *folder) {
    const Path inputs = path_in(folder, "*.in"), output = path_in(folder, "{name}.jpg");
    const char *names[] = {"test:scene", inputs.text};
    const char *controls[] = {"gain=1"};
    const pxl_source_options options = {.width = 16,
                                        .height = 16,
                                        .test_frames = 1,
                                        .mjpeg = true,
                                        .camera = {.controls = controls, .control_count = 1}};
    pxl_source *source = NULL;
    pxl_sink *sink = NULL;
    pxl_status status = pxl_source_open_list(names, 2, &options, &source);
    if (status == PXL_OK)
        status = pxl_sink_open(output.text,
                               &(pxl_sink_options){.subsampling = 422, .source = source}, &sink);
    pxl_frame frame;
    while (status == PXL_OK && (status = pxl_source_read(source, &frame)) == PXL_OK)
        status = pxl_sink_write(sink, &frame);
    pxl_sink_abandon(sink);
    pxl_source_close(source);
    return status == PXL_END ? PXL_OK : status;
}

START_TEST(any_allocation_may_fail) {
    Path folder = temp_folder();
    put(&folder, "a.in",
        with_segment(make_jpeg((Recipe){16, 16, {0x21}}), 0xFE, repeated('x', 60000)));
    put(&folder, "b.in", LITERAL("P5 1 1 255 a"));
    ck_assert_uint_gt(fail_each_allocation(copy_to_jpeg, &folder), 20);
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("source");
    tcase_add_test(tests, globs_come_in_natural_order);
    tcase_add_test(tests, a_bad_file_does_not_end_the_list);
    tcase_add_test(tests, skip_and_every_choose_frames);
    tcase_add_test(tests, options_replace_tags);
    tcase_add_test(tests, several_packets_are_held_at_once);
    tcase_add_loop_test(tests, a_wait_ends_by_cancelling_or_in_time, 0, 2);
    tcase_add_test(tests, bars_have_their_colours_in_every_format);
    tcase_add_test(tests, the_scene_moves_and_is_the_same_everywhere);
    tcase_add_test(tests, test_sources_have_the_promised_defaults);
    tcase_add_test(tests, a_running_stream_allocates_nothing);
    tcase_add_test(tests, any_allocation_may_fail);
    Suite *suite = suite_create("source");
    suite_add_tcase(suite, tests);
    return suite;
}
