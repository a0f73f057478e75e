/* One stream of a V4L2 mem2mem encoder: frames of one description go in, and packets come out in
 * the same order. It begins with a key frame. One thread at a time uses it, apart from loans. */
#pragma once

#include "io/buffer.h"
#include "io/device/encoder_node.h"
#include "io/encoder.h"
#include "io/write/borrow.h"

enum {
    PX_ENCODER_DEPTH = 2,      /* frames that the driver keeps between two writes, at the least */
    PX_ENCODER_HANG_MS = 3000, /* of silence */
};

typedef struct PxEncoderStream PxEncoderStream;

/* For frames like `first`, whose rate is known. With `imports` each put gives a camera's buffer.
 * Without, up to `loans` buffers can be lent at a time. `codec` must outlive the stream. */
pxl_status px_encoder_stream_open(const PxCodec *codec, const pxl_sink_options *options,
                                  const pxl_packet *first, bool imports, uint32_t loans,
                                  PxEncoderStream **opened);
/* Frames that are still in the encoder are lost. Loans stay valid. NULL is accepted. */
void px_encoder_stream_close(PxEncoderStream *stream);

/* Points the frame's planes at a buffer of the driver's and gives the loan. NULL if none can be
 * spared, or if the frame's `desc` has another shape. Any thread may call this. */
PxDeviceLoan *px_encoder_stream_lend(PxEncoderStream *stream, pxl_frame *frame);

/* Never waits: take until PXL_END after each. A frame that is neither `borrowed` nor on loan is
 * copied. A put takes over what is borrowed, even if it fails. */
pxl_status px_encoder_stream_put(PxEncoderStream *stream, const pxl_packet *packet,
                                 PxBorrowed *borrowed);
/* Gives a packet as it was put, but with the coded bytes, which are in `bytes`. Its `dependent` is
 * the driver's word. PXL_END once there is room for a put, and the frames have all come out or
 * none has for `patience_ms`. With a patience of PX_ENCODER_HANG_MS, that is a failure. */
pxl_status px_encoder_stream_take(PxEncoderStream *stream, uint32_t patience_ms, PxBuffer *bytes,
                                  pxl_packet *packet);
/* After this nothing is put, and taking goes on to the encoder's last buffer. */
void px_encoder_stream_stop(PxEncoderStream *stream);
/* How many frames have been put and have not come out. */
uint32_t px_encoder_stream_pending(const PxEncoderStream *stream);
