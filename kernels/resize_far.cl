#define PAIR_INDEX(pair) (X * (SHAPE(0) / 2) + (pair))
#include "resize_columns.h"
