/* Stage text: what it may look like, and what is said when it is wrong. */
#include <string.h>

#include "support/support.h"

START_TEST(spellings_mean_the_same) {
    static const char *const pairs[][2] = {
        {"  resize = 20x10 : filter = area ,\n\tblur = 5 ", "resize=20x10:filter=area,blur=5"},
        {"RESIZE=20X10:Filter=AREA", "resize=20x10:filter=area"},
        {"resize=filter=area:size=20x10", "resize=20x10:filter=area"},
        {"resize='20x10'", "resize=20x10"},
        {"scale=20:10", "resize=20x10"},
        {"scale=20:-1", "resize=20x0"},
        {"scale=w=-1:h=9", "resize=0x9"},
        {"scale=22:-4", "resize=22x0:multiple=4"},
        {"crop=8:6:3:1", "crop=8x6+3+1"},
        {"crop=y=1:x=3:h=6:w=8", "crop=8x6+3+1"},
        {"crop=8:6", "crop=8x6+16+12"},
        {"scale=iw/2:-1", "resize=20x0"},
        {"rotate=90,scale=w=in_w/2:h=ih/4:filter=area", "rotate=90,resize=15x10:filter=area"},
        {"scale=min(iw,32):max(7\\,3),blur", "resize=32x7,blur"},
        {"scale=ceil(iw/3)+-(1):round(ih/4)", "resize=13x8"},
        {"scale=20:20:force_original_aspect_ratio=decrease", "resize=20x15"},
        {"scale=21x21:force_original_aspect_ratio=increase", "resize=28x21"},
        {"crop=ih:ih", "crop=30x30+5+0"},
        {"crop=iw/2:ih/3:iw-ow:2", "crop=20x10+20+2"},
        {"transpose=1", "rotate=90"},
        {"transpose=dir=cclock", "rotate=270"},
        {"transpose", "rotate=transpose"},
        {"transpose=3", "rotate=transverse"},
        {"rotate=-90", "rotate=270"},
        {"rotate=-270,rotate=360", "rotate=90"},
        {"hflip,vflip", "flip=h,flip=v"},
        {"format=yuv420p", "format=i420"},
        {"format=yuvj420p", "format=i420:range=full"},
        {"format=YU12", "format=i420"},
        {"format=yuyv422", "format=yuyv"},
        {"format=BGR0", "format=bgra"},
        {"gain=+15e-1:offset=-.5E1", "gain=1.5:offset=-5"},
        {"resize=9x9:fit=pad:fill=#A0b0C0", "resize=9x9:fit=pad:fill=a0b0c0"},
        {"blur", "blur=3"},
        {" \t", ""},
    };
    const pxl_frame input = frame_random(desc_of(PXL_FORMAT_UYVY, 40, 30), 1);
    for (size_t i = 0; i < PX_COUNT(pairs); i++) {
        const pxl_frame plain = run_chain(pairs[i][1], &input, NULL);
        const pxl_frame other = run_chain(pairs[i][0], &input, NULL);
        require_same_frames(&plain, &other, pairs[i][0]);
    }
}
END_TEST

