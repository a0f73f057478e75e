/* The syntax and its names are those of H.264, sections 7.3.2.1.1 and E.1.1. */
#include "io/write/h264.h"

#include <string.h>

#include "base/pace.h"
#include "base/status.h"
#include "image/aspect.h"

enum { NAL_SLICE = 1, NAL_IDR = 5, NAL_SPS = 7, NAL_PPS = 8, NAL_DELIMITER = 9, NAL_TYPE = 31 };
enum { MOST_SPS_BYTES = 512, ADDED_BYTES = 64, EXTENDED_ASPECT = 255 };
enum { CODE_709 = 1, CODE_601 = 6 };

static const uint8_t start_code[] = {0, 0, 0, 1};

/* An SPS without its escapes, and its new form. Places count bits. */
typedef struct Rewriter {
    uint8_t from[MOST_SPS_BYTES], to[MOST_SPS_BYTES + ADDED_BYTES];
    uint32_t read, end, written;
    bool copying; /* what is read is written too */
} Rewriter;

static void put_bits(Rewriter *sps, uint32_t count, uint32_t value) {
    for (; count-- > 0; sps->written++)
        sps->to[sps->written / 8] |= (uint8_t)((value >> count & 1) << (7 - sps->written % 8));
}

/* Exp-Golomb, for a value below 2^31. */
static void put_number(Rewriter *sps, uint32_t value) {
    const uint32_t zeros = 31 - (uint32_t)__builtin_clz(value + 1);
    put_bits(sps, zeros, 0);
    put_bits(sps, zeros + 1, value + 1);
}

/* Past the end it gives zeros, and `read` tells of that. */
static uint32_t get_bits(Rewriter *sps, uint32_t count) {
    uint32_t value = 0;
    for (; count-- > 0; sps->read++) {
        const bool inside = sps->read < sps->end;
        value = value << 1 |
                (inside ? (uint32_t)sps->from[sps->read / 8] >> (7 - sps->read % 8) & 1U : 0);
        put_bits(sps, inside && sps->copying, value);
    }
    return value;
}

static uint32_t get_number(Rewriter *sps) {
    uint32_t zeros = 0;
    while (zeros < 31 && !get_bits(sps, 1))
        zeros++;
    return (1U << zeros) - 1 + get_bits(sps, zeros);
}

static void pass_numbers(Rewriter *sps, uint32_t count) {
    while (count-- > 0 && sps->read <= sps->end)
        (void)get_number(sps);
}

static void pass_scaling_list(Rewriter *sps, uint32_t count) {
    for (uint8_t scale = 8; count-- > 0 && scale != 0;) {
        const uint32_t code = get_number(sps);
        scale = (uint8_t)(code & 1 ? scale + code / 2 + 1 : scale - code / 2);
    }
}

/* Reads up to the picture's size. Gives chroma_format_idc. */
static uint32_t pass_coding_fields(Rewriter *sps) {
    const uint32_t profile = get_bits(sps, 32) >> 16 & UINT8_MAX;
    uint32_t chroma = 1;
    pass_numbers(sps, 1);
    if (profile != 66 && profile != 77 && profile != 88) { /* baseline, main and extended */
        chroma = get_number(sps);
        (void)get_bits(sps, chroma == 3);
        pass_numbers(sps, 2);
        const uint32_t lists = get_bits(sps, 2) & 1 ? (chroma == 3 ? 12 : 8) : 0;
        for (uint32_t i = 0; i < lists; i++)
            if (get_bits(sps, 1))
                pass_scaling_list(sps, i < 6 ? 16 : 64);
    }
    pass_numbers(sps, 1);
    const uint32_t order_type = get_number(sps);
    if (order_type == 1) {
        (void)get_bits(sps, 1);
        pass_numbers(sps, 2);
        pass_numbers(sps, get_number(sps));
    }
    pass_numbers(sps, order_type == 0 ? 2 : 1);
    (void)get_bits(sps, 1);
    return chroma;
}

