/* FFmpeg's spellings of the stages that it shares with this project. */
#include <stdio.h>
#include <string.h>

#include "base/decimal.h"
#include "base/maths.h"
#include "base/names.h"
#include "base/status.h"
#include "plan/tokens.h"

/* Takes the bare values and those named w, h, x and y out of the tokens. */
static void take_geometry(PxTokens *tokens, uint32_t wanted,
                          const char *found[PX_GEOMETRY_VALUES]) {
    static const char *const keys[PX_GEOMETRY_VALUES] = {"w width out_w", "h height out_h", "x",
                                                         "y"};
    uint32_t bare = 0, kept = 0;
    for (uint32_t i = 0; i < tokens->count; i++) {
        const PxArgument argument = tokens->argument[i];
        uint32_t slot = argument.key ? 0 : bare++;
        while (argument.key && slot < wanted && px_find_word(argument.key, keys[slot]) < 0)
            slot++;
        if (slot < wanted && !found[slot])
            found[slot] = argument.value;
        else
            tokens->argument[kept++] = argument;
    }
    tokens->count = kept;
}

static pxl_status put_geometry(PxTokens *tokens, const char *const found[PX_GEOMETRY_VALUES]) {
    static const char *const before[PX_GEOMETRY_VALUES] = {"", "x", "+", "+"};
    size_t used = 0;
    for (uint32_t i = 0; i < PX_GEOMETRY_VALUES; i++) {
        if (!found[i])
            continue;
        const size_t room = sizeof tokens->rewritten - used;
        const int length = snprintf(tokens->rewritten + used, room, "%s%s", before[i], found[i]);
        if (length < 0 || (size_t)length >= room || (i == PX_TOP && !found[PX_LEFT]))
            return px_fail(PXL_ERROR_USAGE, "%s: give the size as WxH, and a corner as +X+Y",
                           tokens->name);
        used += (size_t)length;
    }
    if (found[PX_WIDTH] || used > 0)
        tokens->argument[tokens->count++] = (PxArgument){NULL, tokens->rewritten};
    return PXL_OK;
}

/* Takes the value of a key out of the tokens; NULL if there is none. */
static const char *take_key(PxTokens *tokens, const char *key) {
    for (PxArgument *at = tokens->argument, *end = at + tokens->count; at < end; at++) {
        if (!at->key || !px_same_name(at->key, key))
            continue;
        const char *value = at->value;
        memmove(at, at + 1, (size_t)(end - at - 1) * sizeof *at);
        tokens->count--;
        return value;
    }
    return NULL;
}

static bool has_formula(const char *const found[PX_GEOMETRY_VALUES]) {
    bool any = false;
    for (size_t i = 0; i < PX_GEOMETRY_VALUES; i++)
        any |= found[i] && found[i][strspn(found[i], "0123456789+-.eExX ")] != '\0';
    return any && found[PX_WIDTH] && found[PX_HEIGHT];
}

static pxl_status put_formula(PxTokens *tokens, const char *const found[PX_GEOMETRY_VALUES]) {
    memcpy((void *)tokens->formula.part, (const void *)found, sizeof tokens->formula.part);
    tokens->argument[tokens->count++] = (PxArgument){NULL, "1x1"};
    return PXL_OK;
}

static pxl_status take_aspect_rule(PxTokens *tokens) {
    const char *rule = take_key(tokens, "force_original_aspect_ratio");
    const char *unit = take_key(tokens, "force_divisible_by");
    const int32_t word = rule ? px_find_word(rule, "disable decrease increase 0 1 2") : 0;
    double number = 1;
    if (word < 0 || (unit && (!px_read_decimal(&unit, &number) || *unit != '\0' || number < 1 ||
                              number > 256 || px_floor(number) < number)))
        return px_fail(PXL_ERROR_USAGE,
                       "scale: force_original_aspect_ratio takes disable, decrease "
                       "or increase, and force_divisible_by 1 to 256");
    tokens->formula.aspect = (PxAspectRule)(word % 3);
    tokens->formula.divisible_by = (uint32_t)number;
    return PXL_OK;
}

