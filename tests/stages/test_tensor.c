#include <stdio.h>
#include <string.h>

#include "samples.h"

typedef struct Request {
    const char *text;
    char type;
    double mean[3], std[3], scale, zero;
} Request;

static const Request requests[] = {
    {"f32", 'f', {0, 0, 0}, {1, 1, 1}},
    {"f32:mean=0.5:std=0.5", 'f', {0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
    {"f32:mean=0.485/0.456/0.406:std=0.229/0.224/0.225",
     'f',
     {0.485, 0.456, 0.406},
     {0.229, 0.224, 0.225}},
    {"f32:mean=0/1/1e-50:std=255/0.07/0.1", 'f', {0, 1, 1e-50}, {255, 0.07, 0.1}},
    {"f32:mean=0.4:std=0.001/0.0039/0.01", 'f', {0.4, 0.4, 0.4}, {0.001, 0.0039, 0.01}},
    {"u8", 'u', {0, 0, 0}, {1, 1, 1}, 1.0 / 255, 0},
    {"i8", 'i', {0, 0, 0}, {1, 1, 1}, 1.0 / 255, -128},
    {"u8:mean=0.5:std=0.5:scale=0.0078125:zero=128",
     'u',
     {0.5, 0.5, 0.5},
     {0.5, 0.5, 0.5},
     0.0078125,
     128},
    {"i8:mean=0.485/0.456/0.406:std=0.229/0.224/0.225:scale=0.0186:zero=-14",
     'i',
     {0.485, 0.456, 0.406},
     {0.229, 0.224, 0.225},
     0.0186,
     -14},
    {"i8:mean=0.3:std=0.001:scale=1e-6:zero=0",
     'i',
     {0.3, 0.3, 0.3},
     {0.001, 0.001, 0.001},
     1e-6,
     0},
};

static double element_at(const pxl_frame *tensor, char type, uint32_t channel, uint32_t x,
                         uint32_t y) {
    const pxl_format_info *info = pxl_format_get(tensor->desc.format);
    const bool planar = info->planes == 3 || strstr(info->name, "gray");
    const uint8_t *row = frame_row(tensor, planar ? channel : 0, y);
    const size_t index = planar ? x : 3 * x + channel;
    if (type != 'f')
        return type == 'i' && row[index] > 127 ? row[index] - 256 : row[index];
    float element = 0;
    memcpy(&element, row + 4 * index, sizeof element);
    return element;
}

static bool is_right(const Request *request, uint32_t channel, uint8_t level, double element) {
    const double real = (level / 255.0 - request->mean[channel]) / request->std[channel];
    if (request->type == 'f') /* from 16 on, floats themselves are further apart */
        return px_abs(element - real) <= (px_abs(real) < 16 ? 1e-6 : px_abs(real) * 1e-7);
    const double lowest = request->type == 'i' ? -128 : 0;
    const double exact = real / request->scale + request->zero;
    return px_abs(element - PX_MAX(lowest, PX_MIN(exact, lowest + 255))) <= 0.500001;
}

static void check(const pxl_frame *input, const Request *request, bool interleaved, bool bgr) {
    char stages[160], name[16];
    (void)snprintf(stages, sizeof stages, "tensor=%s%s%s", request->text,
                   interleaved ? ":layout=nhwc" : "", bgr ? ":order=bgr" : "");
    (void)snprintf(name, sizeof name, "%.*s-%s", (int)strcspn(request->text, ":"), request->text,
                   interleaved ? "nhwc" : "nchw");
    pxl_frame rgb = run_chain("format=rgb24", input, NULL);
    pxl_frame tensor = run_chain_everywhere(stages, input);
    REQUIRE(strcmp(pxl_format_get(tensor.desc.format)->name, name) == 0, "%s: not %s", stages,
            name);
    for (uint32_t y = 0; y < rgb.desc.height; y++) {
        for (uint32_t i = 0; i < 3 * rgb.desc.width; i++) {
            const uint32_t channel = bgr ? 2 - i % 3 : i % 3;
            const double element = element_at(&tensor, request->type, channel, i / 3, y);
            REQUIRE(is_right(request, channel, frame_row(&rgb, 0, y)[i], element),
                    "%s: %.9g for level %d of channel %u", stages, element,
                    frame_row(&rgb, 0, y)[i], channel);
        }
    }
    frame_free(&tensor);
    frame_free(&rgb);
}

static pxl_frame every_level(void) {
    pxl_frame frame = frame_new(desc_of(PXL_FORMAT_RGB24, 259, 2));
    for (uint32_t y = 0; y < 2; y++)
        for (uint32_t i = 0; i < 3 * 259; i++)
            frame_row(&frame, 0, y)[i] = (uint8_t)(i + 77 * y);
    return frame;
}

START_TEST(every_level_type_layout_and_order) {
    pxl_frame input = every_level();
    for (uint32_t way = 0; way < 4; way++)
        check(&input, &requests[_i], way & 1, way >> 1);
    frame_free(&input);
}
END_TEST

START_TEST(every_format) {
    for (int i = 0; i <= BYTE_FORMATS; i++) {
        const pxl_format format = i < BYTE_FORMATS ? byte_format(i) : PXL_FORMAT_RGB565;
        pxl_frame input = frame_random(desc_of(format, i % 4 ? 37 : 1, 3), 2);
        for (uint32_t way = 0; way < 4; way++) {
            check(&input, &requests[2], way & 1, way >> 1);
            check(&input, &requests[5], way & 1, way >> 1);
        }
        frame_free(&input);
    }
}
END_TEST

START_TEST(plain_floats_are_the_nearest_to_the_quotient) {
    pxl_frame input = every_level(), tensor = run_chain("tensor", &input, NULL);
    for (uint32_t x = 0; x < 256; x++)
        REQUIRE(element_at(&tensor, 'f', 0, x, 0) == (float)(3 * x % 256 / 255.0), "pixel %u", x);
    frame_free(&tensor);
    frame_free(&input);
}
END_TEST

START_TEST(ties_all_round_up) {
    pxl_frame input = every_level();
    pxl_frame tensor = run_chain("tensor=i8:mean=0.5:zero=0", &input, NULL);
    for (uint32_t x = 0; x < 256; x++)
        REQUIRE(element_at(&tensor, 'i', 0, x, 0) == PX_MIN((int32_t)(3 * x % 256) - 127, 127),
                "pixel %u", x);
    frame_free(&tensor);
    frame_free(&input);
}
END_TEST

START_TEST(a_spot_in_a_letterbox_maps_back_within_half_a_pixel) {
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_YUYV, 1280, 720));
    for (uint32_t y = 0; y < 720; y++)
        for (size_t x = 0; x < 1280; x++)
            memcpy(frame_row(&input, 0, y) + 2 * x,
                   (uint8_t[]){x - 901 < 9 && y - 203 < 9 ? 235 : 16, 128}, 2);
    pxl_pipeline *pipeline =
        pipeline_for("resize=640x640:fit=pad:fill=727272,tensor=f32", input.desc, NULL);
    pxl_frame tensor = run_pipeline(pipeline, &input);
    ck_assert_double_eq_tol(element_at(&tensor, 'f', 1, 320, 10), 0x72 / 255.0, 1.01 / 255);
    double mass = 0, x = 0, y = 0;
    for (uint32_t row = 140; row < 500; row++) {
        for (uint32_t column = 0; column < 640; column++) {
            const double weight = element_at(&tensor, 'f', 1, column, row);
            mass += weight, x += weight * (column + 0.5), y += weight * (row + 0.5);
        }
    }
    x /= mass, y /= mass;
    pxl_mapping_apply(pxl_mapping_invert(pxl_pipeline_mapping(pipeline)), &x, &y);
    ck_assert_double_eq_tol(x, 905.5, 0.5);
    ck_assert_double_eq_tol(y, 207.5, 0.5);
    pxl_pipeline_destroy(pipeline);
    frame_free(&tensor);
    frame_free(&input);
}
END_TEST

