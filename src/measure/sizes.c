#include "measure/sizes.h"

#include <string.h>

#include "base/maths.h"

enum { WIDEST = 256 };

void px_sweep_list_size(PxSweep *sweep, const uint32_t size[3]) {
    uint32_t *count = &sweep->result.size_count;
    for (uint32_t i = 0; i < *count; i++)
        if (memcmp(sweep->size[i].asked, size, sizeof sweep->size[i].asked) == 0)
            return;
    if (*count < PX_MAX_SIZES)
        sweep->size[(*count)++] = (PxSize){.asked = {size[0], size[1], size[2]}};
}

void px_sweep_add_size(PxSweep *sweep, uint32_t x, uint32_t y) {
    px_sweep_list_size(sweep, (const uint32_t[3]){x, y, 0});
}

static void add_shape(PxSweep *sweep, const PxClDeviceInfo *device, uint32_t items, uint32_t y) {
    if (items % y == 0 && items / y <= PX_MIN(device->max_local[0], (uint32_t)WIDEST) &&
        y <= device->max_local[1])
        px_sweep_add_size(sweep, items / y, y);
}

/* The squarest shape first, then a row, then one between. */
static void add_shapes(PxSweep *sweep, const PxClDeviceInfo *device, uint32_t items) {
    uint32_t y = 1;
    while (4 * y * y <= items && items % (2 * y) == 0)
        y *= 2;
    add_shape(sweep, device, items, y);
    add_shape(sweep, device, items, 1);
    if (items <= 512 && y > 4)
        add_shape(sweep, device, items, 4);
}

/* Sizes are the preferred multiple times a power of two: others would mostly show their padding. */
void px_sweep_plan(PxSweep *sweep, const PxClDeviceInfo *device) {
    if (sweep->result.size_count > 0)
        return;
    const uint32_t limit = PX_MAX(PX_MIN(sweep->result.group_limit, 4096U), 1U);
    const uint32_t least = PX_MIN(PX_MAX(sweep->result.preferred_multiple, 1U), limit);
    uint32_t most = least;
    while (2 * most <= limit)
        most *= 2;
    px_sweep_add_size(sweep, 0, 0);
    px_sweep_add_size(sweep, 1, 1);
    add_shape(sweep, device, least, least);
    for (uint32_t items = least; items < PX_MIN(most, 1024U); items *= 4)
        add_shapes(sweep, device, items);
    add_shapes(sweep, device, most);
}

double px_sweep_best_ns(const PxSweep *sweep) {
    const uint32_t best[3] = {sweep->result.best[0], sweep->result.best[1], sweep->result.best_z};
    for (uint32_t i = 0; sweep->done && i < sweep->result.size_count; i++)
        if (memcmp(sweep->size[i].asked, best, sizeof best) == 0)
            return sweep->size[i].median_ns;
    return 0;
}
