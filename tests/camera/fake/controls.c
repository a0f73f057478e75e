/* The controls of a typical USB camera, in the order of their numbers. */
#include <errno.h>
#include <stdio.h>

#include "fake.h"

enum { BRIGHTNESS, FLIP, CLASS, AUTOMATIC, EXPOSURE, FOCUS, TEMPERATURE, CONTROLS };

static const struct v4l2_queryctrl controls[CONTROLS] = {
    {V4L2_CID_BRIGHTNESS, V4L2_CTRL_TYPE_INTEGER, "Brightness", -64, 64, 1},
    {V4L2_CID_HFLIP, V4L2_CTRL_TYPE_BOOLEAN, "Horizontal Flip", 0, 1, 1},
    {V4L2_CID_CAMERA_CLASS, V4L2_CTRL_TYPE_CTRL_CLASS, "Camera Controls"},
    {V4L2_CID_EXPOSURE_AUTO, V4L2_CTRL_TYPE_MENU, "Exposure, Auto", 0, 2, 1},
    {V4L2_CID_EXPOSURE_ABSOLUTE, V4L2_CTRL_TYPE_INTEGER, "Exposure (Absolute)", 0, 5000, 1},
    {V4L2_CID_AUTO_FOCUS_START, V4L2_CTRL_TYPE_BUTTON, "Auto Focus, Start"},
    {V4L2_CID_AUTO_FOCUS_STATUS, V4L2_CTRL_TYPE_INTEGER, "Temperature", 0, 99, 1,
     .flags = V4L2_CTRL_FLAG_READ_ONLY}};

static uint32_t find(uint32_t id) {
    const uint32_t after = id & ~V4L2_CTRL_FLAG_NEXT_CTRL;
    uint32_t index = 0;
    while (index < CONTROLS &&
           (id == after ? controls[index].id != id : controls[index].id <= after))
        index++;
    return index;
}

int fake_control_ioctl(Fake *fake, uint32_t request, void *argument) {
    if (request != VIDIOC_QUERYCTRL && request != VIDIOC_QUERYMENU && request != VIDIOC_G_CTRL &&
        request != VIDIOC_S_CTRL)
        return ENOTTY;
    struct v4l2_queryctrl *query = argument;
    struct v4l2_querymenu *item = argument;
    struct v4l2_control *control = argument;
    const uint32_t index = find(*(uint32_t *)argument);
    if (index == CONTROLS || (fake->mxc && request == VIDIOC_QUERYCTRL))
        return EINVAL;
    const bool overruled = index == EXPOSURE && fake->open.controls[AUTOMATIC] == 0;
    switch (request) {
    case VIDIOC_QUERYCTRL:
        *query = controls[index];
        query->flags |= overruled ? V4L2_CTRL_FLAG_INACTIVE : 0;
        return 0;
    case VIDIOC_QUERYMENU: /* item 1 is a hole */
        (void)snprintf((char *)item->name, sizeof item->name, "%s Mode",
                       item->index ? "Manual" : "Auto");
        return item->index == 1 ? EINVAL : 0;
    case VIDIOC_G_CTRL:
        control->value = fake->open.controls[index];
        return 0;
    default:
        if (overruled)
            return EACCES;
        fake->open.controls[index] = control->value;
        fake_log(fake, "%s = %d", (const char *)controls[index].name, control->value);
        return 0;
    }
}
