/* The local-size probe's memory-bound kernel. Each launch adds to `out`, so one that was skipped or
 * only partly done shows in the sum. The two words after the picture get the local size that ran.
 */
__kernel void probe_memory(__global const uint *in, __global uint *out, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x >= width || y >= height)
        return;
    out[i] += in[i] + (uint)i;
    if (i == 0) {
        out[width * height] = get_local_size(0);
        out[width * height + 1] = get_local_size(1);
    }
}
