/* What the program says on standard error, one line at a time, and its exit statuses.
 * Any thread may speak. Control characters in a message become '?'. */
#pragma once

#include <stdio.h>

#include "pixlane.h"

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_UNAVAILABLE = 3 };
enum { MESSAGE_BYTES = 2048 };

/* Returns from a function that yields an exit status, unless `call` yields EXIT_DONE. */
#define TRY(call)                 \
    do {                          \
        const int tried = (call); \
        if (tried != EXIT_DONE)   \
            return tried;         \
    } while (0)

void message_set_quiet(bool quiet);
/* The calling thread's messages begin with this file and line, until the line is 0 again. */
void message_set_place(const char *file, uint32_t line);

/* Said at every level. */
void say_error(const char *format, ...) PRINTF_LIKE(1, 2);
/* Said unless --quiet. */
void say_note(const char *format, ...) PRINTF_LIKE(1, 2);
/* Overwrites the previous progress line. Only a terminal gets it; any message wipes it. */
void say_progress(const char *format, ...) PRINTF_LIKE(1, 2);
void wipe_progress(void);

/* For a report: a user's or a driver's text, with `stand_in` for each control character. */
void print_text(FILE *file, const char *text, char stand_in);

/* Says an error and yields `exit_status`. A macro, so that analysers see what is returned. */
#define fail(exit_status, ...) (say_error(__VA_ARGS__), (exit_status))
#define fail_memory() fail(EXIT_FAILED, "out of memory")

int exit_status_of(pxl_status status);
/* EXIT_DONE for PXL_OK. Otherwise says pxl_reason(), after "WHERE: " unless `where` is NULL. */
int check(pxl_status status, const char *where);

/* Refuses `typed` as an unknown `kind` of thing, with the nearest name or else `otherwise`. */
int fail_unknown(const char *kind, const char *typed, const char *const *names, size_t count,
                 const char *otherwise);
