#include "probe/range.h"

#include <string.h>

#include "base/maths.h"
#include "measure/sizes.h"

enum { MAX_GROUP = 4096, MAX_SIDES = 256 };

/* The lengths that a group may have along each axis, ascending. */
typedef struct Sides {
    uint32_t dimensions, max_group;
    uint32_t count[3];
    uint16_t length[3][MAX_SIDES];
} Sides;

typedef struct Wish {
    double side[3];
    uint32_t items, multiple;
} Wish;

typedef enum Shape { EVEN, ROW, EVEN_MULTIPLE, WIDE, COLUMN, SHAPES } Shape;

static void find_sides(const PxRange *range, Sides *sides) {
    *sides = (Sides){.dimensions = 1U + (range->global[1] > 0) + (range->global[2] > 0),
                     .max_group = PX_MIN(range->max_group, (uint32_t)MAX_GROUP)};
    for (size_t axis = 0; axis < 3; axis++) {
        const uint32_t global = PX_MAX(range->global[axis], 1U);
        const uint32_t most = PX_MIN(sides->max_group, range->max_local[axis]);
        for (uint32_t side = 1; side <= most && sides->count[axis] < MAX_SIDES; side++)
            if (global % side == 0 || (range->pad && (side & (side - 1)) == 0 && side / 2 < global))
                sides->length[axis][sides->count[axis]++] = (uint16_t)side;
    }
}

/* Counts through the sizes that fit in a group, from a `place` of zeros. False after the last. */
static bool next_size(const Sides *sides, uint32_t place[3], uint32_t size[3]) {
    if (place[2] == sides->count[2])
        return false;
    for (size_t axis = 0; axis < 3; axis++)
        size[axis] = axis < sides->dimensions ? sides->length[axis][place[axis]] : 0;
    for (size_t axis = 0; axis < 3; axis++) {
        if (++place[axis] < sides->count[axis] && (uint64_t)sides->length[0][place[0]] *
                                                          sides->length[1][place[1]] *
                                                          sides->length[2][place[2]] <=
                                                      sides->max_group)
            return true;
        place[axis] = axis < 2 ? 0 : sides->count[2];
    }
    return true;
}

static double times_apart(double a, double b) {
    return PX_MAX(a, b) / PX_MIN(a, b);
}

static void add_nearest(PxSweep *sweep, const Sides *sides, const Wish *wish) {
    uint32_t place[3] = {0}, size[3], nearest[3] = {0};
    double least = 0;
    while (next_size(sides, place, size)) {
        const uint32_t items = (uint32_t)px_items_in(size);
        double distance = times_apart(items, wish->items) * times_apart(items, wish->items);
        for (size_t axis = 0; axis < sides->dimensions; axis++)
            distance *= times_apart(size[axis], wish->side[axis]);
        if (items % wish->multiple == 0 && (nearest[0] == 0 || distance < least)) {
            least = distance;
            memcpy(nearest, size, sizeof size);
        }
    }
    if (nearest[0] > 0)
        px_sweep_list_size(sweep, nearest);
}

static Wish wish_for(Shape shape, uint32_t items, uint32_t dimensions, uint32_t multiple) {
    const double even = px_pow(items, 1.0 / dimensions), square = px_pow(items, 0.5);
    if (shape == ROW || dimensions == 1)
        return (Wish){{items, 1, 1}, items, shape == EVEN_MULTIPLE ? multiple : 1};
    if (shape == WIDE)
        return (Wish){{2 * square, square / 2, 1}, items, 1};
    if (shape == COLUMN)
        return (Wish){{1, dimensions == 2 ? items : square, square}, items, 1};
    return (Wish){{even, even, even}, items, shape == EVEN_MULTIPLE ? multiple : 1};
}

/* The likeliest winners come first, since there may not be room for all. */
static void add_spread(PxSweep *sweep, const Sides *sides, uint32_t multiple, uint32_t most) {
    static const uint16_t counts[] = {128, 64, 256, 32, 16, 512, 1024, 4, MAX_GROUP};
    static const uint8_t counts_for[SHAPES] = {9, 7, 4, 4, 2};
    for (Shape shape = EVEN; shape < SHAPES; shape++) {
        for (size_t i = 0; i < counts_for[shape] && sweep->result.size_count < most; i++) {
            const uint32_t items = PX_MIN((uint32_t)counts[i], sides->max_group);
            const Wish wish = wish_for(shape, items, sides->dimensions, multiple);
            add_nearest(sweep, sides, &wish);
        }
    }
}

static bool goes_before(const PxSize *a, const PxSize *b) {
    const uint64_t items = px_items_in(a->asked), others = px_items_in(b->asked);
    return items != others ? items < others : a->asked[0] > b->asked[0];
}

static void sort_sizes(PxSweep *sweep) {
    for (uint32_t i = 2; i < sweep->result.size_count; i++) {
        const PxSize size = sweep->size[i];
        uint32_t at = i;
        for (; at > 1 && goes_before(&size, &sweep->size[at - 1]); at--)
            sweep->size[at] = sweep->size[at - 1];
        sweep->size[at] = size;
    }
}

void px_list_range_sizes(PxSweep *sweep, const PxRange *range, uint32_t most) {
    Sides sides;
    find_sides(range, &sides);
    uint32_t place[3] = {0}, size[3], count = sweep->result.size_count;
    while (count <= most && next_size(&sides, place, size))
        count++;
    memset(place, 0, sizeof place);
    /* The first is a single work-item. */
    for (bool more = true; more && next_size(&sides, place, size); more = count <= most)
        px_sweep_list_size(sweep, size);
    if (count > most)
        add_spread(sweep, &sides, range->group_multiple, most);
    sort_sizes(sweep);
}

static bool has_few_divisors(uint32_t length) {
    for (uint32_t divisor = 4; divisor <= 32 && divisor < length; divisor++)
        if (length % divisor == 0)
            return false;
    return length > 16;
}

bool px_trim_range(const uint32_t global[3], uint32_t trimmed[3]) {
    const uint32_t most = global[1] > 1 || global[2] > 1 ? 32 : 256;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t multiple = 8;
        while (multiple < most && 2 * multiple <= global[axis] / 4)
            multiple *= 2;
        trimmed[axis] =
            global[axis] - (has_few_divisors(global[axis]) ? global[axis] % multiple : 0);
    }
    return memcmp(global, trimmed, 3 * sizeof *global) != 0;
}
