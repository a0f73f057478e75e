/* What a plan is made of: nodes that run a kernel over rows, and the planes between them.
 * Every back end runs the same nodes with the same constants. */
#pragma once

#include <stdio.h>

#include "kernel_constants.h"
#include "pixlane.h"

enum {
    PX_MAX_PORTS = 8,
    PX_MAX_GROUP = 16,
    PX_MAX_HALO = 16,         /* samples to the left or right */
    PX_MAX_BLOCK_BYTES = 512, /* of one port */
    PX_NODE_SHAPES = 4,
    PX_NODE_VALUES = 17,
    PX_NODE_TABLES = 3
};

typedef struct PxNode PxNode;
typedef struct PxStageState PxStageState;

typedef enum PxRole {
    PX_PLANE_STREAMED, /* only a few rows need exist at a time */
    PX_PLANE_WHOLE,    /* complete before anything reads it: a barrier */
    PX_PLANE_INPUT,    /* plane `index` of the caller's frames */
    PX_PLANE_OUTPUT,
    PX_PLANE_HOST,     /* memory that an operation's hooks read or write */
    PX_PLANE_CONSTANT, /* the same for every frame of a plan */
    PX_PLANE_STATE     /* what the previous frame left or, with a producer, what this one leaves */
} PxRole;

typedef struct PxPlane {
    struct PxPlane *next;
    uint32_t id; /* dense, from 0 */
    PxRole role;
    uint32_t row_bytes, height;
    PxNode *producer; /* NULL if it is filled before the nodes run */
    uint32_t readers;
    uint32_t index;
    bool upside_down; /* an output whose row 0 is the frame's last */
    union {
        uint8_t *host;           /* rows without padding; a hook may move it between frames */
        const uint8_t *constant; /* rows that are `constant_stride` apart */
    };
    ptrdiff_t constant_stride;
    PxStageState *state;   /* whose state it is, if any */
    uint32_t state_offset; /* in the state's block */
} PxPlane;

/* A rectangle of a plane. Its row y is the plane's (first_row + y * row_step) >> row_shift, so
 * crops, vertical flips and repeated rows cost nothing. */
typedef struct PxView {
    PxPlane *plane;
    uint32_t offset, row_bytes, height;
    int32_t first_row, row_step;
    uint32_t row_shift;
    uint32_t sample_bytes; /* what a border mirrors as one piece */
} PxView;

typedef enum PxBorder {
    PX_BORDER_MIRROR, /* without repeating the edge sample */
    PX_BORDER_CLAMP
} PxBorder;

typedef enum PxAccess {
    PX_ACCESS_STREAM,  /* pixel x reads `bits` at x * bits, and its halo */
    PX_ACCESS_ROW,     /* any part of the row; 64 bytes around it are readable but undefined */
    PX_ACCESS_COLUMNS, /* pixel (x, y) reads the `bits` at column y of row x */
    /* Any byte of the view, and none outside it. Every call gets rows 0 and 1 as its two taps, and
     * the other rows follow at the same distance. */
    PX_ACCESS_ANY
} PxAccess;

/* How a node reads a view. Call g of the node gets `taps` consecutive rows, starting at
 * first_rows[g] if there is such a table and at g * step + first_tap otherwise. */
typedef struct PxPort {
    PxView view;
    PxAccess access;
    uint32_t bits;
    uint32_t taps;
    int32_t first_tap, step;
    const int32_t *first_rows;
    uint32_t left, right; /* the halo, in samples */
    PxBorder border;      /* for taps and halo outside the view */
} PxPort;

/* One call of a CPU kernel. */
typedef struct PxRows {
    const PxNode *node;
    const uint8_t *const *in; /* each port's taps in turn, at pixel x if PX_ACCESS_STREAM */
    uint8_t *const *out;      /* each output's `group` rows in turn, at pixel x */
    size_t x, count;          /* count is a multiple of the variant's block, and above 0 */
    uint32_t y;               /* the first output row */
    ptrdiff_t column_stride;  /* for PX_ACCESS_COLUMNS */
    void *scratch;            /* aligned; scratch_bytes for each of count + 128 pixels */
} PxRows;

/* A kernel's code for one instruction set. It handles whole blocks and holds no edge code: the
 * pixels of a last block that lie past the node's width are read as junk and thrown away. */
typedef struct PxVariant {
    pxl_backend backend;
    uint32_t block; /* a power of two, at most 64 pixels */
    void (*run)(const PxRows *rows);
} PxVariant;

/* What a kernel has besides its variants when a stage made it from a user's program. */
typedef struct PxGenerated {
    const char *statements;  /* OpenCL, as a file of kernels/ would hold them */
    uint32_t values, tables; /* how many of its node's they read */
    uint32_t instructions;   /* that they take for one pixel on a small GPU, at most */
    /* The same for four pixels of the quad variant, apart from loads and stores; 0 rules it out. */
    uint32_t quad_instructions;
    bool floats;          /* they have a form for FLOATS, which that variant runs */
    size_t scratch_bytes; /* for a call on the CPU, of any length */
    uint64_t identity;    /* of the program, without the values that can be updated */
    /* Writes lines that tell a person how the program is computed. */
    void (*explain)(const PxNode *node, FILE *to);
} PxGenerated;

