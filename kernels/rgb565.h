#define RGB565(red, green, blue) \
    (SHIFTED(red, 3) * 2048 + SHIFTED(green, 2) * 32 + SHIFTED(blue, 3))
