#include "opencl/program.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/maths.h"
#include "opencl/cache.h"

enum { SPARE_KERNELS = 8, IDLE_PROGRAMS = 128, LOG_BYTES = 2048 };

/* Some compilers print their warnings, and the library must stay silent. */
static const char build_options[] = "-w";

struct PxClProgram {
    PxClProgram *next;
    PxClDevice *device;
    uint64_t key; /* 0 once it must not be found again */
    cl_program program;
    uint32_t users;
    bool from_disk, trusted;
    const char *refusal; /* NULL while it is usable */
    cl_int failure;      /* the driver's code, where that says more than the refusal */
    char *log;
    /* Making a kernel can cost as much as a build, so released ones are kept. */
    cl_kernel spare[SPARE_KERNELS];
    uint32_t spare_count;
};

static _Thread_local char latest_log[LOG_BYTES];

const char *pxl_opencl_build_log(void) {
    return latest_log;
}

void px_cl_set_build_log(const char *log) {
    *(char *)mempcpy(latest_log, log, strnlen(log, sizeof latest_log - 1)) = '\0';
}

static void release_objects(PxClProgram *program) {
    while (program->spare_count > 0)
        px_cl.ReleaseKernel(program->spare[--program->spare_count]);
    if (program->program)
        px_cl.ReleaseProgram(program->program);
    program->program = NULL;
}

/* The list has the most recently used first. */
static void keep_idle_programs(PxClDevice *device, uint32_t count) {
    for (PxClProgram **link = &device->programs; *link;) {
        PxClProgram *program = *link;
        if (program->users > 0 || count > 0) {
            count -= program->users == 0;
            link = &program->next;
            continue;
        }
        *link = program->next;
        release_objects(program);
        free(program->log);
        free(program);
    }
}

void px_cl_drop_programs(PxClDevice *device) {
    keep_idle_programs(device, 0);
}

