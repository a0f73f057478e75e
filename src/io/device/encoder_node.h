/* The node of a V4L2 mem2mem encoder: finding one, and setting it up for a stream. */
#pragma once

#include "io/device/layout.h"

/* One descriptor with two queues. V4L2 calls the raw one OUTPUT and the coded one CAPTURE. */
typedef struct PxEncoderNode {
    PxDeviceNode raw, coded;
} PxEncoderNode;

/* One codec of one node. */
typedef struct PxCodec {
    pxl_encoder_info info;
    uint32_t fourcc;
    uint32_t raw_fourccs[16]; /* of each of the info's formats */
    bool is_jpeg, is_h264;
} PxCodec;

/* Finds the codec of this name, or with NULL the first, at `path`, or with NULL at any node. */
pxl_status px_codec_find(const char *path, const char *name, PxCodec *codec);

/* Close `raw` afterwards, whether or not this succeeds. */
pxl_status px_encoder_node_open(PxEncoderNode *node, const char *path);
/* Sets both queues up for frames of this description, and gives their layouts. The raw one may be
 * larger than the frames. `stride` is that of buffers to import, or 0 for the driver's own. */
pxl_status px_encoder_node_set(const PxEncoderNode *node, const PxCodec *codec,
                               const pxl_desc *desc, uint32_t stride, PxLayout *raw,
                               PxLayout *coded);
/* Sets the options' quality, or their bit rate and key-frame interval, and the frame rate. */
pxl_status px_encoder_node_control(const PxEncoderNode *node, const PxCodec *codec,
                                   const pxl_sink_options *options, pxl_ratio rate);
