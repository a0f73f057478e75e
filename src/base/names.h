/* Matching what people type against known names, in ASCII and regardless of letter case. */
#pragma once

#include "pixlane.h"

bool px_same_name(const char *a, const char *b);
/* Which of `words`, which spaces separate, is the name; -1 if none. */
int32_t px_find_word(const char *name, const char *words);

/* Finds the known name that is closest to a mistyped one. */
typedef struct PxGuess {
    const char *typed;
    /* If not 0, a name is close only within so many edits, or if it starts with what was typed. */
    size_t most_edits;
    const char *best; /* NULL while none is close */
    size_t distance;
    char advice[80];
} PxGuess;

/* `name` must outlive the guess. */
void px_guess_offer(PxGuess *guess, const char *name);
/* "did you mean 'NAME'?", or `otherwise`. */
const char *px_guess_advice(PxGuess *guess, const char *otherwise);
