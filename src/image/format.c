#include "image/format.h"

#include <string.h>

#include "base/maths.h"
#include "base/names.h"
#include "base/status.h"

#define GRAY(id, name, aliases, depth, packing_, pixels, bytes)            \
    [PXL_FORMAT_##id] = {{name, aliases, PXL_FAMILY_GRAY, 1, depth, 0, 0}, \
                         .packing = PX_PACKING_##packing_,                 \
                         .group_pixels = (pixels),                         \
                         .group_bytes = (bytes)}
#define YUV422(id, name, aliases, v_first, chroma_leads)              \
    [PXL_FORMAT_##id] = {{name, aliases, PXL_FAMILY_YUV, 1, 8, 1, 0}, \
                         .packing = PX_PACKING_YUV422,                \
                         .group_pixels = 2,                           \
                         .group_bytes = 4,                            \
                         .swapped = (v_first),                        \
                         .chroma_first = (chroma_leads)}
#define YUV(id, name, aliases, planes, shift_x, shift_y, v_first)                               \
    [PXL_FORMAT_##id] = {{name, aliases, PXL_FAMILY_YUV, planes, 8, shift_x, shift_y},          \
                         .packing = (planes) == 2 ? PX_PACKING_SEMI_PLANAR : PX_PACKING_PLANAR, \
                         .group_pixels = 1,                                                     \
                         .group_bytes = 1,                                                      \
                         .swapped = (v_first)}
#define RGB(id, name, aliases, packing_, bytes, b_first)              \
    [PXL_FORMAT_##id] = {{name, aliases, PXL_FAMILY_RGB, 1, 8, 0, 0}, \
                         .packing = PX_PACKING_##packing_,            \
                         .group_pixels = 1,                           \
                         .group_bytes = (bytes),                      \
                         .swapped = (b_first)}
#define MOSAIC(id, name, aliases, phase, depth, packing_, pixels, bytes)    \
    [PXL_FORMAT_##id] = {{name, aliases, PXL_FAMILY_BAYER, 1, depth, 0, 0}, \
                         .packing = PX_PACKING_##packing_,                  \
                         .group_pixels = (pixels),                          \
                         .group_bytes = (bytes),                            \
                         .bayer_phase = (phase)}
