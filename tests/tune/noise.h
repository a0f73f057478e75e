/* What a machine makes of a piece of work: invented kinds of noise, and recorded ones. */
#pragma once

#include <stdbool.h>

#include "base/random.h"

/* Each has 2% of plain jitter too. */
typedef enum Noise {
    QUIET,
    BIMODAL,     /* every other timing, at random, takes three times as long */
    BURSTY,      /* spells of 2 to 80 ms in which work takes 2.5 times as long */
    PERIODIC,    /* the same for half of a fixed period */
    TIME_SLICED, /* work that outlasts its slice waits for another program's, as a quarter do anyway
                  */
    NOISE_COUNT
} Noise;

enum { SLICE_NS = 3000000 };

typedef struct NoisyMachine {
    Noise noise;
    PxRandom random;
    double period_ns; /* of PERIODIC */
    double spell_end_ns;
    bool in_spell;
} NoisyMachine;

/* How long `work_ns` takes if it starts at `now_ns`. */
double noisy_duration(NoisyMachine *machine, double now_ns, double work_ns);

enum { MOST_RECORDED = 1024 };

typedef struct RecordedTiming {
    uint32_t launches;
    double event_ns, wall_ns; /* of them all */
} RecordedTiming;

/* Timings of one kernel on a driver that ignores the local size, in the order they were taken. */
typedef struct Recording {
    RecordedTiming timings[MOST_RECORDED];
    uint32_t count, next;
} Recording;

/* Reads recorded/NAME.txt. The count is 0 if that fails. */
void recording_read(Recording *recording, const char *name);
/* The next timing of that many launches, or else the next of any, scaled. It wraps around. */
RecordedTiming recording_next(Recording *recording, uint32_t launches);
