#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "samples.h"

/* 2021-03-04 05:06:07.089 UTC */
#define MOMENT INT64_C(1614834367089000000)

/* "T" with its box: seven dots by eleven. */
static const char *const letter_t[] = {".......", ".#####.", "...#...", "...#...",
                                       "...#...", "...#...", "...#...", "...#...",
                                       ".......", ".......", "......."};

typedef struct Place {
    const char *stages;
    int32_t x, y, dot;
} Place;

static const Place places[] = {
    {"text=T", 0, 0, 1},
    {"text=T:at=3/5:size=2", 3, 5, 2},
    {"text=T:at=64/26:size=3", 64, 26, 3},
    {"text=T:at=-2/-3", 71 - 1 - 7, 33 - 2 - 11, 1},
    {"text=T:at=-1/-1:size=12", 71 - 84, 33 - 132, 12},
    {"crop=71x33+0+0,gain=1,text=T:at=4/1", 4, 1, 1},
};

/* '#', '.', or 0 outside the box. */
static char dot_at(const Place *place, int32_t x, int32_t y) {
    x -= place->x, y -= place->y;
    if (x < 0 || y < 0 || x >= 7 * place->dot || y >= 11 * place->dot)
        return 0;
    return letter_t[y / place->dot][x / place->dot];
}

static uint8_t expected(const pxl_frame *input, const Place *place, uint32_t index, int32_t x,
                        int32_t y) {
    const pxl_format_info *info = pxl_format_get(input->desc.format);
    const uint8_t before = *sample_at(component_of(input, index), x, y);
    const bool yuv = info->family == PXL_FAMILY_YUV;
    if (yuv && index > 0) {
        const int32_t left = x << info->chroma_shift_x, top = y << info->chroma_shift_y;
        const int32_t right = left + info->chroma_shift_x, bottom = top + info->chroma_shift_y;
        return dot_at(place, left, top) || dot_at(place, right, top) ||
                       dot_at(place, left, bottom) || dot_at(place, right, bottom)
                   ? 128
                   : before;
    }
    const char dot = dot_at(place, x, y);
    if (!dot)
        return before;
    if (dot == '#' || index == 3)
        return yuv ? 235 : 255;
    return yuv ? 16 : 0;
}

START_TEST(every_format_gets_white_on_black_and_nothing_else_changes) {
    pxl_frame input = frame_random(desc_of(byte_format(_i), 71, 33), 3);
    for (const Place *place = places; place < places + PX_COUNT(places); place++) {
        pxl_frame output = run_chain_everywhere(place->stages, &input);
        for (uint32_t i = 0; i < component_count(&input); i++) {
            const Component out = component_of(&output, i);
            for (int32_t y = 0; y < out.height; y++)
                for (int32_t x = 0; x < out.width; x++)
                    REQUIRE(*sample_at(out, x, y) == expected(&input, place, i, x, y),
                            "%s: component %u at %d,%d", place->stages, i, x, y);
        }
        frame_free(&output);
    }
    frame_free(&input);
}
END_TEST

static void require_alike(const pxl_frame *input, const char *stages, const char *other_stages) {
    pxl_frame got = run_chain(stages, input, &(pxl_pipeline_options){.threads = 3});
    pxl_frame wanted = run_chain(other_stages, input, NULL);
    require_same_frames(&wanted, &got, stages);
    frame_free(&wanted);
    frame_free(&got);
}

START_TEST(rgb565_and_tiny_frames) {
    pxl_frame input = frame_random(desc_of(PXL_FORMAT_RGB565, 40, 20), 4);
    require_alike(&input, "text=Hi:at=1/1", "format=rgb24,text=Hi:at=1/1,format=rgb565");
    require_alike(&input, "crop=1x1,format=nv12,text=Hi,format=gray",
                  "crop=1x1,gain=0,format=nv12,format=gray");
    require_alike(&input, "text=''", "");
    require_alike(&input, "text=Hi:at=40/0", "");
    frame_free(&input);
}
END_TEST

static pxl_frame gray_at(int64_t wall_clock_ns) {
    pxl_frame frame = frame_new(desc_of(PXL_FORMAT_GRAY, 200, 24));
    frame_fill(&frame, 90);
    frame.wall_clock_ns = wall_clock_ns;
    return frame;
}

static uint64_t hash_of(const char *caption, int64_t wall_clock_ns) {
    char stages[128];
    (void)snprintf(stages, sizeof stages, "text='%s'", caption);
    pxl_frame input = gray_at(wall_clock_ns), output = run_chain(stages, &input, NULL);
    const uint64_t hash = pxl_frame_hash(&output);
    frame_free(&output);
    frame_free(&input);
    return hash;
}

