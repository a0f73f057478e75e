/* The input is what follows "YUV4MPEG2". */
#include "fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_read_all(fuzz_source("YUV4MPEG2", data, size, false));
    return 0;
}
