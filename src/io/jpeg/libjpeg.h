/* libjpeg-turbo, with its failures turned into statuses. */
#pragma once

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

/* It depends on the configuration that jpeglib.h brings. */
#include <jerror.h>

#include "io/buffer.h"

#if JPEG_LIB_VERSION >= 70
#define PX_BLOCK_SIDE(component) ((uint32_t)(component)->DCT_v_scaled_size)
#else
#define PX_BLOCK_SIDE(component) ((uint32_t)(component)->DCT_scaled_size)
#endif

/* The rows of one component that libjpeg takes or gives at a time. */
enum { PX_JPEG_BAND_ROWS = MAX_SAMP_FACTOR * DCTSIZE };

typedef struct PxJpegErrors {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    pxl_status status;
} PxJpegErrors;

/* After this, a failure or a sign of lost data sets `status` and the reason, and jumps to
 * `escape`. Nothing is printed. */
struct jpeg_error_mgr *px_jpeg_catch_errors(PxJpegErrors *errors);

/* Starts on a packet's JPEG. If this succeeds it has the packet's size, and 1, 3 or 4 components.
 */
pxl_status px_jpeg_read_header(j_decompress_ptr jpeg, const pxl_packet *packet);

typedef struct PxJpegOutput {
    struct jpeg_destination_mgr manager;
    PxBuffer *buffer;
} PxJpegOutput;

/* Has the JPEG written from the start of `buffer`, which grows as needed. */
void px_jpeg_write_to(j_compress_ptr jpeg, PxJpegOutput *output, PxBuffer *buffer);

static inline size_t px_jpeg_bytes_written(const PxJpegOutput *output) {
    return output->buffer->capacity - output->manager.free_in_buffer;
}

/* For a picture of one sequential Huffman scan, straight after jpeg_start_decompress. True proves
 * that its data holds every block. It leaves libjpeg's state as it is. */
bool px_jpeg_scan_is_whole(j_decompress_ptr jpeg);
