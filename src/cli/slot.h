/* One frame on its way through a job: read, decode, process, encode. Each step does nothing to a
 * slot that is not good, and keeps a failure in the slot, so that it can be reported in order.
 * Decoding and encoding may run on several threads at once, each with its own slots. Reading and
 * processing use the session: one thread at a time for each, in the order of the frames. */
#pragma once

#include "cli/session.h"

typedef enum SlotState {
    SLOT_END = 0, /* the source has no more */
    SLOT_GOOD,
    SLOT_DROPPED,   /* damaged, and counted by the source */
    SLOT_BAD_INPUT, /* this input failed; the next may not */
    SLOT_FAILED     /* the job cannot go on */
} SlotState;

/* The frame on its way to one output. */
typedef struct Lane {
    bool forwarded; /* the source's JPEG is written as it is */
    pxl_decoder *decoder;
    pxl_desc stored; /* the JPEG that `request` is for */
    pxl_decode_request request;
    pxl_frame input;

    /* The first slot of a batch holds the outputs of all: `room` frames, then as many inputs. */
    pxl_frame *block;
    uint32_t room;
    bool submitted;
    pxl_frame output;
    pxl_mapping mapping;
    pxl_measures *measures; /* NULL unless the stages measure */
    bool wanted;            /* --when lets it through */

    pxl_encoder *encoder;
    uint64_t hash; /* of the output's pixels, for --log */
    pxl_packet result;
} Lane;

typedef struct Slot {
    SlotState state;
    pxl_status status; /* of a failure */
    char *reason;      /* NULL if memory ran out */
    pxl_packet packet;
    bool held; /* the packet is yet to be given back */
    int64_t captured_ns;
    Lane *lanes; /* one for each branch */
} Slot;

/* NULL if memory ran out. */
Slot *slots_create(uint32_t count, const Session *session);
/* NULL is accepted. */
void slots_free(Slot *slots, uint32_t count, const Session *session);
void lane_free_block(Lane *lane);

void slot_read(Slot *slot, const Session *session);
/* Outputs that need the same decode share it. A JPEG that is only forwarded is checked, and is
 * decoded only if `need_pixels`. */
void slot_decode(Slot *slot, const Session *session, bool need_pixels);
/* Reads and decodes up to the first good frame. Returns an exit status. */
int slot_read_good(Slot *slot, const Session *session);
/* Runs the good ones of `count` slots, in as few batches as their sizes allow, planning anew where
 * need be. With `timing`, each phase is waited for and its time is added there. */
void slots_process(Slot *slots, uint32_t count, Session *session, pxl_timing *timing);
void slot_encode(Slot *slot, const Session *session);
/* Gives the packet back, unless that was done. */
void slot_release(Slot *slot, const Session *session);

/* slots_process for one slot, in two halves. Another may be submitted before this one is collected,
 * if it fits: that is, if it needs no new plan. */
bool slot_fits(const Slot *slot, const Session *session);
void slot_submit(Slot *slot, Session *session);
void slot_collect(Slot *slot, Session *session);

/* Plans an output for the slot's frame, as processing would. False if the slot failed. */
bool slot_plan(Slot *slot, Session *session, uint32_t output);
/* Says those of the pipeline's notes that are new. */
void branch_say_notes(Branch *branch);

/* False unless `status` is PXL_OK: then the slot has failed on the way to that output. */
bool slot_check(Slot *slot, const Session *session, uint32_t output, pxl_status status);
void slot_fail_memory(Slot *slot);
/* EXIT_DONE unless the slot failed; else says why and returns the exit status. */
int slot_say_failure(const Slot *slot);
