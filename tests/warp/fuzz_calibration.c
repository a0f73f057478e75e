/* Any text is refused or gives a lens through which points can be moved. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/warp/calibration.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(1, size + 1);
    PxCalibration calibration;
    if (text && px_parse_calibration(memcpy(text, data, size), size, &calibration) == PXL_OK) {
        PxWarp warp = {PX_WARP_LENS, .lens = calibration.lens};
        px_lens_aim(&warp.lens, 1, calibration.width, calibration.height);
        PxPoint point = {10, 20};
        (void)px_warp_to_source(&warp, &point);
        (void)px_warp_from_source(&warp, &point);
        if (!isfinite(point.x + point.y) || (calibration.width == 0) != (calibration.height == 0))
            abort();
    }
    free(text);
    return 0;
}
