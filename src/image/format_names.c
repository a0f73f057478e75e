/* From what people type to a format. */
#include <fnmatch.h>
#include <string.h>

#include "base/maths.h"
#include "base/names.h"
#include "base/status.h"
#include "image/format.h"

enum { NAME_BYTES = 24 };

typedef enum Match { MATCH_NONE, MATCH_ANY_CASE, MATCH_EXACT } Match;

static Match match_word(const char *typed, const char *word) {
    if (strcmp(typed, word) == 0)
        return MATCH_EXACT;
    return px_same_name(typed, word) ? MATCH_ANY_CASE : MATCH_NONE;
}

/* Copies the first of some words, and gives the rest. */
static const char *take_word(const char *words, char word[NAME_BYTES]) {
    const size_t length = strcspn(words, " ");
    memcpy(memset(word, 0, NAME_BYTES), words, PX_MIN(length, (size_t)NAME_BYTES - 1));
    return words + length + (words[length] == ' ');
}

static Match match_format(const char *typed, const pxl_format_info *info) {
    Match best = match_word(typed, info->name);
    for (const char *rest = info->aliases; *rest != '\0' && best == MATCH_NONE;) {
        char alias[NAME_BYTES];
        rest = take_word(rest, alias);
        best = match_word(typed, alias);
        if (best == MATCH_NONE && strlen(alias) == 3) { /* a FourCC such as "Y10 " */
            alias[3] = ' ';
            best = match_word(typed, alias);
        }
    }
    return best;
}

static bool fits_any(const char *name, const char *patterns) {
    char pattern[NAME_BYTES];
    while (*patterns != '\0') {
        patterns = take_word(patterns, pattern);
        if (fnmatch(pattern, name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

/* Names of layouts differ in a letter or a digit, so a near one is offered only for what cannot be
 * the name of another. */
static const char *advice_for(const char *name, PxGuess *guess) {
    if (fits_any(name, "rgb8 bgr8"))
        return "GenICam means rgb24 or bgr24 by it, and FFmpeg one byte a pixel, which is not read";
    if (fits_any(name, "rgb32 bgr32"))
        return "FFmpeg and V4L2 disagree on its order; write the bytes' own: bgra, rgba, argb or "
               "abgr";
    if (fits_any(name, "yuv422"))
        return "DRM and libcamera mean i422 by it, and sensors' manuals yuyv or uyvy";
    if (fits_any(name, "mono1?p* bayer??1?p*"))
        return "GenICam packs bits unlike MIPI, and that is not read; ask the camera for unpacked "
               "words";
    if (fits_any(
            name,
            "nv1[0145] nv[2-9]? ?[0-9][0-9]?* ??[0-9][0-9]?* [!n]?[0-9][0-9] gray[0-9]* "
            "[rgbax][rgbaxo][rgbax]* [ax]yuv yyuv uyvp yuv[0-9]* [yv]u[yv][ax] ?[!v][0-9][0-9]"))
        guess->best = NULL;
    return px_guess_advice(guess, "'pixlane list formats' names them");
}

pxl_status pxl_format_parse(const char *name, pxl_format *format, pxl_range *range) {
    PX_REQUIRE(name && format);
    PxGuess guess = {.typed = name, .most_edits = 1};
    Match best = MATCH_NONE;
    pxl_format found = PXL_FORMAT_NONE;
    pxl_format rival = PXL_FORMAT_NONE; /* V4L2's pgAA and pGAA differ in case alone */
    const pxl_format_info *info = NULL;
    for (pxl_format each = PXL_FORMAT_GRAY; (info = pxl_format_get(each)) != NULL; each++) {
        const Match match = match_format(name, info);
        if (match > best) {
            best = match;
            found = each;
            rival = PXL_FORMAT_NONE;
        } else if (match == best) {
            rival = each;
        }
        px_guess_offer(&guess, info->name);
    }
    if (best == MATCH_NONE)
        return px_fail(PXL_ERROR_USAGE, "unknown format '%s'; %s", name, advice_for(name, &guess));
    if (rival != PXL_FORMAT_NONE)
        return px_fail(PXL_ERROR_USAGE, "format '%s' is ambiguous; write %s or %s", name,
                       pxl_format_get(found)->name, pxl_format_get(rival)->name);
    *format = found;
    if (range && strpbrk(name, "jJ")) /* only FFmpeg's yuvj names have the letter */
        *range = PXL_RANGE_FULL;
    return PXL_OK;
}
