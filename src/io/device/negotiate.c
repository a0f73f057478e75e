/* From what was asked of a camera to what it grants. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/maths.h"
#include "image/desc.h"
#include "image/format.h"
#include "io/device/camera.h"

/* mxc_v4l2's input 0 passes through the IPU's converter, which also scales and makes RGB, up to
 * 1024 pixels a side. Input 1 goes straight to memory. */
enum { NXP_CONVERTED = 0, NXP_DIRECT = 1, NXP_CONVERTER_SIDE = 1024 };

typedef struct Choice {
    uint32_t fourcc;
    pxl_format format;
    uint32_t width, height;
    uint32_t size_index;
    uint64_t cost;
} Choice;

static double per_second(pxl_ratio rate) {
    return rate.denominator ? (double)rate.numerator / rate.denominator : 0;
}

static const char *format_name(pxl_format format) {
    return format == PXL_FORMAT_NONE ? "mjpeg" : pxl_format_get(format)->name;
}

static pxl_status select_input(const PxDeviceNode *node, uint32_t input) {
    uint32_t selected = 0;
    /* A driver without inputs has input 0. */
    (void)px_ioctl(node->fd, VIDIOC_G_INPUT, &selected);
    const int error = selected == input ? 0 : px_ioctl(node->fd, VIDIOC_S_INPUT, &input);
    if (error == EINVAL || error == ENOTTY)
        return px_fail(PXL_ERROR_USAGE, "no input %u; 'pixlane info' lists the inputs", input);
    return error ? px_device_fail(error, "select the input") : PXL_OK;
}

static pxl_status select_standard(const PxDeviceNode *node, pxl_standard standard) {
    v4l2_std_id id = 0;
    if (standard == PXL_STANDARD_DEFAULT) {
        /* mxc_v4l2 adapts to the signal's standard only when it is asked what the standard is. */
        if (node->nxp)
            (void)px_ioctl(node->fd, VIDIOC_G_STD, &id);
        return PXL_OK;
    }
    id = standard == PXL_STANDARD_PAL ? V4L2_STD_PAL : V4L2_STD_NTSC;
    const int error = px_ioctl(node->fd, VIDIOC_S_STD, &id);
    if (error == EINVAL || error == ENOTTY || error == ENODATA)
        return px_fail(PXL_ERROR_USAGE,
                       "this input takes no video standard; 'pixlane info' lists the inputs");
    return error ? px_device_fail(error, "set the standard") : PXL_OK;
}

/* Colour that needs no decoding comes first, and rare formats last. */
static uint32_t format_rank(const pxl_camera_mode *mode) {
    if (mode->jpeg)
        return 4;
    const PxFormat *format = px_format(mode->format);
    const uint32_t first = px_is_rare(mode->format) ? 8 : 0;
    switch (format->info.family) {
    case PXL_FAMILY_YUV:
        return first + (px_is_deep_yuv(format) ? 3 : format->info.planes > 1);
    case PXL_FAMILY_RGB:
        return first + (format->packing == PX_PACKING_RGB_WORD ? 3 : 2);
    default:
        return first + (format->info.family == PXL_FAMILY_BAYER ? 5 : 6);
    }
}

static uint32_t fit_side(uint32_t wanted, uint32_t min, uint32_t max) {
    if (max == 0)
        return wanted;
    return PX_MIN(min ? PX_MAX(wanted, min) : max, max);
}

/* The pixels that only one of two sizes covers. */
static uint64_t size_distance(uint64_t width, uint64_t height, const pxl_desc *wanted) {
    const uint64_t shared = PX_MIN(width, wanted->width) * PX_MIN(height, wanted->height);
    return width * height + (uint64_t)wanted->width * wanted->height - 2 * shared;
}

