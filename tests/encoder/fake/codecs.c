/* The simplest streams that any decoder reads. */
#include <string.h>
#include <sys/param.h>

#include "encoder.h"

typedef struct Bits {
    uint8_t *at;
    bool is_jpeg; /* the two escape their bytes differently */
    uint32_t byte, count, zeros;
} Bits;

static void put_byte(Bits *bits, uint8_t byte) {
    if (!bits->is_jpeg && bits->zeros >= 2 && byte <= 3) {
        *bits->at++ = 3;
        bits->zeros = 0;
    }
    *bits->at++ = byte;
    bits->zeros = byte ? 0 : bits->zeros + 1;
    if (bits->is_jpeg && byte == UINT8_MAX)
        *bits->at++ = 0;
}

static void put(Bits *bits, uint32_t count, uint32_t value) {
    while (count-- > 0) {
        bits->byte = bits->byte << 1 | (value >> count & 1);
        if (++bits->count % 8 == 0)
            put_byte(bits, (uint8_t)bits->byte);
    }
}

static uint32_t bit_length(uint32_t value) {
    return value ? 32 - (uint32_t)__builtin_clz(value) : 0;
}

static void put_golomb(Bits *bits, uint32_t value) {
    put(bits, 2 * bit_length(value + 1) - 1, value + 1);
}

static void align(Bits *bits) {
    put(bits, -bits->count % 8, bits->is_jpeg ? UINT8_MAX : 0);
}

/* Rows beyond the buffer repeat its last. */
static uint8_t sample(const Picture *picture, uint32_t plane, uint32_t x, uint32_t y) {
    if (plane == 0)
        return picture->planes[0][MIN(y, picture->rows - 1) * picture->stride + x];
    y = MIN(y, (picture->rows >> picture->chroma_shift_y) - 1);
    return picture->planes[plane][y * picture->chroma_stride + x * picture->chroma_step];
}

static Bits begin_nal(uint8_t *to, uint8_t type) {
    return (Bits){mempcpy(to, (const uint8_t[]){0, 0, 0, 1, 0x60 | type}, 5)};
}

static uint8_t *end_nal(Bits *bits) {
    put(bits, 1, 1);
    align(bits);
    return bits->at;
}

/* 4:2:0 in 8 bits, and one scaling list, which stops at its second entry. */
static void put_high_fields(Bits *sps) {
    put_golomb(sps, 1);
    put(sps, 5, 0x1b);
    put_golomb(sps, 15); /* 8 + 8 */
    put_golomb(sps, 32); /* 16 - 16 */
    put(sps, 7, 0);
}

/* Wrong in all that it says, but for 30 frames a second. */
static void put_vui(Bits *sps) {
    put(sps, 9, 0x1ff);
    put(sps, 32, 7 << 16 | 3);
    put(sps, 8, 0xb7); /* overscan, and full range with colours */
    put(sps, 24, 0x040404);
    put(sps, 2, 1);
    put(sps, 32, 1);
    put(sps, 32, 60);
    put(sps, 5, 0x10);
}

uint8_t *write_h264_headers(uint8_t *to, const Picture *picture, bool high, bool crops) {
    Bits sps = begin_nal(to, 7);
    put(&sps, 24, (high ? 100 << 16 : 66 << 16 | 0x4000) | 40);
    put_golomb(&sps, 0);
    if (high)
        put_high_fields(&sps);
    put_golomb(&sps, 4); /* frame numbers of 8 bits */
    put_golomb(&sps, 2); /* in decoding order */
    put_golomb(&sps, 1); /* one reference */
    put(&sps, 1, 0);
    put_golomb(&sps, (picture->width - 1) / 16);
    put_golomb(&sps, (picture->height - 1) / 16);
    put(&sps, 3, 6 | crops);
    for (uint32_t side = 0; crops && side < 4; side++)
        put_golomb(&sps, side % 2 * (-(side == 1 ? picture->width : picture->height) % 16 / 2));
    put(&sps, 1, high);
    if (high)
        put_vui(&sps);
    Bits pps = begin_nal(end_nal(&sps), 8);
    put(&pps, 16, 0xce3c); /* all zero, but that slices control deblocking */
    return end_nal(&pps);
}

