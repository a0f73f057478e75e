/* What the executor's files share. */
#pragma once

#include "base/maths.h"
#include "base/thread_pool.h"
#include "opencl/executor.h"
#include "opencl/program.h"

enum {
    PX_CL_MAX_MEMBERS = 12,
    PX_CL_MAX_ARGUMENTS = 250,
    PX_CL_WORK_BUFFERS = 32,
    PX_CL_BYTES_PER_COPIER = 400 * 1024,
    PX_CL_WIDEST_ACCESS = 16, /* bytes */
    /* A node's tables, then the first rows of each of its ports. */
    PX_CL_NODE_TABLES = PX_NODE_TABLES + PX_MAX_PORTS
};

/* Where a plane lies on the device. */
typedef struct PxClPlace {
    cl_mem buffer;
    uint32_t offset, stride;
    uint32_t pitch;     /* from one frame of a batch to the next */
    uint32_t alignment; /* of all three; the kernels are built on it */
    uint32_t work;      /* which work buffer, unless it is a plane of the frames */
    uint32_t last_launch;
} PxClPlace;

typedef enum PxClArgumentKind {
    /* These are plain numbers, known when the source is written. */
    PX_CL_NODE_WIDTH,
    PX_CL_NODE_HEIGHT,
    PX_CL_TABLE_OFFSET,
    PX_CL_FIRST_TAP, /* of a port */
    PX_CL_FIRST_ROW, /* these three are of a view */
    PX_CL_LAST_ROW,
    PX_CL_LAST_SAMPLE,
    PX_CL_ROW_BYTES,   /* of a plane */
    PX_CL_ITEMS,       /* these four are of the launch: its work-items along one axis, */
    PX_CL_LAST_START,  /* the step or call at which its last quad block starts, */
    PX_CL_WHOLE_ITEMS, /* the items of a row that lie wholly inside every plane, */
    PX_CL_ROW_STEPS,   /* and the steps in a row */
    /* These are worked out at each launch. */
    PX_CL_VALUE,  /* the int32_t at `subject`, as it is at the launch */
    PX_CL_ORIGIN, /* of this piece of a split launch, along axis `number` */
    PX_CL_BASE,   /* the offset of byte `number` of the plane's row `row` */
    PX_CL_STEP,   /* the plane's stride times `number` */
    PX_CL_PITCH,
    PX_CL_SOURCE, /* from here on they are pointers */
    PX_CL_TARGET,
    PX_CL_TABLES,
    PX_CL_TILE /* for the port at `subject`, of which each work-item has `number` bytes */
} PxClArgumentKind;

typedef struct PxClArgument {
    PxClArgumentKind kind;
    const void *subject; /* what it is about; a kernel has one argument for each kind and subject */
    const PxPlane *plane;
    int32_t number, row;
} PxClArgument;

/* A step is the least work that gives each member of a launch whole units and whole bytes. */
typedef struct PxClMember {
    const PxNode *node;
    uint32_t pixels; /* in a step */
} PxClMember;

/* Nodes that run as one kernel. The first writes to memory; each later one hands its pixels to
 * earlier ones within the work-item. */
typedef struct PxClLaunch {
    PxClMember member[PX_CL_MAX_MEMBERS];
    uint32_t member_count;
    uint32_t item_steps; /* 1 is lean */
    uint32_t item_calls; /* 1 unless it runs as quads */
    bool tiled, quads;
    uint32_t items[2];
    char name[128], stage[128];

    PxClArgument *arguments;
    uint32_t argument_count;
    PxClKernel kernel;
    uint32_t local[2];  /* 0 leaves it to the driver */
    uint64_t call_cost; /* the samples that one row of work-items reads */
    uint64_t bytes, calls;
    cl_event events[2]; /* of its first and last piece, during a timed run */
    int64_t time_ns;
} PxClLaunch;

