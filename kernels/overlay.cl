/* The values are the band's top row and its height. A level of 1 in it is clear. */
const int ink = Y >= VALUE(0) && Y < VALUE(0) + VALUE(1) ? IN(1, 0, 0) : 1;
OUT(0, 0, 0, ink == 1 ? IN(0, 0, 0) : ink);
