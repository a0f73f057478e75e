/* Decoding and encoding single pictures. */
#include <stdlib.h>

#include "kit.h"

static void require_close(const pxl_frame *expected, const pxl_frame *got, int levels) {
    REQUIRE(expected->desc.width == got->desc.width && expected->desc.height == got->desc.height,
            "the frame is %ux%u", got->desc.width, got->desc.height);
    const pxl_frame rgb = run_chain("format=rgb24", got, NULL);
    const Bytes a = pixels_of(expected), b = pixels_of(&rgb);
    for (size_t i = 0; i < a.size; i++)
        REQUIRE(abs(a.data[i] - b.data[i]) <= levels, "%ux%u: sample %zu is %u, not %u",
                got->desc.width, got->desc.height, i, b.data[i], a.data[i]);
}

static pxl_frame flat_rgb(uint32_t width, uint32_t height, uint32_t colour) {
    const pxl_frame frame = frame_new(desc_of(PXL_FORMAT_RGB24, width, height));
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t i = 0; i < 3 * width; i++)
            frame_row(&frame, 0, y)[i] = (uint8_t)(colour >> (16 - 8 * (i % 3)));
    return frame;
}

static pxl_frame decode(Bytes jpeg, pxl_decode_request request) {
    pxl_packet packet;
    pxl_decoder *decoder = NULL;
    pxl_frame lent;
    REQUIRE_OK(pxl_packet_wrap_jpeg(&packet, jpeg.data, jpeg.size));
    REQUIRE_OK(pxl_decoder_create(&decoder));
    REQUIRE_OK(pxl_decoder_check(decoder, &packet));
    REQUIRE_OK(pxl_decoder_run(decoder, &packet, &request, &lent));
    if (request.divisor <= 1 && !request.luma_only)
        REQUIRE(memcmp(&lent.desc, &packet.frame.desc, sizeof lent.desc) == 0,
                "the header promised another frame");
    pxl_frame frame = frame_new(lent.desc);
    REQUIRE_OK(pxl_frame_copy(&lent, &frame));
    pxl_decoder_destroy(decoder);
    return frame;
}

static const struct {
    Recipe recipe;
    pxl_format format;
} kinds[] = {
    {{.sampling = {0x22}}, PXL_FORMAT_I420},
    {{.sampling = {0x21}}, PXL_FORMAT_I422},
    {{.sampling = {0x22, 0x12, 0x12}}, PXL_FORMAT_I422},
    {{.sampling = {0x11}}, PXL_FORMAT_I444},
    {{.sampling = {0x12, 0x12, 0x12}}, PXL_FORMAT_I444},
    {{.sampling = {0x12}}, PXL_FORMAT_I444},
    {{.sampling = {0x41}}, PXL_FORMAT_I444},
    {{.sampling = {0x42}}, PXL_FORMAT_I444},
    {{.sampling = {0x22, 0x21, 0x11}}, PXL_FORMAT_I444},
    {{.sampling = {0x11, 0x22, 0x22}}, PXL_FORMAT_I444},
    {{.sampling = {0x22}, .progressive = true}, PXL_FORMAT_I420},
    {{.sampling = {0x22}, .arithmetic = true}, PXL_FORMAT_I420},
    {{.sampling = {0x21}, .restart_interval = 1, .optimised = true}, PXL_FORMAT_I422},
    {{.space = RGB}, PXL_FORMAT_RGB24},
    {{.space = GRAY}, PXL_FORMAT_GRAY},
    {{.space = GRAY, .sampling = {0x22}}, PXL_FORMAT_GRAY},
};

static void compare_with_libjpeg(size_t index) {
    static const uint32_t sizes[][2] = {{1, 1}, {33, 33}, {48, 16}, {7, 50}};
    for (size_t i = 0; i < PX_COUNT(sizes); i++) {
        Recipe recipe = kinds[index].recipe;
        recipe.width = sizes[i][0];
        recipe.height = sizes[i][1];
        const Bytes jpeg = make_jpeg(recipe);
        const pxl_frame expected = reference_decode(jpeg, 1);
        const pxl_frame got = decode(jpeg, (pxl_decode_request){0});
        ck_assert_int_eq(got.desc.format, kinds[index].format);
        require_close(&expected, &got, 2);
        require_same_frames(&got, &read_good(jpeg, NULL, 1).frame[0], "from a source");
    }
}

