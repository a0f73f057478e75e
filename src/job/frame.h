/* One frame on its way through a job: read, decode, process, encode, write. Each step skips a frame
 * that is not good. A failure is kept in the frame, so that it is reported in frame order. */
#pragma once

#include "io/jpeg/lossless.h"
#include "job/blocks.h"
#include "job/setup.h"

typedef enum PxFrameState {
    PX_FRAME_END = 0, /* the source has no more */
    PX_FRAME_GOOD,
    PX_FRAME_DROPPED,   /* damaged, and counted by the source */
    PX_FRAME_BAD_INPUT, /* this input failed; the next may not */
    PX_FRAME_FAILED     /* the job cannot go on */
} PxFrameState;

/* A frame's progress towards one output. */
typedef struct PxFrameOutput {
    pxl_ratio rate; /* of the frames that this output gets */
    pxl_decode_request request;
    pxl_decoder *decoder;
    pxl_frame input; /* decoded, if the packet is a JPEG */

    /* As in pxl_route. */
    const char *copy_reason;
    bool uncopied;

    PxMove move; /* if it is set, the output forwards `moved` in place of the source's JPEG */
    PxLossless lossless;
    pxl_packet moved;

    pxl_frame pixels; /* after the stages */
    PxBlock *block;   /* a reference to their memory, or NULL */
    pxl_mapping mapping;
    pxl_measures *measures; /* NULL until a stage measures */

    uint32_t event; /* as for px_sink_cue; it is set even if the frame is not due */
    pxl_encoder *encoder;
    uint64_t hash;
    pxl_packet packet; /* what the sink gets */
} PxFrameOutput;

/* What a pipeline of shared stages made of a frame. */
typedef struct PxHandover {
    PxBlock *block; /* a reference, or NULL */
    const pxl_frame *frame;
} PxHandover;

/* Each output has a pipeline at most, and each shared one serves two or more. */
enum { PX_MAX_PARTS = 2 * PXL_MAX_OUTPUTS - 1 };

typedef struct PxFrame {
    PxFrameState state;
    pxl_status status; /* of a failure */
    char *reason;      /* NULL if memory ran out */
    pxl_packet packet;
    PxMetadata metadata; /* the packet's, if an output can hold any */
    bool held;           /* the packet is yet to be given back */
    int64_t captured_ns;
    uint64_t kind;         /* frames of one kind have the same description and the same stages */
    PxOutputSet due;       /* these want the frame; the others spend nothing on it */
    PxOutputSet withheld;  /* these were due but drop it, for a damaged size or for lag */
    PxOutputSet skippable; /* optional ones on a camera, whose stages can do without it */
    PxOutputSet unwatched; /* live views that nobody watches; their stages may still be due */
    bool has_motion;       /* a motion stage fires, or did on the last frame that it saw */
    PxOutputSet refused;   /* optional ones whose stages failed on it, as `reason` says */
    PxOutputSet forwarded; /* these take the source's JPEG or pixels, with no pipeline */
    PxOutputSet measured;  /* these have measures */
    PxOutputSet submitted; /* the stages of these have yet to end */
    PxOutputSet triggered; /* `when` lets it through to these */
    PxOutputSet kept;      /* those, and the ones that hold it as lead-in */
    PxFrameOutput *outputs;
    PxHandover handovers[PX_MAX_PARTS]; /* by part, while it is being processed */
} PxFrame;

static inline bool px_same_decode(const pxl_decode_request *a, const pxl_decode_request *b) {
    return a->divisor == b->divisor && a->luma_only == b->luma_only;
}

/* NULL if memory runs out. */
PxFrame *px_frames_create(uint32_t count, const PxSetup *setup);
/* NULL is accepted. */
void px_frames_free(PxFrame *frames, uint32_t count, const PxSetup *setup);

/* Gives the packet back to the source, unless that was done. */
void px_frame_release_packet(PxFrame *frame, const PxSetup *setup);
void px_frame_release_handovers(PxFrame *frame);
/* Releases the packet and the results, once the frame has been written. */
void px_frame_release(PxFrame *frame, const PxSetup *setup);

/* Keeps `status` and the thread's reason in the frame. */
void px_frame_fail(PxFrame *frame, PxFrameState state, pxl_status status);
/* True for PXL_OK. Otherwise a step towards these outputs has failed. That fails the frame, unless
 * they are all optional: then it goes on without them. */
bool px_frame_check_step(PxFrame *frame, const PxSetup *setup, PxOutputSet outputs,
                         pxl_status status);
/* PXL_OK unless the frame has failed; then its status, with the thread's reason set. */
pxl_status px_frame_status(const PxFrame *frame);

/* What an output has of the frame. Its fate is set only if it was left out. */
pxl_result px_frame_result(const PxFrame *frame, uint32_t output);
