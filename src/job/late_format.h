/* An optional display may be plugged in after its frames were planned, and want another format. Its
 * own thread then converts them, so that no other output waits for a new plan. */
#pragma once

#include "job/output.h"

/* Zeroed at first. */
typedef struct PxLateFormat {
    pxl_accept accept; /* that the pipeline converts to */
    pxl_pipeline *pipeline;
    pxl_frame converted;
} PxLateFormat;

/* If the sink no longer accepts what the output was planned for, points the packet at a frame that
 * it does accept. That frame lasts until the next call. */
pxl_status px_late_format_convert(PxLateFormat *late, const PxOutput *output, pxl_packet *packet);
void px_late_format_free(PxLateFormat *late);
