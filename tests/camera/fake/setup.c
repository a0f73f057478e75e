/* Identity, inputs, formats and rates, with each driver's habits. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "fake.h"

static bool driver_is(const Fake *fake, const char *name) {
    return strcmp(fake_word(fake, "driver", "uvc"), name) == 0;
}

void fake_use_mode(Fake *fake, FakeMode mode, uint32_t least_stride) {
    uint32_t stride = fake_number(fake, "stride", 0, mode.width * 2);
    if (fake->imx_media)
        stride = (stride + 15) / 16 * 16;
    fake->open.current = mode;
    fake->open.stride = fake->mxc && least_stride > stride ? least_stride : stride;
    struct stat frame;
    fake->open.image_bytes = stat(fake_word(fake, "frame", ""), &frame) == 0
                                 ? (uint32_t)frame.st_size
                                 : (stride ? stride : mode.width * 2) * mode.height;
}

void fake_reset(Fake *fake) {
    memset(&fake->open, 0, sizeof fake->open);
    fake->mxc = driver_is(fake, "mxc");
    fake->imx_media = driver_is(fake, "imx-media");
    fake->multi_planar = driver_is(fake, "isi");
    fake->mx6s = driver_is(fake, "mx6s");
    fake->hdmi = driver_is(fake, "hdmi");
    fake->output = driver_is(fake, "output") || driver_is(fake, "loopback-output");
    fake->loopback = driver_is(fake, "loopback") || driver_is(fake, "loopback-output");
    fake->cable_out |= fake->played == 0 && !fake_number(fake, "cable", 0, 1);
    const char *text = fake_word(fake, fake->replugged ? "replug" : "modes", "YUYV:64x48@30");
    for (char *end = NULL; *text != '\0'; text = end + (*end == ',')) {
        FakeMode *mode = &fake->open.modes[fake->open.mode_count++];
        for (int i = 0; i < 4; i++)
            mode->fourcc |= (uint32_t)(text[i] == '_' ? ' ' : text[i]) << 8 * i;
        const bool big_endian = text[4] == '!';
        mode->fourcc |= (uint32_t)big_endian << 31;
        mode->width = (uint32_t)strtoul(text + 5 + big_endian, &end, 10);
        mode->height = (uint32_t)strtoul(end + 1, &end, 10);
        mode->fps = (uint32_t)strtoul(end + 1, &end, 10);
    }
    fake->open.sequence = fake_number(fake, "sequence", 0, 0);
    const FakeMode first =
        fake->open.modes[fake->timings ? fake->timings - 1 : fake_number(fake, "linked", 0, 0)];
    /* mxc_v4l2 starts with a format of its own, and here with a stride left by someone else. */
    fake_use_mode(fake, fake->mxc ? (FakeMode){V4L2_PIX_FMT_YUV420, 288, 352, 30} : first, 4096);
}

static const char *driver_name(const Fake *fake) {
    if (fake->mxc || fake->mx6s)
        return fake->mxc ? "mxc_v4l2" : "mx6s-csi";
    if (fake->imx_media)
        return "imx-capture";
    return fake->loopback ? "v4l2 loopback" : fake_word(fake, "driver", "uvcvideo");
}

static void identify(const Fake *fake, struct v4l2_capability *found) {
    *found = (struct v4l2_capability){.capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING};
    (void)snprintf((char *)found->driver, sizeof found->driver, "%.15s", driver_name(fake));
    if (fake->mxc)
        return;
    memcpy(found->card, "Fake \"%s\" camera\n, and no end...", sizeof found->card);
    found->capabilities |= V4L2_CAP_DEVICE_CAPS;
    found->device_caps =
        fake->multi_planar ? V4L2_CAP_VIDEO_CAPTURE_MPLANE : V4L2_CAP_VIDEO_CAPTURE;
    if (fake->output || driver_is(fake, "metadata"))
        found->device_caps = fake->output ? V4L2_CAP_VIDEO_OUTPUT : V4L2_CAP_META_CAPTURE;
    found->device_caps |=
        V4L2_CAP_STREAMING | (fake_word(fake, "linked", NULL) ? V4L2_CAP_IO_MC : 0);
}

static int list_format(const Fake *fake, struct v4l2_fmtdesc *listed) {
    /* An NXP sensor driver may give one answer to every index. */
    uint32_t index = fake->mxc ? 0 : listed->index;
    for (uint32_t i = 0; i < fake->open.mode_count; i++) {
        const FakeMode *mode = &fake->open.modes[i];
        listed->pixelformat = mode->fourcc;
        if ((i == 0 || mode[-1].fourcc != mode->fourcc) && index-- == 0)
            return 0;
    }
    return EINVAL;
}

