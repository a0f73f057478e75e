/* The memory of a public report: its struct, and all that it points to. */
#pragma once

#include "base/arena.h"
#include "base/status.h"

typedef struct PxReport {
    PxArena arena;
    bool out_of_memory;
} PxReport;

/* Zeroed. These remember running out of memory, and then give NULL. */
void *px_report_array(PxReport *report, uint64_t count, size_t size);
const char *px_report_text(PxReport *report, const char *text);
/* The same, but NULL for an empty text. */
const char *px_report_failure(PxReport *report, const char *text);

/* Copies the finished struct in, and gives the copy. NULL if memory has run out at any time. */
void *px_report_finish(PxReport *report, const void *head, size_t bytes);
/* Takes what px_report_finish gave, or NULL. */
void px_report_free(void *head);