/* False if the coded picture cannot hold the frame. */
static bool rewrite_crop(Rewriter *sps, uint32_t chroma, const pxl_desc *desc) {
    const uint32_t width = (get_number(sps) + 1) * 16, rows = (get_number(sps) + 1) * 16;
    const uint32_t fields = 2 - get_bits(sps, 1), height = rows * fields;
    (void)get_bits(sps, fields);
    sps->copying = false;
    pass_numbers(sps, 4 * get_bits(sps, 1));
    if (width < desc->width || height < desc->height || (width | height) > UINT16_MAX)
        return false;
    const bool crops = width != desc->width || height != desc->height;
    put_bits(sps, 1, crops);
    if (crops) {
        put_number(sps, 0);
        put_number(sps, (width - desc->width) >> (chroma == 1 || chroma == 2));
        put_number(sps, 0);
        put_number(sps, (height - desc->height) >> (chroma == 1) >> (fields - 1));
    }
    return true;
}

/* Of a VUI that the encoder wrote, what follows the colours is kept. */
static void rewrite_vui(Rewriter *sps, const pxl_packet *packet) {
    const bool had_vui = get_bits(sps, 1);
    if (had_vui) {
        if (get_bits(sps, 1) && get_bits(sps, 8) == EXTENDED_ASPECT)
            (void)get_bits(sps, 32);
        (void)get_bits(sps, get_bits(sps, 1)); /* overscan */
        if (get_bits(sps, 1) && get_bits(sps, 5) & 1)
            (void)get_bits(sps, 24);
    }
    const pxl_desc *desc = &packet->frame.desc;
    pxl_ratio aspect = packet->aspect;
    if (px_ratio_is_known(aspect))
        aspect = px_aspect_near((double)aspect.numerator / aspect.denominator);
    put_bits(sps, 2, 2 | px_ratio_is_known(aspect));
    if (px_ratio_is_known(aspect)) {
        put_bits(sps, 8, EXTENDED_ASPECT);
        put_bits(sps, 32, aspect.numerator << 16 | aspect.denominator);
    }
    /* No overscan; a signal type: of no television system, limited range, with colours. The
     * primaries are sRGB's, as a camera's are, and 601 has 709's curve. */
    put_bits(sps, 7, 1 << 5 | 5 << 2 | 1);
    put_bits(sps, 24,
             CODE_709 << 16 | CODE_709 << 8 |
                 (desc->matrix == PXL_MATRIX_709 ? CODE_709 : CODE_601));
    if (had_vui) {
        sps->copying = true;
        while (sps->read < sps->end)
            (void)get_bits(sps, 1);
        return;
    }
    const uint32_t siting =
        (desc->siting_x == PXL_SITING_CENTRE) + 2U * (desc->siting_y == PXL_SITING_START);
    put_bits(sps, 1, 1);
    put_number(sps, siting);
    put_number(sps, siting);
    put_bits(sps, 1, 1); /* timing, in which a tick is a field */
    put_bits(sps, 32, packet->rate.denominator);
    put_bits(sps, 32, 2 * packet->rate.numerator);
    put_bits(sps, 5, 1 << 4); /* a fixed rate, and none of the other four parts */
}

static pxl_status fail_damaged(void) {
    return px_fail(PXL_ERROR_IO, "its H.264 headers are damaged");
}

