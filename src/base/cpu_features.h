/* What this processor can run. PX_HAVE_X86 and PX_HAVE_NEON say what the build holds. */
#pragma once

#include "pixlane.h"

pxl_backend px_best_cpu_backend(void);
/* The cores that this process may use; at least 1. */
uint32_t px_allowed_cores(void);
