/* Recognising a file by its content, and raw files. */
#include "io/read/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "image/format.h"
#include "io/avi.h"
#include "io/path.h"

pxl_status px_header_too_long(void) {
    return px_fail(PXL_ERROR_LIMIT, "the header is past the limit of 64 KiB");
}

pxl_status px_not_a_mosaic(void) {
    return px_fail(PXL_ERROR_USAGE, "it is a colour picture, not a mosaic; drop --in-format");
}

pxl_status px_take_as_mosaic(const PxFile *file, pxl_desc *desc) {
    pxl_format asked = file->source->options.format;
    const PxFormat *mosaic = px_format(asked);
    if (!mosaic)
        return PXL_OK;
    if (pxl_format_get(desc->format)->family != PXL_FAMILY_GRAY)
        return px_not_a_mosaic();
    if (desc->format == PXL_FORMAT_GRAY)
        asked = PXL_FORMAT_RGGB8;
    else if (mosaic->packing != PX_PACKING_WORDS)
        asked = PXL_FORMAT_RGGB16;
    else if (mosaic->big_endian)
        asked = (pxl_format)mosaic->plain;
    desc->format = px_bayer_with_phase(asked, mosaic->bayer_phase);
    return PXL_OK;
}

bool px_file_ignore_rest(PxFile *file) {
    if (px_stream_peek(&file->stream) >= 0) {
        px_source_note(file->source, "data after picture %" PRIu64 " is ignored", file->frames);
        file->source->input->has_extras = true;
    }
    file->finished = true;
    return false;
}

static pxl_status cut_short(const PxFile *file, uint64_t expected, uint64_t found) {
    return px_fail(
        PXL_ERROR_DATA,
        "frame %" PRIu64 " is cut short: expected %" PRIu64 " bytes, found %" PRIu64 "%s",
        file->frames + 1, expected, found,
        file->type == &px_raw_file ? "; check --in-format, --in-size and --in-stride" : "");
}

pxl_status px_file_expect(PxFile *file, uint64_t bytes) {
    if (px_stream_buffered(&file->stream) >= bytes)
        return PXL_OK;
    const uint64_t left = px_stream_left(&file->stream);
    return left < bytes ? cut_short(file, bytes, left) : PXL_OK;
}

pxl_status px_file_buffer(PxFile *file, size_t bytes) {
    PX_TRY(px_file_expect(file, bytes));
    return px_stream_need(&file->stream, bytes)
               ? PXL_OK
               : cut_short(file, bytes, px_stream_buffered(&file->stream));
}

pxl_status px_file_read(PxFile *file, uint8_t *to, size_t bytes) {
    const size_t found = px_stream_read(&file->stream, to, bytes);
    return found < bytes ? cut_short(file, bytes, found) : PXL_OK;
}

pxl_status px_file_read_planes(PxFile *file, PxPadding padding, pxl_packet *packet) {
    PxBuffer *buffer = &file->source->loan->buffer;
    size_t bytes = 0;
    PX_TRY(px_frame_wrap_padded(NULL, &file->desc, NULL, padding, &bytes));
    PX_TRY(px_file_expect(file, bytes));
    PX_TRY(px_buffer_fit(buffer, bytes));
    PX_TRY(px_file_read(file, buffer->data, bytes));
    packet->rate = file->rate;
    packet->aspect = file->aspect;
    return px_frame_wrap_padded(&packet->frame, &file->desc, buffer->data, padding, NULL);
}

static uint64_t skip_raw_frames(PxReader *reader, uint64_t count) {
    PxFile *file = (PxFile *)reader;
    const uint64_t left = px_stream_left(&file->stream);
    if (left == UINT64_MAX)
        return 0;
    const uint64_t bytes = PX_MIN(count, left / file->frame_bytes) * file->frame_bytes;
    const uint64_t passed = px_stream_skip(&file->stream, bytes) / file->frame_bytes;
    file->frames += passed;
    return passed;
}

static pxl_status begin_raw(PxFile *file) {
    const pxl_source_options *options = &file->source->options;
    file->desc =
        (pxl_desc){options->format, options->width, options->height, .shift = options->shift};
    size_t bytes = 0;
    PX_TRY(px_frame_wrap_padded(NULL, &file->desc, NULL, PX_PADDING_OF(options), &bytes));
    const uint64_t skipped = px_stream_skip(&file->stream, options->offset);
    file->source->input->has_extras = skipped > 0;
    if (skipped < options->offset)
        return px_fail(PXL_ERROR_DATA, "it ends after %" PRIu64 " bytes, before --in-offset",
                       skipped);
    const uint64_t left = px_stream_left(&file->stream);
    file->frame_bytes = bytes;
    file->reader.skip = skip_raw_frames;
    file->reader.expected = left == UINT64_MAX ? 0 : left / bytes;
    if (px_stream_peek(&file->stream) < 0)
        return px_fail(PXL_ERROR_DATA, "it is empty: expected %zu bytes, found 0", bytes);
    return PXL_OK;
}

static bool seek_raw_frame(PxFile *file) {
    return px_stream_peek(&file->stream) >= 0;
}

static pxl_status read_raw_frame(PxFile *file, pxl_packet *packet) {
    const pxl_source_options *options = &file->source->options;
    return px_file_read_planes(file, PX_PADDING_OF(options), packet);
}