static pxl_status translate_scale(PxTokens *tokens) {
    const char *found[PX_GEOMETRY_VALUES] = {NULL};
    const bool is_ffmpeg = px_same_name(tokens->name, "scale");
    tokens->name = "resize";
    PX_TRY(take_aspect_rule(tokens));
    if (take_key(tokens, "flags"))
        return px_fail(PXL_ERROR_USAGE,
                       "scale: in place of flags, write filter=smooth, bilinear, area or nearest");
    take_geometry(tokens, 2, found);
    const bool keeps_aspect = tokens->formula.aspect != PX_ASPECT_FREE;
    if (keeps_aspect && found[PX_WIDTH] && !found[PX_HEIGHT]) { /* WxH */
        char *height = tokens->rewritten;
        (void)snprintf(height, sizeof tokens->rewritten, "%s", found[PX_WIDTH]);
        found[PX_WIDTH] = strsep(&height, "xX");
        found[PX_HEIGHT] = height;
    }
    const bool has_both = found[PX_WIDTH] && found[PX_HEIGHT];
    if (keeps_aspect && !has_both)
        return px_fail(PXL_ERROR_USAGE, "scale: give the size as W:H");
    if (keeps_aspect || has_formula(found))
        return put_formula(tokens, found);
    for (uint32_t side = PX_WIDTH; has_both && side <= PX_HEIGHT; side++) {
        if (is_ffmpeg && strcmp(found[side], "0") == 0)
            tokens->note = "scale: a side of 0 keeps the aspect, as -1 does; to keep the input's "
                           "own side, as FFmpeg's 0 does, write iw or ih";
        if (found[side][0] != '-') /* -N keeps the aspect, rounded to a multiple of N */
            continue;
        if (strcmp(found[side], "-1") != 0 && tokens->count + 2 <= PX_MAX_ARGUMENTS)
            tokens->argument[tokens->count++] = (PxArgument){"multiple", found[side] + 1};
        found[side] = "0";
    }
    return put_geometry(tokens, found);
}

static pxl_status translate_crop(PxTokens *tokens) {
    const char *found[PX_GEOMETRY_VALUES] = {NULL};
    take_geometry(tokens, PX_GEOMETRY_VALUES, found);
    if (!has_formula(found))
        return put_geometry(tokens, found);
    found[PX_LEFT] = found[PX_LEFT] ? found[PX_LEFT] : "(iw-ow)/2";
    found[PX_TOP] = found[PX_TOP] ? found[PX_TOP] : "(ih-oh)/2";
    return put_formula(tokens, found);
}

static pxl_status translate_transpose(PxTokens *tokens) {
    static const char turns[][11] = {"transpose", "90", "270", "transverse"};
    const char *direction = take_key(tokens, "dir");
    if (!direction && tokens->count == 1 && !tokens->argument->key)
        direction = tokens->argument[--tokens->count].value;
    const int32_t word =
        direction ? px_find_word(direction, "0 1 2 3 cclock_flip clock cclock clock_flip") : 0;
    if (word < 0 || tokens->count > 0)
        return px_fail(
            PXL_ERROR_USAGE,
            "transpose takes one of 0 to 3, or cclock_flip, clock, cclock or clock_flip");
    tokens->name = "rotate";
    tokens->argument[tokens->count++] = (PxArgument){NULL, turns[word % 4]};
    return PXL_OK;
}

static void translate_turns(PxTokens *tokens) {
    static const char turns[][4] = {"0", "90", "180", "270"};
    const int32_t word =
        tokens->count == 1 ? px_find_word(tokens->argument->value, "-360 -270 -180 -90 360") : -1;
    if (word >= 0)
        tokens->argument->value = turns[word % 4];
}

pxl_status px_translate_ffmpeg(PxTokens *tokens) {
    if (px_same_name(tokens->name, "scale") || px_same_name(tokens->name, "resize"))
        return translate_scale(tokens);
    if (px_same_name(tokens->name, "crop"))
        return translate_crop(tokens);
    if (px_same_name(tokens->name, "transpose"))
        return translate_transpose(tokens);
    if (px_same_name(tokens->name, "rotate"))
        translate_turns(tokens);
    const bool horizontal = px_same_name(tokens->name, "hflip");
    if (horizontal || px_same_name(tokens->name, "vflip")) {
        if (tokens->count > 0)
            return px_fail(PXL_ERROR_USAGE, "%s takes no value", tokens->name);
        tokens->name = "flip";
        tokens->argument[tokens->count++] = (PxArgument){NULL, horizontal ? "h" : "v"};
    }
    return PXL_OK;
}
