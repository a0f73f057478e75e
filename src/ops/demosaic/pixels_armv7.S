/* px_demosaic_armv7(rows[8], count, constants[12], curve, method, tone): 16 pixels a step, even and
 * odd apart. One of six interpolations jumps to one of four tones and back, so light never leaves
 * the registers. pixels.c has the formulas.
 *
 * rows       five taps, then the outputs for the row's own colour, green and the absent colour
 * constants  the matrix in that order of colours, a row in each four; lane 3 the bend, 7 the slope
 * method     2 * PxDemosaicMethod + the parity of the row's own colour
 * tone       1 for a matrix + 2 for a curve */
#include "vec/armv7.inc"

/* r0 to r4 the taps, r5 to r7 their steps, r8 to r10 the outputs, r11 the count, r12 the
 * interpolation, lr the tone. d0 to d2 the constants, q2 the tops, q3 the drops, q4 the slope.
 * An interpolation leaves:  even  odd
 *                  own      q10   q13
 *                  green    q12   q11
 *                  absent   q14   q15 */

.macro average to, a, b
        vrhadd.u16 \to, \a, \b
.endm

.macro bilinear own_is_odd
.if \own_is_odd
        vld2.16 {q11, q12}, [r2], r5
        vld2.16 {q13, q14}, [r2], r6
        vld2.16 {q5, q6}, [r1], r5
        vld2.16 {q7, q8}, [r3], r5
        average q10, q11, q13
        average q11, q12, q14
        average q14, q6, q8
        vld2.16 {q6, q7}, [r1], r6
        vld2.16 {q8, q9}, [r3], r6
        average q6, q6, q8
        average q7, q7, q9
        average q11, q11, q6
        average q15, q14, q7
.else
        vld2.16 {q9, q10}, [r2], r5
        vld2.16 {q11, q12}, [r2], r6
        vld2.16 {q5, q6}, [r1], r5
        vld2.16 {q7, q8}, [r3], r5
        average q13, q10, q12
        average q12, q9, q11
        average q14, q6, q8
        average q5, q5, q7
        vld2.16 {q6, q7}, [r1], r6
        vld2.16 {q8, q9}, [r3], r6
        average q12, q12, q14
        average q15, q6, q8
        average q14, q5, q15
.endif
        bx      lr
.endm

/* Besides the named ones: q6 bilinear green; q7 the corners of green samples. The far samples
 * across and down are averaged already. */
.macro correct own, green, own_far, green_far, across, own_at_green, green_at_own, \
        absent_at_own, absent_at_green, own_down, green_down
        average \own_down, \own_far, \own_down
        vsub.i16 q7, \green, q7
        average \own_far, \green, \green_down
        vsub.i16 \own_down, \own, \own_down
        vshr.s16 q7, q7, #1
        vsub.i16 \own_far, \own_far, \green_far
        average \green_far, \green, \green_far
        vshr.s16 \own_far, \own_far, #2
        vsub.i16 \green_far, \green_far, \green_down
        vshr.s16 \green_down, \own_down, #1
        vadd.i16 \own_far, \own_far, q7
        vsra.s16 q7, \green_far, #2
        vqadd.s16 \own_at_green, \across, \own_far
        vqadd.s16 \green_at_own, q6, \green_down
        vsra.s16 \green_down, \own_down, #2
        vmov.i16 \own_down, #0
        vqadd.s16 \absent_at_green, \absent_at_green, q7
        vmax.s16 \own_at_green, \own_at_green, \own_down
        vqadd.s16 \absent_at_own, \absent_at_own, \green_down
        vmax.s16 \green_at_own, \green_at_own, \own_down
        vdup.16 q4, d1[3]
        vmax.s16 \absent_at_green, \absent_at_green, \own_down
        vmax.s16 \absent_at_own, \absent_at_own, \own_down
.endm