/* The nearest size wins, then reaching the rate, then the format's rank, then being in use. */
static pxl_status choose(const PxDeviceNode *node, const pxl_source_options *options,
                         const PxLayout *wanted, Choice *best) {
    const bool any_format = !options->mjpeg && options->format == PXL_FORMAT_NONE;
    const double fps = per_second(options->rate);
    char offered[400] = "";
    uint32_t listed = 0;
    *best = (Choice){.cost = UINT64_MAX};
    for (PxModeWalk walk = {0}; px_next_mode(node, &walk);) {
        const pxl_camera_mode *mode = &walk.mode;
        const bool readable = mode->jpeg || mode->format != PXL_FORMAT_NONE;
        if (walk.fourcc != listed)
            px_list_append(offered, sizeof offered,
                           readable ? format_name(mode->format) : mode->fourcc);
        listed = walk.fourcc;
        const bool asked = options->mjpeg ? mode->jpeg : mode->format == options->format;
        if (!readable || !(any_format || asked))
            continue;

        Choice choice = {
            walk.fourcc, mode->format, fit_side(wanted->desc.width, mode->min_width, mode->width),
            fit_side(wanted->desc.height, mode->min_height, mode->height), walk.size_index - 1};
        if (fps > 0)
            px_mode_rates(node, &walk, choice.width, choice.height);
        const bool slow = mode->fps[0] > 0 && mode->fps[0] < fps * 0.99;
        choice.cost = size_distance(choice.width, choice.height, &wanted->desc) << 8 |
                      (uint64_t)slow << 7 | format_rank(mode) << 1 |
                      (walk.fourcc != wanted->fourcc);
        /* Of all that such a node lists, the one in use is the only one known to suit the sensor.
         */
        if (node->lists_any_format && walk.fourcc != wanted->fourcc)
            choice.cost |= UINT64_C(1) << 62;
        if (choice.cost < best->cost)
            *best = choice;
    }
    if (best->fourcc != 0)
        return PXL_OK;
    return px_fail(PXL_ERROR_IO, "the camera has no %s; it offers %s",
                   any_format ? "format that pixlane reads" : format_name(options->format),
                   offered[0] ? offered : "nothing");
}

static struct v4l2_captureparm get_parameters(const PxDeviceNode *node) {
    struct v4l2_streamparm parameters;
    memset(&parameters, 0, sizeof parameters);
    parameters.type = node->type;
    (void)px_ioctl(node->fd, VIDIOC_G_PARM, &parameters);
    return parameters.parm.capture;
}

static int set_parameters(const PxDeviceNode *node, pxl_ratio rate, uint32_t capture_mode) {
    struct v4l2_streamparm parameters;
    memset(&parameters, 0, sizeof parameters);
    parameters.type = node->type;
    parameters.parm.capture.capturemode = capture_mode;
    parameters.parm.capture.timeperframe = (struct v4l2_fract){rate.denominator, rate.numerator};
    return px_ioctl(node->fd, VIDIOC_S_PARM, &parameters);
}

/* The driver's own format says nothing of the sensor's: mxc_v4l2 starts with 288x352, and mx6s-csi
 * with none. That one crashes if it is asked for the sizes of no format. */
static void nxp_current_size(const PxDeviceNode *node, pxl_desc *desc) {
    struct v4l2_frmsizeenum size = {.index = get_parameters(node).capturemode,
                                    .pixel_format = px_node_fourcc(node, 0)};
    if (size.pixel_format != 0 && px_ioctl(node->fd, VIDIOC_ENUM_FRAMESIZES, &size) == 0 &&
        size.discrete.width > 0) {
        desc->width = size.discrete.width;
        desc->height = size.discrete.height;
    }
}

/* The sensor's size is its place in the list, sent with a rate: a whole number, never 0. */
static pxl_status nxp_select_mode(const PxDeviceNode *node, const pxl_source_options *options,
                                  const Choice *choice) {
    if (node->nxp && !options->camera.select_input) {
        const bool rgb = pxl_format_get(choice->format)->family == PXL_FAMILY_RGB;
        if (rgb && PX_MAX(choice->width, choice->height) > NXP_CONVERTER_SIDE)
            return px_fail(PXL_ERROR_IO,
                           "this driver makes RGB only up to %d pixels a side; ask "
                           "for uyvy and add a format stage",
                           NXP_CONVERTER_SIDE);
        PX_TRY(select_input(node, rgb ? NXP_CONVERTED : NXP_DIRECT));
    }
    if (choice->size_index == UINT32_MAX)
        return PXL_OK; /* the sensor lists no sizes */
    const uint32_t rates[] = {(uint32_t)px_round(PX_MIN(per_second(options->rate), 1000)), 30, 15};
    int error = EINVAL;
    for (size_t i = 0; i < PX_COUNT(rates) && error == EINVAL; i++) {
        if (rates[i] > 0)
            error = set_parameters(node, (pxl_ratio){rates[i], 1}, choice->size_index);
    }
    /* A sensor that does not know the request takes its size from the format. */
    return error && error != ENOTTY ? px_device_fail(error, "set the sensor's mode") : PXL_OK;
}

