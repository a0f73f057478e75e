#pragma values 1
#pragma quads float 14
const NUMBER falling = IN(0, 2, 1) - IN(0, 0, -1), rising = IN(0, 0, 1) - IN(0, 2, -1);
const NUMBER across = falling + rising + 2 * (IN(0, 1, 1) - IN(0, 1, -1));
const NUMBER down = falling - rising + 2 * (IN(0, 2, 0) - IN(0, 0, 0));
const NUMBER strength = ABS(across) + ABS(down);
OUT(0, 0, 0,
    SHAPE(PX_SOBEL_MASKS) ? IF_ABOVE(strength, 2 * VALUE(PX_SOBEL_HALF_LEVEL), 255, 0)
                          : min(strength, (NUMBER)255));
