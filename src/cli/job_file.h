#pragma once

#include "cli/job_words.h"

/* Returns an exit status, having said what is wrong. The words must be freed in either case. */
int job_file_read(const char *path, JobWords *job);
