#include "examples.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* OpenCV's model, with a focal length of f across and 1.01 f down. */
static Point pinhole(Point at, double f, Point centre, const double k[8], double zoom) {
    const double x = (at.x - 0.5 - centre.x) / f / zoom;
    const double y = (at.y - 0.5 - centre.y) / (1.01 * f) / zoom, r = hypot(x, y);
    const double gain = (1 + k[0] * pow(r, 2) + k[1] * pow(r, 4) + k[4] * pow(r, 6)) /
                        (1 + k[5] * pow(r, 2) + k[6] * pow(r, 4) + k[7] * pow(r, 6));
    return (Point){0.5 + centre.x + f * (x * gain + 2 * k[2] * x * y + k[3] * (r * r + 2 * x * x)),
                   0.5 + centre.y +
                       1.01 * f * (y * gain + k[2] * (r * r + 2 * y * y) + 2 * k[3] * x * y)};
}

static Point barrel(Point at) {
    return pinhole(at, 100, (Point){81, 44.5}, (double[8]){-0.3, 0.09, 0.004, -0.003}, 1);
}

static Point rational(Point at) {
    const double k[8] = {0.9, 0.2, -0.002, 0.001, 0.01, 1.3, 0.4, 0.05};
    return pinhole(at, 70, (Point){70, 40}, k, 0.6);
}

static Point fisheye(Point at) {
    const double x = (at.x - 64.5) / 10, y = (at.y - 48.5) / 10;
    const double angle = atan(hypot(x, y)), bearing = atan2(y, x);
    const double r = 25 * (angle + 0.05 * pow(angle, 3) - 0.02 * pow(angle, 5) +
                           0.004 * pow(angle, 7) - 0.001 * pow(angle, 9));
    return (Point){64.5 + r * cos(bearing), 48.5 + r * sin(bearing)};
}

static Point turned(Point at, double degrees, Point from, Point to) {
    const double r = hypot(at.x - to.x, at.y - to.y);
    const double bearing = atan2(at.y - to.y, at.x - to.x) - degrees * M_PI / 180;
    return (Point){from.x + r * cos(bearing), from.y + r * sin(bearing)};
}

static Point level(Point at) {
    return turned(at, -3.5, (Point){50.5, 33.5}, (Point){50.5, 33.5});
}

static Point steep(Point at) {
    return turned(at, 118, (Point){48, 40}, (Point){65, 35.5});
}

/* Between two horizontal edges, of which the top one is `shrink` times as long as the bottom. */
static Point trapezium(Point at, Point size, double middle, double half, double shrink, double top,
                       double bottom) {
    const double v = at.y / size.y, depth = (1 - v) / shrink + v;
    return (Point){middle + half * (2 * at.x / size.x - 1) / depth,
                   ((1 - v) / shrink * top + v * bottom) / depth};
}

static Point road(Point at) {
    return trapezium(at, (Point){64, 96}, 80, 120, 0.1, 20, 90);
}

static Point mirrored_shrink(Point at) {
    return (Point){400 - at.x * 400 / 36, at.y * 3};
}

static Point both(Point at) {
    return barrel(trapezium(at, (Point){80, 60}, 80, 70, 0.5, 30, 85));
}

static Point cropped_and_flipped(Point at) {
    const Point before = barrel((Point){at.x + 6, 90 - (at.y + 4)});
    return (Point){before.x + 10, before.y + 2};
}

static Point ripple(Point at) {
    return (Point){1.1 * at.x + 3 * sin(at.y / 30), at.y + 4 * cos(at.x / 40) - 2};
}

/* Smooth but for single pixels, which no sparse look at the map would find. */
static Point specks(Point at) {
    const bool is_speck = (int)at.x % 16 == 7 && (int)at.y % 32 == 9;
    return (Point){at.x + (is_speck ? 0.25 : 0), at.y + 0.5};
}

#define BARREL "undistort=100/101/81/44.5:k=-0.3/0.09/0.004/-0.003"

const Example examples[EXAMPLE_COUNT] = {
    {BARREL, 160, 90, barrel},
    {"undistort=70/70.7/70/40:k=0.9/0.2/-0.002/0.001/0.01/1.3/0.4/0.05:zoom=0.6", 141, 83,
     rational},
    {"undistort=25/25/64/48:k=0.05/-0.02/0.004/-0.001:model=fisheye:zoom=0.4", 128, 96, fisheye},
    {"warp=turn=-3.5", 101, 67, level},
    {"warp=130x71:turn=118", 96, 80, steep},
    {"warp=64x96:corners=68/20/92/20/200/90/-40/90", 160, 90, road},
    {"warp=36x20:corners=400/0/0/0/0/60/400/60", 400, 60, mirrored_shrink},
    {BARREL ",warp=80x60:corners=45/30/115/30/150/85/10/85", 160, 90, both},
    {"warp=map=ripple", 90, 60, ripple},
    {"warp=map=specks", 90, 60, specks},
    {"crop=160x90+10+2," BARREL ",flip=v,crop=100x50+6+4", 170, 92, cropped_and_flipped},
};

void write_npy_header(uint8_t file[NPY_HEADER_BYTES], const char *shape) {
    memcpy(file, (const uint8_t[]){0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - 10, 0},
           10);
    (void)snprintf((char *)file + 10, NPY_HEADER_BYTES - 10, "%-117s",
                   FORMATTED("{'descr': '<f4', 'fortran_order': False, 'shape': %s, }", shape));
    file[NPY_HEADER_BYTES - 1] = '\n';
}

pxl_pipeline_options with_maps(pxl_backend backend) {
    static struct {
        uint8_t header[NPY_HEADER_BYTES];
        float at[50][70][2];
    } maps[2];
    static const pxl_supplied_file files[] = {{"ripple", NULL, &maps[0], sizeof *maps},
                                              {"specks", NULL, &maps[1], sizeof *maps}};
    for (size_t i = 0; i < 2 && maps[i].header[0] == 0; i++) {
        write_npy_header(maps[i].header, "(50, 70, 2)");
        for (uint32_t y = 0; y < 50; y++) {
            for (uint32_t x = 0; x < 70; x++) {
                const Point source = (i ? specks : ripple)((Point){x + 0.5, y + 0.5});
                maps[i].at[y][x][0] = (float)(source.x - 0.5);
                maps[i].at[y][x][1] = (float)(source.y - 0.5);
            }
        }
    }
    return (pxl_pipeline_options){backend, .supplied = files, .supplied_count = 2};
}
