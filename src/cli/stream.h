/* Frames from the source to the outputs, on several threads, in order and in bounded memory. */
#pragma once

#include "cli/delivery.h"

/* The most packets that streaming this job holds at once. */
uint32_t stream_most_held(const Job *job);

/* Runs until the input ends, --frames is reached, the source is cancelled or something fails.
 * What went wrong has been said, and is in the delivery's status. */
void stream_frames(Delivery *delivery);
