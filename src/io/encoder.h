/* What makes a sink's packets from pixels: libjpeg-turbo, or a V4L2 mem2mem encoder. */
#pragma once

#include "io/writer.h"

typedef struct PxEncoder PxEncoder;

/* The loans that a job can have at once. Each costs a frame of contiguous memory. */
enum { PX_ENCODER_LOANS = 3 };

/* The first member of each encoder's own struct. */
struct PxEncoder {
    /* Its `write` takes pixels, and hands packets to px_sink_write_ready, in order. A hardware
     * encoder may hand one over in a later write. Its `close` hands over nothing. */
    PxWriter writer;
    /* The rest is for hardware, and otherwise NULL. */
    const char *path;
    /* Hands over the frames that are still in it. With `ends`, the next is a key frame. */
    pxl_status (*flush)(PxEncoder *encoder, bool ends);
};

/* As the sink's options ask. None is set if the sink takes pixels. One that is set must be closed,
 * even after a failure. `name` is the sink's. */
pxl_status px_encoder_open(pxl_sink *sink, const char *name, PxEncoder **encoder);

static inline bool px_holds_jpeg(pxl_sink_type type) {
    return type == PXL_SINK_JPEG || type == PXL_SINK_MULTIPART || type == PXL_SINK_AVI;
}

/* In sink.c. Writes what needs no more encoding. `jpeg` is the coded frame, whatever the codec. */
pxl_status px_sink_write_ready(pxl_sink *sink, const pxl_packet *packet,
                               const PxMetadata *metadata);

/* In device/. The reasons of a hardware encoder's failures name it. */
pxl_status px_hardware_encoder_open(pxl_sink *sink, const char *name, PxEncoder **encoder);
