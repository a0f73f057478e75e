/* PNG in a build without libpng. */
#include "io/png/writer.h"
#include "io/read/file.h"

pxl_status px_png_require(pxl_status status) {
    return px_fail(status, "this build has no PNG; build with -DPIXLANE_PNG=ON");
}

pxl_status px_png_write(PxOutFile *output, const pxl_frame *frame, const PxMetadata *metadata) {
    (void)output, (void)frame, (void)metadata;
    return px_png_require(PXL_ERROR_USAGE);
}

static pxl_status refuse(PxFile *file) {
    (void)file;
    return px_png_require(PXL_ERROR_DATA);
}

const PxFileType px_png_file = {"png", refuse};
