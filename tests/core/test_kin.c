/* Every stage treats a rare layout as it does a common one that holds the same samples. The oracles
 * of the format stage vouch for the conversion between the two. */
#include <math.h>
#include <string.h>

#include "support/support.h"

static const char *const STAGES[] = {
    "",
    "crop=20x6+2+2",
    "crop=21x7+3+1",
    "flip=h",
    "flip=v,rotate=90",
    "rotate=transverse",
    "resize=19x5",
    "resize=37x4:filter=bilinear",
    "resize=60x30:fit=pad:fill=2080c0",
    "crop=50x20-3-3:fill=2080c0",
    "warp=turn=12:fill=2080c0",
    "gain=1.3:offset=-9",
    "gamma=2",
    "blur=5,sharpen",
    "median,erode",
    "sobel",
    "threshold=100",
    "expr=p/2+x",
    "normalize",
    "deinterlace",
    "text=Ag",
    "box=9x5+3+1:color=2080c0",
    "box=20x8+4+2:pixelate=4",
    "overlay=badge:at=3/1",
    "stats",
    "tensor",
    "isp=wb=auto",
    "demosaic=half",
};

/* False if the stages refuse such a frame. */
static bool run(const char *stages, const char *more, const pxl_frame *input, pxl_frame *output) {
    static pxl_frame badge;
    if (!badge.data[0])
        badge = frame_random(desc_of(PXL_FORMAT_RGBA, 11, 5), 3);
    const pxl_pipeline_options options = {.supplied = &(pxl_supplied_file){"badge", &badge},
                                          .supplied_count = 1};
    const char *text = FORMATTED("%s%s%s", stages, *stages && *more ? "," : "", more);
    pxl_pipeline *pipeline = NULL;
    if (pxl_pipeline_create(text, &input->desc, &options, &pipeline) != PXL_OK)
        return false;
    *output = run_pipeline(pipeline, input);
    pxl_pipeline_destroy(pipeline);
    return true;
}

static pxl_format named(const char *name) {
    pxl_format format = PXL_FORMAT_NONE;
    REQUIRE_OK(pxl_format_parse(name, &format, NULL));
    return format;
}

START_TEST(stages_agree_with_those_on_the_common_layout) {
    static const char *const pairs[][2] = {
        {"nv61", "nv16"},       {"nv24", "i444"},       {"nv42", "i444"},
        {"yv16", "i422"},       {"yv24", "i444"},       {"argb", "rgba"},
        {"abgr", "rgba"},       {"rgb565be", "rgb24"},  {"bgr565", "rgb24"},
        {"rgb555", "rgb24"},    {"bgr555be", "rgb24"},  {"gray10be", "gray10"},
        {"gray16be", "gray16"}, {"grbg14be", "grbg14"}, {"bggr16be", "bggr16"},
        {"p010", "nv12"},       {"p210", "nv16"},       {"i420p10", "i420"},
        {"i444p16", "i444"}};
    for (size_t i = 0; i < PX_COUNT(pairs); i++) {
        const char *rare = pairs[i][0], *common = pairs[i][1];
        /* By way of the common layout, so that no sample is above white. */
        const pxl_frame noise = frame_random(desc_of(named(common), 37, 11), i);
        const pxl_frame bounded = run_chain(
            strstr(rare, "be") && !strstr(rare, "5") ? FORMATTED("format=%.4s16", common) : "",
            &noise, NULL);
        const pxl_frame input = run_chain(FORMATTED("format=%s", rare), &bounded, NULL);
        const pxl_frame plain = run_chain(FORMATTED("format=%s", common), &input, NULL);
        size_t compared = 0;
        for (size_t s = 0; s < PX_COUNT(STAGES); s++) {
            const char *what = FORMATTED("'%s' on %s", STAGES[s], rare);
            pxl_frame got = {0}, expected = {0};
            const bool runs = run(STAGES[s], "", &input, &got);
            REQUIRE(runs == run(STAGES[s], "", &plain, &expected), "%s: %s", what, pxl_reason());
            if (runs && got.desc.format != expected.desc.format) {
                frame_free(&expected);
                ck_assert(run(STAGES[s],
                              FORMATTED("format=%s", pxl_format_get(got.desc.format)->name), &plain,
                              &expected));
            }
            if (runs)
                require_same_frames(&expected, &got, what);
            compared += runs;
        }
        REQUIRE(compared + 3 >= PX_COUNT(STAGES), "only %zu chains take %s", compared, rare);
    }
}
END_TEST

