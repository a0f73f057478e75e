/* Programs come from a small grammar. A capital letter in a rule stands for one of its own rules,
 * and the numbers favour the edges of 8, 16 and 32-bit lanes. */
#include "selftest/programs.h"

#include <stdio.h>
#include <string.h>

#include "base/maths.h"

/* Alternatives are separated by spaces. */
static const char VALUES[] =
    "(V+V) (V-V) (V-V) (V*L) (V*N) (V/V) (V/N) (V%V) (V%N) (V>>D) (V<<D) (V>>(V&15)) (L<<(V&7)) "
    "(V&V) (V|V) (V^V) ~V (-V) abs(V-V) abs(V) sqrt(V) min(V,V) max(V,V) clamp(V,0,255) "
    "clamp(V,N,V) (T?V:V) (T?255:0) T t[V] u[V] ((L*N+L*N-L*N+N)>>D) (L+L+L+L)/N";
static const char TESTS[] = "(V>V) (V>N) (V<N) (V>=V) (V<=N) (V==V) (V!=N) (T&&T) (T||V) !V";
static const char LEAVES[] = "C C C C C[O,O] C[O,O] C[O,0] x y k m N";
static const char NUMBERS[] =
    "1 2 3 5 7 9 25 64 100 127 128 129 254 255 256 257 1000 32767 32768 65535 65536 (-1) (-3) "
    "(-128) (-300) (-32768) 100003";
static const char COUNTS[] = "1 1 2 3 4 7 8 9 15";
static const char OFFSETS[] = "0 1 -1 1 -1 2 -2 7 -7";
/* Some results wrap, so that their low bits show. */
static const char RESULTS[] = "V V (V&255) (V>>D&255)";
static const char *const SETS[] = {"p", "p", "r g b", "luma cb cr"};
static const char *const PROGRAMS[] = {"R",
                                       "R",
                                       "R",
                                       "a=V;(a>V?a:V)+a%N",
                                       "state\ts=V;s+=V;(s>>D)-V",
                                       "state\ts=C<<7;s=V*N;s^C",
                                       "C=R;C=R",
                                       "R+image[O,O]-image"};

typedef struct Inventor {
    PxRandom *random;
    const char *channels;
    PxInvented made;
    size_t used;
} Inventor;

static void expand(Inventor *inventor, const char *rule, size_t length, uint32_t depth);

static void choose(Inventor *inventor, const char *rules, uint32_t depth) {
    uint32_t count = 1;
    for (const char *letter = rules; *letter != '\0'; letter++)
        count += *letter == ' ';
    for (uint32_t skipped = px_random_below(inventor->random, count); skipped > 0; skipped--)
        rules += strcspn(rules, " ") + 1;
    expand(inventor, rules, strcspn(rules, " "), depth);
}

static void expand(Inventor *inventor, const char *rule, size_t length, uint32_t depth) {
    enum { ENOUGH_BYTES = 150 };
    for (const char *letter = rule; letter < rule + length; letter++) {
        const bool ends = depth == 0 || inventor->used > ENOUGH_BYTES;
        if (*letter == 'L' || (*letter == 'V' && ends))
            choose(inventor, LEAVES, 0);
        else if (*letter == 'V')
            choose(inventor, VALUES,
                   px_random_below(inventor->random, depth + 1) == 0 ? 0 : depth - 1);
        else if (*letter == 'T')
            choose(inventor, ends ? "(L>L)" : TESTS, depth - !ends);
        else if (*letter == 'R')
            choose(inventor, RESULTS, depth);
        else if (*letter == 'C')
            choose(inventor, inventor->channels, 0);
        else if (*letter == 'N' || *letter == 'D' || *letter == 'O')
            choose(inventor, *letter == 'N' ? NUMBERS : *letter == 'D' ? COUNTS : OFFSETS, 0);
        else if (inventor->used + 1 < sizeof inventor->made.text)
            inventor->made.text[inventor->used++] = *letter;
    }
}

static void write_rule(Inventor *inventor, const char *rule) {
    enum { DEPTH = 3 };
    expand(inventor, rule, strlen(rule), DEPTH);
}

PxInvented px_invent_program(PxRandom *random, const char *image) {
    Inventor inventor = {random, SETS[px_random_below(random, PX_COUNT(SETS))]};
    write_rule(&inventor, "'param m=-32768..100003;table t=D,255,D,0,99;table u=N,N,N;");
    write_rule(&inventor, PROGRAMS[px_random_below(random, PX_COUNT(PROGRAMS))]);
    const uint32_t k = px_random_below(random, 256);
    const int32_t m = (int32_t)px_random_below(random, 600) - 300;
    const bool has_image = strstr(inventor.made.text, "image") != NULL;
    (void)snprintf(inventor.made.text + inventor.used, sizeof inventor.made.text - inventor.used,
                   "':k=%u:m=%d%s%s", k, m, has_image ? ":image=" : "", has_image ? image : "");
    return inventor.made;
}

/* Half are a row times a column, which the vector code sums in two passes. */
PxInvented px_invent_weights(PxRandom *random) {
    const uint32_t side = 3 + 2 * px_random_below(random, 3);
    const bool separable = px_random_below(random, 2) == 0;
    const uint32_t reach = 2U << px_random_below(random, separable ? 5 : 9);
    const int32_t lowest = px_random_below(random, 2) == 0 ? 0 : -(int32_t)reach / 2;
    int32_t drawn[49];
    for (size_t i = 0; i < PX_COUNT(drawn); i++)
        drawn[i] = lowest + (int32_t)px_random_below(random, reach);
    PxInvented made;
    size_t used = 0;
    for (uint32_t i = 0; i < side * side; i++)
        used +=
            (size_t)snprintf(made.text + used, sizeof made.text - used, "%s%d", i > 0 ? "/" : "",
                             separable ? drawn[i % side] * drawn[side + i / side] : drawn[i]);
    return made;
}
