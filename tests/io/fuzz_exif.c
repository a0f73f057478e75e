#include "fuzzing.h"
#include "io/jpeg/syntax.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    must(px_exif_orientation(data, size) <= 8);
    return 0;
}