static pxl_status check_grant(const pxl_source_options *options, const PxLayout *layout) {
    const pxl_format format = layout->desc.format;
    if (!layout->jpeg && format == PXL_FORMAT_NONE)
        return px_fail(PXL_ERROR_IO, "the camera granted a format that pixlane does not read");
    if ((options->mjpeg && !layout->jpeg) || (options->format && options->format != format))
        return px_fail(PXL_ERROR_IO, "the camera lists %s but grants only %s; ask for that",
                       format_name(options->format), format_name(format));
    if (layout->desc.width == 0 || layout->desc.height == 0)
        return px_fail(PXL_ERROR_IO, "the camera's frames have no pixels; check its signal");
    return px_check_size(layout->desc.width, layout->desc.height, options->max_pixels);
}

pxl_status px_negotiate(const PxDeviceNode *node, const pxl_source_options *options,
                        PxGrant *grant) {
    if (options->camera.select_input)
        PX_TRY(select_input(node, options->camera.input));
    PX_TRY(select_standard(node, options->camera.standard));
    PX_TRY(px_timings_follow(node, &grant->timings));

    PxLayout wanted;
    PX_TRY(px_layout_get(node, &wanted));
    if (options->width > 0) {
        wanted.desc.width = options->width;
        wanted.desc.height = options->height;
    } else if (node->sized_by_mode) {
        nxp_current_size(node, &wanted.desc);
    }
    if (wanted.desc.width == 0)
        wanted.desc = (pxl_desc){.width = 640, .height = 480};
    Choice choice;
    PX_TRY(choose(node, options, &wanted, &choice));
    if (node->sized_by_mode)
        PX_TRY(nxp_select_mode(node, options, &choice));

    PxLayout *layout = &grant->layout;
    *layout = (PxLayout){.fourcc = choice.fourcc,
                         .desc = {choice.format, choice.width, choice.height},
                         .stride = {(uint32_t)options->stride}};
    /* mxc_v4l2 keeps a wider stride, but makes room for it only if it is asked to. */
    size_t bytes = 0;
    if (node->nxp && options->stride != 0 &&
        pxl_frame_wrap(NULL, &layout->desc, NULL, options->stride, 0, &bytes) == PXL_OK)
        layout->bytes[0] = (uint32_t)bytes;
    PX_TRY(px_layout_set(node, layout));
    PX_TRY(check_grant(options, layout));

    /* A refusal is no error here: the caller compares the granted rate with the one asked for. */
    if (!node->sized_by_mode && per_second(options->rate) > 0)
        (void)set_parameters(node, options->rate, 0);
    const struct v4l2_fract interval = get_parameters(node).timeperframe;
    grant->rate = interval.numerator ? (pxl_ratio){interval.denominator, interval.numerator}
                                     : grant->timings.rate;
    return PXL_OK;
}

bool px_describe_grant(const pxl_source_options *options, const PxGrant *grant, char *text,
                       size_t size) {
    const pxl_desc *desc = &grant->layout.desc;
    const double asked_fps = per_second(options->rate);
    const double fps = per_second(grant->rate);
    char rate[32] = "";
    char missed[64] = "";
    char item[32];
    if (fps > 0)
        (void)snprintf(rate, sizeof rate, " at %.4g fps", fps);
    if (options->width > 0 && (options->width != desc->width || options->height != desc->height)) {
        (void)snprintf(item, sizeof item, "%ux%u", options->width, options->height);
        px_list_append(missed, sizeof missed, item);
    }
    if (asked_fps > 0 && px_abs(fps - asked_fps) > asked_fps * 0.01) {
        (void)snprintf(item, sizeof item, "%.4g fps", asked_fps);
        px_list_append(missed, sizeof missed, item);
    }
    (void)snprintf(text, size, "capturing %ux%u %s%s%s%s%s%s", desc->width, desc->height,
                   format_name(desc->format), rate, missed[0] ? "; the camera did not grant " : "",
                   missed,
                   grant->layout.foreign_matrix ? "; its colour matrix is taken as 709" : "",
                   grant->timings.no_signal ? "; the input has no signal" : "");
    const bool chosen = options->width == 0 || (!options->mjpeg && !options->format);
    return chosen || missed[0] || grant->layout.foreign_matrix || grant->timings.no_signal;
}
