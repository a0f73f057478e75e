/* The undistort stage: a lens from the stage's values or from a calibration file. */
#include <stdio.h>
#include <string.h>

#include "graph/files.h"
#include "ops/warp/calibration.h"
#include "ops/warp/resample.h"

enum { CAMERA, K, MODEL, ZOOM, FILTER, FILL };
enum { PINHOLE, FISHEYE };
enum { MOST_FILE_BYTES = 1 << 23 }; /* OpenCV's sample can add every point that it detected */

static const PxParam params[] = {
    [CAMERA] = {"camera", "focal lengths and centre in pixels, or an OpenCV or ROS calibration",
                .form = "FX/FY/CX/CY", .min = -1e6, .max = 1e6, .most_bytes = MOST_FILE_BYTES},
    [K] = {"k", "OpenCV's coefficients; those left out are 0", "",
           .form = "K1/K2/P1/P2/K3/K4/K5/K6", .short_form = PX_ANY_COUNT, .min = -1e6, .max = 1e6},
    [MODEL] = {"model", "by default the file's, or else pinhole", "", .words = "pinhole|fisheye"},
    [ZOOM] = {"zoom", "below 1 it shows more of the scene", "1", .min = 0.01, .max = 100},
    [FILTER] = PX_FILTER_PARAM,
    [FILL] = PX_FILL_PARAM,
};

static pxl_status take_values(const PxValue *values, PxCalibration *calibration) {
    const double *camera = values[CAMERA].number;
    if (!values[K].present && values[MODEL].word != FISHEYE)
        return px_fail(PXL_ERROR_USAGE, "the coefficients are missing; add :k=K1/K2/P1/P2/K3");
    *calibration = (PxCalibration){
        {.focal = {camera[0], camera[1]}, .centre = {camera[2] + 0.5, camera[3] + 0.5}},
        .terms = values[K].count};
    memcpy(calibration->lens.k, values[K].number, values[K].count * sizeof(double));
    return PXL_OK;
}

static void scale_to_frame(PxGraph *graph, const pxl_desc *frame, PxCalibration *calibration) {
    const double x = (double)frame->width / calibration->width;
    const double y = (double)frame->height / calibration->height;
    if (px_abs(x / y - 1) > 0.01)
        px_graph_note(graph,
                      "undistort: the calibration is for %ux%u, and was stretched to %ux%u; that "
                      "is wrong if the frame was cropped or turned",
                      calibration->width, calibration->height, frame->width, frame->height);
    PxLens *lens = &calibration->lens;
    lens->focal = (PxPoint){lens->focal.x * x, lens->focal.y * y};
    lens->centre = (PxPoint){lens->centre.x * x, lens->centre.y * y};
    lens->skew *= x;
}

static pxl_status take_file(PxGraph *graph, const PxValue *values, const pxl_desc *frame,
                            PxCalibration *calibration) {
    const char *name = values[CAMERA].file;
    if (values[K].present)
        return px_fail(PXL_ERROR_USAGE, "the coefficients come from %s; leave k out", name);
    PxTable file;
    PX_TRY(px_graph_file(graph, name, MOST_FILE_BYTES, &file));
    if (px_parse_calibration(file.data, file.bytes, calibration) != PXL_OK)
        return px_fail_in(PXL_ERROR_USAGE, name);

    const PxLens *lens = &calibration->lens;
    if (calibration->names_model && values[MODEL].present &&
        lens->fisheye != (values[MODEL].word == FISHEYE))
        return px_fail(PXL_ERROR_USAGE, "%s is of a %s lens; leave model out", name,
                       lens->fisheye ? "fisheye" : "pinhole");
    if (!calibration->names_model && !values[MODEL].present &&
        calibration->terms == PX_FISHEYE_TERMS)
        px_graph_note(graph, "undistort: the file has four coefficients and names no model, so it "
                             "was read as pinhole; add :model=fisheye or :model=pinhole");
    if (calibration->width > 0)
        scale_to_frame(graph, frame, calibration);
    return PXL_OK;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const pxl_desc *frame = &picture->desc;
    PxCalibration calibration;
    PX_TRY(values[CAMERA].file ? take_file(graph, values, frame, &calibration)
                               : take_values(values, &calibration));
    PxLens *lens = &calibration.lens;
    lens->fisheye |= values[MODEL].word == FISHEYE;
    if (!(PX_MIN(lens->focal.x, lens->focal.y) >= 1e-3))
        return px_fail(PXL_ERROR_USAGE, "the focal lengths must be above 0");
    for (uint32_t i = PX_FISHEYE_TERMS; lens->fisheye && i < PX_LENS_TERMS; i++)
        if (lens->k[i] != 0)
            return px_fail(PXL_ERROR_USAGE, "a fisheye has four coefficients, not %u",
                           calibration.terms);
    if (calibration.width == 0 && px_abs(lens->centre.x / frame->width - 0.5) > 0.12)
        px_graph_note(graph, "undistort: the lens's centre is far from this %ux%u frame's; %s",
                      frame->width, frame->height,
                      values[CAMERA].file
                          ? "the file names no size, so add image_width and image_height to it"
                          : "if the numbers are for another size, scale FX/FY/CX/CY");
    px_lens_aim(lens, values[ZOOM].number[0], frame->width, frame->height);

    PxResampling *resampling = px_graph_alloc(graph, 1, sizeof *resampling);
    if (!resampling)
        return px_out_of_memory();
    *resampling = (PxResampling){
        {PX_WARP_LENS, .lens = *lens}, &values[FILTER], &values[FILL], frame->width, frame->height};
    if (strcmp(graph->next_stage, "warp") != 0)
        return px_resample(graph, picture, resampling);
    picture->deferred = resampling;
    return PXL_OK;
}

/* A lens that is centred on the frame, from mild to far stronger than any real one. */
static void invent(PxRandom *random, const pxl_desc *input, char *text, size_t bytes) {
    const uint32_t side = PX_MAX(input->width, input->height);
    const uint32_t focal = 1 + side / 4 + px_random_below(random, side);
    const int32_t barrel = (int32_t)px_random_below(random, 600) - 400;
    const uint32_t tilt = px_random_below(random, 20);
    (void)snprintf(text, bytes, "=%u/%u/%u/%u:k=%de-3/4e-2/%ue-3/-2e-3:zoom=%ue-2", focal,
                   focal + 1, input->width / 2, input->height / 2, barrel, tilt,
                   40 + px_random_below(random, 120));
}

const PxOp px_undistort_op = {
    "undistort",     "Correct a lens's distortion", params, PX_COUNT(params), 0, plan,
    .invent = invent};
