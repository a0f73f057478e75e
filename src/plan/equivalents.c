#include "plan/equivalents.h"

#include <string.h>

#include "base/names.h"

/* Names, then advice, and so on up to an empty string. */
// clang-format off
static const char equivalents[] =
    "pad videobox\0" "write resize=WxH:fit=pad to scale into bars, or crop=WxH:fill=000000 to add them\0"
    "fps framerate framestep videorate\0" "give the option --out-fps RATE, or --every SECONDS\0"
    "eq brightness contrast exposure colorlevels videobalance\0" "write gain=CONTRAST:offset=BRIGHTNESS, in levels of 255, and gamma=G\0"
    "yadif bwdif w3fdif estdif kerndeint nnedi\0" "write deinterlace\0"
    "trim select\0" "give the options --skip N and --frames N\0"
    "drawtext timeoverlay clockoverlay textoverlay\0" "write text=CAPTION\0"
    "drawbox\0" "write box=WxH+X+Y:line=3\0"
    "boxblur gblur avgblur smartblur\0" "write blur=5\0"
    "unsharp cas\0" "write sharpen=1\0"
    "erosion\0" "write erode\0"
    "dilation\0" "write dilate\0"
    "edgedetect prewitt scharr roberts\0" "write sobel\0"
    "convolution\0" "write convolve=W/W/...\0"
    "lenscorrection lensfun\0" "write undistort\0"
    "perspective remap\0" "write warp=corners=X/Y/... or warp=map=FILE\0"
    "negate invert\0" "write expr=255-p\0"
    "lut lutyuv lutrgb geq curves hue clip limiter\0" "write it as a program for the expr stage\0"
    "gray grayscale monochrome\0" "write format=gray\0"
    "videoconvert colorspace colormatrix\0" "write format=NAME:matrix=M:range=R\0"
    "videoscale zscale\0" "write resize=WxH\0"
    "videocrop\0" "write crop=WxH+X+Y\0"
    "videoflip mirror\0" "write flip=h, flip=v or rotate=90\0"
    "split tee\0" "give each output its own -p and -o\0"
    /* These only look like misspellings. */
    "bbox dblur deconvolve deflate drop interlace noformat setpts tinterlace tmedian xmedian\0" "'pixlane list stages' names them\0"
    "null copy\0" "leave it out\0";
// clang-format on

const char *px_equivalent_of(const char *name) {
    for (const char *names = equivalents; *names != '\0';) {
        const char *advice = names + strlen(names) + 1;
        if (px_find_word(name, names) >= 0)
            return advice;
        names = advice + strlen(advice) + 1;
    }
    return NULL;
}
