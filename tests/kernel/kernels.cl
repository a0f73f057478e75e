#define BYTES __global const uchar *in, __global uchar *out

__kernel void volume(__global const float *in, __global float *out, int width, int height) {
    const int at = (get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0);
    out[at] = in[at] / 2;
}

__kernel void sum(__global const int *in, __global int *total, __local int *part) {
    part[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; get_local_id(0) == 0 && i < get_local_size(0); i++)
        atomic_add(total, part[i]);
}

__kernel __attribute__((reqd_work_group_size(10, 4, 1))) void fixed(BYTES) {
    out[get_global_id(1) * 100 + get_global_id(0)] = 1;
}

__kernel void unchecked(BYTES) {
    out[get_global_id(0)] = 1;
}

/* Crashes unless each launch gets the file's bytes and these numbers. */
__kernel void in_place(__global uchar *data, char small, long large, float real) {
    const bool right = data[get_global_id(0)] == 'a' && small == -3 && large == 1L << 33;
    data[right && real == 0.25f ? get_global_id(0) : 1L << 46] = 'b';
}

__kernel void crashes(__global uchar *out, int size) {
    out[size == 0 || get_local_size(0) == size ? 1L << 46 : get_global_id(0)] = 1;
}

__kernel void endless(__global volatile uchar *out) {
    while (out[0] == 0)
        out[1]++;
}

__kernel void idle(BYTES) {}
