/* What a sink writes to: files or a device. */
#pragma once

#include "base/status.h"
#include "io/metadata.h"

typedef struct PxWriter PxWriter;

/* A device's buffer that a pipeline may write into: the first member of the lender's record. */
typedef struct PxDeviceLoan {
    void (*repay)(struct PxDeviceLoan *loan);
} PxDeviceLoan;

/* Ends a loan, even after its writer is closed. Any thread may call this. NULL is accepted. */
static inline void px_repay(PxDeviceLoan *loan) {
    if (loan)
        loan->repay(loan);
}

/* The first member of each writer's own struct. */
struct PxWriter {
    pxl_accept accept; /* ignored by a JPEG sink, which knows its own */
    /* Gets checked pixels that `accept` allows. If the sink's type is JPEG or multipart it gets
     * JPEG instead, with Huffman tables. */
    pxl_status (*write)(PxWriter *writer, const pxl_packet *packet);
    /* Frees the writer. `complete` is false after a failed job. */
    pxl_status (*close)(PxWriter *writer, bool complete);
    /* Files only: as px_sink_restart. `complete` is false after a failed write. */
    void (*restart)(PxWriter *writer, bool complete);
    /* As px_sink_cue, for a writer that tells events apart; otherwise NULL. */
    pxl_status (*cue)(PxWriter *writer, uint32_t event);
    const PxMetadata *metadata; /* of the frame being written; the caller sets it */
    bool deferred;              /* as px_sink_deferred */
    /* It would discard a dependent packet now, so an encoder should make a key frame. */
    bool awaits_key;
    bool keeps_shape; /* as px_sink_keeps_shape */
    /* For a device that can read a camera's buffer; see io/write/borrow.h. `try_import` says
     * whether it takes this frame's DMA-BUF as it lies, or else gives the reason. It shows and
     * encodes nothing, and is called before the first frame of each layout, in a dry run too. */
    pxl_status (*try_import)(PxWriter *writer, const pxl_packet *packet);
    /* For a device with buffers of its own. Points the planes of a frame that has its `desc` at
     * one, which a write then need not copy. NULL if there is none to spare. Any thread may call
     * this. */
    PxDeviceLoan *(*lend)(PxWriter *writer, pxl_frame *frame);
    uint32_t most_borrowed; /* buffers that it keeps between two writes */
    const char *path;       /* where the latest frame went; NULL for the sink's own name */
};

/* A copy that lives as long as the sink. The type is never DEFAULT; for a device it defaults to
 * raw. */
const pxl_sink_options *px_sink_options(const pxl_sink *sink);
void px_sink_note(const pxl_sink *sink, const char *format, ...) PX_PRINTF(2, 3);
/* Look at this a few times a second while waiting, and return PXL_INTERRUPTED. */
bool px_sink_cancelled(const pxl_sink *sink);

/* Such a frame is turned away before any of it is written, so the earlier ones are whole. */
static inline bool px_is_refusal(pxl_status status) {
    return status == PXL_ERROR_USAGE || status == PXL_ERROR_DATA || status == PXL_ERROR_LIMIT;
}

/* Of the frames that were deferred and then triggered. Any thread may read them. */
typedef struct PxLateCounts {
    _Atomic size_t written, lost;
} PxLateCounts;

/* For a live view: whether anyone wants frames. Other sinks always do. Safe from any thread. */
void px_sink_set_watched(pxl_sink *sink, bool watched);
bool px_sink_is_watched(const pxl_sink *sink);

/* What a job's events have told so far. */
typedef struct PxJobNews {
    _Atomic bool camera_lost, motion;
} PxJobNews;

/* What ties a sink to its job. All of it outlives the sink. */
typedef struct PxSinkOwner {
    const _Atomic bool *cancelled; /* as pxl_sink_cancel, while it is set */
    struct PxClaims *claims;
    uint32_t output; /* the sink's index among those */
    bool optional;   /* a missing folder or device fails its writes, and not its opening */
    bool resumes;    /* it follows a reloaded job: no stream or counted file replaces a file */
    /* For a recording. */
    int64_t before_ns;
    bool split_events;
    PxLateCounts *late;
    /* Any thread may call it, with the options' `note_context`. */
    void (*tell_closed)(void *context, uint32_t output, const char *path);
    /* For a live view's status. */
    const PxJobNews *news;
    pxl_source *source;
} PxSinkOwner;

/* pxl_sink_open for a job. */
pxl_status px_sink_open(const char *name, const pxl_sink_options *options, PxSinkOwner owner,
                        pxl_sink **sink);
/* pxl_sink_write_packet, with what a JPEG or PNG is to say beside its pixels. */
pxl_status px_sink_write(pxl_sink *sink, const pxl_packet *packet, const PxMetadata *metadata);
/* The frames of one trigger are an event, and each event has another number. */
enum { PX_NO_EVENT = 0, PX_FIRST_EVENT = 1 };
/* Says which event the next frames belong to. Those of none go to the lead-in. */
pxl_status px_sink_cue(pxl_sink *sink, uint32_t event);
/* Whether the latest frame was put aside, not written. It is counted in the owner's `late`. */
bool px_sink_deferred(const pxl_sink *sink);
/* After a failure: ends the file or closes the device, so that the next write starts afresh. Counts
 * go on, and no stream replaces a file from now on. */
void px_sink_restart(pxl_sink *sink);
/* The `lend` of its encoder or display, if that has one. */
PxDeviceLoan *px_sink_lend(pxl_sink *sink, pxl_frame *frame);
/* Opens a device that is not open yet. What the sink accepts may change. */
pxl_status px_sink_connect(pxl_sink *sink);
/* A display or a live view. */
bool px_sink_is_device(const pxl_sink *sink);
/* Whether the frames within one of its files must have one size and format. */
bool px_sink_keeps_shape(const pxl_sink *sink);
/* For io/write/borrow.h. The writer is a hardware encoder's, if the sink has one. It is NULL for
 * null:, and for a device that is not open. */
struct PxImports *px_sink_imports(pxl_sink *sink);
PxWriter *px_sink_writer(pxl_sink *sink);
/* Whether it is an AVI, or has a lead-in, splits or keeps a size. */
bool px_sink_records(const pxl_sink *sink);
/* Zero for a sink that is in no job. */
const PxSinkOwner *px_sink_owner(const pxl_sink *sink);

/* In device/, built where PX_HAVE_DEVICES is defined. The sink adds the name to the reasons of a
 * device's failures. `name` outlives the writer. */
bool px_names_output_device(const char *name);
pxl_status px_output_device_open(pxl_sink *sink, const char *name, PxWriter **writer);
