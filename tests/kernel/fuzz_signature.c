/* Whatever the source holds, its signature can be used to guess, check and encode arguments. */
#include <stdlib.h>
#include <string.h>

#include "probe/arguments.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static void use(const char *source, uint32_t count) {
    static const uint32_t global[3] = {100, 200, 3};
    PxSignature signature;
    PxArguments arguments;
    px_read_signature(source, "halve", count, &signature);
    if (signature.count != count || px_guess_arguments(&signature, global, &arguments) != PXL_OK)
        abort();
    if (px_check_arguments(&signature, &arguments) != PXL_OK)
        return;
    if (arguments.count != count || px_bytes_moved(&signature, &arguments) == 0)
        abort();
    for (uint32_t i = 0; i < count; i++) {
        uint8_t value[8];
        if (!px_is_buffer(&arguments.argument[i]) &&
            px_argument_value(&arguments.argument[i], &signature.parameter[i], value) == 0)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    char *source = calloc(bytes + 1, 1);
    if (!source)
        abort();
    memcpy(source, data, bytes);
    for (uint32_t count = 1; count <= 4; count++)
        use(source, count);
    free(source);
    return 0;
}
