#include "io/read/named_file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/status.h"
#include "io/path.h"
#include "io/read/source.h"

/* Merely opening a device can start it, so this comes first. */
static pxl_status check_regular(const char *path, struct stat *facts) {
    if (stat(path, facts) != 0)
        return px_fail(PXL_ERROR_IO, "%s: %s", path, strerror(errno));
    if (!S_ISREG(facts->st_mode))
        return px_fail(PXL_ERROR_LIMIT, "%s is a %s; stages read only regular files", path,
                       S_ISDIR(facts->st_mode) ? "folder" : "pipe, socket or device");
    return PXL_OK;
}

pxl_status px_read_named_bytes(const char *path, size_t most_bytes, void **data, size_t *bytes) {
    struct stat facts;
    PX_TRY(check_regular(path, &facts));
    if ((uint64_t)facts.st_size > most_bytes)
        return px_too_many_bytes(path, most_bytes);
    if (!(*data = calloc(1, (size_t)facts.st_size + 1)))
        return px_out_of_memory();
    FILE *file = fopen(path, "rbe");
    if (!file)
        return errno == ENOMEM ? px_out_of_memory()
                               : px_fail(PXL_ERROR_IO, "%s: %s", path, strerror(errno));
    *bytes = fread(*data, 1, (size_t)facts.st_size, file);
    const int error = ferror(file) ? errno : 0;
    (void)fclose(file);
    return error ? px_fail(PXL_ERROR_IO, "%s: %s", path, strerror(error)) : PXL_OK;
}

/* The input options do not reach a stage's file, so they are no remedy for it. */
static pxl_status without_raw_advice(pxl_status status) {
    const char *advice = status != PXL_OK ? strstr(pxl_reason(), PX_RAW_ADVICE) : NULL;
    return advice ? px_fail(status, "%.*s", (int)(advice - pxl_reason()), pxl_reason()) : status;
}

pxl_status px_read_named_still(const char *path, uint64_t max_pixels, pxl_source **source,
                               pxl_frame *still) {
    struct stat facts;
    PX_TRY(check_regular(path, &facts));
    char plain[PATH_MAX + 2];
    const bool special = strcmp(path, "-") == 0 || px_starts_with(path, "test:");
    (void)snprintf(plain, sizeof plain, "%s%s", special ? "./" : "", path);
    const pxl_source_options options = {.max_pixels = max_pixels};
    pxl_status status = pxl_source_open(plain, &options, source);
    if (status == PXL_OK)
        status = pxl_source_read(*source, still);
    return status == PXL_END ? pxl_source_why_empty(*source) : without_raw_advice(status);
}
