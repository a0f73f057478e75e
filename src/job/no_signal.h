/* The picture that a display or a live view shows in place of a frozen one. A thread of its own
 * writes it again and again while the camera is lost, so it also reaches a viewer who comes later,
 * and covers a frame that was still on its way. Each function but the first accepts NULL. */
#pragma once

#include "job/output.h"

typedef struct PxNoSignal PxNoSignal;

/* Checks the output's `no_signal`, and sets its `stand_in`. */
pxl_status px_no_signal_create(PxOutput *output, PxEvents *events);
void px_no_signal_start(PxNoSignal *stand_in);
/* If it was started, the sink is left with the picture. */
void px_no_signal_destroy(PxNoSignal *stand_in);

/* Any other thread uses the sink only between these two. */
void px_no_signal_hold(PxNoSignal *stand_in);
void px_no_signal_release(PxNoSignal *stand_in);
/* Between those: the picture is to have the size and format of this frame. */
void px_no_signal_match(PxNoSignal *stand_in, const pxl_packet *packet);
