#pragma once

#include "cli/job.h"
#include "pixlane.h"

/* Applies --set, then reports inputs, modes and controls. Returns an exit status. */
int describe_camera(const Job *job, pxl_camera *camera);
