#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include "kit.h"

static uint8_t level(const Recipe *recipe, uint32_t x, uint32_t y, uint32_t channel,
                     Random *grain) {
    if (channel == 3)
        return 255; /* no black ink, in Adobe's sense */
    if (recipe->colour != 0)
        return (uint8_t)(recipe->colour >> (16 - 8 * channel));
    const uint32_t ramp = (x * (3 + 2 * channel) + y * (7 - 3 * channel) + recipe->seed * 37) % 320;
    return (uint8_t)(32 + PX_MIN(ramp, 320 - ramp) + random_between(grain, 0, 24));
}

Bytes make_jpeg(Recipe recipe) {
    static const J_COLOR_SPACE stored[] = {JCS_YCbCr, JCS_GRAYSCALE, JCS_RGB, JCS_CMYK, JCS_YCCK};
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    const Bytes room = repeated(0, 4096 + (size_t)recipe.width * recipe.height * 8);
    unsigned char *data = room.data;
    unsigned long size = room.size;
    jpeg_mem_dest(&jpeg, &data, &size);
    const uint32_t channels = recipe.space >= CMYK ? 4 : 3;
    jpeg.image_width = recipe.width;
    jpeg.image_height = recipe.height;
    jpeg.input_components = (int)channels;
    jpeg.in_color_space = channels == 4 ? JCS_CMYK : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, stored[recipe.space]);
    jpeg_set_quality(&jpeg, 90, TRUE);
    for (int i = 0; i < jpeg.num_components; i++) {
        const uint8_t sampling = i < 3 && recipe.sampling[i] ? recipe.sampling[i] : 0x11;
        jpeg.comp_info[i].h_samp_factor = sampling >> 4;
        jpeg.comp_info[i].v_samp_factor = sampling & 15;
    }
    jpeg.arith_code = recipe.arithmetic;
    jpeg.optimize_coding = recipe.optimised;
    jpeg.restart_interval = recipe.restart_interval;
    if (recipe.progressive)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    JSAMPROW row = repeated(0, (size_t)recipe.width * channels).data;
    Random grain = {recipe.seed};
    for (uint32_t y = 0; y < recipe.height; y++) {
        for (uint32_t i = 0; i < recipe.width * channels; i++)
            row[i] = level(&recipe, i / channels, y, i % channels, &grain);
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    REQUIRE(data == room.data, "the JPEG outgrew its room");
    return bytes_of(data, size);
}

pxl_frame reference_decode(Bytes bytes, uint32_t divisor) {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, bytes.data, bytes.size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg.out_color_space = JCS_RGB;
    jpeg.scale_num = 1;
    jpeg.scale_denom = divisor;
    jpeg_start_decompress(&jpeg);
    const pxl_frame frame =
        frame_new(desc_of(PXL_FORMAT_RGB24, jpeg.output_width, jpeg.output_height));
    for (uint32_t y = 0; y < frame.desc.height; y++)
        jpeg_read_scanlines(&jpeg, &(JSAMPROW){frame_row(&frame, 0, y)}, 1);
    jpeg_finish_decompress(&jpeg);
    REQUIRE(errors.num_warnings == 0, "libjpeg warns of this JPEG");
    jpeg_destroy_decompress(&jpeg);
    return frame;
}

static size_t segment_bytes(Bytes jpeg, size_t at) {
    return 2 + ((size_t)jpeg.data[at + 2] << 8 | jpeg.data[at + 3]);
}

size_t find_marker(Bytes jpeg, uint8_t marker) {
    size_t at = 2;
    while (jpeg.data[at + 1] != marker && jpeg.data[at + 1] != 0xDA)
        at += segment_bytes(jpeg, at);
    return jpeg.data[at + 1] == marker ? at : 0;
}

Bytes without_segments(Bytes jpeg, uint8_t marker) {
    for (size_t at; (at = find_marker(jpeg, marker)) != 0;)
        jpeg = spliced(jpeg, at, segment_bytes(jpeg, at), (Bytes){0});
    return jpeg;
}

Bytes with_segment(Bytes jpeg, uint8_t marker, Bytes body) {
    uint8_t head[] = {0xFF, marker, (uint8_t)((body.size + 2) >> 8), (uint8_t)(body.size + 2)};
    return spliced(jpeg, 2, 0, JOIN({head, sizeof head}, body));
}

/* Two entries: the image's width, then its orientation. */
Bytes with_exif(Bytes jpeg, uint8_t orientation, bool big_endian, Bytes thumbnail) {
    const Bytes tiff = big_endian ? LITERAL("MM\0*\0\0\0\10\0\2"
                                            "\1\0\0\3\0\0\0\1\0\7\0\0"
                                            "\1\22\0\3\0\0\0\1\0\0\0\0\0\0\0\0")
                                  : LITERAL("II*\0\10\0\0\0\2\0"
                                            "\0\1\3\0\1\0\0\0\7\0\0\0"
                                            "\22\1\3\0\1\0\0\0\0\0\0\0\0\0\0\0");
    tiff.data[30 + big_endian] = orientation;
    return with_segment(jpeg, 0xE1, JOIN(LITERAL("Exif\0\0"), tiff, thumbnail));
}
