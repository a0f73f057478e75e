/* The warp stage: a turn, a quadrilateral or a map. */
#include <stdio.h>
#include <string.h>

#include "graph/files.h"
#include "image/desc.h"
#include "ops/warp/map_file.h"
#include "ops/warp/resample.h"

enum { SIZE, TURN, CORNERS, MAP, FILTER, FILL };
enum { MOST_MAP_BYTES = 1 << 29 };

static const PxParam params[] = {
    [SIZE] = {"size", "of the result; by default the input's, or the map's", "", .form = "WxH",
              .min = 1, .max = PXL_MAX_SIDE, .step = 1},
    [TURN] = {"turn", "degrees clockwise about the centre", "", .min = -36000, .max = 36000},
    [CORNERS] = {"corners", "the quadrilateral that fills the result, clockwise from top left", "",
                 .form = "X/Y/X/Y/X/Y/X/Y", .min = -1e6, .max = 1e6},
    [MAP] = {"map", "a source position for each pixel: .npy, float32, (H, W, 2)", "",
             .kind = PX_PARAM_FILE, .most_bytes = MOST_MAP_BYTES},
    [FILTER] = PX_FILTER_PARAM,
    [FILL] = PX_FILL_PARAM,
};

/* The source's centre goes to the result's. */
static void aim_turn(double degrees, const pxl_desc *source, PxResampling *to) {
    const double sine = px_sin_degrees(degrees), cosine = px_sin_degrees(degrees + 90);
    const double x = to->width / 2.0, y = to->height / 2.0;
    to->warp = (PxWarp){PX_WARP_PERSPECTIVE,
                        .matrix = {{cosine, sine, source->width / 2.0 - cosine * x - sine * y},
                                   {-sine, cosine, source->height / 2.0 + sine * x - cosine * y},
                                   {0, 0, 1}}};
}

static pxl_status aim_corners(const double *numbers, PxResampling *to) {
    PxPoint at[4];
    memcpy(at, numbers, sizeof at);
    /* Twice the area of the triangle at each corner. It is positive where the outline turns
     * clockwise. */
    double area[4];
    uint32_t clockwise = 0;
    for (uint32_t i = 0; i < 4; i++) {
        const PxPoint before = at[(i + 3) % 4], after = at[(i + 1) % 4];
        area[i] =
            (at[i].x - before.x) * (after.y - at[i].y) - (at[i].y - before.y) * (after.x - at[i].x);
        if (px_abs(area[i]) < 1e-3)
            return px_fail(PXL_ERROR_USAGE,
                           "corners %u, %u and %u lie on one line, so they enclose no picture",
                           (i + 3) % 4 + 1, i + 1, (i + 1) % 4 + 1);
        clockwise += area[i] > 0;
    }
    if (clockwise % 4 != 0)
        return px_fail(PXL_ERROR_USAGE,
                       "the outline of the corners %s; give top left, top right, bottom right and "
                       "bottom left",
                       clockwise == 2 ? "crosses itself" : "has a dent");

    /* A corner's depth goes with the area at the opposite one. A parallelogram has one depth, and
     * rounding must not make it a perspective. */
    double across = area[3] / area[2], down = area[1] / area[2];
    if (px_abs(across - 1) + px_abs(down - 1) < 1e-12)
        across = down = 1;
    const double width = to->width, height = to->height;
    to->warp = (PxWarp){
        PX_WARP_PERSPECTIVE,
        .matrix = {
            {(across * at[1].x - at[0].x) / width, (down * at[3].x - at[0].x) / height, at[0].x},
            {(across * at[1].y - at[0].y) / width, (down * at[3].y - at[0].y) / height, at[0].y},
            {(across - 1) / width, (down - 1) / height, 1}}};
    return PXL_OK;
}

static pxl_status read_map(PxGraph *graph, const PxValue *values, PxResampling *to) {
    const char *name = values[MAP].file;
    PxTable file;
    PX_TRY(px_graph_file(graph, name, MOST_MAP_BYTES, &file));
    PxMap *map = &to->warp.map;
    if (px_parse_map(file.data, file.bytes, map) != PXL_OK)
        return px_fail_in(PXL_ERROR_USAGE, name);
    if (values[SIZE].present && (map->width != to->width || map->height != to->height))
        return px_fail(PXL_ERROR_USAGE, "%s is a map for %ux%u, not for %ux%u; leave the size out",
                       name, map->width, map->height, to->width, to->height);
    map->file = name;
    to->warp.kind = PX_WARP_MAP;
    to->width = map->width;
    to->height = map->height;
    return PXL_OK;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    if (values[TURN].present + values[CORNERS].present + values[MAP].present != 1)
        return px_fail(PXL_ERROR_USAGE, "give exactly one of turn, corners and map, as in "
                                        "warp=turn=5 or warp=640x480:turn=5");
    PxResampling resampling = {
        .filter = &values[FILTER],
        .fill = &values[FILL],
        .width = values[SIZE].present ? px_unsigned(&values[SIZE], 0) : picture->desc.width,
        .height = values[SIZE].present ? px_unsigned(&values[SIZE], 1) : picture->desc.height};
    if (values[TURN].present)
        aim_turn(values[TURN].number[0], &picture->desc, &resampling);
    else
        PX_TRY(values[CORNERS].present ? aim_corners(values[CORNERS].number, &resampling)
                                       : read_map(graph, values, &resampling));
    PX_TRY(px_check_size(resampling.width, resampling.height, graph->max_pixels));
    return px_resample(graph, picture, &resampling);
}

/* Half are turns. The rest take each corner from its own quarter of a frame that may be larger than
 * the input. */
static void invent(PxRandom *random, const pxl_desc *input, char *text, size_t bytes) {
    const int32_t width = (int32_t)input->width + 2, height = (int32_t)input->height + 2;
    const uint32_t size[2] = {1 + px_random_below(random, 70), 1 + px_random_below(random, 40)};
    int used = px_random_below(random, 2) ? snprintf(text, bytes, "=%ux%u", size[0], size[1]) : 0;
    if (px_random_below(random, 2)) {
        (void)snprintf(text + used, bytes - (size_t)used, ":turn=%ue-1",
                       px_random_below(random, px_random_below(random, 2) ? 3600 : 100));
        return;
    }
    for (int32_t i = 0; i < 8; i++) {
        const int32_t side = i % 2 ? height : width, is_far = i % 2 ? i > 4 : i == 2 || i == 4;
        const int32_t tenths = (int32_t)px_random_below(random, 5 * (uint32_t)side) - 2 * side;
        used += snprintf(text + used, bytes - (size_t)used, "%s%de-1",
                         i ? "/" : ":corners=", is_far ? 10 * side - tenths : tenths);
    }
}

const PxOp px_warp_op = {"warp",
                         "Turn by any angle, correct perspective, or follow a map",
                         params,
                         PX_COUNT(params),
                         0,
                         plan,
                         .invent = invent};
