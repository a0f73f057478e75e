/* JPEG packets: where their pictures end, and what decoding them gives. */
#pragma once

#include "image/move.h"
#include "io/jpeg/syntax.h"

/* Describes the whole picture that `walk` has passed, at `data`. One without an end marker counts
 * only if its scan holds every block, which is checked here. */
pxl_status px_jpeg_take_picture(const PxJpegWalk *walk, const uint8_t *data, pxl_packet *packet);

/* Whether two pictures are alike enough to be the fields of one frame. */
bool px_jpeg_fields_match(const PxJpegWalk *first, const PxJpegWalk *second);
/* Makes the description of a first field that of its frame. Without a mark it is the bottom one,
 * as in FFmpeg. */
pxl_status px_jpeg_describe_frame(const PxJpegWalk *first, pxl_desc *desc);

/* Sets a packet's description and aspect from its JPEG, and leaves out what follows the picture, or
 * the second field if there is one. Fields are known by their marks, or by having half of `height`,
 * which is what a container says, or 0. */
pxl_status px_jpeg_describe(pxl_packet *packet, uint64_t max_pixels, uint32_t height);

/* The walk of a described packet, up to its first scan. */
PxJpegWalk px_jpeg_header(const pxl_packet *packet);
bool px_jpeg_has_fields(const pxl_packet *packet);
/* Gives each picture of a packet as one of its own, and returns how many: 2 for fields, else 1. */
uint32_t px_jpeg_split(const pxl_packet *packet, pxl_packet pictures[2]);

/* The packet as it will be after a lossless move, but without the JPEG. */
pxl_packet px_jpeg_describe_moved(const pxl_packet *packet, const PxMove *move);

/* Whether a JPEG of these pixels would look right without a tag. */
bool px_jpeg_shows_as_is(const pxl_desc *desc);
/* Whether a packet's JPEG, once upright, says all that its tags do. */
bool px_jpeg_tells_its_colours(const pxl_packet *packet);