static int list_size(const Fake *fake, struct v4l2_frmsizeenum *size) {
    uint32_t index = size->index;
    if (fake->mx6s && size->pixel_format == 0)
        abort(); /* the kernel follows a null pointer */
    for (uint32_t i = 0; i < fake->open.mode_count && !fake->imx_media; i++) {
        const FakeMode *mode = &fake->open.modes[i];
        if ((fake->mxc || mode->fourcc == size->pixel_format) && index-- == 0) {
            if (!fake->mxc)
                size->type = V4L2_FRMSIZE_TYPE_DISCRETE;
            size->discrete = (struct v4l2_frmsize_discrete){mode->width, mode->height};
            return 0;
        }
    }
    return fake->imx_media ? ENOTTY : EINVAL;
}

static const FakeMode *find_mode(const Fake *fake, FakeMode wanted) {
    for (uint32_t i = 0; i < fake->open.mode_count; i++) {
        const FakeMode *mode = &fake->open.modes[i];
        if ((fake->mxc || mode->fourcc == wanted.fourcc) && mode->width == wanted.width &&
            mode->height == wanted.height)
            return mode;
    }
    return NULL;
}

/* Half the mode's rate, then all of it. */
static int list_rate(const Fake *fake, struct v4l2_frmivalenum *rate) {
    const FakeMode *mode =
        find_mode(fake, (FakeMode){rate->pixel_format, rate->width, rate->height});
    if (!mode || rate->index > 1)
        return EINVAL;
    rate->type = V4L2_FRMIVAL_TYPE_DISCRETE;
    rate->discrete = (struct v4l2_fract){2 - rate->index, mode->fps};
    return 0;
}

static int get_format(const Fake *fake, struct v4l2_format *format) {
    const FakeMode *mode = &fake->open.current;
    if (V4L2_TYPE_IS_MULTIPLANAR(format->type) != fake->multi_planar)
        return EINVAL;
    const uint32_t field = fake->mxc ? 0 : fake_number(fake, "field", 0, V4L2_FIELD_NONE);
    const uint32_t space = fake_number(fake, "colour", 0, 0);
    const uint8_t encoding = (uint8_t)fake_number(fake, "colour", 1, 0);
    const uint8_t quantisation = (uint8_t)fake_number(fake, "colour", 2, 0);
    if (fake->multi_planar)
        format->fmt.pix_mp = (struct v4l2_pix_format_mplane){
            mode->width,
            mode->height,
            mode->fourcc,
            field,
            space,
            .plane_fmt = {{fake->open.image_bytes, fake->open.stride}},
            .num_planes = 1,
            .ycbcr_enc = encoding,
            .quantization = quantisation};
    else
        format->fmt.pix = (struct v4l2_pix_format){mode->width,
                                                   mode->height,
                                                   mode->fourcc,
                                                   field,
                                                   fake->open.stride,
                                                   fake->open.image_bytes,
                                                   space,
                                                   .priv = fake->mxc ? 0 : V4L2_PIX_FMT_PRIV_MAGIC,
                                                   .ycbcr_enc = encoding,
                                                   .quantization = quantisation};
    if (fake_number(fake, "compose", 0, 0))
        format->fmt.pix.width = (mode->width + 7) / 8 * 8;
    return 0;
}

/* mx6s-csi stores neither the format nor the stride, and has no size until it is given one. */
static int recall_format(const Fake *fake, struct v4l2_format *format) {
    const int error = get_format(fake, format);
    if (fake->mx6s && !fake->open.format_set)
        format->fmt.pix = (struct v4l2_pix_format){0};
    else if (fake->mx6s)
        format->fmt.pix.pixelformat = format->fmt.pix.bytesperline = 0;
    return error;
}

static int get_selection(const Fake *fake, struct v4l2_selection *selection) {
    if (!fake_number(fake, "compose", 0, 0))
        return ENOTTY;
    selection->r = (struct v4l2_rect){0, 0, fake->open.current.width, fake->open.current.height};
    return selection->target == V4L2_SEL_TGT_COMPOSE ? 0 : EINVAL;
}

