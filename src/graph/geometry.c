#include "graph/geometry.h"

#include "base/status.h"
#include "image/mapping.h"

pxl_status px_geometry_add(PxArena *arena, const PxGeometry **geometry, pxl_mapping mapping,
                           const PxWarp *warp) {
    PxGeometry *step = PX_NEW(arena, PxGeometry, 1);
    if (!step)
        return px_out_of_memory();
    *step = (PxGeometry){*geometry, mapping, *warp};
    *geometry = step;
    return PXL_OK;
}

pxl_status px_geometry_keep(PxFileStore *files, PxArena *arena, const PxGeometry **geometry) {
    if (!*geometry)
        return PXL_OK;
    PxGeometry last = **geometry;
    PX_TRY(px_geometry_keep(files, arena, &last.earlier));
    if (last.warp.kind == PX_WARP_MAP) {
        PxTable contents;
        PX_TRY(px_store_bytes(files, arena, last.warp.map.file, SIZE_MAX, &contents));
    }
    *geometry = last.earlier;
    return px_geometry_add(arena, geometry, last.mapping, &last.warp);
}

pxl_mapping px_geometry_without_warps(const PxGeometry *geometry) {
    return geometry
               ? px_mapping_chain(px_geometry_without_warps(geometry->earlier), geometry->mapping)
               : px_mapping_scale(1, 1, 0, 0);
}

static bool go_back(const PxGeometry *geometry, PxPoint *point) {
    for (; geometry; geometry = geometry->earlier) {
        if (!px_warp_to_source(&geometry->warp, point))
            return false;
        pxl_mapping_apply(pxl_mapping_invert(geometry->mapping), &point->x, &point->y);
    }
    return true;
}

static bool go_forward(const PxGeometry *geometry, PxPoint *point) {
    if (geometry->earlier && !go_forward(geometry->earlier, point))
        return false;
    pxl_mapping_apply(geometry->mapping, &point->x, &point->y);
    return px_warp_from_source(&geometry->warp, point);
}

static bool move_point(bool (*go)(const PxGeometry *, PxPoint *), const PxGeometry *geometry,
                       pxl_mapping mapping, double *x, double *y) {
    if (!x || !y || (!geometry && !pxl_mapping_is_valid(mapping)))
        return false;
    PxPoint point = {*x, *y};
    if (!go(geometry ? geometry : &(PxGeometry){.mapping = mapping}, &point))
        return false;
    *x = point.x;
    *y = point.y;
    return true;
}

bool px_point_to_input(const PxGeometry *geometry, pxl_mapping mapping, double *x, double *y) {
    return move_point(go_back, geometry, mapping, x, y);
}

bool px_point_to_output(const PxGeometry *geometry, pxl_mapping mapping, double *x, double *y) {
    return move_point(go_forward, geometry, mapping, x, y);
}

bool pxl_result_to_input(const pxl_result *result, double *x, double *y) {
    return result && px_point_to_input(result->geometry, result->mapping, x, y);
}

bool pxl_result_to_output(const pxl_result *result, double *x, double *y) {
    return result && px_point_to_output(result->geometry, result->mapping, x, y);
}