typedef struct PxKernel {
    const char *name; /* also names its OpenCL source */
    PxVariant scalar;
    const PxVariant *vector[2];
    uint32_t scratch_bytes;
    bool pointwise; /* it reads one row of each port, and uses no halo, position or scratch_bytes */
    const PxGenerated *generated; /* NULL for the project's own kernels */
    bool
        placeless; /* it gives the same pixels wherever in the row a call starts, as if pointwise */
} PxKernel;

/* Defines px_NAME_kernel from a scalar function; PX_VEC_VARIANT defines the rest. */
#if defined(PX_HAVE_X86)
#define PX_DECLARE_VECTORS(id) extern const PxVariant px_##id##_sse, px_##id##_avx2
#define PX_VECTORS(id) &px_##id##_sse, &px_##id##_avx2
#elif defined(PX_HAVE_NEON)
#define PX_DECLARE_VECTORS(id) extern const PxVariant px_##id##_neon
#define PX_VECTORS(id) &px_##id##_neon
#else
#define PX_DECLARE_VECTORS(id) extern const PxVariant px_##id##_none
#define PX_VECTORS(id) NULL
#endif
#define PX_DEFINE_KERNEL(id, function, block, ...) \
    PX_DECLARE_VECTORS(id);                        \
    static const PxKernel px_##id##_kernel = {     \
        #id, {PXL_BACKEND_SCALAR, block, function}, {PX_VECTORS(id)}, __VA_ARGS__}
#define PX_KERNEL(id, function, block, scratch) \
    PX_DEFINE_KERNEL(id, function, block, scratch, false)
#define PX_PLACELESS_KERNEL(id, function, block) \
    PX_DEFINE_KERNEL(id, function, block, 0, .placeless = true)
#define PX_POINT_KERNEL(id, function, block) PX_DEFINE_KERNEL(id, function, block, 0, true)

typedef struct PxTable {
    const void *data;
    size_t bytes;
} PxTable;

struct PxNode {
    PxNode *next; /* producers come before their readers */
    uint32_t id;  /* dense, from 0 */
    const PxKernel *kernel;
    const char *stage;
    uint32_t width, height;
    uint32_t group; /* output rows made by one call */
    /* It lies between a crop and the end of a resize, so an update may change its size. With
     * `counts_taps`, shape 0 and the taps of port 0 change too, and its kernel only loops over
     * them. */
    bool elastic, counts_taps;

    uint32_t input_count, output_count;
    PxPort in[PX_MAX_PORTS];
    PxPlane *out[PX_MAX_PORTS];
    uint32_t out_bits[PX_MAX_PORTS];
    uint32_t used_outputs; /* a bit for each; a kernel may leave the others unwritten */

    int32_t shape[PX_NODE_SHAPES]; /* constants that select code: a radius, a byte order */
    int32_t value[PX_NODE_VALUES]; /* constants that do not: a gain */
    PxTable table[PX_NODE_TABLES];

    /* A reduction writes partial results to a host plane, and `finish` completes them. It may then
     * change the values and tables of nodes that name this one in `after`. `prepare` runs before
     * any node of a frame, and may do the same for its own node. Both run on the caller's thread
     * and allocate nothing. */
    void (*prepare)(PxNode *node, const pxl_frame *input);
    void (*finish)(PxNode *node);
    void *context;
    const PxNode *after;
    uint32_t pass; /* all nodes of a pass end before the next pass starts */
};

/* Where `index` falls in 0..size-1. */
uint32_t px_border_index(PxBorder border, int32_t index, uint32_t size);
/* The row of the port's view that a call's first tap reads, before any border. */
static inline int32_t px_port_first_tap(const PxPort *port, uint32_t call) {
    return port->first_rows ? port->first_rows[call] : (int32_t)call * port->step + port->first_tap;
}
/* The row of the port's plane that a tap of a call reads. */
uint32_t px_port_row(const PxPort *port, uint32_t call, uint32_t tap);

/* Whether all of the port's plane must exist before the node runs. */
static inline bool px_port_needs_whole(const PxPort *port) {
    return port->access == PX_ACCESS_COLUMNS || port->access == PX_ACCESS_ANY;
}

static inline uint32_t px_node_calls(const PxNode *node) {
    return (node->height + node->group - 1) / node->group;
}

PxView px_view_of(PxPlane *plane);
PxView px_view_crop(PxView view, uint32_t offset, uint32_t y, uint32_t row_bytes, uint32_t height);
PxView px_view_upside_down(PxView view);
/* Each row twice, up to `height`. The view's row_step is -1, 0 or 1. */
PxView px_view_double_rows(PxView view, uint32_t height);
/* Whether the view shows all of its plane once, the right way up. */
bool px_view_is_plane(const PxView *view);
bool px_view_equal(const PxView *a, const PxView *b);
