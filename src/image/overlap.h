/* Whether frames share memory. Rows that lie between each other's, as two fields' do, share none.
 */
#pragma once

#include "pixlane.h"

/* Refuses an output with a plane that overlaps another of its own, or one of the input's. Both
 * frames have passed px_frame_check. */
pxl_status px_check_no_overlap(const pxl_frame *input, const pxl_frame *output);
