/* What the program says about a job's events, on standard error. */
#pragma once

#include "cli/arguments.h"

typedef struct Listener {
    const Arguments *args;
    bool shows_plans;       /* as they are made */
    bool device_is_settled; /* one has been used, or the user knows that none is */
} Listener;

/* A pxl_event_handler. */
void say_event(void *listener, const pxl_event *event);
/* As `check`, for a call that may have built OpenCL programs: -v shows the compiler's log. */
int check_planning(const Arguments *args, pxl_status status);
