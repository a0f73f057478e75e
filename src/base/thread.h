/* Starting the library's own threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* For a thread that may run an OpenCL compiler or a function of the caller's. musl's default is far
 * smaller. */
enum { PX_LARGE_STACK = 8 << 20 };

/* The thread takes no signals, which are the program's business. False if it could not start. */
bool px_thread_start(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *argument);
