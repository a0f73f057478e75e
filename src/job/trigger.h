/* Which outputs' `when` lets a frame through. It must see the processed frames in order. */
#pragma once

#include "job/frame.h"

/* Zeroed at first. */
typedef struct PxTrigger {
    PxOutputSet firing; /* by the latest frame that each measured */
    bool has_fired;
    int64_t fired_ns; /* the timestamp of the latest frame with motion */

    _Atomic bool signalled; /* any thread or signal handler may set it */
    PxOutputSet owed;       /* a signal came, and these have had no frame since */
    PxOutputSet answered;   /* these have a time in `answered_ns` */
    int64_t answered_ns[PXL_MAX_OUTPUTS];

    PxOutputSet in_event;
    uint32_t events[PXL_MAX_OUTPUTS]; /* the number of each output's latest */
} PxTrigger;

/* Sets the frame's `triggered` and `kept`, and its outputs' `event`. */
void px_trigger_decide(PxTrigger *trigger, const PxSetup *setup, PxFrame *frame);
