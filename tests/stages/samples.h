/* The components of any 8-bit frame, addressed without the library's help. */
#pragma once

#include "support/support.h"

/* Y, U, V; or R, G, B, A. */
typedef struct Component {
    uint8_t *first;
    ptrdiff_t stride;
    int32_t step, width, height;
} Component;

/* Every 8-bit gray, YUV and RGB format but RGB565. */
enum { BYTE_FORMATS = 16 };
pxl_format byte_format(int index);

uint32_t component_count(const pxl_frame *frame);
Component component_of(const pxl_frame *frame, uint32_t index);

static inline uint8_t *sample_at(Component component, int32_t x, int32_t y) {
    return component.first + y * component.stride + (ptrdiff_t)x * component.step;
}

/* The pixels that one sample belongs to. Right and bottom are just outside. */
typedef struct Cell {
    int32_t left, top, right, bottom;
} Cell;
Cell cell_of(const pxl_desc *desc, uint32_t component, int32_t x, int32_t y);
/* A colour's level in a component, unrounded. Alpha is opaque. The matrix and range must be set. */
double level_of(const pxl_desc *desc, uint32_t component, const double rgb[3]);
/* Noise of at most this size, with any matrix and range. */
pxl_frame any_frame(Random *random, pxl_format format, uint32_t width, uint32_t height);

/* Where `index` falls when 0..size-1 is mirrored without repeating its ends. */
int32_t mirrored(int32_t index, int32_t size);

/* Creating the pipeline is wrong usage, and the reason contains `words`. */
void require_refusal(const char *stages, pxl_desc input, const char *words);
/* Makes a suite of one case. */
Suite *suite_of(const char *name, TCase *tests);
