/* The codecs of a build without libjpeg-turbo. */
#include "base/status.h"
#include "io/jpeg/lossless.h"

static pxl_status absent(void) {
    return px_fail(PXL_ERROR_DATA, "this build has no JPEG; build with -DPIXLANE_JPEG=ON");
}

pxl_status pxl_decoder_create(pxl_decoder **decoder) {
    PX_REQUIRE(decoder);
    *decoder = NULL;
    return absent();
}

void pxl_decoder_destroy(pxl_decoder *decoder) {
    (void)decoder;
}

pxl_status pxl_decoder_run(pxl_decoder *decoder, const pxl_packet *packet,
                           const pxl_decode_request *request, pxl_frame *frame) {
    (void)decoder, (void)packet, (void)request, (void)frame;
    return absent();
}

pxl_status pxl_decoder_check(pxl_decoder *decoder, const pxl_packet *packet) {
    (void)decoder, (void)packet;
    return absent();
}

pxl_status pxl_encoder_create(uint32_t quality, pxl_encoder **encoder) {
    PX_REQUIRE(encoder);
    (void)quality;
    *encoder = NULL;
    return absent();
}

void pxl_encoder_destroy(pxl_encoder *encoder) {
    (void)encoder;
}

pxl_status pxl_encoder_run(pxl_encoder *encoder, const pxl_frame *frame, pxl_packet *packet) {
    (void)encoder, (void)frame, (void)packet;
    return absent();
}

pxl_status px_lossless_run(PxLossless *lossless, const pxl_packet *packet, const PxMove *move,
                           pxl_packet *moved) {
    (void)lossless, (void)packet, (void)move, (void)moved;
    return absent();
}
