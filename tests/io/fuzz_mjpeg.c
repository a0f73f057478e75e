/* The splitter, and all that is done with the pictures it finds. */
#include "fuzzing.h"
#include "io/jpeg/syntax.h"

static void use_picture(const pxl_packet *packet, pxl_decoder *decoder, uint32_t choice) {
    pxl_frame frame;
    const pxl_decode_request request = {1U << choice % 4, choice / 4 % 2};
    const pxl_status status = pxl_decoder_run(decoder, packet, &request, &frame);
    must(status == PXL_OK || status == PXL_ERROR_DATA);
    if (status == PXL_OK)
        (void)pxl_frame_hash(&frame);
    if (pxl_decoder_check(decoder, packet) != PXL_OK)
        return;
    pxl_packet repaired = *packet;
    PxBuffer copy = {0};
    must(px_jpeg_add_huffman_tables(&repaired, &copy) == PXL_OK);
    free(copy.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pxl_decoder *decoder = NULL;
    must(pxl_decoder_create(&decoder) == PXL_OK);
    /* In the fuzzer's own memory, where one byte too far is seen. */
    pxl_packet packet = {.jpeg = data, .jpeg_bytes = size};
    if (px_jpeg_describe(&packet, FUZZ_MAX_PIXELS) == PXL_OK)
        use_picture(&packet, decoder, (uint32_t)size);
    pxl_decoder_destroy(decoder);
    fuzz_read_all(fuzz_source("", data, size, true));
    return 0;
}
