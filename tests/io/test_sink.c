/* Where frames go, and what is left after a failure. Each test works in a folder of its own. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kit.h"

#define STILL(pixel) LITERAL("P5\n1 1\n255\n" pixel)

static Path here;

static void enter_folder(void) {
    here = temp_folder();
    REQUIRE(chdir(here.text) == 0, "cannot enter %s", here.text);
}

static pxl_packet dot(char level) {
    pxl_packet packet = {.frame = frame_new(desc_of(PXL_FORMAT_GRAY, 1, 1))};
    packet.frame.data[0][0] = (uint8_t)level;
    return packet;
}

static pxl_status write_dot(pxl_sink *sink, char level) {
    const pxl_packet packet = dot(level);
    return pxl_sink_write_packet(sink, &packet);
}

static void write_dots(const char *name, const pxl_sink_options *options, const char *levels) {
    pxl_sink *sink = sink_for(name, options);
    for (; *levels != '\0'; levels++)
        REQUIRE_OK(write_dot(sink, *levels));
    REQUIRE_OK(pxl_sink_close(sink));
}

START_TEST(a_still_is_replaced_in_one_step) {
    write_file("a.pgm", "old", 3);
    ck_assert_int_eq(chmod("a.pgm", 0640), 0);
    const int reader = open("a.pgm", O_RDONLY);
    pxl_sink *sink = sink_for("a.pgm", NULL);
    require_file("a.pgm", LITERAL("old"));
    REQUIRE_OK(write_dot(sink, 'a'));
    require_file("a.pgm", STILL("a"));
    REQUIRE_OK(write_dot(sink, 'b'));
    pxl_sink_abandon(sink);
    require_file("a.pgm", STILL("b"));
    char seen[8] = "";
    ck_assert(read(reader, seen, sizeof seen) == 3 && strcmp(seen, "old") == 0);
    struct stat file;
    ck_assert(stat("a.pgm", &file) == 0 && (file.st_mode & 0777) == 0640);
    ck_assert_uint_eq(count_files(&here), 1);
}
END_TEST

START_TEST(a_stream_replaces_a_file_only_when_it_is_complete) {
    write_dots("none.raw", NULL, "");
    ck_assert_uint_eq(count_files(&here), 0);
    pxl_sink *sink = sink_for("a.raw", NULL);
    REQUIRE_OK(write_dot(sink, 'a'));
    require_file("a.raw", LITERAL("a"));
    pxl_sink_abandon(sink);
    sink = sink_for("a.raw", NULL);
    REQUIRE_OK(write_dot(sink, 'b'));
    require_file("a.raw", LITERAL("a"));
    pxl_sink_abandon(sink);
    write_dots("a.raw", NULL, "");
    require_file("a.raw", LITERAL("a"));
    write_dots("a.raw", NULL, "cd");
    require_file("a.raw", LITERAL("cd"));
    ck_assert_uint_eq(count_files(&here), 1);
}
END_TEST

/* A limit on file sizes stands in for the disk. Its signal would end this test. */
START_TEST(a_full_disk_leaves_only_whole_frames) {
    static const char *const names[] = {"old.pgm", "old.raw", "new.pgm", "new.raw"};
    write_file("old.pgm", "old", 3);
    write_file("old.raw", "old", 3);
    const bool still = _i % 2 == 0;
    const pxl_frame frame = frame_random(desc_of(PXL_FORMAT_GRAY, 256, still ? 512 : 256), 1);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000}), 0);
    pxl_sink *sink = sink_for(names[_i], NULL);
    if (!still)
        REQUIRE_OK(pxl_sink_write(sink, &frame));
    REQUIRE_FAILURE(pxl_sink_write(sink, &frame), PXL_ERROR_IO, names[_i]);
    REQUIRE_OK(pxl_sink_close(sink));
    require_file("old.pgm", LITERAL("old"));
    require_file("old.raw", LITERAL("old"));
    ck_assert_uint_eq(count_files(&here), _i == 3 ? 3 : 2);
    if (_i == 3)
        require_file("new.raw", pixels_of(&frame));

    sink = sink_for("/dev/full", NULL);
    REQUIRE_FAILURE(write_dot(sink, 'a'), PXL_ERROR_IO, "/dev/full: cannot write: No space left");
    pxl_sink_abandon(sink);
}
END_TEST

