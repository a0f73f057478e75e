#pragma once

#include "io/reader.h"

/* Says so, and names the likely cause, if most of a frame's samples do not fit its depth. */
bool px_tell_of_samples_above_white(pxl_source *source, const pxl_frame *frame);
