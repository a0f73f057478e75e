/* What the stand-in's files share. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 110
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <stdbool.h>

#include "standin.h"

void *real_function(const char *name);
#define REAL(name) (__extension__(__typeof__(name) *) real_function(#name))
#define COUNT(what, by) __atomic_add_fetch(&standin_counts.what, (int64_t)(by), __ATOMIC_RELAXED)

int64_t setting(const char *name, int64_t fallback);
bool setting_is(const char *name, const char *value);
size_t group_limit(void);
/* Whether the fault is meant for a kernel with this in its name or source. */
bool fault_names(const char *kernel);
/* Exits, crashes or hangs if that is the fault. */
void suffer(void);
/* The same, if the fault has been moved to this call. */
void suffer_at(const char *call);

/* lending.c: follows the buffers that lie in the host's memory. */
void note_lent(cl_mem buffer, const void *host, size_t bytes);
void note_released(cl_mem buffer);
void note_use(cl_mem buffer, cl_command_queue queue);

bool is_stale(cl_kernel kernel);