static int set_format(Fake *fake, struct v4l2_format *format) {
    const struct v4l2_pix_format *asked = &format->fmt.pix;
    FakeMode mode = {asked->pixelformat, asked->width, asked->height, fake->open.current.fps};
    if (driver_is(fake, "busy") || fake->open.buffer_count > 0)
        return EBUSY;
    if (fake->mxc) {
        /* The size is the sensor's, whatever is asked; input 0 cannot pass a large one. */
        mode.width = fake->open.modes[fake->open.capture_mode].width;
        mode.height = fake->open.modes[fake->open.capture_mode].height;
        if (mode.width > 1024 && fake->open.input == 0)
            return EINVAL;
    } else if (fake->mx6s) {
        /* It takes any size, and tells the sensor nothing. */
        if (mode.fourcc != fake->open.modes[0].fourcc || mode.width == 0)
            return EINVAL;
    } else if (fake->hdmi) {
        mode = fake->open.current;
    } else {
        const FakeMode *found = fake->imx_media ? NULL : find_mode(fake, mode);
        mode = found ? *found : fake->open.modes[0];
    }
    fake_log(fake, "format %.4s %ux%u", (const char *)&mode.fourcc, mode.width, mode.height);
    fake_use_mode(fake, mode, asked->bytesperline);
    /* mxc_v4l2 keeps a wider stride, but makes room for it only if it is asked to. */
    if (fake->mxc && asked->bytesperline > mode.width * 2)
        fake->open.image_bytes = asked->sizeimage ? asked->sizeimage : mode.width * 2 * mode.height;
    fake->open.format_set = true;
    return get_format(fake, format);
}

static int set_parameters(Fake *fake, const struct v4l2_captureparm *asked) {
    if (asked->timeperframe.numerator == 0 && fake->mxc)
        abort(); /* the kernel divides by it */
    const uint32_t fps = asked->timeperframe.denominator / asked->timeperframe.numerator;
    if (fake->output) {
        fake_log(fake, "rate %u/%u", asked->timeperframe.denominator,
                 asked->timeperframe.numerator);
        return fake->loopback ? 0 : EINVAL;
    }
    if (fake->mxc || fake->mx6s) {
        if (asked->capturemode >= fake->open.mode_count || (fps != 15 && fps != 30) ||
            fps > fake->open.modes[asked->capturemode].fps)
            return EINVAL;
        fake->open.capture_mode = asked->capturemode;
        fake->open.current.fps = fps;
    } else if (fps <= fake->open.current.fps / 2) {
        fake->open.current.fps /= 2;
    }
    fake_log(fake, "mode %u at %u", asked->capturemode, fake->open.current.fps);
    return 0;
}

int fake_setup_ioctl(Fake *fake, uint32_t request, void *argument) {
    const uint32_t inputs = fake->mxc ? 2 : 1;
    struct v4l2_streamparm *parameters = argument;
    struct v4l2_input *input = argument;
    uint32_t *number = argument;
    switch (request) {
    case VIDIOC_QUERYCAP:
        identify(fake, argument);
        return 0;
    case VIDIOC_ENUM_FMT:
        return list_format(fake, argument);
    case VIDIOC_ENUM_FRAMESIZES:
        return list_size(fake, argument);
    case VIDIOC_ENUM_FRAMEINTERVALS:
        return list_rate(fake, argument);
    case VIDIOC_G_FMT:
        return recall_format(fake, argument);
    case VIDIOC_G_SELECTION:
        return get_selection(fake, argument);
    case VIDIOC_S_FMT:
        return set_format(fake, argument);
    case VIDIOC_G_PARM:
        parameters->parm.capture = (struct v4l2_captureparm){
            .capturemode = fake->open.capture_mode, .timeperframe = {1, fake->open.current.fps}};
        return 0;
    case VIDIOC_S_PARM:
        return set_parameters(fake, &parameters->parm.capture);
    case VIDIOC_ENUMINPUT:
        (void)snprintf((char *)input->name, sizeof input->name, "Input %u", input->index);
        return input->index < inputs ? 0 : EINVAL;
    case VIDIOC_G_INPUT:
        *number = fake->open.input;
        return 0;
    case VIDIOC_S_INPUT:
        if (*number >= inputs)
            return EINVAL;
        fake->open.input = *number;
        fake_log(fake, "input %u", *number);
        return 0;
    case VIDIOC_S_STD:
        if (!fake->imx_media && !fake->mxc)
            return ENOTTY;
        fake_log(fake, "standard %llx", (unsigned long long)*(v4l2_std_id *)argument);
        return 0;
    default:
        return ENOTTY;
    }
}
