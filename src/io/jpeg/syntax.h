/* The structure of a JPEG, found without decoding it. */
#pragma once

#include "pixlane.h"

enum { PX_JPEG_START_BYTES = 4, PX_JPEG_DEFAULT_QUALITY = 85 };

/* The comment by which FFmpeg marks a picture of limited range. */
#define PX_JPEG_LIMITED "CS=ITU601"

/* Zero it and set max_pixels. */
typedef struct PxJpegWalk {
    uint64_t max_pixels;
    bool header_only; /* count the picture as whole at its first scan */
    /* Optional: 256 entries, which get the offset of each piece of a profile by its number. */
    uint32_t *profile_pieces;
    size_t at;      /* the bytes walked */
    bool whole;     /* the picture is the first `at` bytes */
    bool lacks_end; /* those have no end marker, so the last scan may yet be cut short */

    uint32_t width, height, orientation;
    uint8_t process; /* the start-of-frame marker, 0 before it */
    uint8_t components;
    uint8_t id[3], sampling[3];
    uint32_t scans;
    int32_t coefficients;    /* of a block of each component, that the scans give in full */
    bool has_huffman_tables; /* before the first scan */
    bool has_profile, has_attachments, has_adobe, adobe_rgb, limited;
    uint32_t jfif_at, exif_at, xmp_at; /* offsets of these segments' bodies; 0 for none */
    pxl_ratio aspect;
    pxl_field field; /* which one this picture is, by its AVI1 segment */
} PxJpegWalk;

/* The first offset below `count` where a picture seems to start, or `count`. There are
 * PX_JPEG_START_BYTES - 1 more bytes after those. */
size_t px_jpeg_find_start(const uint8_t *data, size_t count);

/* Goes on through a picture that starts at `data`. If it is not whole yet, call again with more of
 * it, or with `ended`. On failure `at` is where the search for the next picture should begin. */
pxl_status px_jpeg_walk(PxJpegWalk *walk, const uint8_t *data, size_t size, bool ended);
