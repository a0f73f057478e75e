/* Stage text cut into names, keys and values. Single or double quotes protect commas, colons and
 * spaces; within them a backslash protects the quote and itself. In a size, brackets protect commas
 * too. */
#pragma once

#include "base/arena.h"
#include "plan/size_formula.h"

enum { PX_MAX_ARGUMENTS = 24 };

typedef struct PxArgument {
    const char *key; /* NULL if it has none */
    const char *value;
} PxArgument;

typedef struct PxTokens {
    const char *name;
    uint32_t count;
    PxArgument argument[PX_MAX_ARGUMENTS];
    /* The rest is px_translate_ffmpeg's. */
    char rewritten[PX_GEOMETRY_BYTES]; /* room for a value that it puts together */
    PxSizeFormula formula; /* where there is one, the size among the arguments is a stand-in */
    const char *note;
} PxTokens;

/* Together these read one stage, and leave `text` at the comma or the end after it. The strings are
 * written at `room`, which moves on, and never take more bytes than were read, plus one.
 * `program_key` is that of the first parameter if its value is a program, and else NULL. */
pxl_status px_read_name(const char **text, char **room, PxTokens *tokens);
pxl_status px_read_arguments(const char **text, char **room, const char *program_key,
                             PxTokens *tokens);

/* Rewrites FFmpeg's scale, crop, transpose, hflip and vflip, and any quarter turns, as this project
 * spells them. */
pxl_status px_translate_ffmpeg(PxTokens *tokens);
