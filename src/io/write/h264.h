/* Completing an encoder's H.264, so that any key frame can begin a file that plays rightly. */
#pragma once

#include "io/buffer.h"

enum { PX_H264_HEADER_BYTES = 1024 };

/* What is kept from one packet to the next. Zero it first, and free `out.data` at the end. */
typedef struct PxH264 {
    uint8_t headers[PX_H264_HEADER_BYTES]; /* the latest SPS, and then the PPS */
    size_t sps_bytes, header_bytes;
    bool are_new; /* no packet has had them yet */
    PxBuffer out;
} PxH264;

/* The packet's `jpeg` is what the encoder put into one buffer. It becomes a copy that has the
 * parameter sets if it is a key frame, or is empty if it held nothing else, and `dependent` is set.
 * The SPS is made to give the packet's size, colours, aspect and rate, which CODA leaves out. */
pxl_status px_h264_complete(PxH264 *stream, pxl_packet *packet);
