#define TEXT           \
    "void halve(" /* a \
b */                   \
        c
void halve(int); // d
kernel void __attribute__((e(1, 2)))
halve(constant float4 f[], unsigned short g, local struct h *i, image2d_t j) {
    '"';
}
