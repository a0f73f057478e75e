#include <string.h>

#include "fuzzing.h"
#include "io/jpeg/exif.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    must(px_exif_orientation(data, size) <= 8);
    uint8_t *copy = malloc(size + (size == 0));
    must(copy != NULL);
    px_exif_renew(memcpy(copy, data, size), size, 640, 480);
    px_xmp_renew(memcpy(copy, data, size), size);
    free(copy);
    return 0;
}
