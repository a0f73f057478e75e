/* A V4L2 device node. Only what Linux 3.10's headers declare is used by name. */
#pragma once

#include <sys/time.h> /* older videodev2.h needs it first */

#include <linux/videodev2.h>

#include "base/status.h"
#include "pixlane.h"

typedef enum PxDirection { PX_CAPTURE, PX_OUTPUT } PxDirection;

typedef struct PxDeviceNode {
    int fd;        /* -1 while closed */
    uint32_t type; /* of its buffers */
    bool multi_planar;
    bool absent;         /* it failed to open because there is no such file */
    bool nxp;            /* NXP's mxc_v4l2, which predates most of the V4L2 rules */
    bool sized_by_mode;  /* that or NXP's mx6s-csi: only `capturemode` chooses the sensor's size */
    bool in_media_graph; /* its format must match what media-ctl has set up */
    bool lists_any_format; /* such a node that offers formats whatever the sensor sends */
    bool loopback; /* v4l2loopback, which neither waits nor keeps track of who has a buffer */
    pxl_camera_info info;
} PxDeviceNode;

typedef enum PxDeviceKind {
    PX_DEVICE_NONE,
    PX_DEVICE_VIDEO,
    PX_DEVICE_FRAMEBUFFER,
    PX_DEVICE_KMS
} PxDeviceKind;

/* By the device's number, or by its name if it is absent. */
PxDeviceKind px_device_kind(const char *path);

/* 0 or the error number. Starts again after a signal. */
int px_ioctl(int fd, unsigned long request, void *argument);
/* Explains the error number of a device that could not do `action`, as PXL_ERROR_IO. */
pxl_status px_device_fail(int error, const char *action);
/* Opens for reading and writing, without blocking. */
pxl_status px_device_open(const char *path, int *fd);

/* On failure the node is closed, and `info` holds what was learnt and the problem. */
pxl_status px_device_node_open(PxDeviceNode *node, const char *path, PxDirection direction);
void px_device_node_close(PxDeviceNode *node);
/* px_ioctl, with a failure explained. */
pxl_status px_device_node_ask(const PxDeviceNode *node, unsigned long request, void *argument,
                              const char *action);

/* Copies a driver's text, which may lack its end. Control characters become '?'. */
void px_driver_text(char *to, size_t size, const uint8_t *from);
/* Adds an item to a list with commas. A list that is full ends in "...". */
void px_list_append(char *list, size_t size, const char *item);
