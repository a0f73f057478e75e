/* Finding the frames of a stream, and forwarding them. */
#include <stdio.h>
#include <unistd.h>

#include "kit.h"

#define END_MARKER LITERAL("\xFF\xD9")

static Bytes picture(uint32_t seed) {
    return make_jpeg((Recipe){32, 16, {0x21}, .seed = seed});
}

static void require_picture(Bytes jpeg, const pxl_frame *got) {
    require_same_frames(&read_bytes(jpeg, NULL).frame[0], got, "picture");
}

static void require_one_quiet_frame(Bytes file, Bytes like) {
    const Reading reading = read_good(file, NULL, 1);
    ck_assert_uint_eq(reading.notes.count + reading.info.dropped, 0);
    require_picture(like, &reading.frame[0]);
}

/* What a sink with no options makes of a file without decoding it. */
static Bytes forwarded(Bytes file, const char *name, pxl_sink_type type) {
    const Path input = file_of("in.mjpg", file), folder = temp_folder();
    const Path output = path_in(&folder, name);
    pxl_source *source = NULL;
    REQUIRE_OK(pxl_source_open(input.text, NULL, &source));
    pxl_sink *sink = sink_for(output.text, &(pxl_sink_options){.type = type});
    for (pxl_packet packet; pxl_source_next(source, &packet) == PXL_OK;) {
        ck_assert(pxl_sink_forwards(sink, &packet));
        REQUIRE_OK(pxl_sink_write_packet(sink, &packet));
        pxl_source_release(source, &packet);
    }
    REQUIRE_OK(pxl_sink_close(sink));
    pxl_source_close(source);
    return file_bytes(output.text);
}

START_TEST(missing_huffman_tables_are_the_standard_ones) {
    const Bytes whole = picture(1), bare = without_segments(whole, 0xC4);
    const Bytes own_tables = make_jpeg((Recipe){32, 16, .optimised = true});
    require_picture(whole, &read_good(JOIN(own_tables, bare), NULL, 2).frame[1]);

    /* libjpeg writes the same four tables, in a segment each. */
    Bytes tables = LITERAL("\xFF\xC4\x01\xA2");
    for (size_t at = find_marker(whole, 0xC4); whole.data[at + 1] == 0xC4;) {
        tables = JOIN(tables, {whole.data + at + 4, whole.data[at + 3] - 2U});
        at += 2U + whole.data[at + 3];
    }
    require_bytes(spliced(bare, find_marker(bare, 0xDA), 0, tables),
                  forwarded(bare, "out.jpg", PXL_SINK_DEFAULT));
    const Bytes arithmetic = make_jpeg((Recipe){8, 8, .arithmetic = true});
    require_bytes(JOIN(whole, arithmetic),
                  forwarded(JOIN(whole, arithmetic), "out.mjpg", PXL_SINK_DEFAULT));
}
END_TEST

START_TEST(a_frame_ends_at_its_first_end_marker) {
    const Bytes jpeg = picture(1), old = picture(2);
    const Bytes stale =
        JOIN(jpeg, {old.data + old.size - 90, 90}, repeated(0, 99), END_MARKER, repeated(0xFF, 9));
    require_one_quiet_frame(stale, jpeg);
    require_bytes(JOIN(jpeg, jpeg), forwarded(JOIN(stale, stale), "out.mjpg", PXL_SINK_DEFAULT));
    pxl_packet packet;
    REQUIRE_OK(pxl_packet_wrap_jpeg(&packet, stale.data, stale.size));
    ck_assert_uint_eq(packet.jpeg_bytes, jpeg.size);
}
END_TEST

START_TEST(a_thumbnail_is_no_frame) {
    const Bytes jpeg = picture(1), thumbnail = make_jpeg((Recipe){8, 8});
    const Bytes photo = with_exif(jpeg, 1, true, thumbnail);
    require_one_quiet_frame(photo, jpeg);
    require_one_quiet_frame(with_segment(jpeg, 0xFE, thumbnail), jpeg);
    require_one_quiet_frame(with_segment(jpeg, 0xE2, (Bytes){thumbnail.data, 100}), jpeg);
    for (size_t cut = 700; cut < photo.size; cut += 29) {
        const Reading reading = read_bytes((Bytes){photo.data, cut}, NULL);
        require_refusal(reading, PXL_ERROR_DATA, "cut short");
        ck_assert_uint_eq(reading.count, 0);
    }
}
END_TEST

