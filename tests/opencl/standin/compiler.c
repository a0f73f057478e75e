/* What Vivante's compiler refuses, and binaries that belong to one release of the driver. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inside.h"

enum { MAX_STALE = 64, MAX_SOURCE = 1 << 20 };

static _Atomic(cl_program) stale[MAX_STALE];
static _Thread_local char build_log[128];

static bool has_word(const char *source, const char *word) {
    for (const char *at = source; (at = strstr(at, word)) != NULL; at++)
        if (!isalpha(word[0]) || at == source || !(isalnum(at[-1]) || at[-1] == '_'))
            return true;
    return false;
}

/* Empty for a program that was made from a binary. */
static const char *source_of(cl_program program) {
    static _Thread_local char *source;
    source = source ? source : malloc(MAX_SOURCE);
    if (!source)
        abort();
    source[0] = '\0';
    REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, MAX_SOURCE, source, NULL);
    return source;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *code) {
    char path[512];
    const char *folder = getenv("STANDIN_SOURCES");
    (void)snprintf(path, sizeof path, "%s/%lld.cl", folder ? folder : "",
                   (long long)COUNT(source_builds, 1));
    FILE *copy = folder ? fopen(path, "w") : NULL;
    if (copy) {
        (void)fputs(sources[0], copy);
        (void)fclose(copy);
    }
    return REAL(clCreateProgramWithSource)(context, count, sources, lengths, code);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *context) {
    static const char *const refused[] = {"long ",  "ulong",   "double ", "atomic_",
                                          "atom_",  "image2d", "inline",  "__attribute__",
                                          "(void)", ".even",   ".odd",    "static"};
    const char *source = source_of(program), *name = strstr(source, "__kernel");
    build_log[0] = '\0';
    suffer_at("build");
    if (setting_is("STANDIN_FAULT", "no-compiler"))
        return CL_COMPILER_NOT_AVAILABLE;
    if (setting_is("STANDIN_FAULT", "no-memory"))
        return CL_OUT_OF_HOST_MEMORY;
    for (size_t i = 0; i < sizeof refused / sizeof refused[0]; i++)
        if (has_word(source, refused[i]))
            (void)snprintf(build_log, sizeof build_log, "error: syntax error at '%s'", refused[i]);
    if (name && setting_is("STANDIN_FAULT", "build") && fault_names(name))
        (void)snprintf(build_log, sizeof build_log, "error: the stand-in was told to fail");
    if (build_log[0] != '\0')
        return CL_BUILD_PROGRAM_FAILURE;
    return REAL(clBuildProgram)(program, count, devices, options, notify, context);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info what,
                             size_t room, void *to, size_t *needed) {
    if (what != CL_PROGRAM_BUILD_LOG || build_log[0] == '\0')
        return REAL(clGetProgramBuildInfo)(program, device, what, room, to, needed);
    const int length = snprintf(to, room, "%s", build_log);
    if (needed)
        *needed = (size_t)length + 1;
    return CL_SUCCESS;
}

/* It cannot count instructions, so any kernel that asks to be unrolled is past the 512. */
cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code) {
    if (strstr(source_of(program), "unroll") ||
        (setting_is("STANDIN_FAULT", "too-large") && fault_names(name))) {
        *code = CL_OUT_OF_RESOURCES;
        return NULL;
    }
    return REAL(clCreateKernel)(program, name, code);
}

/* A binary is the real one, after a byte for the release. */
cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t room, void *to,
                        size_t *needed) {
    if (what == CL_PROGRAM_BINARIES && to) {
        unsigned char *binary = *(unsigned char **)to;
        *binary++ = (unsigned char)setting("STANDIN_RELEASE", 0);
        return REAL(clGetProgramInfo)(program, what, room, (void *)&binary, needed);
    }
    const cl_int code = REAL(clGetProgramInfo)(program, what, room, to, needed);
    if (what == CL_PROGRAM_BINARY_SIZES && to)
        ++*(size_t *)to;
    return code;
}

static bool replace_stale(cl_program old, cl_program new) {
    for (size_t i = 0; i < MAX_STALE; i++) {
        if (stale[i] == old) {
            stale[i] = new;
            return true;
        }
    }
    return false;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *status, cl_int *code) {
    const bool foreign = binaries[0][0] != setting("STANDIN_RELEASE", 0);
    COUNT(binary_builds, 1);
    if (foreign && !setting_is("STANDIN_STALE", "wrong")) {
        if (code)
            *code = CL_INVALID_BINARY;
        return NULL;
    }
    const size_t size = sizes[0] - 1;
    const unsigned char *binary = binaries[0] + 1;
    cl_program program =
        REAL(clCreateProgramWithBinary)(context, count, devices, &size, &binary, status, code);
    if (foreign)
        replace_stale(NULL, program);
    return program;
}

cl_int clReleaseProgram(cl_program program) {
    replace_stale(program, NULL);
    return REAL(clReleaseProgram)(program);
}

bool is_stale(cl_kernel kernel) {
    cl_program program = NULL;
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), (void *)&program, NULL);
    return replace_stale(program, program);
}
