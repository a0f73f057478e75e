/* The loops of resize_near. Each pointer is at the first output's entry; passes.h has the layout. */
#include "vec/armv7.inc"

/* Loads the 16 samples of the next four outputs. */
.macro samples into
        ldr     ip, [r2], #16
        add     ip, r1, ip
        vld1.8  {\into}, [ip]
.endm

/* px_bilinear_columns_armv7(out, in, first, count, table): 16 outputs a step. */
function px_bilinear_columns_armv7
        push    {r4, lr}
        ldr     r4, [sp, #8]
1:      samples q0
        samples q1
        vld1.8  {q8, q9}, [r4]!
        samples q2
        samples q3
        vld1.8  {q10, q11}, [r4]!
        vtbl.8  d16, {d0, d1}, d16
        vtbl.8  d17, {d2, d3}, d17
        vtbl.8  d20, {d4, d5}, d20
        vtbl.8  d21, {d6, d7}, d21
        vmull.u8 q0, d16, d18
        vmull.u8 q1, d17, d19
        vmull.u8 q2, d20, d22
        vmull.u8 q3, d21, d23
        vpadd.i16 d0, d0, d1
        vpadd.i16 d1, d2, d3
        vpadd.i16 d2, d4, d5
        vpadd.i16 d3, d6, d7
        vrshrn.u16 d0, q0, #8
        vrshrn.u16 d1, q1, #8
        subs    r3, r3, #16
        vst1.8  {q0}, [r0]!
        bne     1b
        pop     {r4, pc}
end_function px_bilinear_columns_armv7

/* The next pair of taps for eight outputs. */
.macro load_taps
        vld1.8  {q0}, [r9], r7
        vld1.8  {q1}, [r10], r7
        vld1.16 {q2, q3}, [ip:128], r8
.endm

.macro weigh multiply
        vtbl.8  d28, {d0, d1}, d24
        vtbl.8  d29, {d0, d1}, d25
        vtbl.8  d0, {d2, d3}, d26
        vtbl.8  d1, {d2, d3}, d27
        \multiply q8, d28, d4
        \multiply q9, d29, d5
        \multiply q10, d0, d6
        \multiply q11, d1, d7
.endm

/* px_near_columns_armv7(out, in, first, count, shuffles, weights, taps, shift): 8 outputs a step,
 * in whole blocks of 32. A step leaves its sums in q4 and q5, and the next one narrows and stores
 * them between its own instructions, where nothing has to wait. The first thus stores junk, and
 * does not move on. */
function px_near_columns_armv7
        push    {r4-r11, lr}
        add     ip, sp, #36
        ldm     ip, {r4, r5, r6, r7}
        vpush   {d8-d11}
        rsb     r7, r7, #0
        vdup.32 q15, r7
        mov     r7, #2
        mov     r8, #128
        mov     r11, #0
1:      ldr     r9, [r2], #16
        ldr     r10, [r2], #16
        vld1.8  {q12, q13}, [r4:128]!
        add     r9, r1, r9
        add     r10, r1, r10
        mov     ip, r5
        vrshl.s32 q4, q4, q15
        vrshl.s32 q5, q5, q15
        load_taps
        vmovn.i32 d8, q4
        vmovn.i32 d9, q5
        weigh   vmull.s16
        vmovn.i16 d8, q4
        subs    lr, r6, #2
        beq     3f
2:      load_taps
        weigh   vmlal.s16
        subs    lr, lr, #2
        bne     2b
3:      vst1.8  {d8}, [r0], r11
        mov     r11, #8
        sub     r3, r3, #8
        vpadd.i32 d8, d16, d17
        tst     r3, #31
        vpadd.i32 d9, d18, d19
        addne   r5, r5, #32
        vpadd.i32 d10, d20, d21
        subeq   r5, ip, #96             /* the next block's weights follow this one's last pair */
        vpadd.i32 d11, d22, d23
        cmp     r3, #0
        bne     1b
        vrshl.s32 q4, q4, q15
        vrshl.s32 q5, q5, q15
        vmovn.i32 d8, q4
        vmovn.i32 d9, q5
        vmovn.i16 d8, q4
        vst1.8  {d8}, [r0]
        vpop    {d8-d11}
        pop     {r4-r11, pc}
end_function px_near_columns_armv7
