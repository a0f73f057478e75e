#include "core/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const Shape shapes[SHAPE_COUNT] = {
    {PXL_FORMAT_GRAY, "gray", PXL_FAMILY_GRAY, 1, 1, {"Y"}},
    {PXL_FORMAT_YUYV, "yuyv", PXL_FAMILY_YUV, 2, 1, {"YUYV"}},
    {PXL_FORMAT_UYVY, "uyvy", PXL_FAMILY_YUV, 2, 1, {"UYVY"}},
    {PXL_FORMAT_YVYU, "yvyu", PXL_FAMILY_YUV, 2, 1, {"YVYU"}},
    {PXL_FORMAT_VYUY, "vyuy", PXL_FAMILY_YUV, 2, 1, {"VYUY"}},
    {PXL_FORMAT_NV12, "nv12", PXL_FAMILY_YUV, 2, 2, {"Y", "UV"}},
    {PXL_FORMAT_NV21, "nv21", PXL_FAMILY_YUV, 2, 2, {"Y", "VU"}},
    {PXL_FORMAT_NV16, "nv16", PXL_FAMILY_YUV, 2, 1, {"Y", "UV"}},
    {PXL_FORMAT_I420, "i420", PXL_FAMILY_YUV, 2, 2, {"Y", "U", "V"}},
    {PXL_FORMAT_YV12, "yv12", PXL_FAMILY_YUV, 2, 2, {"Y", "V", "U"}},
    {PXL_FORMAT_I422, "i422", PXL_FAMILY_YUV, 2, 1, {"Y", "U", "V"}},
    {PXL_FORMAT_I444, "i444", PXL_FAMILY_YUV, 1, 1, {"Y", "U", "V"}},
    {PXL_FORMAT_RGB24, "rgb24", PXL_FAMILY_RGB, 1, 1, {"RGB"}},
    {PXL_FORMAT_BGR24, "bgr24", PXL_FAMILY_RGB, 1, 1, {"BGR"}},
    {PXL_FORMAT_RGBA, "rgba", PXL_FAMILY_RGB, 1, 1, {"RGBA"}},
    {PXL_FORMAT_BGRA, "bgra", PXL_FAMILY_RGB, 1, 1, {"BGRA"}},
    {PXL_FORMAT_RGB565, "rgb565", PXL_FAMILY_RGB, 1, 1, {"RGB"}},
    {PXL_FORMAT_NV61, "nv61", PXL_FAMILY_YUV, 2, 1, {"Y", "VU"}},
    {PXL_FORMAT_NV24, "nv24", PXL_FAMILY_YUV, 1, 1, {"Y", "UV"}},
    {PXL_FORMAT_NV42, "nv42", PXL_FAMILY_YUV, 1, 1, {"Y", "VU"}},
    {PXL_FORMAT_YV16, "yv16", PXL_FAMILY_YUV, 2, 1, {"Y", "V", "U"}},
    {PXL_FORMAT_YV24, "yv24", PXL_FAMILY_YUV, 1, 1, {"Y", "V", "U"}},
    {PXL_FORMAT_ARGB, "argb", PXL_FAMILY_RGB, 1, 1, {"ARGB"}},
    {PXL_FORMAT_ABGR, "abgr", PXL_FAMILY_RGB, 1, 1, {"ABGR"}},
    {PXL_FORMAT_RGB565BE, "rgb565be", PXL_FAMILY_RGB, 1, 1, {"RGB"}},
    {PXL_FORMAT_BGR565, "bgr565", PXL_FAMILY_RGB, 1, 1, {"BGR"}},
    {PXL_FORMAT_BGR565BE, "bgr565be", PXL_FAMILY_RGB, 1, 1, {"BGR"}},
    {PXL_FORMAT_RGB555, "rgb555", PXL_FAMILY_RGB, 1, 1, {"RGB"}},
    {PXL_FORMAT_RGB555BE, "rgb555be", PXL_FAMILY_RGB, 1, 1, {"RGB"}},
    {PXL_FORMAT_BGR555, "bgr555", PXL_FAMILY_RGB, 1, 1, {"BGR"}},
    {PXL_FORMAT_BGR555BE, "bgr555be", PXL_FAMILY_RGB, 1, 1, {"BGR"}},
};

