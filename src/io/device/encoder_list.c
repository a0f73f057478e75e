/* Finding encoders. A node is known by its formats, since one driver may have several. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/maths.h"
#include "image/format.h"
#include "io/device/encoder_node.h"

enum { NODE_NUMBERS = 256, MOST_CODECS = 32 };

pxl_status px_encoder_node_open(PxEncoderNode *node, const char *path) {
    PxDeviceNode *raw = &node->raw;
    *raw = (PxDeviceNode){.fd = -1};
    if (px_device_kind(path) == PX_DEVICE_VIDEO)
        PX_TRY(px_device_open(path, &raw->fd));
    struct v4l2_capability found = {0};
    (void)px_ioctl(raw->fd, VIDIOC_QUERYCAP, &found);
    const uint32_t abilities =
        found.capabilities & V4L2_CAP_DEVICE_CAPS ? found.device_caps : found.capabilities;
    if (!(abilities & (V4L2_CAP_VIDEO_M2M | V4L2_CAP_VIDEO_M2M_MPLANE)))
        return px_fail(PXL_ERROR_USAGE, "not an encoder");
    px_driver_text(raw->info.name, sizeof raw->info.name, found.card);
    px_driver_text(raw->info.driver, sizeof raw->info.driver, found.driver);
    px_driver_text(raw->info.bus, sizeof raw->info.bus, found.bus_info);
    raw->multi_planar = !(abilities & V4L2_CAP_VIDEO_M2M);
    node->coded = *raw;
    raw->type = raw->multi_planar ? V4L2_BUF_TYPE_VIDEO_OUTPUT_MPLANE : V4L2_BUF_TYPE_VIDEO_OUTPUT;
    node->coded.type =
        raw->multi_planar ? V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE : V4L2_BUF_TYPE_VIDEO_CAPTURE;
    return PXL_OK;
}

static uint32_t control_limit(int fd, uint32_t id) {
    struct v4l2_queryctrl control = {.id = id};
    return px_ioctl(fd, VIDIOC_QUERYCTRL, &control) == 0 ? (uint32_t)control.maximum : 0;
}

/* The driver lists the raw formats that suit the coded one that is set. */
static void list_raw_formats(const PxEncoderNode *node, PxCodec *codec) {
    PxLayout coded = {.fourcc = codec->fourcc};
    (void)px_layout_set(&node->coded, &coded);
    pxl_format *formats = codec->info.formats;
    uint32_t fourcc = 0;
    for (uint32_t index = 0; (fourcc = px_node_fourcc(&node->raw, index)) != 0; index++) {
        pxl_camera_mode mode = {0};
        px_describe_fourcc(fourcc, &mode);
        const PxFormat *format = px_format(mode.format);
        if (!format || format->info.depth != 8 || format->info.family > PXL_FAMILY_YUV)
            continue;
        size_t at = 0;
        while (formats[at] != PXL_FORMAT_NONE && formats[at] != mode.format)
            at++;
        if (formats[at] == PXL_FORMAT_NONE && at + 1 < PX_COUNT(codec->raw_fourccs)) {
            formats[at] = mode.format;
            codec->raw_fourccs[at] = fourcc;
        }
    }
}

