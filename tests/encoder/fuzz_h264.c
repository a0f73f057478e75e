/* An encoder's buffers, which the byte 0xFE parts. What is completed once must not change again. */
#include <stdlib.h>
#include <string.h>

#include "io/write/h264.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

static pxl_packet packet_of(const uint8_t *data, size_t bytes) {
    return (pxl_packet){
        {{PXL_FORMAT_NV12, 14, 10}}, data, bytes, .rate = {30000, 1001}, .aspect = {10, 11}};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    PxH264 stream = {0}, second = {0};
    for (size_t at = 0, count = 0; at < bytes; at += count + 1) {
        const uint8_t *end = memchr(data + at, 0xFE, bytes - at);
        count = end ? (size_t)(end - data) - at : bytes - at;
        pxl_packet packet = packet_of(data + at, count);
        if (px_h264_complete(&stream, &packet) != PXL_OK)
            break;
        pxl_packet again = packet_of(packet.jpeg, packet.jpeg_bytes);
        if (!packet.dependent && px_h264_complete(&second, &again) == PXL_OK &&
            (again.dependent || again.jpeg_bytes != packet.jpeg_bytes ||
             memcmp(again.jpeg, packet.jpeg, packet.jpeg_bytes) != 0))
            abort();
    }
    free(stream.out.data);
    free(second.out.data);
    return 0;
}
