/* px_mix_rows_armv7(out, in, count, mix, taps): 32 bytes a step; `mix` is a PxRowMix. */
#include "vec/armv7.inc"

.macro weigh multiply, a, b, c, d, weight
        \multiply q8, \a, \weight
        \multiply q9, \b, \weight
        \multiply q10, \c, \weight
        \multiply q11, \d, \weight
.endm

.macro two_taps multiply, upper, lower, upper_weight, lower_weight
        vld1.8  {q0, q1}, [\upper]!
        vld1.8  {q2, q3}, [\lower]!
        pld     [\upper, #PREFETCH]
        pld     [\lower, #PREFETCH]
        weigh   \multiply, d0, d1, d2, d3, \upper_weight
        weigh   vmlal.u8, d4, d5, d6, d7, \lower_weight
.endm

function px_mix_rows_armv7
        ldr     ip, [sp]
        push    {r4-r11, lr}
        vld4.8  {d24[], d25[], d26[], d27[]}, [r3]!
        vld4.8  {d28[], d29[], d30[], d31[]}, [r3]!
        ldrh    r3, [r3]
        ldm     r1!, {r4, r5}
        cmp     ip, #4
        ldmhs   r1!, {r6, r7}
        ldmhi   r1!, {r8, r9}
        cmp     ip, #8
        ldmeq   r1, {r10, r11}
1:      two_taps vmull.u8, r4, r5, d24, d25
        cmp     ip, #4
        blo     2f
        two_taps vmlal.u8, r6, r7, d26, d27
        beq     2f
        two_taps vmlal.u8, r8, r9, d28, d29
        cmp     ip, #8
        blo     2f
        two_taps vmlal.u8, r10, r11, d30, d31
2:      cmp     r3, #512                /* the weights sum to 64 */
        bne     4f
        vrshrn.u16 d0, q8, #6
        vrshrn.u16 d1, q9, #6
        vrshrn.u16 d2, q10, #6
        vrshrn.u16 d3, q11, #6
3:      subs    r2, r2, #32
        vst1.8  {q0, q1}, [r0]!
        bne     1b
        pop     {r4-r11, pc}

4:      vdup.16 q2, r3
        vqrdmulh.s16 q8, q8, q2
        vqrdmulh.s16 q9, q9, q2
        vqrdmulh.s16 q10, q10, q2
        vqrdmulh.s16 q11, q11, q2
        vmovn.i16 d0, q8
        vmovn.i16 d1, q9
        vmovn.i16 d2, q10
        vmovn.i16 d3, q11
        b       3b
end_function px_mix_rows_armv7
