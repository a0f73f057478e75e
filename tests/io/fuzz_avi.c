/* The input is the chunks of an AVI. */
#include "fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_read_all(fuzz_source("RIFF????AVI ", data, size, false));
    return 0;
}
