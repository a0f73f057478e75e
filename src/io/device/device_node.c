#include "io/device/device_node.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { VIDEO_MAJOR = 81, FRAMEBUFFER_MAJOR = 29, KMS_MAJOR = 226 };
enum { CAP_METADATA = 0x00800000 | 0x08000000 }; /* capture and output, since Linux 4.12 */
enum { CAP_IO_MC = 0x20000000 };                 /* since Linux 5.8 */

static bool is_numbered(const char *path, const char *stem) {
    const size_t length = strlen(stem);
    return strncmp(path, stem, length) == 0 && path[length] >= '0' && path[length] <= '9';
}

PxDeviceKind px_device_kind(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0) {
        const unsigned number = S_ISCHR(status.st_mode) ? major(status.st_rdev) : 0;
        if (number == VIDEO_MAJOR)
            return PX_DEVICE_VIDEO;
        if (number == KMS_MAJOR)
            return PX_DEVICE_KMS;
        return number == FRAMEBUFFER_MAJOR ? PX_DEVICE_FRAMEBUFFER : PX_DEVICE_NONE;
    }
    if (strncmp(path, "/dev/video", 10) == 0 || strncmp(path, "/dev/v4l/", 9) == 0)
        return PX_DEVICE_VIDEO;
    if (strncmp(path, "/dev/dri/", 9) == 0)
        return PX_DEVICE_KMS;
    return is_numbered(path, "/dev/fb") ? PX_DEVICE_FRAMEBUFFER : PX_DEVICE_NONE;
}

int px_ioctl(int fd, unsigned long request, void *argument) {
    for (;;) {
#if defined(__GLIBC__)
        const int result = ioctl(fd, request, argument);
#else
        const int result = ioctl(fd, (int)request, argument);
#endif
        if (result >= 0)
            return 0;
        if (errno != EINTR)
            return errno;
    }
}

pxl_status px_device_fail(int error, const char *action) {
    switch (error) {
    case ENOENT:
        return px_fail(PXL_ERROR_IO, "no such device; 'pixlane list cameras' shows what there is");
    case EACCES:
        return px_fail(PXL_ERROR_IO, "no permission; add the user to the group 'video'");
    case EBUSY:
        return px_fail(PXL_ERROR_IO, "busy: another program is using it; 'fuser' names it");
    case ENODEV:
    case ENXIO:
        return px_fail(PXL_ERROR_IO, "the device is unplugged or gone");
    case EPIPE:
    case ENOLINK:
        return px_fail(PXL_ERROR_IO,
                       "cannot %s: its media links or their formats do not match; set them with "
                       "media-ctl first",
                       action);
    case ENOMEM:
        return px_fail(PXL_ERROR_IO,
                       "cannot %s: memory is short; ask for a smaller size, or boot with a larger "
                       "cma=",
                       action);
    case ENOSPC:
        return px_fail(PXL_ERROR_IO,
                       "cannot %s: the bus lacks bandwidth; ask for mjpeg or a smaller size",
                       action);
    default:
        return px_fail(PXL_ERROR_IO, "cannot %s: %s", action, strerror(error));
    }
}

pxl_status px_device_open(const char *path, int *fd) {
    *fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (*fd >= 0)
        return PXL_OK;
    const int error = errno;
    (void)px_device_fail(error == EPERM ? EACCES : error, "open it");
    errno = error;
    return PXL_ERROR_IO;
}

pxl_status px_device_node_ask(const PxDeviceNode *node, unsigned long request, void *argument,
                              const char *action) {
    const int error = px_ioctl(node->fd, request, argument);
    return error ? px_device_fail(error, action) : PXL_OK;
}

/* What a node is, if that is not what is wanted. */
static const char *unsuitable(uint32_t abilities, uint32_t wanted) {
    const uint32_t captures = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE;
    if (abilities & (V4L2_CAP_VIDEO_M2M | V4L2_CAP_VIDEO_M2M_MPLANE))
        return "a codec or scaler";
    if (abilities & wanted)
        return abilities & V4L2_CAP_STREAMING ? NULL : "a device without streaming";
    if (abilities & CAP_METADATA)
        return "a metadata node";
    if (abilities & (V4L2_CAP_VIDEO_OUTPUT | V4L2_CAP_VIDEO_OUTPUT_MPLANE))
        return "a video output";
    return abilities & captures ? "a camera" : "a node without video";
}

