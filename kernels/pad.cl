#pragma values 5
#pragma quads int 16
const int left = VALUE(PX_PAD_LEFT), top = VALUE(PX_PAD_TOP), width = VALUE(PX_PAD_WIDTH),
          height = VALUE(PX_PAD_HEIGHT), fill = VALUE(PX_PAD_FILL);
const bool inside = (uint)(X - left) < (uint)width && (uint)(Y - top) < (uint)height;
OUT(0, 0, 0, inside ? AT(0, 0, X - left) : fill);
