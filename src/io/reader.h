/* One input of a source: a file, a test pattern or a camera. */
#pragma once

#include "base/status.h"
#include "pixlane.h"

typedef struct PxReader PxReader;

/* The first member of each reader's own struct. The source adds the input's name to reasons and
 * notes, applies the options' tags, `skip` and `every_ns`, and bounds the packets held. */
struct PxReader {
    const char *kind;
    uint64_t expected; /* frames, 0 if unknown */
    bool live;         /* a live reader sets the times and sequence itself, and lasts to the end */
    /* Fills a zeroed packet, of which frame.owner is the reader's. For a JPEG a live reader may
     * leave the description empty: the source then parses it, and drops it if it is damaged. */
    pxl_status (*next)(PxReader *reader, pxl_packet *packet);
    /* Live readers only. Called from any thread, also while `next` runs. */
    void (*release)(PxReader *reader, const pxl_packet *packet);
    void (*close)(PxReader *reader);
    /* Optional: seeks past up to `count` whole frames, and returns how many. */
    uint64_t (*skip)(PxReader *reader, uint64_t count);
    /* Cameras only. Fills in the `dmabuf` of a frame that is on loan. With `buffer` it also keeps
     * the frame's buffer from the driver until `release` gets that as a frame's owner, and fails if
     * the driver could not do without it. PXL_ERROR_UNAVAILABLE holds for later frames too. Called
     * from any thread. */
    pxl_status (*share)(PxReader *reader, pxl_frame *frame, void **buffer);
    /* Cameras only, before the first frame: sinks may keep this many more buffers. */
    void (*reserve)(PxReader *reader, uint32_t count);
    const pxl_desc *granted; /* cameras only: what its frames will be; zero while unknown */
};

/* A deep copy that lives as long as the source, with max_held and max_pixels filled in. */
const pxl_source_options *px_source_options(const pxl_source *source);
/* The input that is open now, or NULL. */
PxReader *px_source_reader(pxl_source *source);
void px_source_note(pxl_source *source, const char *format, ...) PX_PRINTF(2, 3);
/* Counts lost frames. The first `why` that is not NULL becomes a note. */
void px_source_drop(pxl_source *source, uint64_t count, const char *why);
/* A live reader calls this for each failure that it will retry. The thread's reason explains it. */
void px_source_tell_lost(pxl_source *source);
/* Whether the caller has rejected a packet and kept none since. */
bool px_source_is_rejecting(pxl_source *source);
/* Whether it has rejected every packet for this long. If so, the time starts anew. */
bool px_source_rejected_all_for(pxl_source *source, int64_t period_ns);
/* Waits until poll reports anything for `fd`: PXL_OK, PXL_ERROR_TIMEOUT or, once the source is
 * cancelled, PXL_INTERRUPTED. A negative `fd` only sleeps; a negative timeout is endless. */
pxl_status px_source_wait(pxl_source *source, int fd, short events, int64_t timeout_ns);

/* In device/, built where PX_HAVE_DEVICES is defined. */
bool px_names_camera(const char *name);
/* `name` outlives the reader. */
pxl_status px_camera_open(pxl_source *source, const char *name, PxReader **reader);
