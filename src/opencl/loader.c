/* Finds an OpenCL library at run time, so that one program starts with or without it. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/maths.h"
#include "opencl/calls.h"
#include "opencl/device.h"
#include "opencl/watch.h"

#define VIVANTE_DEVICE "/dev/galcore"

static const char *const usual_names[] = {"libOpenCL.so.1", "libOpenCL.so", "libOpenCL.so.3",
                                          "libVivanteOpenCL.so"};

static _Atomic pid_t attempted_by;
static pxl_status load_status;
static char load_reason[PX_REASON_BYTES];
static const void *vivante_code;

/* A library's constructors are the driver's code too. */
static void *open_library(const char *name, int flags) {
    px_cl_enter(PX_CL_IN_CALL);
    void *library = dlopen(name, flags);
    px_cl_leave();
    return library;
}

/* Decided without loading it. A file of Vivante's names libGAL or its functions. A bare name could
 * be any file, and the usual ones are Vivante's wherever that is installed. */
static bool may_be_vivantes(const char *name) {
    if (!strchr(name, '/')) {
        bool usual = strcasestr(name, "Vivante") != NULL;
        for (size_t i = 0; i < PX_COUNT(usual_names); i++)
            usual |= strncmp(name, usual_names[i], strlen(usual_names[i])) == 0;
        return usual;
    }
    const int file = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat facts;
    const size_t bytes = fstat(file, &facts) == 0 ? (size_t)facts.st_size : 0;
    void *data = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (data == MAP_FAILED)
        return bytes > 0;
    const bool found = memmem(data, bytes, "libGAL.so", 9) || memmem(data, bytes, "gcoOS_", 6);
    munmap(data, bytes);
    return found;
}

/* Vivante's library ends the process if it cannot open its device, so that is checked first. Its
 * old releases also need libGAL to be loaded already. */
static pxl_status prepare_vivante(const char *named) {
    const int denied = access(VIVANTE_DEVICE, R_OK | W_OK) == 0 ? 0 : errno;
    if (denied && named && !may_be_vivantes(named))
        return PXL_OK;
    void *gal =
        denied && denied != ENOENT ? NULL : open_library("libGAL.so", RTLD_LAZY | RTLD_GLOBAL);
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
    for (char *member = (char *)&px_cl_driver; *call;
         call += strlen(call) + 1, member += sizeof(void *)) {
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
    const char *named = secure_getenv("PIXLANE_OPENCL_LIBRARY");
    named = named && *named ? named : NULL;
    PX_TRY(prepare_vivante(named));
    if (named) {
        void *library = open_library(named, RTLD_NOW);
        if (library)
            return use_library(library, named);
        return px_fail(PXL_ERROR_UNAVAILABLE, "OpenCL: %s; check PIXLANE_OPENCL_LIBRARY",
                       dlerror());
    }
    px_set_reason("OpenCL: no library was found; install the ICD loader (libOpenCL.so.1) and the "
                  "GPU's driver");
    void *previous = NULL;
    for (size_t i = 0; i < PX_COUNT(usual_names); i++) {
        void *library = open_library(usual_names[i], RTLD_NOW);
        if (!library || library == previous)
            continue;
        if (use_library(library, usual_names[i]) == PXL_OK)
            return PXL_OK;
        previous = library;
    }
    return PXL_ERROR_UNAVAILABLE;
}

static void load(void) {
    attempted_by = getpid();
    load_status = find_library();
    (void)snprintf(load_reason, sizeof load_reason, "%s", pxl_reason());
}

pxl_status px_cl_load(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    PX_TRY(px_cl_check_alive());
    /* The driver's threads stayed in the parent, so a call would wait for them for ever. */
    const pid_t first = attempted_by;
    if (first != 0 && first != getpid() && load_status == PXL_OK)
        return px_fail(PXL_ERROR_UNAVAILABLE,
                       "OpenCL: the driver was loaded before this process forked, and cannot work "
                       "in it; start the process afresh");
    px_cl_lock(&lock);
    if (!attempted_by)
        load();
    pthread_mutex_unlock(&lock);
    return load_status == PXL_OK ? PXL_OK : px_fail(load_status, "%s", load_reason);
}

bool px_cl_is_loaded(void) {
    return attempted_by != 0;
}

uint64_t px_cl_hash_driver(uint64_t hash, cl_platform_id platform) {
    const void *addresses[] = {NULL, platform, vivante_code};
    memcpy((void *)addresses, (const void *)&px_cl_driver.GetPlatformIDs, sizeof addresses[0]);
    for (size_t i = 0; i < PX_COUNT(addresses); i++) {
        Dl_info owner;
        struct stat file;
        if (addresses[i] && dladdr(addresses[i], &owner) && stat(owner.dli_fname, &file) == 0)
            hash =
                px_hash(hash, (const int64_t[]){file.st_size, file.st_mtime}, 2 * sizeof(int64_t));
    }
    return hash;
}
