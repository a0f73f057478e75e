/* Writing the source of one launch. Names in it end in `_`; those of a port or an output carry
 * its number within the launch. kernels/prelude.cl has the macros that do not vary. */
#pragma once

#include "opencl/plan.h"

typedef struct PxClWriter {
    const PxClPlan *plan;
    const PxClLaunch *launch;
    PxClText *text;
    PxClArgument arguments[PX_CL_MAX_ARGUMENTS];
    uint32_t argument_count;
    bool too_many_arguments;
    /* The code being written does this many steps at once. Above 1 it holds its pixels in private
     * arrays, and they all lie inside the rows. */
    uint32_t steps;
    uint32_t line; /* of a quad work-item's block: which of its calls is being written */
} PxClWriter;

/* A port, or an output, of one member. */
typedef struct PxClEnd {
    const PxClMember *member;
    uint32_t index, id;
} PxClEnd;

typedef void PxClEndWriter(PxClWriter *writer, PxClEnd end);

/* It knows %s, %.*s, %c, %u, %d and %%, without flags or widths. */
void px_cl_print(PxClWriter *writer, const char *format, ...) PX_PRINTF(2, 3);
/* Ends each macro that was defined after the first `mark` bytes. */
void px_cl_undefine_since(PxClWriter *writer, size_t mark);

/* These give N for an argument that the source calls aN_. Sizes and positions are arguments, so
 * that one program serves every frame size and parameter. */
uint32_t px_cl_argument(PxClWriter *writer, PxClArgument argument);
uint32_t px_cl_number(PxClWriter *writer, PxClArgumentKind kind, const void *subject,
                      uint32_t number);
uint32_t px_cl_tables(PxClWriter *writer);
uint32_t px_cl_table_offset(PxClWriter *writer, const PxNode *node, uint32_t table);

/* The bytes of one row that the code being written covers. */
static inline uint32_t px_cl_span(const PxClWriter *writer, PxClEnd end, uint32_t bits) {
    return end.member->pixels * writer->steps * bits / 8;
}

/* Whether the node's last unit reaches past a row of this length. */
static inline bool px_cl_sticks_out(const PxNode *node, uint32_t bits, uint32_t row_bytes) {
    return px_round_up(node->width, node->kernel->scalar.block) * bits > (size_t)8 * row_bytes;
}

/* Calls `write` for each port of a member, or for each output. */
void px_cl_each_end(PxClWriter *writer, uint32_t member, bool outputs, PxClEndWriter *write);
/* Defines what the node's statements know besides their pixels: SHAPE, VALUE and so on. */
void px_cl_write_constants(PxClWriter *writer, const PxNode *node);
/* For row `r` of a call's group: an `if` that skips it, where it can lie below the plane; and its
 * address. */
void px_cl_write_row_guard(PxClWriter *writer, const PxNode *node);
void px_cl_write_target_row(PxClWriter *writer, PxClEnd end);
/* All the work of a quad work-item. */
void px_cl_write_quads(PxClWriter *writer);

/* In the order that they are written: how to find the port's bytes; its tile, if any, which all
 * work-items help to load; its private array, if any; IN and AT. */
void px_cl_write_addresses(PxClWriter *writer, PxClEnd end);
void px_cl_write_tile(PxClWriter *writer, PxClEnd end);
void px_cl_write_loads(PxClWriter *writer, PxClEnd end);
void px_cl_write_reads(PxClWriter *writer, PxClEnd end);
/* The same for an output: its private array, if any; OUT; and emptying the array. */
void px_cl_write_results(PxClWriter *writer, PxClEnd end);
void px_cl_write_writes(PxClWriter *writer, PxClEnd end);
void px_cl_write_stores(PxClWriter *writer, PxClEnd end);
