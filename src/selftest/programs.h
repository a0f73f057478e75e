/* Random programs and filters. The same seed gives the same text on every machine. */
#pragma once

#include "base/random.h"

typedef struct PxInvented {
    char text[512];
} PxInvented;

/* A quoted program, followed by the keys that it needs. One in a few might leave 32 bits, and is
 * refused. `image` names a gray picture of the frame's size. */
PxInvented px_invent_program(PxRandom *random, const char *image);
PxInvented px_invent_weights(PxRandom *random);
