/* Writing MJPEG in AVI. io/avi.h has the layout.
 *
 * A file's header is brought up to date after each frame, and no index is announced before the end.
 * So a file that is cut off anywhere is one that players read from start to end. A pipe gets a
 * header with unknown sizes, and no index. */
#pragma once

#include "io/avi.h"
#include "io/write/out_file.h"

/* A file with more RIFF segments than this still plays, but only the first is indexed. */
enum { PX_AVI_INDEXED_SEGMENTS = 256 };

/* All that comes before the first frame. */
typedef struct PxAviHead {
    PxRiffList riff, hdrl;
    PxRiffChunk avih;
    PxAviHeader file;
    PxRiffList strl;
    PxRiffChunk strh;
    PxAviStream stream;
    PxRiffChunk strf;
    PxAviFormat format;
    PxAviIndex indx; /* "JUNK" unless the file has several segments and is complete */
    PxAviSegmentEntry segments[PX_AVI_INDEXED_SEGMENTS];
    PxRiffList odml;
    PxRiffChunk dmlh;
    uint32_t total_frames, future[61];
    PxRiffList movi;
} PxAviHead;

/* Zero it first. It serves one file after another, and the owner frees the data of `sizes`. */
typedef struct PxAvi {
    bool resumes; /* set by the owner: the next frame follows at once, whatever its timestamp */
    pxl_ratio rate;
    int64_t last_ns;
    double position; /* of the latest frame by its timestamp, in periods since the first */
    uint64_t chunks; /* frames, and the empty chunks that stand for missing ones */

    uint32_t segments;            /* that are complete */
    uint64_t segment_at, movi_at; /* where the open segment and its list of frames begin */
    uint64_t idx1_at;             /* once the first segment is complete */
    PxBuffer sizes;               /* a uint32_t for each chunk of the open segment */
    uint32_t size_count;
    PxAviHead head;
} PxAvi;

/* Writes a JPEG packet whole. `first` begins a file. */
pxl_status px_avi_write(PxAvi *avi, PxOutFile *output, const pxl_packet *packet, bool first);
/* Adds the index to a file that has a frame. */
pxl_status px_avi_finish(PxAvi *avi, PxOutFile *output);
