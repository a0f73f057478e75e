/* JPEG to planes. The usual samplings come straight from the inverse DCT, without a copy. */
#include <stdlib.h>

#include "base/maths.h"
#include "base/status.h"
#include "io/buffer.h"
#include "io/jpeg/describe.h"
#include "io/jpeg/libjpeg.h"
#include "io/path.h"

enum { ROW_ALIGNMENT = 64 };

struct pxl_decoder {
    struct jpeg_decompress_struct jpeg;
    PxJpegErrors errors;
    PxBuffer pixels;
    bool only_checking;
    /* The picture in hand has one in every `fields` rows of the frame, from `first_row` on. */
    uint32_t fields, first_row;
};

pxl_status pxl_decoder_create(pxl_decoder **decoder) {
    PX_REQUIRE(decoder);
    *decoder = calloc(1, sizeof **decoder);
    return *decoder ? PXL_OK : px_out_of_memory();
}

void pxl_decoder_destroy(pxl_decoder *decoder) {
    if (decoder)
        free(decoder->pixels.data);
    free(decoder);
}

/* The format in which the components lie as libjpeg holds them, or none. At a reduced scale it
 * keeps more of the chroma than of the luma. */
static pxl_format planar_format(const struct jpeg_decompress_struct *jpeg) {
    const jpeg_component_info *y = jpeg->comp_info, *u = y + 1, *v = y + 2;
    if (jpeg->out_color_space != JCS_YCbCr || u->h_samp_factor != v->h_samp_factor ||
        u->v_samp_factor != v->v_samp_factor)
        return PXL_FORMAT_NONE;
    const int across = y->h_samp_factor * (int)PX_BLOCK_SIDE(y);
    const int down = y->v_samp_factor * (int)PX_BLOCK_SIDE(y);
    const int chroma_across = u->h_samp_factor * (int)PX_BLOCK_SIDE(u);
    const int chroma_down = u->v_samp_factor * (int)PX_BLOCK_SIDE(u);
    if (y->downsampled_width != jpeg->output_width ||
        y->downsampled_height != jpeg->output_height ||
        y->v_samp_factor != jpeg->max_v_samp_factor || y->h_samp_factor != jpeg->max_h_samp_factor)
        return PXL_FORMAT_NONE;
    if (across == chroma_across && down == chroma_down)
        return PXL_FORMAT_I444;
    if (across == 2 * chroma_across && down == chroma_down)
        return PXL_FORMAT_I422;
    return across == 2 * chroma_across && down == 2 * chroma_down ? PXL_FORMAT_I420
                                                                  : PXL_FORMAT_NONE;
}

static uint32_t band_rows(const jpeg_component_info *component) {
    return (uint32_t)component->v_samp_factor * PX_BLOCK_SIDE(component);
}

static uint8_t *row_of(const pxl_decoder *decoder, const pxl_frame *frame, size_t plane, size_t y) {
    return frame->data[plane] +
           (y * decoder->fields + decoder->first_row) * (size_t)frame->stride[plane];
}

/* Whole blocks are written, so the planes are padded to them. */
static pxl_status read_planes(pxl_decoder *decoder, pxl_frame *frame) {
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    uint64_t offset[4] = {0};
    for (size_t i = 0; i < 3; i++) {
        const jpeg_component_info *component = &jpeg->comp_info[i];
        const size_t stride = px_round_up(
            (size_t)component->width_in_blocks * PX_BLOCK_SIDE(component), ROW_ALIGNMENT);
        frame->stride[i] = (ptrdiff_t)stride;
        offset[i + 1] = offset[i] + (uint64_t)stride * band_rows(component) *
                                        jpeg->total_iMCU_rows * decoder->fields;
    }
    if (offset[3] > PTRDIFF_MAX)
        return px_out_of_memory();
    PX_TRY(px_buffer_fit(&decoder->pixels, (size_t)offset[3]));
    for (size_t i = 0; i < 3; i++)
        frame->data[i] = decoder->pixels.data + offset[i];

    JSAMPROW rows[3][PX_JPEG_BAND_ROWS];
    JSAMPARRAY planes[3] = {rows[0], rows[1], rows[2]};
    for (size_t band = 0; band < jpeg->total_iMCU_rows; band++) {
        for (size_t i = 0; i < 3; i++) {
            const size_t count = band_rows(&jpeg->comp_info[i]);
            for (size_t y = 0; y < count; y++)
                rows[i][y] = row_of(decoder, frame, i, band * count + y);
        }
        jpeg_read_raw_data(jpeg, planes, band_rows(jpeg->comp_info));
    }
    return PXL_OK;
}

