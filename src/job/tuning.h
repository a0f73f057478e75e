/* Tuning a job's pipelines on one decoded frame. It must come before any pipeline is made, because
 * a process that has loaded a driver can no longer measure in a child. */
#pragma once

#include "job/pipelines.h"

/* Leaves each part's report in its `tuning`. With `to_run`, a part that has an entry is left alone,
 * and a result that cannot be saved is kept for this job. */
pxl_status px_tune_parts(PxPipelines *pipelines, PxFrame *frame, bool to_run);
/* Does what the options' `tune` asks for, if it is set, and sends the reports as events. */
pxl_status px_tune_if_asked(PxPipelines *pipelines, PxFrame *frame);