static void keep_log(PxClProgram *program) {
    cl_device_id id = program->device->id;
    size_t bytes = 0;
    px_cl.GetProgramBuildInfo(program->program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    free(program->log);
    program->log = calloc(1, bytes + 1);
    if (program->log)
        px_cl.GetProgramBuildInfo(program->program, id, CL_PROGRAM_BUILD_LOG, bytes, program->log,
                                  NULL);
}

/* `code` is that of making the program. A kernel that is too large may build well and fail only
 * when it is created. */
static void build(PxClProgram *program, const char *name, cl_int code) {
    program->refusal = "the compiler refuses it";
    program->failure = code;
    if (!program->program)
        return;
    code = px_cl.BuildProgram(program->program, 1, &program->device->id, build_options, NULL, NULL);
    program->failure = code == CL_BUILD_PROGRAM_FAILURE ? CL_SUCCESS : code;
    if (code == CL_SUCCESS) {
        program->spare[0] = px_cl.CreateKernel(program->program, name, &code);
        if (code == CL_OUT_OF_RESOURCES)
            program->refusal = "it is too large for the device";
        else
            program->failure = code;
    }
    if (code == CL_SUCCESS) {
        program->spare_count = 1;
        program->refusal = NULL;
        return;
    }
    keep_log(program);
    release_objects(program);
}

static void load_or_build(PxClProgram *program, const char *source, const char *name) {
    PxClDevice *device = program->device;
    cl_int code = CL_SUCCESS;
    size_t bytes = 0;
    uint8_t *binary = px_cl_cache_load(program->key, &bytes);
    if (binary) {
        program->program = px_cl.CreateProgramWithBinary(device->context, 1, &device->id, &bytes,
                                                         (const uint8_t *[]){binary}, NULL, &code);
        build(program, name, code);
        free(binary);
        program->from_disk = !program->refusal;
        if (program->from_disk)
            return;
        if (program->failure != CL_OUT_OF_HOST_MEMORY)
            px_cl_cache_remove(program->key);
    }
    program->program = px_cl.CreateProgramWithSource(device->context, 1, &source, NULL, &code);
    build(program, name, code);
    if (program->failure == CL_OUT_OF_HOST_MEMORY)
        program->key = 0;
}

static PxClProgram *find_program(PxClDevice *device, const char *source, const char *name) {
    const uint64_t key =
        px_hash(px_hash(device->info.identity, build_options, sizeof build_options), source,
                strlen(source));
    PxClProgram **link = &device->programs;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    PxClProgram *program = *link;
    if (program) {
        *link = program->next;
    } else {
        keep_idle_programs(device, IDLE_PROGRAMS);
        program = calloc(1, sizeof *program);
        if (!program)
            return NULL;
        program->device = device;
        program->key = key;
        load_or_build(program, source, name);
    }
    program->next = device->programs;
    device->programs = program;
    return program;
}

static uint32_t group_info(const PxClKernel *kernel, cl_kernel_work_group_info what) {
    size_t value = 1;
    px_cl.GetKernelWorkGroupInfo(kernel->kernel, kernel->program->device->id, what, sizeof value,
                                 &value, NULL);
    return (uint32_t)PX_MAX(value, 1U);
}

static pxl_status take_kernel(PxClProgram *program, const char *name, PxClKernel *kernel) {
    if (program->refusal) {
        px_cl_set_build_log(program->log ? program->log : "");
        if (px_cl_check(program->failure, "a build") != PXL_OK)
            return PXL_ERROR_UNAVAILABLE;
        return px_fail(PXL_ERROR_UNAVAILABLE, "OpenCL kernel %s: %s", name, program->refusal);
    }
    cl_int code = CL_SUCCESS;
    cl_kernel taken = program->spare_count > 0 ? program->spare[--program->spare_count]
                                               : px_cl.CreateKernel(program->program, name, &code);
    PX_CL_TRY(code, "creating a kernel");
    program->users++;
    *kernel = (PxClKernel){program, taken};
    kernel->max_group = group_info(kernel, CL_KERNEL_WORK_GROUP_SIZE);
    kernel->group_multiple = group_info(kernel, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    return PXL_OK;
}

pxl_status px_cl_kernel_acquire(PxClDevice *device, const char *source, const char *name,
                                PxClKernel *kernel) {
    px_cl_lock(&device->program_lock);
    PxClProgram *program = find_program(device, source, name);
    const pxl_status status =
        program ? take_kernel(program, name, kernel) : (pxl_status)px_out_of_memory();
    pthread_mutex_unlock(&device->program_lock);
    return status;
}

void px_cl_kernel_release(PxClKernel *kernel) {
    PxClProgram *program = kernel->program;
    if (!program)
        return;
    pthread_mutex_t *lock = &program->device->program_lock;
    px_cl_lock(lock);
    if (program->spare_count < SPARE_KERNELS)
        program->spare[program->spare_count++] = kernel->kernel;
    else
        px_cl.ReleaseKernel(kernel->kernel);
    program->users--;
    pthread_mutex_unlock(lock);
    *kernel = (PxClKernel){0};
}

bool px_cl_program_is_trusted(const PxClProgram *program) {
    px_cl_lock(&program->device->program_lock);
    const bool trusted = program->trusted;
    pthread_mutex_unlock(&program->device->program_lock);
    return trusted;
}

/* The cache only saves time, so nothing here is an error. */
static void save(const PxClProgram *program) {
    size_t bytes = 0;
    if (!px_cl_cache_is_writable() ||
        px_cl.GetProgramInfo(program->program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes,
                             NULL) != CL_SUCCESS)
        return;
    uint8_t *binary = bytes > 0 ? malloc(bytes) : NULL;
    if (binary && px_cl.GetProgramInfo(program->program, CL_PROGRAM_BINARIES, sizeof binary,
                                       (void *)&binary, NULL) == CL_SUCCESS)
        px_cl_cache_store(program->key, binary, bytes);
    free(binary);
}

void px_cl_program_trust(PxClProgram *program) {
    px_cl_lock(&program->device->program_lock);
    if (!program->trusted && !program->from_disk)
        save(program);
    program->trusted = true;
    pthread_mutex_unlock(&program->device->program_lock);
}

bool px_cl_program_discard_binary(PxClProgram *program) {
    px_cl_lock(&program->device->program_lock);
    const bool from_disk = program->from_disk;
    if (from_disk) {
        px_cl_cache_remove(program->key);
        program->key = 0;
    }
    pthread_mutex_unlock(&program->device->program_lock);
    return from_disk;
}

void px_cl_program_reject(PxClProgram *program) {
    px_cl_lock(&program->device->program_lock);
    program->refusal = "it gives wrong pixels";
    pthread_mutex_unlock(&program->device->program_lock);
}