START_TEST(mistakes_are_named_with_their_mend) {
    static const char *const rows[][2] = {
        {"resise=4x4", "unknown stage 'resise'; did you mean 'resize'?"},
        {"zzzzzzzz", "'pixlane list stages'"},
        {"resize=4x4:filtre=area", "resize: unknown key 'filtre'; did you mean 'filter'?"},
        {"resize=4x4:filter=bilnear", "did you mean 'bilinear'?"},
        {"format=nv13", "did you mean 'nv1"},
        {"pad=64:48:(ow-iw)/2", "fit=pad"},
        {"fps=5", "--out-fps"},
        {"eq=contrast=2", "gain="},
        {"yadif=1", "deinterlace"},
        {"scale=iw/:4", "cannot read 'iw/'"},
        {"scale=width:4", "cannot read 'width'"},
        {"crop=min(iw):4", "cannot read"},
        {"scale=((((((((((((((((iw)))))))))))))))):4", "15 deep"},
        {"scale=4:4:force_original_aspect_ratio=yes", "decrease"},
        {"scale=4:force_original_aspect_ratio=1", "W:H"},
        {"scale=4:4:flags=lanczos", "filter="},
        {"transpose=4", "0 to 3"},
        {"blur=4", "blur: size cannot be '4'; it takes 3, 5 or 7"},
        {"rotate=45", "0, 90, 180 or 270"},
        {"threshold=256", "0 to 255"},
        {"threshold=1.5", "whole"},
        {"gamma=0", "0.05 to 20"},
        {"gamma=nan", "cannot be 'nan'"},
        {"gamma=1e999", "cannot be '1e999'"},
        {"gamma=0x2", "cannot be '0x2'"},
        {"gamma=", "cannot be ''"},
        {"gamma", "a value is missing"},
        {"resize=640", "WxH"},
        {"resize=32769x1", "32768"},
        {"resize=-4x4", "WxH"},
        {"resize=4x4:fill=red", "RRGGBB"},
        {"crop=4x4+1", "WxH+X+Y"},
        {"blur=3:5", "given twice"},
        {"sobel=3", "takes no value"},
        {"hflip=1", "takes no value"},
        {"blur,,sobel", "stray comma"},
        {"blur,", "stray comma"},
        {"format='gray", "never closed"},
        {"%s%n%s", "'%s%n%s'"},
        {"bl\033u\nr", "'bl?u?r'"},
    };
    for (size_t i = 0; i < PX_COUNT(rows); i++)
        require_failure(pxl_stages_check(rows[i][0]), PXL_ERROR_USAGE, rows[i][1], rows[i][0]);
}
END_TEST

START_TEST(a_request_that_does_not_fit_the_frame_names_its_stage) {
    static const char *const rows[][2] = {
        {"blur,crop=41x1", "crop: 41x1 reaches outside the 40x30 frame"},
        {"crop=10x10+31+0", "reaches outside"},
        {"rotate=90,crop=40x30", "30x40"},
        {"crop=0x4", "no pixels"},
        {"crop=iw*2:ih", "reaches outside"},
        {"scale=iw/0:ih", "'iw/0' gives no number"},
        {"scale=oh:ow", "gives no number"},
        {"scale=iw*1e9*1e9:4", "gives no number"},
        {"resize=0x0", "resize: only one side may be 0"},
    };
    const pxl_desc desc = desc_of(PXL_FORMAT_NV12, 40, 30);
    for (size_t i = 0; i < PX_COUNT(rows); i++) {
        pxl_pipeline *pipeline = NULL;
        require_failure(pxl_pipeline_create(rows[i][0], &desc, NULL, &pipeline), PXL_ERROR_USAGE,
                        rows[i][1], rows[i][0]);
        ck_assert_ptr_null(pipeline);
    }
}
END_TEST

START_TEST(sixty_four_stages_and_no_more) {
    char text[65 * 6 + 1] = "";
    for (size_t i = 0; i < 65; i++)
        memcpy(text + 6 * i, "hflip,", 7);
    text[65 * 6 - 1] = '\0';
    REQUIRE_FAILURE(pxl_stages_check(text), PXL_ERROR_USAGE, "limit of 64 stages");
    text[64 * 6 - 1] = '\0';
    const pxl_frame input = frame_random(desc_of(PXL_FORMAT_RGB24, 33, 4), 2);
    const pxl_frame output = run_chain_everywhere(text, &input);
    require_same_frames(&input, &output, "64 flips");
}
END_TEST

START_TEST(very_long_words_are_refused) {
    static const char *const starts[] = {"", "gain=", "scale=4:", "format=", "blur=3:"};
    static char text[100000];
    for (size_t i = 0; i < PX_COUNT(starts); i++) {
        memset(text, '9', sizeof text - 1);
        memcpy(text, starts[i], strlen(starts[i]));
        ck_assert_int_eq(pxl_stages_check(text), PXL_ERROR_USAGE);
    }
}
END_TEST

START_TEST(every_stage_and_parameter_is_described) {
    pxl_stage_info stage;
    pxl_parameter_info parameter;
    uint32_t s = 0;
    for (; pxl_stage_get(s, &stage); s++) {
        ck_assert(stage.summary[0] != '\0');
        uint32_t p = 0;
        for (; pxl_stage_parameter_get(s, p, &parameter); p++) {
            const size_t length = strlen(parameter.values);
            REQUIRE(parameter.summary[0] && length > 0 && length + 1 < sizeof parameter.values,
                    "%s:%s takes '%s'", stage.name, parameter.name, parameter.values);
        }
        ck_assert_uint_eq(p, stage.parameter_count);
    }
    ck_assert_uint_ge(s, 11);
}
END_TEST

