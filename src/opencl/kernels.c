#include <string.h>

#include "opencl/trial.h"

/* Each name is followed by its source. */
static const unsigned char embedded[] = {
#include "kernels.inc"
    0};

const char *px_cl_kernel_source(const char *name) {
    for (const char *entry = (const char *)embedded; *entry;) {
        const char *source = entry + strlen(entry) + 1;
        if (strcmp(entry, name) == 0)
            return source;
        entry = source + strlen(source) + 1;
    }
    return NULL;
}
