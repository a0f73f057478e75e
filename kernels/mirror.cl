OUT(0, 0, 0, AT(0, 0, WIDTH - 1 - X));
