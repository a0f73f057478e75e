/* Planes to baseline JPEG. libjpeg reads the caller's rows where they are whole blocks wide. */
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "base/status.h"
#include "image/desc.h"
#include "io/buffer.h"
#include "io/jpeg/describe.h"
#include "io/jpeg/libjpeg.h"

struct pxl_encoder {
    struct jpeg_compress_struct jpeg;
    PxJpegOutput destination;
    PxJpegErrors errors;
    PxBuffer output;
    uint32_t quality;
};

pxl_status pxl_encoder_create(uint32_t quality, pxl_encoder **encoder) {
    PX_REQUIRE(encoder);
    *encoder = NULL;
    if (quality > 100)
        return px_fail(PXL_ERROR_USAGE, "quality is 1 to 100, not %u", quality);
    *encoder = calloc(1, sizeof **encoder);
    if (!*encoder)
        return px_out_of_memory();
    (*encoder)->quality = quality != 0 ? quality : PX_JPEG_DEFAULT_QUALITY;
    return PXL_OK;
}

void pxl_encoder_destroy(pxl_encoder *encoder) {
    if (encoder)
        free(encoder->output.data);
    free(encoder);
}

/* The last row and column are repeated to the end of their blocks. */
static void find_band(const pxl_frame *frame, uint32_t plane, uint32_t first, uint32_t count,
                      JSAMPARRAY padded, JSAMPARRAY rows) {
    const size_t width = pxl_plane_row_bytes(&frame->desc, plane);
    const uint32_t last = pxl_plane_rows(&frame->desc, plane) - 1;
    for (uint32_t y = 0; y < count; y++) {
        uint8_t *row =
            frame->data[plane] + (ptrdiff_t)PX_MIN(first + y, last) * frame->stride[plane];
        if (width % DCTSIZE != 0) {
            memset(mempcpy(padded[y], row, width), row[width - 1], DCTSIZE - width % DCTSIZE);
            row = padded[y];
        }
        rows[y] = row;
    }
}

static void encode(pxl_encoder *encoder, const pxl_frame *frame) {
    struct jpeg_compress_struct *jpeg = &encoder->jpeg;
    const pxl_format_info *format = pxl_format_get(frame->desc.format);
    jpeg_create_compress(jpeg);
    px_jpeg_write_to(jpeg, &encoder->destination, &encoder->output);
    jpeg->image_width = frame->desc.width;
    jpeg->image_height = frame->desc.height;
    jpeg->input_components = format->planes;
    jpeg->in_color_space = format->planes == 1 ? JCS_GRAYSCALE : JCS_YCbCr;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, (int)encoder->quality, TRUE);
    jpeg->dct_method = JDCT_ISLOW;
    jpeg->raw_data_in = TRUE;
    jpeg->comp_info[0].h_samp_factor = 1 << format->chroma_shift_x;
    jpeg->comp_info[0].v_samp_factor = 1 << format->chroma_shift_y;
    jpeg_start_compress(jpeg, TRUE);

    JSAMPROW rows[3][2 * DCTSIZE];
    JSAMPARRAY planes[3] = {rows[0], rows[1], rows[2]}, padded[3] = {NULL};
    const uint32_t band_rows = (uint32_t)DCTSIZE << format->chroma_shift_y;
    for (uint32_t i = 0; i < format->planes; i++)
        padded[i] =
            jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                    jpeg->comp_info[i].width_in_blocks * DCTSIZE, band_rows);
    for (uint32_t band = 0; band * band_rows < frame->desc.height; band++) {
        for (uint32_t i = 0; i < format->planes; i++) {
            const uint32_t count = i == 0 ? band_rows : DCTSIZE;
            find_band(frame, i, band * count, count, padded[i], rows[i]);
        }
        jpeg_write_raw_data(jpeg, planes, band_rows);
    }
    jpeg_finish_compress(jpeg);
}

static pxl_status encode_guarded(pxl_encoder *encoder, const pxl_frame *frame) {
    encoder->jpeg.err = px_jpeg_catch_errors(&encoder->errors);
    encoder->errors.status = PXL_OK;
    if (setjmp(encoder->errors.escape) == 0)
        encode(encoder, frame);
    jpeg_destroy_compress(&encoder->jpeg);
    return encoder->errors.status;
}

pxl_status pxl_encoder_run(pxl_encoder *encoder, const pxl_frame *frame, pxl_packet *packet) {
    PX_REQUIRE(encoder && frame && packet);
    PX_TRY(px_desc_check(&frame->desc, UINT64_MAX));
    PX_TRY(px_frame_check(frame, &frame->desc));
    const pxl_format format = frame->desc.format;
    if ((format != PXL_FORMAT_GRAY && format != PXL_FORMAT_I420 && format != PXL_FORMAT_I422 &&
         format != PXL_FORMAT_I444) ||
        !px_jpeg_shows_as_is(&frame->desc))
        return px_fail(PXL_ERROR_USAGE, "JPEG holds upright gray, i420, i422 or i444 in 601 full "
                                        "range; give the pipeline a sink's accept");
    PX_TRY(pxl_frame_begin_access(frame, false));
    const pxl_status status = encode_guarded(encoder, frame);
    pxl_frame_end_access(frame, false);
    PX_TRY(status);
    packet->frame = (pxl_frame){
        .desc = frame->desc,
        .timestamp_ns = frame->timestamp_ns,
        .sequence = frame->sequence,
        .wall_clock_ns = frame->wall_clock_ns,
        .owner = packet->frame.owner,
    };
    packet->jpeg = encoder->output.data;
    packet->jpeg_bytes = px_jpeg_bytes_written(&encoder->destination);
    return PXL_OK;
}
