/* Netpbm's P1 to P6, and P7, which is PAM. Gray above 8 bits keeps its samples; all else is scaled
 * to 0..255. */
#include <inttypes.h>
#include <string.h>

#include "base/maths.h"
#include "image/desc.h"
#include "image/format.h"
#include "io/path.h"
#include "io/read/file.h"

enum { WORD_BYTES = 24 };

typedef struct Pnm {
    PxFile *file;
    bool plain, bitmap;
    uint32_t channels, max_value;
    bool keeps_depth;
    size_t samples;
    size_t raster_bytes; /* of the binary kinds */
    bool in_header;
    uint32_t header_bytes;
    bool bare_returns; /* a line ended in CR alone */
} Pnm;

static bool is_space(int32_t byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool is_digit(int32_t byte) {
    return byte >= '0' && byte <= '9';
}

/* Past the limit on its length, the header reads as if the file had ended. */
static int32_t peek(const Pnm *pnm) {
    return pnm->in_header && pnm->header_bytes >= PXL_MAX_HEADER_BYTES
               ? -1
               : px_stream_peek(&pnm->file->stream);
}

static int32_t take(Pnm *pnm) {
    const int32_t byte = peek(pnm);
    pnm->file->stream.start += byte >= 0;
    pnm->header_bytes += pnm->in_header && byte >= 0;
    return byte;
}

static void skip_comment(Pnm *pnm) {
    if (peek(pnm) == '#')
        while (peek(pnm) >= 0 && peek(pnm) != '\n' && peek(pnm) != '\r')
            take(pnm);
}

static void skip_blanks(Pnm *pnm) {
    for (skip_comment(pnm); is_space(peek(pnm)); skip_comment(pnm))
        if (take(pnm) == '\r' && peek(pnm) != '\n')
            pnm->bare_returns = true;
}

static pxl_status refuse(const Pnm *pnm, const char *what) {
    if (pnm->in_header && pnm->header_bytes >= PXL_MAX_HEADER_BYTES)
        return px_header_too_long();
    const int32_t byte = peek(pnm);
    if (byte < 0)
        return px_fail(PXL_ERROR_DATA, "the PNM is cut short before %s", what);
    return px_fail(PXL_ERROR_DATA, "the PNM is damaged: found '%c' in place of %s",
                   byte > ' ' && byte <= '~' ? byte : '?', what);
}

/* Stops at UINT32_MAX. */
static pxl_status read_number(Pnm *pnm, const char *what, uint32_t *number) {
    skip_blanks(pnm);
    if (!is_digit(peek(pnm)))
        return refuse(pnm, what);
    uint64_t value = 0;
    do
        value = PX_MIN(value * 10 + (uint64_t)(peek(pnm) - '0'), UINT32_MAX);
    while (take(pnm) >= 0 && (pnm->in_header || !pnm->bitmap) && is_digit(peek(pnm)));
    *number = (uint32_t)value;
    return PXL_OK;
}

/* One blank ends the header, so the LF of a CRLF might be a pixel. It is one if the file needs it,
 * or if the header's lines end in CR alone. */
static pxl_status end_binary_header(Pnm *pnm) {
    skip_comment(pnm);
    if (!is_space(peek(pnm)))
        return refuse(pnm, "the end of the header");
    PxStream *stream = &pnm->file->stream;
    if (take(pnm) == '\r' && !pnm->bare_returns && px_stream_at(stream, "\n") &&
        px_stream_left(stream) != pnm->raster_bytes)
        stream->start++;
    return px_file_expect(pnm->file, pnm->raster_bytes);
}

/* A Bayer format in the options gives the order of a gray picture's mosaic, not its depth. */
static pxl_status choose_format(const Pnm *pnm, pxl_desc *desc) {
    static const pxl_format formats[][2] = {{PXL_FORMAT_GRAY, PXL_FORMAT_RGGB8},
                                            {PXL_FORMAT_GRAY10, PXL_FORMAT_RGGB10},
                                            {PXL_FORMAT_GRAY12, PXL_FORMAT_RGGB12},
                                            {PXL_FORMAT_GRAY16, PXL_FORMAT_RGGB16}};
    const PxFormat *mosaic = px_format(pnm->file->source->options.format);
    const uint32_t white = pnm->max_value;
    const size_t depth = (size_t)(white >= 1U << 8) + (white >= 1U << 10) + (white >= 1U << 12);
    if (mosaic && pnm->channels > 1)
        return px_not_a_mosaic();
    if (mosaic)
        desc->format = px_bayer_with_phase(formats[depth][1], mosaic->bayer_phase);
    else if (pnm->channels == 1)
        desc->format = formats[depth][0];
    else
        desc->format = pnm->channels == 3 ? PXL_FORMAT_RGB24 : PXL_FORMAT_RGBA;
    return PXL_OK;
}

/* Cuts a long word to fit, and replaces what a message could not show. */
static void read_word(Pnm *pnm, char word[WORD_BYTES]) {
    size_t length = 0;
    while (peek(pnm) >= 0 && !is_space(peek(pnm))) {
        const int32_t byte = take(pnm);
        if (length < WORD_BYTES - 1)
            word[length++] = (char)(byte > ' ' && byte <= '~' ? byte : '?');
    }
    word[length] = '\0';
}

/* The depth says what the channels are, unless the type names channels that we do not have. */
static pxl_status read_tuple_type(Pnm *pnm) {
    char word[WORD_BYTES];
    while (peek(pnm) == ' ' || peek(pnm) == '\t')
        take(pnm);
    read_word(pnm, word);
    if (word[0] != '\0' && !px_starts_with(word, "BLACKANDWHITE") &&
        !px_starts_with(word, "GRAYSCALE") && !px_starts_with(word, "RGB"))
        return px_fail(PXL_ERROR_DATA, "a PAM of type %s is not supported; convert it to RGB",
                       word);
    return PXL_OK;
}

static pxl_status read_pam_fields(Pnm *pnm, pxl_desc *desc) {
    for (char word[WORD_BYTES];;) {
        skip_blanks(pnm);
        read_word(pnm, word);
        if (peek(pnm) < 0)
            return refuse(pnm, "the end of the header");
        if (strcmp(word, "ENDHDR") == 0)
            break;
        if (strcmp(word, "WIDTH") == 0)
            PX_TRY(read_number(pnm, "its width", &desc->width));
        else if (strcmp(word, "HEIGHT") == 0)
            PX_TRY(read_number(pnm, "its height", &desc->height));
        else if (strcmp(word, "DEPTH") == 0)
            PX_TRY(read_number(pnm, "its depth", &pnm->channels));
        else if (strcmp(word, "MAXVAL") == 0)
            PX_TRY(read_number(pnm, "its maxval", &pnm->max_value));
        else if (strcmp(word, "TUPLTYPE") == 0)
            PX_TRY(read_tuple_type(pnm));
        else
            return px_fail(PXL_ERROR_DATA, "the PAM is damaged: its header has '%s'", word);
    }
    while (peek(pnm) == ' ' || peek(pnm) == '\t')
        take(pnm);
    if (pnm->channels == 0 || pnm->channels > 4)
        return px_fail(PXL_ERROR_DATA, "a PAM's depth must be 1 to 4, not %u", pnm->channels);
    return PXL_OK;
}

static pxl_status read_pnm_fields(Pnm *pnm, int32_t kind, pxl_desc *desc) {
    pnm->plain = kind <= 3;
    pnm->bitmap = kind % 3 == 1;
    pnm->channels = kind % 3 == 0 ? 3 : 1;
    pnm->max_value = 1;
    PX_TRY(read_number(pnm, "its width", &desc->width));
    PX_TRY(read_number(pnm, "its height", &desc->height));
    return pnm->bitmap ? PXL_OK : read_number(pnm, "its maxval", &pnm->max_value);
}

static pxl_status read_header(Pnm *pnm, pxl_desc *desc) {
    take(pnm);
    const int32_t kind = take(pnm) - '0';
    PX_TRY(kind == 7 ? read_pam_fields(pnm, desc) : read_pnm_fields(pnm, kind, desc));
    if (pnm->header_bytes >= PXL_MAX_HEADER_BYTES)
        return px_header_too_long();
    if (desc->width == 0 || desc->height == 0)
        return px_fail(PXL_ERROR_DATA, "the PNM has a width or height of 0");
    if (pnm->max_value == 0 || pnm->max_value > UINT16_MAX)
        return px_fail(PXL_ERROR_DATA, "a PNM's maxval is 1 to 65535, not %u", pnm->max_value);
    PX_TRY(px_check_size(desc->width, desc->height, pnm->file->source->options.max_pixels));

    const uint32_t sample_bytes = pnm->max_value > UINT8_MAX ? 2 : 1;
    pnm->keeps_depth = sample_bytes == 2 && pnm->channels == 1;
    PX_TRY(choose_format(pnm, desc));
    desc->max_value = pnm->keeps_depth ? pnm->max_value : 0;
    const uint32_t row_samples = desc->width * pnm->channels;
    if (!px_checked_size(row_samples, desc->height, &pnm->samples) ||
        !px_checked_size(pnm->bitmap ? (row_samples + 7) / 8 : row_samples * sample_bytes,
                         desc->height, &pnm->raster_bytes))
        return px_fail(PXL_ERROR_LIMIT, "the picture is past this machine's address limit");
    if (!pnm->plain)
        return end_binary_header(pnm);
    if (px_stream_left(&pnm->file->stream) < pnm->samples)
        return px_fail(PXL_ERROR_DATA, "the PNM is cut short of its %zu samples", pnm->samples);
    return PXL_OK;
}

/* A sample above maxval counts as white. */
static void store(const Pnm *pnm, uint8_t *pixels, size_t index, uint32_t sample) {
    sample = PX_MIN(sample, pnm->max_value);
    if (pnm->keeps_depth) {
        pixels[2 * index] = (uint8_t)sample;
        pixels[2 * index + 1] = (uint8_t)(sample >> 8);
    } else if (pnm->bitmap) {
        pixels[index] = sample ? 0 : 255;
    } else {
        pixels[index] = (uint8_t)((sample * 255 + pnm->max_value / 2) / pnm->max_value);
    }
}

static pxl_status read_plain(Pnm *pnm, uint8_t *pixels) {
    for (size_t i = 0; i < pnm->samples; i++) {
        uint32_t sample = 0;
        PX_TRY(read_number(pnm, "a sample", &sample));
        if (sample > pnm->max_value)
            return px_fail(PXL_ERROR_DATA, "sample %zu is %u, above the PNM's maxval of %u", i + 1,
                           sample, pnm->max_value);
        store(pnm, pixels, i, sample);
    }
    const int32_t next = pnm->file->stream.regular && !pnm->bitmap ? peek(pnm) : -1;
    return next == '.' || next == ',' ? refuse(pnm, "the end of a sample") : PXL_OK;
}

/* This works in place. Bits grow into bytes, so they go from the end. Words shrink, so they go from
 * the start. */
static void convert_raster(const Pnm *pnm, uint8_t *pixels, const pxl_desc *desc) {
    const size_t width = desc->width;
    if (pnm->bitmap) {
        const size_t row_bytes = (width + 7) / 8;
        for (size_t y = desc->height; y-- > 0;)
            for (size_t x = width; x-- > 0;)
                store(pnm, pixels, y * width + x, pixels[y * row_bytes + x / 8] & 0x80U >> x % 8);
    } else if (pnm->max_value > UINT8_MAX) {
        for (size_t i = 0; i < pnm->samples; i++)
            store(pnm, pixels, i, (uint32_t)pixels[2 * i] << 8 | pixels[2 * i + 1]);
    } else if (pnm->max_value < UINT8_MAX) {
        for (size_t i = 0; i < pnm->samples; i++)
            store(pnm, pixels, i, pixels[i]);
    }
}

/* Gray with alpha becomes RGBA, in place and so from the end. */
static void spread_gray(uint8_t *pixels, size_t count) {
    for (size_t i = count; i-- > 0;) {
        pixels[4 * i + 3] = pixels[2 * i + 1];
        memset(pixels + 4 * i, pixels[2 * i], 3);
    }
}

static pxl_status read_frame(PxFile *file, pxl_packet *packet) {
    Pnm pnm = {.file = file, .in_header = true};
    pxl_desc desc = {0};
    PX_TRY(read_header(&pnm, &desc));
    pnm.in_header = false;
    if (pnm.channels > 1 && pnm.max_value > UINT8_MAX && file->frames == 0)
        px_source_note(file->source, PX_DEEP_COLOUR_NOTE);
    if (!pnm.plain && !pnm.bitmap)
        PX_TRY(px_buffer_fit(&file->source->loan->buffer, pnm.raster_bytes));
    PX_TRY(px_source_frame(file->source, &desc, packet));
    uint8_t *pixels = packet->frame.data[0];
    if (pnm.plain)
        return read_plain(&pnm, pixels);
    PX_TRY(px_file_read(file, pixels, pnm.raster_bytes));
    convert_raster(&pnm, pixels, &desc);
    if (pnm.channels == 2)
        spread_gray(pixels, pnm.samples / 2);
    return PXL_OK;
}

static bool seek_frame(PxFile *file) {
    Pnm gap = {.file = file};
    skip_blanks(&gap);
    if (peek(&gap) < 0)
        return false;
    if (px_stream_at(&file->stream, "P") && px_stream_need(&file->stream, 2)) {
        const uint8_t kind = px_stream_data(&file->stream)[1];
        if (kind >= '1' && kind <= '7')
            return true;
    }
    px_source_note(file->source, "data after picture %" PRIu64 " is ignored; is its header right?",
                   file->frames);
    file->finished = true;
    return false;
}

const PxFileType px_pnm_file = {"pnm", NULL, seek_frame, read_frame};
const PxFileType px_pam_file = {"pam", NULL, seek_frame, read_frame};
