#include "io/jpeg/libjpeg.h"

#include "base/status.h"

static void escape(j_common_ptr codec) {
    PxJpegErrors *errors = (PxJpegErrors *)codec->err;
    const int code = codec->err->msg_code;
    char text[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, text);
    if (code == JERR_OUT_OF_MEMORY)
        errors->status = px_out_of_memory();
    else if (code == JWRN_HIT_MARKER || code == JWRN_JPEG_EOF)
        errors->status = px_fail(PXL_ERROR_DATA, "the JPEG is cut short");
    else
        errors->status = px_fail(PXL_ERROR_DATA, "the JPEG is damaged or unsupported: %s", text);
    longjmp(errors->escape, 1);
}

/* These warnings are ignored, because cameras cause them with pictures that are whole. */
static void hear(j_common_ptr codec, int level) {
    const int code = codec->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        escape(codec);
}

struct jpeg_error_mgr *px_jpeg_catch_errors(PxJpegErrors *errors) {
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = escape;
    errors->manager.emit_message = hear;
    return &errors->manager;
}
