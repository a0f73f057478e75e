/* As probe_memory, but compute-bound. src/probe/device_probe.c has the same loop. */
__kernel void probe_compute(__global const uint *in, __global uint *out, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x >= width || y >= height)
        return;
    uint value = in[i & 255];
    for (int turn = 0; turn < 32; turn++)
        value = (value ^ (value >> 13)) * 1664525u + 1013904223u;
    out[i] += value + (uint)i;
    if (i == 0) {
        out[width * height] = get_local_size(0);
        out[width * height + 1] = get_local_size(1);
    }
}
