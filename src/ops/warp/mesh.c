#include "ops/warp/mesh.h"

#include "ops/warp/cell.h"

enum { PROBES = 4, OUTSIDE = -2 * PX_CELL * PX_WHOLE_PIXEL };

/* A cell is fitted to the exact positions at these columns and rows. They include the places where
 * a smooth warp strays furthest from the fit, or come near them. */
static const int32_t PROBE_AT[PROBES] = {0, 4, 11, 15};

/* What a fit may miss by along each axis, in positions. Between the probes a smooth warp can miss
 * by 1.6 times as much. With the rounding to a weight, both stay under 1/16 pixel diagonally. */
enum { MOST_AT_PROBES = PX_WHOLE_PIXEL / 48, MOST_ANYWHERE = PX_WHOLE_PIXEL / 29 };

typedef struct Mesh {
    const PxMeshRequest *request;
    int32_t width, height;
    PxPoint scale, offset; /* from a source point to its position */
    PxPoint end;           /* positions from here on are past the source */
} Mesh;

/* The position of a sample, not yet rounded. False if it has none, or one that is far outside. */
static bool locate(const Mesh *mesh, int32_t x, int32_t y, PxPoint *at) {
    const PxMeshRequest *request = mesh->request;
    *at = (PxPoint){request->first.x + x * request->spacing.x,
                    request->first.y + y * request->spacing.y};
    if (!px_warp_to_source(request->warps[0], at) ||
        (request->warps[1] && !px_warp_to_source(request->warps[1], at)))
        return false;
    *at = (PxPoint){at->x * mesh->scale.x + mesh->offset.x, at->y * mesh->scale.y + mesh->offset.y};
    return px_abs(at->x) < (1 << 29) && px_abs(at->y) < (1 << 29);
}

static bool to_short(double value, int16_t *rounded) {
    const bool fits = px_abs(value) < INT16_MAX;
    *rounded = (int16_t)(fits ? px_round(value) : 0);
    return fits;
}

/* Least squares, on terms that are orthogonal over the probes. Each difference is rounded before
 * the lower ones are found, so that they make up for it. The probes start at `column` and `row` of
 * the cell, which are 0 or less. */
static bool fit_patch(double (*probes)[PROBES], int32_t column, int32_t row, PxPatch *patch) {
    static const double from_middle[PROBES] = {-7.5, -3.5, 3.5, 7.5};
    const double squares = 137, mean_square = squares / PROBES, square_from_mean = 22;
    double sum = 0, across = 0, down = 0, twist = 0, bend_across = 0, bend_down = 0;
    for (size_t j = 0; j < PROBES; j++) {
        const double *v = probes[j], outer = v[0] + v[3], inner = v[1] + v[2];
        const double slope = from_middle[3] * (v[3] - v[0]) + from_middle[2] * (v[2] - v[1]);
        sum += outer + inner;
        across += slope;
        down += from_middle[j] * (outer + inner);
        twist += from_middle[j] * slope;
        bend_across += outer - inner;
        bend_down += j == 0 || j == 3 ? outer + inner : -(outer + inner);
    }
    const double x = column + 7.5, y = row + 7.5;
    const double to_bend = 2 / (PROBES * PROBES * square_from_mean),
                 to_slope = 1 / (PROBES * squares);
    if (!to_short(twist * (1 / (squares * squares)), &patch->twist) ||
        !to_short(bend_across * to_bend, &patch->bend_across) ||
        !to_short(bend_down * to_bend, &patch->bend_down) ||
        !to_short(across * to_slope - y * patch->twist - (x - 0.5) * patch->bend_across,
                  &patch->across) ||
        !to_short(down * to_slope - x * patch->twist - (y - 0.5) * patch->bend_down, &patch->down))
        return false;
    patch->start = px_round(sum / (PROBES * PROBES) - x * patch->across -
                            y * (patch->down + x * patch->twist) -
                            (x * x + mean_square - x) / 2 * patch->bend_across -
                            (y * y + mean_square - y) / 2 * patch->bend_down);
    for (size_t i = 0; i < PROBES; i++)
        for (size_t j = 0; j < PROBES; j++)
            if (px_abs(px_patch_at(patch, column + PROBE_AT[i], row + PROBE_AT[j]) - probes[j][i]) >
                MOST_AT_PROBES)
                return false;
    return true;
}

/* At the right and the bottom the probes move back inside the plane, since a map ends there. */
static bool fit_cell(const Mesh *mesh, int32_t x, int32_t y, PxCell *cell) {
    const int32_t left = px_clamp(mesh->width - PX_CELL, 0, x);
    const int32_t top = px_clamp(mesh->height - PX_CELL, 0, y);
    double xs[PROBES][PROBES], ys[PROBES][PROBES];
    for (size_t j = 0; j < PROBES; j++) {
        for (size_t i = 0; i < PROBES; i++) {
            PxPoint at;
            if (!locate(mesh, left + PROBE_AT[i], top + PROBE_AT[j], &at))
                return false;
            xs[j][i] = at.x;
            ys[j][i] = at.y;
        }
    }
    return fit_patch(xs, left - x, top - y, &cell->x) && fit_patch(ys, left - x, top - y, &cell->y);
}

