const int sum = IN(0, 0, 0) * VALUE(0) + IN(1, 0, 0) * VALUE(1) + IN(2, 0, 0) * VALUE(2);
OUT(0, 0, 0, (sum + VALUE(3)) >> 8);
