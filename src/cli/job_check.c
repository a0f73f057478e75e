/* What is wrong with a job whatever its input holds. */
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/job.h"
#include "cli/message.h"

bool has_stage(const char *stages, const char *name) {
    const size_t length = strlen(name);
    bool starts = true;
    char quote = '\0';
    for (const char *at = stages; at && *at != '\0'; at++) {
        if (quote) {
            if (*at == '\\' && at[1] != '\0')
                at++;
            else if (*at == quote)
                quote = '\0';
        } else if (!strchr(" \t\r\n", *at)) {
            if (starts && strncasecmp(at, name, length) == 0)
                return true;
            if (*at == '\'' || *at == '"')
                quote = *at;
            starts = *at == ',';
        }
    }
    return false;
}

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
static int check_written_once(const Job *job, const char *path, uint32_t count) {
    if (!path || strcmp(path, "null:") == 0 || strcmp(path, "/dev/null") == 0)
        return EXIT_DONE;
    for (uint32_t i = 0; i < count; i++)
        if (job->outputs[i].path &&
            same_file(path_of_output(path), path_of_output(job->outputs[i].path), false))
            return fail(EXIT_USAGE, "%s would be written twice; give each its own name",
                        is_standard_output(path) ? "standard output" : path);
    return EXIT_DONE;
}

static int check_log(const Job *job) {
    TRY(check_written_once(job, job->log, job->output_count));
    for (uint32_t i = 0; job->log && i < job->inputs.count; i++) {
        const char *input = job->inputs.items[i];
        const bool piped = strcmp(input, "-") == 0;
        if (same_file(piped ? "/dev/stdin" : input, path_of_output(job->log), !piped))
            return fail(EXIT_USAGE, "%s: the log would overwrite an input; give it another name",
                        job->log);
    }
    return EXIT_DONE;
}

static int check_output(const Job *job, uint32_t index, bool finds_motion) {
    const Output *output = &job->outputs[index];
    uint64_t number = 0;
    TRY(check_written_once(job, output->path, index));
    if (output->start_number && strcasecmp(output->start_number, "next") != 0 &&
        !parse_whole(output->start_number, 0, INT64_MAX, &number))
        return fail(EXIT_USAGE, "--start-number takes a whole number or next, not '%s'",
                    output->start_number);
    if (output->when == WHEN_MOTION && !finds_motion)
        return fail(EXIT_USAGE, "--when motion needs a motion stage; add one to any output, as in "
                                "-p resize=320x0,motion=20 -o null:");
    if (output->hold_s > 0 && !output->when)
        return fail(EXIT_USAGE, "--hold needs --when motion before the same -o");
    return EXIT_DONE;
}

static int check_backend(const Job *job) {
    const pxl_backend backend = job->backend;
    if (backend == PXL_BACKEND_OPENCL || backend == PXL_BACKEND_AUTO)
        return EXIT_DONE;
    if (!pxl_cpu_supports(backend))
        return fail(EXIT_UNAVAILABLE,
                    "the %s back end cannot run on this machine; --backend cpu takes the best that "
                    "can",
                    pxl_backend_name(backend));
    if (job->local_size.width || job->transfer)
        return fail(EXIT_USAGE, "%s applies to OpenCL, not to --backend %s",
                    job->transfer ? "--transfer" : "--local-size", pxl_backend_name(backend));
    return EXIT_DONE;
}

int job_check(const Job *job) {
    if (job->inputs.count == 0)
        return fail(EXIT_USAGE, "%s needs an input; add -i FILE, or try -i test:bars",
                    job->command);
    bool finds_motion = false;
    for (const Output *output = job->outputs; output < job->outputs + job->output_count; output++) {
        TRY(check(pxl_stages_check(output->stages), job->output_count > 1 ? output->path : NULL));
        finds_motion |= has_stage(output->stages, "motion");
    }
    for (uint32_t i = 0; i < job->output_count; i++)
        TRY(check_output(job, i, finds_motion));
    TRY(check_log(job));
    return check_backend(job);
}
