/* Matching what people type against known names, in ASCII and regardless of letter case. */
#pragma once

#include "pixlane.h"

bool px_same_name(const char *a, const char *b);

/* Finds the known name that is closest to a mistyped one. */
typedef struct PxGuess {
    const char *typed;
    const char *best; /* NULL while none is close */
    size_t distance;
    char advice[80];
} PxGuess;

/* `name` must outlive the guess. */
void px_guess_offer(PxGuess *guess, const char *name);
/* "did you mean 'NAME'?", or `otherwise`. */
const char *px_guess_advice(PxGuess *guess, const char *otherwise);