START_TEST(a_closed_pipe_sends_no_signal) {
    int ends[2];
    ck_assert(pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) == STDOUT_FILENO);
    close(ends[0]);
    (void)signal(SIGPIPE, SIG_DFL);
    pxl_sink *sink = sink_for("-", NULL);
    REQUIRE_FAILURE(write_dot(sink, 'a'), PXL_ERROR_CLOSED, "standard output");
    REQUIRE_OK(pxl_sink_close(sink));
    sigset_t blocked;
    ck_assert(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGPIPE));
}
END_TEST

START_TEST(standard_output_is_appended_to) {
    write_file("log", "old", 3);
    ck_assert_int_eq(dup2(open("log", O_WRONLY | O_APPEND), STDOUT_FILENO), STDOUT_FILENO);
    ck_assert_int_eq(symlink("/dev/stdout", "link"), 0);
    write_dots("/dev/stdout", NULL, "a");
    write_dots("/dev/fd/1", NULL, "b");
    write_dots("link", NULL, "c");
    write_dots("-", &(pxl_sink_options){PXL_SINK_PNM}, "de");
    require_file("log", JOIN(LITERAL("oldabc"), STILL("d"), STILL("e")));
}
END_TEST

START_TEST(a_fifo_stays_a_fifo) {
    ck_assert_int_eq(mkfifo("a.pgm", 0600), 0);
    pxl_sink *sink = sink_for("a.pgm", NULL);
    pxl_sink_cancel(sink);
    ck_assert_int_eq(write_dot(sink, 'a'), PXL_INTERRUPTED);
    pxl_sink_abandon(sink);
    const int reader = open("a.pgm", O_RDONLY | O_NONBLOCK);
    write_dots("a.pgm", NULL, "ab");
    uint8_t seen[64];
    const ssize_t count = read(reader, seen, sizeof seen);
    require_bytes(JOIN(STILL("a"), STILL("b")), (Bytes){seen, (size_t)count});

    const pxl_frame large = frame_new(desc_of(PXL_FORMAT_GRAY, 2048, 1024));
    sink = sink_for("a.pgm", NULL);
    pxl_sink_cancel(sink);
    REQUIRE_FAILURE(pxl_sink_write(sink, &large), PXL_INTERRUPTED, "stalled");
    pxl_sink_abandon(sink);
}
END_TEST

START_TEST(a_link_stays_a_link) {
    ck_assert_int_eq(
        mkdir("www", 0777) | symlink("now.pgm", "www/b.pgm") | symlink("www/b.pgm", "a.pgm"), 0);
    write_dots("a.pgm", NULL, "ab");
    require_file("www/now.pgm", STILL("b"));
    struct stat file;
    ck_assert(lstat("a.pgm", &file) == 0 && S_ISLNK(file.st_mode));
    ck_assert_int_eq(symlink("loop", "loop"), 0);
    pxl_sink *sink = NULL;
    ck_assert_int_eq(pxl_sink_open("loop", NULL, &sink), PXL_ERROR_IO);
}
END_TEST

START_TEST(a_frame_of_another_size_does_not_cost_the_earlier_ones) {
    write_file("a.raw", "old", 3);
    pxl_sink *sink = sink_for("a.raw", NULL);
    REQUIRE_OK(write_dot(sink, 'x'));
    pxl_frame wider = frame_new(desc_of(PXL_FORMAT_GRAY, 2, 1));
    REQUIRE_FAILURE(pxl_sink_write(sink, &wider), PXL_ERROR_DATA, "cannot change size");
    frame_free(&wider);
    REQUIRE_OK(pxl_sink_close(sink));
    uint8_t *written = read_file("a.raw", NULL);
    ck_assert_str_eq((const char *)written, "x");
    free(written);
}
END_TEST

