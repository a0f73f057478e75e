/* The driver's own entry points, which the loader fills in and only px_cl calls. */
#pragma once

#include "opencl/api.h"

extern PxClApi px_cl_driver;
