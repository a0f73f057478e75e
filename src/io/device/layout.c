#include "io/device/layout.h"

#include <string.h>

#include "base/maths.h"
#include "base/names.h"

/* Linux 3.19 put flags, the YCbCr encoding and the quantisation after the last field that 3.10
 * declares: as words, valid if `priv` is a magic number, or in the multi-planar form as bytes. */
enum {
    WORD_TAGS = offsetof(struct v4l2_pix_format, priv) + 2 * sizeof(uint32_t),
    BYTE_TAGS = offsetof(struct v4l2_pix_format_mplane, num_planes) + 2
};
static const uint32_t tags_magic = 0xfeedcafe;

enum { ENCODING_709 = 2, ENCODING_XV709 = 4, ENCODING_2020 = 6 };
enum { QUANTISATION_FULL = 1, QUANTISATION_LIMITED = 2 };
enum { COLOURSPACE_2020 = 10, COLOURSPACE_DCI_P3 = 12 };

typedef struct Tags {
    uint32_t encoding, quantisation;
} Tags;

/* mxc_v4l2 lists the sensor's format, or nothing, while its IPU can write any of these. */
static const uint32_t nxp_formats[] = {
    V4L2_PIX_FMT_UYVY,   V4L2_PIX_FMT_YUYV,    V4L2_PIX_FMT_NV12,  V4L2_PIX_FMT_YUV420,
    V4L2_PIX_FMT_YVU420, V4L2_PIX_FMT_YUV422P, V4L2_PIX_FMT_RGB24, V4L2_PIX_FMT_BGR24,
    V4L2_PIX_FMT_BGR32,  V4L2_PIX_FMT_RGB565};

static bool has_word(const char *words, const char *word) {
    for (size_t length = 0; *words != '\0'; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (strncmp(words, word, length) == 0 && word[length] == '\0')
            return true;
    }
    return false;
}

/* In the format table, a FourCC is a format's name or one of its aliases. */
void px_describe_fourcc(uint32_t fourcc, pxl_camera_mode *mode) {
    for (uint32_t i = 0; i < 4; i++) {
        const uint8_t letter = (uint8_t)(fourcc >> 8 * i & 0x7f);
        mode->fourcc[i] = (char)(letter > ' ' ? letter : '\0');
    }
    if (fourcc >> 31)
        memcpy(mode->fourcc + strlen(mode->fourcc), "-BE", sizeof "-BE");
    mode->jpeg = fourcc == V4L2_PIX_FMT_MJPEG || fourcc == V4L2_PIX_FMT_JPEG;
    if (fourcc == V4L2_PIX_FMT_YUV444) /* four bits a sample; GStreamer's Y444 has eight */
        return;
    const pxl_format_info *info = NULL;
    for (pxl_format format = PXL_FORMAT_GRAY; (info = pxl_format_get(format)) != NULL; format++) {
        if (px_same_name(info->name, mode->fourcc) || has_word(info->aliases, mode->fourcc))
            mode->format = format;
    }
}

uint32_t px_node_fourcc(const PxDeviceNode *node, uint32_t index) {
    if (node->nxp)
        return index < PX_COUNT(nxp_formats) ? nxp_formats[index] : 0;
    struct v4l2_fmtdesc listed = {.index = index, .type = node->type};
    if (index < 256 && px_ioctl(node->fd, VIDIOC_ENUM_FMT, &listed) == 0)
        return listed.pixelformat;
    PxLayout current;
    return index == 0 && px_layout_get(node, &current) == PXL_OK ? current.fourcc : 0;
}

pxl_field px_field_from_v4l2(uint32_t field, uint32_t height) {
    switch (field) {
    case V4L2_FIELD_INTERLACED: /* the order is the standard's: NTSC sends the bottom first */
        return height == 480 || height == 486 ? PXL_FIELD_BOTTOM : PXL_FIELD_TOP;
    case V4L2_FIELD_INTERLACED_TB:
        return PXL_FIELD_TOP;
    case V4L2_FIELD_INTERLACED_BT:
        return PXL_FIELD_BOTTOM;
    case V4L2_FIELD_SEQ_TB:
        return PXL_FIELD_SEQ_TOP;
    case V4L2_FIELD_SEQ_BT:
        return PXL_FIELD_SEQ_BOTTOM;
    default:
        return PXL_FIELD_NONE;
    }
}

