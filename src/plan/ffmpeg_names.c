/* FFmpeg's spellings of the stages that it shares with this project. */
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "base/status.h"
#include "plan/tokens.h"

enum { WIDTH, HEIGHT, LEFT, TOP, GEOMETRY_VALUES };

/* Takes the bare values and those named w, h, x and y out of the tokens. */
static void take_geometry(PxTokens *tokens, uint32_t wanted, const char *found[GEOMETRY_VALUES]) {
    static const char *const keys[GEOMETRY_VALUES][2] = {
        {"w", "width"}, {"h", "height"}, {"x", "x"}, {"y", "y"}};
    uint32_t bare = 0, kept = 0;
    for (uint32_t i = 0; i < tokens->count; i++) {
        const PxArgument argument = tokens->argument[i];
        uint32_t slot = argument.key ? 0 : bare++;
        while (argument.key && slot < wanted && !px_same_name(argument.key, keys[slot][0]) &&
               !px_same_name(argument.key, keys[slot][1]))
            slot++;
        if (slot < wanted && !found[slot])
            found[slot] = argument.value;
        else
            tokens->argument[kept++] = argument;
    }
    tokens->count = kept;
}

static pxl_status put_geometry(PxTokens *tokens, const char *const found[GEOMETRY_VALUES]) {
    static const char *const before[GEOMETRY_VALUES] = {"", "x", "+", "+"};
    size_t used = 0;
    for (uint32_t i = 0; i < GEOMETRY_VALUES; i++) {
        if (!found[i])
            continue;
        const size_t room = sizeof tokens->rewritten - used;
        const int length = snprintf(tokens->rewritten + used, room, "%s%s", before[i], found[i]);
        if (length < 0 || (size_t)length >= room || (i == TOP && !found[LEFT]))
            return px_fail(PXL_ERROR_USAGE, "%s: give the size as WxH, and a corner as +X+Y",
                           tokens->name);
        used += (size_t)length;
    }
    if (found[WIDTH] || used > 0)
        tokens->argument[tokens->count++] = (PxArgument){NULL, tokens->rewritten};
    return PXL_OK;
}

static pxl_status translate_scale(PxTokens *tokens) {
    const char *found[GEOMETRY_VALUES] = {NULL};
    tokens->name = "resize";
    take_geometry(tokens, 2, found);
    const bool has_both = found[WIDTH] && found[HEIGHT];
    for (uint32_t side = WIDTH; has_both && side <= HEIGHT; side++) {
        if (found[side][0] != '-') /* -N keeps the aspect, rounded to a multiple of N */
            continue;
        if (strcmp(found[side], "-1") != 0 && tokens->count + 2 <= PX_MAX_ARGUMENTS)
            tokens->argument[tokens->count++] = (PxArgument){"multiple", found[side] + 1};
        found[side] = "0";
    }
    return put_geometry(tokens, found);
}

pxl_status px_translate_ffmpeg(PxTokens *tokens) {
    if (px_same_name(tokens->name, "scale") || px_same_name(tokens->name, "resize"))
        return translate_scale(tokens);
    if (px_same_name(tokens->name, "crop")) {
        const char *found[GEOMETRY_VALUES] = {NULL};
        take_geometry(tokens, GEOMETRY_VALUES, found);
        return put_geometry(tokens, found);
    }
    const bool horizontal = px_same_name(tokens->name, "hflip");
    if (horizontal || px_same_name(tokens->name, "vflip")) {
        if (tokens->count > 0)
            return px_fail(PXL_ERROR_USAGE, "%s takes no value", tokens->name);
        tokens->name = "flip";
        tokens->argument[tokens->count++] = (PxArgument){NULL, horizontal ? "h" : "v"};
    }
    return PXL_OK;
}
