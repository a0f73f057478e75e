/* The commands. Each returns the exit status, having said what went wrong. */
#pragma once

#include <stdio.h>

#include "cli/arguments.h"

typedef enum Takes {
    TAKES_NOTHING,
    TAKES_WORD,
    TAKES_INPUT,
    TAKES_TWO_INPUTS,
    TAKES_JOB_OR_NOTHING,
    TAKES_JOB,
} Takes;

typedef struct Command {
    const char *name, *arguments, *summary;
    const char *examples; /* lines, each without "pixlane NAME " */
    Takes takes;
    int (*run)(const Arguments *args);
} Command;

extern const Command commands[];
extern const size_t command_count;

int command_run(const Arguments *args);
int command_plan(const Arguments *args);
int command_tune(const Arguments *args);
int command_bench(const Arguments *args);
int command_probe(const Arguments *args);
int command_info(const Arguments *args);
int command_compare(const Arguments *args);
int command_list(const Arguments *args);
int command_selftest(const Arguments *args);

/* Of one command, or of all if `command` is NULL. */
void print_help(FILE *file, const Command *command);
void print_version(const Arguments *args);
