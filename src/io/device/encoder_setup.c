/* The formats and controls of an encoder, in the order of the kernel's stateful interface. */
#include <string.h>

#include "base/maths.h"
#include "io/device/encoder_node.h"
#include "io/jpeg/describe.h"

enum { MACROBLOCK = 16 };

static pxl_status set_format(const PxDeviceNode *node, struct v4l2_pix_format wanted) {
    struct v4l2_format format;
    memset(&format, 0, sizeof format);
    format.type = node->type;
    if (node->multi_planar)
        format.fmt.pix_mp = (struct v4l2_pix_format_mplane){
            wanted.width,   wanted.height,     wanted.pixelformat,
            wanted.field,   wanted.colorspace, {{wanted.sizeimage, (uint16_t)wanted.bytesperline}},
            .num_planes = 1};
    else
        format.fmt.pix = wanted;
    return px_device_node_ask(node, VIDIOC_S_FMT, &format, "set its format");
}

/* The colour space implies the range: full for JPEG's, and limited for the other two. */
static uint32_t colourspace_of(const PxCodec *codec, const pxl_desc *desc) {
    if (codec->is_jpeg)
        return V4L2_COLORSPACE_JPEG;
    return desc->matrix == PXL_MATRIX_709 ? V4L2_COLORSPACE_REC709 : V4L2_COLORSPACE_SMPTE170M;
}

static bool crop_to(const PxEncoderNode *node, const pxl_desc *desc) {
    struct v4l2_selection crop = {.type = V4L2_BUF_TYPE_VIDEO_OUTPUT,
                                  .target = V4L2_SEL_TGT_CROP,
                                  .r = {.width = desc->width, .height = desc->height}};
    return px_ioctl(node->raw.fd, VIDIOC_S_SELECTION, &crop) == 0 && crop.r.width == desc->width &&
           crop.r.height == desc->height;
}

static pxl_status refuse_size(const pxl_encoder_info *info, const pxl_desc *desc) {
    if (info->max_width == 0)
        return px_fail(PXL_ERROR_USAGE, "it cannot encode %ux%u; add a resize or crop stage",
                       desc->width, desc->height);
    return px_fail(PXL_ERROR_USAGE,
                   "it takes even sizes from %ux%u to %ux%u, not %ux%u; add a resize or crop stage",
                   info->min_width, info->min_height, info->max_width, info->max_height,
                   desc->width, desc->height);
}

pxl_status px_encoder_node_set(const PxEncoderNode *node, const PxCodec *codec,
                               const pxl_desc *desc, uint32_t stride, PxLayout *raw,
                               PxLayout *coded) {
    const pxl_encoder_info *info = &codec->info;
    if (desc->width < info->min_width || desc->height < info->min_height ||
        (!codec->is_jpeg && (desc->width | desc->height) & 1))
        return refuse_size(info, desc);
    /* H.264 is read in whole macroblocks, so the driver's own buffers get room for them. CODA puts
     * the format's size into a JPEG's header, whatever is cropped, so that is not rounded. */
    const uint32_t spare = codec->is_h264 && stride == 0 ? MACROBLOCK - 1 : 0;
    struct v4l2_pix_format format = {.width = (desc->width + spare) & ~spare,
                                     .height = (desc->height + spare) & ~spare,
                                     .pixelformat = codec->fourcc,
                                     .field = V4L2_FIELD_NONE,
                                     .colorspace = colourspace_of(codec, desc)};
    /* CODA allows no more room than this, and by default gives a sixteenth of it. */
    format.sizeimage = 2 * format.width * format.height;
    PX_TRY(set_format(&node->coded, format));
    for (size_t i = 0; i < PX_COUNT(info->formats); i++)
        if (info->formats[i] == desc->format)
            format.pixelformat = codec->raw_fourccs[i];
    format.bytesperline = stride;
    format.sizeimage = 0;
    PX_TRY(set_format(&node->raw, format));
    const bool cropped = crop_to(node, desc);
    PX_TRY(px_layout_get(&node->raw, raw));
    PX_TRY(px_layout_get(&node->coded, coded));
    coded->jpeg = true; /* it has no pixels */
    if (raw->fourcc != format.pixelformat || coded->fourcc != codec->fourcc)
        return px_fail(PXL_ERROR_IO,
                       "it lists %s but refuses it; end the stages with another "
                       "format",
                       pxl_format_get(desc->format)->name);
    /* An H.264 stream needs no crop of the driver's, since io/write/h264.c writes one. */
    const uint32_t width = raw->desc.width, height = raw->desc.height;
    if (width < desc->width || height < desc->height ||
        (!cropped && !codec->is_h264 && (width != desc->width || height != desc->height)))
        return refuse_size(info, desc);
    return PXL_OK;
}

static int set_control(const PxEncoderNode *node, uint32_t id, uint32_t value) {
    struct v4l2_control control = {id, (int32_t)value};
    return px_ioctl(node->raw.fd, VIDIOC_S_CTRL, &control);
}

static pxl_status set_option(const PxEncoderNode *node, uint32_t id, uint32_t value,
                             const char *action) {
    const int error = value ? set_control(node, id, value) : 0;
    return error ? px_device_fail(error, action) : PXL_OK;
}

/* What a driver need not have is set without a check. */
pxl_status px_encoder_node_control(const PxEncoderNode *node, const PxCodec *codec,
                                   const pxl_sink_options *options, pxl_ratio rate) {
    struct v4l2_streamparm timing = {
        .type = node->raw.type, .parm.output.timeperframe = {rate.denominator, rate.numerator}};
    (void)px_ioctl(node->raw.fd, VIDIOC_S_PARM, &timing);
    if (codec->is_jpeg) {
        (void)set_control(node, V4L2_CID_JPEG_COMPRESSION_QUALITY, PX_JPEG_DEFAULT_QUALITY);
        return set_option(node, V4L2_CID_JPEG_COMPRESSION_QUALITY, options->quality,
                          "set its quality");
    }
    /* Frames must come out in the order in which they went in. */
    (void)set_control(node, V4L2_CID_MPEG_VIDEO_B_FRAMES, 0);
    if (options->bitrate)
        (void)set_control(node, V4L2_CID_MPEG_VIDEO_FRAME_RC_ENABLE, 1);
    if (options->gop)
        (void)set_control(node, V4L2_CID_MPEG_VIDEO_H264_I_PERIOD, options->gop);
    PX_TRY(set_option(node, V4L2_CID_MPEG_VIDEO_BITRATE, options->bitrate, "set its bit rate"));
    return set_option(node, V4L2_CID_MPEG_VIDEO_GOP_SIZE, options->gop, "set its GOP");
}