static pxl_status keep_sps(PxH264 *stream, const pxl_packet *packet, const uint8_t *nal,
                           size_t bytes) {
    Rewriter sps = {.copying = true};
    if (bytes > MOST_SPS_BYTES)
        return fail_damaged();
    for (size_t i = 0; i < bytes; i++) {
        if (i >= 2 && nal[i] == 3 && nal[i - 1] == 0 && nal[i - 2] == 0)
            continue;
        sps.from[sps.end / 8] = nal[i];
        sps.end += 8;
    }
    /* The last bit that is set only marks the end. */
    while (sps.end-- > 0 && !(sps.from[sps.end / 8] << sps.end % 8 & 0x80)) {
    }
    if (!rewrite_crop(&sps, pass_coding_fields(&sps), &packet->frame.desc))
        return fail_damaged();
    rewrite_vui(&sps, packet);
    if (sps.read > sps.end)
        return fail_damaged();
    put_bits(&sps, 1, 1);

    _Static_assert(sizeof start_code + sizeof sps.to * 3 / 2 <= PX_H264_HEADER_BYTES, "it fits");
    uint8_t *to = mempcpy(stream->headers, start_code, sizeof start_code);
    for (uint32_t i = 0; i < (sps.written + 7) / 8; i++) {
        if (sps.to[i] <= 3 && to[-1] == 0 && to[-2] == 0)
            *to++ = 3;
        *to++ = sps.to[i];
    }
    stream->sps_bytes = stream->header_bytes = (size_t)(to - stream->headers);
    return PXL_OK;
}

static pxl_status keep_pps(PxH264 *stream, const uint8_t *nal, size_t bytes) {
    if (sizeof start_code + bytes > sizeof stream->headers - stream->header_bytes)
        return fail_damaged();
    memcpy(mempcpy(stream->headers + stream->header_bytes, start_code, sizeof start_code), nal,
           bytes);
    stream->header_bytes += sizeof start_code + bytes;
    stream->are_new = true;
    return PXL_OK;
}

/* The first start code of three bytes, or `end`. */
static const uint8_t *find_start(const uint8_t *at, const uint8_t *end) {
    while (end - at >= 3 && memcmp(at, start_code + 1, 3) != 0)
        at++;
    return end - at >= 3 ? at : end;
}

pxl_status px_h264_complete(PxH264 *stream, pxl_packet *packet) {
    const uint8_t *end = packet->jpeg + packet->jpeg_bytes;
    /* The headers go before the rest, and a start code may gain a byte. */
    PX_TRY(px_buffer_grow(&stream->out, PX_H264_HEADER_BYTES + 2 * packet->jpeg_bytes));
    uint8_t *start = stream->out.data + PX_H264_HEADER_BYTES, *to = start;
    bool has_pps = false, has_slice = false, is_key = false;
    for (const uint8_t *next = find_start(packet->jpeg, end); end - next > 3;) {
        const uint8_t *nal = next + 3;
        const uint32_t type = *nal & NAL_TYPE;
        has_slice = type >= NAL_SLICE && type <= NAL_IDR;
        next = has_slice ? end : find_start(nal, end);
        size_t bytes = (size_t)(next - nal);
        while (!has_slice && bytes > 0 && nal[bytes - 1] == 0)
            bytes--;
        if (type == NAL_SPS) {
            PX_TRY(keep_sps(stream, packet, nal, bytes));
        } else if (type == NAL_PPS) {
            stream->header_bytes = has_pps ? stream->header_bytes : stream->sps_bytes;
            has_pps = true;
            PX_TRY(keep_pps(stream, nal, bytes));
        } else if (type != NAL_DELIMITER && bytes > 0) { /* it could not follow the headers */
            to = mempcpy(mempcpy(to, start_code, sizeof start_code), nal, bytes);
            /* A picture's first slice begins with the number 0. */
            is_key = type == NAL_IDR && bytes > 1 && nal[1] & 0x80;
        }
    }
    if (is_key && (stream->sps_bytes == 0 || stream->header_bytes == stream->sps_bytes))
        return fail_damaged();
    if (is_key || (has_slice && stream->are_new)) {
        start = memcpy(start - stream->header_bytes, stream->headers, stream->header_bytes);
        stream->are_new = false;
    }
    packet->dependent = !is_key;
    packet->jpeg = start;
    packet->jpeg_bytes = has_slice ? (size_t)(to - start) : 0;
    return PXL_OK;
}
