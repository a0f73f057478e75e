#pragma values 1
const int falling = IN(0, 2, 1) - IN(0, 0, -1), rising = IN(0, 0, 1) - IN(0, 2, -1);
const int across = falling + rising + 2 * (IN(0, 1, 1) - IN(0, 1, -1));
const int down = falling - rising + 2 * (IN(0, 2, 0) - IN(0, 0, 0));
const int strength = ABS(across) + ABS(down);
OUT(0, 0, 0,
    SHAPE(PX_SOBEL_MASKS) ? (strength > 2 * VALUE(PX_SOBEL_HALF_LEVEL) ? 255 : 0)
                          : min(strength, 255));