START_TEST(frames_are_numbered) {
    write_dots("f%04d.pgm", NULL, "ab");
    require_file("f0001.pgm", STILL("a"));
    require_file("f0002.pgm", STILL("b"));
    write_dots("f{n:4}.pgm",
               &(pxl_sink_options){.numbering = PXL_NUMBER_FROM_START, .start_number = 9999}, "cd");
    require_file("f10000.pgm", STILL("d"));
    write_file("f77777.jpg", "", 0);
    write_dots("f%04d.pgm", &(pxl_sink_options){.numbering = PXL_NUMBER_NEXT}, "e");
    require_file("f10001.pgm", STILL("e"));
    write_dots("100%%_{n}.raw", &(pxl_sink_options){.numbering = PXL_NUMBER_FROM_START}, "fg");
    require_file("100%_0.raw", LITERAL("f"));
    require_file("100%_1.raw", LITERAL("g"));
    write_dots("%s%n%%{x}.raw", NULL, "hi");
    require_file("%s%n%%{x}.raw", LITERAL("hi"));
    write_dots("my%20dog.raw", NULL, "jk");
    require_file("my%20dog.raw", LITERAL("jk"));
    write_dots("a%%d.raw", NULL, "lm");
    require_file("a%d.raw", LITERAL("lm"));
    ck_assert_uint_eq(count_files(&here), 11);
}
END_TEST

START_TEST(names_come_from_inputs_and_dates) {
    ck_assert_int_eq(setenv("TZ", "EAST-2", 1), 0);
    pxl_sink *named = sink_for("{name}.raw", NULL);
    pxl_sink *dated = sink_for("%Y-%m/%d_%H%M%S_{n}.pgm", &(pxl_sink_options){.dated = true});
    static const char *const inputs[] = {"in/a.b.y4m", "in/a.b.y4m", "%d{n}%Y.jpg"};
    for (int64_t i = 0; i < 3; i++) {
        pxl_packet packet = dot((char)('a' + i));
        packet.name = inputs[i];
        packet.frame.wall_clock_ns = (1700000000 + i) * 1000000000;
        REQUIRE_OK(pxl_sink_write_packet(named, &packet));
        REQUIRE_OK(pxl_sink_write_packet(dated, &packet));
    }
    REQUIRE_OK(pxl_sink_close(named));
    REQUIRE_OK(pxl_sink_close(dated));
    require_file("a.b.raw", LITERAL("ab"));
    require_file("%d{n}%Y.raw", LITERAL("c"));
    require_file("2023-11/15_001322_3.pgm", STILL("c"));
}
END_TEST

/* Adds one to each of at most `limit` frames' first pixel. */
static pxl_status brighten(const char *input, const char *output, uint32_t limit) {
    pxl_source *source = NULL;
    pxl_sink *sink = NULL;
    REQUIRE_OK(pxl_source_open(input, NULL, &source));
    pxl_status status = pxl_sink_open(output, &(pxl_sink_options){.source = source}, &sink);
    pxl_packet packet;
    while (status == PXL_OK && limit-- > 0 && pxl_source_next(source, &packet) == PXL_OK) {
        packet.frame.data[0][0]++;
        status = pxl_sink_write_packet(sink, &packet);
        pxl_source_release(source, &packet);
    }
    if (status == PXL_OK)
        status = pxl_sink_close(sink);
    else
        pxl_sink_abandon(sink);
    pxl_source_close(source);
    return status;
}