START_TEST(each_format_name_and_alias_finds_its_format) {
    for (pxl_format format = PXL_FORMAT_GRAY; pxl_format_get(format); format++) {
        const pxl_format_info *info = pxl_format_get(format);
        const char *rest = FORMATTED("%s %s", info->name, info->aliases);
        while (*rest != '\0') {
            const int length = (int)strcspn(rest, " ");
            pxl_format found = PXL_FORMAT_NONE;
            REQUIRE_OK(pxl_format_parse(FORMATTED("%.*s", length, rest), &found, NULL));
            REQUIRE(found == format, "%.*s is not %s", length, rest, info->name);
            rest += length;
            rest += strspn(rest, " ");
        }
    }
}
END_TEST

START_TEST(names_from_other_programs) {
    static const char *const rows[][2] = {{"BG10P", "bggr10p"},  {"SRGGB12_CSI2P", "rggb12p"},
                                          {"SGRBG10", "grbg10"}, {"BayerGB12", "gbrg12"},
                                          {"Y42B", "i422"},      {"Y444", "i444"},
                                          {"mono16", "gray16"},  {"GRAY16_BE", "gray16be"},
                                          {"RGB888", "bgr24"},   {"BGR888", "rgb24"},
                                          {"RGB", "rgb24"},      {"XRGB8888", "bgra"},
                                          {"ABGR8888", "rgba"},  {"RGBA8888", "abgr"},
                                          {"BGRX8888", "argb"},  {"xRGB", "argb"},
                                          {"ABGR32", "bgra"},    {"RGB16", "rgb565"},
                                          {"bgr565", "bgr565"},  {"I420_10LE", "i420p10"},
                                          {"P010_10LE", "p010"}, {"YVU420", "yv12"}};
    pxl_format format = PXL_FORMAT_NONE;
    for (size_t i = 0; i < PX_COUNT(rows); i++) {
        REQUIRE_OK(pxl_format_parse(rows[i][0], &format, NULL));
        ck_assert_str_eq(pxl_format_get(format)->name, rows[i][1]);
    }
    static const char *const others[] = {"Mono10p", "Mono12Packed", "BayerRG12p", "RGB8", "RGB32",
                                         "YUV422",  "NV15",         "NV20",       "P030", "A420",
                                         "i440",    "AYUV",         "UYVP",       "GBRA", "Y41B",
                                         "v210",    "rggb14p",      "gray9",      "rgb48"};
    for (size_t i = 0; i < PX_COUNT(others); i++)
        REQUIRE(pxl_format_parse(others[i], &format, NULL) == PXL_ERROR_USAGE &&
                    !strstr(pxl_reason(), "did you mean"),
                "%s: %s", others[i], pxl_reason());
}
END_TEST

START_TEST(a_formula_sees_the_full_size_of_a_reduced_picture) {
    pxl_desc desc = desc_of(PXL_FORMAT_I444, 26, 13);
    desc.orientation = 6;
    desc.reduced_from.divisor = 4;
    desc.reduced_from.format = PXL_FORMAT_I444;
    desc.reduced_from.width = 101;
    desc.reduced_from.height = 50;
    for (uint32_t turned = 0; turned < 2; turned++) {
        pxl_pipeline *pipeline =
            pipeline_for(turned ? "rotate=90,scale=iw/5:ih/5" : "scale=iw/5:ih/5", desc, NULL);
        ck_assert_uint_eq(pxl_pipeline_output(pipeline)->width, turned ? 20 : 10);
        ck_assert_uint_eq(pxl_pipeline_output(pipeline)->height, turned ? 10 : 20);
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

SUITE(names_from_other_programs, a_formula_sees_the_full_size_of_a_reduced_picture,
      spellings_mean_the_same, mistakes_are_named_with_their_mend,
      a_request_that_does_not_fit_the_frame_names_its_stage, sixty_four_stages_and_no_more,
      very_long_words_are_refused, every_stage_and_parameter_is_described,
      each_format_name_and_alias_finds_its_format)
