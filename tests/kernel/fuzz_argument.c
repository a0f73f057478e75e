/* An argument that is accepted lies within the limits. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "probe/arguments.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    char *text = calloc(bytes + 1, 1);
    if (!text)
        abort();
    memcpy(text, data, bytes);
    PxArgument argument;
    if (px_parse_argument(text, &argument) == PXL_OK) {
        const bool sized = argument.kind <= PX_ARGUMENT_LOCAL && !argument.path;
        if (sized != (argument.bytes > 0) || argument.bytes > PXL_MAX_KERNEL_BUFFER_BYTES ||
            !(argument.real >= -FLT_MAX && argument.real <= FLT_MAX))
            abort();
    }
    free(text);
    return 0;
}
