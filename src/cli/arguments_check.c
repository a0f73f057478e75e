/* What is wrong with a job whatever its input holds. */
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "cli/arguments.h"
#include "cli/message.h"

bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ||
           strcmp(path, "/dev/fd/1") == 0;
}

/* The library checks the files that exist. A new log would be an input of the next run. */
static int check_log(const Arguments *args) {
    for (uint32_t i = 0; args->log && !is_standard_output(args->log) && i < args->inputs.count; i++)
        if (fnmatch(args->inputs.items[i], args->log, FNM_PATHNAME) == 0)
            return fail(EXIT_USAGE, "%s: the log would overwrite an input; give it another name",
                        args->log);
    return EXIT_DONE;
}

static int check_output(const OutputArguments *output) {
    uint64_t number = 0;
    if (output->start_number && strcasecmp(output->start_number, "next") != 0 &&
        !parse_whole(output->start_number, 0, INT64_MAX, &number))
        return fail(EXIT_USAGE, "--start-number takes a whole number or next, not '%s'",
                    output->start_number);
    return EXIT_DONE;
}

static int check_backend(const Arguments *args) {
    const pxl_backend backend = args->backend;
    if (backend == PXL_BACKEND_OPENCL || backend == PXL_BACKEND_AUTO)
        return EXIT_DONE;
    if (!pxl_cpu_supports(backend))
        return fail(EXIT_UNAVAILABLE,
                    "the %s back end cannot run on this machine; --backend cpu takes the best that "
                    "can",
                    pxl_backend_name(backend));
    if (args->local_size.width || args->transfer)
        return fail(EXIT_USAGE, "%s applies to OpenCL, not to --backend %s",
                    args->transfer ? "--transfer" : "--local-size", pxl_backend_name(backend));
    return EXIT_DONE;
}

int arguments_check(const Arguments *args) {
    if (args->inputs.count == 0)
        return fail(EXIT_USAGE, "%s needs an input; add -i FILE, or try -i test:bars",
                    args->command);
    for (uint32_t i = 0; i < args->output_count; i++)
        TRY(check_output(&args->outputs[i]));
    TRY(check_log(args));
    return check_backend(args);
}

int arguments_check_run(const Arguments *args) {
    if (!args->outputs[0].path)
        return fail(EXIT_USAGE, "run needs an output; add -o FILE, or -o null: to discard frames");
    if (args->log && args->events && strcmp(args->log, args->events) == 0 &&
        !is_standard_output(args->log))
        return fail(EXIT_USAGE, "%s: --log and --events need a file each", args->log);
    return EXIT_DONE;
}
