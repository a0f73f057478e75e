#pragma quads int 48
UNROLL for (int row = 0; row < GROUP; row++) {
    OUT(0, row, 0, AT(0, X, Y + row));
}
