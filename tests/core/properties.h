/* Checks that hold for any request, shared by the tests of the CPU and of OpenCL. */
#pragma once

#include "support/support.h"

/* On `backend`, between guard pages on either side: 1x1, 7x1, 1921x1081 and 16384 wide. */
void require_extreme_sizes(pxl_backend backend);

/* `count` random chains on random formats, sizes and strides. $PIXLANE_SEED picks others. */
void require_random_chains(pxl_backend backend, uint32_t count);
