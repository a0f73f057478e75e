#include "sensor/samples.h"

#include <math.h>
#include <string.h>

pxl_format sensor_format(uint32_t index) {
    const pxl_family family = index < GRAY_FORMATS ? PXL_FAMILY_GRAY : PXL_FAMILY_BAYER;
    uint32_t left = index < GRAY_FORMATS ? index : index - GRAY_FORMATS;
    pxl_format format = PXL_FORMAT_GRAY;
    while (pxl_format_get(format)->family != family || left-- > 0)
        format++;
    return format;
}

const char *name_of(const pxl_frame *frame) {
    return pxl_format_get(frame->desc.format)->name;
}

static uint32_t depth_of(const pxl_frame *frame) {
    return pxl_format_get(frame->desc.format)->depth;
}

static bool is_packed(const pxl_frame *frame) {
    return strchr(name_of(frame), 'p') != NULL;
}

uint32_t white_of(const pxl_frame *frame) {
    return frame->desc.max_value != 0 ? frame->desc.max_value : (1U << depth_of(frame)) - 1;
}

uint32_t colour_at(const pxl_frame *frame, uint32_t x, uint32_t y) {
    const char letter = name_of(frame)[x % 2 + 2 * (y % 2)];
    return letter == 'r' ? 0 : 1U + (letter == 'b');
}

/* A sample is two bytes' worth of bits: where the upper and the lower ones lie in its row. */
typedef struct Place {
    uint8_t *upper, *lower;
    uint32_t lower_bits, lower_position;
} Place;

static Place place_of(const pxl_frame *frame, size_t x, uint32_t y) {
    uint8_t *row = frame_row(frame, 0, y);
    if (depth_of(frame) == 8)
        return (Place){row + x, row + x, 0, 0};
    if (strchr(name_of(frame), 'e'))
        return (Place){row + 2 * x, row + 2 * x + 1, 8, 0};
    if (!is_packed(frame))
        return (Place){row + 2 * x + 1, row + 2 * x, 8, 0};
    const uint32_t bits = depth_of(frame) - 8, samples = 8 / bits;
    uint8_t *group = row + x / samples * (samples + 1);
    return (Place){group + x % samples, group + samples, bits, (uint32_t)(x % samples) * bits};
}

uint32_t sample_at(const pxl_frame *frame, uint32_t x, uint32_t y) {
    const Place place = place_of(frame, x, y);
    const uint32_t lower =
        (uint32_t)*place.lower >> place.lower_position & ((1U << place.lower_bits) - 1);
    return ((uint32_t)*place.upper << place.lower_bits | lower) >> frame->desc.shift;
}

void set_sample(const pxl_frame *frame, uint32_t x, uint32_t y, uint32_t sample) {
    const Place place = place_of(frame, x, y);
    const uint32_t mask = ((1U << place.lower_bits) - 1) << place.lower_position;
    sample <<= frame->desc.shift;
    *place.lower = (uint8_t)((*place.lower & ~mask) | (sample << place.lower_position & mask));
    *place.upper = (uint8_t)(sample >> place.lower_bits);
}

pxl_frame random_sensor_frame(Random *random, pxl_format format, uint32_t width, uint32_t height) {
    pxl_frame frame = frame_random(desc_of(format, width, height), random_next(random));
    const uint32_t depth = depth_of(&frame), largest = white_of(&frame);
    if (depth > 8 && !is_packed(&frame) && random_next(random) % 2)
        frame.desc.shift = random_between(random, 0, 16 - depth);
    if (depth > 8 && random_next(random) % 3 == 0)
        frame.desc.max_value = random_between(random, largest / 4, largest);
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            if (random_next(random) % 16 != 0)
                set_sample(&frame, x, y,
                           random_between(random, 0, largest) >> random_next(random) % 4 * 2);
    return frame;
}

void paint_mosaic(const pxl_frame *frame, uint32_t left, uint32_t right, const double rgb[3]) {
    for (uint32_t y = 0; y < frame->desc.height; y++)
        for (uint32_t x = left; x < right; x++)
            set_sample(frame, x, y,
                       (uint32_t)lround(fmin(rgb[colour_at(frame, x, y)], 1) * white_of(frame)));
}

pxl_frame flat_mosaic(pxl_desc desc, const double rgb[3]) {
    pxl_frame frame = frame_random(desc, 1);
    paint_mosaic(&frame, 0, desc.width, rgb);
    return frame;
}

void require_refusal(const char *stages, pxl_desc input, const char *words) {
    pxl_pipeline *pipeline = NULL;
    require_failure(pxl_pipeline_create(stages, &input, NULL, &pipeline), PXL_ERROR_USAGE, words,
                    stages);
}

void save_mosaic(const pxl_frame *frame, const char *path) {
    pxl_sink *sink = NULL;
    REQUIRE_OK(pxl_sink_open(path, NULL, &sink));
    pxl_frame plain =
        run_chain("", frame, &(pxl_pipeline_options){.accept = pxl_sink_get_info(sink)->accept});
    REQUIRE_OK(pxl_sink_write(sink, &plain));
    frame_free(&plain);
    REQUIRE_OK(pxl_sink_close(sink));
}
