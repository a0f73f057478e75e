#include "io/jpeg/libjpeg.h"

#include "base/status.h"

enum { FIRST_OUTPUT_BYTES = 32768 };

static void escape(j_common_ptr codec) {
    PxJpegErrors *errors = (PxJpegErrors *)codec->err;
    const int code = codec->err->msg_code;
    char text[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, text);
    if (code == JERR_OUT_OF_MEMORY)
        errors->status = px_out_of_memory();
    else if (code == JWRN_HIT_MARKER)
        errors->status = px_fail(PXL_ERROR_DATA, "the JPEG is cut short");
    else
        errors->status = px_fail(PXL_ERROR_DATA, "the JPEG is damaged or unsupported: %s", text);
    longjmp(errors->escape, 1);
}

/* These warnings are ignored, because cameras cause them with pictures that are whole. Where
 * the data ends libjpeg supplies an end marker, and warns again if that comes too soon. */
static void hear(j_common_ptr codec, int level) {
    const int code = codec->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL && code != JWRN_JPEG_EOF)
        escape(codec);
}

struct jpeg_error_mgr *px_jpeg_catch_errors(PxJpegErrors *errors) {
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = escape;
    errors->manager.emit_message = hear;
    return &errors->manager;
}

pxl_status px_jpeg_read_header(j_decompress_ptr jpeg, const pxl_packet *packet) {
    const pxl_desc *stored = &packet->frame.desc;
    jpeg_mem_src(jpeg, packet->jpeg, (unsigned long)packet->jpeg_bytes);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->image_width != stored->width || jpeg->image_height != stored->height ||
        jpeg->out_color_space == JCS_UNKNOWN)
        return px_fail(PXL_ERROR_DATA, "the JPEG does not match its packet");
    return PXL_OK;
}

static void make_room(j_compress_ptr jpeg, size_t used) {
    PxBuffer *buffer = ((PxJpegOutput *)jpeg->dest)->buffer;
    if (px_buffer_grow(buffer, used + FIRST_OUTPUT_BYTES) != PXL_OK)
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
    jpeg->dest->next_output_byte = buffer->data + used;
    jpeg->dest->free_in_buffer = buffer->capacity - used;
}

static void begin_output(j_compress_ptr jpeg) {
    make_room(jpeg, 0);
}

static boolean extend_output(j_compress_ptr jpeg) {
    make_room(jpeg, ((PxJpegOutput *)jpeg->dest)->buffer->capacity);
    return TRUE;
}

static void end_output(j_compress_ptr jpeg) {
    (void)jpeg;
}

void px_jpeg_write_to(j_compress_ptr jpeg, PxJpegOutput *output, PxBuffer *buffer) {
    *output = (PxJpegOutput){{.init_destination = begin_output,
                              .empty_output_buffer = extend_output,
                              .term_destination = end_output},
                             buffer};
    jpeg->dest = &output->manager;
}