/* Adobe's files, which are nearly all, hold the light that each ink leaves. */
static void inks_to_rgb(const uint8_t *inks, uint8_t *rgb, size_t width, bool adobe) {
    const uint32_t flip = adobe ? 0 : 255;
    for (size_t x = 0; x < width; x++)
        for (size_t i = 0; i < 3; i++)
            rgb[3 * x + i] =
                (uint8_t)(((inks[4 * x + i] ^ flip) * (inks[4 * x + 3] ^ flip) + 127) / 255);
}

static pxl_status read_rows(pxl_decoder *decoder, pxl_frame *frame) {
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    const pxl_desc desc = frame->desc;
    const size_t stride = px_round_up(pxl_plane_row_bytes(&desc, 0), ROW_ALIGNMENT);
    size_t bytes = 0;
    PX_TRY(pxl_frame_wrap(NULL, &desc, NULL, stride, 0, &bytes));
    PX_TRY(px_buffer_fit(&decoder->pixels, bytes));
    PX_TRY(pxl_frame_wrap(frame, &desc, decoder->pixels.data, stride, 0, NULL));
    JSAMPARRAY mixed = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, desc.width * 4, 1);
    for (size_t y = 0; y < jpeg->output_height; y++) {
        JSAMPROW row = row_of(decoder, frame, 0, y);
        const bool direct = jpeg->out_color_space != JCS_CMYK && desc.format != PXL_FORMAT_I444;
        jpeg_read_scanlines(jpeg, direct ? &row : mixed, 1);
        if (jpeg->out_color_space == JCS_CMYK)
            inks_to_rgb(mixed[0], row, desc.width, jpeg->saw_Adobe_marker);
        for (size_t i = 0; i < 3 && desc.format == PXL_FORMAT_I444; i++) {
            row = row_of(decoder, frame, i, y);
            for (size_t x = 0; x < desc.width; x++)
                row[x] = mixed[0][3 * x + i];
        }
    }
    return PXL_OK;
}

static pxl_status decode(pxl_decoder *decoder, const pxl_packet *packet,
                         const pxl_decode_request *request, pxl_frame *frame) {
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    const pxl_desc *stored = &packet->frame.desc;
    jpeg_create_decompress(jpeg);
    PX_TRY(px_jpeg_read_header(jpeg, packet));
    if (jpeg->jpeg_color_space == JCS_YCbCr)
        jpeg->out_color_space = request->luma_only ? JCS_GRAYSCALE : JCS_YCbCr;
    jpeg->dct_method = JDCT_ISLOW;
    jpeg->scale_num = 1;
    jpeg->scale_denom = PX_MAX(request->divisor, 1U);
    jpeg_calc_output_dimensions(jpeg);

    *frame = (pxl_frame){.desc = *stored};
    pxl_desc *desc = &frame->desc;
    desc->width = jpeg->output_width;
    desc->height = jpeg->output_height * decoder->fields;
    desc->format = planar_format(jpeg);
    jpeg->raw_data_out = desc->format != PXL_FORMAT_NONE;
    if (jpeg->out_color_space == JCS_GRAYSCALE)
        desc->format = PXL_FORMAT_GRAY;
    else if (!jpeg->raw_data_out)
        desc->format = jpeg->out_color_space == JCS_YCbCr ? PXL_FORMAT_I444 : PXL_FORMAT_RGB24;
    if (request->divisor > 1) {
        desc->reduced_from.divisor = request->divisor;
        desc->reduced_from.format = stored->format;
        desc->reduced_from.width = stored->width;
        desc->reduced_from.height = stored->height;
    }
    jpeg_start_decompress(jpeg);
    if (decoder->only_checking && !jpeg->arith_code && !jpeg_has_multiple_scans(jpeg) &&
        px_jpeg_scan_is_whole(jpeg))
        return PXL_OK;
    return jpeg->raw_data_out ? read_planes(decoder, frame) : read_rows(decoder, frame);
}

