/* Formats, the crop and controls. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "encoder.h"

enum { LEAST_WIDTH = 48, LEAST_HEIGHT = 16, PAGE = 4096 };

Queue *encoder_queue(Encoder *encoder, uint32_t type) {
    if (encoder->is_planes != V4L2_TYPE_IS_MULTIPLANAR(type))
        return NULL;
    return V4L2_TYPE_IS_OUTPUT(type) ? &encoder->raw : &encoder->coded;
}

/* Up to the first 0. */
static const uint32_t *formats_of(const Encoder *encoder, const Queue *queue) {
    static const uint32_t video[] = {V4L2_PIX_FMT_H264, V4L2_PIX_FMT_MPEG4, 0};
    static const uint32_t jpeg[] = {V4L2_PIX_FMT_JPEG, 0};
    static const uint32_t planes[] = {V4L2_PIX_FMT_RGB24, V4L2_PIX_FMT_NV12M, 0};
    static const uint32_t raw[] = {V4L2_PIX_FMT_YUV422P, V4L2_PIX_FMT_GREY,   V4L2_PIX_FMT_NV12,
                                   V4L2_PIX_FMT_YUV420,  V4L2_PIX_FMT_YVU420, 0};
    if ((queue == &encoder->coded) != encoder->is_decoder)
        return encoder->is_jpeg ? jpeg : video;
    if (encoder->is_planes)
        return planes;
    return encoder->is_jpeg ? raw : raw + 2;
}

static int list_format(Encoder *encoder, struct v4l2_fmtdesc *listed) {
    const Queue *queue = encoder_queue(encoder, listed->type);
    for (uint32_t i = 0; queue && formats_of(encoder, queue)[i]; i++) {
        if (i == listed->index) {
            listed->pixelformat = formats_of(encoder, queue)[i];
            listed->flags =
                (queue == &encoder->coded) != encoder->is_decoder ? V4L2_FMT_FLAG_COMPRESSED : 0;
            return 0;
        }
    }
    return EINVAL;
}

static struct v4l2_frmsize_stepwise sizes_of(const Encoder *encoder) {
    return (struct v4l2_frmsize_stepwise){LEAST_WIDTH,  encoder->is_jpeg ? 8192 : 1920, 1,
                                          LEAST_HEIGHT, encoder->is_jpeg ? 8192 : 1088, 1};
}

static int get_format(Encoder *encoder, struct v4l2_format *format) {
    const Queue *queue = encoder_queue(encoder, format->type);
    if (!queue)
        return EINVAL;
    const struct v4l2_pix_format *has = &queue->format;
    if (!encoder->is_planes) {
        format->fmt.pix = *has;
        return 0;
    }
    const uint32_t chroma = queue == &encoder->raw ? has->sizeimage / 3 : 0;
    format->fmt.pix_mp = (struct v4l2_pix_format_mplane){
        has->width,
        has->height,
        has->pixelformat,
        has->field,
        has->colorspace,
        {{has->sizeimage - chroma, has->bytesperline}, {chroma, has->bytesperline}},
        .num_planes = chroma ? 2 : 1};
    return 0;
}

static int set_format(Encoder *encoder, struct v4l2_format *format) {
    Queue *queue = encoder_queue(encoder, format->type);
    struct v4l2_pix_format wanted = format->fmt.pix;
    if (encoder->is_planes) {
        wanted.colorspace = format->fmt.pix_mp.colorspace;
        wanted.sizeimage = format->fmt.pix_mp.plane_fmt[0].sizeimage;
    }
    if (!queue || wanted.field > V4L2_FIELD_NONE)
        return EINVAL;
    if (queue->count > 0)
        return EBUSY;
    const uint32_t *fourcc = formats_of(encoder, queue);
    while (fourcc[1] && *fourcc != wanted.pixelformat)
        fourcc++;
    const struct v4l2_frmsize_stepwise sizes = sizes_of(encoder);
    const uint32_t width = round_up(MIN(MAX(wanted.width, LEAST_WIDTH), sizes.max_width), 2);
    const uint32_t height = round_up(MIN(MAX(wanted.height, LEAST_HEIGHT), sizes.max_height),
                                     encoder->is_planes ? 32 : 2);
    struct v4l2_pix_format *has = &queue->format;
    *has = (struct v4l2_pix_format){width, height, *fourcc, V4L2_FIELD_NONE,
                                    .colorspace = wanted.colorspace};
    if (queue == &encoder->coded) {
        has->sizeimage =
            round_up(MIN(MAX(wanted.sizeimage, width * height / 8), width * height * 2), PAGE);
        return get_format(encoder, format);
    }
    has->bytesperline = round_up(width, encoder->is_planes ? 128 : 16);
    has->sizeimage = has->bytesperline * height;
    if (*fourcc != V4L2_PIX_FMT_GREY)
        has->sizeimage += has->sizeimage >> (*fourcc != V4L2_PIX_FMT_YUV422P);
    encoder->crop = (struct v4l2_rect){.width = width, .height = height};
    return get_format(encoder, format);
}

