OUT(0, 0, 0, TABLE(0, uchar, IN(0, 0, 0)));
