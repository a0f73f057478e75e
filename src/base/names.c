#include "base/names.h"

#include <stdio.h>
#include <string.h>

#include "base/maths.h"

enum { LONGEST_NAME = 40 };

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool px_same_name(const char *a, const char *b) {
    for (; *a != '\0' && lower(*a) == lower(*b); a++)
        b++;
    return *a == *b;
}

static bool same_start(const char *a, const char *b, size_t length) {
    size_t same = 0;
    while (same < length && lower(a[same]) == lower(b[same]))
        same++;
    return same == length;
}

int32_t px_find_word(const char *name, const char *words) {
    for (int32_t index = 0; *words != '\0'; index++) {
        const size_t length = strcspn(words, " ");
        if (same_start(name, words, length) && name[length] == '\0')
            return index;
        words += length + (words[length] == ' ');
    }
    return -1;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = (size_t)PX_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best =
                    PX_MIN(best, (size_t)cost[i - 1][j - 1] + (lower(a[i - 1]) != lower(b[j - 1])));
            }
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) &&
                lower(a[i - 2]) == lower(b[j - 1]))
                best = PX_MIN(best, (size_t)cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

void px_guess_offer(PxGuess *guess, const char *name) {
    const size_t typed_length = strlen(guess->typed);
    const size_t length = strlen(name);
    if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
        return;
    const size_t distance = edit_distance(guess->typed, typed_length, name, length);
    const bool abbreviates = typed_length >= 3 && distance + typed_length == length &&
                             (!guess->most_edits || same_start(guess->typed, name, typed_length));
    const size_t most = guess->most_edits ? guess->most_edits : PX_MAX(typed_length, length) / 2;
    const bool close = distance <= most || abbreviates;
    if (close && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}

const char *px_guess_advice(PxGuess *guess, const char *otherwise) {
    if (!guess->best)
        return otherwise;
    (void)snprintf(guess->advice, sizeof guess->advice, "did you mean '%s'?", guess->best);
    return guess->advice;
}

const char *pxl_nearest_name(const char *typed, const char *const *names, size_t count) {
    if (!typed || !names)
        return NULL;
    PxGuess guess = {.typed = typed};
    for (size_t i = 0; i < count; i++)
        px_guess_offer(&guess, names[i]);
    return guess.best;
}