START_TEST(every_kind_is_within_two_levels_of_libjpeg) {
    for (size_t i = 0; i < PX_COUNT(kinds); i++)
        compare_with_libjpeg(i);
}
END_TEST

static void check_scaled_edges(size_t index) {
    Recipe recipe = kinds[index].recipe;
    recipe.width = 99;
    recipe.height = 51;
    recipe.colour = 0xC03090;
    const Bytes jpeg = make_jpeg(recipe);
    for (uint32_t divisor = 2; divisor <= 8; divisor *= 2) {
        const pxl_frame expected = reference_decode(jpeg, divisor);
        pxl_frame got = decode(jpeg, (pxl_decode_request){.divisor = divisor});
        ck_assert_uint_eq(got.desc.reduced_from.divisor, divisor);
        ck_assert_uint_eq(got.desc.reduced_from.width, 99);
        ck_assert_int_eq(got.desc.reduced_from.format, kinds[index].format);
        const pxl_frame small = run_chain("resize=11x5", &got, NULL);
        const uint8_t *first = expected.data[0];
        const pxl_frame flat =
            flat_rgb(11, 5, (uint32_t)(first[0] << 16 | first[1] << 8 | first[2]));
        require_close(&flat, &small, 2);
        got.desc.reduced_from.divisor = 0;
        require_close(&expected, &got, 2);
    }
}

START_TEST(a_scaled_decode_with_odd_sides_has_right_edges) {
    for (size_t i = 0; i < PX_COUNT(kinds); i++)
        check_scaled_edges(i);
}
END_TEST

START_TEST(luma_only_gives_the_same_luma) {
    const Bytes jpeg = make_jpeg((Recipe){37, 21, {_i == 0 ? 0x22 : 0x12}});
    const pxl_frame full = decode(jpeg, (pxl_decode_request){0});
    const pxl_frame luma = decode(jpeg, (pxl_decode_request){.luma_only = true});
    const pxl_frame expected = run_chain("format=gray", &full, NULL);
    require_same_frames(&expected, &luma, "luma");
    ck_assert_int_eq(luma.desc.range, PXL_RANGE_FULL);
}
END_TEST

START_TEST(inks_are_never_a_negative) {
    const Bytes jpeg =
        make_jpeg((Recipe){9, 9, .space = _i == 0 ? CMYK : YCCK, .colour = 0xF02010});
    const pxl_frame red = flat_rgb(9, 9, 0xF02010), got = decode(jpeg, (pxl_decode_request){0});
    require_close(&red, &got, 3);
}
END_TEST

START_TEST(exif_orientation_comes_out_upright) {
    static const char *const by_hand[] = {"",
                                          "flip=h",
                                          "rotate=180",
                                          "flip=v",
                                          "rotate=90,flip=h",
                                          "rotate=90",
                                          "rotate=270,flip=h",
                                          "rotate=270"};
    const Bytes plain = make_jpeg((Recipe){24, 16});
    const pxl_frame stored = decode(plain, (pxl_decode_request){0});
    for (uint8_t orientation = 1; orientation <= 8; orientation++) {
        const Bytes jpeg = with_exif(plain, orientation, _i, (Bytes){0});
        const pxl_frame tagged = read_bytes(jpeg, NULL).frame[0];
        const pxl_frame expected = run_chain(by_hand[orientation - 1], &stored, NULL);
        const pxl_frame upright = run_chain("", &tagged, NULL);
        require_same_frames(&expected, &upright, "upright");
        ck_assert_uint_eq(find_marker(saved_as("out.jpg", &tagged, NULL), 0xE1), 0);
        const pxl_source_options as_stored = {.no_exif_rotate = true};
        ck_assert_uint_eq(read_bytes(jpeg, &as_stored).frame[0].desc.orientation, 0);
    }
}
END_TEST

START_TEST(damaged_exif_is_no_orientation) {
    const Bytes plain = make_jpeg((Recipe){8, 8});
    const Bytes bodies[] = {LITERAL("Exif\0\0"), LITERAL("Exif\0\0MM\0*\377\377\377\377"),
                            LITERAL("Exif\0\0II*\0\10\0\0\0\377\377\22\1\3\0\1\0")};
    for (size_t i = 0; i < PX_COUNT(bodies); i++)
        ck_assert_uint_eq(
            read_good(with_segment(plain, 0xE1, bodies[i]), NULL, 1).frame[0].desc.orientation, 0);
    ck_assert_uint_eq(
        read_good(with_exif(plain, 9, true, plain), NULL, 1).frame[0].desc.orientation, 0);
}
END_TEST

