/* Any bytes as a job file. Words that are accepted must come back when they are quoted again. */
#include <stdio.h>

#include "cli/job_words.c" // NOLINT(bugprone-suspicious-include): it is not in the library

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static void check_round_trip(const JobWords *job) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *file = open_memstream(&text, &bytes);
    for (char **word = job->words; *word; word++) {
        (void)fputs(" '", file);
        for (const char *at = *word; *at != '\0'; at++)
            (void)(*at == '\'' ? fputs("'\\''", file) : fputc(*at, file));
        (void)fputc('\'', file);
    }
    (void)fclose(file);
    JobWords again;
    if (job_words_split((const uint8_t *)text, bytes, &again))
        abort();
    for (size_t i = 0; job->words[i] || again.words[i]; i++)
        if (!job->words[i] || !again.words[i] || strcmp(job->words[i], again.words[i]) != 0)
            abort();
    job_words_free(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    JobWords job;
    if (!job_words_split(data, bytes, &job))
        check_round_trip(&job);
    if (job.line == 0 || job.line > bytes + 1)
        abort();
    job_words_free(&job);
    return 0;
}
