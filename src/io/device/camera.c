/* Finding cameras, and asking for their inputs and modes. */
#include "io/device/camera.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/maths.h"
#include "io/path.h"

/* The kernel numbers video nodes up to 255. The other bound ends a faulty driver's list. */
enum { NODE_NUMBERS = 256, LONGEST_LIST = 256 };

/* All the nodes of one driver may have the same name and bus. This tells them apart. */
static void read_node_name(pxl_camera_info *info) {
    char path[64];
    uint8_t text[sizeof info->node + 1] = {0};
    (void)snprintf(path, sizeof path, "/sys/class/video4linux/%.16s/name",
                   px_base_name(info->path));
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (read(fd, text, sizeof info->node) > 0)
        text[strcspn((const char *)text, "\n")] = '\0';
    (void)close(fd);
    px_driver_text(info->node, sizeof info->node, text);
}

size_t pxl_camera_list(pxl_camera_info *cameras, size_t capacity) {
    capacity = cameras ? capacity : 0;
    size_t count = 0;
    for (int number = 0; number < NODE_NUMBERS; number++) {
        char path[32];
        (void)snprintf(path, sizeof path, "/dev/video%d", number);
        PxDeviceNode node;
        (void)px_device_node_open(&node, path, PX_CAPTURE);
        px_device_node_close(&node);
        if (!node.absent && count++ < capacity) {
            cameras[count - 1] = node.info;
            read_node_name(&cameras[count - 1]);
        }
    }
    return count;
}

pxl_status pxl_camera_open(const char *path, pxl_camera **camera) {
    PX_REQUIRE(path && camera);
    *camera = NULL;
    if (px_device_kind(path) != PX_DEVICE_VIDEO)
        return px_fail(PXL_ERROR_USAGE, "%s: not a camera; 'pixlane list cameras' names them",
                       path);
    pxl_camera *opened = calloc(1, sizeof *opened);
    if (!opened)
        return px_out_of_memory();
    const pxl_status status = px_device_node_open(&opened->node, path, PX_CAPTURE);
    if (status != PXL_OK) {
        free(opened);
        return px_fail_in(status, path);
    }
    read_node_name(&opened->node.info);
    *camera = opened;
    return PXL_OK;
}

void pxl_camera_close(pxl_camera *camera) {
    if (camera)
        px_device_node_close(&camera->node);
    free(camera);
}

const pxl_camera_info *pxl_camera_get_info(const pxl_camera *camera) {
    if (!camera)
        return NULL;
    return &camera->node.info;
}

bool pxl_camera_input_get(pxl_camera *camera, uint32_t index, pxl_camera_input *input) {
    if (!camera || !input)
        return false;
    struct v4l2_input listed = {.index = index};
    if (index >= LONGEST_LIST || px_ioctl(camera->node.fd, VIDIOC_ENUMINPUT, &listed))
        return false;
    uint32_t selected = 0;
    (void)px_ioctl(camera->node.fd, VIDIOC_G_INPUT, &selected);
    *input = (pxl_camera_input){.selected = selected == index};
    px_driver_text(input->name, sizeof input->name, listed.name);
    return true;
}

bool px_next_mode(const PxDeviceNode *node, PxModeWalk *walk) {
    for (;; walk->size_index = 0) {
        pxl_camera_mode *mode = &walk->mode;
        if (walk->size_index == 0) {
            walk->fourcc = px_node_fourcc(node, walk->format_index++);
            *mode = (pxl_camera_mode){0};
            px_describe_fourcc(walk->fourcc, mode);
        }
        if (walk->fourcc == 0)
            return false;
        struct v4l2_frmsizeenum size = {.index = walk->size_index++, .pixel_format = walk->fourcc};
        const bool listed =
            size.index < LONGEST_LIST && !px_ioctl(node->fd, VIDIOC_ENUM_FRAMESIZES, &size);
        if (!listed && walk->size_index > 1)
            continue;

        memset(mode->fps, 0, sizeof mode->fps);
        /* NXP's sensor drivers leave the type 0. */
        if (listed && size.type <= V4L2_FRMSIZE_TYPE_DISCRETE) {
            mode->width = size.discrete.width;
            mode->height = size.discrete.height;
            return true;
        }
        if (listed) {
            mode->width = size.stepwise.max_width;
            mode->height = size.stepwise.max_height;
            mode->min_width = PX_MAX(size.stepwise.min_width, 1U);
            mode->min_height = PX_MAX(size.stepwise.min_height, 1U);
        }
        walk->size_index = 0;
        return true;
    }
}

static void insert_rate(pxl_camera_mode *mode, struct v4l2_fract interval) {
    double fps = interval.numerator ? (double)interval.denominator / interval.numerator : 0;
    for (size_t i = 0; i < PX_COUNT(mode->fps) && fps != mode->fps[i]; i++) {
        const double slower = PX_MIN(fps, mode->fps[i]);
        mode->fps[i] = PX_MAX(fps, mode->fps[i]);
        fps = slower;
    }
}

void px_mode_rates(const PxDeviceNode *node, PxModeWalk *walk, uint32_t width, uint32_t height) {
    for (uint32_t index = 0; index < LONGEST_LIST; index++) {
        struct v4l2_frmivalenum listed = {
            .index = index, .pixel_format = walk->fourcc, .width = width, .height = height};
        if (px_ioctl(node->fd, VIDIOC_ENUM_FRAMEINTERVALS, &listed))
            return;
        if (listed.type > V4L2_FRMIVAL_TYPE_DISCRETE) {
            insert_rate(&walk->mode, listed.stepwise.min);
            insert_rate(&walk->mode, listed.stepwise.max);
            return;
        }
        insert_rate(&walk->mode, listed.discrete);
    }
}

bool pxl_camera_mode_get(pxl_camera *camera, uint32_t index, pxl_camera_mode *mode) {
    if (!camera || !mode)
        return false;
    const PxDeviceNode *node = &camera->node;
    PxModeWalk *walk = &camera->walk;
    /* Callers ask for index after index, so the enumeration resumes where the last call left it. */
    if (index < camera->walked) {
        *walk = (PxModeWalk){0};
        camera->walked = 0;
    }
    for (; camera->walked <= index; camera->walked++) {
        if (!px_next_mode(node, walk)) {
            *walk = (PxModeWalk){0};
            camera->walked = 0;
            return false;
        }
    }
    PxLayout current;
    if (walk->mode.width == 0 && px_layout_get(node, &current) == PXL_OK) {
        walk->mode.width = current.desc.width;
        walk->mode.height = current.desc.height;
    }
    px_mode_rates(node, walk, walk->mode.width, walk->mode.height);
    *mode = walk->mode;
    return true;
}
