/* Linked into the program beside a static libjpeg-turbo. These stand in for modules that pixlane
 * never selects, so that the linker leaves 20 KB in the archive. They are weak, so that a release
 * which arranges its modules differently still links. */
#include <stdio.h>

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