/* False unless the node makes a coded format of this index from pixels that pixlane writes. */
static bool describe_codec(const PxEncoderNode *node, const char *path, uint32_t index,
                           PxCodec *codec) {
    const int fd = node->raw.fd;
    struct v4l2_fmtdesc listed = {.index = index, .type = node->coded.type};
    if (px_ioctl(fd, VIDIOC_ENUM_FMT, &listed) != 0 || !(listed.flags & V4L2_FMT_FLAG_COMPRESSED))
        return false;
    pxl_camera_mode mode = {0};
    px_describe_fourcc(listed.pixelformat, &mode);
    *codec = (PxCodec){.fourcc = listed.pixelformat,
                       .is_jpeg = mode.jpeg,
                       .is_h264 = listed.pixelformat == V4L2_PIX_FMT_H264};
    pxl_encoder_info *info = &codec->info;
    (void)snprintf(info->path, sizeof info->path, "%s", path);
    memcpy(info->name, node->raw.info.name, sizeof info->name);
    memcpy(info->driver, node->raw.info.driver, sizeof info->driver);
    memcpy(info->bus, node->raw.info.bus, sizeof info->bus);
    for (size_t i = 0; i < 4; i++)
        info->codec[i] = (char)tolower((mode.jpeg ? "jpeg" : mode.fourcc)[i]);
    list_raw_formats(node, codec);

    struct v4l2_frmsizeenum sizes = {.pixel_format = codec->fourcc};
    if (px_ioctl(fd, VIDIOC_ENUM_FRAMESIZES, &sizes) == 0 &&
        sizes.type != V4L2_FRMSIZE_TYPE_DISCRETE) {
        info->min_width = sizes.stepwise.min_width;
        info->min_height = sizes.stepwise.min_height;
        info->max_width = sizes.stepwise.max_width;
        info->max_height = sizes.stepwise.max_height;
    }
    if (!codec->is_jpeg) {
        info->max_bitrate = control_limit(fd, V4L2_CID_MPEG_VIDEO_BITRATE);
        info->max_gop = control_limit(fd, V4L2_CID_MPEG_VIDEO_GOP_SIZE);
    }
    return info->formats[0] != PXL_FORMAT_NONE;
}

typedef struct Search {
    const char *name; /* of the codec; NULL for any */
    PxCodec *first;   /* if set, the search ends at the first that it finds */
    pxl_encoder_info *found;
    size_t capacity, count;
    PxReason obstacle; /* names a node that the user may not open */
} Search;

static pxl_status search_node(Search *search, const char *path) {
    PxEncoderNode node;
    PxCodec codec;
    const pxl_status status = px_encoder_node_open(&node, path);
    for (uint32_t i = 0; status == PXL_OK && i < MOST_CODECS; i++) {
        if (!describe_codec(&node, path, i, &codec) ||
            (search->name && strcmp(search->name, codec.info.codec) != 0))
            continue;
        if (search->count++ < search->capacity)
            search->found[search->count - 1] = codec.info;
        if (search->first) {
            *search->first = codec;
            break;
        }
    }
    px_device_node_close(&node.raw);
    return status;
}

static void search_all(Search *search) {
    for (int number = 0; number < NODE_NUMBERS && !(search->first && search->count); number++) {
        char path[32];
        (void)snprintf(path, sizeof path, "/dev/video%d", number);
        if (search_node(search, path) == PXL_ERROR_IO && errno == EACCES)
            (void)snprintf(search->obstacle, sizeof search->obstacle, " (%s: %s)", path,
                           pxl_reason());
    }
}

size_t pxl_encoder_list(const char *path, pxl_encoder_info *encoders, size_t capacity) {
    Search search = {.found = encoders, .capacity = encoders ? capacity : 0};
    if (path)
        (void)search_node(&search, path);
    else
        search_all(&search);
    return search.count;
}

pxl_status px_codec_find(const char *path, const char *name, PxCodec *codec) {
    static const char advice[] = "'pixlane list encoders' shows what there is";
    Search search = {name, codec};
    if (!path) {
        search_all(&search);
        return search.count
                   ? PXL_OK
                   : px_fail(PXL_ERROR_UNAVAILABLE, "this machine has no V4L2 encoder for %s%s; %s",
                             name, search.obstacle, advice);
    }
    if (search_node(&search, path) == PXL_ERROR_IO && errno != ENOENT)
        return px_fail(PXL_ERROR_UNAVAILABLE, "encoder %s: %s", path, pxl_reason());
    return search.count ? PXL_OK
                        : px_fail(PXL_ERROR_UNAVAILABLE, "there is no encoder%s%s at %s; %s",
                                  name ? " for " : "", name ? name : "", path, advice);
}
