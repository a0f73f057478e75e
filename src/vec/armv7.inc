/* For *_armv7.S: loops where GCC spends a fifth or more of its instructions on register moves.
 * Each computes exactly what the intrinsics beside it do on AArch64. */
        .syntax unified
        .arm
        .fpu    neon
        .section .note.GNU-stack, "", %progbits

/* As vec_prefetch. */
#define PREFETCH 192

.macro function name
        .section .text.\name, "ax", %progbits
        .global \name
        .hidden \name
        .type   \name, %function
        .p2align 2
\name:
.endm

.macro end_function name
        .size   \name, . - \name
.endm
