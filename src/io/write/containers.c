#include "io/write/containers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/maths.h"
#include "image/desc.h"
#include "image/format.h"
#include "image/padding.h"
#include "io/path.h"
#include "io/png/writer.h"
#include "io/writer.h"

enum { NPY_HEADER_BYTES = 128, NPY_PREFIX_BYTES = 10 };

static bool holds(const pxl_sink_options *options, const char *name, pxl_format format) {
    const PxFormat *layout = px_format(format);
    const pxl_family family = layout->info.family;
    if (layout->big_endian || (layout->alpha_first && options->type == PXL_SINK_PNG))
        return false;
    switch (options->type) {
    case PXL_SINK_PNM:
        if (px_has_extension(name, "pgm"))
            return family == PXL_FAMILY_GRAY || family == PXL_FAMILY_BAYER;
        return format == PXL_FORMAT_RGB24 ||
               (family == PXL_FAMILY_GRAY && !px_has_extension(name, "ppm"));
    case PXL_SINK_Y4M:
        return format == PXL_FORMAT_GRAY || format == PXL_FORMAT_I420 ||
               format == PXL_FORMAT_I422 || format == PXL_FORMAT_I444;
    case PXL_SINK_NPY:
    case PXL_SINK_PNG:
        if (family == PXL_FAMILY_TENSOR)
            return options->type == PXL_SINK_NPY;
        return layout->packing == PX_PACKING_INTERLEAVED ||
               (family == PXL_FAMILY_GRAY && layout->packing != PX_PACKING_MIPI);
    default:
        if (options->subsampling == 444)
            return format == PXL_FORMAT_GRAY || format == PXL_FORMAT_I444;
        return format == PXL_FORMAT_GRAY ||
               format == (options->subsampling == 422 ? PXL_FORMAT_I422 : PXL_FORMAT_I420);
    }
}

pxl_accept px_container_accept(const pxl_sink_options *options, const char *name) {
    pxl_accept accept = {0};
    if (options->type == PXL_SINK_RAW)
        return accept;
    size_t count = 0;
    for (uint32_t format = 1; px_format((pxl_format)format); format++)
        if (holds(options, name, (pxl_format)format))
            accept.formats[count++] = (pxl_format)format;
    if (!px_container_is_uniform(options->type)) {
        accept.matrix = PXL_MATRIX_601;
        accept.range = PXL_RANGE_FULL;
        accept.siting = PXL_SITING_CENTRE;
    }
    return accept;
}

bool px_container_is_uniform(pxl_sink_type type) {
    return type == PXL_SINK_RAW || type == PXL_SINK_Y4M || type == PXL_SINK_NPY;
}

/* Padding is zeros. */
static pxl_status write_planes(PxOutFile *output, const pxl_frame *frame, PxPadding padding) {
    const pxl_desc *desc = &frame->desc;
    pxl_frame padded;
    PX_TRY(px_frame_wrap_padded(&padded, desc, NULL, padding, NULL));
    padded.desc.height = PX_MAX(padding.rows, desc->height);
    const pxl_format_info *info = pxl_format_get(desc->format);
    for (uint32_t plane = 0; plane < info->planes; plane++) {
        const size_t bytes = pxl_plane_row_bytes(desc, plane), step = (size_t)padded.stride[plane];
        const size_t count = pxl_plane_rows(desc, plane);
        if (step == bytes && frame->stride[plane] == (ptrdiff_t)bytes) {
            px_out_file_write(output, frame->data[plane], bytes * count);
        } else {
            for (size_t y = 0; y < count; y++) {
                px_out_file_write(output, frame->data[plane] + (ptrdiff_t)y * frame->stride[plane],
                                  bytes);
                px_out_file_write(output, NULL, step - bytes);
            }
        }
        px_out_file_write(output, NULL, step * (pxl_plane_rows(&padded.desc, plane) - count));
    }
    return PXL_OK;
}

static uint32_t stored_sample(const PxFormat *format, const uint8_t *row, size_t x,
                              uint32_t shift) {
    if (format->packing == PX_PACKING_WORDS)
        return (row[2 * x] | (uint32_t)row[2 * x + 1] << 8) >> shift &
               ((1U << format->info.depth) - 1);
    const uint32_t low_bits = format->info.depth - 8U;
    const size_t place = x & (format->group_pixels - 1U);
    const uint8_t *group = row + (x >> (format->group_pixels / 2)) * format->group_bytes;
    return (uint32_t)group[place] << low_bits |
           ((uint32_t)group[format->group_pixels] >> (place * low_bits) & ((1U << low_bits) - 1));
}

uint32_t px_deep_sample(const pxl_desc *desc, const PxFormat *format, const uint8_t *row,
                        size_t x) {
    const uint32_t found = stored_sample(format, row, x, desc->shift);
    return PX_MIN(found, desc->max_value);
}

static pxl_status write_pnm(PxOutFile *output, const pxl_frame *frame) {
    const pxl_desc desc = px_desc_resolve(&frame->desc);
    const PxFormat *format = px_format(desc.format);
    const uint32_t max_value = format->info.depth > 8 ? desc.max_value : UINT8_MAX;
    px_out_file_print(output, "P%c\n%u %u\n%u\n", desc.format == PXL_FORMAT_RGB24 ? '6' : '5',
                      desc.width, desc.height, max_value);
    if (format->info.depth <= 8)
        return write_planes(output, frame, (PxPadding){0});
    uint8_t bytes[512];
    for (ptrdiff_t y = 0; y < (ptrdiff_t)desc.height; y++) {
        const uint8_t *row = frame->data[0] + y * frame->stride[0];
        for (size_t x = 0; x < desc.width;) {
            size_t count = 0;
            for (; x < desc.width && count < sizeof bytes; x++) {
                const uint32_t sample = px_deep_sample(&desc, format, row, x);
                if (max_value > UINT8_MAX)
                    bytes[count++] = (uint8_t)(sample >> 8);
                bytes[count++] = (uint8_t)sample;
            }
            px_out_file_write(output, bytes, count);
        }
    }
    return PXL_OK;
}

