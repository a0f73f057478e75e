/* PNG pictures, one or several end to end. Samples are as stored: no gamma or profile applies. */
#include "image/desc.h"
#include "io/png/libpng.h"
#include "io/read/file.h"

enum {
    MOST_INFLATION = 1032,   /* the bytes that one byte of deflate's can stand for */
    SPARE_ROW_BYTES = 32768, /* for libpng's reading ahead, and deflate's tables */
    MOST_PROFILE_BYTES = 8 << 20,
    PROFILE_CHUNK = 'i' << 24 | 'C' << 16 | 'C' << 8 | 'P',
    ANIMATION_CHUNK = 'a' << 24 | 'c' << 16 | 'T' << 8 | 'L'
};

typedef struct Png {
    PxFile *file;
    png_structp png;
    png_infop info;
    pxl_status status;
    /* The compressed bytes that the row in hand may still take; SIZE_MAX outside the rows. After
     * the last row libpng inflates all that is left, and this is what stops it. */
    size_t allowance;
    bool animated;
} Png;

static pxl_status cut_short(void) {
    return px_fail(PXL_ERROR_DATA, "the PNG is cut short");
}

static void fetch_bytes(png_structp png, png_bytep to, size_t bytes) {
    Png *reading = png_get_io_ptr(png);
    reading->animated |= png_get_io_chunk_type(png) == ANIMATION_CHUNK;
    const bool in_data = (png_get_io_state(png) & PNG_IO_CHUNK_DATA) != 0;
    /* libpng has one limit, for a chunk's length and for what it inflates to. */
    const bool in_profile = in_data && png_get_io_chunk_type(png) == PROFILE_CHUNK;
    png_set_chunk_malloc_max(png, in_profile ? MOST_PROFILE_BYTES : 0);
    if (reading->allowance != SIZE_MAX && in_data) {
        if (bytes > reading->allowance)
            px_png_escape(png, px_fail(PXL_ERROR_DATA, "the PNG is damaged: it has far more data "
                                                       "than a picture of its size"));
        reading->allowance -= bytes;
    }
    if (px_stream_read(&reading->file->stream, to, bytes) < bytes)
        px_png_escape(png, cut_short());
}

static void note_once(const Png *reading, const char *text) {
    if (reading->file->frames == 0)
        px_source_note(reading->file->source, "%s", text);
}

/* Has libpng make rows of one of our formats, and returns that. */
static pxl_format choose_format(const Png *reading) {
    png_structp png = reading->png;
    const uint8_t type = png_get_color_type(png, reading->info);
    const bool deep = png_get_bit_depth(png, reading->info) == 16;
    const bool keyed = png_get_valid(png, reading->info, PNG_INFO_tRNS) != 0;
    if (type == PNG_COLOR_TYPE_GRAY && deep) {
        if (keyed)
            note_once(reading, "16-bit gray keeps its samples, so its transparency is left out");
        png_set_swap(png);
        return PXL_FORMAT_GRAY16;
    }
    png_set_expand(png);
    if (type == PNG_COLOR_TYPE_GRAY && !keyed)
        return PXL_FORMAT_GRAY;
    if (deep)
        note_once(reading, PX_DEEP_COLOUR_NOTE);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    return keyed || (type & PNG_COLOR_MASK_ALPHA) != 0 ? PXL_FORMAT_RGBA : PXL_FORMAT_RGB24;
}

static pxl_status keep_profile(const Png *reading) {
    png_charp name = NULL;
    png_bytep profile = NULL;
    png_uint_32 bytes = 0;
    int compression = 0;
    png_get_iCCP(reading->png, reading->info, &name, &compression, &profile, &bytes);
    return px_metadata_add(&reading->file->source->loan->metadata, PX_PROFILE, profile, bytes);
}

static pxl_status read_picture(Png *reading, pxl_packet *packet) {
    png_structp png = reading->png;
    PxFile *file = reading->file;
    const pxl_source_options *options = &file->source->options;
    png_set_read_fn(png, reading, fetch_bytes);
    /* Text and the like are passed over unread, so they may have any size. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "iCCP", 1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours have better messages */
    png_read_info(png, reading->info);

    pxl_desc desc = {.width = png_get_image_width(png, reading->info),
                     .height = png_get_image_height(png, reading->info)};
    PX_TRY(px_check_size(desc.width, desc.height, options->max_pixels));
    const size_t stored_row_bytes = png_get_rowbytes(png, reading->info);
    if (!px_stream_need(&file->stream,
                        (size_t)((uint64_t)stored_row_bytes * desc.height / MOST_INFLATION)))
        return cut_short();
    if (reading->animated)
        note_once(reading, "only the still picture of an animated PNG is read");
    desc.format = choose_format(reading);
    PX_TRY(px_take_as_mosaic(file, &desc));
    PX_TRY(keep_profile(reading));
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, reading->info);

    PX_TRY(px_source_frame(file->source, &desc, packet));
    for (int pass = 0; pass < passes; pass++)
        for (ptrdiff_t y = 0; y < (ptrdiff_t)desc.height; y++) {
            reading->allowance = 2 * stored_row_bytes + SPARE_ROW_BYTES;
            png_read_row(png, packet->frame.data[0] + y * packet->frame.stride[0], NULL);
        }
    reading->allowance = SIZE_MAX;
    png_read_end(png, NULL);
    return PXL_OK;
}

static void try_to_read(Png *reading, pxl_packet *packet) {
    if (setjmp(png_jmpbuf(reading->png)) == 0)
        reading->status = read_picture(reading, packet);
}

static pxl_status read_frame(PxFile *file, pxl_packet *packet) {
    Png reading = {.file = file, .allowance = SIZE_MAX};
    reading.png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &reading.status, px_png_fail, px_png_warn);
    reading.info = png_create_info_struct(reading.png);
    if (reading.info)
        try_to_read(&reading, packet);
    else
        reading.status = px_out_of_memory();
    png_destroy_read_struct(&reading.png, &reading.info, NULL);
    file->source->input->has_extras |= reading.animated;
    return reading.status;
}

static bool seek_frame(PxFile *file) {
    return px_stream_at(&file->stream, PX_PNG_MAGIC) || px_file_ignore_rest(file);
}

const PxFileType px_png_file = {"png", NULL, seek_frame, read_frame};