START_TEST(what_a_phone_attaches_to_a_photo_is_no_frame) {
    const Bytes jpeg = picture(1), depth_map = make_jpeg((Recipe){8, 8});
    const Bytes files[] = {
        JOIN(with_segment(jpeg, 0xE2, LITERAL("MPF\0II*\0")), depth_map),
        JOIN(with_exif(jpeg, 1, false, (Bytes){0}), LITERAL("\0\0\0\30ftypmp42"), depth_map),
    };
    const Reading reading = read_named(file_of("IMG_1.JPG", files[_i]).text, NULL);
    ck_assert_int_eq(reading.status, PXL_END);
    ck_assert_uint_eq(reading.count, 1);
    require_picture(jpeg, &reading.frame[0]);
}
END_TEST

START_TEST(spare_bytes_and_fill_are_harmless) {
    const Bytes jpeg = make_jpeg((Recipe){48, 16, .restart_interval = 2});
    const Bytes fill = LITERAL("\xFF\xFF\xFF");
    Bytes spare = jpeg, filled = jpeg;
    for (size_t at = jpeg.size - 1; at-- > 0;) {
        const uint8_t marker = jpeg.data[at] == 0xFF ? jpeg.data[at + 1] : 0;
        if (marker >= 0xD0 && marker <= 0xD7)
            spare = spliced(spare, at, 0, LITERAL("\0\0\0\0\0\0\0\0\0\0\0\0\x12"));
        if (marker != 0)
            filled = spliced(filled, at, 0, fill);
    }
    ck_assert_uint_gt(spare.size, jpeg.size);
    require_one_quiet_frame(spare, jpeg);
    require_one_quiet_frame(filled, jpeg);
    require_one_quiet_frame(spliced(jpeg, find_marker(jpeg, 0xC0), 0, LITERAL("\0\0")), jpeg);
}
END_TEST

/* Wherever a frame is cut, its neighbours come through untouched and it counts once. */
START_TEST(a_frame_cut_at_any_byte_is_dropped_alone) {
    const bool end_marker = _i % 2;
    const Recipe recipe = {16, 16, {0x21}, .restart_interval = (uint32_t)_i / 2};
    const Bytes good = picture(1), victim = make_jpeg(recipe);
    const pxl_frame expected = read_bytes(good, NULL).frame[0];
    const Path path = file_of("in.mjpg", good);
    /* The last byte before the end marker may be padding alone. */
    for (size_t cut = 2; cut < victim.size - (end_marker ? 3 : 2); cut += TEST_EMULATED ? 5 : 1) {
        const Bytes stream =
            JOIN(good, {victim.data, cut}, end_marker ? END_MARKER : (Bytes){0}, good, good);
        write_file(path.text, stream.data, stream.size);
        Reading reading = read_named(path.text, NULL);
        REQUIRE(reading.status == PXL_END && reading.count == 3, "cut at %zu: %u frames", cut,
                reading.count);
        REQUIRE(reading.info.dropped == 1 && reading.info.frames == 3 && reading.notes.count == 1 &&
                    reading.frame[1].sequence == 2,
                "cut at %zu: wrong counts", cut);
        for (size_t i = 0; i < 3; i++) {
            require_same_frames(&expected, &reading.frame[i], "a neighbour");
            frame_free(&reading.frame[i]);
        }
    }
}
END_TEST

START_TEST(drops_are_counted_and_reported_once) {
    const Bytes good = picture(1), cut = {good.data, good.size - 40};
    const Reading reading = read_good(JOIN(cut, good, cut, END_MARKER, good, cut), NULL, 2);
    ck_assert_uint_eq(reading.info.dropped, 3);
    ck_assert_uint_eq(reading.notes.count, 1);
    ck_assert_ptr_nonnull(strstr(reading.notes.last, "input: the JPEG is cut short"));
}
END_TEST

