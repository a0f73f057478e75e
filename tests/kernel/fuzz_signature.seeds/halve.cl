__kernel void halve(__global const uchar *in, __global uchar *out, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height)
        out[y * width + x] = in[y * width + x] / 2;
}