START_TEST(each_printable_character_has_a_glyph_of_its_own) {
    uint64_t hashes[128];
    for (size_t letter = ' '; letter <= '~'; letter++) {
        const char caption[] = {'\\', (char)letter, 0};
        hashes[letter] = hash_of(caption + (letter != '\'' && letter != '\\'), MOMENT);
        for (size_t other = ' '; other < letter; other++)
            REQUIRE(hashes[other] != hashes[letter], "%c looks like %c", (int)letter, (int)other);
        REQUIRE(hashes[letter] != hash_of("\x01", MOMENT), "%c is unknown", (int)letter);
    }
}
END_TEST

START_TEST(captions_read_as_they_should) {
    static const char *const pairs[][2] = {
        {"%F %T", "2021-03-04 05:06:07"},
        {"%a %-d %b %Z%z", "Thu 4 Mar UTC+0000"},
        {"%s.%3N %N", "1614834367.089 089000000"},
        {"a%nb%tc", "a\nb c"},
        {"100%", "100%%"},
        {"5% off %q %99999Y %-", "5%% off %%q %%99999Y %%-"},
        {"%1$s%hhn%.*x", "%%1$sMarhn%%.*x"},
        {"Caf\xc3\xa9 Cafe\xcc\x81 \xe2\x80\x9c\xe2\x80\x93", "Cafe Cafe \"-"},
        {"\xe6\x97\xa5\xf0\x9f\x93\xb7z", "\x01\x01z"},
        {"\xe6\x97z\xff\x80\xe0\x80\x8a\xc3", "\x01z\x01\x01\x01\x01"},
    };
    setenv("TZ", "UTC0", 1);
    for (size_t i = 0; i < PX_COUNT(pairs); i++)
        REQUIRE(hash_of(pairs[i][0], MOMENT) == hash_of(pairs[i][1], 1), "%s", pairs[i][0]);
    ck_assert(hash_of("a\nb", 1) != hash_of("a", 1));
    ck_assert(hash_of("%F %T.%1N", -1) == hash_of("1969-12-31 23:59:59.9", 1));
    setenv("TZ", "CET-1", 1);
    ck_assert(hash_of("%R", MOMENT) == hash_of("06:06", 1));
    ck_assert_msg(hash_of("%C", 0) == hash_of("20", 1), "a frame without a time gets the present");
}
END_TEST

START_TEST(the_caption_follows_the_frames_and_updates_without_allocating) {
    setenv("TZ", "UTC0", 1);
    pxl_frame input = gray_at(MOMENT), output = gray_at(0);
    pxl_pipeline *pipeline = pipeline_for("text=%A", input.desc, NULL);
    uint64_t hashes[3];
    allocations_watch(0);
    for (size_t day = 0; day < 3; day++) {
        if (day == 2)
            REQUIRE_OK(pxl_pipeline_update(pipeline, "text=%a%n2"));
        REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
        hashes[day] = pxl_frame_hash(&output);
        input.wall_clock_ns += INT64_C(86400000000000);
    }
    REQUIRE(allocations_stop().calls == 0, "it allocated");
    ck_assert(hashes[0] == hash_of("Thursday", 1));
    ck_assert(hashes[1] == hash_of("Friday", 1));
    ck_assert(hashes[2] == hash_of("Sat\n2", 1));
    pxl_pipeline_destroy(pipeline);
    frame_free(&output);
    frame_free(&input);
}
END_TEST

START_TEST(long_captions_and_wrong_values) {
    char stages[1100] = "text=";
    pxl_frame input = gray_at(MOMENT);
    for (size_t i = 0; i < 512; i++)
        memcpy(stages + 5 + 2 * i, "%c", 3);
    require_alike(&input, stages, "text=%c%c%c");
    stages[5 + 1024] = 'x';
    require_refusal(stages, input.desc, "limit of 1024 bytes");
    require_refusal("text=a:size=0", input.desc, "1 to 128");
    require_refusal("text=a:at=5", input.desc, "X/Y");
    require_refusal("text", input.desc, "missing");
    pxl_pipeline *pipeline = pipeline_for("text=a:at=0/24", input.desc, NULL);
    ck_assert_ptr_nonnull(strstr(pxl_pipeline_note(pipeline, 0), "outside the 200x24 frame"));
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("text");
    tcase_add_loop_test(tests, every_format_gets_white_on_black_and_nothing_else_changes, 0,
                        BYTE_FORMATS);
    tcase_add_test(tests, rgb565_and_tiny_frames);
    tcase_add_test(tests, each_printable_character_has_a_glyph_of_its_own);
    tcase_add_test(tests, captions_read_as_they_should);
    tcase_add_test(tests, the_caption_follows_the_frames_and_updates_without_allocating);
    tcase_add_test(tests, long_captions_and_wrong_values);
    return suite_of("text", tests);
}
