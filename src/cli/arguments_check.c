/* What is wrong with a job whatever its input holds. */
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/arguments.h"
#include "cli/message.h"

bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ||
           strcmp(path, "/dev/fd/1") == 0;
}

static bool same_node(const char *a, const char *b, mode_t type) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && (first.st_mode & S_IFMT) == type &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Returns the path's last part, and gives its folder. */
static const char *split_path(const char *path, char folder[PATH_MAX]) {
    const char *slash = strrchr(path, '/');
    const char *base = slash ? slash + 1 : path;
    (void)snprintf(folder, PATH_MAX, "%.*s.", (int)(base - path), path);
    return base;
}

/* However they are spelled, and also if the file is yet to be made. `a` may be a glob. */
static bool same_file(const char *a, const char *b, bool glob) {
    char folder_a[PATH_MAX], folder_b[PATH_MAX];
    const char *base_a = split_path(a, folder_a), *base_b = split_path(b, folder_b);
    const bool same_base = strcmp(base_a, base_b) == 0 || (glob && fnmatch(base_a, base_b, 0) == 0);
    return strcmp(a, b) == 0 || same_node(a, b, S_IFREG) ||
           (glob && fnmatch(a, b, FNM_PATHNAME) == 0) ||
           (same_base && same_node(folder_a, folder_b, S_IFDIR));
}

static const char *path_of_output(const char *name) {
    return is_standard_output(name) ? "/dev/stdout" : name;
}

/* Refuses a path that one of the first `count` outputs has too. */
static int check_written_once(const Arguments *args, const char *path, uint32_t count) {
    if (!path || strcmp(path, "null:") == 0 || strcmp(path, "/dev/null") == 0)
        return EXIT_DONE;
    for (uint32_t i = 0; i < count; i++)
        if (args->outputs[i].path &&
            same_file(path_of_output(path), path_of_output(args->outputs[i].path), false))
            return fail(EXIT_USAGE, "%s would be written twice; give each its own name",
                        is_standard_output(path) ? "standard output" : path);
    return EXIT_DONE;
}

static int check_log(const Arguments *args) {
    TRY(check_written_once(args, args->log, args->output_count));
    for (uint32_t i = 0; args->log && i < args->inputs.count; i++) {
        const char *input = args->inputs.items[i];
        const bool piped = strcmp(input, "-") == 0;
        if (same_file(piped ? "/dev/stdin" : input, path_of_output(args->log), !piped))
            return fail(EXIT_USAGE, "%s: the log would overwrite an input; give it another name",
                        args->log);
    }
    return EXIT_DONE;
}

static int check_output(const Arguments *args, uint32_t index) {
    const OutputArguments *output = &args->outputs[index];
    uint64_t number = 0;
    TRY(check_written_once(args, output->path, index));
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
        TRY(check_output(args, i));
    TRY(check_log(args));
    return check_backend(args);
}
