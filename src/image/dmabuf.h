/* Frames in DMA-BUFs. The calls themselves are public: pxl_frame_map, pxl_frame_begin_access. */
#pragma once

#include "pixlane.h"

/* Refuses a frame that has a DMA-BUF and a row outside it. Its planes and strides are valid. */
pxl_status px_dmabuf_check(const pxl_frame *frame);

/* The cache calls round work that reads `count` inputs and writes as many outputs. After a failure
 * none has begun. */
pxl_status px_begin_access(const pxl_frame *inputs, const pxl_frame *outputs, uint32_t count);
void px_end_access(const pxl_frame *inputs, const pxl_frame *outputs, uint32_t count);
