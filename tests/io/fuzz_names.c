/* The input is a name: of a pixel format, and of a sequence of files. */
#include <fnmatch.h>
#include <string.h>

#include "fuzzing.h"
#include "io/write/pattern.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *name = strndup((const char *)data, size < 200 ? size : 200);
    char *glob = malloc(strlen(name) + 1);
    pxl_format format = PXL_FORMAT_NONE;
    if (pxl_format_parse(name, &format, NULL) == PXL_OK)
        must(pxl_format_get(format));
    else
        must(!strpbrk(pxl_reason(), "\r\n"));

    const PxPattern pattern = px_pattern_parse(name, false);
    char path[PX_PATH_BYTES];
    must(!px_seems_dated(name) || px_pattern_parse(name, true).dates);
    px_pattern_as_glob(&pattern, glob);
    (void)px_pattern_matches(&pattern, name);
    if (pattern.counts && px_pattern_expand(&pattern, &(PxNameValues){size * size}, path) == PXL_OK)
        must(px_pattern_matches(&pattern, path) && fnmatch(glob, path, 0) == 0);
    free(glob);
    free(name);
    return 0;
}