static int set_crop(Encoder *encoder, struct v4l2_selection *crop) {
    if (encoder_number(encoder, "nocrop") || crop->type != V4L2_BUF_TYPE_VIDEO_OUTPUT ||
        crop->target != V4L2_SEL_TGT_CROP)
        return EINVAL;
    encoder->crop.width = MIN(crop->r.width, encoder->raw.format.width) & ~1U;
    encoder->crop.height = MIN(crop->r.height, encoder->raw.format.height) & ~1U;
    crop->r = encoder->crop;
    return 0;
}

/* Every other control, FORCE_KEY_FRAME among them, is EINVAL. */
static int query_control(const Encoder *encoder, struct v4l2_queryctrl *query) {
    static const struct v4l2_queryctrl controls[] = {
        {V4L2_CID_JPEG_COMPRESSION_QUALITY, .name = "quality", .minimum = 5, .maximum = 100},
        {V4L2_CID_MPEG_VIDEO_BITRATE, .name = "bitrate", .maximum = 32767000},
        {V4L2_CID_MPEG_VIDEO_GOP_SIZE, .name = "gop", .maximum = 99}};
    for (size_t i = 0; i < sizeof controls / sizeof *controls; i++) {
        if (controls[i].id == query->id && encoder->is_jpeg == (i == 0)) {
            *query = controls[i];
            return 0;
        }
    }
    return EINVAL;
}

static int set_control(Encoder *encoder, struct v4l2_control *control) {
    struct v4l2_queryctrl query = {control->id};
    if (query_control(encoder, &query) != 0)
        return EINVAL;
    control->value = MIN(MAX(control->value, query.minimum), query.maximum);
    if (control->id == V4L2_CID_MPEG_VIDEO_GOP_SIZE)
        encoder->gop = control->value;
    encoder_log(encoder, "set %s=%d", query.name, control->value);
    return 0;
}

static int set_rate(const Encoder *encoder, const struct v4l2_streamparm *timing) {
    if (!V4L2_TYPE_IS_OUTPUT(timing->type))
        return EINVAL;
    const struct v4l2_fract period = timing->parm.output.timeperframe;
    encoder_log(encoder, "set rate=%u/%u", period.denominator, period.numerator);
    return 0;
}

int encoder_setup_ioctl(Encoder *encoder, uint32_t request, void *argument) {
    switch (request) {
    case (uint32_t)VIDIOC_QUERYCAP:
        *(struct v4l2_capability *)argument = (struct v4l2_capability){
            "coda", "CODA960", "platform:coda", .capabilities = V4L2_CAP_DEVICE_CAPS,
            .device_caps = V4L2_CAP_STREAMING |
                           (encoder->is_planes ? V4L2_CAP_VIDEO_M2M_MPLANE : V4L2_CAP_VIDEO_M2M)};
        return 0;
    case (uint32_t)VIDIOC_ENUM_FMT:
        return list_format(encoder, argument);
    case (uint32_t)VIDIOC_ENUM_FRAMESIZES:
        ((struct v4l2_frmsizeenum *)argument)->type = V4L2_FRMSIZE_TYPE_CONTINUOUS;
        ((struct v4l2_frmsizeenum *)argument)->stepwise = sizes_of(encoder);
        return 0;
    case (uint32_t)VIDIOC_G_FMT:
        return get_format(encoder, argument);
    case (uint32_t)VIDIOC_S_FMT:
        return set_format(encoder, argument);
    case (uint32_t)VIDIOC_S_SELECTION:
        return set_crop(encoder, argument);
    case (uint32_t)VIDIOC_QUERYCTRL:
        return query_control(encoder, argument);
    case (uint32_t)VIDIOC_S_CTRL:
        return set_control(encoder, argument);
    case (uint32_t)VIDIOC_S_PARM:
        return set_rate(encoder, argument);
    default:
        return ENOTTY;
    }
}