/* The caller's input or output as the device holds it: unpadded, as pxl_frame_alloc has it. */
typedef struct PxClFrameLayout {
    const PxPlane *plane[PXL_MAX_PLANES]; /* NULL if the plan does not touch it */
    size_t offset[PXL_MAX_PLANES], row_bytes[PXL_MAX_PLANES], rows[PXL_MAX_PLANES];
    size_t bytes, used_bytes;
} PxClFrameLayout;

typedef enum PxClDirection { PX_CL_IN, PX_CL_OUT } PxClDirection;

/* The further along, the leaner a node's kernel must be. */
typedef enum PxClLeanness { PX_CL_AS_ASKED, PX_CL_NARROW, PX_CL_LEAN, PX_CL_LEANEST } PxClLeanness;

struct PxClPlan {
    PxClExecutor *executor;
    PxGraph *graph;
    uint64_t serial_number;
    bool is_serial;
    uint32_t batch;
    const PxNode **nodes;   /* by id */
    PxClLeanness *leanness; /* by node */
    PxClLaunch *launches;   /* in the order that they run */
    uint32_t launch_count;
    PxClPlace *places; /* by plane */
    PxClFrameLayout layout[2];
    uint32_t (*table_offsets)[PX_CL_NODE_TABLES]; /* by node */
    uint64_t table_bytes;
};

typedef struct PxClBuffer {
    cl_mem memory;
    uint64_t bytes;
} PxClBuffer;

/* One direction of a set's transfers. */
typedef struct PxClTransfer {
    PxClBuffer buffer;
    PxClHostMemory *staging; /* for mapped transfers; others stage through ordinary memory */
    uint8_t *staging_data;
    uint64_t staging_bytes;
    /* For the work in hand. */
    cl_mem in_use; /* the buffer, or the window's */
    PxClWindow *window;
    uint8_t *arrival; /* where the output will be, if not in the caller's frames */
    cl_mem wraps[PXL_MAX_PLANES];
    enum { PX_CL_DIRECT, PX_CL_STAGED, PX_CL_MAPPED, PX_CL_SHARED, PX_CL_WRAPPED } route;
} PxClTransfer;

/* Buffer sets share nothing that changes, so the work of one overlaps that of another. */
typedef struct PxClBufferSet {
    cl_command_queue queue;
    bool has_timed_queue;
    PxClTransfer transfers[2];
    PxClBuffer work[PX_CL_WORK_BUFFERS];
    PxClWork in_hand;
    cl_event last_read;
    int64_t phase_start;
} PxClBufferSet;

typedef struct PxClText {
    char *data;
    size_t length, capacity;
    bool out_of_memory;
} PxClText;

struct PxClExecutor {
    PxClDevice *device;
    const PxClOptions *options;
    uint32_t batch, set_count;
    bool shields_outputs;
    PxClBufferSet sets[PXL_MAX_IN_FLIGHT];
    PxClBuffer tables;                       /* and constant planes */
    PxClBuffer states[PXL_MAX_STAGES][2];    /* by stage and block */
    uint8_t seal_found[PX_CL_WIDEST_ACCESS]; /* not on a stack, where a hung driver could reach */
    uint64_t plans_made, plan_in_tables;
    /* One core copies far more slowly than a bus to a card carries. */
    PxThreadPool *copiers;
    uint32_t copier_count, most_threads;
    PxClText body, source;
};

/* Whether frames that are not in fast memory travel through memory of the set's own. */
static inline bool px_cl_stages(const PxClExecutor *executor, PxClDirection direction) {
    if (executor->options->transfer == PXL_TRANSFER_MAPPED)
        return !executor->device->info.shares_memory;
    return direction == PX_CL_OUT && executor->shields_outputs;
}

static inline const PxNode *px_cl_root(const PxClLaunch *launch) {
    return launch->member[0].node;
}

static inline bool px_cl_takes_any_size(const PxClPlan *plan, const PxNode *node) {
    return plan->executor->options->any_size && node->elastic;
}

/* Whether the node's count of taps is an argument of its kernel, and not part of the source. */
static inline bool px_cl_passes_taps(const PxClPlan *plan, const PxNode *node) {
    return px_cl_takes_any_size(plan, node) && node->counts_taps;
}

