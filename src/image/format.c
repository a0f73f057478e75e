#include "image/format.h"

#include "base/maths.h"

/* After the pixels of a group come its bytes, and then any further members. */
#define FORMAT(id, name, aliases, family, planes, depth, shift_x, shift_y, packing_, pixels, ...) \
    [PXL_FORMAT_##id] = {{name, aliases, PXL_FAMILY_##family, planes, depth, shift_x, shift_y},   \
                         packing_,                                                                \
                         pixels,                                                                  \
                         __VA_ARGS__}
#define GRAY(id, name, aliases, depth, packing, ...) \
    FORMAT(id, name, aliases, GRAY, 1, depth, 0, 0, PX_PACKING_##packing, __VA_ARGS__)
#define GRAY_WORDS(bits, aliases)                                                              \
    GRAY(GRAY##bits, "gray" #bits, "gray" #bits "le Y" #bits " R" #bits " Mono" #bits aliases, \
         bits, WORDS, 1, 2)
#define GRAY_BE(bits, aliases)                                                              \
    GRAY(GRAY##bits##BE, "gray" #bits "be", aliases, bits, WORDS, 1, 2, .big_endian = true, \
         .plain = PXL_FORMAT_GRAY##bits)
#define YUV422(id, name, aliases, v_first, chroma_leads)                                      \
    FORMAT(id, name, aliases, YUV, 1, 8, 1, 0, PX_PACKING_YUV422, 2, 4, .swapped = (v_first), \
           .chroma_first = (chroma_leads))
#define YUV_PLANES(id, name, aliases, planes, depth, shift_x, shift_y, ...) \
    FORMAT(id, name, aliases, YUV, planes, depth, shift_x, shift_y,         \
           (planes) == 2 ? PX_PACKING_SEMI_PLANAR : PX_PACKING_PLANAR, 1, __VA_ARGS__)
#define YUV(id, name, aliases, planes, shift_x, shift_y, v_first) \
    YUV_PLANES(id, name, aliases, planes, 8, shift_x, shift_y, 1, .swapped = (v_first))
#define DEEP_PAIRS(id, name, aliases, depth, shift_y, kin)                                      \
    YUV_PLANES(id, name, name "le" aliases, 2, depth, 1, shift_y, 2, .low_zeros = 16 - (depth), \
               .plain = PXL_FORMAT_##kin)
#define DEEP_PLANES(kind, bits, gstreamer, shift_x, shift_y)                                   \
    YUV_PLANES(I##kind##P##bits, "i" #kind "p" #bits,                                          \
               "yuv" #kind "p" #bits "le yuv" #kind "p" #bits " " gstreamer "_" #bits "LE", 3, \
               bits, shift_x, shift_y, 2, .plain = PXL_FORMAT_I##kind)
#define DEEP_YUV(bits)                                                          \
    DEEP_PLANES(420, bits, "I420", 1, 1), DEEP_PLANES(422, bits, "I422", 1, 0), \
        DEEP_PLANES(444, bits, "Y444", 0, 0)
#define RGB(id, name, aliases, packing, ...) \
    FORMAT(id, name, aliases, RGB, 1, 8, 0, 0, PX_PACKING_##packing, 1, __VA_ARGS__)
#define RGB_WORDS(id, name, aliases, be_aliases, b_first, five)                                  \
    RGB(id, name, name "le " aliases, RGB_WORD, 2, .swapped = (b_first), .short_green = (five)), \
        RGB(id##BE, name "be", be_aliases, RGB_WORD, 2, .swapped = (b_first),                    \
            .short_green = (five), .big_endian = true)

/* `family` is one of the next macros. It gets the order in capitals, in small letters and as
 * GenICam's two, then its phase, its own aliases and the bits. */
#define BAYER(family, bits, rggb, grbg, gbrg, bggr)                                       \
    family(RGGB, "rggb", "RG", 0, rggb, bits), family(GRBG, "grbg", "GR", 1, grbg, bits), \
        family(GBRG, "gbrg", "GB", 2, gbrg, bits), family(BGGR, "bggr", "BG", 3, bggr, bits)
#define MOSAIC(id, name, aliases, phase, depth, packing, ...)                           \
    FORMAT(id, name, aliases, BAYER, 1, depth, 0, 0, PX_PACKING_##packing, __VA_ARGS__, \
           .bayer_phase = (phase))
// NOLINTBEGIN(bugprone-macro-parentheses): strings are joined
#define IN_BYTES(id, name, two, phase, aliases, bits)                                          \
    MOSAIC(id##bits, name #bits, "bayer_" name "8 " aliases " S" #id "8 Bayer" two "8", phase, \
           bits, PLANAR, 1, 1)
#define IN_WORDS(id, name, two, phase, aliases, bits)                                        \
    MOSAIC(id##bits, name #bits, aliases " " name #bits "le S" #id #bits " Bayer" two #bits, \
           phase, bits, WORDS, 1, 2)
#define IN_BE_WORDS(id, name, two, phase, aliases, bits)                                         \
    MOSAIC(id##bits##BE, name #bits "be", aliases, phase, bits, WORDS, 1, 2, .big_endian = true, \
           .plain = PXL_FORMAT_##id##bits)
#define IN_MIPI(id, name, two, phase, aliases, bits)                                          \
    MOSAIC(id##bits##P, name #bits "p",                                                       \
           aliases " " two #bits "P S" #id #bits "P S" #id #bits "_CSI2P", phase, bits, MIPI, \
           8 / ((bits)-8), (bits) / ((bits)-8))
// NOLINTEND(bugprone-macro-parentheses)

#define TENSOR(id, name, packing, planes, elements, depth, is_signed_)         \
    FORMAT(id, name, "", TENSOR, planes, depth, 0, 0, PX_PACKING_##packing, 1, \
           (elements) * (depth) / 8, .is_signed = (is_signed_))
#define TENSORS(id, name, ...)                             \
    TENSOR(U8_##id, "u8-" name, __VA_ARGS__, 8, false),    \
        TENSOR(I8_##id, "i8-" name, __VA_ARGS__, 8, true), \
        TENSOR(F32_##id, "f32-" name, __VA_ARGS__, 32, true)

/* Aliases are those of FFmpeg, V4L2, GStreamer, DRM, libcamera and GenICam. DRM and libcamera name
 * a little-endian word from its top, so their RGB888 starts with blue. */
static const PxFormat formats[] = {
    GRAY(GRAY, "gray", "gray8 y8 GREY Y800 R8 Mono8", 8, PLANAR, 1, 1),
    GRAY_WORDS(10, " GRAY10_LE16"),
    GRAY_WORDS(12, ""),
    GRAY_WORDS(14, ""),
    GRAY_WORDS(16, " GRAY16_LE"),
    GRAY_BE(10, ""),
    GRAY_BE(12, ""),
    GRAY_BE(14, ""),
    GRAY_BE(16, "Y16-BE Y16_BE GRAY16_BE"),
    GRAY(GRAY10P, "gray10p", "Y10P R10_CSI2P", 10, MIPI, 4, 5),
    GRAY(GRAY12P, "gray12p", "Y12P R12_CSI2P", 12, MIPI, 2, 3),
    YUV422(YUYV, "yuyv", "yuyv422 YUY2 YUV422_8 YCbCr422_8", false, false),
    YUV422(UYVY, "uyvy", "uyvy422 YUV422_8_UYVY YUV422Packed YCbCr422_8_CbYCrY", false, true),
    YUV422(YVYU, "yvyu", "yvyu422", true, false),
    YUV422(VYUY, "vyuy", "", true, true),
    YUV(NV12, "nv12", "NM12 NV12M", 2, 1, 1, false),
    YUV(NV21, "nv21", "NM21 NV21M", 2, 1, 1, true),
    YUV(NV16, "nv16", "NM16 NV16M", 2, 1, 0, false),
    YUV(NV61, "nv61", "NM61 NV61M", 2, 1, 0, true),
    YUV(NV24, "nv24", "", 2, 0, 0, false),
    YUV(NV42, "nv42", "", 2, 0, 0, true),
    YUV(I420, "i420", "yuv420p yuvj420p YU12 YM12 IYUV YUV420 YUV420M", 3, 1, 1, false),
    YUV(YV12, "yv12", "YM21 YVU420 YVU420M", 3, 1, 1, true),
    YUV(I422, "i422", "yuv422p yuvj422p 422P YM16 YU16 Y42B YUV422M", 3, 1, 0, false),
    YUV(YV16, "yv16", "YM61 YVU422 YVU422M", 3, 1, 0, true),
    YUV(I444, "i444", "yuv444p yuvj444p YM24 YU24 Y444 YUV444 YUV444M", 3, 0, 0, false),
    YUV(YV24, "yv24", "YM42 YVU444 YVU444M", 3, 0, 0, true),
    DEEP_PAIRS(P010, "p010", " P010_10LE", 10, 1, NV12),
    DEEP_PAIRS(P012, "p012", " P012_LE", 12, 1, NV12),
    DEEP_PAIRS(P016, "p016", " P016_LE", 16, 1, NV12),
    DEEP_PAIRS(P210, "p210", "", 10, 0, NV16),
    DEEP_YUV(10),
    DEEP_YUV(12),
    DEEP_YUV(16),
    RGB(RGB24, "rgb24", "RGB3 RGB BGR888 BG24 RGB8Packed", INTERLEAVED, 3),
    RGB(BGR24, "bgr24", "BGR3 BGR RGB888 RG24 BGR8Packed", INTERLEAVED, 3, .swapped = true),
    RGB(RGBA, "rgba", "rgb0 AB24 XB24 RGBx RGBA32 RGBX32 ABGR8888 XBGR8888 RGBa8", INTERLEAVED, 4),
    RGB(BGRA, "bgra", "bgr0 AR24 XR24 BGR4 BGRx ABGR32 XBGR32 ARGB8888 XRGB8888 BGRa8", INTERLEAVED,
        4, .swapped = true),
    RGB(ARGB, "argb", "0rgb BA24 BX24 RGB4 xRGB ARGB32 XRGB32 BGRA8888 BGRX8888", INTERLEAVED, 4,
        .alpha_first = true),
    RGB(ABGR, "abgr", "0bgr RA24 RX24 xBGR BGRA32 BGRX32 RGBA8888 RGBX8888", INTERLEAVED, 4,
        .swapped = true, .alpha_first = true),
    RGB_WORDS(RGB565, "rgb565", "RGBP RGB16", "RGBR RGB565X RGB565_BE", false, false),
    RGB_WORDS(BGR565, "bgr565", "BGR16", "", true, false),
    RGB_WORDS(RGB555, "rgb555", "RGBO XR15 AR15 RGB15 XRGB555 ARGB555 XRGB1555 ARGB1555",
              "RGBQ XR15-BE AR15-BE RGB555X XRGB555X ARGB555X", false, true),
    RGB_WORDS(BGR555, "bgr555", "XB15 AB15 BGR15 XBGR555 ABGR555 XBGR1555 ABGR1555", "", true,
              true),
    BAYER(IN_BYTES, 8, "RGGB", "GRBG", "GBRG", "bggr BA81"),
    BAYER(IN_WORDS, 10, "RG10", "BA10", "GB10", "BG10"),
    BAYER(IN_WORDS, 12, "RG12", "BA12", "GB12", "BG12"),
    BAYER(IN_WORDS, 14, "RG14", "GR14", "GB14", "BG14"),
    BAYER(IN_WORDS, 16, "bayer_rggb16le bayer_rggb16 RG16", "bayer_grbg16le bayer_grbg16 GR16",
          "bayer_gbrg16le bayer_gbrg16 GB16", "bayer_bggr16le bayer_bggr16 BYR2"),
    BAYER(IN_BE_WORDS, 10, "", "", "", ""),
    BAYER(IN_BE_WORDS, 12, "", "", "", ""),
    BAYER(IN_BE_WORDS, 14, "", "", "", ""),
    BAYER(IN_BE_WORDS, 16, "bayer_rggb16be", "bayer_grbg16be", "bayer_gbrg16be", "bayer_bggr16be"),
    BAYER(IN_MIPI, 10, "pRAA", "pgAA", "pGAA", "pBAA"),
    BAYER(IN_MIPI, 12, "pRCC", "pgCC", "pGCC", "pBCC"),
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
