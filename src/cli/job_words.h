/* The text of a job file, split into words as a shell would, but with nothing expanded. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MAX_JOB_FILE_BYTES = 256 << 10 };

typedef struct JobWords {
    char **words;    /* ends with NULL */
    uint32_t *lines; /* on which each word begins, from 1 */
    char *text;
    uint32_t line; /* of the problem, if there is one */
} JobWords;

/* Takes UTF-8, or UTF-16 with its byte order mark. Returns what is wrong, or NULL. The words must
 * be freed in either case. */
const char *job_words_split(const uint8_t *data, size_t bytes, JobWords *job);
void job_words_free(JobWords *job);