START_TEST(refusals_say_what_it_is) {
    const Bytes jpeg = make_jpeg((Recipe){8, 8});
    const size_t frame = find_marker(jpeg, 0xC0);
    require_refusal(read_bytes(spliced(jpeg, frame + 4, 1, LITERAL("\14")), NULL), PXL_ERROR_DATA,
                    "12-bit JPEG");
    require_refusal(read_bytes(spliced(jpeg, frame + 1, 1, LITERAL("\xC3")), NULL), PXL_ERROR_DATA,
                    "lossless JPEG");
    require_refusal(read_bytes(LITERAL("\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), NULL), PXL_ERROR_DATA,
                    "PNG");
    require_refusal(read_bytes(LITERAL(""), NULL), PXL_ERROR_DATA, "empty");
    require_refusal(read_piped(LITERAL(""), 1, NULL), PXL_ERROR_DATA,
                    "standard input: it is empty");
    require_refusal(read_bytes(LITERAL("\1\2\3\4"), NULL), PXL_ERROR_DATA, "--in-format");
    require_refusal(read_named(temp_folder().text, NULL), PXL_ERROR_IO, "folder");
}
END_TEST

START_TEST(limits_are_refused_before_memory_is_taken) {
    const Bytes jpeg = make_jpeg((Recipe){8, 8});
    const size_t size = find_marker(jpeg, 0xC0) + 5, scan = find_marker(jpeg, 0xDA);
    const Path wide = file_of("a.jpg", spliced(jpeg, size, 4, LITERAL("\0\1\x80\1")));
    const Path large = file_of("b.jpg", spliced(jpeg, size, 4, LITERAL("\x7F\0\x7F\0")));
    allocations_watch(0);
    require_refusal(read_named(wide.text, NULL), PXL_ERROR_LIMIT, "32768 pixels a side");
    require_refusal(read_named(large.text, NULL), PXL_ERROR_LIMIT, "--max-pixels");
    ck_assert_uint_lt(allocations_stop().bytes, 1 << 20);
    require_refusal(read_bytes(jpeg, &(pxl_source_options){.max_pixels = 63}), PXL_ERROR_LIMIT,
                    "63");

    Bytes scans[PXL_MAX_JPEG_SCANS];
    for (size_t i = 0; i < PX_COUNT(scans); i++)
        scans[i] = (Bytes){jpeg.data + scan, jpeg.size - 2 - scan};
    pxl_packet packet;
    const Bytes most = spliced(jpeg, scan, 0, joined(scans, PX_COUNT(scans) - 1));
    REQUIRE_OK(pxl_packet_wrap_jpeg(&packet, most.data, most.size));
    require_refusal(read_bytes(spliced(jpeg, scan, 0, joined(scans, PX_COUNT(scans))), NULL),
                    PXL_ERROR_LIMIT, "500 scans");
}
END_TEST

START_TEST(the_encoder_takes_any_size_and_stride) {
    static const pxl_format formats[] = {PXL_FORMAT_GRAY, PXL_FORMAT_I420, PXL_FORMAT_I422,
                                         PXL_FORMAT_I444};
    static const uint32_t sizes[][2] = {{1, 1}, {7, 1}, {16, 16}, {24, 17}, {33, 33}, {300, 200}};
    pxl_encoder *encoder = NULL;
    REQUIRE_OK(pxl_encoder_create(100, &encoder));
    for (size_t i = 0; i < PX_COUNT(sizes); i++) {
        pxl_desc desc = desc_of(formats[_i], sizes[i][0], sizes[i][1]);
        desc.range = PXL_RANGE_FULL;
        pxl_frame frame =
            frame_guarded(desc, (Layout){.padding = (uint32_t)i % 3, .bottom_up = i % 2});
        frame_fill_random(&frame, i);
        pxl_packet packet = {0};
        REQUIRE_OK(pxl_encoder_run(encoder, &frame, &packet));
        const pxl_frame back =
            decode(bytes_of(packet.jpeg, packet.jpeg_bytes), (pxl_decode_request){0});
        ck_assert_int_eq(back.desc.format, desc.format);
        const Bytes before = pixels_of(&frame), after = pixels_of(&back);
        for (size_t at = 0; at < before.size; at++)
            REQUIRE(abs(before.data[at] - after.data[at]) <= 2, "sample %zu changed", at);
        frame_free(&frame);
    }
    const pxl_frame limited = frame_new(desc_of(PXL_FORMAT_I420, 2, 2));
    REQUIRE_FAILURE(pxl_encoder_run(encoder, &limited, &(pxl_packet){0}), PXL_ERROR_USAGE,
                    "full range");
    pxl_encoder_destroy(encoder);
    REQUIRE_FAILURE(pxl_encoder_create(101, &encoder), PXL_ERROR_USAGE, "1 to 100");
}
END_TEST

/* The levels are those of BT.601 and BT.709 for full-strength colours. */
START_TEST(limited_and_709_yuv_look_right_as_jpeg) {
    static const struct {
        pxl_matrix matrix;
        uint8_t y, u, v;
        uint32_t rgb;
    } colours[] = {
        {PXL_MATRIX_601, 16, 128, 128, 0x000000},  {PXL_MATRIX_601, 235, 128, 128, 0xFFFFFF},
        {PXL_MATRIX_601, 81, 90, 240, 0xFF0000},   {PXL_MATRIX_709, 16, 128, 128, 0x000000},
        {PXL_MATRIX_709, 235, 128, 128, 0xFFFFFF}, {PXL_MATRIX_709, 63, 102, 240, 0xFF0000},
        {PXL_MATRIX_709, 173, 42, 26, 0x00FF00},   {PXL_MATRIX_709, 32, 240, 118, 0x0000FF},
    };
    for (size_t i = 0; i < PX_COUNT(colours); i++) {
        pxl_frame frame = frame_new(desc_of(PXL_FORMAT_YUYV, 2, 1));
        frame.desc.matrix = colours[i].matrix;
        memcpy(frame.data[0], (uint8_t[]){colours[i].y, colours[i].u, colours[i].y, colours[i].v},
               4);
        const pxl_frame seen =
            reference_decode(saved_as("a.jpg", &frame, &(pxl_sink_options){.quality = 100}), 1);
        const pxl_frame expected = flat_rgb(2, 1, colours[i].rgb);
        require_close(&expected, &seen, colours[i].u == 128 ? 0 : 3);
    }
}
END_TEST

START_TEST(a_sink_follows_quality_and_subsampling) {
    const pxl_frame frame = frame_random(desc_of(PXL_FORMAT_RGB24, 32, 32), 1);
    const Bytes usual = saved_as("a.jpg", &frame, NULL);
    require_bytes(
        usual, saved_as("a.JPEG", &frame, &(pxl_sink_options){.quality = 85, .subsampling = 420}));
    ck_assert_uint_lt(saved_as("a.jpg", &frame, &(pxl_sink_options){.quality = 30}).size,
                      usual.size);
    ck_assert_uint_eq(usual.data[find_marker(usual, 0xC0) + 11], 0x22);
    const Bytes half = saved_as("a.jpg", &frame, &(pxl_sink_options){.subsampling = 422});
    ck_assert_uint_eq(half.data[find_marker(half, 0xC0) + 11], 0x21);
    const Bytes full = saved_as("a.jpg", &frame, &(pxl_sink_options){.subsampling = 444});
    ck_assert_uint_eq(full.data[find_marker(full, 0xC0) + 11], 0x11);
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("jpeg");
    tcase_add_test(tests, every_kind_is_within_two_levels_of_libjpeg);
    tcase_add_test(tests, a_scaled_decode_with_odd_sides_has_right_edges);
    tcase_add_loop_test(tests, luma_only_gives_the_same_luma, 0, 2);
    tcase_add_loop_test(tests, inks_are_never_a_negative, 0, 2);
    tcase_add_loop_test(tests, exif_orientation_comes_out_upright, 0, 2);
    tcase_add_test(tests, damaged_exif_is_no_orientation);
    tcase_add_test(tests, refusals_say_what_it_is);
    tcase_add_test(tests, limits_are_refused_before_memory_is_taken);
    tcase_add_loop_test(tests, the_encoder_takes_any_size_and_stride, 0, 4);
    tcase_add_test(tests, limited_and_709_yuv_look_right_as_jpeg);
    tcase_add_test(tests, a_sink_follows_quality_and_subsampling);
    Suite *suite = suite_create("jpeg");
    suite_add_tcase(suite, tests);
    return suite;
}
