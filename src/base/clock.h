#pragma once

#include <stdint.h>

#define PX_NS_PER_SECOND INT64_C(1000000000)

/* Monotonic. */
int64_t px_now_ns(void);
/* Since the Unix epoch. */
int64_t px_wall_clock_ns(void);
/* Processor time of all the process's threads. */
int64_t px_cpu_time_ns(void);
