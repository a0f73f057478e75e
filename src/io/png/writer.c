#include "io/png/writer.h"

#include <stdlib.h>

#include "image/desc.h"
#include "io/png/libpng.h"
#include "io/write/containers.h"

/* Of zlib's 1 to 9. The default, 6, takes several times as long for a photo, and saves little. */
enum { COMPRESSION_LEVEL = 2 };

pxl_status px_png_require(pxl_status status) {
    (void)status;
    return PXL_OK;
}

static void send_bytes(png_structp png, png_bytep data, size_t bytes) {
    px_out_file_write(png_get_io_ptr(png), data, bytes);
}

/* The frame's end flushes the file. */
static void do_not_flush(png_structp png) {
    (void)png;
}

/* One that libpng finds damaged is left out. */
static void set_profile(png_structp png, png_infop info, const PxMetadata *metadata,
                        pxl_format format) {
    const size_t bytes = px_metadata_profile_for(metadata, format);
    if (bytes == 0)
        return;
    png_set_benign_errors(png, 1);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                 px_metadata_part(metadata, PX_PROFILE), (png_uint_32)bytes);
}

/* `words` holds a row of deep gray, and is NULL for other formats. */
static void write_picture(png_structp png, png_infop info, const pxl_frame *frame,
                          const PxMetadata *metadata, uint8_t *words) {
    const pxl_desc desc = px_desc_resolve(&frame->desc);
    const PxFormat *format = px_format(desc.format);
    int type = PNG_COLOR_TYPE_GRAY;
    if (format->info.family == PXL_FAMILY_RGB)
        type = format->group_bytes == 4 ? PNG_COLOR_TYPE_RGB_ALPHA : PNG_COLOR_TYPE_RGB;
    png_set_IHDR(png, info, desc.width, desc.height, words ? 16 : 8, type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    set_profile(png, info, metadata, desc.format);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_SUB | PNG_FILTER_UP);
    png_write_info(png, info);
    if (desc.format == PXL_FORMAT_BGR24 || desc.format == PXL_FORMAT_BGRA)
        png_set_bgr(png);
    for (ptrdiff_t y = 0; y < (ptrdiff_t)desc.height; y++) {
        const uint8_t *row = frame->data[0] + y * frame->stride[0];
        for (size_t x = 0; words && x < desc.width; x++)
            png_save_uint_16(words + 2 * x, px_deep_sample(&desc, format, row, x));
        png_write_row(png, words ? words : row);
    }
    png_write_end(png, NULL);
}

static void try_to_write(png_structp png, png_infop info, const pxl_frame *frame,
                         const PxMetadata *metadata, uint8_t *words) {
    if (setjmp(png_jmpbuf(png)) == 0)
        write_picture(png, info, frame, metadata, words);
}

pxl_status px_png_write(PxOutFile *output, const pxl_frame *frame, const PxMetadata *metadata) {
    pxl_status status = PXL_OK;
    const bool deep = pxl_format_get(frame->desc.format)->depth > 8;
    uint8_t *words = deep ? malloc(2 * (size_t)frame->desc.width) : NULL;
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &status, px_png_fail, px_png_warn);
    png_infop info = png_create_info_struct(png);
    if (info && (words || !deep)) {
        png_set_write_fn(png, output, send_bytes, do_not_flush);
        try_to_write(png, info, frame, metadata, words);
    } else {
        status = px_out_of_memory();
    }
    png_destroy_write_struct(&png, &info);
    free(words);
    return status;
}
