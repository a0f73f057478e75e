#include "cli/job_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"

static int read_words(const char *path, FILE *file, uint8_t *data, JobWords *job) {
    const size_t bytes = file && data ? fread(data, 1, MAX_JOB_FILE_BYTES + 1, file) : 0;
    if (!file || !data || ferror(file))
        return fail(EXIT_FAILED, "%s: %s", path, strerror(errno));
    if (bytes > MAX_JOB_FILE_BYTES)
        return fail(EXIT_USAGE, "%s is past the limit of %d KiB for a job file", path,
                    MAX_JOB_FILE_BYTES >> 10);
    const char *problem = job_words_split(data, bytes, job);
    return problem ? fail(EXIT_USAGE, "%s, line %u: %s", path, job->line, problem) : EXIT_DONE;
}

int job_file_read(const char *path, JobWords *job) {
    uint8_t *data = malloc(MAX_JOB_FILE_BYTES + 1);
    FILE *file = fopen(path, "rbe");
    const int status = read_words(path, file, data, job);
    if (file)
        (void)fclose(file);
    free(data);
    return status;
}
