/* Names for the processor and for a device, as reports and profiles give them. */
#pragma once

#include "measure/watchdog.h"
#include "opencl/device.h"

void px_cpu_name(PxLine name);
void px_name_device(const PxClDeviceInfo *info, PxLine device, PxLine driver);
