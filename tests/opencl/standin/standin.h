/* A stand-in for Vivante's driver on a GC2000. It passes the work to a real implementation, but
 * reports the GC2000's identity and enforces its limits. Name it in PIXLANE_OPENCL_LIBRARY.
 * These variables are read at each use:
 *
 *   STANDIN_REAL          the library behind it; default libOpenCL.so.1
 *   STANDIN_GROUP_LIMIT   each kernel's own work-group limit; default 176
 *   STANDIN_DISCRETE      1 says that memory is not shared with the host
 *   STANDIN_SOURCES       a folder that gets the source of each program
 *   STANDIN_RELEASE       a number for the driver's release, which its version does not show
 *   STANDIN_STALE         another release's binary is "refuse"d (default), or gives "wrong" pixels
 *
 *   STANDIN_FAULT         at a launch: refuse, reset (later reads give junk too), late (the error
 *                         shows at the wait), wrong (one byte), garble (every byte), idle (nothing
 *                         runs), exit, vanish (by _exit), crash, hang, or stall (the next read
 *                         hangs until `awake`, and then writes junk).
 *                         At a build: build, too-large, no-compiler or no-memory
 *   STANDIN_FAULT_KERNEL  only for kernels whose name holds this
 *   STANDIN_FAULT_LOCAL   only for this local size, as 16x4
 *   STANDIN_FAULT_AFTER   only after this many such launches
 *   STANDIN_FAULT_AT      "platform" moves it to clGetPlatformIDs, where refuse gives -1001;
 *                         "build" and "release" move a hang or a death to those calls
 *   STANDIN_HANGS_AT_EXIT 1 makes the library's exit handler hang too
 *   STANDIN_ANNOUNCE      1 writes a line to standard error when a hang begins */
#pragma once

#include <stdint.h>

typedef struct StandinCounts {
    int64_t buffers, source_builds, binary_builds, launches, uploads, reads, maps;
    int64_t copied_bytes; /* by uploads and reads, between different addresses */
    int64_t live_bytes, live_events;
    int64_t largest_launch; /* in work-items */
    /* Uses of the host's memory that OpenCL leaves undefined: two buffers over the same bytes, or
     * two queues on one such buffer. */
    int64_t clashes;
    int64_t awake, stalls, late_writes; /* a test sets the first */
} StandinCounts;

/* Tests find it with dlsym. */
extern StandinCounts standin_counts;
