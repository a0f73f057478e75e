/* pxl_tune, for the rest of the library. */
#pragma once

#include "engine/engine.h"

enum { PX_TUNE_BUDGET_S = 30 };

/* `sample` is a frame that the request's span takes. */
pxl_status px_tune(const PxRequest *request, const pxl_frame *sample,
                   const pxl_tune_options *options, pxl_tune_report **report);
