/* The search for the fastest way to run a job. It changes one thing at a time, and a change stays
 * only if it wins by more than the noise. */
#pragma once

#include "measure/workload.h"
#include "probe/device_probe.h"

enum { PX_MAX_CANDIDATES = 160, PX_MAX_ENTRANTS = 10, PX_MAX_TUNE_NOTES = 32 };
/* The fewest frames in one timing of a stream, whose start and end leave a taker idle. */
enum { PX_STREAM_FRAMES = 18 };

/* A ratio of times. A smaller gain is not worth more of the budget. */
#define PX_TIE 1.05
/* A candidate that took this many times as long as the best is not raced against it. */
#define PX_HOPELESS 4.0

typedef struct PxCandidate {
    PxChoice choice; /* with its defaults filled in, once it has run */
    PxChoice asked;  /* as it was first given */
    uint64_t plan;   /* identifies the work that it came to; 0 before it has run */
    bool redundant;  /* an earlier candidate comes to the same work */
    /* Of one frame; 0 before any race. A race's winner has its own medians. The others have the
     * winner's times their ratio to it, so a machine that changes speed keeps them in order. */
    double ns, cpu_ns;
    const struct PxCandidate *lost_to; /* in its latest race; NULL if it won that */
    double ratio, cpu_ratio;           /* to that one, in the same rounds */
    uint32_t race;                     /* the number of its latest race */
    bool settled;                      /* that race showed that it gains at most PX_TIE */
    PxLine failure;
    pxl_status status; /* of a failure that came back */
} PxCandidate;

/* Where the search of one device stands. */
typedef struct PxDeviceSearch {
    uint32_t index, step;
    int64_t start, until; /* of its share of the budget */
    PxCandidate *best;    /* NULL while none has worked */
    PxChoice base;        /* what is varied until then */
    PxLine failure;
    PxDeviceProbe probe;
    PxSweep sweeps[PX_CL_SIZED_KERNELS];
    PxCandidate streams[3]; /* the entrants of px_race_together */
} PxDeviceSearch;

/* A watchdog's state. */
typedef struct PxSearch {
    PxWatchdog watchdog;
    const pxl_pipeline_options *options; /* what they set is not varied */
    PxWorkload *workload;                /* each process has its own copy */
    int64_t until; /* the end of the CPU's or the current device's share of the budget */
    PxCandidate *standard, *cpu_best, *best;
    PxCandidate *together; /* the latest way that beat both of its takers alone, or NULL */
    const PxCandidate *final_winner; /* of the latest final, or NULL */
    uint32_t candidate_count, note_count, race_count;
    PxCandidate candidates[PX_MAX_CANDIDATES];
    PxLine notes[PX_MAX_TUNE_NOTES];
    PxDeviceList devices;
    PxDeviceSearch device;
} PxSearch;

/* Sets `best`. `start` is when the budget began. */
pxl_status px_search(PxSearch *search, int64_t start);
/* A watchdog's work: goes on with `device`. */
pxl_status px_search_device(PxWatchdog *watchdog);

/* A candidate can fail long after its check, and is then never chosen. */
void px_drop_failed(PxSearch *search);
/* Room for a note; the last is overwritten if there are too many. */
char *px_search_note(PxSearch *search);
/* The time or the processor time, whichever is optimised. */
double px_cost(const PxSearch *search, const PxCandidate *candidate);
void px_describe_choice(const PxChoice *choice, PxLine text);

/* ---- Races ---- */

typedef struct PxRace {
    uint32_t count;
    PxCandidate *entrants[PX_MAX_ENTRANTS];
    bool is_final;   /* it goes on until every entrant is settled */
    bool of_streams; /* it times the rate of a stream, and not one frame after another */
} PxRace;

/* The candidate for a choice, made if it is new. NULL if there are too many. */
PxCandidate *px_candidate(PxSearch *search, const PxChoice *choice);
/* NULL and repeats are left out. */
void px_race_enter(PxRace *race, PxCandidate *candidate);

/* Checks the entrants and times them in turns. The first one that works wins, unless another beats
 * it by more than the noise. NULL if none works. It aims at `share` of the time that is left,
 * but always times the first two. */
PxCandidate *px_race_run(PxSearch *search, const PxRace *race, double share);

/* Races the best against the default and its nearest rivals, again and again while one of those
 * seems faster and there is time. `device` is the one that is open, or NULL for the CPU alone. */
void px_run_finals(PxSearch *search, const PxDeviceSearch *device);

/* Whether the job and the times so far leave a chance to the CPU and the device together. */
bool px_together_may_win(const PxSearch *search);
/* Adds that way to the candidates, and makes it `together` if it wins. */
void px_race_together(PxSearch *search);
