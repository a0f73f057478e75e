#pragma once

#include "cli/arguments.h"
#include "pixlane.h"

/* Applies --set, then reports inputs, modes and controls. Returns an exit status. */
int describe_camera(const Arguments *args, pxl_camera *camera);
