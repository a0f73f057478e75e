/* A stand-in for Vivante's driver on a GC2000. It passes the work to a real implementation, but
 * reports the GC2000's identity and enforces its limits. Name it in PIXLANE_OPENCL_LIBRARY.
 * These variables are read at each use:
 *
 *   STANDIN_REAL          the library behind it; default libOpenCL.so.1
 *   STANDIN_GROUP_LIMIT   each kernel's own work-group limit; default 176
 *   STANDIN_DISCRETE      1 says that memory is not shared with the host
 *   STANDIN_IGNORE_LOCAL  1 runs every launch with a local size of its own
 *   STANDIN_RELEASE       a number for the driver's release, which its version does not show
 *   STANDIN_STALE         another release's binary is "refuse"d (default), or gives "wrong" pixels
 *
 *   STANDIN_FAULT         at a launch: refuse, late (the error shows at the wait), wrong, exit,
 *                         crash or hang. At a build: build, or too-large
 *   STANDIN_FAULT_KERNEL  only for kernels whose name holds this
 *   STANDIN_FAULT_LOCAL   only for this local size, as 16x4
 *   STANDIN_FAULT_AFTER   only after this many such launches
 *   STANDIN_FAULT_AT      "platform" moves it to clGetPlatformIDs, where refuse gives -1001
 *
 *   STANDIN_MODEL         flat or sensitive: event times are then simulated, from these:
 *   STANDIN_LAUNCH_NS     default 200000
 *   STANDIN_ITEM_PS       for each work-item; default 5000
 *   STANDIN_WRITE_MBPS, STANDIN_READ_MBPS   default 2000 each
 *   STANDIN_NOISE         in per cent either way; default 1
 *   STANDIN_EVENTS_LIE    1 makes every event time 0 */
#pragma once

#include <stdint.h>

typedef struct StandinCounts {
    int64_t buffers, source_builds, binary_builds, launches, uploads, reads, maps;
    int64_t copied_bytes; /* by uploads and reads, between different addresses */
    int64_t live_bytes, live_events;
    int64_t largest_launch; /* in work-items */
} StandinCounts;

/* Tests find these with dlsym. The clock is simulated: only commands advance it. */
extern StandinCounts standin_counts;
int64_t standin_clock_ns(void);
