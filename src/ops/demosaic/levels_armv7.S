/* px_mosaic_levels_armv7(in, out, count, constants): 32 samples a step. The constants are pairs of
 * 16-bit lanes, for even and odd samples: black, limit, whole, fraction, white, and the two shifts,
 * negated. The bits of a sample follow in 32. levels.c has the formula. */
#include "vec/armv7.inc"

/* q8 to q14 the constants. Each of these takes 16 samples through q0 and q1. */
.macro scale
        vqrdmulh.s16 q2, q0, q11
        vqrdmulh.s16 q3, q1, q11
        vmla.i16 q2, q0, q10
        vmla.i16 q3, q1, q10
        vmin.u16 q2, q2, q12
        vmin.u16 q3, q3, q12
        vst1.16 {q2, q3}, [r1]!
.endm

.macro bytes
        vld1.8  {q1}, [r0]!
        vqsub.u8 q1, q1, q8
        vmin.u8 q1, q1, q9
        vmovl.u8 q0, d2
        vmovl.u8 q1, d3
        scale
.endm

.macro limit_and_scale halves=0
        vqsub.u16 q0, q0, q8
        vqsub.u16 q1, q1, q8
.if \halves
        vshl.u16 q0, q0, q14
        vshl.u16 q1, q1, q14
.endif
        vmin.u16 q0, q0, q9
        vmin.u16 q1, q1, q9
        scale
.endm

.macro words
        vld1.8  {q0, q1}, [r0]!
        vshl.u16 q0, q0, q13
        vshl.u16 q1, q1, q13
        limit_and_scale 1
.endm

/* q13 and q14 pick each sample's low bits and its high byte, and q15 lifts the low bits. */
.macro mipi bits
.if \bits == 10
        vld1.8  {d4, d5}, [r0]!
        vld1.32 {d6[0]}, [r0]!
.else
        vld1.8  {d4-d6}, [r0]!
.endif
        vtbl.8  d0, {d4, d5}, d26
        vtbl.8  d1, {d5, d6}, d27
        vtbl.8  d2, {d4, d5}, d28
        vtbl.8  d3, {d5, d6}, d29
        vshl.u8 q0, q0, q15
        vzip.8  q0, q1
        vshr.u16 q0, q0, #16 - \bits
        vshr.u16 q1, q1, #16 - \bits
        limit_and_scale
.endm

.macro loop bits, step:vararg
1:      pld     [r0, #PREFETCH]
.if \bits > 8
        pld     [r0, #PREFETCH + 32]
.endif
        \step
        \step
        subs    r2, r2, #32
        bne     1b
        bx      lr
.endm

.macro mipi_loop bits
        adr     r3, 2f
        vld1.8  {q13, q14}, [r3]!
        vld1.8  {q15}, [r3]
        loop    \bits, mipi \bits
2:
.endm

function px_mosaic_levels_armv7
.irp pair, "d16[], d17[]", "d18[], d19[]", "d20[], d21[]", "d22[], d23[]", "d24[], d25[]", "d26[], d27[]", "d28[], d29[]"
        vld1.32 {\pair}, [r3]!
.endr
        ldr     r3, [r3]
        cmp     r3, #12
        beq     12f
        bhi     16f
        cmp     r3, #10
        beq     10f
        vmovn.i16 d16, q8
        vmovn.i16 d18, q9
        vmov    d17, d16
        vmov    d19, d18
        loop    8, bytes
16:     loop    16, words
10:     mipi_loop 10
        .byte   4, 4, 4, 4, 9, 9, 9, 9, 6, 6, 6, 6, 11, 11, 11, 11
        .byte   0, 1, 2, 3, 5, 6, 7, 8, 2, 3, 4, 5, 7, 8, 9, 10
        .byte   6, 4, 2, 0, 6, 4, 2, 0, 6, 4, 2, 0, 6, 4, 2, 0
12:     mipi_loop 12
        .byte   2, 2, 5, 5, 8, 8, 11, 11, 6, 6, 9, 9, 12, 12, 15, 15
        .byte   0, 1, 3, 4, 6, 7, 9, 10, 4, 5, 7, 8, 10, 11, 13, 14
        .byte   4, 0, 4, 0, 4, 0, 4, 0, 4, 0, 4, 0, 4, 0, 4, 0
end_function px_mosaic_levels_armv7
