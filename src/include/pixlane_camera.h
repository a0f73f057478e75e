/* V4L2 cameras: finding them, their modes and their controls. Frames come from a pxl_source. */
#ifndef PIXLANE_CAMERA_H
#define PIXLANE_CAMERA_H

#include "pixlane_io.h"

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#pragma GCC visibility push(default)
#endif

/* ---- Cameras ---- */

typedef struct pxl_camera pxl_camera;

typedef struct pxl_camera_info {
    char path[32];
    char name[32], driver[16], bus[32]; /* as the driver gives them; any may be empty */
    char problem[96]; /* why it cannot capture, such as "a metadata node"; empty if it can */
    uint64_t reserved[8];
} pxl_camera_info;

/* Describes the first `capacity` of /dev/video*, in order, and returns how many there are. */
size_t pxl_camera_list(pxl_camera_info *cameras, size_t capacity);

/* Opens a camera for questions and controls, even while another program captures from it. */
pxl_status pxl_camera_open(const char *path, pxl_camera **camera);
/* NULL is accepted. */
void pxl_camera_close(pxl_camera *camera);

/* The camera behind a source, or NULL if there is none. It belongs to the source: do not close
 * it, and do not use it while another thread reads. */
pxl_camera *pxl_source_camera(pxl_source *source);

/* Lives as long as the camera. */
const pxl_camera_info *pxl_camera_get_info(const pxl_camera *camera);

/* One size, or range of sizes, of one format. */
typedef struct pxl_camera_mode {
    char fourcc[8];
    pxl_format format; /* PXL_FORMAT_NONE for JPEG and for what pixlane cannot read */
    bool jpeg;
    uint32_t width, height;         /* the largest of a range */
    uint32_t min_width, min_height; /* 0 unless it is a range */
    double fps[16];                 /* fastest first, up to the first 0; a range gives its ends */
    uint64_t reserved[4];
} pxl_camera_mode;

typedef struct pxl_camera_input {
    char name[32];
    bool selected;
    uint64_t reserved[4];
} pxl_camera_input;

typedef enum pxl_control_type {
    PXL_CONTROL_INTEGER = 1,
    PXL_CONTROL_BOOLEAN,
    PXL_CONTROL_MENU,
    PXL_CONTROL_BUTTON
} pxl_control_type;

typedef struct pxl_camera_control {
    char name[32]; /* in lower case with underscores, as v4l2-ctl spells it */
    pxl_control_type type;
    int64_t value, fallback; /* now, and the driver's default */
    int64_t min, max, step;
    bool read_only;
    bool inactive;    /* overruled for now, as exposure is by automatic exposure */
    char values[512]; /* what is allowed, for people: "0 to 255", "0 (off), 1 (50_hz)" */
    uint64_t reserved[4];
} pxl_camera_control;

/* These return false past the last. Modes and controls are those of the selected input. */
bool pxl_camera_input_get(pxl_camera *camera, uint32_t index, pxl_camera_input *input);
bool pxl_camera_mode_get(pxl_camera *camera, uint32_t index, pxl_camera_mode *mode);
bool pxl_camera_control_get(pxl_camera *camera, uint32_t index, pxl_camera_control *control);

/* Sets a control, also between frames. `setting` is NAME=VALUE, where VALUE is a number, on, off
 * or a menu item's name; a button needs only its NAME. A source sets it again after reconnecting.
 * An unknown name or a value out of range is PXL_ERROR_USAGE. */
pxl_status pxl_camera_set(pxl_camera *camera, const char *setting);

#if defined(__GNUC__)
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
