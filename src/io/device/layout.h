/* V4L2's formats in pixlane's terms, the same for the single- and the multi-planar API. */
#pragma once

#include "image/padding.h"
#include "io/device/device_node.h"

enum { PX_MEMORY_PLANES = 3 };

typedef struct PxLayout {
    uint32_t fourcc;
    pxl_desc desc; /* without a format for JPEG and for what pixlane cannot read */
    bool jpeg;
    bool foreign_matrix; /* neither 601 nor 709; the description has the nearer, 709 */
    PxPadding padding; /* what the user knows and V4L2 cannot report; its first stride is unused */
    uint32_t memory_planes;
    uint32_t stride[PX_MEMORY_PLANES];
    uint32_t bytes[PX_MEMORY_PLANES];
} PxLayout;

/* Fills a zeroed mode's fourcc, format and jpeg. */
void px_describe_fourcc(uint32_t fourcc, pxl_camera_mode *mode);
/* The node's formats in turn; 0 past the last. */
uint32_t px_node_fourcc(const PxDeviceNode *node, uint32_t index);

pxl_status px_layout_get(const PxDeviceNode *node, PxLayout *layout);
/* Asks for the fourcc, size and first stride of `layout`, and writes back what was granted.
 * mxc_v4l2 is asked for its bytes too. */
pxl_status px_layout_set(const PxDeviceNode *node, PxLayout *layout);

pxl_field px_field_from_v4l2(uint32_t field, uint32_t height);

/* Points a frame at a buffer's memory planes. `needed` gets the bytes of each that hold pixels. */
pxl_status px_layout_wrap(const PxLayout *layout, uint8_t *const *memory, pxl_frame *frame,
                          size_t *needed);
/* Refuses a frame in a DMA-BUF whose planes do not lie where a device with this layout reads them.
 */
pxl_status px_layout_check_import(const PxLayout *layout, const pxl_frame *frame);
