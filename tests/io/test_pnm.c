#include "kit.h"

#define CASE(file, pixels) \
    { file, sizeof(file) - 1, pixels, sizeof(pixels) - 1 }

static const struct {
    const char *file;
    size_t file_bytes;
    const char *pixels;
    size_t pixel_bytes;
} readable[] = {
    CASE("P5 2 1 255 ab", "ab"),
    CASE("P5\n2\n1\n255\nab", "ab"),
    CASE("P5\t2\t\t1\t255\tab", "ab"),
    CASE("P5# 9 9\n#\n2 # wide\n1\n# deep\n255\nab", "ab"),
    CASE("P5 2 1 255# last\nab", "ab"),
    CASE("P5\r\n# x\r\n2 1\r\n255\r\nab", "ab"),
    CASE("P5\r\n2 1\r\n255\r\n\n\r", "\n\r"),
    CASE("P5 2 1 255\r\nab", "ab"),
    CASE("P5\r2 1\r255\r\nb", "\nb"),
    CASE("P5 2 1 255\n  ", "  "),
    CASE("P5 2 1 255\n\n\n", "\n\n"),
    CASE("P5 2 1 255\n57", "57"),
    CASE("P5 2 1 255\n#b\n", "#b"),
    CASE("P5 002 01 0255 ab", "ab"),
    CASE("P1 3 2 101\n0 1#\n0", "\0\377\0\377\0\377"),
    CASE("P2 3 1 255 0\r\n17 # x\n255", "\0\21\377"),
    CASE("\xEF\xBB\xBFP2 1 1 255 7\n\n", "\7"),
    CASE("P3 1 1 15 15 0 5\n", "\377\0\125"),
    CASE("P4 9 2 \xA0\x80\x5F\x7F", "\0\377\0\377\377\377\377\377\0\377\0\377\0\0\0\0\0\377"),
    CASE("P6 1 2 255 abcdef", "abcdef"),
    CASE("P5 4 1 11 \0\5\13\77", "\0\164\377\377"),
    CASE("P5 2 1 1023 \1\2\3\377", "\2\1\377\3"),
    CASE("P2 2 1 4095 258 4095", "\2\1\377\17"),
    CASE("P5 1 1 65535 \x12\x34", "\x34\x12"),
    CASE("P6 1 1 65535 \377\377\x80\x80\0\0", "\377\x80\0"),
};

static void check_spelling(size_t index) {
    const Reading reading =
        read_good(bytes_of(readable[index].file, readable[index].file_bytes), NULL, 1);
    require_pixels(&reading.frame[0],
                   bytes_of(readable[index].pixels, readable[index].pixel_bytes));
    ck_assert_str_eq(reading.info.kind, "pnm");
    ck_assert_uint_eq(reading.notes.count, strstr(readable[index].file, "P6 1 1 65535") != NULL);
}

START_TEST(every_spelling_is_read) {
    for (size_t i = 0; i < PX_COUNT(readable); i++)
        check_spelling(i);
}
END_TEST

START_TEST(a_line_feed_that_the_file_needs_is_a_pixel) {
    require_pixels(&read_bytes(LITERAL("P5 2 1 255\r\nb"), NULL).frame[0], LITERAL("\nb"));
}
END_TEST

START_TEST(a_file_may_hold_several_pictures) {
    const Reading reading =
        read_good(LITERAL("P5 1 1 255 aP6 1 1 255 bcd\nP2 2 1 255 1 2\n\nP1 1 1 1"), NULL, 4);
    require_pixels(&reading.frame[1], LITERAL("bcd"));
    require_pixels(&reading.frame[2], LITERAL("\1\2"));
    ck_assert_uint_eq(reading.frame[3].sequence, 3);
    const Reading extra = read_good(LITERAL("P5 1 1 255 abc"), NULL, 1);
    ck_assert_uint_eq(extra.notes.count, 1);
}
END_TEST

START_TEST(depth_is_kept_to_pnm_and_scaled_to_eight_bits) {
    const Bytes files[] = {
        LITERAL("P5\n3 1\n256\n\0\0\0\x40\1\0"), LITERAL("P5\n3 1\n1023\n\0\0\1\0\3\377"),
        LITERAL("P5\n3 1\n4095\n\0\0\4\0\17\377"), LITERAL("P5\n3 1\n40000\n\0\0\x27\x10\x9C\x40"),
        LITERAL("P5\n3 1\n65535\n\0\0\x40\0\377\377")};
    for (size_t i = 0; i < PX_COUNT(files); i++) {
        const pxl_frame frame = read_good(files[i], NULL, 1).frame[0];
        require_bytes(files[i], saved_as("a.pgm", &frame, NULL));
        require_bytes(files[i], saved_as("a.pnm", &frame, NULL));
        require_bytes(LITERAL("P6\n3 1\n255\n\0\0\0@@@\377\377\377"),
                      saved_as("a.ppm", &frame, NULL));
    }
}
END_TEST

START_TEST(pgm_keeps_packed_and_shifted_samples) {
    static const struct {
        pxl_format format;
        uint32_t shift;
        char row[9], header[16];
    } cases[] = {
        {PXL_FORMAT_GRAY10P, 0, "\0\0\0\0\xE4", "P5\n4 2\n1023\n"},
        {PXL_FORMAT_BGGR10P, 0, "\0\0\0\0\xE4", "P5\n4 2\n1023\n"},
        {PXL_FORMAT_RGGB12P, 0, "\0\0\x10\0\0\x32", "P5\n4 2\n4095\n"},
        {PXL_FORMAT_GRAY10, 6, "\0\0\x40\0\x80\0\xC0\0", "P5\n4 2\n1023\n"},
    };
    const Bytes row =
        bytes_of(cases[_i].row, pxl_plane_row_bytes(&(pxl_desc){cases[_i].format, 4, 2}, 0));
    const pxl_source_options raw = {cases[_i].format, .width = 4, .height = 2,
                                    .shift = cases[_i].shift};
    const pxl_frame frame = read_good(JOIN(row, row), &raw, 1).frame[0];
    require_bytes(JOIN(bytes_of(cases[_i].header, strlen(cases[_i].header)),
                       LITERAL("\0\0\0\1\0\2\0\3\0\0\0\1\0\2\0\3")),
                  saved_as("a.pgm", &frame, NULL));
}
END_TEST

