/* libjpeg-turbo, with its failures turned into statuses. */
#pragma once

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

/* It depends on the configuration that jpeglib.h brings. */
#include <jerror.h>

#include "pixlane.h"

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

/* For a picture of one sequential Huffman scan, straight after jpeg_start_decompress. True proves
 * that its data holds every block. It leaves libjpeg's state as it is. */
bool px_jpeg_scan_is_whole(j_decompress_ptr jpeg);