START_TEST(a_lone_picture_that_is_cut_is_a_failure) {
    const Bytes jpeg = make_jpeg((Recipe){32, 32, .progressive = _i});
    for (size_t cut = 2; cut < jpeg.size - 3; cut += 37) {
        require_refusal(read_bytes((Bytes){jpeg.data, cut}, NULL), PXL_ERROR_DATA, "cut short");
        const Reading closed = read_bytes(JOIN({jpeg.data, cut}, END_MARKER), NULL);
        /* Between two scans a progressive picture is whole, only coarser. */
        if (jpeg.data[cut] != 0xFF && jpeg.data[cut - 1] != 0xFF) {
            require_refusal(closed, PXL_ERROR_DATA, "input: the JPEG is ");
            ck_assert_uint_eq(closed.notes.count, 0);
        }
    }
}
END_TEST

START_TEST(checking_agrees_with_decoding) {
    static const Recipe recipes[] = {
        {33, 17, {0x22}},
        {40, 24, {0x21}, .restart_interval = 2},
        {24, 24, {0x22}, .space = GRAY, .optimised = true},
        {24, 16, {0x12}, .progressive = true},
    };
    const Bytes made = make_jpeg(recipes[_i]), jpeg = _i == 1 ? without_segments(made, 0xC4) : made;
    pxl_decoder *decoder = NULL;
    REQUIRE_OK(pxl_decoder_create(&decoder));
    uint32_t refused = 0;
    for (size_t cut = find_marker(jpeg, 0xDA) + 14; cut <= jpeg.size - 2; cut++) {
        const Bytes closed = JOIN({jpeg.data, cut}, END_MARKER);
        pxl_packet packet;
        pxl_frame frame;
        if (pxl_packet_wrap_jpeg(&packet, closed.data, closed.size) != PXL_OK)
            continue;
        const pxl_status status = pxl_decoder_check(decoder, &packet);
        REQUIRE(status == pxl_decoder_run(decoder, &packet, NULL, &frame), "cut at %zu", cut);
        REQUIRE(status == PXL_OK || cut < jpeg.size - 2, "the whole picture is refused");
        refused += status == PXL_ERROR_DATA;
    }
    ck_assert_uint_gt(refused, 50);
    pxl_decoder_destroy(decoder);
}
END_TEST

/* The scan is stepped over, so no memory is taken for pixels. */
START_TEST(checking_a_camera_frame_decodes_nothing) {
    const Bytes jpeg = make_jpeg((Recipe){99, 50, {0x21}, .restart_interval = (uint32_t)_i});
    pxl_packet packet;
    pxl_decoder *decoder = NULL;
    REQUIRE_OK(pxl_packet_wrap_jpeg(&packet, jpeg.data, jpeg.size));
    allocations_watch(0);
    REQUIRE_OK(pxl_decoder_create(&decoder));
    REQUIRE_OK(pxl_decoder_check(decoder, &packet));
    const Allocations taken = allocations_stop();
    ck_assert_uint_eq(taken.live, 1);
    pxl_decoder_destroy(decoder);
}
END_TEST

START_TEST(multipart_is_written_and_read) {
    const Bytes first = picture(1), second = picture(2);
    Bytes expected = {0};
    for (size_t i = 0; i < 2; i++) {
        char head[96];
        const Bytes jpeg = i == 0 ? first : second;
        (void)snprintf(head, sizeof head,
                       "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %zu\r\n\r\n",
                       jpeg.size);
        expected = JOIN(expected, {(uint8_t *)head, strlen(head)}, jpeg, LITERAL("\r\n"));
    }
    require_bytes(expected, forwarded(JOIN(first, second), "out", PXL_SINK_MULTIPART));
    const Bytes saved = JOIN(LITERAL("HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;"
                                     "boundary=frame\r\n\r\n"),
                             expected, LITERAL("--frame--\r\n"));
    const Reading reading = read_good(saved, NULL, 2);
    ck_assert_uint_eq(reading.notes.count, 0);
    require_picture(second, &reading.frame[1]);
}
END_TEST

