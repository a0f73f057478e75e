/* A camera's controls, by the names that v4l2-ctl gives them. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "base/names.h"
#include "io/device/camera.h"

enum { NAME_BYTES = 32, MOST_CONTROLS = 1024, LONGEST_MENU = 256 };

/* mxc_v4l2 sets these but cannot list them or give their ranges. */
static const struct {
    uint32_t id;
    char name[24];
} unlisted[] = {{V4L2_CID_BRIGHTNESS, "brightness"},   {V4L2_CID_CONTRAST, "contrast"},
                {V4L2_CID_SATURATION, "saturation"},   {V4L2_CID_HUE, "hue"},
                {V4L2_CID_RED_BALANCE, "red_balance"}, {V4L2_CID_BLUE_BALANCE, "blue_balance"},
                {V4L2_CID_EXPOSURE, "exposure"},       {V4L2_CID_HFLIP, "horizontal_flip"},
                {V4L2_CID_VFLIP, "vertical_flip"}};

/* Zero it to start. */
typedef struct Walk {
    uint32_t steps;
    struct v4l2_queryctrl query;
    char name[NAME_BYTES];
} Walk;

/* Lower case, with one underscore for each run of anything but letters and digits. */
static void spell(char *name, const char *text, size_t length) {
    size_t used = 0;
    bool gap = false;
    for (size_t i = 0; i < length && text[i] != '\0' && used + gap + 1 < NAME_BYTES; i++) {
        const char lower = (char)(text[i] | 0x20);
        if ((lower < 'a' || lower > 'z') && (text[i] < '0' || text[i] > '9')) {
            gap = used > 0;
            continue;
        }
        if (gap)
            name[used++] = '_';
        name[used++] = lower;
        gap = false;
    }
    name[used] = '\0';
}

static bool is_menu(uint32_t type) {
    return type == V4L2_CTRL_TYPE_MENU || type == V4L2_CTRL_TYPE_INTEGER_MENU;
}

/* The next control that holds one 32-bit number. */
static bool next_control(const PxDeviceNode *node, Walk *walk) {
    struct v4l2_queryctrl *query = &walk->query;
    if (node->nxp) {
        if (walk->steps == PX_COUNT(unlisted))
            return false;
        *query = (struct v4l2_queryctrl){.id = unlisted[walk->steps].id,
                                         .type = V4L2_CTRL_TYPE_INTEGER,
                                         .minimum = INT32_MIN,
                                         .maximum = INT32_MAX};
        spell(walk->name, unlisted[walk->steps++].name, NAME_BYTES);
        return true;
    }
    while (walk->steps++ < MOST_CONTROLS) {
        *query = (struct v4l2_queryctrl){.id = query->id | V4L2_CTRL_FLAG_NEXT_CTRL};
        if (px_ioctl(node->fd, VIDIOC_QUERYCTRL, query))
            return false;
        spell(walk->name, (const char *)query->name, sizeof query->name);
        if (!(query->flags & V4L2_CTRL_FLAG_DISABLED) &&
            (query->type <= V4L2_CTRL_TYPE_BUTTON || is_menu(query->type)))
            return true;
    }
    return false;
}

/* False for a hole in the menu. */
static bool menu_item(const PxDeviceNode *node, const Walk *walk, int64_t index, char *name) {
    struct v4l2_querymenu item = {.id = walk->query.id, .index = (uint32_t)index};
    if (px_ioctl(node->fd, VIDIOC_QUERYMENU, &item))
        return false;
    if (walk->query.type == V4L2_CTRL_TYPE_INTEGER_MENU)
        (void)snprintf(name, NAME_BYTES, "%" PRId64, (int64_t)item.value);
    else
        spell(name, (const char *)item.name, sizeof item.name);
    return true;
}

static int64_t last_item(const struct v4l2_queryctrl *query) {
    return PX_MIN(query->maximum, (int64_t)query->minimum + LONGEST_MENU);
}

bool px_control_read(const PxDeviceNode *node, uint32_t id, int32_t *value) {
    struct v4l2_control control = {.id = id};
    if (px_ioctl(node->fd, VIDIOC_G_CTRL, &control))
        return false;
    *value = control.value;
    return true;
}

static void describe(const PxDeviceNode *node, const Walk *walk, pxl_camera_control *control) {
    const struct v4l2_queryctrl *query = &walk->query;
    int32_t current = 0;
    (void)px_control_read(node, query->id, &current);
    /* The public types have V4L2's numbers. */
    *control = (pxl_camera_control){.type = is_menu(query->type) ? PXL_CONTROL_MENU
                                                                 : (pxl_control_type)query->type,
                                    .value = current,
                                    .fallback = query->default_value,
                                    .min = query->minimum,
                                    .max = query->maximum,
                                    .step = PX_MAX(query->step, 1),
                                    .read_only = query->flags & V4L2_CTRL_FLAG_READ_ONLY,
                                    .inactive = query->flags & V4L2_CTRL_FLAG_INACTIVE};
    memcpy(control->name, walk->name, sizeof control->name);

    char text[NAME_BYTES + 32];
    if (control->type == PXL_CONTROL_MENU) {
        for (int64_t index = query->minimum; index <= last_item(query); index++) {
            char item[NAME_BYTES];
            if (!menu_item(node, walk, index, item))
                continue;
            (void)snprintf(text, sizeof text, "%" PRId64 " (%s)", index, item);
            px_list_append(control->values, sizeof control->values, text);
        }
        return;
    }
    (void)snprintf(text, sizeof text, "%d to %d", query->minimum, query->maximum);
    const char *allowed = node->nxp ? "a number" : text;
    if (control->type != PXL_CONTROL_INTEGER)
        allowed = control->type == PXL_CONTROL_BOOLEAN ? "on or off" : "no value";
    px_list_append(control->values, sizeof control->values, allowed);
}

