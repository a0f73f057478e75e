#define RGB565(red, green, blue) (((red)&0xf8) << 8 | ((green)&0xfc) << 3 | (blue) >> 3)