const Shape *shape_of(pxl_format format) {
    const Shape *shape = shapes;
    while (shape->format != format)
        REQUIRE(++shape < shapes + SHAPE_COUNT, "format %d has no oracle", (int)format);
    return shape;
}

bool is_rgb_word(pxl_format format) {
    return strchr(shape_of(format)->name, '5') != NULL;
}

Plane plane_new(uint32_t width, uint32_t height) {
    const Plane plane = {width, height, calloc((size_t)width * height, sizeof(double))};
    REQUIRE(plane.samples, "out of memory");
    return plane;
}

void plane_replace(Plane *plane, Plane with) {
    free(plane->samples);
    *plane = with;
}

Image image_new(pxl_format format, uint32_t width, uint32_t height) {
    const Shape *shape = shape_of(format);
    Image image = {format, shape->family == PXL_FAMILY_GRAY ? 1 : 3};
    image.count += strchr(shape->planes[0], 'A') != NULL;
    image.plane[0] = plane_new(width, height);
    for (uint32_t c = 1; c < image.count; c++)
        image.plane[c] = plane_new((width + shape->cell_width - 1) / shape->cell_width,
                                   (height + shape->cell_height - 1) / shape->cell_height);
    return image;
}

void image_free(Image *image) {
    for (uint32_t c = 0; c < image->count; c++)
        plane_replace(&image->plane[c], (Plane){0});
}

/* Where a component's samples are: in a row of `plane`, at first + x * step. */
typedef struct Place {
    uint32_t plane;
    size_t first, step;
} Place;

static Place place_of(pxl_format format, uint32_t component) {
    const Shape *shape = shape_of(format);
    const char letter = (shape->family == PXL_FAMILY_RGB ? "RGBA" : "YUV")[component];
    uint32_t plane = 0;
    while (!strchr(shape->planes[plane], letter))
        plane++;
    const char *letters = shape->planes[plane], *first = strchr(letters, letter);
    const size_t repeats = strchr(first + 1, letter) ? 2 : 1;
    return (Place){plane, (size_t)(first - letters), strlen(letters) / repeats};
}

/* The high bits repeat in the low ones, so that white stays white. */
static double sample_of_word(const char *name, const uint8_t *pixel, size_t place) {
    const uint32_t word =
        strstr(name, "be") ? 256U * pixel[0] + pixel[1] : pixel[0] + 256U * pixel[1];
    const uint32_t greens = strstr(name, "565") ? 64 : 32;
    if (place == 1 && greens == 64)
        return floor((word / 32 % 64) * 65 / 16.0);
    const uint32_t field = place == 0 ? word / 32 / greens : place == 1 ? word / 32 : word;
    return floor(field % 32 * 33 / 4.0);
}

Image image_of(const pxl_frame *frame) {
    Image image = image_new(frame->desc.format, frame->desc.width, frame->desc.height);
    const char *words = is_rgb_word(image.format) ? shape_of(image.format)->name : NULL;
    for (uint32_t c = 0; c < image.count; c++) {
        const Place place = place_of(image.format, c);
        for (uint32_t y = 0; y < image.plane[c].height; y++) {
            const uint8_t *row = frame_row(frame, place.plane, y);
            for (uint32_t x = 0; x < image.plane[c].width; x++)
                *at(&image.plane[c], x, y) = words ? sample_of_word(words, row + 2 * x, place.first)
                                                   : row[place.first + x * place.step];
        }
    }
    return image;
}

void image_store(const Image *image, const pxl_frame *frame) {
    REQUIRE(!is_rgb_word(image->format), "only whole bytes can be stored");
    for (uint32_t c = 0; c < image->count; c++) {
        const Place place = place_of(image->format, c);
        for (uint32_t y = 0; y < image->plane[c].height; y++)
            for (uint32_t x = 0; x < image->plane[c].width; x++)
                frame_row(frame, place.plane, y)[place.first + x * place.step] =
                    (uint8_t)*at(&image->plane[c], x, y);
    }
}

