/* Lending a camera's buffers to a device that reads them itself, so that no pixel is copied.
 *
 * A writer that can import sets `try_import` and `most_borrowed`. In each write it calls
 * px_sink_borrow. If that gives a buffer, the device may read it until px_give_back; a plane's
 * offset is its `data` less `dmabuf.memory`. If not, the writer copies the frame. Either may follow
 * the other. The sink makes the cache calls, and the notes that say which way frames go. */
#pragma once

#include "io/reader.h"
#include "io/writer.h"

/* It stays valid if the camera is unplugged. A zeroed one is empty. */
typedef struct PxBorrowed {
    pxl_dmabuf dmabuf;
    PxReader *camera;
    void *buffer;
} PxBorrowed;

/* Only during a write: takes over the frame's buffer, or returns false. */
bool px_sink_borrow(pxl_sink *sink, PxBorrowed *borrowed);
/* For a device that turns a buffer down after `try_import` passed, with the thread's reason set.
 * The writer copies this frame, and is lent no more of this layout. */
void px_sink_refuse_import(pxl_sink *sink);
/* Empties `borrowed`. Any thread may call this, before the writer's close returns. */
void px_give_back(PxBorrowed *borrowed);

/* The sink's side. A zeroed one has seen no frame. */
typedef struct PxImports {
    bool reserved;      /* the camera has buffers to spare for this sink */
    pxl_frame tried;    /* a frame of the layout that was last tried */
    char refusal[160];  /* why such frames are copied; empty if they are not */
    PxBorrowed offered; /* during a write */
} PxImports;

/* Whether the sink's source is a camera, and its writer one that imports. */
bool px_sink_can_import(pxl_sink *sink);
/* If so, has the camera get buffers for the writer. Without this nothing is lent. */
void px_sink_reserve_imports(pxl_sink *sink);
/* NULL if the writer would be lent this frame, or else why not. It lasts until the next write. */
const char *px_sink_try_import(pxl_sink *sink, const pxl_packet *packet);
/* The writer's `write`, with the frame's buffer on offer if it can be, and with the cache calls for
 * a frame in the caller's DMA-BUF. */
pxl_status px_write_or_lend(pxl_sink *sink, const pxl_packet *packet);