static void check_deep_yuv(pxl_format format, pxl_range range) {
    const pxl_format_info *info = pxl_format_get(format);
    const uint32_t low_zeros = info->name[0] == 'p' ? 16U - info->depth : 0;
    const uint32_t white = (1U << info->depth) - 1;
    pxl_desc desc = desc_of(format, 67, 5);
    desc.range = range;
    const pxl_frame input = frame_random(desc, format);
    for (uint32_t plane = 0; plane < info->planes; plane++) /* the last row stays above white */
        for (uint32_t y = 0; low_zeros == 0 && y + 1 < pxl_plane_rows(&desc, plane); y++)
            for (size_t x = 1; x < pxl_plane_row_bytes(&desc, plane); x += 2)
                frame_row(&input, plane, y)[x] &= (uint8_t)(white >> 8);
    const pxl_frame bytes = run_chain_everywhere("", &input);
    const pxl_frame again = run_chain_everywhere(FORMATTED("format=%s", info->name), &bytes);
    ck_assert_uint_eq(pxl_format_get(bytes.desc.format)->depth, 8);
    ck_assert_uint_eq(again.desc.format, format);
    for (uint32_t plane = 0; plane < info->planes; plane++) {
        const double step =
            plane == 0 && range == PXL_RANGE_FULL ? white / 255.0 : (white + 1) / 256.0;
        for (uint32_t y = 0; y < pxl_plane_rows(&desc, plane); y++) {
            const uint8_t *deep = frame_row(&input, plane, y), *back = frame_row(&again, plane, y);
            for (size_t x = 0; x < pxl_plane_row_bytes(&desc, plane) / 2; x++) {
                const uint32_t sample = (deep[2 * x] + 256U * deep[2 * x + 1]) >> low_zeros;
                const uint32_t word = back[2 * x] + 256U * back[2 * x + 1];
                const uint8_t got = frame_row(&bytes, plane, y)[x];
                REQUIRE(got == lround(fmin(sample / step, 255)), "%s: %u became %u", info->name,
                        sample, got);
                REQUIRE(word == (uint32_t)lround(got * step) << low_zeros, "%s: %u became %u",
                        info->name, got, word);
            }
        }
    }
}

START_TEST(deep_yuv_is_rounded_to_the_nearest_level_and_back) {
    for (pxl_format format = PXL_FORMAT_P010; format <= PXL_FORMAT_I444P16; format++) {
        check_deep_yuv(format, PXL_RANGE_LIMITED);
        check_deep_yuv(format, PXL_RANGE_FULL);
    }
    pxl_pipeline *pipeline = pipeline_for("", desc_of(PXL_FORMAT_P010, 8, 8), NULL);
    ck_assert_ptr_nonnull(strstr(pxl_pipeline_note(pipeline, 0), "p010 was rounded to nv12"));
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(a_consumer_gets_the_layout_that_loses_least) {
    static const pxl_format rows[][4] = {
        /* the frame, two offers, the choice */
        {PXL_FORMAT_ARGB, PXL_FORMAT_RGB24, PXL_FORMAT_RGBA, PXL_FORMAT_RGBA},
        {PXL_FORMAT_I420, PXL_FORMAT_P010, PXL_FORMAT_YUYV, PXL_FORMAT_YUYV},
        {PXL_FORMAT_RGB24, PXL_FORMAT_GRAY, PXL_FORMAT_P010, PXL_FORMAT_P010},
        {PXL_FORMAT_GRAY14BE, PXL_FORMAT_GRAY16, PXL_FORMAT_GRAY14, PXL_FORMAT_GRAY14}};
    for (size_t i = 0; i < PX_COUNT(rows); i++) {
        const pxl_pipeline_options options = {.accept.formats = {rows[i][1], rows[i][2]}};
        const pxl_frame input = frame_random(desc_of(rows[i][0], 9, 4), i);
        const pxl_frame got = run_chain("", &input, &options);
        const pxl_frame asked =
            run_chain(FORMATTED("format=%s", pxl_format_get(rows[i][3])->name), &input, NULL);
        ck_assert_uint_eq(got.desc.format, rows[i][3]);
        require_same_frames(&asked, &got, "converted for the consumer");
    }
}
END_TEST

SUITE(stages_agree_with_those_on_the_common_layout,
      deep_yuv_is_rounded_to_the_nearest_level_and_back,
      a_consumer_gets_the_layout_that_loses_least)