bool pxl_camera_control_get(pxl_camera *camera, uint32_t index, pxl_camera_control *control) {
    if (!camera || !control)
        return false;
    Walk walk = {0};
    do {
        if (!next_control(&camera->node, &walk))
            return false;
    } while (index-- > 0);
    describe(&camera->node, &walk, control);
    return true;
}

static pxl_status find(const PxDeviceNode *node, const char *name, Walk *walk) {
    char nearest[NAME_BYTES] = "";
    PxGuess guess = {.typed = name};
    while (next_control(node, walk)) {
        if (strcmp(walk->name, name) == 0)
            return PXL_OK;
        px_guess_offer(&guess, walk->name);
        if (guess.best == walk->name)
            guess.best = memcpy(nearest, walk->name, sizeof nearest);
    }
    return px_fail(PXL_ERROR_USAGE, "no control '%s'; %s", name,
                   px_guess_advice(&guess, "'pixlane info' lists the camera's controls"));
}

static bool parse_value(const PxDeviceNode *node, const Walk *walk, const char *text,
                        int32_t *value) {
    const struct v4l2_queryctrl *query = &walk->query;
    char item[NAME_BYTES];
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    if (end != text && *end == '\0') {
        *value = (int32_t)number;
        return number >= query->minimum && number <= query->maximum &&
               (!is_menu(query->type) || menu_item(node, walk, number, item));
    }
    if (!is_menu(query->type)) {
        *value = px_same_name(text, "on") || px_same_name(text, "true");
        return (query->type == V4L2_CTRL_TYPE_BOOLEAN || node->nxp) &&
               (*value || px_same_name(text, "off") || px_same_name(text, "false"));
    }
    char typed[NAME_BYTES];
    spell(typed, text, SIZE_MAX);
    for (int64_t index = query->minimum; index <= last_item(query); index++) {
        *value = (int32_t)index;
        if (menu_item(node, walk, index, item) && strcmp(item, typed) == 0)
            return true;
    }
    return false;
}

int px_control_write(const PxDeviceNode *node, PxSetting setting) {
    struct v4l2_control control = {.id = setting.id, .value = setting.value};
    return px_ioctl(node->fd, VIDIOC_S_CTRL, &control);
}

/* Settings are replayed in the order that they were first given, because order matters: exposure
 * takes no value until automatic exposure is off. */
static void remember(pxl_camera *camera, PxSetting setting) {
    uint32_t place = 0;
    while (place < camera->setting_count && camera->settings[place].id != setting.id)
        place++;
    if (place < PX_COUNT(camera->settings)) {
        camera->settings[place] = setting;
        camera->setting_count = PX_MAX(camera->setting_count, place + 1);
    }
}

/* mxc_v4l2 flips in its converter, which input 1 goes past. */
static bool is_idle_flip(const PxDeviceNode *node, PxSetting setting) {
    uint32_t input = 0;
    return node->nxp && (setting.id == V4L2_CID_HFLIP || setting.id == V4L2_CID_VFLIP) &&
           setting.value != 0 && px_ioctl(node->fd, VIDIOC_G_INPUT, &input) == 0 && input == 1;
}

pxl_status px_control_set(pxl_camera *camera, const char *setting) {
    const PxDeviceNode *node = &camera->node;
    if (node->fd < 0)
        return px_device_fail(ENODEV, "set a control");
    const size_t name_length = strcspn(setting, "=");
    const char *text = setting + name_length + (setting[name_length] == '=');
    char name[NAME_BYTES];
    spell(name, setting, name_length);
    Walk walk = {0};
    PX_TRY(find(node, name, &walk));
    if (walk.query.flags & V4L2_CTRL_FLAG_READ_ONLY)
        return px_fail(PXL_ERROR_USAGE, "%s can only be read", name);

    const bool button = walk.query.type == V4L2_CTRL_TYPE_BUTTON;
    PxSetting wanted = {.id = walk.query.id};
    if (!button && !parse_value(node, &walk, text, &wanted.value)) {
        pxl_camera_control control;
        describe(node, &walk, &control);
        return px_fail(PXL_ERROR_USAGE, "%s takes %s, not '%s'", name, control.values, text);
    }
    if (is_idle_flip(node, wanted))
        return px_fail(PXL_ERROR_USAGE,
                       "%s has no effect on this driver's input 1; use the stage flip=%c", name,
                       name[0]);
    const int error = px_control_write(node, wanted);
    if (error && (walk.query.flags & V4L2_CTRL_FLAG_INACTIVE))
        return px_fail(PXL_ERROR_USAGE, "%s is overruled; first turn its automatic control off",
                       name);
    if (error)
        return px_fail(PXL_ERROR_IO, "the camera refused %s: %s", setting, strerror(error));
    if (!button)
        remember(camera, wanted);
    return PXL_OK;
}

void px_controls_restore(pxl_camera *camera) {
    for (uint32_t i = 0; i < camera->setting_count; i++)
        (void)px_control_write(&camera->node, camera->settings[i]);
}

pxl_status pxl_camera_set(pxl_camera *camera, const char *setting) {
    PX_REQUIRE(camera && setting);
    const pxl_status status = px_control_set(camera, setting);
    return status == PXL_OK ? PXL_OK : px_fail_in(status, camera->node.info.path);
}
