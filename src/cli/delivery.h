/* The end of a frame's way: the outputs, the log and the counts. One thread at a time, in order. */
#pragma once

#include <stdio.h>

#include "cli/slot.h"

typedef struct Delivery {
    Session *session;
    FILE *log;
    int status;       /* the exit status so far */
    bool failed;      /* and not just for one input */
    bool reader_left; /* a pipe was closed, or stalled after a signal */
    uint64_t good, out, written[MAX_OUTPUTS];
    int64_t first_ns, last_ns, progress_ns;
    double latency_sum_ms, latency_max_ms;
} Delivery;

/* Writes an encoded slot or reports its failure. False if the job must stop. */
bool deliver(Delivery *delivery, const Slot *slot);
/* Closes the outputs and the log, and says the closing line. Returns the exit status. */
int delivery_finish(Delivery *delivery);

/* A line of --log. */
void write_log_line(FILE *file, const Session *session, const Slot *slot);
