/* Linked into the program beside a static libjpeg-turbo. These stand in for modules that pixlane
 * never selects, so that the linker leaves 55 KB in the archive. They are weak, so that a release
 * which arranges its modules differently still links. */
#include <stdio.h>
#include <stdlib.h>

#include <jerror.h>
#include <jpeglib.h>

#define LEAVE_OUT(name, Codec)                     \
    void name(Codec codec);                        \
    __attribute__((weak)) void name(Codec codec) { \
        ERREXIT(codec, JERR_NOT_COMPILED);         \
    }

LEAVE_OUT(jinit_1pass_quantizer, j_decompress_ptr) /* decoding to a palette */
LEAVE_OUT(jinit_2pass_quantizer, j_decompress_ptr)
LEAVE_OUT(jinit_merged_upsampler, j_decompress_ptr) /* decoding to RGB with repeated chroma */
LEAVE_OUT(jinit_arith_encoder, j_compress_ptr)      /* pixlane writes only baseline JPEG */
LEAVE_OUT(jinit_phuff_encoder, j_compress_ptr)
LEAVE_OUT(jinit_color_converter, j_compress_ptr) /* and hands it finished planes */
LEAVE_OUT(jinit_downsampler, j_compress_ptr)
LEAVE_OUT(jinit_c_prep_controller, j_compress_ptr)

/* The loops below are reached only through those modules, or through settings that pixlane never
 * makes: a transform other than JDCT_ISLOW, and decoding YCbCr to RGB. */
static void never_called(void) {
    abort();
}

#define NEVER_CALLED(name) void name(void) __attribute__((weak, alias("never_called")));
#define IN_EACH_RGB_ORDER(before, after)   \
    NEVER_CALLED(before##_extrgb_##after)  \
    NEVER_CALLED(before##_extrgbx_##after) \
    NEVER_CALLED(before##_extxrgb_##after) \
    NEVER_CALLED(before##_extbgr_##after)  \
    NEVER_CALLED(before##_extbgrx_##after) \
    NEVER_CALLED(before##_extxbgr_##after)

NEVER_CALLED(jpeg_fdct_float)
NEVER_CALLED(jpeg_fdct_ifast)
NEVER_CALLED(jpeg_idct_float)
NEVER_CALLED(jpeg_idct_ifast)
NEVER_CALLED(jsimd_fdct_ifast_neon)
NEVER_CALLED(jsimd_h2v1_downsample_neon)
NEVER_CALLED(jsimd_h2v2_downsample_neon)
NEVER_CALLED(jsimd_encode_mcu_AC_first_prepare_neon)
NEVER_CALLED(jsimd_encode_mcu_AC_refine_prepare_neon)
IN_EACH_RGB_ORDER(jsimd, gray_convert_neon)
IN_EACH_RGB_ORDER(jsimd_h2v1, merged_upsample_neon)
IN_EACH_RGB_ORDER(jsimd_h2v2, merged_upsample_neon)
IN_EACH_RGB_ORDER(jsimd_ycc, convert_neon)
NEVER_CALLED(jsimd_ycc_rgb565_convert_neon)
