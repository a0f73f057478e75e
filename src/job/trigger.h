/* Which outputs' `when` lets a frame through. It must see the processed frames in order. */
#pragma once

#include "job/frame.h"

/* Zeroed at first. */
typedef struct PxTrigger {
    PxOutputSet firing; /* by the latest frame that each measured */
    bool has_fired;
    int64_t fired_ns; /* the timestamp of the latest frame with motion */
} PxTrigger;

/* Sets the frame's `triggered`. */
void px_trigger_decide(PxTrigger *trigger, const PxSetup *setup, PxFrame *frame);