START_TEST(an_output_that_is_an_input_loses_nothing) {
    write_dots("a.y4m", NULL, "ab");
    REQUIRE_OK(brighten("a.y4m", "./a.y4m", 2));
    const Bytes both = file_bytes("a.y4m");
    require_pixels(&read_good(both, NULL, 2).frame[1], LITERAL("c"));
    REQUIRE_FAILURE(brighten("a.y4m", "a.y4m", 1), PXL_ERROR_IO, "also an input");
    require_file("a.y4m", both);
    write_file("a.y4m", both.data, both.size - 1);
    REQUIRE_FAILURE(brighten("a.y4m", "a.y4m", 2), PXL_ERROR_IO, "also an input");
    require_file("a.y4m", (Bytes){both.data, both.size - 1});

    write_dots("f%d.pgm", NULL, "am");
    REQUIRE_OK(brighten("f*.pgm", "{name}.pgm", 2));
    REQUIRE_FAILURE(brighten("f*.pgm", "f1.pgm", 2), PXL_ERROR_USAGE, "also an input");
    write_dots("f0.pgm", NULL, "x");
    REQUIRE_FAILURE(brighten("f*.pgm", "f%d.pgm", 3), PXL_ERROR_IO, "f1.pgm: it is also an input");
    require_file("f1.pgm", STILL("b"));
    require_file("f2.pgm", STILL("n"));
    write_dots("f0.pnm", NULL, "y");
    REQUIRE_FAILURE(brighten("f*", "{name}.raw", 4), PXL_ERROR_USAGE, "the same {name}");
    ck_assert_uint_eq(count_files(&here), 5);
}
END_TEST

START_TEST(wrong_outputs_are_refused_at_once) {
    static const struct {
        const char *name, *words;
        pxl_status status;
        pxl_sink_options options;
    } cases[] = {
        {"a.gif", "cannot be written", PXL_ERROR_USAGE},
        {"a.ppm", "for JPEG", PXL_ERROR_USAGE, {.quality = 50}},
        {"a.jpg", "1 to 100", PXL_ERROR_USAGE, {.quality = 101}},
        {"a.jpg", "420, 422 or 444", PXL_ERROR_USAGE, {.subsampling = 411}},
        {"a.y4m", "for raw", PXL_ERROR_USAGE, {.stride = 64}},
        {"a.jpg", "needs a count", PXL_ERROR_USAGE, {.numbering = PXL_NUMBER_NEXT}},
        {"absent/a.jpg", "absent/a.jpg: cannot write in its folder", PXL_ERROR_IO},
        {"absent/%d.jpg", "No such file", PXL_ERROR_IO},
        {".", "folder", PXL_ERROR_IO},
    };
    pxl_sink *sink = NULL;
    for (size_t i = 0; i < PX_COUNT(cases); i++)
        REQUIRE_FAILURE(pxl_sink_open(cases[i].name, &cases[i].options, &sink), cases[i].status,
                        cases[i].words);
    pxl_sink_type type = PXL_SINK_DEFAULT;
    REQUIRE_FAILURE(pxl_sink_type_parse("multipat", &type), PXL_ERROR_USAGE, "'multipart'");
    sink = sink_for("a.ppm", NULL);
    REQUIRE_FAILURE(write_dot(sink, 'a'), PXL_ERROR_USAGE, "sink's accept");
    pxl_sink_abandon(sink);
    write_dots("null:", NULL, "ab");
    ck_assert_uint_eq(count_files(&here), 0);
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("sink");
    tcase_add_checked_fixture(tests, enter_folder, NULL);
    tcase_add_test(tests, a_still_is_replaced_in_one_step);
    tcase_add_test(tests, a_stream_replaces_a_file_only_when_it_is_complete);
    tcase_add_loop_test(tests, a_full_disk_leaves_only_whole_frames, 0, 4);
    tcase_add_test(tests, a_closed_pipe_sends_no_signal);
    tcase_add_test(tests, standard_output_is_appended_to);
    tcase_add_test(tests, a_fifo_stays_a_fifo);
    tcase_add_test(tests, a_link_stays_a_link);
    tcase_add_test(tests, a_frame_of_another_size_does_not_cost_the_earlier_ones);
    tcase_add_test(tests, frames_are_numbered);
    tcase_add_test(tests, names_come_from_inputs_and_dates);
    tcase_add_test(tests, an_output_that_is_an_input_loses_nothing);
    tcase_add_test(tests, wrong_outputs_are_refused_at_once);
    Suite *suite = suite_create("sink");
    suite_add_tcase(suite, tests);
    return suite;
}