const PxFileType px_raw_file = {"raw", begin_raw, seek_raw_frame, read_raw_frame};

static const char *foreign_kind(PxStream *stream) {
    static const struct {
        uint8_t offset;
        char magic[7], kind[24];
    } kinds[] = {
        {0, "GIF8", "a GIF picture"},        {0, "BM", "a BMP picture"},
        {0, "II*", "a TIFF or DNG picture"}, {0, "MM", "a TIFF or DNG picture"},
        {8, "WEBP", "a WebP picture"},       {0, "PK\3\4", "a zip or .npz archive"},
        {4, "ftyp", "an MP4 or HEIF file"},  {0, "\x1a\x45\xdf\xa3", "a Matroska video"},
        {0, "\x1f\x8b", "a gzip archive"},   {0, "%PDF", "a PDF document"},
    };
    for (size_t i = 0; i < PX_COUNT(kinds); i++) {
        const size_t length = strlen(kinds[i].magic);
        if (px_stream_need(stream, kinds[i].offset + length) &&
            memcmp(px_stream_data(stream) + kinds[i].offset, kinds[i].magic, length) == 0)
            return kinds[i].kind;
    }
    return NULL;
}

/* One of the types that may hold a mosaic, or NULL. */
static const PxFileType *picture_type(PxStream *stream) {
    if (px_stream_at(stream, PX_PNG_MAGIC))
        return &px_png_file;
    if (px_stream_at(stream, PX_NPY_MAGIC))
        return &px_npy_file;
    if (!px_stream_at(stream, "P") || !px_stream_need(stream, 3))
        return NULL;
    const uint8_t *magic = px_stream_data(stream);
    if (magic[1] < '1' || magic[1] > '7' || (magic[2] > ' ' && magic[2] != '#'))
        return NULL;
    return magic[1] == '7' ? &px_pam_file : &px_pnm_file;
}

static bool is_avi(PxStream *stream) {
    return px_stream_at(stream, "RIFF") && px_stream_need(stream, sizeof(PxRiffList)) &&
           memcmp(px_stream_data(stream) + offsetof(PxRiffList, type), "AVI ", 4) == 0;
}

static pxl_status recognise(PxFile *file) {
    const pxl_source_options *options = &file->source->options;
    PxStream *stream = &file->stream;
    if (options->format != PXL_FORMAT_NONE) {
        file->type = options->width != 0 ? &px_raw_file : picture_type(stream);
        return file->type ? PXL_OK : px_raw_needs_size();
    }
    if (px_stream_peek(stream) < 0)
        return px_fail(PXL_ERROR_DATA, "it is empty");
    if (px_stream_at(stream, "\xEF\xBB\xBF")) /* a text editor's byte order mark */
        stream->start += 3;
    const char *foreign = NULL;
    if (px_stream_at(stream, "YUV4MPEG2"))
        file->type = &px_y4m_file;
    else if (picture_type(stream))
        file->type = picture_type(stream);
    else if (is_avi(stream))
        file->type = &px_avi_file;
    else if (options->mjpeg || px_leads_to_jpeg(stream) ||
             (!(foreign = foreign_kind(stream)) &&
              (px_has_extension(file->name, PX_JPEG_STREAM_EXTENSIONS) ||
               (options->width == 0 && px_joins_mjpeg(file)))))
        file->type = &px_jpeg_file;
    else if (foreign)
        return px_fail(PXL_ERROR_DATA,
                       "it is %s, which is not supported; convert it to JPEG, PNG, PNM "
                       "or Y4M",
                       foreign);
    else
        return px_fail(options->width != 0 ? PXL_ERROR_USAGE : PXL_ERROR_DATA,
                       "it is not JPEG, PNG, PNM, PAM, Y4M, AVI or NumPy" PX_RAW_ADVICE);
    if (options->width != 0 && !options->mjpeg && file->source->inputs_begun == 1)
        px_source_note(file->source, "--in-size has no effect on a file that has its own size; "
                                     "the resize stage changes it");
    return PXL_OK;
}

static pxl_status next(PxReader *reader, pxl_packet *packet) {
    PxFile *file = (PxFile *)reader;
    const pxl_status status = !file->finished && file->type->seek_frame(file)
                                  ? file->type->read_frame(file, packet)
                                  : PXL_END;
    if (status != PXL_OK)
        return px_stream_status(&file->stream, status);
    file->frames++;
    if (file->stream.regular && (file->finished || !file->type->seek_frame(file)))
        file->source->at_last_frame = file->stream.status == PXL_OK;
    return PXL_OK;
}

static void close_file(PxReader *reader) {
    px_stream_close(&((PxFile *)reader)->stream);
    free(reader);
}

pxl_status px_file_open(pxl_source *source, const char *name, PxReader **reader) {
    PxFile *file = calloc(1, sizeof *file);
    if (!file)
        return px_out_of_memory();
    file->source = source;
    file->name = name;
    pxl_status status = px_stream_open(&file->stream, source, name);
    if (status == PXL_OK)
        status = recognise(file);
    if (status == PXL_OK && file->type->begin)
        status = file->type->begin(file);
    if (status != PXL_OK) {
        status = px_stream_status(&file->stream, status);
        close_file(&file->reader);
        return status;
    }
    file->reader.kind = file->type->kind;
    file->reader.next = next;
    file->reader.close = close_file;
    *reader = &file->reader;
    return PXL_OK;
}
