/* What the executor's files share. */
#pragma once

#include "cpu/cpu.h"

enum {
    /* Around each ring row: room for a halo, and for a last block that sticks out. */
    PX_LEFT_SLACK = 64,
    PX_RIGHT_SLACK = PX_MAX_BLOCK_BYTES + 128,
    /* In place of a row: the call's result is not wanted. */
    PX_NO_ROW = UINT16_MAX
};

/* The border samples that are added to each row of a ring as it is made. */
typedef struct PxApron {
    uint32_t left, right, sample_bytes;
    PxBorder border;
} PxApron;

/* One byte of an apron, in one of a call's output rows. */
typedef struct PxApronByte {
    uint32_t row;
    int32_t to, from;
} PxApronByte;

typedef struct PxTask {
    const PxNode *node;
    const PxVariant *variant;
    /* Pixels that run in place, in whole blocks. Where the rest would touch bytes outside a frame,
     * it runs as one more block. */
    size_t direct;
    bool has_tail;
    /* Where the last block starts. It goes through staging unless it overlaps the one before. */
    size_t tail_start;
    bool is_plain; /* it needs no staging, so px_run_call can be bypassed */
    bool can_join; /* rows, into one call */
    size_t first_argument, in_rows, out_rows;
    const PxApronByte *apron;
    size_t apron_bytes;
} PxTask;

typedef struct PxStorage {
    uint8_t *base;
    ptrdiff_t stride;
} PxStorage;

/* A flat list of calls: the node's id, the call's number, then a row for each tap and each output
 * row. For a ring the row is a slot. */
typedef struct PxSchedule {
    uint16_t *words;
    size_t length;
} PxSchedule;

typedef struct PxBand {
    PxSchedule *passes;
    PxStorage *storage;   /* by plane */
    PxStorage *arguments; /* the same for each row of each task in turn, at the view's offset */
    uint64_t *calls;      /* by node */
    const uint8_t **in;   /* the arguments of the current call */
    uint8_t *out[PX_MAX_PORTS * PX_MAX_GROUP];
    uint8_t *unwanted; /* a row for PX_NO_ROW */
    uint8_t *scratch;  /* for kernels */
    uint8_t *staging;  /* for tails */
} PxBand;

struct PxCpuPlan {
    PxGraph *graph;
    PxCpuOptions options;
    PxTask *tasks;   /* by node */
    PxApron *aprons; /* by plane */
    PxBand *bands;
    size_t argument_count;
    uint32_t pass; /* the one that is running */
    bool joining;  /* the frames that are running let tasks join rows */
    uint64_t ring_bytes, frame_bytes;
};

static inline bool px_is_ring(const PxPlane *plane) {
    return plane->role == PX_PLANE_STREAMED;
}

/* Puts a copy before each port that needs a ring row and lacks one, and records the aprons. */
pxl_status px_provide_rings(PxCpuPlan *plan);

/* Lists the apron bytes of the task's outputs. */
pxl_status px_list_aprons(const PxCpuPlan *plan, PxTask *task);

/* Finds a band's calls by a dry run, and how many slots each plane's ring needs. */
typedef struct PxScheduler PxScheduler;
PxScheduler *px_scheduler_create(const PxCpuPlan *plan);
pxl_status px_schedule_band(PxScheduler *scheduler, uint32_t band, PxSchedule *passes,
                            const uint32_t **slots);

void px_find_joins(PxCpuPlan *plan);
/* Once the frames are bound. */
bool px_frames_can_join(const PxCpuPlan *plan);
/* Runs a band's rows of a task that can join them, in place of its calls in the schedule. */
void px_run_joined(const PxCpuPlan *plan, const PxTask *task, uint32_t index);

void px_bind_frames(PxCpuPlan *plan, const pxl_frame *input, const pxl_frame *output);
/* Runs one band of the plan's current pass. `context` is the plan. */
void px_run_band(void *context, uint32_t index);

/* Runs a task on the band's current arguments. */
void px_run_call(const PxTask *task, PxBand *band, uint32_t call);
/* The staging bytes that px_run_call needs. */
size_t px_staging_bytes(const PxTask *task);