#define BAYER(id, name, rggb, grbg, gbrg, bggr, ...)         \
    MOSAIC(RGGB##id, "rggb" name, rggb, 0, __VA_ARGS__),     \
        MOSAIC(GRBG##id, "grbg" name, grbg, 1, __VA_ARGS__), \
        MOSAIC(GBRG##id, "gbrg" name, gbrg, 2, __VA_ARGS__), \
        MOSAIC(BGGR##id, "bggr" name, bggr, 3, __VA_ARGS__)
#define TENSOR(id, name, packing_, planes, elements, depth, is_signed_)      \
    [PXL_FORMAT_##id] = {{name, "", PXL_FAMILY_TENSOR, planes, depth, 0, 0}, \
                         .packing = PX_PACKING_##packing_,                   \
                         .group_pixels = 1,                                  \
                         .group_bytes = (elements) * (depth) / 8,            \
                         .is_signed = (is_signed_)}
#define TENSORS(id, name, ...)                             \
    TENSOR(U8_##id, "u8-" name, __VA_ARGS__, 8, false),    \
        TENSOR(I8_##id, "i8-" name, __VA_ARGS__, 8, true), \
        TENSOR(F32_##id, "f32-" name, __VA_ARGS__, 32, true)

static const PxFormat formats[] = {
    GRAY(GRAY, "gray", "gray8 y8 GREY Y800", 8, PLANAR, 1, 1),
    GRAY(GRAY10, "gray10", "gray10le Y10", 10, WORDS, 1, 2),
    GRAY(GRAY12, "gray12", "gray12le Y12", 12, WORDS, 1, 2),
    GRAY(GRAY16, "gray16", "gray16le Y16", 16, WORDS, 1, 2),
    GRAY(GRAY10P, "gray10p", "Y10P", 10, MIPI, 4, 5),
    GRAY(GRAY12P, "gray12p", "Y12P", 12, MIPI, 2, 3),
    YUV422(YUYV, "yuyv", "yuyv422 YUY2", false, false),
    YUV422(UYVY, "uyvy", "uyvy422", false, true),
    YUV422(YVYU, "yvyu", "yvyu422", true, false),
    YUV422(VYUY, "vyuy", "", true, true),
    YUV(NV12, "nv12", "NM12", 2, 1, 1, false),
    YUV(NV21, "nv21", "NM21", 2, 1, 1, true),
    YUV(NV16, "nv16", "NM16", 2, 1, 0, false),
    YUV(I420, "i420", "yuv420p yuvj420p YU12 YM12 IYUV", 3, 1, 1, false),
    YUV(YV12, "yv12", "YM21", 3, 1, 1, true),
    YUV(I422, "i422", "yuv422p yuvj422p 422P YM16", 3, 1, 0, false),
    YUV(I444, "i444", "yuv444p yuvj444p YM24", 3, 0, 0, false),
    RGB(RGB24, "rgb24", "RGB3", INTERLEAVED, 3, false),
    RGB(BGR24, "bgr24", "BGR3", INTERLEAVED, 3, true),
    RGB(RGBA, "rgba", "rgb0 AB24 XB24", INTERLEAVED, 4, false),
    RGB(BGRA, "bgra", "bgr0 AR24 XR24 BGR4", INTERLEAVED, 4, true),
    RGB(RGB565, "rgb565", "rgb565le RGBP", RGB565, 2, true),
    BAYER(8, "8", "bayer_rggb8 RGGB", "bayer_grbg8 GRBG", "bayer_gbrg8 GBRG",
          "bayer_bggr8 bggr BA81", 8, PLANAR, 1, 1),
    BAYER(10, "10", "RG10", "BA10", "GB10", "BG10", 10, WORDS, 1, 2),
    BAYER(12, "12", "RG12", "BA12", "GB12", "BG12", 12, WORDS, 1, 2),
    BAYER(16, "16", "bayer_rggb16le bayer_rggb16 RG16", "bayer_grbg16le bayer_grbg16 GR16",
          "bayer_gbrg16le bayer_gbrg16 GB16", "bayer_bggr16le bayer_bggr16 BYR2", 16, WORDS, 1, 2),
    BAYER(10P, "10p", "pRAA", "pgAA", "pGAA", "pBAA", 10, MIPI, 4, 5),
    BAYER(12P, "12p", "pRCC", "pgCC", "pGCC", "pBCC", 12, MIPI, 2, 3),
    TENSORS(NCHW, "nchw", PLANAR, 3, 1),
    TENSORS(NHWC, "nhwc", INTERLEAVED, 1, 3),
    TENSORS(NCHW_GRAY, "nchw-gray", PLANAR, 1, 1),
    TENSORS(NHWC_GRAY, "nhwc-gray", INTERLEAVED, 1, 1),
};

const PxFormat *px_format(pxl_format format) {
    return format != PXL_FORMAT_NONE && (size_t)format < PX_COUNT(formats) ? &formats[format]
                                                                           : NULL;
}

const pxl_format_info *pxl_format_get(pxl_format format) {
    const PxFormat *found = px_format(format);
    return found ? &found->info : NULL;
}

pxl_format px_bayer_with_phase(pxl_format format, uint32_t phase) {
    return (pxl_format)(format - formats[format].bayer_phase + phase);
}

typedef enum Match { MATCH_NONE, MATCH_ANY_CASE, MATCH_EXACT } Match;

static Match match_word(const char *typed, const char *word) {
    if (strcmp(typed, word) == 0)
        return MATCH_EXACT;
    return px_same_name(typed, word) ? MATCH_ANY_CASE : MATCH_NONE;
}

static Match match_format(const char *typed, const pxl_format_info *info) {
    Match best = match_word(typed, info->name);
    for (const char *rest = info->aliases; *rest != '\0' && best == MATCH_NONE;) {
        char alias[24] = {0};
        const size_t length = strcspn(rest, " ");
        memcpy(alias, rest, PX_MIN(length, sizeof alias - 1));
        best = match_word(typed, alias);
        if (best == MATCH_NONE && length == 3) { /* a FourCC such as "Y10 " */
            alias[length] = ' ';
            best = match_word(typed, alias);
        }
        rest += length + (rest[length] == ' ');
    }
    return best;
}

/* For some names, suggesting the nearest spelling would lead to wrong pixels. */
static const char *advice_for(const char *name, PxGuess *guess) {
    const size_t length = strlen(name);
    if (length > 4 && px_same_name(name + length - 2, "be"))
        return "words must be little-endian; swap the bytes, as 'dd conv=swab' does";
    if (px_same_name(name, "rgb"))
        guess->best = "rgb24";
    if (px_same_name(name, "bgr"))
        guess->best = "bgr24";
    return px_guess_advice(guess, "'pixlane list formats' names them");
}

pxl_status pxl_format_parse(const char *name, pxl_format *format, pxl_range *range) {
    PX_REQUIRE(name && format);
    PxGuess guess = {.typed = name};
    Match best = MATCH_NONE;
    size_t found = 0;
    size_t rival = 0; /* V4L2's pgAA and pGAA differ in case alone */
    for (size_t i = 1; i < PX_COUNT(formats); i++) {
        const Match match = match_format(name, &formats[i].info);
        if (match > best) {
            best = match;
            found = i;
            rival = 0;
        } else if (match == best) {
            rival = i;
        }
        px_guess_offer(&guess, formats[i].info.name);
    }
    if (best == MATCH_NONE)
        return px_fail(PXL_ERROR_USAGE, "unknown format '%s'; %s", name, advice_for(name, &guess));
    if (rival != 0)
        return px_fail(PXL_ERROR_USAGE, "format '%s' is ambiguous; write %s or %s", name,
                       formats[found].info.name, formats[rival].info.name);
    *format = (pxl_format)found;
    if (range && strpbrk(name, "jJ")) /* only FFmpeg's yuvj names have the letter */
        *range = PXL_RANGE_FULL;
    return PXL_OK;
}
