#include "ops/warp/resample.h"

#include "graph/geometry.h"
#include "image/mapping.h"
#include "ops/planes/planes.h"
#include "ops/warp/cell.h"
#include "ops/warp/mesh.h"

enum { NEAREST = 1 };

/* Each row's sum is at most 255 * 64, so vector code can work in 16 bits. */
static uint8_t interpolate(const PxWarpSource *source, PxPosition at, int32_t weight_mask) {
    const int32_t x = at.x >> PX_POSITION_BITS, y = at.y >> PX_POSITION_BITS;
    const int32_t right = at.x >> (PX_POSITION_BITS - PX_WEIGHT_BITS) & weight_mask;
    const int32_t down = at.y >> (PX_POSITION_BITS - PX_WEIGHT_BITS) & weight_mask;
    const int32_t top = px_sample_or_fill(source, x, y) * (64 - right) +
                        px_sample_or_fill(source, x + 1, y) * right;
    const int32_t bottom = px_sample_or_fill(source, x, y + 1) * (64 - right) +
                           px_sample_or_fill(source, x + 1, y + 1) * right;
    return (uint8_t)((top + px_mul_q15(bottom - top, down << 9) + 32) >> 6);
}

static void warp_rows(const PxRows *rows) {
    const PxNode *node = rows->node;
    for (size_t port = 0; port < node->input_count; port++) {
        const PxWarpSource source = px_warp_source(rows, port);
        for (size_t x = 0; x < rows->count; x++) {
            const PxCell *cell = px_cell_of(rows, rows->x + x);
            const int32_t column = (int32_t)((rows->x + x) % PX_CELL);
            for (int32_t row = 0; row < PX_CELL; row++) {
                const PxPosition at = cell->x.is_listed
                                          ? px_listed(node, cell)[row * PX_CELL + column]
                                          : (PxPosition){px_patch_at(&cell->x, column, row),
                                                         px_patch_at(&cell->y, column, row)};
                rows->out[port * PX_CELL + (size_t)row][x] =
                    interpolate(&source, at, node->value[PX_WARP_WEIGHT_MASK]);
            }
        }
    }
}
PX_KERNEL(warp, warp_rows, 1, 0);

/* One node moves all the planes of one size, which share its mesh. */
static pxl_status add_node(PxGraph *graph, const PxMeshRequest *request, uint32_t width,
                           uint32_t height, PxView *views, const uint8_t *fill, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (views[i].row_shift != 0) /* the kernel needs a constant stride */
            views[i] = px_copy(graph, views[i]);
    PxNode *node = px_add_node(graph, &px_warp_kernel, width, height);
    node->group = PX_CELL;
    node->value[PX_WARP_WIDTH] = (int32_t)views->row_bytes;
    node->value[PX_WARP_HEIGHT] = (int32_t)views->height;
    node->value[PX_WARP_WEIGHT_MASK] = request->nearest ? 0 : (1 << PX_WEIGHT_BITS) - 1;
    for (uint32_t i = 0; i < count; i++) {
        *px_read(node, views[i], 8) = (PxPort){views[i], PX_ACCESS_ANY, .bits = 8, .taps = 2};
        node->value[PX_WARP_FILL + i] = fill[i];
        views[i] = px_write(graph, node, 8);
    }
    return px_build_mesh(graph, request, node);
}

/* Where the first chroma sample lies along an axis. */
static double first_sample(pxl_siting siting, uint32_t shift) {
    return 0.5 + 0.5 * shift * (siting - PXL_SITING_START);
}

static pxl_status move_planes(PxGraph *graph, PxPicture *picture, const PxResampling *last,
                              const PxResampling *first) {
    /* Of two stages that resample as one, each may name the filter or the fill. */
    const double *colour = last->fill->number;
    if (first && colour[0] + colour[1] + colour[2] == 0)
        colour = first->fill->number;
    PxMeshRequest request = {{&last->warp, first ? &first->warp : NULL},
                             {1, 1},
                             {0.5, 0.5},
                             last->filter->word == NEAREST ||
                                 (first && first->filter->word == NEAREST)};
    uint8_t fill[PXL_MAX_PLANES];
    px_picture_levels(picture, colour, fill);

    px_picture_unpack(graph, picture);
    const uint32_t shift_x = picture->chroma_shift_x, shift_y = picture->chroma_shift_y;
    const uint32_t full_size = px_picture_is_chroma(picture, 1) ? 1 : picture->view_count;
    PX_TRY(add_node(graph, &request, last->width, last->height, picture->view, fill, full_size));
    if (full_size == picture->view_count)
        return PXL_OK;
    request.spacing = (PxPoint){1 << shift_x, 1 << shift_y};
    request.first = (PxPoint){first_sample(picture->desc.siting_x, shift_x),
                              first_sample(picture->desc.siting_y, shift_y)};
    return add_node(graph, &request, px_shift_up(last->width, shift_x),
                    px_shift_up(last->height, shift_y), &picture->view[PX_U], &fill[PX_U], 2);
}

/* Records where the picture's points went. */
static pxl_status move_points(PxGraph *graph, PxPicture *picture, const PxResampling *resampling) {
    const double(*m)[3] = resampling->warp.matrix;
    pxl_mapping step = px_mapping_scale(1, 1, 0, 0);
    if (px_warp_is_affine(&resampling->warp)) {
        step =
            pxl_mapping_invert((pxl_mapping){m[0][0], m[0][1], m[0][2], m[1][0], m[1][1], m[1][2]});
    } else {
        PX_TRY(
            px_geometry_add(graph->arena, &picture->geometry, picture->mapping, &resampling->warp));
        picture->mapping = step;
    }
    px_picture_move(picture, resampling->width, resampling->height, step);
    return PXL_OK;
}

pxl_status px_resample(PxGraph *graph, PxPicture *picture, const PxResampling *resampling) {
    const PxResampling *deferred = picture->deferred;
    picture->deferred = NULL;
    if (picture->desc.field != PXL_FIELD_NONE)
        px_graph_note(graph, "%s: it mixes the two fields; put deinterlace first", graph->stage);
    picture->desc.field = PXL_FIELD_NONE;
    PX_TRY(move_planes(graph, picture, resampling, deferred));
    if (deferred)
        PX_TRY(move_points(graph, picture, deferred));
    return move_points(graph, picture, resampling);
}
