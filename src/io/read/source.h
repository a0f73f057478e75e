/* A source's state, and what the readers of files and test patterns share with it. */
#pragma once

#include <pthread.h>

#include "base/pace.h"
#include "io/metadata.h"
#include "io/read/inputs.h"
#include "io/read/watch.h"
#include "io/reader.h"

/* One packet that the caller may hold. */
typedef struct PxLoan {
    PxBuffer buffer;     /* unused by a camera, which lends its own */
    PxMetadata metadata; /* of pixels; a JPEG holds its own */
    bool held, rejected;
    uint64_t id; /* as in the packet; 0 once that is being released */
    void *owner; /* a camera's buffer */
} PxLoan;

struct pxl_source {
    pxl_source_options options;
    void *controls; /* the memory of the options' camera controls */
    PxInputs inputs;
    int wake; /* an eventfd, readable once the source is cancelled */
    _Atomic bool cancelled;
    PxSourceWatcher *watcher; /* or NULL */
    void *watcher_context;

    /* These belong to the reading thread. */
    size_t inputs_begun;
    PxInput *input;
    PxReader *reader;
    PxLoan *loan;       /* for the packet being read */
    bool at_last_frame; /* set by a reader that has seen its input's end */
    uint64_t sequence;  /* of the current input's first frame */
    int64_t start_ns, end_ns;
    uint64_t skipped;
    bool is_lost;
    bool told_of_tags, told_of_white;
    size_t inputs_checked; /* for samples above white */
    PxPace pace;
    pxl_decoder *decoder; /* for pxl_source_read, as are the next two */
    bool reading;
    pxl_packet packet;

    pthread_mutex_t lock; /* guards the rest */
    pxl_source_info info;
    uint32_t held;
    uint64_t loans_made;
    uint64_t rejects_in_a_row;
    int64_t first_reject_ns, last_reject_ns;
    bool told_of_drop;
    PxLoan *loans; /* max_held of them */
};

/* Checks `desc` against the limits, and gives the packet unpadded planes in the current loan. */
pxl_status px_source_frame(pxl_source *source, const pxl_desc *desc, pxl_packet *packet);
/* Ends the current input, if one is open. */
void px_source_end_input(pxl_source *source);
/* Opens the next input; there is one. */
pxl_status px_source_begin_input(pxl_source *source);

/* Ends the reason for a file of no known type. */
#define PX_RAW_ADVICE "; for raw frames give --in-format and --in-size"
#define px_raw_needs_size() px_fail(PXL_ERROR_USAGE, "raw input needs a size; give --in-size WxH")

pxl_status px_file_open(pxl_source *source, const char *name, PxReader **reader);
pxl_status px_test_source_open(pxl_source *source, const char *name, PxReader **reader);
