/* The splitter, and all that is done with the pictures it finds. */
#include <string.h>

#include "fuzzing.h"
#include "io/jpeg/complete.h"
#include "io/jpeg/describe.h"
#include "io/jpeg/lossless.h"

/* What a move writes is a whole JPEG, of the description that it gives. */
static void move_picture(const pxl_packet *packet, pxl_decoder *decoder, uint32_t choice) {
    const pxl_desc *desc = &packet->frame.desc;
    const PxMove move = {
        .length = {desc->width - (choice & 8 && desc->width > 16 ? desc->width % 16 : 0),
                   desc->height - (choice & 8 && desc->height > 16 ? desc->height % 16 : 0)},
        .reverses = {choice & 1, choice & 2},
        .transposes = choice & 4};
    PxLossless lossless = {0};
    pxl_packet moved, parsed;
    if (px_lossless_run(&lossless, packet, &move, &moved) == PXL_OK) {
        must(pxl_packet_wrap_jpeg(&parsed, moved.jpeg, moved.jpeg_bytes) == PXL_OK);
        must(memcmp(&parsed.frame.desc, &moved.frame.desc, sizeof *desc) == 0);
        pxl_frame frame;
        const bool decodes = pxl_decoder_run(decoder, packet, NULL, &frame) == PXL_OK;
        must(!decodes || pxl_decoder_run(decoder, &moved, NULL, &frame) == PXL_OK);
    }
    px_lossless_free(&lossless);
}

/* A JPEG's metadata goes into one that has none, and that stays whole. */
static void pass_metadata_on(const pxl_packet *packet, pxl_decoder *decoder) {
    static uint8_t black;
    const pxl_frame frame = {{PXL_FORMAT_GRAY, 1, 1}, {&black}, {1}};
    PxMetadata metadata = {0};
    PxBuffer copy = {0};
    pxl_encoder *encoder = NULL;
    pxl_packet made = {.aspect = packet->aspect};
    must(px_jpeg_read_metadata(packet, &metadata) == PXL_OK &&
         pxl_encoder_create(0, &encoder) == PXL_OK &&
         pxl_encoder_run(encoder, &frame, &made) == PXL_OK &&
         px_jpeg_complete(&made, &metadata, &copy) == PXL_OK &&
         pxl_decoder_check(decoder, &made) == PXL_OK);
    pxl_encoder_destroy(encoder);
    free(copy.data);
    free(metadata.buffer.data);
}

static void use_picture(const pxl_packet *packet, pxl_decoder *decoder, uint32_t choice) {
    pxl_frame frame;
    const pxl_decode_request request = {1U << choice % 4, choice / 4 % 2};
    const pxl_status status = pxl_decoder_run(decoder, packet, &request, &frame);
    must(status == PXL_OK || status == PXL_ERROR_DATA);
    if (status == PXL_OK)
        (void)pxl_frame_hash(&frame);
    move_picture(packet, decoder, choice);
    pass_metadata_on(packet, decoder);
    if (pxl_decoder_check(decoder, packet) != PXL_OK)
        return;
    pxl_packet repaired = *packet;
    PxBuffer copy = {0};
    must(px_jpeg_complete(&repaired, &(PxMetadata){0}, &copy) == PXL_OK);
    free(copy.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pxl_decoder *decoder = NULL;
    must(pxl_decoder_create(&decoder) == PXL_OK);
    /* In the fuzzer's own memory, where one byte too far is seen. */
    pxl_packet packet = {.jpeg = data, .jpeg_bytes = size};
    if (px_jpeg_describe(&packet, FUZZ_MAX_PIXELS, 0) == PXL_OK)
        use_picture(&packet, decoder, (uint32_t)size);
    pxl_decoder_destroy(decoder);
    fuzz_read_all(fuzz_source("", data, size, true));
    fuzz_read_all(fuzz_source("", data, size, false));
    return 0;
}
