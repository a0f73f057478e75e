#include "pixlane.h"

const char *pxl_version(void) {
    return PXL_VERSION;
}
