#include "graph/node.h"

#include "base/maths.h"

uint32_t px_border_index(PxBorder border, int32_t index, uint32_t size) {
    const int32_t last = (int32_t)size - 1;
    if (border == PX_BORDER_CLAMP || last == 0)
        return (uint32_t)px_clamp(index, 0, last);
    while (index < 0 || index > last)
        index = index < 0 ? -index : 2 * last - index;
    return (uint32_t)index;
}

uint32_t px_port_row(const PxPort *port, uint32_t call, uint32_t tap) {
    const PxView *view = &port->view;
    const int32_t first = px_port_first_tap(port, call);
    const uint32_t y = px_border_index(port->border, first + (int32_t)tap, view->height);
    return (uint32_t)(view->first_row + (int32_t)y * view->row_step) >> view->row_shift;
}

PxView px_view_of(PxPlane *plane) {
    return (PxView){.plane = plane,
                    .row_bytes = plane->row_bytes,
                    .height = plane->height,
                    .row_step = 1,
                    .sample_bytes = 1};
}

PxView px_view_crop(PxView view, uint32_t offset, uint32_t y, uint32_t row_bytes, uint32_t height) {
    view.offset += offset;
    view.first_row += (int32_t)y * view.row_step;
    view.row_bytes = row_bytes;
    view.height = height;
    return view;
}

PxView px_view_upside_down(PxView view) {
    view.first_row += (int32_t)(view.height - 1) * view.row_step;
    view.row_step = -view.row_step;
    return view;
}

PxView px_view_double_rows(PxView view, uint32_t height) {
    if (view.row_step != 0) {
        view.first_row = 2 * view.first_row + (view.row_step < 0);
        view.row_shift++;
    }
    view.height = height;
    return view;
}

bool px_view_equal(const PxView *a, const PxView *b) {
    return a->plane == b->plane && a->offset == b->offset && a->row_bytes == b->row_bytes &&
           a->height == b->height && a->first_row == b->first_row && a->row_step == b->row_step &&
           a->row_shift == b->row_shift;
}

bool px_view_is_plane(const PxView *view) {
    const PxView all = px_view_of(view->plane);
    return px_view_equal(view, &all);
}
