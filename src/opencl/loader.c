/* Finds an OpenCL library at run time, so that one program starts with or without it. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/maths.h"
#include "opencl/api.h"
#include "opencl/device.h"

#define VIVANTE_DEVICE "/dev/galcore"

PxClApi px_cl;

static atomic_bool attempted;
static pxl_status load_status;
static char load_reason[PX_REASON_BYTES];
static const void *vivante_code;

/* Vivante's library ends the process if it cannot open its device, so that is checked first. Its
 * old releases also need libGAL to be loaded already. */
static pxl_status prepare_vivante(void) {
    const int denied = access(VIVANTE_DEVICE, R_OK | W_OK) == 0 ? 0 : errno;
    void *gal = denied && denied != ENOENT ? NULL : dlopen("libGAL.so", RTLD_LAZY | RTLD_GLOBAL);
    if (denied && (gal || denied != ENOENT))
        return px_fail(PXL_ERROR_UNAVAILABLE,
                       "OpenCL: " VIVANTE_DEVICE ": %s; load the galcore module and give this "
                       "user access to it",
                       strerror(denied));
    vivante_code = gal ? dlsym(gal, "gcoOS_Construct") : NULL;
    return PXL_OK;
}

/* A library that has been called stays loaded: drivers start threads and register exit handlers. */
static pxl_status use_library(void *library, const char *name) {
#define NAME_OF(call) "cl" #call "\0"
    const char *call = PX_CL_EACH_CALL(NAME_OF);
    for (char *member = (char *)&px_cl; *call; call += strlen(call) + 1, member += sizeof(void *)) {
        void *address = dlsym(library, call);
        if (!address)
            return px_fail(PXL_ERROR_UNAVAILABLE, "OpenCL: %s lacks %s; version 1.1 is needed",
                           name, call);
        memcpy(member, (const void *)&address, sizeof address);
    }
    cl_uint platforms = 0;
    const cl_int code = px_cl.GetPlatformIDs(0, NULL, &platforms);
    if (code != CL_SUCCESS || platforms == 0)
        return px_fail(PXL_ERROR_UNAVAILABLE,
                       "OpenCL: %s finds no platform (%d); install the GPU's OpenCL driver", name,
                       code);
    return PXL_OK;
}

static pxl_status find_library(void) {
    static const char *const names[] = {"libOpenCL.so.1", "libOpenCL.so", "libOpenCL.so.3",
                                        "libVivanteOpenCL.so"};
    PX_TRY(prepare_vivante());
    const char *named = secure_getenv("PIXLANE_OPENCL_LIBRARY");
    if (named && *named) {
        void *library = dlopen(named, RTLD_NOW);
        if (library)
            return use_library(library, named);
        return px_fail(PXL_ERROR_UNAVAILABLE, "OpenCL: %s; check PIXLANE_OPENCL_LIBRARY",
                       dlerror());
    }
    px_set_reason("OpenCL: no library was found; install the ICD loader (libOpenCL.so.1) and the "
                  "GPU's driver");
    void *previous = NULL;
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        void *library = dlopen(names[i], RTLD_NOW);
        if (!library || library == previous)
            continue;
        if (use_library(library, names[i]) == PXL_OK)
            return PXL_OK;
        previous = library;
    }
    return PXL_ERROR_UNAVAILABLE;
}

static void load(void) {
    attempted = true;
    load_status = find_library();
    (void)snprintf(load_reason, sizeof load_reason, "%s", pxl_reason());
}

pxl_status px_cl_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return load_status == PXL_OK ? PXL_OK : px_fail(load_status, "%s", load_reason);
}

bool px_cl_is_loaded(void) {
    return attempted;
}

uint64_t px_cl_hash_driver(uint64_t hash, cl_platform_id platform) {
    const void *addresses[] = {NULL, platform, vivante_code};
    memcpy((void *)addresses, (const void *)&px_cl.GetPlatformIDs, sizeof addresses[0]);
    for (size_t i = 0; i < PX_COUNT(addresses); i++) {
        Dl_info owner;
        struct stat file;
        if (addresses[i] && dladdr(addresses[i], &owner) && stat(owner.dli_fname, &file) == 0)
            hash =
                px_hash(hash, (const int64_t[]){file.st_size, file.st_mtime}, 2 * sizeof(int64_t));
    }
    return hash;
}
