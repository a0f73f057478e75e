/* pxl_tune, for the rest of the library. */
#pragma once

#include "engine/engine.h"

enum { PX_TUNE_BUDGET_S = 30 };
