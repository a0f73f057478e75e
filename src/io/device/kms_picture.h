/* What a KMS plane can show: a dumb buffer that fills the screen, or a camera's own buffer. */
#pragma once

#include "io/device/kms_screen.h"

/* A zeroed one is empty. */
typedef struct PxKmsPicture {
    PxKmsFramebuffer framebuffer;
    uint32_t format; /* as a bit of PxScreenPlane.formats */
    uint32_t x, y;   /* on the screen */
} PxKmsPicture;

/* A dumb buffer. It is uncached, so it is only written, in order. A zeroed one is empty. */
typedef struct PxCanvas {
    PxKmsPicture picture;
    pxl_frame pixels;
    size_t bytes;
    uint32_t width, height; /* of the window round which it is black */
} PxCanvas;

/* The middle of a frame that fits the screen, as a view. */
pxl_frame px_visible_part(const PxScreen *screen, const pxl_frame *frame);

/* Makes the canvas ready for frames like `desc`, which the screen takes and holds whole. Gives the
 * window in its middle; the rest is black. */
pxl_status px_canvas_prepare(const PxScreen *screen, PxCanvas *canvas, const pxl_desc *desc,
                             pxl_frame *window);
void px_canvas_free(const PxScreen *screen, PxCanvas *canvas);

/* Centres the visible part of a frame in a DMA-BUF. */
pxl_status px_kms_import(const PxScreen *screen, const pxl_frame *frame, PxKmsPicture *picture);
/* A plane that still shows the picture is turned off. */
void px_kms_remove(const PxScreen *screen, PxKmsPicture *picture);
