#include "ops/median/median_rows.h"

PX_VEC_VARIANT(median3, median3_rows, VEC_BYTES);
PX_VEC_VARIANT(median5, median5_row, VEC_BYTES);