START_TEST(a_mosaic_is_read_back_from_pgm) {
    const pxl_source_options options = {PXL_FORMAT_GBRG10P};
    const Bytes file = LITERAL("P5\n2 2\n4095\n\1\2\3\4\5\6\7\10");
    const pxl_frame frame = read_good(file, &options, 1).frame[0];
    ck_assert_int_eq(frame.desc.format, PXL_FORMAT_GBRG12);
    require_bytes(file, saved_as("a.pgm", &frame, NULL));
    require_refusal(read_bytes(LITERAL("P6 1 1 255 abc"), &options), PXL_ERROR_USAGE,
                    "not a mosaic");
    require_refusal(read_bytes(LITERAL("abcd"), &options), PXL_ERROR_USAGE, "--in-size");
}
END_TEST

START_TEST(pnm_is_full_range) {
    const pxl_frame frame = frame_new(desc_of(PXL_FORMAT_YUYV, 2, 1));
    memcpy(frame.data[0], (uint8_t[]){16, 128, 235, 128}, 4);
    require_bytes(LITERAL("P5\n2 1\n255\n\0\377"), saved_as("a.pgm", &frame, NULL));
    require_bytes(LITERAL("P6\n2 1\n255\n\0\0\0\377\377\377"), saved_as("a.pnm", &frame, NULL));
}
END_TEST

START_TEST(damage_is_named) {
    static const char *const cases[][2] = {
        {"P5 2 2 255 abc", "expected 4 bytes, found 3"},
        {"P5 2", "cut short before its height"},
        {"P5 -2 2 255 ", "found '-' in place of its width"},
        {"P5 0 2 255 ", "width or height of 0"},
        {"P5 1 1 0 a", "maxval is 1 to 65535"},
        {"P5 1 1 65536 ab", "maxval is 1 to 65535"},
        {"P5 1 1 255a", "the end of the header"},
        {"P2 2 1 255 100", "cut short"},
        {"P2 2 1 255 1,2", "found ','"},
        {"P2 1 1 15 16", "above the PNM's maxval"},
        {"P1 2 1 12", "above the PNM's maxval"},
    };
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        const Bytes file = bytes_of(cases[i][0], strlen(cases[i][0]));
        require_refusal(read_bytes(file, NULL), PXL_ERROR_DATA, cases[i][1]);
        require_refusal(read_piped(file, 1, NULL), PXL_ERROR_DATA, cases[i][1]);
    }
}
END_TEST

START_TEST(limits_are_refused_before_memory_is_taken) {
    const Bytes comment = JOIN(LITERAL("P5 #"), repeated('x', PXL_MAX_HEADER_BYTES - 13));
    read_good(JOIN(comment, LITERAL("\n1 1 255 a")), NULL, 1);
    require_refusal(read_bytes(JOIN(comment, LITERAL("x\n1 1 255 a")), NULL), PXL_ERROR_LIMIT,
                    "64 KiB");
    require_refusal(read_bytes(JOIN(LITERAL("P2 1 1 "), repeated('0', 70000)), NULL),
                    PXL_ERROR_LIMIT, "64 KiB");
    allocations_watch(0);
    require_refusal(read_bytes(LITERAL("P5 32769 1 255 "), NULL), PXL_ERROR_LIMIT, "32768");
    require_refusal(read_bytes(LITERAL("P5 18446744073709551617 1 255 a"), NULL), PXL_ERROR_LIMIT,
                    "32768");
    require_refusal(read_bytes(LITERAL("P6 32768 32768 255 "), NULL), PXL_ERROR_LIMIT,
                    "--max-pixels");
    require_refusal(read_bytes(LITERAL("P6 16000 16000 255 a"), NULL), PXL_ERROR_DATA, "cut short");
    require_refusal(read_bytes(LITERAL("P3 16000 16000 255 1"), NULL), PXL_ERROR_DATA, "cut short");
    const Reading vast = read_bytes(LITERAL("P6 32768 32768 65535 a"),
                                    &(pxl_source_options){.max_pixels = UINT64_MAX});
    require_refusal(vast, sizeof(size_t) == 4 ? PXL_ERROR_LIMIT : PXL_ERROR_DATA,
                    sizeof(size_t) == 4 ? "address limit" : "expected 6442450944 bytes");
    REQUIRE(allocations_stop().bytes < 1 << 20, "memory was taken");
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("pnm");
    tcase_add_test(tests, every_spelling_is_read);
    tcase_add_test(tests, a_line_feed_that_the_file_needs_is_a_pixel);
    tcase_add_test(tests, a_file_may_hold_several_pictures);
    tcase_add_test(tests, depth_is_kept_to_pnm_and_scaled_to_eight_bits);
    tcase_add_loop_test(tests, pgm_keeps_packed_and_shifted_samples, 0, 4);
    tcase_add_test(tests, a_mosaic_is_read_back_from_pgm);
    tcase_add_test(tests, pnm_is_full_range);
    tcase_add_test(tests, damage_is_named);
    tcase_add_test(tests, limits_are_refused_before_memory_is_taken);
    Suite *suite = suite_create("pnm");
    suite_add_tcase(suite, tests);
    return suite;
}
