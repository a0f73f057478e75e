/* pxl_tune, for the rest of the library. */
#pragma once

#include "tune/profile.h"

enum { PX_TUNE_BUDGET_S = 30 };

/* `sample` is a frame that the request's span takes. With `unsaved`, which starts zeroed, a profile
 * that cannot be written is no failure: the result is left there instead. */
pxl_status px_tune(const PxRequest *request, const pxl_frame *sample,
                   const pxl_tune_options *options, PxUnsaved *unsaved, pxl_tune_report **report);
