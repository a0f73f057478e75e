/* The parts of a camera that both questions and capture need. */
#pragma once

#include "io/device/layout.h"
#include "io/device/timings.h"

/* A control's value, kept for setting it again after a reconnection. */
typedef struct PxSetting {
    uint32_t id;
    int32_t value;
} PxSetting;

/* A walk through a camera's modes. Zero it to start. */
typedef struct PxModeWalk {
    uint32_t format_index, size_index; /* of the next one */
    uint32_t fourcc;
    pxl_camera_mode mode; /* without rates */
} PxModeWalk;

struct pxl_camera {
    PxDeviceNode node;
    uint32_t setting_count;
    PxSetting settings[64]; /* oldest first */
    PxModeWalk walk;        /* of pxl_camera_mode_get, which has passed `walked` modes */
    uint32_t walked;
};

/* False past the last. A format whose sizes the driver does not list is one mode of size 0x0. */
bool px_next_mode(const PxDeviceNode *node, PxModeWalk *walk);
/* Fills in the mode's rates at one of its sizes, if the driver lists them. */
void px_mode_rates(const PxDeviceNode *node, PxModeWalk *walk, uint32_t width, uint32_t height);

/* False, with `value` as it was, if the camera has no such control. */
bool px_control_read(const PxDeviceNode *node, uint32_t id, int32_t *value);
/* Gives 0 or the error number. It is not remembered for a reconnection. */
int px_control_write(const PxDeviceNode *node, PxSetting setting);
/* pxl_camera_set, without the camera's name in the reason. */
pxl_status px_control_set(pxl_camera *camera, const char *setting);
/* Sets what was set before, as far as the camera takes it. */
void px_controls_restore(pxl_camera *camera);

/* What a camera granted. */
typedef struct PxGrant {
    PxLayout layout;
    pxl_ratio rate;
    PxTimings timings;
} PxGrant;

/* Selects the input, standard, format, size and rate that come nearest to `options`. */
pxl_status px_negotiate(const PxDeviceNode *node, const pxl_source_options *options,
                        PxGrant *grant);
/* A line for people, or false if the camera gave just what was asked. */
bool px_describe_grant(const pxl_source_options *options, const PxGrant *grant, char *text,
                       size_t size);
