/* The structure of a JPEG, found without decoding it. */
#pragma once

#include "image/move.h"
#include "io/buffer.h"
#include "pixlane.h"

enum { PX_JPEG_START_BYTES = 4, PX_JPEG_DEFAULT_QUALITY = 85 };

/* Zero it and set max_pixels. */
typedef struct PxJpegWalk {
    uint64_t max_pixels;
    bool header_only; /* count the picture as whole at its first scan */
    size_t at;        /* the bytes walked */
    bool whole;       /* the picture is the first `at` bytes */

    uint32_t width, height, orientation;
    uint8_t process; /* the start-of-frame marker, 0 before it */
    uint8_t components;
    uint8_t id[3], sampling[3];
    uint32_t scans;
    bool has_huffman_tables; /* before the first scan */
    bool has_jfif, has_exif, has_attachments, has_adobe, adobe_rgb;
} PxJpegWalk;

/* The first offset below `count` where a picture seems to start, or `count`. There are
 * PX_JPEG_START_BYTES - 1 more bytes after those. */
size_t px_jpeg_find_start(const uint8_t *data, size_t count);

/* Goes on through a picture that starts at `data`. If it is not whole yet, call again with more of
 * it, or with `ended`. On failure `at` is where the search for the next picture should begin. */
pxl_status px_jpeg_walk(PxJpegWalk *walk, const uint8_t *data, size_t size, bool ended);
/* What decoding a whole picture gives. */
pxl_desc px_jpeg_desc(const PxJpegWalk *walk);
/* Sets a packet's description from its JPEG, and leaves out what follows the picture. */
pxl_status px_jpeg_describe(pxl_packet *packet, uint64_t max_pixels);

/* The packet as it will be after a lossless move, but without the JPEG. */
pxl_packet px_jpeg_describe_moved(const pxl_packet *packet, const PxMove *move);

/* Whether a JPEG of these pixels would look right without a tag. */
bool px_jpeg_shows_as_is(const pxl_desc *desc);

/* If the packet's JPEG lacks Huffman tables, points it at a copy that has the standard ones. */
pxl_status px_jpeg_add_huffman_tables(pxl_packet *packet, PxBuffer *copy);

/* 1 to 8, or 0 if there is none. `tiff` is what follows "Exif" and two bytes in an APP1. */
uint32_t px_exif_orientation(const uint8_t *tiff, size_t size);
