/* Runs a kernel that races and writes out of bounds, to show that Oclgrind reports both. */
#include <stdio.h>

#include "opencl/bare_kernel.h"

int main(void) {
    static const char source[] =
        "__kernel void bad(__global const uchar *in, __global uchar *out, int width, int height) {"
        "    out[0] = (uchar)get_global_id(0);"
        "    out[get_global_id(0) + 1] = in[0];"
        "}";
    const PxClBareSetup setup = {source, "bad", "input", 4, 4, 4, 1};
    PxClDevice *device = NULL;
    PxClBareKernel *trial = NULL;
    int64_t ns = 0;
    const bool ran = px_cl_device_open(0, &device) == PXL_OK &&
                     px_cl_bare_create(device, &setup, &trial) == PXL_OK &&
                     px_cl_bare_launch(trial, (const uint32_t[]){4, 1}, 1, &ns) == PXL_OK;
    (void)puts(ran ? "ran" : pxl_reason());
    px_cl_bare_destroy(trial);
    px_cl_device_close(device);
    return !ran;
}
