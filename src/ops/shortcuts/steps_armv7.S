/* The loops of gather and mix; steps.h has their tables. Both start with (out, in, width, steps),
 * and have the patterns in r4. */
#include "vec/armv7.inc"

/* r2 holds the width less 32 for each step so far. A last step that is short moves back. */
.macro next_step again
        subs    r2, r2, #32
        bhs     \again
        cmn     r2, #32
        addne   r0, r0, r2
        movne   r2, #0
        bne     \again
.endm

/* Points r8 and r9 at the windows of the halves, and loads the indices into q8 and q9. */
.macro gather_step
        ldm     r3!, {r6, r8, r9}
        add     r6, r4, r6
        add     r8, r1, r8
        vld1.8  {q8, q9}, [r6:128]
        add     r9, r1, r9
        pld     [r8, r7]
.endm

.macro gather_store again
        vorr    q10, q10, q15
        vorr    q11, q11, q15
        vst1.8  {q10, q11}, [r0]!
        next_step \again
        pop     {r4-r9, pc}
.endm

.macro gather_pick operation
        \operation d20, {d0-d3}, d16
        \operation d21, {d0-d3}, d17
        \operation d22, {d4-d7}, d18
        \operation d23, {d4-d7}, d19
.endm

/* px_gather_armv7(out, in, width, steps, patterns, windows, fill, ahead) */
function px_gather_armv7
        push    {r4-r9, lr}
        add     ip, sp, #28
        ldm     ip, {r4-r7}
        vdup.32 q15, r6
        sub     r2, r2, #32
        cmp     r5, #2
        beq     2f
        bhi     3f
1:      gather_step
        vld1.8  {q0}, [r8]
        vld1.8  {q1}, [r9]
        vtbl.8  d20, {d0, d1}, d16
        vtbl.8  d21, {d0, d1}, d17
        vtbl.8  d22, {d2, d3}, d18
        vtbl.8  d23, {d2, d3}, d19
        gather_store 1b

2:      gather_step
        vld1.8  {q0, q1}, [r8]
        pld     [r9, r7]
        vld1.8  {q2, q3}, [r9]
        gather_pick vtbl.8
        gather_store 2b

        /* The last two windows follow the first two, or share one with them. */
3:      sub     r5, r5, #2
        lsl     r5, r5, #4
        vdup.8  q14, r5
4:      gather_step
        vld1.8  {q0, q1}, [r8], r5
        pld     [r9, r7]
        vld1.8  {q2, q3}, [r9], r5
        gather_pick vtbl.8
        pld     [r8, r7]
        vld1.8  {q0, q1}, [r8]
        vsub.i8 q8, q8, q14
        vsub.i8 q9, q9, q14
        pld     [r9, r7]
        vld1.8  {q2, q3}, [r9]
        gather_pick vtbx.8
        gather_store 4b
end_function px_gather_armv7

.macro mix_layer multiply
        ldm     r3!, {r7-r10}
        vld1.8  {q8, q9}, [ip:128]!
        add     r7, r1, r7
        add     r8, r1, r8
        vld1.8  {q0}, [r7]
        add     r9, r1, r9
        vld1.8  {q1}, [r8]
        add     r10, r1, r10
        vld1.8  {q10, q11}, [ip:128]!
        vld1.8  {q2}, [r9]
        vld1.8  {q3}, [r10]
        pld     [r7, #PREFETCH]
        vtbl.8  d16, {d0, d1}, d16
        vtbl.8  d17, {d0, d1}, d17
        vtbl.8  d18, {d2, d3}, d18
        vtbl.8  d19, {d2, d3}, d19
        pld     [r9, #PREFETCH]
        vld1.8  {q0, q1}, [ip:128]!
        vtbl.8  d20, {d4, d5}, d20
        vtbl.8  d21, {d4, d5}, d21
        vtbl.8  d22, {d6, d7}, d22
        vtbl.8  d23, {d6, d7}, d23
        vld1.8  {q2, q3}, [ip:128]!
        \multiply q12, d16, d0
        \multiply q13, d18, d2
        \multiply q14, d20, d4
        \multiply q15, d22, d6
        vmlal.u8 q12, d17, d1
        vmlal.u8 q13, d19, d3
        vmlal.u8 q14, d21, d5
        vmlal.u8 q15, d23, d7
.endm

/* px_mix_armv7(out, in, width, steps, patterns, layers, divides) */
function px_mix_armv7
        push    {r4-r10, lr}
        add     ip, sp, #32
        ldm     ip, {r4-r6}
        sub     r2, r2, #32
1:      ldr     ip, [r3], #4
        add     ip, r4, ip
        mix_layer vmull.u8
        subs    lr, r5, #1
        beq     3f
2:      mix_layer vmlal.u8
        subs    lr, lr, #1
        bne     2b
3:      cmp     r6, #0
        bne     5f
        vrshrn.u16 d0, q12, #8
        vrshrn.u16 d1, q13, #8
        vrshrn.u16 d2, q14, #8
        vrshrn.u16 d3, q15, #8
4:      vst1.8  {q0, q1}, [r0]!
        next_step 1b
        pop     {r4-r10, pc}

5:      vld1.16 {q0, q1}, [ip:128]!
        vld1.16 {q2, q3}, [ip:128]
        vqrdmulh.s16 q12, q12, q0
        vqrdmulh.s16 q13, q13, q1
        vqrdmulh.s16 q14, q14, q2
        vqrdmulh.s16 q15, q15, q3
        vmovn.i16 d0, q12
        vmovn.i16 d1, q13
        vmovn.i16 d2, q14
        vmovn.i16 d3, q15
        b       4b
end_function px_mix_armv7