uint8_t *write_h264_frame(uint8_t *to, const Picture *picture, uint32_t number, uint32_t key_id) {
    Bits slice = begin_nal(to, number == 0 ? 5 : 1);
    put_golomb(&slice, 0);
    put_golomb(&slice, number == 0 ? 7 : 5); /* I, or P */
    put_golomb(&slice, 0);
    put(&slice, 8, number);
    if (number == 0)
        put_golomb(&slice, key_id);
    put(&slice, number == 0 ? 2 : 3, 0); /* references as usual */
    put_golomb(&slice, 0);
    put_golomb(&slice, 1); /* no deblocking */
    for (uint32_t top = 0; top < picture->height; top += 16) {
        for (uint32_t left = 0; left < picture->width; left += 16) {
            if (number > 0)
                put_golomb(&slice, 0); /* none skipped */
            put_golomb(&slice, number == 0 ? 25 : 30);
            align(&slice);
            for (uint32_t i = 0; i < 256; i++)
                put_byte(&slice, sample(picture, 0, left + i % 16, top + i / 16));
            for (uint32_t i = 0; i < 128; i++)
                put_byte(&slice,
                         sample(picture, 1 + i / 64, left / 2 + i % 8, top / 2 + i / 8 % 8));
        }
    }
    return end_nal(&slice);
}

static uint8_t *put_segment(uint8_t *to, uint8_t marker, const uint8_t *body, uint8_t bytes) {
    return mempcpy(mempcpy(to, (const uint8_t[]){0xff, marker, 0, bytes + 2}, 4), body, bytes);
}

/* A mean's category is its own code of four bits, and the one AC code ends the block. */
static void put_block(Bits *scan, const Picture *picture, uint32_t plane, uint32_t left,
                      uint32_t top, int32_t *previous) {
    int32_t sum = 32;
    for (uint32_t i = 0; i < 64; i++)
        sum += sample(picture, plane, left + i % 8, top + i / 8);
    const int32_t step = sum / 64 - 128 - previous[plane];
    const uint32_t category = bit_length((uint32_t)(step < 0 ? -step : step));
    previous[plane] += step;
    put(scan, 4, category);
    put(scan, category, (uint32_t)(step - (step < 0)));
    put(scan, 1, 0);
}

/* Like CODA's, it has no JFIF segment and is padded after its end. */
uint8_t *write_jpeg(uint8_t *to, const Picture *picture) {
    const uint8_t planes = picture->planes[1] ? 3 : 1, across = planes == 3 ? 2 : 1;
    const uint8_t down = planes == 3 ? 1 + (uint8_t)picture->chroma_shift_y : 1;
    uint8_t steps[65] = {0};
    memset(steps + 1, 8, 64);
    // clang-format off
    const uint8_t frame[] = {8, (uint8_t)(picture->height >> 8), (uint8_t)picture->height,
                             (uint8_t)(picture->width >> 8), (uint8_t)picture->width, planes,
                             1, (uint8_t)(across << 4 | down), 0, 2, 0x11, 0, 3, 0x11, 0};
    const uint8_t means[26] = {[4] = 9, [18] = 1, 2, 3, 4, 5, 6, 7, 8}, rest[18] = {0x10, 1};
    // clang-format on
    to = put_segment(mempcpy(to, "\xff\xd8", 2), 0xdb, steps, sizeof steps);
    to = put_segment(to, 0xc0, frame, (uint8_t)(6 + 3 * planes));
    to = put_segment(put_segment(to, 0xc4, means, sizeof means), 0xc4, rest, sizeof rest);
    to = planes == 3 ? put_segment(to, 0xda, (const uint8_t[]){3, 1, 0, 2, 0, 3, 0, 0, 63, 0}, 10)
                     : put_segment(to, 0xda, (const uint8_t[]){1, 1, 0, 0, 63, 0}, 6);
    Bits scan = {to, true};
    int32_t previous[3] = {0};
    for (uint32_t top = 0; top < picture->height; top += 8U * down) {
        for (uint32_t left = 0; left < picture->width; left += 8U * across) {
            for (uint32_t i = 0; i < (uint32_t)across * down; i++)
                put_block(&scan, picture, 0, left + i % 2 * 8, top + i / 2 * 8, previous);
            for (uint32_t plane = 1; plane < planes; plane++)
                put_block(&scan, picture, plane, left / 2, top / down, previous);
        }
    }
    align(&scan);
    return mempcpy(scan.at, "\xff\xd9\xff\xff\0\0", 6);
}