static void read_colour(PxLayout *layout, uint32_t colourspace, Tags tags) {
    const pxl_format_info *info = pxl_format_get(layout->desc.format);
    if (!info || (info->family != PXL_FAMILY_YUV && info->family != PXL_FAMILY_GRAY))
        return;
    if (tags.quantisation == QUANTISATION_LIMITED)
        layout->desc.range = PXL_RANGE_LIMITED;
    else if (tags.quantisation == QUANTISATION_FULL || colourspace == V4L2_COLORSPACE_JPEG)
        layout->desc.range = PXL_RANGE_FULL;
    if (info->family == PXL_FAMILY_GRAY)
        return;

    if (tags.encoding == 0) {
        if (colourspace == V4L2_COLORSPACE_REC709 || colourspace == COLOURSPACE_DCI_P3)
            tags.encoding = ENCODING_709;
        else if (colourspace == V4L2_COLORSPACE_SMPTE240M || colourspace == COLOURSPACE_2020)
            tags.encoding = ENCODING_2020;
    }
    layout->foreign_matrix = tags.encoding >= ENCODING_2020;
    if (tags.encoding == ENCODING_709 || tags.encoding == ENCODING_XV709 || layout->foreign_matrix)
        layout->desc.matrix = PXL_MATRIX_709;
}

/* imx-media rounds the width up to whole bursts, and gives the picture's own as a rectangle. */
static void trim_padding(const PxDeviceNode *node, PxLayout *layout) {
    struct v4l2_selection picture = {.type = V4L2_BUF_TYPE_VIDEO_CAPTURE,
                                     .target = V4L2_SEL_TGT_COMPOSE};
    if (px_ioctl(node->fd, VIDIOC_G_SELECTION, &picture) == 0 && picture.r.left == 0 &&
        (uint32_t)picture.r.height == layout->desc.height && picture.r.width > 0)
        layout->desc.width = PX_MIN(layout->desc.width, (uint32_t)picture.r.width);
}

static void read_format(const PxDeviceNode *node, const struct v4l2_format *format,
                        PxLayout *layout) {
    const struct v4l2_pix_format *single = &format->fmt.pix;
    const struct v4l2_pix_format_mplane *multi = &format->fmt.pix_mp;
    Tags tags = {0};
    uint32_t colourspace = single->colorspace;
    /* Both forms begin with width, height, format and field. */
    pxl_camera_mode mode = {0};
    px_describe_fourcc(single->pixelformat, &mode);
    *layout = (PxLayout){.fourcc = single->pixelformat,
                         .desc = {.format = mode.format,
                                  .width = single->width,
                                  .height = single->height,
                                  .field = px_field_from_v4l2(single->field, single->height)},
                         .jpeg = mode.jpeg,
                         .memory_planes = 1,
                         .stride = {single->bytesperline},
                         .bytes = {single->sizeimage}};
    if (node->multi_planar) {
        colourspace = multi->colorspace;
        tags = (Tags){format->fmt.raw_data[BYTE_TAGS], format->fmt.raw_data[BYTE_TAGS + 1]};
        layout->memory_planes = (uint32_t)px_clamp(multi->num_planes, 1, PX_MEMORY_PLANES);
        for (uint32_t plane = 0; plane < layout->memory_planes; plane++) {
            layout->stride[plane] = multi->plane_fmt[plane].bytesperline;
            layout->bytes[plane] = multi->plane_fmt[plane].sizeimage;
        }
    } else if (single->priv == tags_magic) {
        memcpy(&tags, format->fmt.raw_data + WORD_TAGS, sizeof tags);
    }
    read_colour(layout, colourspace, tags);
    if (node->in_media_graph && !V4L2_TYPE_IS_OUTPUT(node->type))
        trim_padding(node, layout);
}

pxl_status px_layout_get(const PxDeviceNode *node, PxLayout *layout) {
    struct v4l2_format format;
    memset(&format, 0, sizeof format);
    format.type = node->type;
    PX_TRY(px_device_node_ask(node, VIDIOC_G_FMT, &format, "read its format"));
    read_format(node, &format, layout);
    return PXL_OK;
}

