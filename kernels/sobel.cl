const int falling = IN(0, 2, 1) - IN(0, 0, -1), rising = IN(0, 0, 1) - IN(0, 2, -1);
const int across = falling + rising + 2 * (IN(0, 1, 1) - IN(0, 1, -1));
const int down = falling - rising + 2 * (IN(0, 2, 0) - IN(0, 0, 0));
OUT(0, 0, 0, min(ABS(across) + ABS(down), 255));
