/* The commands. Each returns the exit status, having said what went wrong. */
#pragma once

#include <stdio.h>

#include "cli/job.h"

typedef enum Takes {
    TAKES_NOTHING,
    TAKES_WORD,
    TAKES_INPUT,
    TAKES_JOB_OR_NOTHING,
    TAKES_JOB,
} Takes;

typedef struct Command {
    const char *name, *arguments, *summary;
    const char *examples; /* lines, each without "pixlane NAME " */
    Takes takes;
    int (*run)(const Job *job);
} Command;

extern const Command commands[];
extern const size_t command_count;

int command_run(const Job *job);
int command_plan(const Job *job);
int command_tune(const Job *job);
int command_bench(const Job *job);
int command_probe(const Job *job);
int command_info(const Job *job);
int command_list(const Job *job);
int command_selftest(const Job *job);

/* Whether a signal has asked `run` to end. */
bool stop_requested(void);

/* Of one command, or of all if `command` is NULL. */
void print_help(FILE *file, const Command *command);
void print_version(const Job *job);