/* libjpeg starts afresh for each picture, or one without tables would get those of the last. */
static pxl_status decode_guarded(pxl_decoder *decoder, const pxl_packet *packet,
                                 const pxl_decode_request *request, pxl_frame *frame) {
    decoder->jpeg.err = px_jpeg_catch_errors(&decoder->errors);
    if (setjmp(decoder->errors.escape) == 0)
        decoder->errors.status = decode(decoder, packet, request, frame);
    jpeg_destroy_decompress(&decoder->jpeg);
    return decoder->errors.status;
}

/* Two fields are woven at full scale: each shrunk alone, they would not lie between each other. */
static pxl_status decode_frame(pxl_decoder *decoder, const pxl_packet *packet,
                               pxl_decode_request request, pxl_frame *frame) {
    pxl_packet pictures[2];
    decoder->fields = px_jpeg_split(packet, pictures);
    decoder->first_row = 0;
    if (decoder->fields == 1)
        return decode_guarded(decoder, packet, &request, frame);
    const PxJpegWalk first = px_jpeg_header(pictures), second = px_jpeg_header(pictures + 1);
    if (!px_jpeg_fields_match(&first, &second))
        return px_fail(PXL_ERROR_DATA, "the JPEG does not match its packet");
    request.divisor = decoder->only_checking ? request.divisor : 1;
    decoder->first_row = first.field != PXL_FIELD_TOP;
    PX_TRY(decode_guarded(decoder, pictures, &request, frame));
    decoder->first_row ^= 1;
    return decode_guarded(decoder, pictures + 1, &request, frame);
}

pxl_status pxl_decoder_run(pxl_decoder *decoder, const pxl_packet *packet,
                           const pxl_decode_request *request, pxl_frame *frame) {
    PX_REQUIRE(decoder && packet && frame);
    const pxl_decode_request asked = request ? *request : (pxl_decode_request){0};
    PX_TRY(px_check_reserved(&asked, pxl_decode_request));
    PX_TRY(px_check_reserved(packet, pxl_packet));
    if (!packet->jpeg)
        return px_fail(PXL_ERROR_USAGE, "the packet holds no JPEG");
    if (asked.divisor > 8 || (asked.divisor & (asked.divisor - 1)) != 0)
        return px_fail(PXL_ERROR_USAGE, "a JPEG is decoded at 1/1, 1/2, 1/4 or 1/8 scale");
    pxl_frame decoded;
    const pxl_status status = decode_frame(decoder, packet, asked, &decoded);
    if (status != PXL_OK)
        return packet->name ? px_fail_in(status, px_input_title(packet->name)) : status;
    decoded.timestamp_ns = packet->frame.timestamp_ns;
    decoded.wall_clock_ns = packet->frame.wall_clock_ns;
    decoded.sequence = packet->frame.sequence;
    *frame = decoded;
    return PXL_OK;
}

/* To learn whether a scan ends early, its Huffman codes must be counted. Where that cannot show the
 * picture to be whole, it is decoded at the smallest scale instead. */
pxl_status pxl_decoder_check(pxl_decoder *decoder, const pxl_packet *packet) {
    PX_REQUIRE(decoder);
    static const pxl_decode_request least = {.divisor = 8, .luma_only = true};
    pxl_frame unused;
    decoder->only_checking = true;
    const pxl_status status = pxl_decoder_run(decoder, packet, &least, &unused);
    decoder->only_checking = false;
    return status;
}
