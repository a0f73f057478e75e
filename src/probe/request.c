#include "probe/request.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/maths.h"

enum { MAX_OPTIONS_BYTES = 4096 };

static pxl_status check_global_size(const uint32_t global[3]) {
    if (global[0] == 0 || (global[1] == 0 && global[2] > 0))
        return px_fail(PXL_ERROR_USAGE, "a global size is one to three numbers from 1 up");
    if ((double)global[0] * PX_MAX(global[1], 1U) * PX_MAX(global[2], 1U) > PXL_MAX_KERNEL_ITEMS)
        return px_fail(PXL_ERROR_LIMIT, "the global size is past the limit of %d work-items",
                       PXL_MAX_KERNEL_ITEMS);
    return PXL_OK;
}

/* Reads at most `*bytes` into new memory, with a zero after them, and says how many there were. */
static pxl_status read_file(PxArena *memory, const char *path, char **data, size_t *bytes) {
    *data = px_arena_pixels(memory, 1, *bytes + 1);
    if (!*data)
        return px_out_of_memory();
    FILE *file = fopen(path, "rbe");
    if (!file)
        return px_fail(PXL_ERROR_IO, "%s: %s", path, strerror(errno));
    *bytes = fread(*data, 1, *bytes, file);
    (*data)[*bytes] = '\0';
    const int error = ferror(file) ? errno : 0;
    (void)fclose(file);
    return error ? px_fail(PXL_ERROR_IO, "%s: %s", path, strerror(error)) : PXL_OK;
}

static pxl_status load_source(PxKernelRequest *request, const pxl_kernel *kernel) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *where = kernel->path ? kernel->path : "the source", *text = kernel->source;
    size_t bytes = PXL_MAX_KERNEL_SOURCE_BYTES + 1;
    if (text) {
        bytes = strnlen(text, bytes);
    } else {
        char *read = NULL;
        PX_TRY(read_file(&request->memory, kernel->path, &read, &bytes));
        text = read;
    }
    if (bytes > PXL_MAX_KERNEL_SOURCE_BYTES)
        return px_fail(PXL_ERROR_LIMIT, "%s is past the limit of %d KiB", where,
                       PXL_MAX_KERNEL_SOURCE_BYTES >> 10);
    if (strlen(text) < bytes)
        return px_fail(PXL_ERROR_DATA, "%s has zero bytes in it; save the source as UTF-8 text",
                       where);
    /* Not every compiler skips the mark. */
    request->source = text + (strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0);
    return *request->source ? PXL_OK : px_fail(PXL_ERROR_DATA, "%s is empty", where);
}

/* The compiler gets text, so it must be told where the file's neighbours are. Drivers differ on
 * quoting, so a folder that would need it is left to the user's own options. */
static pxl_status compose_options(PxKernelRequest *request, const pxl_kernel *kernel) {
    const char *given = kernel->build_options ? kernel->build_options : "";
    if (strnlen(given, MAX_OPTIONS_BYTES + 1) > MAX_OPTIONS_BYTES)
        return px_fail(PXL_ERROR_LIMIT, "the build options are past the limit of %d bytes",
                       MAX_OPTIONS_BYTES);
    request->build_options = given;
    if (!kernel->path || !strstr(request->source, "include"))
        return PXL_OK;
    const char *slash = strrchr(kernel->path, '/'), *folder = slash ? kernel->path : ".";
    const size_t length = slash ? PX_MAX((size_t)(slash - folder), 1U) : 1;
    if (strcspn(folder, " \t\r\n\"'\\") < length)
        return PXL_OK;
    const size_t bytes = strlen(given) + sizeof " -I ./" + length;
    char *options = PX_NEW(&request->memory, char, bytes);
    if (!options)
        return px_out_of_memory();
    (void)snprintf(options, bytes, "%s%s-I %s%.*s", given, *given ? " " : "",
                   *folder == '-' ? "./" : "", (int)length, folder);
    request->build_options = options;
    return PXL_OK;
}

static pxl_status load_argument(PxArena *memory, const char *text, PxArgument *argument) {
    PX_TRY(px_parse_argument(text ? text : "", argument));
    if (!argument->path)
        return PXL_OK;
    struct stat file;
    if (stat(argument->path, &file) != 0)
        return px_fail(PXL_ERROR_IO, "%s", strerror(errno));
    if (!S_ISREG(file.st_mode))
        return px_fail(PXL_ERROR_IO, "it is not a regular file");
    if (file.st_size > PXL_MAX_KERNEL_BUFFER_BYTES)
        return px_fail(PXL_ERROR_LIMIT, "it is past the limit of %d MiB",
                       PXL_MAX_KERNEL_BUFFER_BYTES >> 20);
    char *data = NULL;
    argument->bytes = (size_t)file.st_size;
    PX_TRY(read_file(memory, argument->path, &data, &argument->bytes));
    argument->data = (const uint8_t *)data;
    return argument->bytes > 0 ? PXL_OK : px_fail(PXL_ERROR_DATA, "the file is empty");
}

pxl_status px_kernel_request_open(PxKernelRequest *request, const pxl_kernel *kernel) {
    *request = (PxKernelRequest){.name = kernel->name, .pad = kernel->pad};
    PX_TRY(px_check_reserved(kernel, pxl_kernel));
    if (!kernel->source && !kernel->path)
        return px_fail(PXL_ERROR_USAGE, "a kernel needs its source or a path");
    PX_TRY(check_global_size(kernel->global_size));
    memcpy(request->global, kernel->global_size, sizeof request->global);
    if (kernel->argument_count > PXL_MAX_KERNEL_ARGUMENTS)
        return px_fail(PXL_ERROR_LIMIT, "%u arguments are past the limit of %d",
                       kernel->argument_count, PXL_MAX_KERNEL_ARGUMENTS);
    PxArguments *arguments = &request->arguments;
    arguments->count = kernel->argument_count;
    for (uint32_t i = 0; i < arguments->count; i++) {
        const pxl_status status =
            load_argument(&request->memory, kernel->arguments[i], &arguments->argument[i]);
        if (status != PXL_OK)
            return px_blame_argument(status, arguments, i);
    }
    PX_TRY(load_source(request, kernel));
    return compose_options(request, kernel);
}

void px_kernel_request_close(PxKernelRequest *request) {
    px_arena_free(&request->memory);
}
