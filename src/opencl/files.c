#include "opencl/files.h"

#include <string.h>

#include "base/maths.h"

static const PxClFile files[] = {
#include "kernels.inc"
};

const PxClFile *px_cl_file(const char *name) {
    for (size_t i = 0; i < PX_COUNT(files); i++)
        if (strcmp(files[i].name, name) == 0)
            return &files[i];
    return NULL;
}
