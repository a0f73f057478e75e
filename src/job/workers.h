/* Frames from the source to the outputs, on several threads, in order and in bounded memory. */
#pragma once

#include "job/delivery.h"
#include "job/intake.h"
#include "job/process.h"

enum { PX_MAX_WORKERS = 33 };

/* Runs until the input ends, the job's `frames` are reached, it is cancelled or something fails.
 * The delivery then knows how it went. */
void px_run_workers(PxIntake *intake, PxProcessor *processor, PxDelivery *delivery);
