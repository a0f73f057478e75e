#include "ops/morphology/extreme_rows.h"

PX_VEC_VARIANT(extreme_down, extreme_down_rows, EXTREME_BLOCK);
PX_VEC_VARIANT(extreme_across, extreme_across_row, VEC_BYTES);
