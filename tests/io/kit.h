/* Making inputs, and reading them to the end. */
#pragma once

#include <string.h>

#include "pixlane.h"
#include "support/support.h"

/* ---- Bytes: they last until the test ends, and a copy is not affected by changes ---- */

typedef struct Bytes {
    uint8_t *data; /* with a zero after the last */
    size_t size;
} Bytes;

Bytes bytes_of(const void *data, size_t size);
#define LITERAL(text) bytes_of(text, sizeof(text) - 1)
Bytes repeated(uint8_t byte, size_t count);
Bytes joined(const Bytes *parts, size_t count);
#define JOIN(...) joined((Bytes[]){__VA_ARGS__}, sizeof((Bytes[]){__VA_ARGS__}) / sizeof(Bytes))
Bytes spliced(Bytes bytes, size_t at, size_t removed, Bytes inserted);
Bytes file_bytes(const char *path);
void require_bytes(Bytes expected, Bytes got);
void require_file(const char *path, Bytes expected);
/* A file in a new folder. */
Path file_of(const char *name, Bytes bytes);
/* Hidden ones too. */
uint32_t count_files(const Path *folder);

/* ---- Reading ---- */

typedef struct Notes {
    uint32_t count;
    char last[1024];
} Notes;

pxl_note_handler keep_note;

enum { KEPT_FRAMES = 8 };

typedef struct Reading {
    pxl_status status; /* PXL_END if all went well */
    char reason[1024];
    uint32_t count;
    pxl_frame frame[KEPT_FRAMES];
    pxl_source_info info;
    Notes notes;
} Reading;

/* Reads until the end or the first failure. `options` may be NULL. */
Reading read_named(const char *name, const pxl_source_options *options);
Reading read_bytes(Bytes bytes, const pxl_source_options *options);
/* From standard input, where each read gives at most `chunk` bytes. */
Reading read_piped(Bytes bytes, size_t chunk, const pxl_source_options *options);
/* Requires that a file and a slow pipe give the same `count` frames and no failure. */
Reading read_good(Bytes bytes, const pxl_source_options *options, uint32_t count);
void require_refusal(Reading reading, pxl_status status, const char *words);
/* Requires these bytes in the frame's planes, without padding. */
void require_pixels(const pxl_frame *frame, Bytes expected);
Bytes pixels_of(const pxl_frame *frame);

/* ---- Writing ---- */

pxl_sink *sink_for(const char *name, const pxl_sink_options *options);
/* Writes what a pipeline with the sink's accept makes of the frame. */
void write_converted(pxl_sink *sink, const pxl_frame *frame);
/* The file that one frame becomes. */
Bytes saved_as(const char *name, const pxl_frame *frame, const pxl_sink_options *options);

/* ---- JPEG ---- */

typedef struct Recipe {
    uint32_t width, height;
    uint8_t sampling[3]; /* 0xHV; default 1x1 */
    enum { YCBCR, GRAY, RGB, CMYK, YCCK } space;
    bool progressive, arithmetic, optimised;
    uint32_t restart_interval;
    uint32_t colour; /* 0xRRGGBB for a flat picture */
    uint32_t seed;   /* of a smooth picture with some grain */
} Recipe;

Bytes make_jpeg(Recipe recipe);
/* RGB as djpeg gives it, at 1/divisor scale. */
pxl_frame reference_decode(Bytes bytes, uint32_t divisor);
/* The offset of the first such marker among the headers, or 0. */
size_t find_marker(Bytes jpeg, uint8_t marker);
Bytes without_segments(Bytes jpeg, uint8_t marker);
/* Straight after the start marker. */
Bytes with_segment(Bytes jpeg, uint8_t marker, Bytes body);
Bytes with_exif(Bytes jpeg, uint8_t orientation, bool big_endian, Bytes thumbnail);