START_TEST(a_recording_may_start_in_mid_frame) {
    const Bytes jpeg = picture(1), stream = JOIN(LITERAL("\x81\3\xF0"), END_MARKER, jpeg);
    ck_assert_uint_eq(read_named(file_of("a.mjpg", stream).text, NULL).count, 1);
    require_picture(jpeg, &read_good(stream, &(pxl_source_options){.mjpeg = true}, 1).frame[0]);
}
END_TEST

START_TEST(a_pipe_may_be_joined_at_any_byte) {
    const Bytes whole = picture(1), jpeg = {whole.data, whole.size - 2 * (size_t)_i};
    for (size_t lost = 1; lost < jpeg.size; lost += lost + 20 < jpeg.size ? 13 : 1) {
        const Reading reading =
            read_piped(JOIN({jpeg.data + lost, jpeg.size - lost}, jpeg, jpeg), 500, NULL);
        REQUIRE(reading.status == PXL_END && reading.count == 2, "joined at %zu", lost);
    }
}
END_TEST

START_TEST(a_preview_in_an_unknown_file_is_no_stream) {
    const Bytes preview = with_exif(picture(1), 1, true, make_jpeg((Recipe){8, 8}));
    require_refusal(read_bytes(JOIN(LITERAL("RAW\0\1"), preview, repeated(7, 999)), NULL),
                    PXL_ERROR_DATA, "--in-format");
}
END_TEST

START_TEST(a_whole_scan_needs_no_end_marker) {
    static const Recipe recipes[] = {{33, 17, {0x22}},
                                     {40, 24, {0x21}, .restart_interval = 2},
                                     {24, 16, .progressive = true},
                                     {128, 64, .optimised = true, .colour = 0x808080}};
    const Bytes jpeg = make_jpeg(recipes[_i]), open = {jpeg.data, jpeg.size - 2};
    require_one_quiet_frame(open, jpeg);
    require_bytes(JOIN(jpeg, jpeg, jpeg),
                  forwarded(JOIN(open, open, LITERAL("\r\n--frame\r\n\r\n"), open, LITERAL("\xFF")),
                            "out.mjpg", PXL_SINK_DEFAULT));
    pxl_packet packet;
    for (size_t cut = 2; cut < open.size; cut++)
        REQUIRE(pxl_packet_wrap_jpeg(&packet, jpeg.data, cut) == PXL_ERROR_DATA, "cut at %zu", cut);
}
END_TEST

START_TEST(nothing_else_passes_for_the_rest_of_a_scan) {
    const Bytes jpeg = picture(1), zeros = repeated(0, 999);
    const Bytes padded = JOIN({jpeg.data, jpeg.size - 2}, zeros), cut = {jpeg.data, jpeg.size - 40};
    require_one_quiet_frame(padded, jpeg);
    require_refusal(read_bytes(JOIN(cut, zeros), NULL), PXL_ERROR_DATA, "cut short");
    require_refusal(read_bytes(JOIN(cut, LITERAL("\r\n--"), repeated('a', 300)), NULL),
                    PXL_ERROR_DATA, "cut short");
    const Bytes arithmetic = make_jpeg((Recipe){32, 16, .arithmetic = true});
    require_refusal(read_bytes((Bytes){arithmetic.data, arithmetic.size - 9}, NULL), PXL_ERROR_DATA,
                    "cut short");
}
END_TEST

START_TEST(size_and_subsampling_may_change) {
    const Bytes stream = JOIN(picture(1), make_jpeg((Recipe){80, 48, {0x22}}), picture(1));
    const Reading reading = read_good(stream, NULL, 3);
    ck_assert_int_eq(reading.frame[1].desc.format, PXL_FORMAT_I420);
    ck_assert_uint_eq(reading.frame[1].desc.width, 80);
    require_same_frames(&reading.frame[0], &reading.frame[2], "after the change");

    const Path folder = temp_folder();
    pxl_sink *sink = sink_for(path_in(&folder, "out.y4m").text, NULL);
    ck_assert(pxl_sink_get_info(sink)->uniform);
    REQUIRE_OK(pxl_sink_write(sink, &reading.frame[0]));
    REQUIRE_FAILURE(pxl_sink_write(sink, &reading.frame[1]), PXL_ERROR_DATA, "cannot change size");
    pxl_sink_abandon(sink);
}
END_TEST

