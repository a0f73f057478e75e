/* The input is a size for --keep, and a pattern with a file's name on the next line. */
#include <string.h>

#include "../io/fuzzing.h"
#include "io/write/own_names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size < 200 ? size : 200), *name = text;
    uint64_t number = 0;
    if (pxl_bytes_parse(text, &number) == PXL_OK)
        must(number >= 1 && number <= INT64_MAX);

    (void)strsep(&name, "\n");
    const PxPattern pattern = px_pattern_parse(text, size % 2);
    char path[PX_PATH_BYTES];
    const PxNameValues values = {size * size, NULL,
                                 (int64_t)size * 7654321 * 1000000000 % (1LL << 60)};
    if ((pattern.counts || pattern.dates) && px_own_names_check(&pattern) == PXL_OK) {
        /* What it makes is its own. */
        if (px_pattern_expand(&pattern, &values, path) == PXL_OK)
            must(px_is_own_name(&pattern, path, PX_OWN_FILE, &number));
        /* And what is its own, it would make. */
        if (name && px_is_own_name(&pattern, name, PX_OWN_FILE, &number) && !pattern.dates)
            must(px_pattern_expand(&pattern, &(PxNameValues){number}, path) == PXL_OK &&
                 strcmp(path, name) == 0);
        if (name && !px_is_own_name(&pattern, name, PX_OWN_FOLDER, &number))
            (void)px_is_own_name(&pattern, name, PX_OWN_STREAM, &number);
    }
    free(text);
    return 0;
}
