/* Gray and Bayer samples, read and written from the formats' names alone. */
#pragma once

#include "support/support.h"

/* Those of gray, then those of Bayer. */
enum { GRAY_FORMATS = 11, BAYER_FORMATS = 44, SENSOR_FORMATS = GRAY_FORMATS + BAYER_FORMATS };
pxl_format sensor_format(uint32_t index);

const char *name_of(const pxl_frame *frame);
uint32_t white_of(const pxl_frame *frame);
/* 0, 1 or 2 for a red, green or blue sample of a Bayer frame. */
uint32_t colour_at(const pxl_frame *frame, uint32_t x, uint32_t y);

/* Not limited to white. */
uint32_t sample_at(const pxl_frame *frame, uint32_t x, uint32_t y);
void set_sample(const pxl_frame *frame, uint32_t x, uint32_t y, uint32_t sample);

/* Sometimes with a shift or a lower white, and then with some samples above it. */
pxl_frame random_sensor_frame(Random *random, pxl_format format, uint32_t width, uint32_t height);
/* Every pixel has this colour, with white as 1. */
pxl_frame flat_mosaic(pxl_desc desc, const double rgb[3]);
void paint_mosaic(const pxl_frame *frame, uint32_t left, uint32_t right, const double rgb[3]);

/* Writes the samples as a PGM, as pixlane saves a mosaic. */
void save_mosaic(const pxl_frame *frame, const char *path);

/* Of an rgb24 frame. */
static inline const uint8_t *pixel_at(const pxl_frame *frame, uint32_t x, uint32_t y) {
    return frame_row(frame, 0, y) + (size_t)3 * x;
}

/* Creating the pipeline is wrong usage, and the reason contains `words`. */
void require_refusal(const char *stages, pxl_desc input, const char *words);