static pxl_status identify(PxDeviceNode *node, PxDirection direction) {
    const bool capture = direction == PX_CAPTURE;
    const uint32_t single = capture ? V4L2_CAP_VIDEO_CAPTURE : V4L2_CAP_VIDEO_OUTPUT;
    const uint32_t multi = capture ? V4L2_CAP_VIDEO_CAPTURE_MPLANE : V4L2_CAP_VIDEO_OUTPUT_MPLANE;
    pxl_camera_info *info = &node->info;
    struct v4l2_capability found = {0};
    const int error = px_ioctl(node->fd, VIDIOC_QUERYCAP, &found);
    if (error && error != ENOTTY) /* a sub-device does not know the request */
        return px_device_fail(error, "identify it");
    px_driver_text(info->name, sizeof info->name, found.card);
    px_driver_text(info->driver, sizeof info->driver, found.driver);
    px_driver_text(info->bus, sizeof info->bus, found.bus_info);

    uint32_t abilities =
        found.capabilities & V4L2_CAP_DEVICE_CAPS ? found.device_caps : found.capabilities;
    node->loopback = strcmp(info->driver, "v4l2 loopback") == 0;
    if (node->loopback) /* it can call itself a codec */
        abilities &= ~(uint32_t)V4L2_CAP_VIDEO_M2M;
    const char *what = unsuitable(abilities, single | multi);
    if (what) {
        (void)snprintf(info->problem, sizeof info->problem, "%s", what);
        return px_fail(PXL_ERROR_IO, "%s, not a %s; 'pixlane list cameras' says which is which",
                       what, capture ? "camera" : "video output");
    }
    node->multi_planar = !(abilities & single);
    if (node->multi_planar)
        node->type =
            capture ? V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE : V4L2_BUF_TYPE_VIDEO_OUTPUT_MPLANE;
    else
        node->type = capture ? V4L2_BUF_TYPE_VIDEO_CAPTURE : V4L2_BUF_TYPE_VIDEO_OUTPUT;
    node->nxp = strcmp(info->driver, "mxc_v4l2") == 0;
    node->sized_by_mode = node->nxp || strcmp(info->driver, "mx6s-csi") == 0;
    node->lists_any_format = abilities & CAP_IO_MC;
    node->in_media_graph = node->lists_any_format || strncmp(info->driver, "imx-", 4) == 0;
    return PXL_OK;
}

pxl_status px_device_node_open(PxDeviceNode *node, const char *path, PxDirection direction) {
    *node = (PxDeviceNode){.fd = -1};
    pxl_camera_info *info = &node->info;
    (void)snprintf(info->path, sizeof info->path, "%s", path);
    pxl_status status = px_device_open(path, &node->fd);
    node->absent = status != PXL_OK && errno == ENOENT;
    if (status == PXL_OK)
        status = identify(node, direction);
    if (status == PXL_OK)
        return PXL_OK;
    if (info->problem[0] == '\0')
        (void)snprintf(info->problem, sizeof info->problem, "%s", pxl_reason());
    px_device_node_close(node);
    return status;
}

void px_device_node_close(PxDeviceNode *node) {
    if (node->fd >= 0)
        (void)close(node->fd);
    node->fd = -1;
}

void px_driver_text(char *to, size_t size, const uint8_t *from) {
    size_t length = 0;
    for (; length + 1 < size && from[length] != '\0'; length++)
        to[length] = (char)(from[length] < ' ' || from[length] == 0x7f ? '?' : from[length]);
    to[length] = '\0';
}

void px_list_append(char *list, size_t size, const char *item) {
    const size_t used = strlen(list);
    const int length = snprintf(list + used, size - used, "%s%s", used ? ", " : "", item);
    if ((size_t)length >= size - used)
        memcpy(list + size - sizeof "...", "...", sizeof "...");
}
