/* Pictures in double precision, for the oracles. Nothing here uses the library's format table or
 * arithmetic: a mistake there must not be repeated here. */
#pragma once

#include "support/support.h"

typedef struct Plane {
    uint32_t width, height;
    double *samples;
} Plane;

/* Gray; Y, U and V; or R, G, B and perhaps alpha. All from 0 to 255. */
typedef struct Image {
    pxl_format format;
    uint32_t count;
    Plane plane[4];
} Image;

/* How an 8-bit format lies in memory. */
typedef struct Shape {
    pxl_format format;
    const char *name;
    pxl_family family;
    uint32_t cell_width, cell_height; /* luma samples to a chroma sample */
    const char *planes[3]; /* the letters that each plane repeats; of a word, from its top */
} Shape;

enum { COMMON_SHAPES = 17, SHAPE_COUNT = 31 };
extern const Shape shapes[SHAPE_COUNT];
const Shape *shape_of(pxl_format format);
/* Whether red, green and blue share a 16-bit word. */
bool is_rgb_word(pxl_format format);

static inline double *at(const Plane *plane, uint32_t x, uint32_t y) {
    return &plane->samples[(size_t)y * plane->width + x];
}

Plane plane_new(uint32_t width, uint32_t height);
Image image_new(pxl_format format, uint32_t width, uint32_t height);
Image image_of(const pxl_frame *frame);
void image_store(const Image *image, const pxl_frame *frame);
void image_free(Image *image);
/* Frees `*plane` and puts `with` in its place. */
void plane_replace(Plane *plane, Plane with);

/* Chroma cells of 2 samples become 1, or the reverse, along the axes that are named. */
Plane chroma_upsampled(const Plane *chroma, const pxl_desc *desc, bool across, bool down);
Plane chroma_averaged(const Plane *chroma, bool across, bool down);

/* Runs `stages` on every CPU back end. No sample may be further than `error` from `expected`, once
 * that is clipped and rounded. Frees `expected`. */
void require_result(const char *stages, const pxl_frame *input, Image *expected, int error);
