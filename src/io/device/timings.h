/* Inputs such as HDMI, whose signal decides the size. Their drivers never follow it unasked. */
#pragma once

#include "io/device/device_node.h"

typedef struct PxTimings {
    bool watched;   /* the input is of this kind, and tells when its signal changes */
    bool no_signal; /* so the timings are as they were */
    pxl_ratio rate; /* zero if unknown */
} PxTimings;

/* Sets the selected input to its signal's timings. The node has no buffers. */
pxl_status px_timings_follow(const PxDeviceNode *node, PxTimings *timings);
/* Whether the signal has changed since then. It stays so until the node is closed. */
bool px_timings_changed(const PxDeviceNode *node, const PxTimings *timings);