START_TEST(gray_is_one_channel_in_full_range) {
    pxl_frame input = frame_random(desc_of(byte_format(_i), 67, 5), 1);
    pxl_frame gray = run_chain("format=gray:range=full", &input, NULL);
    for (const Request *request = requests; request < requests + PX_COUNT(requests); request++) {
        const char *layout = (request - requests) % 2 ? "nhwc" : "nchw";
        const char *stages = FORMATTED("tensor=%s:order=gray:layout=%s", request->text, layout);
        if (strchr(stages, '/')) {
            require_refusal(stages, input.desc, "one channel");
            continue;
        }
        pxl_frame tensor = run_chain_everywhere(stages, &input);
        ck_assert_str_eq(
            pxl_format_get(tensor.desc.format)->name,
            FORMATTED("%.*s-%s-gray", (int)strcspn(request->text, ":"), request->text, layout));
        for (uint32_t i = 0; i < 67 * 5; i++)
            REQUIRE(is_right(request, 0, frame_row(&gray, 0, i / 67)[i % 67],
                             element_at(&tensor, request->type, 0, i % 67, i / 67)),
                    "%s", stages);
        frame_free(&tensor);
    }
    frame_free(&gray);
    frame_free(&input);
}
END_TEST

START_TEST(wrong_values_are_refused_with_the_range) {
    const pxl_desc rgb = desc_of(PXL_FORMAT_RGB24, 8, 8);
    require_refusal("tensor=f32:mean=123.675/116.28/103.53", rgb, "divided by 255), each 0 to 1");
    require_refusal("tensor=f32:mean=0.5/0.5", rgb, "A/B/C");
    require_refusal("tensor=f32:std=0", rgb, "0.001 to 255");
    require_refusal("tensor=f16", rgb, "u8, i8 or f32");
    require_refusal("tensor=u8:zero=-1", rgb, "0 to 255");
    require_refusal("tensor=i8:zero=128", rgb, "-128 to 127");
    require_refusal("tensor=f32:scale=0.1", rgb, "leave them out");
    require_refusal("tensor=u8,blur", rgb, "blur");
}
END_TEST

Suite *make_suite(void) {
    TCase *tests = tcase_create("tensor");
    tcase_add_loop_test(tests, every_level_type_layout_and_order, 0, PX_COUNT(requests));
    tcase_add_test(tests, every_format);
    tcase_add_loop_test(tests, gray_is_one_channel_in_full_range, 0, BYTE_FORMATS);
    tcase_add_test(tests, plain_floats_are_the_nearest_to_the_quotient);
    tcase_add_test(tests, ties_all_round_up);
    tcase_add_test(tests, a_spot_in_a_letterbox_maps_back_within_half_a_pixel);
    tcase_add_test(tests, wrong_values_are_refused_with_the_range);
    return suite_of("tensor", tests);
}
