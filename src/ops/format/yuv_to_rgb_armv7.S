/* px_yuv_to_rgb_armv7(in[3], out[3], count, values, loop): 16 pixels a step, even and odd apart.
 * `loop` is 4 * (2 * source + crossed) + target - 1, and `values` starts at PX_YUV_LUMA_GAIN. */
#include "vec/armv7.inc"

/* PxYuvSource and PxRgbTarget */
#define FULL_PLANES 0
#define HALF_PLANES 1
#define CHROMA_PAIRS 2
#define LUMA_FIRST 3
#define CHROMA_FIRST 4
#define PLANES 1
#define RGB_565 2
#define RGB_24 3

/* d0 the chroma factors, d1 the luma gain, q1 twice the luma bias, q2 128 in each byte, q15 255.
 * The terms of the three channels go to q8, q9 and q10; q11 is lost. */
.macro chroma_terms first, second
        vshll.u8 q8, \first, #8
        vshll.u8 q10, \second, #8
        vqrdmulh.s16 q9, q8, d0[1]
        vqrdmulh.s16 q11, q10, d0[2]
        vqrdmulh.s16 q8, q8, d0[0]
        vqrdmulh.s16 q10, q10, d0[3]
        vadd.i16 q9, q9, q11
.endm

.macro either_order crossed, first, second
.if \crossed
        chroma_terms \second, \first
.else
        chroma_terms \first, \second
.endif
.endm

/* Eight pixels of each channel. */
.macro channels samples, a, b, c
        vmull.u8 q11, \samples, d1
        vhsub.u16 q11, q11, q1
        vqadd.s16 q6, q11, q8
        vqadd.s16 q7, q11, q9
        vqadd.s16 q11, q11, q10
        vqrshrun.s16 \a, q6, #6
        vqrshrun.s16 \b, q7, #6
        vqrshrun.s16 \c, q11, #6
.endm

/* Leaves the channels in q12, q13 and q14: even pixels, then odd ones. */
.macro convert source, crossed
        pld     [r4, #PREFETCH]
.if \source == LUMA_FIRST
        vld4.8  {d6, d7, d8, d9}, [r4]!
        veor    d7, d7, d4
        veor    d9, d9, d4
        either_order \crossed, d7, d9
        channels d6, d24, d26, d28
        channels d8, d25, d27, d29
.elseif \source == CHROMA_FIRST
        vld4.8  {d6, d7, d8, d9}, [r4]!
        veor    d6, d6, d4
        veor    d8, d8, d4
        either_order \crossed, d6, d8
        channels d7, d24, d26, d28
        channels d9, d25, d27, d29
.else
  .if \source == HALF_PLANES
        vld1.8  {d8}, [r5]!
        vld1.8  {d9}, [r6]!
  .else
        pld     [r5, #PREFETCH]
        vld2.8  {d8, d9}, [r5]!
  .endif
        vld2.8  {d6, d7}, [r4]!
        veor    q4, q4, q2
  .if \source == FULL_PLANES
        vld2.8  {d10, d11}, [r6]!
        veor    q5, q5, q2
        chroma_terms d8, d10
        channels d6, d24, d26, d28
        chroma_terms d9, d11
  .else
        either_order \crossed, d8, d9
        channels d6, d24, d26, d28
  .endif
        channels d7, d25, d27, d29
.endif
.endm

.macro store target
.if \target == RGB_565
        vsri.8  q12, q13, #5
        vshl.u8 q11, q13, #3
        vsri.8  q11, q14, #3
        vswp    d23, d24
        vst4.8  {d22, d23, d24, d25}, [r7]!
.else
        vzip.8  d24, d25
        vzip.8  d26, d27
        vzip.8  d28, d29
  .if \target == PLANES
        vst1.8  {q12}, [r7]!
        vst1.8  {q13}, [r8]!
        vst1.8  {q14}, [lr]!
  .elseif \target == RGB_24
        vst3.8  {d24, d26, d28}, [r7]!
        vst3.8  {d25, d27, d29}, [r7]!
  .else
        vst4.8  {d24, d26, d28, d30}, [r7]!
        vst4.8  {d25, d27, d29, d31}, [r7]!
  .endif
.endif
.endm

.macro each_loop do
  .irp source, 0, 1, 2, 3, 4
    .irp crossed, 0, 1
      .irp target, 1, 2, 3, 4
        \do \source, \crossed, \target
      .endr
    .endr
  .endr
.endm

/* Separate planes are never crossed. */
.macro jump source, crossed, target
.if \crossed && \source < CHROMA_PAIRS
        b       .Ldone
.else
        b       .Lloop\source\crossed\target
.endif
.endm

.macro loop source, crossed, target
.if \crossed == 0 || \source >= CHROMA_PAIRS
.Lloop\source\crossed\target:
        convert \source, \crossed
        subs    r2, r2, #16
        store   \target
        bne     .Lloop\source\crossed\target
        b       .Ldone
.endif
.endm

function px_yuv_to_rgb_armv7
        ldr     ip, [sp]
        push    {r4-r8, lr}
        vpush   {d8-d15}
        ldm     r0, {r4, r5, r6}
        ldm     r1, {r7, r8, lr}
        ldm     r3!, {r0, r1}
        vld1.32 {q0}, [r3]
        vmovn.i32 d0, q0
        vdup.8  d1, r0
        add     r1, r1, r1
        vdup.16 q1, r1
        vmov.i8 q2, #128
        vmov.i8 q15, #255
        add     pc, pc, ip, lsl #2
        nop
        each_loop jump
        each_loop loop
.Ldone:
        vpop    {d8-d15}
        pop     {r4-r8, pc}
end_function px_yuv_to_rgb_armv7
