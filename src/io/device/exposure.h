/* Automatic exposure on a camera: its controls, and which frames show them. One thread at a time
 * calls this. */
#pragma once

#include "io/device/camera.h"

typedef struct PxAutoExposure PxAutoExposure;

/* After each connection: finds the controls and turns the camera's own automatic mode off. The
 * first call makes the state, and later ones go on from the last setting. */
pxl_status px_exposure_connect(PxAutoExposure **made, pxl_source *source, pxl_camera *camera,
                               const PxGrant *grant);
/* Meters a frame, fills in its `exposure`, and may set the controls. At most `buffers` frames can
 * have been waiting behind it. */
void px_exposure_see(PxAutoExposure *state, pxl_packet *packet, uint32_t buffers);
/* Gives the camera its automatic mode back, if it is still open. NULL is accepted. */
void px_exposure_close(PxAutoExposure *state);
