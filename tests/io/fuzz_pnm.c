/* The input is what follows "P". */
#include "fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_read_all(fuzz_source("P", data, size, false));
    return 0;
}