/* Where luma sample `index` lies among `size` chroma samples. */
static double chroma_position(uint32_t index, uint32_t size, pxl_siting siting, bool linear) {
    const double first = siting == PXL_SITING_START ? 0 : siting == PXL_SITING_END ? 1 : 0.5;
    return linear ? fmin(fmax((index - first) / 2, 0), size - 1) : floor(index / 2.0);
}

Plane chroma_upsampled(const Plane *chroma, const pxl_desc *desc, bool across, bool down) {
    const bool linear = desc->chroma == PXL_CHROMA_LINEAR;
    const pxl_siting siting_x = desc->siting_x ? desc->siting_x : PXL_SITING_START;
    const Plane out =
        plane_new(across ? desc->width : chroma->width, down ? desc->height : chroma->height);
    for (uint32_t y = 0; y < out.height; y++) {
        const double v = down ? chroma_position(y, chroma->height, desc->siting_y, linear) : y;
        const uint32_t top = (uint32_t)v, bottom = top + (v > top);
        for (uint32_t x = 0; x < out.width; x++) {
            const double u = across ? chroma_position(x, chroma->width, siting_x, linear) : x;
            const uint32_t left = (uint32_t)u, right = left + (u > left);
            const double s = u - left, t = v - top;
            *at(&out, x, y) =
                (1 - t) * ((1 - s) * *at(chroma, left, top) + s * *at(chroma, right, top)) +
                t * ((1 - s) * *at(chroma, left, bottom) + s * *at(chroma, right, bottom));
        }
    }
    return out;
}

Plane chroma_averaged(const Plane *chroma, bool across, bool down) {
    const uint32_t wide = across ? 2 : 1, high = down ? 2 : 1;
    const Plane out =
        plane_new((chroma->width + wide - 1) / wide, (chroma->height + high - 1) / high);
    for (uint32_t y = 0; y < chroma->height; y++) {
        for (uint32_t x = 0; x < chroma->width; x++) {
            const uint32_t members = PX_MIN(wide, chroma->width - x / wide * wide) *
                                     PX_MIN(high, chroma->height - y / high * high);
            *at(&out, x / wide, y / high) += *at(chroma, x, y) / members;
        }
    }
    return out;
}

static int level(double sample, int top) {
    return (int)(PX_MIN(PX_MAX(sample, 0), 255) * top / 255 + 0.5);
}

void require_result(const char *stages, const pxl_frame *input, Image *expected, int error) {
    const pxl_desc *in = &input->desc;
    const char *what =
        FORMATTED("'%s' on %s %ux%u (matrix %u, range %u, siting %u/%u, chroma %u, orientation %u)",
                  stages, shape_of(in->format)->name, in->width, in->height, in->matrix, in->range,
                  in->siting_x, in->siting_y, in->chroma, in->orientation);
    pxl_frame output = run_chain_everywhere(stages, input);
    Image got = image_of(&output);
    REQUIRE(got.format == expected->format, "%s gives %s", what, shape_of(got.format)->name);
    for (uint32_t c = 0; c < got.count; c++) {
        const Plane *a = &expected->plane[c], *b = &got.plane[c];
        REQUIRE(a->width == b->width && a->height == b->height,
                "%s: component %u is %ux%u, not %ux%u", what, c, b->width, b->height, a->width,
                a->height);
        const int top = !is_rgb_word(got.format)                              ? 255
                        : c == 1 && strstr(shape_of(got.format)->name, "565") ? 63
                                                                              : 31;
        for (uint32_t i = 0; i < a->width * a->height; i++)
            REQUIRE(abs(level(a->samples[i], top) - level(b->samples[i], top)) <= error,
                    "%s: component %u at %u,%u is %g, and %.3f exactly", what, c, i % a->width,
                    i / a->width, b->samples[i], a->samples[i]);
    }
    image_free(&got);
    image_free(expected);
    frame_free(&output);
}
