/* pixlane probe --kernel: its options, and its failures. */
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/probe.h"

enum { PATH_BYTES = 4096 };

int check_kernel_options(const Arguments *args) {
    const char *given = args->kernel                   ? "--kernel"
                        : args->global                 ? "--global"
                        : args->kernel_arguments.count ? "--arg"
                        : args->build_options          ? "--build-options"
                        : args->pad                    ? "--pad"
                                                       : NULL;
    if (!given)
        return EXIT_DONE;
    if (strcmp(args->command, "probe") != 0)
        return fail(EXIT_USAGE, "%s belongs to 'pixlane probe', not to %s", given, args->command);
    if (!args->kernel)
        return fail(EXIT_USAGE, "%s needs --kernel FILE.cl", given);
    if (!args->global)
        return fail(EXIT_USAGE, "--kernel needs its global size, as in --global 100x200");
    if (args->inputs.count || args->first || args->outputs[0].stages || args->outputs[0].path)
        return fail(EXIT_USAGE, "--kernel takes no job; give it data with --arg in:@FILE");
    if (args->local_size.width)
        say_note("--local-size has no effect, because the probe tries many sizes");
    return EXIT_DONE;
}

static int parse_global(const char *text, uint32_t size[3]) {
    const char *rest = text;
    for (size_t axis = 0; axis < 3; axis++) {
        char digits[32];
        const size_t length = strcspn(rest, "xX");
        uint64_t side = 0;
        if (length >= sizeof digits)
            break;
        (void)snprintf(digits, sizeof digits, "%.*s", (int)length, rest);
        if (!parse_whole(digits, 1, UINT64_MAX, &side))
            break;
        size[axis] = side > UINT32_MAX ? UINT32_MAX : (uint32_t)side;
        if (rest[length] == '\0')
            return EXIT_DONE;
        rest += length + 1;
    }
    return fail(EXIT_USAGE,
                "--global takes one to three whole numbers from 1 up, as in 100x200, not '%s'",
                text);
}

int probe_kernel(const Arguments *args, const pxl_tune_options *options,
                 pxl_probe_report **report) {
    pxl_kernel kernel = {.path = args->kernel,
                         .argument_count = args->kernel_arguments.count,
                         .arguments = args->kernel_arguments.items,
                         .build_options = args->build_options,
                         .pad = args->pad,
                         .cl_device = args->cl_device - (args->cl_device != 0)};
    TRY(parse_global(args->global, kernel.global_size));
    /* A file's own name may have a colon in it. */
    char path[PATH_BYTES];
    const char *colon = strrchr(args->kernel, ':');
    if (colon && colon - args->kernel < PATH_BYTES && !strpbrk(colon, "/.") &&
        access(args->kernel, F_OK) != 0) {
        (void)snprintf(path, sizeof path, "%.*s", (int)(colon - args->kernel), args->kernel);
        kernel.path = path;
        kernel.name = colon[1] != '\0' ? colon + 1 : NULL;
    }
    TRY(check(pxl_probe_kernel(&kernel, options, report), NULL));
    if ((*report)->failure)
        return fail(EXIT_UNAVAILABLE, "%s", (*report)->failure);
    return EXIT_DONE;
}

/* The log quotes the source, so only its line ends and tabs are trusted. */
static void print_log(const char *log) {
    for (const char *at = log; *at != '\0'; at++) {
        if (*at == '\n' || *at == '\t')
            (void)fputc(*at, stderr);
        else if (*at != '\r')
            print_text(stderr, (const char[]){*at, '\0'}, '?');
        if (at[1] == '\0' && *at != '\n')
            (void)fputc('\n', stderr);
    }
}

int say_kernel_failures(const Arguments *args, const pxl_probe_report *report) {
    int status = EXIT_DONE;
    bool ran = false;
    (void)fflush(stdout);
    for (uint32_t i = 0; i < report->device_count; i++) {
        const pxl_probed_device *device = &report->devices[i];
        const pxl_kernel_findings *kernel = device->kernel;
        if (kernel->status == PXL_OK) {
            ran = true;
        } else {
            say_error("%s on device %u: %s", args->kernel, device->index, device->job_failure);
            status = exit_status_of(kernel->status);
        }
        if (args->verbose || (kernel->status != PXL_OK && !kernel->sweep))
            print_log(kernel->build_log);
        if (args->json && kernel->output_depends_on_size)
            say_note("%s on device %u: the output changes with the local size", args->kernel,
                     device->index);
    }
    return ran ? EXIT_DONE : status;
}
