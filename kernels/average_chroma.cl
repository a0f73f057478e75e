#pragma quads int 4
#include "cells.h"
OUT(0, 0, 0, (CELL_SUM(0) + 2) >> 2);
