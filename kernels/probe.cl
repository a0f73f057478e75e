/* The local-size probe's two kernels. Each launch adds to `out`, so one that was skipped or only
 * partly done shows in the sum. The two words after the picture get the local size that ran. */

#define START                                             \
    const int x = get_global_id(0), y = get_global_id(1); \
    if (x >= width || y >= height)                        \
        return;                                           \
    const int i = y * width + x;

#define END                                          \
    if (i == 0) {                                    \
        out[width * height] = get_local_size(0);     \
        out[width * height + 1] = get_local_size(1); \
    }

__kernel void probe_memory(__global const uint *in, __global uint *out, int width, int height) {
    START
    out[i] += in[i] + (uint)i;
    END
}

/* src/tune/device_probe.c has the same loop. */
__kernel void probe_compute(__global const uint *in, __global uint *out, int width, int height) {
    START
    uint value = in[i & 255];
    for (int turn = 0; turn < 32; turn++)
        value = (value ^ (value >> 13)) * 1664525u + 1013904223u;
    out[i] += value + (uint)i;
    END
}
