/* A workload as a stream, run the way that a job runs it: several frames are on their way at once,
 * and their results are used in order. */
#pragma once

#include "measure/workload.h"

/* Runs `count` frames, and reads their results on the calling thread. The workload's batch is 1,
 * and px_workload_ready_stream has been called. */
pxl_status px_stream_run(const PxWorkload *workload, PxTurns *turns, uint32_t count);