/* Whether a pixel's samples include one of the source's. */
static bool touches(const Mesh *mesh, int32_t x, int32_t y, PxPoint *at) {
    return x < mesh->width && y < mesh->height && locate(mesh, x, y, at) &&
           at->x > -PX_WHOLE_PIXEL && at->y > -PX_WHOLE_PIXEL && at->x < mesh->end.x &&
           at->y < mesh->end.y;
}

static void list_cell(const Mesh *mesh, int32_t x, int32_t y, PxPosition *list) {
    for (int32_t i = 0; i < PX_CELL * PX_CELL; i++) {
        PxPoint at;
        list[i] = touches(mesh, x + i % PX_CELL, y + i / PX_CELL, &at)
                      ? (PxPosition){px_round(at.x), px_round(at.y)}
                      : (PxPosition){OUTSIDE, OUTSIDE};
    }
}

static bool fits_every_pixel(const Mesh *mesh, int32_t x, int32_t y, const PxCell *cell) {
    for (int32_t row = 0; row < PX_MIN(PX_CELL, mesh->height - y); row++) {
        for (int32_t column = 0; column < PX_MIN(PX_CELL, mesh->width - x); column++) {
            PxPoint at;
            if (!locate(mesh, x + column, y + row, &at) ||
                px_abs(px_patch_at(&cell->x, column, row) - at.x) > MOST_ANYWHERE ||
                px_abs(px_patch_at(&cell->y, column, row) - at.y) > MOST_ANYWHERE)
                return false;
        }
    }
    return true;
}

/* False if its positions have to be listed. A map need not be smooth between the probes. */
static bool describe_cell(const Mesh *mesh, int32_t x, int32_t y, PxCell *cell) {
    if (fit_cell(mesh, x, y, cell) &&
        (mesh->request->warps[0]->kind != PX_WARP_MAP || fits_every_pixel(mesh, x, y, cell)))
        return true;
    PxPoint at;
    for (int32_t i = 0; i < PX_CELL * PX_CELL; i++)
        if (touches(mesh, x + i % PX_CELL, y + i / PX_CELL, &at))
            return false;
    *cell = (PxCell){{OUTSIDE}, {OUTSIDE}};
    return true;
}

/* The cells of an affine warp differ only in where they start, so a turn is quick to update. */
static bool repeat_first_cell(const Mesh *mesh, int32_t across, int32_t count, PxCell *cells) {
    PxPoint first, at;
    if (mesh->request->warps[1] || !px_warp_is_affine(mesh->request->warps[0]) ||
        !locate(mesh, 0, 0, &first) || !fit_cell(mesh, 0, 0, cells))
        return false;
    for (int32_t i = 1; i < count; i++) {
        if (!locate(mesh, i % across * PX_CELL, i / across * PX_CELL, &at))
            return false;
        cells[i] = cells[0];
        cells[i].x.start += px_round(at.x - first.x);
        cells[i].y.start += px_round(at.y - first.y);
    }
    return true;
}

static Mesh start_mesh(const PxMeshRequest *request, const PxNode *node) {
    /* The kernels drop the bits that they do not use, so half of those is added here. */
    const double rounding = PX_WHOLE_PIXEL >> (request->nearest ? 1 : PX_WEIGHT_BITS + 1);
    const PxPoint scale = {PX_WHOLE_PIXEL / request->spacing.x,
                           PX_WHOLE_PIXEL / request->spacing.y};
    return (Mesh){request,
                  (int32_t)node->width,
                  (int32_t)node->height,
                  scale,
                  {rounding - request->first.x * scale.x, rounding - request->first.y * scale.y},
                  {node->value[PX_WARP_WIDTH] * PX_WHOLE_PIXEL,
                   node->value[PX_WARP_HEIGHT] * PX_WHOLE_PIXEL}};
}

pxl_status px_build_mesh(PxGraph *graph, const PxMeshRequest *request, PxNode *node) {
    const Mesh mesh = start_mesh(request, node);
    const int32_t across = (mesh.width + PX_CELL - 1) / PX_CELL;
    const int32_t count = across * (int32_t)px_node_calls(node);
    PxCell *cells = px_graph_alloc(graph, (uint64_t)count, sizeof *cells);
    if (!cells)
        return px_out_of_memory();
    int32_t listed = 0;
    for (int32_t i = repeat_first_cell(&mesh, across, count, cells) ? count : 0; i < count; i++) {
        if (describe_cell(&mesh, i % across * PX_CELL, i / across * PX_CELL, &cells[i]))
            continue;
        cells[i] = (PxCell){{listed, .is_listed = true}};
        listed += PX_CELL * PX_CELL;
    }

    PxPosition *list = px_graph_alloc(graph, (uint64_t)listed, sizeof *list);
    if (!list)
        return px_out_of_memory();
    for (int32_t i = 0; i < count; i++)
        if (cells[i].x.is_listed)
            list_cell(&mesh, i % across * PX_CELL, i / across * PX_CELL, list + cells[i].x.start);
    node->value[PX_WARP_CELLS_ACROSS] = across;
    node->table[PX_WARP_CELLS] = (PxTable){cells, (size_t)count * sizeof *cells};
    node->table[PX_WARP_LIST] = (PxTable){list, (size_t)listed * sizeof *list};
    return PXL_OK;
}
