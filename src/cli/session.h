/* A job's input and outputs, opened. No file is made or changed before a frame is written. */
#pragma once

#include <sys/stat.h>

#include "cli/job.h"
#include "pixlane.h"

/* One output, and the pipeline that feeds it. */
typedef struct Branch {
    const Output *output;
    const char *name;   /* for messages and reports */
    const char *stages; /* "" for none */
    pxl_sink *sink;
    const pxl_sink_info *sink_info; /* gone with the sink */
    bool standard_output;
    struct stat earlier; /* what had the name before the job; zero if nothing did */
    pxl_pipeline_options options;
    bool finds_motion, measures; /* by its stages */

    /* The rest belongs to the thread that is processing. */
    pxl_pipeline *pipeline; /* for the latest frame; NULL before the first */
    const char *file;       /* the input that it was made for */
    uint32_t notes_said;
    bool on_device;     /* as planned; it may since have gone over to the CPU */
    bool device_failed; /* later plans do not try it again */
    bool forwarding_shown;
    pxl_desc first_output; /* a file of like frames keeps this format */
} Branch;

typedef enum SessionUse { SESSION_WRITES, SESSION_PLANS } SessionUse;

typedef struct Session {
    const Job *job;
    SessionUse use;
    pxl_source *source;
    bool live, several_inputs;
    bool shows_plans; /* on standard error, as they are made */
    uint32_t batch;   /* 1 or more */
    uint32_t branch_count;
    Branch branches[MAX_OUTPUTS];
    bool moved;       /* a motion stage has fired */
    int64_t moved_ns; /* the timestamp at which one last did */
} Session;

/* A camera has few buffers, and starves if more than these are held. */
enum { MAX_HELD_LIVE = 6 };

/* What the job asks of every pipeline: all but `accept`. */
pxl_pipeline_options job_pipeline_options(const Job *job);

/* Whether the input is sure to be a camera, by its name and before it is opened. */
bool names_camera(const Job *job);

/* These return an exit status, having said what is wrong. `held` is the most packets that the
 * caller will hold at once. */
int open_source(const Job *job, uint32_t held, pxl_source **source);
/* The session is to be closed in either case. */
int session_open(Session *session, const Job *job, uint32_t held, SessionUse use);
/* Abandons the sinks that are still open. Slots must be freed first. */
void session_close(Session *session);

/* Says that the input held no good frame, and returns the exit status. */
int fail_no_frame(const Job *job, pxl_source *source);

/* On the monotonic clock. */
int64_t now_ns(void);
static inline int64_t seconds_to_ns(double seconds) {
    return (int64_t)(seconds * 1e9 + 0.5);
}