static const char *y4m_layout(const pxl_desc *desc) {
    if (desc->format == PXL_FORMAT_GRAY)
        return "mono";
    if (desc->format != PXL_FORMAT_I420)
        return desc->format == PXL_FORMAT_I422 ? "422" : "444";
    if (desc->siting_x != PXL_SITING_START)
        return "420jpeg";
    return desc->siting_y == PXL_SITING_START ? "420paldv" : "420mpeg2";
}

static pxl_ratio known_or(pxl_ratio ratio, pxl_ratio otherwise) {
    return ratio.numerator != 0 && ratio.denominator != 0 ? ratio : otherwise;
}

static void write_y4m_header(PxOutFile *output, const pxl_packet *packet) {
    const pxl_desc desc = px_desc_resolve(&packet->frame.desc);
    const pxl_ratio rate = known_or(packet->rate, (pxl_ratio){25, 1});
    const pxl_ratio aspect = known_or(packet->aspect, (pxl_ratio){0, 0});
    px_out_file_print(output, "YUV4MPEG2 W%u H%u F%u:%u I%c A%u:%u C%s XCOLORRANGE=%s\n",
                      desc.width, desc.height, rate.numerator, rate.denominator,
                      "ptb??"[desc.field], aspect.numerator, aspect.denominator, y4m_layout(&desc),
                      desc.range == PXL_RANGE_FULL ? "FULL" : "LIMITED");
}

/* The header has room for any count of frames, so it can be rewritten in place. */
static void make_npy_header(const pxl_desc *desc, uint64_t frames, char *header) {
    const PxFormat *format = px_format(desc->format);
    const uint32_t sample_bytes = (format->info.depth + 7U) / 8;
    const char *type = sample_bytes == 2 ? "<u2" : "|u1";
    if (sample_bytes == 4)
        type = "<f4";
    else if (format->is_signed)
        type = "|i1";
    char planes[16] = "", channels[16] = "";
    if (format->packing == PX_PACKING_INTERLEAVED)
        (void)snprintf(channels, sizeof channels, ", %u", format->group_bytes / sample_bytes);
    else if (format->info.family == PXL_FAMILY_TENSOR)
        (void)snprintf(planes, sizeof planes, "%u, ", format->info.planes);
    memset(header, ' ', NPY_HEADER_BYTES);
    memcpy(header,
           (const uint8_t[]){0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0,
                             NPY_HEADER_BYTES - NPY_PREFIX_BYTES, 0},
           NPY_PREFIX_BYTES);
    char *text = header + NPY_PREFIX_BYTES;
    (void)snprintf(text, NPY_HEADER_BYTES - NPY_PREFIX_BYTES,
                   "{'descr': '%s', 'fortran_order': False, 'shape': (%" PRIu64 ", %s%u, %u%s), }",
                   type, frames, planes, desc->height, desc->width, channels);
    text[strlen(text)] = ' ';
    header[NPY_HEADER_BYTES - 1] = '\n';
}

/* A file is one array that grows; a pipe, which cannot be rewound, gets an array per frame. */
static pxl_status write_npy(PxOutFile *output, const pxl_frame *frame, uint64_t earlier) {
    char header[NPY_HEADER_BYTES];
    const bool grows = output->is_file && earlier > 0;
    make_npy_header(&frame->desc, grows ? earlier + 1 : 1, header);
    if (!grows)
        px_out_file_write(output, header, sizeof header);
    PX_TRY(write_planes(output, frame, (PxPadding){0}));
    PX_TRY(px_out_file_end_frame(output));
    return grows ? px_out_file_rewrite(output, 0, header, sizeof header) : PXL_OK;
}

pxl_status px_container_write(PxOutFile *output, const pxl_sink_options *options,
                              const pxl_packet *packet, const PxMetadata *metadata,
                              uint64_t earlier) {
    if (packet->jpeg && options->type != PXL_SINK_MULTIPART) { /* or what any encoder made */
        px_out_file_write(output, packet->jpeg, packet->jpeg_bytes);
        return px_out_file_end_frame(output);
    }
    switch (options->type) {
    case PXL_SINK_MULTIPART:
        px_out_file_print(output,
                          "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %zu\r\n\r\n",
                          packet->jpeg_bytes);
        px_out_file_write(output, packet->jpeg, packet->jpeg_bytes);
        px_out_file_print(output, "\r\n");
        break;
    case PXL_SINK_PNM:
        PX_TRY(write_pnm(output, &packet->frame));
        break;
    case PXL_SINK_PNG:
        PX_TRY(px_png_write(output, &packet->frame, metadata));
        break;
    case PXL_SINK_NPY:
        return write_npy(output, &packet->frame, earlier);
    case PXL_SINK_Y4M:
        if (earlier == 0)
            write_y4m_header(output, packet);
        px_out_file_print(output, "FRAME\n");
        /* fall through */
    default:
        PX_TRY(write_planes(output, &packet->frame, PX_PADDING_OF(options)));
    }
    return px_out_file_end_frame(output);
}
