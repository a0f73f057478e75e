OUT(0, 0, 0, VALUE(0));
