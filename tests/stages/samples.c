#include "samples.h"

#include <string.h>

/* The components in the order of their bytes; a space starts the next plane. */
static const struct {
    pxl_format format;
    const char *bytes;
} layouts[BYTE_FORMATS] = {
    {PXL_FORMAT_GRAY, "Y"},     {PXL_FORMAT_YUYV, "YUYV"},  {PXL_FORMAT_UYVY, "UYVY"},
    {PXL_FORMAT_YVYU, "YVYU"},  {PXL_FORMAT_VYUY, "VYUY"},  {PXL_FORMAT_NV12, "Y UV"},
    {PXL_FORMAT_NV21, "Y VU"},  {PXL_FORMAT_NV16, "Y UV"},  {PXL_FORMAT_I420, "Y U V"},
    {PXL_FORMAT_YV12, "Y V U"}, {PXL_FORMAT_I422, "Y U V"}, {PXL_FORMAT_I444, "Y U V"},
    {PXL_FORMAT_RGB24, "RGB"},  {PXL_FORMAT_BGR24, "BGR"},  {PXL_FORMAT_RGBA, "RGBA"},
    {PXL_FORMAT_BGRA, "BGRA"},
};

pxl_format byte_format(int index) {
    return layouts[index].format;
}

static const char *layout_of(const pxl_frame *frame) {
    size_t index = 0;
    while (index + 1 < BYTE_FORMATS && layouts[index].format != frame->desc.format)
        index++;
    REQUIRE(layouts[index].format == frame->desc.format, "not a format of whole bytes");
    return layouts[index].bytes;
}

uint32_t component_count(const pxl_frame *frame) {
    if (frame->desc.format == PXL_FORMAT_GRAY)
        return 1;
    return strchr(layout_of(frame), 'A') ? 4 : 3;
}

Component component_of(const pxl_frame *frame, uint32_t index) {
    const pxl_format_info *info = pxl_format_get(frame->desc.format);
    const char letter = (info->family == PXL_FAMILY_RGB ? "RGBA" : "YUV ")[index];
    const char *layout = layout_of(frame);
    uint32_t plane = 0;
    for (; strcspn(layout, " ") < (size_t)(strchr(layout, letter) - layout); plane++)
        layout += strcspn(layout, " ") + 1;
    const int32_t group = (int32_t)strcspn(layout, " ");
    const bool chroma = letter == 'U' || letter == 'V';
    return (Component){frame->data[plane] + (strchr(layout, letter) - layout), frame->stride[plane],
                       letter == 'Y' && group == 4 ? 2 : group,
                       (int32_t)px_shift_up(frame->desc.width, chroma ? info->chroma_shift_x : 0),
                       (int32_t)px_shift_up(frame->desc.height, chroma ? info->chroma_shift_y : 0)};
}

Cell cell_of(const pxl_desc *desc, uint32_t component, int32_t x, int32_t y) {
    const pxl_format_info *info = pxl_format_get(desc->format);
    const int32_t across = component > 0 ? 1 << info->chroma_shift_x : 1;
    const int32_t down = component > 0 ? 1 << info->chroma_shift_y : 1;
    return (Cell){x * across, y * down, PX_MIN((x + 1) * across, (int32_t)desc->width),
                  PX_MIN((y + 1) * down, (int32_t)desc->height)};
}

double level_of(const pxl_desc *desc, uint32_t component, const double rgb[3]) {
    if (pxl_format_get(desc->format)->family == PXL_FAMILY_RGB)
        return component < 3 ? rgb[component] : 255;
    const double red = desc->matrix == PXL_MATRIX_709 ? 0.2126 : 0.299;
    const double blue = desc->matrix == PXL_MATRIX_709 ? 0.0722 : 0.114;
    const double luma = red * rgb[0] + (1 - red - blue) * rgb[1] + blue * rgb[2];
    const bool limited = desc->range == PXL_RANGE_LIMITED;
    if (component == 0)
        return limited ? 16 + luma * 219 / 255 : luma;
    const double chroma =
        component == 1 ? (rgb[2] - luma) / (2 - 2 * blue) : (rgb[0] - luma) / (2 - 2 * red);
    return 128 + chroma * (limited ? 224.0 / 255 : 1);
}

pxl_frame any_frame(Random *random, pxl_format format, uint32_t width, uint32_t height) {
    pxl_desc desc = {format, random_between(random, 1, width)};
    desc.height = random_between(random, 1, height);
    desc.matrix = (pxl_matrix)random_between(random, PXL_MATRIX_601, PXL_MATRIX_709);
    desc.range = (pxl_range)random_between(random, PXL_RANGE_LIMITED, PXL_RANGE_FULL);
    return frame_random(desc, random_next(random));
}

int32_t mirrored(int32_t index, int32_t size) {
    const int32_t period = PX_MAX(2 * size - 2, 1), place = (index % period + period) % period;
    return place < size ? place : period - place;
}

void require_refusal(const char *stages, pxl_desc input, const char *words) {
    pxl_pipeline *pipeline = NULL;
    REQUIRE_FAILURE(pxl_pipeline_create(stages, &input, NULL, &pipeline), PXL_ERROR_USAGE, words);
}

Suite *suite_of(const char *name, TCase *tests) {
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    return suite;
}
