/* Frames in DMA-BUFs. The calls themselves are public: pxl_frame_map, pxl_frame_begin_access. */
#pragma once

#include "pixlane.h"

/* Refuses a frame that has a DMA-BUF and a row outside it. Its planes and strides are valid. */
pxl_status px_dmabuf_check(const pxl_frame *frame);