.macro malvar own_is_odd
        pld     [r0, #PREFETCH] /* the oldest row may have left the first-level cache */
        vld2.16 {q8, q9}, [r0]!
        vld2.16 {q14, q15}, [r4]!
        vld2.16 {q4, q5}, [r1], r5
        vld2.16 {q6, q7}, [r3], r5
        vld2.16 {q10, q11}, [r1], r6
        vld2.16 {q12, q13}, [r3], r6
        average q4, q4, q6
        average q8, q8, q14
        average q9, q9, q15
.if \own_is_odd
        average q14, q5, q7
        average q5, q11, q13
        average q6, q10, q12
        vld2.16 {q10, q11}, [r2], r5
        vld2.16 {q12, q13}, [r2], r5
        average q15, q14, q5
        average q7, q4, q6
        vld2.16 {q4, q5}, [r2], r7
        average q5, q11, q5
        average q10, q10, q4
        average q4, q12, q4
        average q11, q11, q13
        average q6, q6, q4
        correct q13, q12, q5, q10, q11, q10, q11, q15, q14, q9, q8
.else
        average q6, q5, q7
        average q5, q11, q13
        average q15, q10, q12
        vld2.16 {q12, q13}, [r2], r5
        vld2.16 {q10, q11}, [r2], r5
        average q7, q6, q5
        average q14, q4, q15
        vld2.16 {q4, q5}, [r2], r7
        average q5, q13, q5
        average q13, q13, q11
        average q6, q6, q13
        average q13, q10, q4
        average q4, q12, q4
        correct q10, q11, q4, q5, q13, q13, q12, q14, q15, q8, q9
.endif
        bx      lr
.endm

/* Each register holds one place of the even cells or of the odd ones. */
.macro cells own_even, own_odd, upper_even, upper_odd, lower_even, lower_odd, absent_even, absent_odd
        vld4.16 {d18, d20, d22, d24}, [r3]!
        vld4.16 {d19, d21, d23, d25}, [r3]!
        vld4.16 {d10, d12, d14, d16}, [r2]!
        vld4.16 {d11, d13, d15, d17}, [r2]!
        vmov    q14, \absent_even
        vmov    q15, \absent_odd
        average q11, \upper_odd, \lower_odd
        average q12, \upper_even, \lower_even
        vmov    q10, \own_even
        vmov    q13, \own_odd
        bx      lr
.endm

.macro mix_quarter sum, row, own, green, absent
        vmull.s16 \sum, \own, \row[0]
        vmlal.s16 \sum, \green, \row[1]
        vmlal.s16 \sum, \absent, \row[2]
.endm

/* Leaves the even pixels in q5 and the odd ones in q6. */
.macro mix row
        mix_quarter q7, \row, d20, d24, d28
        mix_quarter q8, \row, d21, d25, d29
        mix_quarter q6, \row, d26, d22, d30
        vqshrun.s32 d10, q7, #11
        mix_quarter q9, \row, d27, d23, d31
        vqshrun.s32 d11, q8, #11
        vqshrun.s32 d12, q6, #11
        vqshrun.s32 d13, q9, #11
.endm

/* Leaves the levels in d14 and d15. */
.macro curve even, odd
        vclz.i16 q7, \even
        vclz.i16 q8, \odd
        vshl.u16 q5, \even, q7
        vshl.u16 q6, \odd, q8
        vmovn.i16 d14, q7
        vmovn.i16 d15, q8
        vqrdmulh.s16 q8, q5, d0[3]
        vqrdmulh.s16 q9, q6, d0[3]
        vtbl.8  d3, {d6, d7}, d14
        vtbl.8  d14, {d4, d5}, d14
        vadd.i16 q8, q8, q4
        vadd.i16 q9, q9, q4
        vqrdmulh.s16 q5, q5, q8
        vqrdmulh.s16 q6, q6, q9
        vtbl.8  d18, {d6, d7}, d15
        vshll.u8 q8, d3, #1
        vshll.u8 q9, d18, #1
        vqrdmulh.s16 q5, q5, q8
        vqrdmulh.s16 q6, q6, q9
        vtbl.8  d15, {d4, d5}, d15
        vmovn.i16 d10, q5
        vmovn.i16 d11, q6
        vsub.i8 q7, q7, q5
.endm

.macro channel has_matrix, has_curve, row, even, odd, out
.if \has_matrix
        mix     \row
        channel_levels 8, \has_curve, q5, q6, \out
.else
        channel_levels 7, \has_curve, \even, \odd, \out
.endif
.endm

.macro channel_levels shift, has_curve, even, odd, out
.if \has_curve
        curve   \even, \odd
.else
        vqrshrn.u16 d14, \even, #\shift
        vqrshrn.u16 d15, \odd, #\shift
.endif
        vst2.8  {d14, d15}, [\out]!
.endm

.macro tone has_matrix, has_curve
        channel \has_matrix, \has_curve, d0, q10, q13, r8
        channel \has_matrix, \has_curve, d1, q12, q11, r9
        channel \has_matrix, \has_curve, d2, q14, q15, r10
        subs    r11, r11, #16
        bxne    r12
        b       .Ldone
.endm

/* Replaces an index with the address at that place of a table of offsets. */
.macro look_up register, table
        adr     r4, \table
        ldr     \register, [r4, \register, lsl #2]
        add     \register, r4, \register
.endm

function px_demosaic_armv7
        push    {r4-r11, lr}
        ldr     r12, [sp, #36]
        ldr     lr, [sp, #40]
        vpush   {d8-d15}
        mov     r11, r1
        vld1.16 {d0-d2}, [r2]
        vld1.8  {q2, q3}, [r3]
        vdup.16 q4, d1[3]
        look_up r12, .Lmethods
        look_up lr, .Ltones
        ldm     r0, {r0-r4, r8-r10}
        mov     r5, #4
        mov     r6, #28
        mov     r7, #24
        bx      r12
.Ldone:
        vpop    {d8-d15}
        pop     {r4-r11, pc}

.Lmethods:
.irp place, 10f, 11f, 12f, 13f, 14f, 15f
        .word   \place - .Lmethods
.endr
.Ltones:
.irp place, 20f, 21f, 22f, 23f
        .word   \place - .Ltones
.endr

10:     bilinear 0
11:     bilinear 1
12:     malvar  0
13:     malvar  1
14:     cells   q5, q7, q6, q8, q9, q11, q10, q12
15:     cells   q6, q8, q5, q7, q10, q12, q9, q11
20:     tone    0, 0
21:     tone    1, 0
22:     tone    0, 1
23:     tone    1, 1
end_function px_demosaic_armv7
