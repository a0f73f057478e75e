/* Failures: a status, and a reason kept for the calling thread. */
#pragma once

#include <stdarg.h>

#include "pixlane.h"

#define PX_PRINTF(text, first) __attribute__((format(printf, text, first)))

#define PX_TRY(call)                        \
    do {                                    \
        const pxl_status px_tried = (call); \
        if (px_tried != PXL_OK)             \
            return px_tried;                \
    } while (0)

enum { PX_REASON_BYTES = 1024 };

typedef char PxReason[PX_REASON_BYTES];

/* Formats one line for people. Control characters become '?', and what does not fit is cut. */
void px_format_line(PxReason line, const char *format, va_list arguments) PX_PRINTF(2, 0);
/* Sets the reason to such a line. An argument may be pxl_reason() itself. */
void px_set_reason(const char *format, ...) PX_PRINTF(1, 2);

/* Sets the reason and yields `status`. A macro, so that analysers see what is returned. */
#define px_fail(status, ...) (px_set_reason(__VA_ARGS__), (status))
/* Puts "where: " before the current reason. */
#define px_fail_in(status, where) px_fail(status, "%s: %s", where, pxl_reason())
/* For the start of a public function: returns a failure unless its pointers are there. */
#define PX_REQUIRE(pointers_are_set)                                              \
    do {                                                                          \
        if (!(pointers_are_set))                                                  \
            return px_fail(PXL_ERROR_USAGE, "%s: an argument is NULL", __func__); \
    } while (0)

/* Refuses a public struct whose `reserved` is not zero. It comes from a program that forgot to zero
 * it, or that was built for a later release and sets an option which this one would ignore. */
#define px_check_reserved(from, type) px_check_zero((from)->reserved, sizeof(from)->reserved, #type)
pxl_status px_check_zero(const void *reserved, size_t bytes, const char *type);

#define px_out_of_memory() px_fail(PXL_ERROR_MEMORY, "out of memory")
#define px_too_many_bytes(name, most_bytes) \
    px_fail(PXL_ERROR_LIMIT, "%s is past the limit of %zu bytes", name, most_bytes)
