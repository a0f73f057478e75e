#include "image/warp.h"

#include <string.h>

#include "base/maths.h"

/* In pixels. It is far outside any frame, and small enough to calculate with. */
static const double FAR = 1e9;

static double squared_distance(PxPoint a, PxPoint b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* Both points are in focal lengths from the centre. */
static PxPoint distort(const PxLens *lens, PxPoint at) {
    const double *k = lens->k, r2 = at.x * at.x + at.y * at.y;
    if (lens->fisheye) {
        const double r = px_sqrt(r2), angle = px_atan(r), a2 = angle * angle;
        const double scale =
            r > 0 ? angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])))) / r : 1;
        return (PxPoint){at.x * scale, at.y * scale};
    }
    const double radial = (1 + r2 * (k[PX_K1] + r2 * (k[PX_K2] + r2 * k[PX_K3]))) /
                          (1 + r2 * (k[PX_K4] + r2 * (k[PX_K5] + r2 * k[PX_K6])));
    const double scale = radial + 2 * (k[PX_P1] * at.y + k[PX_P2] * at.x);
    return (PxPoint){at.x * scale + r2 * (k[PX_P2] + k[PX_S1] + r2 * k[PX_S2]),
                     at.y * scale + r2 * (k[PX_P1] + k[PX_S3] + r2 * k[PX_S4])};
}

static PxPoint in_focal_lengths(const PxLens *lens, PxPoint at) {
    const double y = (at.y - lens->centre.y) * lens->per_pixel.y;
    return (PxPoint){(at.x - lens->centre.x - lens->skew * y) * lens->per_pixel.x, y};
}

/* Far enough out, a lens's polynomial turns back and shows the picture a second time. Within the
 * frame OpenCV shows that too; beyond it the view ends where the polynomial turns. */
void px_lens_aim(PxLens *lens, double zoom, uint32_t width, uint32_t height) {
    lens->per_pixel = (PxPoint){1 / (zoom * lens->focal.x), 1 / (zoom * lens->focal.y)};
    double radius = 0, widest = 0;
    while (radius < 1000) {
        const double next = radius * 1.02 + 0.01, seen = distort(lens, (PxPoint){next, 0}).x;
        if (!(seen > widest))
            break;
        radius = next;
        widest = seen;
    }
    lens->reach = radius * radius;
    for (uint32_t i = 0; i < 4; i++) {
        const PxPoint corner = {i % 2 ? width + 1.0 : 0, i / 2 ? height + 1.0 : 0};
        const double r2 = squared_distance(in_focal_lengths(lens, corner), (PxPoint){0, 0});
        lens->reach = PX_MAX(lens->reach, r2);
    }
}

static bool through_lens(const PxLens *lens, PxPoint *point) {
    const PxPoint ideal = in_focal_lengths(lens, *point), seen = distort(lens, ideal);
    *point =
        (PxPoint){lens->centre.x + seen.x * lens->focal.x, lens->centre.y + seen.y * lens->focal.y};
    return ideal.x * ideal.x + ideal.y * ideal.y <= lens->reach;
}

static bool project(const double (*m)[3], PxPoint *point) {
    const double x = point->x, y = point->y, depth = m[2][0] * x + m[2][1] * y + m[2][2];
    const double scale = 1 / depth;
    *point = (PxPoint){(m[0][0] * x + m[0][1] * y + m[0][2]) * scale,
                       (m[1][0] * x + m[1][1] * y + m[1][2]) * scale};
    return depth > 0;
}

static bool project_back(const double (*m)[3], PxPoint *point) {
    /* The point lies on two lines, each of the form a x + b y + c = 0. */
    double across[3], down[3];
    for (size_t i = 0; i < 3; i++) {
        across[i] = m[0][i] - point->x * m[2][i];
        down[i] = m[1][i] - point->y * m[2][i];
    }
    const double determinant = across[0] * down[1] - across[1] * down[0];
    *point = (PxPoint){(across[1] * down[2] - across[2] * down[1]) / determinant,
                       (across[2] * down[0] - across[0] * down[2]) / determinant};
    return m[2][0] * point->x + m[2][1] * point->y + m[2][2] > 0;
}

static PxPoint map_entry(const PxMap *map, uint32_t x, uint32_t y) {
    float entry[2];
    memcpy(entry, map->floats + ((size_t)y * map->width + x) * sizeof entry, sizeof entry);
    return (PxPoint){PX_MIN(PX_MAX(entry[0] + 0.5, -FAR), FAR),
                     PX_MIN(PX_MAX(entry[1] + 0.5, -FAR), FAR)};
}

/* Entries that lie far apart are the two sides of a seam, and the places between them belong to
 * neither. */
