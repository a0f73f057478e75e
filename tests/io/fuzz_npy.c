/* The input is what follows the magic. */
#include "fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_read_all(fuzz_source("\x93NUMPY", data, size, false));
    return 0;
}
