/* The input is chunks, each a byte of length, a type and data. The signature and right checksums
 * are added, since libpng would stop at the first wrong one. */
#include <string.h>

#include "fuzzing.h"

enum { TYPE_BYTES = 4, FILE_BYTES = 1 << 16, LARGEST_CHUNK = 12 + UINT8_MAX };

static uint32_t crc_of(const uint8_t *data, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= data[i];
        for (uint32_t bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1) * 0xEDB88320U;
    }
    return ~crc;
}

static uint8_t *put_number(uint8_t *to, uint32_t number) {
    for (uint32_t i = 0; i < 4; i++)
        *to++ = (uint8_t)(number >> (24 - 8 * i));
    return to;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint8_t file[FILE_BYTES];
    uint8_t *end = file;
    while (size > 0 && size > (size_t)data[0] + TYPE_BYTES &&
           end + LARGEST_CHUNK < file + FILE_BYTES) {
        const size_t bytes = (size_t)data[0] + TYPE_BYTES;
        end = put_number(end, data[0]);
        memcpy(end, data + 1, bytes);
        end = put_number(end + bytes, crc_of(data + 1, bytes));
        data += 1 + bytes;
        size -= 1 + bytes;
    }
    fuzz_read_all(fuzz_source("\x89PNG\r\n\x1a\n", file, (size_t)(end - file), false));
    return 0;
}
