const int left = VALUE(0), top = VALUE(1), width = VALUE(2), height = VALUE(3), fill = VALUE(4);
const bool inside = (uint)(X - left) < (uint)width && (uint)(Y - top) < (uint)height;
OUT(0, 0, 0, inside ? AT(0, 0, X - left) : fill);