static PxPoint between(PxPoint first, PxPoint second, double share) {
    enum { SEAM = 32 };
    if (squared_distance(first, second) > SEAM * SEAM)
        return share <= 0.5 ? first : second;
    return (PxPoint){first.x + (second.x - first.x) * share,
                     first.y + (second.y - first.y) * share};
}

/* It extrapolates up to a pixel past the frame, where the chroma of an odd size lies. */
static bool through_map(const PxMap *map, PxPoint *point) {
    const double x = point->x - 0.5, y = point->y - 0.5;
    if (!(x >= -1 && x <= map->width && y >= -1 && y <= map->height))
        return false;
    const uint32_t right = PX_MIN((uint32_t)PX_MAX(x, 0) + 1, map->width - 1);
    const uint32_t below = PX_MIN((uint32_t)PX_MAX(y, 0) + 1, map->height - 1);
    const uint32_t left = right - (right > 0), above = below - (below > 0);
    *point = map_entry(map, left, above);
    if (x != left || y != above)
        *point =
            between(between(*point, map_entry(map, right, above), x - left),
                    between(map_entry(map, left, below), map_entry(map, right, below), x - left),
                    y - above);
    return true;
}

static bool accept(PxPoint found, PxPoint *point) {
    const bool is_finite = px_abs(found.x) <= FAR && px_abs(found.y) <= FAR;
    if (is_finite)
        *point = found;
    return is_finite;
}

bool px_warp_to_source(const PxWarp *warp, PxPoint *point) {
    PxPoint at = *point;
    const bool seen = warp->kind == PX_WARP_LENS          ? through_lens(&warp->lens, &at)
                      : warp->kind == PX_WARP_PERSPECTIVE ? project(warp->matrix, &at)
                      : warp->kind == PX_WARP_MAP         ? through_map(&warp->map, &at)
                                                          : true;
    return seen && accept(at, point);
}

/* The squared distance by which the source of `guess` misses `target`. */
static double miss(const PxWarp *warp, PxPoint guess, PxPoint target) {
    return px_warp_to_source(warp, &guess) ? squared_distance(guess, target) : 16 * FAR * FAR;
}

/* Newton's step from `at`, or none. */
static PxPoint step_towards(const PxWarp *warp, PxPoint at, PxPoint target) {
    const double nudge = 1.0 / 1024;
    PxPoint here = at, right = {at.x + nudge, at.y}, below = {at.x, at.y + nudge};
    if (!px_warp_to_source(warp, &here) || !px_warp_to_source(warp, &right) ||
        !px_warp_to_source(warp, &below))
        return (PxPoint){0, 0};
    const pxl_mapping slope = {(right.x - here.x) / nudge, (below.x - here.x) / nudge, here.x,
                               (right.y - here.y) / nudge, (below.y - here.y) / nudge, here.y};
    pxl_mapping_apply(pxl_mapping_invert(slope), &target.x, &target.y);
    return target;
}

/* Replaces `point` with the place that shows it, if that can be reached from `at`. */
static bool search(const PxWarp *warp, PxPoint at, PxPoint *point) {
    enum { MOST_TRIES = 200 };
    double least = miss(warp, at, *point);
    PxPoint step = step_towards(warp, at, *point);
    for (uint32_t tries = 0; tries < MOST_TRIES && least > 1e-16; tries++) {
        const PxPoint next = {at.x + step.x, at.y + step.y};
        const double missed = miss(warp, next, *point);
        if (missed < least) {
            at = next;
            least = missed;
            step = step_towards(warp, at, *point);
        } else {
            step = (PxPoint){step.x / 2, step.y / 2};
        }
    }
    return least < 1e-6 && accept(at, point);
}

/* Of every `stride`-th pixel, the one whose source is nearest. */
static PxPoint nearest_in_map(const PxMap *map, PxPoint target, uint32_t stride) {
    PxPoint nearest = {0.5, 0.5};
    double least = FAR;
    for (uint32_t y = 0; y < map->height; y += stride) {
        for (uint32_t x = 0; x < map->width; x += stride) {
            const double distance = squared_distance(map_entry(map, x, y), target);
            if (distance < least) {
                least = distance;
                nearest = (PxPoint){x + 0.5, y + 0.5};
            }
        }
    }
    return nearest;
}

bool px_warp_from_source(const PxWarp *warp, PxPoint *point) {
    if (warp->kind == PX_WARP_LENS)
        return search(warp, warp->lens.centre, point);
    if (warp->kind == PX_WARP_MAP)
        return search(warp, nearest_in_map(&warp->map, *point, 16), point) ||
               search(warp, nearest_in_map(&warp->map, *point, 1), point);
    PxPoint at = *point;
    return (warp->kind == PX_WARP_NONE || project_back(warp->matrix, &at)) && accept(at, point);
}
