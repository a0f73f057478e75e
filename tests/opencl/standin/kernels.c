/* Questions about a program's kernels, which a GC2000 answers like any other device. */
#include "inside.h"

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                cl_uint *count) {
    return REAL(clCreateKernelsInProgram)(program, room, kernels, count);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info what, size_t room, void *to,
                       size_t *needed) {
    return REAL(clGetKernelInfo)(kernel, what, room, to, needed);
}
