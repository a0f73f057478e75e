#include "pixlane.h"

const char *pxl_version(void) {
    return PXL_VERSION;
}

const char *pxl_build_part(uint32_t index) {
    static const char *const parts[] = {PX_BUILD_PARTS NULL};
    return index < sizeof parts / sizeof *parts ? parts[index] : NULL;
}