START_TEST(a_frame_is_lent_before_the_next_arrives) {
    int ends[2];
    const Bytes jpeg = picture(1);
    REQUIRE(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO, "no pipe");
    pxl_source *source = NULL;
    REQUIRE_OK(pxl_source_open("-", NULL, &source));
    for (size_t i = 0; i < 2; i++) {
        pxl_frame frame;
        ck_assert_int_eq(write(ends[1], jpeg.data, jpeg.size), (ssize_t)jpeg.size);
        REQUIRE_OK(pxl_source_read(source, &frame));
    }
    pxl_source_close(source);
}
END_TEST

START_TEST(only_what_needs_no_change_is_forwarded) {
    const Bytes jpeg = picture(1), turned = with_exif(jpeg, 6, true, (Bytes){0});
    pxl_packet upright, sideways;
    REQUIRE_OK(pxl_packet_wrap_jpeg(&upright, jpeg.data, jpeg.size));
    REQUIRE_OK(pxl_packet_wrap_jpeg(&sideways, turned.data, turned.size));
    const pxl_sink_options options[] = {{PXL_SINK_JPEG},
                                        {PXL_SINK_JPEG, .quality = 85},
                                        {PXL_SINK_JPEG, .subsampling = 420},
                                        {PXL_SINK_Y4M}};
    for (size_t i = 0; i < PX_COUNT(options); i++) {
        pxl_sink *sink = sink_for("null:", &options[i]);
        ck_assert(pxl_sink_forwards(sink, &upright) == (i == 0));
        ck_assert(!pxl_sink_forwards(sink, &sideways));
        pxl_packet limited = upright;
        limited.frame.desc.range = PXL_RANGE_LIMITED;
        ck_assert(!pxl_sink_forwards(sink, &limited));
        REQUIRE_OK(pxl_sink_close(sink));
    }
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("mjpeg");
    tcase_add_test(tests, missing_huffman_tables_are_the_standard_ones);
    tcase_add_test(tests, a_frame_ends_at_its_first_end_marker);
    tcase_add_test(tests, a_thumbnail_is_no_frame);
    tcase_add_loop_test(tests, what_a_phone_attaches_to_a_photo_is_no_frame, 0, 2);
    tcase_add_test(tests, spare_bytes_and_fill_are_harmless);
    tcase_add_loop_test(tests, a_frame_cut_at_any_byte_is_dropped_alone, 0, 4);
    tcase_add_test(tests, drops_are_counted_and_reported_once);
    tcase_add_loop_test(tests, a_lone_picture_that_is_cut_is_a_failure, 0, 2);
    tcase_add_loop_test(tests, checking_agrees_with_decoding, 0, 4);
    tcase_add_loop_test(tests, checking_a_camera_frame_decodes_nothing, 0, 2);
    tcase_add_test(tests, multipart_is_written_and_read);
    tcase_add_test(tests, a_recording_may_start_in_mid_frame);
    tcase_add_loop_test(tests, a_pipe_may_be_joined_at_any_byte, 0, 2);
    tcase_add_test(tests, a_preview_in_an_unknown_file_is_no_stream);
    tcase_add_loop_test(tests, a_whole_scan_needs_no_end_marker, 0, 4);
    tcase_add_test(tests, nothing_else_passes_for_the_rest_of_a_scan);
    tcase_add_test(tests, size_and_subsampling_may_change);
    tcase_add_test(tests, a_frame_is_lent_before_the_next_arrives);
    tcase_add_test(tests, only_what_needs_no_change_is_forwarded);
    Suite *suite = suite_create("mjpeg");
    suite_add_tcase(suite, tests);
    return suite;
}
