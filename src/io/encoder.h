/* What makes a sink's packets from pixels: libjpeg-turbo, or a V4L2 mem2mem encoder. */
#pragma once

#include "io/writer.h"

typedef struct PxEncoder PxEncoder;
/* A buffer of a hardware encoder that a pipeline may write into. */
typedef struct PxEncoderLoan PxEncoderLoan;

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
    /* Points the planes of a frame that has its `desc` at a buffer, which a write then need not
     * copy. NULL if there is none to spare. Any thread may call this. */
    PxEncoderLoan *(*lend)(PxEncoder *encoder, pxl_frame *frame);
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
/* The sink's encoder's `lend`, if it has that. */
PxEncoderLoan *px_sink_lend(pxl_sink *sink, pxl_frame *frame);

/* In device/. The reasons of a hardware encoder's failures name it. */
pxl_status px_hardware_encoder_open(pxl_sink *sink, const char *name, PxEncoder **encoder);
/* Ends a loan, even after the encoder is closed. Any thread may call this. NULL is accepted. */
void px_encoder_repay(PxEncoderLoan *loan);