static inline bool px_cl_is_used(const PxNode *node, uint32_t output) {
    return node->used_outputs >> output & 1;
}

/* Which output of its producer the plane is. */
static inline uint32_t px_cl_output_of(const PxPlane *plane) {
    uint32_t output = 0;
    while (plane->producer->out[output] != plane)
        output++;
    return output;
}

/* The instructions for one pixel of a user's program; 0 for the project's own kernels. */
static inline uint32_t px_cl_generated_size(const PxNode *node) {
    return node->kernel->generated ? node->kernel->generated->instructions : 0;
}

static inline bool px_cl_is_in_frames(const PxPlane *plane) {
    return plane->role == PX_PLANE_INPUT || plane->role == PX_PLANE_OUTPUT;
}

/* The largest power of two, up to the widest access, that divides `bits`. */
static inline uint32_t px_cl_alignment(uint64_t bits) {
    return 1U << __builtin_ctzll(bits | PX_CL_WIDEST_ACCESS);
}

/* launches.c: groups the nodes, and shapes their work-items. */
void px_cl_form_launches(PxClPlan *plan);
void px_cl_shape_launch(const PxClPlan *plan, PxClLaunch *launch);
/* Makes the launch's nodes leaner for the next forming. False if they are as lean as can be. */
bool px_cl_make_leaner(PxClPlan *plan, const PxClLaunch *launch);
/* The member that makes `plane` within the work-item, or -1. */
int32_t px_cl_maker(const PxClLaunch *launch, const PxPlane *plane);
bool px_cl_can_tile(const PxClLaunch *launch, const PxPort *port);

/* source.c: writes the kernel into the executor's source, and lists its arguments. */
pxl_status px_cl_write_source(PxClPlan *plan, PxClLaunch *launch, char function[160]);

/* local_size.c */
pxl_status px_cl_choose_local_size(const PxClPlan *plan, PxClLaunch *launch, PxClLocalSize asked);
size_t px_cl_tile_bytes(const PxClArgument *tile, const uint32_t local[2]);

/* buffers.c: the places of planes and tables, apart from their buffers. */
void px_cl_lay_out(PxClPlan *plan);
PxTable px_cl_table(const PxNode *node, uint32_t index);
uint64_t px_cl_device_bytes(const PxClExecutor *executor);
/* What the buffer held is gone if it has to grow. */
pxl_status px_cl_grow(PxClDevice *device, PxClBuffer *buffer, cl_mem_flags flags, uint64_t bytes);

/* state.c: makes the buffers; and starts to upload each state that the device does not have. */
pxl_status px_cl_reserve_state(const PxClPlan *plan);
pxl_status px_cl_send_state(const PxClPlan *plan, PxClBufferSet *set);

/* transfer.c: chooses how the work's frames travel and points their planes at the right buffers;
 * starts them on their way; and, once the queue has ended, completes the output's journey. */
pxl_status px_cl_route(PxClPlan *plan, PxClBufferSet *set, PxClDirection direction);
pxl_status px_cl_send(PxClPlan *plan, PxClBufferSet *set, PxClDirection direction);
pxl_status px_cl_deliver(const PxClPlan *plan, PxClBufferSet *set, bool arrived);
/* Lets other queues have the work's frames. */
void px_cl_give_back_frames(PxClDevice *device, PxClBufferSet *set);
/* Starts a copy between a buffer and the host. */
pxl_status px_cl_move(PxClBufferSet *set, PxClDirection direction, cl_mem buffer, size_t offset,
                      size_t bytes, void *host);
/* Starts to upload a constant plane to its place among the tables. */
pxl_status px_cl_send_constant(const PxClPlan *plan, PxClBufferSet *set, const PxPlane *plane);

/* mark.c: once the output is routed, and once it is delivered. */
pxl_status px_cl_mark_output(const PxClPlan *plan, PxClBufferSet *set);
pxl_status px_cl_check_marks(const PxClPlan *plan, const PxClBufferSet *set);