/* An output is told what its pixels mean: progressive, and YUV in 601 limited range. */
static void describe_output(const PxDeviceNode *node, const PxLayout *layout,
                            struct v4l2_format *format) {
    uint32_t colourspace = V4L2_COLORSPACE_JPEG;
    if (!layout->jpeg)
        colourspace = pxl_format_get(layout->desc.format)->family == PXL_FAMILY_YUV
                          ? V4L2_COLORSPACE_SMPTE170M
                          : V4L2_COLORSPACE_SRGB;
    format->fmt.pix.field = V4L2_FIELD_NONE;
    if (node->multi_planar)
        format->fmt.pix_mp.colorspace = colourspace;
    else
        format->fmt.pix.colorspace = colourspace;
}

pxl_status px_layout_set(const PxDeviceNode *node, PxLayout *layout) {
    struct v4l2_format format;
    memset(&format, 0, sizeof format); /* a driver may keep any larger stride that it finds */
    format.type = node->type;
    format.fmt.pix.width = layout->desc.width;
    format.fmt.pix.height = layout->desc.height;
    format.fmt.pix.pixelformat = layout->fourcc;
    if (node->multi_planar) {
        format.fmt.pix_mp.num_planes = 1;
        format.fmt.pix_mp.plane_fmt[0].bytesperline = (uint16_t)layout->stride[0];
    } else {
        format.fmt.pix.bytesperline = layout->stride[0];
        format.fmt.pix.sizeimage = node->nxp ? layout->bytes[0] : 0;
    }
    if (V4L2_TYPE_IS_OUTPUT(node->type))
        describe_output(node, layout, &format);
    PX_TRY(px_device_node_ask(node, VIDIOC_S_FMT, &format, "set its format"));
    read_format(node, &format, layout);
    return PXL_OK;
}

pxl_status px_layout_wrap(const PxLayout *layout, uint8_t *const *memory, pxl_frame *frame,
                          size_t *needed) {
    const pxl_desc *desc = &layout->desc;
    /* Some drivers give a stride of 0, or count it in pixels. */
    PxPadding padding = layout->padding;
    padding.stride = PX_MAX(layout->stride[0], pxl_plane_row_bytes(desc, 0));
    PX_TRY(px_frame_wrap_padded(frame, desc, memory[0], padding, NULL));
    const uint32_t planes = pxl_format_get(desc->format)->planes;
    if (layout->memory_planes != 1 && layout->memory_planes != planes)
        return px_fail(PXL_ERROR_IO, "the driver puts %u planes in %u buffers", planes,
                       layout->memory_planes);

    for (uint32_t plane = 0; plane < planes; plane++) {
        const size_t row_bytes = pxl_plane_row_bytes(desc, plane);
        const uint32_t part = layout->memory_planes > 1 ? plane : 0;
        if (part > 0) {
            frame->data[plane] = memory[plane];
            frame->stride[plane] = (ptrdiff_t)PX_MAX(layout->stride[plane], row_bytes);
        }
        /* The last row needs no padding. */
        const uint64_t end =
            (uint64_t)(size_t)(frame->data[plane] - memory[part]) + row_bytes +
            (uint64_t)(size_t)frame->stride[plane] * (pxl_plane_rows(desc, plane) - 1);
        needed[part] = (size_t)PX_MIN(end, (uint64_t)SIZE_MAX);
    }
    return PXL_OK;
}

pxl_status px_layout_check_import(const PxLayout *layout, const pxl_frame *frame) {
    if (layout->memory_planes != 1)
        return px_fail(PXL_ERROR_IO, "the device wants a buffer for each plane");
    pxl_frame wanted;
    size_t needed[PX_MEMORY_PLANES];
    PX_TRY(px_layout_wrap(layout, (uint8_t *[PX_MEMORY_PLANES]){frame->dmabuf.memory}, &wanted,
                          needed));
    for (uint32_t plane = 0; plane < PXL_MAX_PLANES && wanted.data[plane]; plane++) {
        if (wanted.stride[plane] != frame->stride[plane])
            return px_fail(PXL_ERROR_IO, "the device wants a stride of %td, not the camera's %td",
                           wanted.stride[plane], frame->stride[plane]);
        if (wanted.data[plane] != frame->data[plane])
            return px_fail(PXL_ERROR_IO, "the device wants plane %u at byte %td, not at %td", plane,
                           wanted.data[plane] - wanted.data[0],
                           frame->data[plane] - wanted.data[0]);
    }
    if (layout->bytes[0] > frame->dmabuf.bytes)
        return px_fail(PXL_ERROR_IO, "the device wants buffers of %u bytes, not the camera's %zu",
                       layout->bytes[0], (size_t)frame->dmabuf.bytes);
    return PXL_OK;
}
