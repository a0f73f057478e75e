/* The loop of px_warp_runs. While one row is blended, the next one's window is on its way.
 *
 *   r0 the output rows    r1 their column      r2, r3 the corner    r4, r5 its step    r6 both bends
 *   r7 the source         r8 its stride        r9 the window        r10 rows to make
 *   r11 the pairs of rows that a window has after its first three
 *   q0-q2 the window      q8 indices           q9, q10 positions, and then the samples
 *   q13, q14 offsets      q15, q4 their steps  q3 weight masks      d10 ones, d11 64s
 */
#include "vec/armv7.inc"

.macro move_corner
        ubfx    ip, r2, #0, #12
        ubfx    lr, r3, #0, #12
        add     r2, r2, r4
        add     r3, r3, r5
        sxtah   r4, r4, r6
        add     r5, r5, r6, asr #16
.endm

/* px_warp_runs_armv7(loop): warp_neon.c has the layout. */
function px_warp_runs_armv7
        push    {r4-r11, lr}
        vpush   {q4-q7}
        vld1.16 {q13, q14}, [r0]!
        vld1.16 {q15}, [r0]!
        vld1.16 {q4}, [r0]!
        ldm     r0, {r0-r11}
        vdup.8  d6, r9
        vmov.i8 d10, #1
        vmov.i8 d11, #64
        vadd.i8 d7, d6, d6
        asr     r9, r3, #12
        mla     r9, r9, r8, r7
        add     r9, r9, r2, asr #12
        move_corner
        vdup.16 q9, ip
        vdup.16 q10, lr
        vld1.8  {q0}, [r9], r8
        vadd.i16 q9, q9, q13
        vadd.i16 q10, q10, q14
        vld1.8  {q1}, [r9], r8
        vshrn.i16 d17, q9, #8
        vshrn.i16 d16, q10, #8
        vld1.8  {q2}, [r9]
        vsri.8  d16, d17, #4
        vadd.i8 d17, d16, d10

1:      vshrn.i16 d12, q9, #6
        vshrn.i16 d13, q10, #5
        vtbl.8  d18, {d0-d3}, d16
        pld     [r9, #64]
        vand    q6, q6, q3
        vtbl.8  d20, {d2-d5}, d16
        vadd.i16 q13, q13, q15
        vtbl.8  d19, {d0-d3}, d17
        vshll.i8 q7, d13, #8
        vsub.i8 d13, d11, d12
        movs    ip, r11
        vtbl.8  d21, {d2-d5}, d17
        bne     3f
2:      subs    r10, r10, #1            /* the last row has no next window, so it stays in its own */
        asr     ip, r3, #12
        vadd.i16 q14, q14, q4
        itte    ne
        mlane   r9, ip, r8, r7
        addne   r9, r9, r2, asr #12
        moveq   r8, #0
        vmull.u8 q11, d18, d13
        vmull.u8 q12, d20, d13
        vmlal.u8 q11, d19, d12
        vmlal.u8 q12, d21, d12
        move_corner
        vdup.16 q9, ip
        vdup.16 q10, lr
        vld1.8  {q0}, [r9], r8
        vadd.i16 q9, q9, q13
        vsub.i16 q12, q12, q11
        vadd.i16 q10, q10, q14
        vld1.8  {q1}, [r9], r8
        vqrdmulh.s16 q12, q12, q7
        vshrn.i16 d17, q9, #8
        vshrn.i16 d16, q10, #8
        vld1.8  {q2}, [r9]
        ldr     ip, [r0], #4
        vadd.i16 q11, q11, q12
        vsri.8  d16, d17, #4
        add     ip, ip, r1
        vrshrn.i16 d22, q11, #6
        vadd.i8 d17, d16, d10
        vst1.8  {d22}, [ip]
        bne     1b
        vpop    {q4-q7}
        pop     {r4-r11, pc}

3:      vmov.i8 q11, #32
4:      add     r9, r9, r8
        vmov    q0, q2
        vld1.8  {q1}, [r9], r8
        vsub.i8 q8, q8, q11
        vld1.8  {q2}, [r9]
        subs    ip, ip, #1
        vtbx.8  d18, {d0-d3}, d16
        vtbx.8  d20, {d2-d5}, d16
        vtbx.8  d19, {d0-d3}, d17
        vtbx.8  d21, {d2-d5}, d17
        bne     4b
        b       2b
end_function px_warp_runs_armv7
