/* The CPU and a device taking turns at a stream's frames. Several threads each bring a frame, and
 * it goes to whichever of the two is free first. Putting the results in order is up to them. */
#pragma once

#include "engine/engine.h"

/* The frames that must be on their way to keep both busy: two on the device, one on the CPU, one
 * that waits for either, one that is read and one that is written. */
enum { PX_TURN_FRAMES = 6 };

typedef struct PxTurns PxTurns;

/* Whether the graph's frames can be made in any order, and leave nothing behind to be read. */
bool px_graph_can_take_turns(const PxGraph *graph);

/* The engine must outlive the turns. If its choice is `together`, a second one is made for the CPU.
 * Otherwise it takes every frame. */
pxl_status px_turns_create(PxEngine *engine, PxTurns **created);
/* NULL is accepted. */
void px_turns_destroy(PxTurns *turns);

/* Any number of threads may be in this call, and the engine must not be changed or run meanwhile. A
 * frame that the device fails on goes to the CPU if the request allows, and so do all later ones.
 */
pxl_status px_turns_run(PxTurns *turns, const pxl_frame *input, pxl_frame *output);
/* Any thread may ask these at any time, also of NULL. The first stays true after a failure of the
 * device, until that is settled. */
bool px_turns_have_both(const PxTurns *turns);
bool px_turns_must_settle(const PxTurns *turns);

/* When no frame is running: has the engine give up its device, and ends the turns. */
pxl_status px_turns_settle(PxTurns *turns);
/* Due after each update of the engine. NULL is accepted. */
void px_turns_follow_update(PxTurns *turns);
