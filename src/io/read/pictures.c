/* The pictures of the test sources, in integer arithmetic. */
#include "base/maths.h"
#include "io/read/paint.h"

/* The town is drawn on a square of this side, whatever the frame's size. */
enum { SIDE = 1024, HOUSE = 128, STREET = 800, KERB = 830, MEADOW = 930 };

static const uint32_t bars[] = {0xFFFFFF, 0xFFFF00, 0x00FFFF, 0x00FF00,
                                0xFF00FF, 0xFF0000, 0x0000FF, 0x000000};

uint32_t px_paint_bars(int32_t x, int32_t y, int32_t width, int32_t height) {
    (void)y, (void)height;
    return bars[x * 8 / width];
}

/* 0 to 255. */
static int32_t noise(int32_t x, int32_t y) {
    uint32_t bits = (uint32_t)x * 0x9E3779B1U + (uint32_t)y * 0x85EBCA77U + 0x1234567U;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
    return (int32_t)((bits ^ bits >> 13) * 0x297A2D39U >> 24);
}

/* `amount` is 0 for `from` to 256 for `to`. */
static uint32_t mix(uint32_t from, uint32_t to, int32_t amount) {
    const uint32_t share = (uint32_t)px_clamp(amount, 0, 256), rest = 256 - share;
    return (((from & 0xFF00FF) * rest + (to & 0xFF00FF) * share) >> 8 & 0xFF00FF) |
           (((from & 0xFF00) * rest + (to & 0xFF00) * share) >> 8 & 0xFF00);
}

/* Arcs of parabolas between -64 and 64, with a period of 1024. */
static int32_t wave(int32_t phase) {
    const int32_t along = phase & 511, arc = along * (512 - along) / 1024;
    return phase & 512 ? -arc : arc;
}

static uint32_t house(int32_t u, int32_t v, int32_t roof, int32_t grain) {
    static const uint32_t walls[] = {0xB5533C, 0xE3C77B, 0x5E8CA8, 0xE8E2D4,
                                     0x7D9B62, 0xC9793A, 0x8C6A9B, 0x9A9A96};
    const int32_t across = u % HOUSE, down = v - roof;
    if (down < 14)
        return 0x3A2C2A;
    if (across % 40 >= 18 && across % 40 < 36 && down % 48 >= 24 && v < STREET - 16)
        return noise(u / HOUSE * 4 + across / 40, down / 48) < 90 ? 0xFFE9A0 : 0x22303E;
    return mix(walls[u / HOUSE], 0, grain / 12 + (down % 8 == 0 ? 36 : 0));
}

uint32_t px_paint_town(int32_t x, int32_t y, int32_t width, int32_t height) {
    const int32_t u = x * SIDE / width, v = y * SIDE / height, grain = noise(x, y);
    if (v >= MEADOW)
        return mix(0x2C5A1E, 0x8CB84A, (grain + noise(x / 2, y / 8)) / 2);
    if (v >= KERB)
        return v >= 876 && v < 884 && u % 128 < 72 ? 0xF0F0E8 : mix(0x34343A, 0x4C4C50, grain);
    if (v >= STREET)
        return u % 32 == 0 ? 0x707070 : 0xB4B0A8;
    const int32_t roof = 460 + noise(u / HOUSE, 7);
    if (v >= roof && u % HOUSE >= 6)
        return house(u, v, roof, grain);
    if (v >= 500 + wave(u + 200) + wave(3 * u) / 4)
        return mix(0x3F6F45, 0x5C8C50, noise(x / 4, y / 4));
    if (v >= 370 + wave(2 * u + 700) + wave(5 * u) / 3)
        return mix(0x6F86A8, 0x9DB2C4, v - 300);
    const int32_t cloud = wave(u + v) + wave(3 * u - 2 * v) / 2 + wave(7 * v + 2 * u) - 50;
    return mix(mix(0x2F6BC8, 0xCFE4F4, v / 2), 0xFFFFFF, cloud * 2);
}

uint32_t px_paint_chart(int32_t x, int32_t y, int32_t width, int32_t height) {
    const int32_t u = x * 36 / width - 2, v = y * 36 / height - 2;
    if (u < 0 || u >= 32 || v < 0 || v >= 32)
        return 0x101010;
    if (v < 12)
        return bars[u / 4];
    if (v < 20)
        return (uint32_t)(u * 255 / 31) * 0x010101;
    return ((v < 26 ? x : y) >> u / 8 & 1) != 0 ? 0xFFFFFF : 0;
}
